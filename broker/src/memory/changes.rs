//! What changed in a period, however old the entries that it happened to.

use std::cmp::Reverse;

use protocol::{Bound, Time};

use super::{
    Memory, Slot,
    entry::{Kind, Rel},
    lists::List,
    projects::Scope,
};

pub struct Change {
    pub event: Event,
    pub subject: Slot,
    /// The entry that did it, when that is another.
    pub by: Option<Slot>,
    pub time: Time,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Decided,
    Superseded,
    Retired,
    Challenged,
    Reaffirmed,
    Answered,
}

/// Newest first.
pub fn since(memory: &Memory, scope: &Scope, start: Bound) -> Vec<Change> {
    let mut changes = Vec::new();
    let causes = [Kind::Decision, Kind::Finding, Kind::Resolution].map(List::Visible);
    let recent = scope.newest_of(memory, causes);
    let recent = recent.take_while(|&slot| memory[slot].time >= start.earliest());
    for cause in recent.chain(scope.newest(memory, List::Amended)) {
        let node = &memory[cause];
        if node.is(Kind::Decision) {
            let (event, time) = (Event::Decided, node.time);
            changes.push(Change { event, subject: cause, by: None, time });
        }
        for link in node.links() {
            if let Some(subject) = memory.slot(link.to)
                && memory[subject].is_visible()
                && let Some(event) = event(link.rel, memory[subject].kind)
            {
                let time = node.linked_at(*link);
                changes.push(Change { event, subject, by: Some(cause), time });
            }
        }
    }
    changes.retain(|change| start.is_reached_by(change.time));
    // An amended entry of the period was visited twice.
    let key = |change: &Change| {
        let cause = memory[change.by.unwrap_or(change.subject)].id;
        (Reverse(change.time), cause, change.event as u8, memory[change.subject].id)
    };
    changes.sort_by_key(key);
    changes.dedup_by_key(|change| key(change));
    changes
}

fn event(rel: Rel, target: Kind) -> Option<Event> {
    match (rel, target) {
        (Rel::Supersedes, _) => Some(Event::Superseded),
        (Rel::Retires, _) => Some(Event::Retired),
        (Rel::Challenges, _) => Some(Event::Challenged),
        (Rel::Resolves, Kind::Decision) => Some(Event::Reaffirmed),
        (Rel::Resolves | Rel::Answers, Kind::Question) => Some(Event::Answered),
        _ => None,
    }
}
