//! A decision that is logged again with `supersedes` takes the place of its first copy.

use protocol::EntryId;

use crate::memory::{
    Draft, Memory, Slot,
    entry::{Entry, Kind, Rel},
    lists::List,
    projects::Scope,
};

/// How far back a writer's own first copy is looked for.
const NEWEST_DECISIONS: usize = 50;

/// A writer learns from `related` what its decision replaces only after storing it. It then sends
/// the decision again with `supersedes`, and this finds the first copy.
pub fn first_copy(memory: &Memory, scope: &Scope, new: &Entry) -> Option<Slot> {
    if new.kind != Kind::Decision || new.linked(Rel::Supersedes).next().is_none() {
        return None;
    }
    let is_copy = |&slot: &Slot| {
        let old = &memory[slot].entry;
        (&old.text, &old.detail, &old.author) == (&new.text, &new.detail, &new.author)
            && old.id != new.id
            && old.linked(Rel::Supersedes).next().is_none()
            && new.links.iter().all(|link| link.to != old.id)
            && memory.links_to(old.id).next().is_none()
    };
    scope.newest(memory, List::InForce(Kind::Decision)).take(NEWEST_DECISIONS).find(is_copy)
}

/// Hides the first copy of a restated decision, and keeps all that it held in the new one.
pub fn replace_copy(memory: &Memory, scope: &Scope, new: &mut Entry, draft: &mut Draft) {
    let Some(copy) = first_copy(memory, scope, new).map(|slot| &memory[slot].entry) else { return };
    add_missing(&mut new.alternatives, &copy.alternatives);
    add_missing(&mut new.files, &copy.files);
    add_missing(&mut new.links, &copy.links);
    let blank = draft.entry(EntryId::derive(&["restated", &new.id.to_string()]), Kind::Forgetting);
    let links = vec![Rel::Forgets.to(copy.id)];
    draft.entries.push(Entry { project: new.project, links, ..blank });
    draft.notes.push(format!("This takes the place of its first copy, {}.", copy.id.short()));
}

fn add_missing<T: Clone + PartialEq>(list: &mut Vec<T>, more: &[T]) {
    let missing: Vec<T> = more.iter().filter(|item| !list.contains(item)).cloned().collect();
    list.extend(missing);
}
