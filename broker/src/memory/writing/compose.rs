//! From what a client sent to a whole entry: its links checked, its paths as they are stored.

use protocol::{
    EntryId,
    limits::{MAX_ENTRY_TEXT, MAX_LIST_ITEMS},
};

use super::links::{Action, Linker};
use crate::memory::{
    Caller, Draft, Memory, Refusal,
    entry::{Entry, Kind, Rel, Role},
    paths,
    projects::Scope,
    redaction,
};

/// An entry as a client sent it.
pub struct NewEntry {
    /// Its id, kind and texts, and the entries that it cites. Its paths may be absolute.
    pub entry: Entry,
    /// The links that it asks for, with ids as the caller typed them.
    pub references: Vec<(Action, String)>,
    /// What a handoff leaves open.
    pub questions: Vec<String>,
    /// Whether the caller said nothing of a pin, so that a decision keeps that of what it replaces.
    pub inherits_pin: bool,
    /// The page offers an undo, so its writes file nothing and take no topic from a focus.
    pub is_from_page: bool,
}

/// Completes `new.entry`, but for its project and an inherited topic.
pub fn compose(
    memory: &Memory,
    scope: &Scope,
    caller: &Caller,
    new: &mut NewEntry,
    draft: &mut Draft,
) -> Result<(), Refusal> {
    let entry = &mut new.entry;
    draft.stamp(entry);
    let (kind, notes) = (entry.kind, &mut draft.notes);
    let mut linker = Linker { memory, scope, kind, links: Vec::new(), notes };
    for (action, typed) in &new.references {
        linker.add(*action, typed)?;
    }
    if kind == Kind::Resolution && linker.links.is_empty() {
        return Err(Refusal::NothingToResolve);
    }
    entry.links.splice(..0, linker.links);
    entry.files = stored_paths(caller, entry);
    entry.topic.take_if(|topic| topic.trim().is_empty());
    if new.inherits_pin {
        inherit_pin(memory, entry, draft);
    }
    if kind == Kind::Thought {
        continue_from_parent(memory, entry);
    }
    if entry.text.trim().is_empty() && !matches!(kind, Kind::Focus | Kind::Forgetting) {
        return Err(Refusal::BlankText);
    }
    check_size(entry, &new.questions)
}

/// Paths in a finding's code context count as its files.
pub fn stored_paths(caller: &Caller, entry: &Entry) -> Vec<String> {
    let mut code_context =
        if entry.kind == Kind::Finding { entry.detail.clone() } else { String::new() };
    // Part of a secret can look like a path.
    redaction::redact(&mut code_context);
    let given = entry.files.iter().map(String::as_str).chain(paths::mentioned(&code_context));
    let mut stored = Vec::new();
    for path in given.filter_map(|path| paths::normalise(path, caller.worktree())) {
        if !stored.contains(&path) && stored.len() < MAX_LIST_ITEMS {
            stored.push(path);
        }
    }
    stored
}

fn inherit_pin(memory: &Memory, entry: &mut Entry, draft: &mut Draft) {
    let pin = entry.linked(Rel::Supersedes).find_map(|id| memory[memory.slot(id)?].pin());
    entry.pin = pin;
    if entry.pin.is_some() {
        draft.notes.push("It is pinned, like the decision that it replaces.".into());
    }
}

/// For an entry that is not private. Unlike a pin, privacy does not pass to a successor.
pub fn note_private_predecessor(
    memory: &Memory,
    mut superseded: impl Iterator<Item = EntryId>,
) -> Option<String> {
    let is_private = |&id: &EntryId| memory.slot(id).is_some_and(|old| memory[old].is_private());
    let old = superseded.find(is_private)?.short();
    Some(format!(
        "This is not private, though it supersedes {old}, which is; amend it with `private` to \
         keep it from a team."
    ))
}

/// A thought keeps its parent's problem, and its branch unless it takes a new direction.
fn continue_from_parent(memory: &Memory, entry: &mut Entry) {
    let parent = entry.linked(Rel::Follows).find_map(|id| memory.slot(id));
    let parent = parent.map(|slot| memory[slot].entry());
    if let Some(parent) = parent
        && entry.detail.is_empty()
    {
        entry.detail.clone_from(&parent.detail);
    }
    let Some(thought) = &mut entry.thought else { return };
    // A branch is named after its first thought, which no other machine or restart can repeat.
    thought.branch = match thought.direction {
        Some(_) => Some(format!("branch_{}", entry.id.short())),
        None => parent.and_then(|parent| parent.thought.as_ref()?.branch.clone()),
    };
}

pub fn text_bytes(entry: &Entry) -> usize {
    // Paths that were found in a finding's text are not the caller's to count twice.
    let texts =
        entry.texts().filter(|&(role, text)| role != Role::Path || !entry.repeats(role, text));
    let texts = texts.filter(|&(role, _)| role != Role::Provenance);
    texts.map(|(_, text)| text.len()).sum()
}

fn check_size(entry: &Entry, questions: &[String]) -> Result<(), Refusal> {
    let bytes = text_bytes(entry) + questions.iter().map(String::len).sum::<usize>();
    // What a model answered is kept whatever the question's length; its output has its own cap.
    if bytes > MAX_ENTRY_TEXT && entry.kind != Kind::Reflection {
        return Err(Refusal::TooLong { bytes, most: MAX_ENTRY_TEXT });
    }
    Ok(())
}
