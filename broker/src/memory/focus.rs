//! The shared focus, and the one that a connection set itself.

use std::time::Duration;

use protocol::Time;

use super::{Caller, Memory, Slot, entry::Kind, lists::List, projects::Scope, unfiled};

const OWN_FOCUS_LASTS: Duration = Duration::from_secs(12 * 60 * 60);
/// Bounds the search for a conversation's focus, which most often finds none.
const MOST_SEARCHED: usize = 200;

/// The latest focus that nothing ends, whoever set it.
pub fn current(memory: &Memory, scope: &Scope) -> Option<Slot> {
    scope.newest(memory, List::InForce(Kind::Focus)).next()
}

/// As [`current`], but an old unfiled focus no longer speaks for a project, nor does that of
/// another branch. A new one that has nothing to do with the project yields to the project's own.
pub fn current_at(memory: &Memory, scope: &Scope, now: Time) -> Option<Slot> {
    let newest = |list| scope.newest(memory, list).without_old_unfiled(scope, now);
    let mut latest = newest(List::InForce(Kind::Focus)).next()?;
    if unfiled::is_peripheral(memory, scope, latest) {
        latest = newest(List::InForce(Kind::Focus)).filed().next().unwrap_or(latest);
    }
    if !scope.code.is_elsewhere(memory, latest) {
        return Some(latest);
    }
    // It says nothing of the reader's branch, so the focus that it ended still holds there.
    newest(List::Visible(Kind::Focus)).find(|&slot| !scope.code.is_elsewhere(memory, slot))
}

/// The latest focus in scope that the caller set in the last twelve hours.
pub fn own(memory: &Memory, scope: &Scope, caller: &Caller, now: Time) -> Option<Slot> {
    caller
        .own_foci
        .iter()
        .filter_map(|&id| memory.slot(id))
        .find(|&slot| scope.sees(&memory[slot]) && now.since(memory[slot].time) < OWN_FOCUS_LASTS)
}

/// The focus that the caller works under.
pub fn working(memory: &Memory, scope: &Scope, caller: &Caller, now: Time) -> Option<Slot> {
    own(memory, scope, caller, now).or_else(|| current_at(memory, scope, now))
}

/// The latest focus in scope that carries this conversation's label.
pub fn set_in(memory: &Memory, scope: &Scope, conversation: &str) -> Option<Slot> {
    let mut foci = scope.newest(memory, List::Visible(Kind::Focus)).take(MOST_SEARCHED);
    foci.find(|&slot| memory[slot].entry().author.conversation == conversation)
}

/// The focus that a conversation takes up again, given the last that it set and the last that it
/// was briefed on. `None` when the shared focus serves. A focus that it set lately always holds,
/// and any other holds against that of an agent on another branch.
pub fn to_resume(
    memory: &Memory,
    scope: &Scope,
    caller: &Caller,
    set: Option<Slot>,
    briefed: Option<Slot>,
    now: Time,
) -> Option<Slot> {
    if set.is_some_and(|slot| now.since(memory[slot].time) < OWN_FOCUS_LASTS) {
        return set;
    }
    let theirs = &memory[current_at(memory, scope, now)?].entry().author.branch;
    let ours = caller.worktree()?.checkout.as_ref()?.branch.as_deref().unwrap_or_default();
    if theirs.is_empty() || theirs == ours {
        return None;
    }
    set.into_iter().chain(briefed).max_by_key(|&slot| memory[slot].order())
}
