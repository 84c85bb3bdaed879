//! The briefing that a hook prints when a conversation or a subagent starts.

use protocol::{
    text::{self, HEADLINE_BYTES},
    wire::{Briefing, EntryView, IndexLine, Kind, Section},
};

use super::text::{LONGEST_ITEM, fitted, frame, notes};
use crate::{
    connection::ReplyMeta,
    nudges,
    quoting::{by_teammate, item, label, quote},
    results::{
        briefing::{PERCENT_FOR_PERIPHERAL, SHORTEST_PIN_BYTES, bytes_for_pins, too_many_pins},
        index::{self, Detail, IndexPlan, Style},
    },
};

/// An item is not cut below this to make it fit; it is left out.
const SHORTEST_ITEM: usize = 400;
const FOCUS_BYTES: usize = 800;
const PATTERN_BYTES: usize = 160;
const MOST_ABANDONED: usize = 8;
/// Room for the lines that say what was left out.
const LEFT_OUT_BYTES: usize = 110;
/// What a subagent's briefing may take of a conversation's.
const PERCENT_FOR_A_SUBAGENT: usize = 60;
/// A briefing as small as this is not made smaller.
const SMALL_BRIEFING_BYTES: usize = 2000;

const INDEX_HEADING: &str = "Other decisions in force (read_entries has the reasons):";
const SUBAGENT_INDEX_HEADING: &str = "Decisions in force (read_entries has the reasons):";
const ABANDONED_HEADING: &str = "Needs review, and not in force here: decided on an abandoned branch \
    (one resolve with all their ids keeps them, or retires them):";
const HOW_TO_FILE: &str = "Unfiled entries have no project yet. If they are this one's, set_focus \
    on their topic files them here.";
const HOW_TO_USE: &str = "Before you go against a decision, say so. Where this bears on the \
    request, say so in a line. Log new decisions and findings as they happen.";
const HOW_A_SUBAGENT_USES_IT: &str = "If your task goes against a decision, say so in your report.";

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Conversation,
    /// It has a task already, so it gets only what could forbid a way of doing it.
    Subagent,
}

/// The headed lists, in the order in which they are printed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Pinned,
    NeedsReview,
    Handoffs,
    Questions,
    Decisions,
    Findings,
    OtherBranches,
    Peripheral,
}

/// The text, and the ids of the entries that it states uncut. `None` when nothing is on record.
pub fn write(
    briefing: &Briefing,
    meta: &ReplyMeta,
    audience: Audience,
) -> Option<(String, Vec<String>)> {
    let project = meta.project.as_deref();
    let (mut opening, mut closing) = (Vec::new(), Vec::new());
    let mut budget = briefing.bytes as usize;
    let (index_heading, advice) = match audience {
        Audience::Conversation => (INDEX_HEADING, HOW_TO_USE),
        Audience::Subagent => (SUBAGENT_INDEX_HEADING, HOW_A_SUBAGENT_USES_IT),
    };
    let focus = briefing.focus.as_ref().filter(|_| audience == Audience::Conversation);
    if audience == Audience::Conversation {
        let focus_bytes = FOCUS_BYTES.min(budget / 6);
        opening
            .extend(focus.map(|focus| format!("Focus:\n{}", fitted(focus, project, focus_bytes))));
        let extras = abandoned(&briefing.abandoned).into_iter().chain(patterns(briefing));
        let mut room = budget / 3;
        let fits = |block: &String| room.checked_sub(block.len()).map(|left| room = left).is_some();
        closing.extend(notes(meta).chain(extras).filter(fits));
        closing.extend(briefing.invitation.as_ref().map(nudges::invitation));
        closing.extend(briefing.nudge.map(|nudge| nudges::request(nudge).to_owned()));
    } else {
        budget = (budget * PERCENT_FOR_A_SUBAGENT / 100).max(budget.min(SMALL_BRIEFING_BYTES));
    }
    let is_unfiled = |entry: &EntryView| project.is_some() && entry.project.is_none();
    let mut offered = focus.into_iter().chain(&briefing.entries).chain(&briefing.peripheral);
    let may_tell_how_to_file = audience == Audience::Conversation && offered.any(is_unfiled);

    let fixed = [index_heading, advice, if may_tell_how_to_file { HOW_TO_FILE } else { "" }];
    let blocks = opening.iter().chain(&closing).map(String::as_str).chain(fixed);
    let used = frame(project, &[]).len() + blocks.map(|block| block.len() + 1).sum::<usize>();
    let mut lists =
        Lists { project, room: budget.saturating_sub(used + LEFT_OUT_BYTES), items: Vec::new() };
    closing.extend(lists.add_pins(briefing));
    let pins: Vec<_> = lists.items.iter().map(|item| item.entry).collect();
    let mut index = IndexPlan::reserve(&briefing.index, &pins, Prose { project }, &mut lists.room);
    if audience == Audience::Conversation {
        lists.add_entries(briefing, &mut index);
    }
    let index = index.finish(lists.room);

    let mut blocks = opening;
    blocks.extend(lists.blocks(|part| part < Part::Peripheral));
    if !index.lines.is_empty() {
        blocks.push(format!("{index_heading}\n{}", index.lines.join("\n")));
    }
    blocks.extend(lists.blocks(|part| part == Part::Peripheral));
    blocks.append(&mut closing);
    if blocks.is_empty() {
        return None;
    }
    let in_full = || lists.items.iter().map(|item| item.entry);
    let is_counted = |entry: &&EntryView| entry.is_in_scope_of(project);
    let named = in_full().filter(is_counted).count() + index.lines.len();
    blocks.extend(left_out(briefing, audience, named, &index.topics_left_out));
    let shown: Vec<&EntryView> = focus.into_iter().chain(in_full()).collect();
    if may_tell_how_to_file && shown.iter().any(|entry| is_unfiled(entry) && entry.pin.is_none()) {
        blocks.push(HOW_TO_FILE.into());
    }
    blocks.push(advice.into());
    let text = frame(project, &blocks);
    let whole = shown.iter().filter(|entry| text.contains(&quote(&entry.text, LONGEST_ITEM)));
    let ids = whole.map(|entry| entry.id.to_string()).collect();
    Some((text, ids))
}

/// The entries that are shown in full.
struct Lists<'a> {
    project: Option<&'a str>,
    room: usize,
    items: Vec<Item<'a>>,
}

struct Item<'a> {
    part: Part,
    entry: &'a EntryView,
    line: String,
}

impl<'a> Lists<'a> {
    /// Returns a note when there are too many.
    fn add_pins(&mut self, briefing: &'a Briefing) -> Option<String> {
        let pins = &briefing.pinned;
        let kept = self.room - bytes_for_pins(briefing, self.room);
        for (shown, pin) in pins.iter().enumerate() {
            let each = (self.room - kept) / (pins.len() - shown);
            let mut line = item(pin, self.project, LONGEST_ITEM);
            // The reasons go before any of the rule does.
            if line.len() > each.min(LONGEST_ITEM) {
                let limit = (each * 3 / 4).clamp(SHORTEST_PIN_BYTES, LONGEST_ITEM);
                line = format!("- [{}] {}", pin.id.short(), quote(&pin.text, limit));
                line += &by_teammate(pin.person.as_deref());
                line.extend(pin.review.map(|_| " [under review]"));
            }
            if !self.add(Item { part: Part::Pinned, entry: pin, line }, kept, 0) {
                let note = format!("Note: {}", too_many_pins(pins.len() - shown));
                self.room = self.room.saturating_sub(note.len() + 1);
                return Some(note);
            }
        }
        None
    }

    fn add_entries(&mut self, briefing: &'a Briefing, index: &mut IndexPlan<Prose>) {
        let mut offer = |lists: &mut Self, entry: &'a EntryView, part, kept| {
            if lists.items.iter().any(|item| item.entry.id == entry.id) {
                return;
            }
            let refund = index.reserved_for(entry.id);
            let limit =
                ((lists.room + refund).saturating_sub(kept) / 2).clamp(SHORTEST_ITEM, LONGEST_ITEM);
            let line = fitted(entry, lists.project, limit);
            if lists.add(Item { part, entry, line }, kept, refund) {
                index.remove(entry.id);
            }
        };
        let share = briefing.bytes as usize * PERCENT_FOR_PERIPHERAL / 100;
        let kept = self.room - share.min(self.room / 3);
        briefing.peripheral.iter().for_each(|entry| offer(self, entry, Part::Peripheral, kept));
        briefing.entries.iter().for_each(|entry| offer(self, entry, Part::of(entry), 0));
        briefing.peripheral.iter().for_each(|entry| offer(self, entry, Part::Peripheral, 0));
    }

    /// Adds it if that leaves `kept` bytes of the room, to which `refund` then returns.
    fn add(&mut self, item: Item<'a>, kept: usize, refund: usize) -> bool {
        let is_first = self.items.iter().all(|other| other.part != item.part);
        let heading = if is_first { item.part.heading().len() + 1 } else { 0 };
        match (self.room + refund).checked_sub(heading + item.line.len() + 1) {
            Some(left) if left >= kept => self.room = left,
            _ => return false,
        }
        self.items.insert(self.items.partition_point(|other| other.part <= item.part), item);
        true
    }

    fn blocks(&self, is_wanted: fn(Part) -> bool) -> impl Iterator<Item = String> {
        let parts = self.items.chunk_by(|one, other| one.part == other.part);
        parts.filter(move |items| is_wanted(items[0].part)).map(|items| {
            let lines: String = items.iter().map(|item| format!("\n{}", item.line)).collect();
            format!("{}{lines}", items[0].part.heading())
        })
    }
}

impl Part {
    fn of(entry: &EntryView) -> Self {
        match entry.section() {
            Section::NeedsReview => Self::NeedsReview,
            _ if entry.branch_state.is_some() => Self::OtherBranches,
            Section::Handoffs => Self::Handoffs,
            Section::Questions => Self::Questions,
            Section::Decisions => Self::Decisions,
            Section::Findings | Section::Resolutions | Section::EarlierFoci => Self::Findings,
        }
    }

    fn heading(self) -> &'static str {
        match self {
            Self::Pinned => "Pinned decisions:",
            Self::NeedsReview => "Needs review (supersede, reaffirm or retire):",
            Self::Handoffs => "Open handoffs (resolve one when you take it up):",
            Self::Questions => "Open questions:",
            Self::Decisions => "Decisions in force:",
            Self::Findings => "Findings:",
            Self::OtherBranches => "From other branches, and not in force on this one:",
            Self::Peripheral => "Unfiled, and perhaps about something else:",
        }
    }
}

/// The index as lines of a prompt, with stored text in quotes.
struct Prose<'a> {
    project: Option<&'a str>,
}

impl Style for Prose<'_> {
    fn line(&self, line: &IndexLine, detail: Detail) -> String {
        let mut text =
            format!("- [{}] {}", line.id.short(), quote(&line.headline, detail.headline_bytes));
        text += &by_teammate(line.person.as_deref());
        let options = line.rejected.iter().take(detail.options);
        let options: Vec<_> = options.map(|option| quote(option, detail.option_bytes)).collect();
        if !options.is_empty() {
            text += &format!(" (not: {})", options.join(", "));
        }
        text + &index::caveats(line, self.project, label)
    }

    fn topic(&self, topic: &str, decisions: usize) -> String {
        format!(" {} ({decisions})", quote(topic, index::TOPIC_BYTES))
    }

    fn bytes(&self, text: &str) -> usize {
        text.len() + 1
    }
}

fn left_out(
    briefing: &Briefing,
    audience: Audience,
    named: usize,
    topics: &[String],
) -> Option<String> {
    let totals = briefing.totals.iter();
    let totals =
        totals.filter(|(kind, _)| audience == Audience::Conversation || *kind == Kind::Decision);
    let omitted = totals.map(|&(_, total)| total as usize).sum::<usize>().saturating_sub(named);
    let count = text::count(omitted, "more entry", "more entries");
    let on_topics = match topics {
        [] => String::new(),
        topics => format!(", with decisions on{}", topics.join(",")),
    };
    (omitted > 0).then(|| {
        format!("Left out: {count}{on_topics}. search_context and get_context reach them.")
    })
}

fn patterns(briefing: &Briefing) -> Option<String> {
    let items = briefing.patterns.iter().map(|pattern| {
        let ids: Vec<_> = pattern.entries.iter().map(|entry| entry.id.short()).collect();
        format!("\n- {} [{}]", quote(&pattern.summary, PATTERN_BYTES), ids.join(", "))
    });
    let items: String = items.collect();
    (!items.is_empty()).then(|| format!("Patterns:{items}"))
}

fn abandoned(decisions: &[EntryView]) -> Option<String> {
    let item = |decision: &EntryView| {
        let (id, branch) = (decision.id.short(), label(&decision.branch));
        let by = by_teammate(decision.person.as_deref());
        format!("\n- [{id}] {}{by} (branch {branch})", quote(&decision.text, HEADLINE_BYTES))
    };
    let mut items: String = decisions.iter().take(MOST_ABANDONED).map(item).collect();
    if let more @ 1.. = decisions.len().saturating_sub(MOST_ABANDONED) {
        items += &format!("\n- and {more} more");
    }
    (!items.is_empty()).then(|| format!("{ABANDONED_HEADING}{items}"))
}
