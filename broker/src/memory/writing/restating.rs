//! A decision that is logged again with `supersedes` takes the place of its first copy.

use protocol::EntryId;

use crate::memory::{
    Draft, Memory, Slot,
    entry::{Entry, Kind, Rel, Role},
    lists::List,
    projects::Scope,
};

/// How far back the first copy is looked for.
const NEWEST_DECISIONS: usize = 2000;

/// A writer learns from `related` what its decision replaces only after storing it. It then sends
/// the decision again with `supersedes`, and this finds the first copy. A teammate's decision in
/// the same words is theirs, and no copy.
pub fn first_copy(memory: &Memory, scope: &Scope, new: &Entry) -> Option<Slot> {
    if new.kind != Kind::Decision || new.linked(Rel::Supersedes).next().is_none() {
        return None;
    }
    let is_copy = |&slot: &Slot| {
        let old = memory[slot].entry();
        (old.text.trim(), old.detail.trim()) == (new.text.trim(), new.detail.trim())
            && old.id != new.id
            && old.author.person.is_empty()
    };
    scope.newest(memory, List::InForce(Kind::Decision)).take(NEWEST_DECISIONS).find(is_copy)
}

/// Hides the first copy of a restated decision, and keeps all that it held in the new one.
pub fn replace_copy(memory: &Memory, scope: &Scope, new: &mut Entry, draft: &mut Draft) {
    let Some(copy) = first_copy(memory, scope, new).map(|slot| memory[slot].entry()) else {
        return;
    };
    new.private |= copy.private;
    // The writer may have named the copy itself as what this supersedes.
    if new.links.iter().any(|link| link.to == copy.id) {
        return;
    }
    add_missing(&mut new.alternatives, &copy.alternatives);
    add_missing(&mut new.cues, &copy.cues);
    new.pin = new.pin.or(copy.pin);
    add_missing(&mut new.files, &copy.files);
    add_missing(&mut new.links, &copy.links);
    draft.notes.push(format!("This takes the place of its first copy, {}.", copy.id.short()));
    // A copy stays readable if it says more than the new entry, or if others link to it.
    let is_kept = |(role, text): (Role, &String)| {
        matches!(role, Role::Topic | Role::Label)
            || new.texts().any(|(_, own)| own.trim() == text.trim())
    };
    if !copy.texts().all(is_kept) || memory.links_to(copy.id).next().is_some() {
        add_missing(&mut new.links, &[Rel::Supersedes.to(copy.id)]);
        return;
    }
    let blank = draft.entry(EntryId::derive(&["restated", &new.id.to_string()]), Kind::Forgetting);
    let links = vec![Rel::Forgets.to(copy.id)];
    draft.entries.push(Entry { project: new.project, links, ..blank });
}

fn add_missing<T: Clone + PartialEq>(list: &mut Vec<T>, more: &[T]) {
    let missing: Vec<T> = more.iter().filter(|item| !list.contains(item)).cloned().collect();
    list.extend(missing);
}
