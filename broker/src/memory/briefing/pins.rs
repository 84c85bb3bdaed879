//! The decisions that every briefing and every reflection holds.

use protocol::Time;

use crate::memory::{Memory, Slot, entry::Pin, focus, lists::List, projects::Scope, unfiled};

/// The person's own rules first, and then the project's. Each are oldest first, so that a new
/// pin never pushes out one that the person has come to rely on.
pub fn pinned(memory: &Memory, scope: &Scope, now: Time) -> Vec<Slot> {
    let focus_project = focus::current(memory, scope).and_then(|focus| memory[focus].project);
    let is_due = |&slot: &Slot| {
        let node = &memory[slot];
        match (node.pin(), node.project) {
            (None, _) => false,
            (Some(Pin::Everywhere), _) => true,
            (Some(Pin::Project), None) => {
                !scope.is_old_unfiled(node, now) || !unfiled::is_peripheral(memory, scope, slot)
            }
            // A reader of all projects gets the pins of the one that the focus is in.
            (Some(Pin::Project), project) if scope.project.is_none() => {
                focus_project.is_none() || project == focus_project
            }
            (Some(Pin::Project), project) => {
                scope.includes(project) && !scope.code.is_elsewhere(memory, slot)
            }
        }
    };
    let stored = memory.lists().values().flat_map(|lists| lists.get(List::Pinned)).copied();
    let mut slots: Vec<Slot> =
        stored.chain(scope.code.still_governing(memory)).filter(is_due).collect();
    slots.sort_by_key(|&slot| (memory[slot].pin() != Some(Pin::Everywhere), memory[slot].order()));
    slots
}
