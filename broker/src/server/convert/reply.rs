//! From what the rules found to what the client is sent.

use protocol::{
    text::{self, one_line},
    wire,
};

use super::{
    KINDS, to_wire,
    view::{self, Extent, Viewer},
};
use crate::{
    memory::{
        Memory, Node, Slot, Status,
        briefing::{Briefing, Index},
        changes::{Change, Event},
        listing::Page,
        patterns::{Pattern, PatternKind},
        projects::{Project, Projects, manage::Summary},
    },
    search::EXCERPT_BYTES,
};

/// More than a result has room for, and as many as a person reads in a terminal.
const MOST_CHANGES: usize = 200;
const ALTERNATIVE_BYTES: usize = 200;
const REASONING_BYTES: usize = 300;
/// Every write pays for these, and most nearby decisions are beside the point.
const NEARBY_OPTIONS: usize = 4;
const NEARBY_OPTION_BYTES: usize = 80;

pub fn briefing(viewer: Viewer, briefing: Briefing, bytes: u32) -> wire::Briefing {
    let view = |slot| viewer.entry(slot, Extent::RESULT);
    let total = |(kind, total)| (to_wire(&KINDS, kind), total as u32);
    let earlier_foci = briefing.earlier_foci.into_iter();
    wire::Briefing {
        // A focus that only another branch has ended is still open on this one.
        focus: briefing.focus.map(|slot| wire::EntryView {
            status: wire::Status::Open,
            ended: None,
            ..view(slot)
        }),
        own_focus: briefing.own_focus.map(view),
        pinned: viewer.entries(briefing.pinned),
        entries: viewer.entries(briefing.entries),
        peripheral: viewer.entries(briefing.peripheral),
        index: index(viewer, briefing.index),
        bytes,
        patterns: Vec::new(),
        totals: briefing.totals.into_iter().map(total).collect(),
        under_review: briefing.under_review as u32,
        earlier_foci: earlier_foci.map(|slot| earlier_focus(viewer, slot).entry).collect(),
        abandoned: viewer.entries(briefing.abandoned),
        changes: None,
        invitation: None,
        nudge: None,
    }
}

fn index(viewer: Viewer, index: Index) -> wire::Index {
    let topic = |(slot, count): (Slot, usize)| {
        Some((text::headline(viewer.memory[slot].entry().topic.as_ref()?), count as u32))
    };
    wire::Index {
        lines: index.lines.into_iter().map(|slot| viewer.index_line(slot)).collect(),
        topics_beyond: index.topics_beyond.into_iter().filter_map(topic).collect(),
    }
}

pub fn changes(memory: &Memory, changes: &[Change]) -> wire::Changes {
    let convert = |change: &Change| wire::Change {
        event: match change.event {
            Event::Decided => wire::ChangeEvent::Decided,
            Event::Superseded => wire::ChangeEvent::Superseded,
            Event::Retired => wire::ChangeEvent::Retired,
            Event::Challenged => wire::ChangeEvent::Challenged,
            Event::Reaffirmed => wire::ChangeEvent::Reaffirmed,
            Event::Answered => wire::ChangeEvent::Answered,
        },
        subject: view::mention(&memory[change.subject]),
        by: change.by.map(|slot| view::mention(&memory[slot])),
        time: change.time,
    };
    let latest = changes.iter().take(MOST_CHANGES).map(convert).collect();
    wire::Changes { latest, total: changes.len() as u32 }
}

pub fn focus_history(viewer: Viewer, current: Option<Slot>, earlier: Page) -> wire::FocusHistory {
    let hits = earlier.slots.into_iter().map(|slot| earlier_focus(viewer, slot)).collect();
    wire::FocusHistory {
        current: current.map(|slot| viewer.entry(slot, Extent::RESULT)),
        earlier: wire::Page { hits, total: earlier.total as u32 },
    }
}

/// It reads as ended, also when no later focus of its own project ended it.
fn earlier_focus(viewer: Viewer, slot: Slot) -> wire::Hit {
    let mut hit = hit(viewer, slot, Extent::RESULT);
    hit.entry.status = wire::Status::Resolved;
    hit
}

/// An entry in a list that goes by time, with the start of its text as the excerpt.
pub fn hit(viewer: Viewer, slot: Slot, extent: Extent) -> wire::Hit {
    let (memory, node) = (viewer.memory, &viewer.memory[slot]);
    let successor = if node.status == Status::Superseded { memory.successor(slot) } else { None };
    wire::Hit {
        entry: viewer.entry(slot, extent),
        excerpt: one_line(&node.entry().text, EXCERPT_BYTES),
        successor: successor.map(|successor| memory[successor].id),
        cursor: node.id.short(),
    }
}

pub fn rejection(decision: &Node, alternative: &str) -> wire::Rejection {
    wire::Rejection {
        decision: view::mention(decision),
        alternative: one_line(alternative, ALTERNATIVE_BYTES),
        reasoning: one_line(&decision.entry().detail, REASONING_BYTES),
        ended_by: None,
    }
}

/// A decision that is being made again, with the reason that `ending` gave against it.
pub fn ended(decision: &Node, ending: &Node) -> wire::Rejection {
    wire::Rejection {
        decision: view::mention(decision),
        alternative: one_line(&decision.entry().text, ALTERNATIVE_BYTES),
        reasoning: reason_for_ending(ending),
        ended_by: Some(view::mention(ending)),
    }
}

pub fn nearby(memory: &Memory, slot: Slot) -> wire::Nearby {
    let decision = &memory[slot];
    let options = decision.entry().alternatives.iter().take(NEARBY_OPTIONS);
    let retirement = if decision.status == Status::Retired { memory.ending(slot) } else { None };
    wire::Nearby {
        decision: view::mention(decision),
        rejected: options.map(|option| one_line(option, NEARBY_OPTION_BYTES)).collect(),
        why_retired: retirement.map(|ending| reason_for_ending(&memory[ending])),
    }
}

/// A successor's reasoning, or the words of a resolution.
fn reason_for_ending(ending: &Node) -> String {
    let entry = ending.entry();
    let reason = if entry.detail.trim().is_empty() { &entry.text } else { &entry.detail };
    one_line(reason, REASONING_BYTES)
}

pub fn pattern(pattern: Pattern) -> wire::Pattern {
    wire::Pattern {
        kind: match pattern.kind {
            PatternKind::RecurringFinding => wire::PatternKind::RecurringFinding,
            PatternKind::ReversedDecision => wire::PatternKind::ReversedDecision,
            PatternKind::TroubledFile => wire::PatternKind::TroubledFile,
            PatternKind::StaleQuestion => wire::PatternKind::StaleQuestion,
        },
        summary: pattern.summary,
        entries: pattern.cited.iter().map(view::mention).collect(),
        total: pattern.total as u32,
    }
}

pub fn project(projects: &Projects, summary: Summary) -> wire::ProjectSummary {
    let Summary { project: id, entries, latest, topics } = summary;
    wire::ProjectSummary {
        id,
        name: id.map_or_else(|| "unfiled".into(), |id| projects.name(id)),
        places: id.and_then(|id| projects.get(id)).map(Project::places).unwrap_or_default(),
        entries: entries as u32,
        latest,
        topics,
        is_shared: id.is_some_and(|id| projects.is_shared(id)),
    }
}
