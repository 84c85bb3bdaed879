//! The part of an entry that differs by kind: its texts and its links.

use protocol::{
    EntryId, Place, Word,
    wire::{self, Body, Caller, MAX_LIST_ITEMS, NewReflection, NewThought, ProjectRef},
};

use super::ties::Linker;
use crate::memory::{
    Draft, Memory, Refusal,
    entry::{Entry, Kind, Reflection, Rel, Thought},
    lookup, paths,
    projects::Scope,
};

/// The entry, and for a handoff the questions that it leaves open.
pub fn compose(
    memory: &Memory,
    scope: &Scope,
    caller: &Caller,
    id: EntryId,
    body: Body,
    draft: &mut Draft,
) -> Result<(Entry, Vec<String>), Refusal> {
    let blank = draft.entry(id, Kind::Unknown);
    let mut linker = Linker { memory, scope, links: Vec::new(), notes: &mut draft.notes };
    let mut raised = Vec::new();
    let entry = match body {
        Body::Focus { context } => Entry { kind: Kind::Focus, detail: context, ..blank },
        Body::Decision { decision: text, reasoning: detail, alternatives, references } => {
            linker.tie(wire::Kind::Decision, &references)?;
            let files = stored_paths(caller, references.files.iter().map(String::as_str));
            Entry { kind: Kind::Decision, text, detail, alternatives, files, ..blank }
        }
        Body::Finding { finding: text, code_context: detail, references } => {
            linker.tie(wire::Kind::Finding, &references)?;
            let named =
                references.files.iter().map(String::as_str).chain(paths::mentioned(&detail));
            let files = stored_paths(caller, named);
            Entry { kind: Kind::Finding, text, detail, files, ..blank }
        }
        Body::Question { question: text } => Entry { kind: Kind::Question, text, ..blank },
        Body::Handoff { to, summary: text, questions } => {
            raised = questions;
            Entry { kind: Kind::Handoff, text, to, ..blank }
        }
        Body::Resolution { of, resolution: text, retire } => {
            linker.resolve(&of, retire)?;
            Entry { kind: Kind::Resolution, text, ..blank }
        }
        Body::Thought(new) => thought(&mut linker, new, blank)?,
        Body::Reflection(new) => reflection(&mut linker, new, blank),
        Body::Forgetting { of } => {
            linker.forget(&of)?;
            Entry { kind: Kind::Forgetting, ..blank }
        }
    };
    if entry.text.trim().is_empty() && !matches!(entry.kind, Kind::Focus | Kind::Forgetting) {
        return Err("The text is blank. Say what should be remembered.".into());
    }
    Ok((Entry { links: linker.links, ..entry }, raised))
}

fn thought(linker: &mut Linker, new: NewThought, blank: Entry) -> Result<Entry, Refusal> {
    let (memory, kinds) = (linker.memory, [wire::Kind::Thought]);
    let find = |typed| lookup::find(memory, linker.scope, "thoughtId", typed, &kinds);
    let parent = new.parent.as_deref().map(find).transpose()?.map(|slot| &memory[slot].entry);
    linker.links.extend(parent.map(|parent| Rel::Follows.to(parent.id)));
    linker.links.extend(new.cites.iter().map(|&cited| Rel::Cites.to(cited)));
    // A branch is named after its first thought, which no other machine or restart can repeat.
    let branch = match new.direction {
        Some(_) => Some(format!("branch_{}", blank.id.short())),
        None => parent.and_then(|parent| parent.thought.as_ref()?.branch.clone()),
    };
    let inherited = parent.filter(|_| new.problem.is_empty()).map(|parent| parent.detail.clone());
    let thought = Thought {
        origin: new.origin.to_string(),
        rebellion: new.rebellion,
        challenges_assumption: new.assumption.is_some(),
        branch,
        direction: new.direction.map(|direction| direction.word().to_owned()),
        technique: new.technique,
        assumption: new.assumption,
    };
    let (detail, thought) = (inherited.unwrap_or(new.problem), Some(Box::new(thought)));
    Ok(Entry { kind: Kind::Thought, text: new.text, detail, thought, ..blank })
}

fn reflection(linker: &mut Linker, new: NewReflection, blank: Entry) -> Entry {
    let NewReflection { question, context, answer, source, model, truncated, cites } = new;
    linker.links.extend(cites.into_iter().map(|cited| Rel::Cites.to(cited)));
    let (text, detail) = match answer {
        Some(answer) => (answer, question),
        None => (question, String::new()),
    };
    let source = source.to_string();
    let reflection = Some(Box::new(Reflection { source, model, truncated, context }));
    Entry { kind: Kind::Reflection, text, detail, reflection, ..blank }
}

fn stored_paths<'a>(caller: &Caller, given: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut stored = Vec::new();
    for path in given.filter_map(|path| paths::normalise(path, worktree(caller))) {
        if !stored.contains(&path) && stored.len() < MAX_LIST_ITEMS {
            stored.push(path);
        }
    }
    stored
}

/// The worktree that the caller's paths are in.
pub fn worktree(caller: &Caller) -> Option<&Place> {
    match &caller.named {
        Some(ProjectRef::Place(place)) => Some(place),
        _ => caller.directory.as_ref(),
    }
}
