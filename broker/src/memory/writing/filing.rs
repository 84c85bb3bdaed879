//! Which project a write goes to, and which unfiled entries it takes along.

use protocol::Time;

use crate::memory::{
    Caller, Memory, Slot, TopicKey,
    entry::{Entry, Kind},
    focus, fold,
    lists::List,
    projects::{Located, Project, Scope},
};

const MOST_SUGGESTIONS: usize = 3;

/// The caller's project, or else that of the `linked` entries, or else that of its own focus.
pub fn destination(
    memory: &Memory,
    scope: &Scope,
    caller: &Caller,
    linked: &[Slot],
    now: Time,
) -> Option<Located> {
    scope.project.clone().or_else(|| {
        let mut hints = linked.iter().copied().chain(focus::own(memory, scope, caller, now));
        hints.find_map(|slot| memory.projects().beside(&memory[slot]))
    })
}

/// Whether the entry has its project only from a focus that was filed after it was set, so that
/// nobody chose the project for it.
pub(super) fn is_unchosen(
    memory: &Memory,
    scope: &Scope,
    caller: &Caller,
    entry: &Entry,
    linked: &[Slot],
) -> bool {
    let was_filed_later = |focus: Slot| memory[focus].row.filed.is_some();
    scope.project.is_none()
        && matches!(entry.kind, Kind::Decision | Kind::Finding | Kind::Question)
        && linked.iter().all(|&slot| memory[slot].project.is_none())
        && focus::own(memory, scope, caller, entry.time).is_some_and(was_filed_later)
}

/// A resolution goes with what it resolves, unless a project is named. Filed away from it, the
/// resolution would be seen by neither project.
pub(super) fn project_of_resolved(
    memory: &Memory,
    scope: &Scope,
    caller: &Caller,
    entry: &Entry,
    linked: &[Slot],
) -> Option<Located> {
    let resolved = &memory[*linked.first()?];
    if entry.kind != Kind::Resolution || caller.named.is_some() || scope.sees(resolved) {
        return None;
    }
    memory.projects().beside(resolved)
}

/// The unfiled entries that a write in a project claims, by its focus or by its links.
pub(super) fn claimed(
    memory: &Memory,
    scope: &Scope,
    entry: &Entry,
    linked: &[Slot],
    now: Time,
) -> Vec<Slot> {
    let (Some(_), Some(unfiled)) = (&scope.project, memory.lists().get(&None)) else {
        return Vec::new();
    };
    let mut claimed: Vec<Slot> =
        linked.iter().copied().filter(|&slot| memory[slot].project.is_none()).collect();
    let mut topics: Vec<TopicKey> = claimed.iter().filter_map(|&slot| memory[slot].topic).collect();
    if entry.kind == Kind::Focus {
        topics.extend(entry.topic.as_deref().map(TopicKey::of));
    }
    if topics.is_empty() {
        return claimed;
    }
    let is_on_topic = |&slot: &Slot| memory[slot].topic.is_some_and(|key| topics.contains(&key));
    for kind in Kind::SHOWN {
        let newest = unfiled.get(List::Visible(kind)).iter().rev().copied();
        let recent = newest.take_while(|&slot| !scope.is_old_unfiled(&memory[slot], now));
        claimed.extend(recent.filter(is_on_topic));
    }
    claimed.sort();
    claimed.dedup();
    claimed
}

/// Projects that know the entry's topic or are named in it, and then those worked on last.
/// The memory must hold everything.
pub(super) fn likely_projects(memory: &Memory, entry: &Entry) -> Vec<String> {
    let topic = entry.topic.as_deref().map(TopicKey::of);
    let words = fold(&format!("{} {}", entry.topic.as_deref().unwrap_or(""), entry.text));
    let rank = |(id, project): (_, &Project)| {
        let lists = memory.lists().get(&Some(id))?;
        let knows = |topic| {
            Kind::SHOWN.into_iter().any(|kind| !lists.get(List::OnTopic(kind, topic)).is_empty())
        };
        let is_named = words.contains(&fold(&project.name));
        let last_arrival = memory[*lists.members().last()?].arrival;
        Some(((topic.is_some_and(knows), is_named, last_arrival), project.name.clone()))
    };
    let mut ranked: Vec<_> = memory.projects().all().filter_map(rank).collect();
    ranked.sort();
    ranked.into_iter().rev().take(MOST_SUGGESTIONS).map(|(_, name)| name).collect()
}
