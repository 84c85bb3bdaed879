//! What a client should know first. A briefing is longer than will fit, most important first, and
//! the reader shows what it has room for.

use std::cmp::Reverse;

use foldhash::HashMap;
use protocol::Time;

use super::{
    Caller, Memory, Refusal, Slot, Status,
    entry::{Kind, Rel},
    focus, listing,
    lists::List,
    lookup,
    projects::{RECENTLY, Scope},
};

/// Thoughts and reflections are no facts, so no briefing holds them.
pub const BRIEFED: [Kind; 4] = [Kind::Decision, Kind::Finding, Kind::Question, Kind::Handoff];
/// More than any result has room for.
const MOST_ENTRIES: usize = 36;
const MOST_ENTRIES_ON_A_PAGE: usize = 80;
const MOST_FOCI_ON_A_PAGE: usize = 50;
const MOST_OF_A_KIND: usize = 16;
const NEWEST_OF_A_KIND: usize = 10;
/// How far into a list its newest are looked for, since those under review are passed over.
const NEWEST_EXAMINED: usize = 100;

/// What the newest entry on the focus's topic gains. The second gains half of it, and so on.
const NEWEST_ON_TOPIC_BONUS: f32 = 0.5;
/// A topic's first decision is what the later ones build on.
const FIRST_ON_TOPIC_BONUS: f32 = 0.2;

/// The lists take turns in this order, so that no long one crowds the others out.
const TURNS: [List; 8] = [
    List::UnderReview,
    List::InForce(Kind::Handoff),
    List::InForce(Kind::Decision),
    List::InForce(Kind::Question),
    List::InForce(Kind::Decision),
    List::InForce(Kind::Finding),
    List::InForce(Kind::Question),
    List::InForce(Kind::Decision),
];

pub struct Briefing {
    pub focus: Option<Slot>,
    /// The caller's own focus, when that is another.
    pub own_focus: Option<Slot>,
    pub entries: Vec<Slot>,
    /// How many of each kind there are to show, from this page on.
    pub totals: Vec<(Kind, usize)>,
    pub under_review: usize,
    pub earlier_foci: Vec<Slot>,
}

/// How well entries' words fit some text, from 0 to 1.
pub struct Relevance {
    pub scores: Vec<(Slot, f32)>,
    pub to: Subject,
}

#[derive(Clone, Copy)]
pub enum Subject {
    Query,
    Focus,
}

impl Subject {
    /// The weights of shared words and of the focus's topic. A query outweighs the topic, and the
    /// focus's own words do not.
    fn weights(self) -> (f32, f32) {
        match self {
            Self::Query => (2.0, 0.2),
            Self::Focus => (0.9, 1.0),
        }
    }
}

struct Candidate {
    slot: Slot,
    /// Whether it matters now, and is not merely among the newest.
    matters: bool,
}

pub struct Briefer<'a> {
    pub memory: &'a Memory,
    pub scope: &'a Scope,
    pub caller: &'a Caller,
    pub now: Time,
}

impl Briefer<'_> {
    /// What matters for the focus or the query.
    pub fn current(&self, relevance: &Relevance) -> Briefing {
        let scores = self.scores(relevance);
        let mut queues: HashMap<List, _> = HashMap::default();
        for list in TURNS {
            queues.entry(list).or_insert_with(|| self.best(list, &scores).into_iter().peekable());
        }
        let turns = || TURNS.iter().cycle().take(TURNS.len() * MOST_OF_A_KIND);
        let mut chosen = Vec::new();
        // First what matters, and each list's best in any case.
        for (turn, list) in turns().enumerate() {
            let is_first = turn < TURNS.len() && !TURNS[..turn].contains(list);
            let is_due = |candidate: &Candidate| candidate.matters || is_first;
            chosen.extend(queues.get_mut(list).and_then(|queue| queue.next_if(is_due)));
        }
        // Then whatever else is new.
        chosen.extend(turns().filter_map(|list| queues.get_mut(list)?.next()));
        let entries = chosen.iter().take(MOST_ENTRIES).map(|candidate| candidate.slot);
        self.assemble(self.current_focus(), entries.collect())
    }

    fn scores(&self, relevance: &Relevance) -> HashMap<Slot, f32> {
        let Self { memory, scope, caller, now } = *self;
        let (for_words, for_topic) = relevance.to.weights();
        let by_words = relevance.scores.iter().map(|&(slot, score)| (slot, score * for_words));
        let mut scores: HashMap<Slot, f32> = by_words.collect();
        let focus = focus::working(memory, scope, caller, now);
        let Some(topic) = focus.and_then(|focus| memory[focus].topic) else { return scores };

        let on_topic = |kind| scope.newest(memory, List::OnTopic(kind, topic));
        for kind in BRIEFED {
            for (rank, slot) in
                (1..).zip(on_topic(kind).despite_wrong_clocks(now).take(MOST_OF_A_KIND))
            {
                *scores.entry(slot).or_default() += for_topic * NEWEST_ON_TOPIC_BONUS / rank as f32;
            }
        }
        if let Some(first) = on_topic(Kind::Decision).next_back() {
            *scores.entry(first).or_default() += for_topic * FIRST_ON_TOPIC_BONUS;
        }
        for (&slot, score) in &mut scores {
            if memory[slot].topic == Some(topic) {
                *score += for_topic;
            }
        }
        scores
    }

    /// The best of one list: by score, and then by age.
    fn best(&self, list: List, scores: &HashMap<Slot, f32>) -> Vec<Candidate> {
        let Self { memory, now, .. } = *self;
        let belongs = |slot: &Slot| {
            let node = &memory[*slot];
            let is_under_review = node.status == Status::Challenged;
            match list {
                List::InForce(kind) => node.is(kind) && node.in_force() && !is_under_review,
                _ => is_under_review,
            }
        };
        let newest = self.newest(list).take(NEWEST_EXAMINED).filter(belongs).take(NEWEST_OF_A_KIND);
        let score = |slot: Slot| scores.get(&slot).copied().unwrap_or_default();
        let mut slots: Vec<Slot> = scores.keys().copied().filter(belongs).collect();
        slots.sort_by_key(|&slot| Reverse((score(slot).to_bits(), memory[slot].order())));
        slots.extend(newest.filter(|slot| !scores.contains_key(slot)));

        let awaits_answer = matches!(list, List::InForce(Kind::Handoff | Kind::Question));
        let judge = |slot: Slot| {
            let is_recent = now.since(memory[slot].time) < RECENTLY;
            let is_pressing = list == List::UnderReview || (awaits_answer && is_recent);
            Candidate { slot, matters: is_pressing || score(slot) > 0.0 }
        };
        slots.into_iter().take(MOST_OF_A_KIND).map(judge).collect()
    }

    /// The newest of each kind, on any topic.
    pub fn recent(&self) -> Briefing {
        let kinds = BRIEFED.into_iter().chain([Kind::Resolution]).map(List::InForce);
        let newest = |list| self.newest(list);
        let mut queues: Vec<_> = [List::UnderReview].into_iter().chain(kinds).map(newest).collect();
        let mut chosen = Vec::new();
        for _ in 0..NEWEST_OF_A_KIND {
            for slot in queues.iter_mut().filter_map(Iterator::next) {
                if !chosen.contains(&slot) && !self.concludes_speculation(slot) {
                    chosen.push(slot);
                }
            }
        }
        self.assemble(self.current_focus(), chosen)
    }

    fn newest(&self, list: List) -> impl Iterator<Item = Slot> {
        let Self { memory, scope, now, .. } = *self;
        scope.newest(memory, list).without_old_unfiled(scope, now).despite_wrong_clocks(now)
    }

    fn concludes_speculation(&self, slot: Slot) -> bool {
        let mut resolved = self.memory.targets(slot, Rel::Resolves);
        resolved.any(|target| self.memory[target].is_speculative())
    }

    /// Everything in force and the focus history, page by page. The cursor is `entry.focus`: the
    /// last of each that was shown, or nothing.
    pub fn all(&self, cursor: Option<&str>) -> Result<Briefing, Refusal> {
        let Self { memory, scope, .. } = *self;
        let (entry, focus) = cursor.unwrap_or(".").split_once('.').ok_or(Refusal::BadCursor)?;
        let [entry, focus] = [entry, focus].map(|id| (!id.is_empty()).then_some(id));
        let position = lookup::position(memory, entry)?;
        let entries = scope.newest_of(memory, BRIEFED.map(List::InForce)).after(position);
        let entries = entries.take(MOST_ENTRIES_ON_A_PAGE).collect();
        let history = listing::earlier_foci(memory, scope, MOST_FOCI_ON_A_PAGE, focus)?;

        let left = |list| scope.newest(memory, list).after(position).len();
        let totals = BRIEFED.map(|kind| (kind, left(List::InForce(kind))));
        Ok(Briefing {
            totals: totals.into_iter().chain([(Kind::Focus, history.total)]).collect(),
            under_review: left(List::UnderReview),
            earlier_foci: history.slots,
            ..self.assemble(focus::current(memory, scope), entries)
        })
    }

    fn current_focus(&self) -> Option<Slot> {
        focus::current_at(self.memory, self.scope, self.now)
    }

    fn assemble(&self, focus: Option<Slot>, entries: Vec<Slot>) -> Briefing {
        let Self { memory, scope, caller, now } = *self;
        Briefing {
            focus,
            own_focus: focus::own(memory, scope, caller, now).filter(|&own| Some(own) != focus),
            entries,
            totals: BRIEFED.map(|kind| (kind, scope.count(memory, List::InForce(kind)))).into(),
            under_review: scope.count(memory, List::UnderReview),
            earlier_foci: Vec::new(),
        }
    }
}
