//! Fitting the index into a briefing. Its lines get their room before any entry is shown in full,
//! and an entry that is then shown in full gives its line back.

use std::cmp::Reverse;

use protocol::{
    EntryId,
    wire::{EntryView, Index, IndexLine},
};

/// The share of the room that the index gets when that is enough for all of it.
const PERCENT_FOR_A_WHOLE_INDEX: usize = 75;
const PERCENT_FOR_A_PARTIAL_INDEX: usize = 55;
/// Room for naming the topics that were left out.
const TOPICS_BYTES: usize = 330;
pub const TOPIC_BYTES: usize = 40;

/// How much of a decision its line holds.
#[derive(Clone, Copy)]
pub struct Detail {
    pub headline_bytes: usize,
    pub options: usize,
    pub option_bytes: usize,
}

const FULL: Detail = Detail { headline_bytes: 100, options: 6, option_bytes: 60 };
const SHORT: Detail = Detail { headline_bytes: 80, options: 2, option_bytes: 30 };

/// How one kind of briefing writes the index.
pub trait Style {
    fn line(&self, line: &IndexLine, detail: Detail) -> String;
    fn topic(&self, topic: &str, decisions: usize) -> String;
    /// What a line or a topic takes, with its separator.
    fn bytes(&self, text: &str) -> usize;
}

pub struct IndexPlan<'a, S> {
    index: &'a Index,
    style: S,
    lines: Vec<Line<'a>>,
    bytes_for_topics: usize,
}

struct Line<'a> {
    decision: &'a IndexLine,
    text: String,
    bytes: usize,
    has_room: bool,
}

#[derive(Default)]
pub struct PackedIndex {
    pub lines: Vec<String>,
    /// The topics of the decisions that got no line, those with most first.
    pub topics_left_out: Vec<String>,
}

impl<'a, S: Style> IndexPlan<'a, S> {
    /// Takes its share of `room`. The `pins` are shown already.
    pub fn reserve(index: &'a Index, pins: &[&EntryView], style: S, room: &mut usize) -> Self {
        let write = |detail| {
            let line = |decision| {
                let text = style.line(decision, detail);
                Line { decision, bytes: style.bytes(&text), text, has_room: false }
            };
            let is_due = |line: &&IndexLine| pins.iter().all(|pin| pin.id != line.id);
            Vec::from_iter(index.lines.iter().filter(is_due).map(line))
        };
        let whole_share = *room * PERCENT_FOR_A_WHOLE_INDEX / 100;
        let fits =
            |lines: &[Line]| lines.iter().map(|line| line.bytes).sum::<usize>() <= whole_share;
        let mut lines = write(FULL);
        if !fits(&lines) {
            lines = write(SHORT);
        }
        let (mut share, bytes_for_topics) = if fits(&lines) && index.topics_beyond.is_empty() {
            (whole_share, 0)
        } else {
            (*room * PERCENT_FOR_A_PARTIAL_INDEX / 100, TOPICS_BYTES.min(*room / 8))
        };
        *room -= share + bytes_for_topics;
        let mut plan = Self { index, style, lines, bytes_for_topics };
        plan.fill(&mut share);
        *room += share;
        plan
    }

    /// What [`Self::remove`] would give back.
    pub fn reserved_for(&self, id: EntryId) -> usize {
        let line = self.lines.iter().find(|line| line.decision.id == id && line.has_room);
        line.map_or(0, |line| line.bytes)
    }

    pub fn remove(&mut self, id: EntryId) {
        self.lines.retain(|line| line.decision.id != id);
    }

    /// Spends what is left of the briefing on more lines.
    pub fn finish(mut self, mut room: usize) -> PackedIndex {
        self.fill(&mut room);
        let (shown, left_out): (Vec<_>, Vec<_>) = self.lines.iter().partition(|line| line.has_room);
        let beyond = self.index.topics_beyond.iter();
        let mut topics: Vec<(&str, usize)> =
            beyond.map(|(topic, count)| (topic.as_str(), *count as usize)).collect();
        for topic in left_out.iter().filter_map(|line| line.decision.topic.as_deref()) {
            match topics.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(topic)) {
                Some((_, count)) => *count += 1,
                None => topics.push((topic, 1)),
            }
        }
        topics.sort_by_key(|&(_, count)| Reverse(count));
        room += self.bytes_for_topics;
        let topics = topics.into_iter().map_while(|(topic, count)| {
            let text = self.style.topic(topic, count);
            room = room.checked_sub(self.style.bytes(&text))?;
            Some(text)
        });
        PackedIndex {
            lines: shown.into_iter().map(|line| line.text.clone()).collect(),
            topics_left_out: topics.collect(),
        }
    }

    fn fill(&mut self, room: &mut usize) {
        for line in self.lines.iter_mut().filter(|line| !line.has_room) {
            let Some(left) = room.checked_sub(line.bytes) else { break };
            (*room, line.has_room) = (left, true);
        }
    }
}

/// What a reader of `project` must know before going by the decision. `name` writes a stored name.
pub fn caveats(line: &IndexLine, project: Option<&str>, name: fn(&str) -> String) -> String {
    let place = match line.project.as_deref() {
        own if own == project => None,
        None => Some("unfiled".to_owned()),
        Some(other) => Some(format!("in {}", name(other))),
    };
    let branch = line.branch.as_deref().map(|branch| format!("only on branch {}", name(branch)));
    let review = line.is_under_review.then(|| "under review".to_owned());
    [review, branch, place].into_iter().flatten().map(|caveat| format!(" [{caveat}]")).collect()
}
