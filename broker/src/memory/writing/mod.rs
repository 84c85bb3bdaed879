//! From a client's write to the entries that record it: where it goes, under which topic, and
//! what it files on the way. A refusal leaves nothing behind.

pub mod amending;
mod compose;
mod filing;
mod links;
mod restating;

pub use compose::NewEntry;
pub use filing::destination;
pub use links::Action;
use protocol::{EntryId, ProjectRef, text::count};
pub use restating::first_copy;

use super::{
    Caller, Draft, Memory, Refusal, Slot, TopicKey,
    entry::{Entry, Kind, Rel},
    focus,
    lists::List,
    projects::Scope,
    redaction,
    refusal::list_ids,
};

/// How many open questions a handoff's are compared with.
const QUESTIONS_COMPARED: usize = 1000;

/// What the writer is told about a write, beside the entry itself.
#[derive(Default)]
pub struct Outcome {
    /// The kinds of secret that were removed.
    pub redacted: Vec<&'static str>,
    /// How many unfiled entries it moved into its project.
    pub filed: usize,
    pub suggested_projects: Vec<String>,
    /// What is seen from where the entry goes.
    pub destination: Option<Scope>,
}

/// Whether the write is told which projects it may belong to, for which the memory must hold all.
pub fn gets_suggestions(scope: &Scope, caller: &Caller) -> bool {
    scope.project.as_ref().is_none_or(|project| project.is_new && caller.gives_project_by_name())
}

/// Adds the entries for `new` to `draft`, its own last. `scope` is what the caller reads.
pub fn plan(
    memory: &Memory,
    scope: &Scope,
    caller: &Caller,
    mut new: NewEntry,
    draft: &mut Draft,
) -> Result<Outcome, Refusal> {
    if caller.named == Some(ProjectRef::All) {
        return Err(Refusal::WriteToAllProjects);
    }
    compose::compose(memory, scope, caller, &mut new, draft)?;
    let NewEntry { mut entry, mut questions, is_from_page, .. } = new;
    let (linked, now) = (linked_entries(memory, &entry), entry.time);
    if entry.kind == Kind::Forgetting {
        entry.project = linked.first().and_then(|&slot| memory[slot].project);
        amending::undo_releases(memory, &entry, draft);
        draft.entries.push(entry);
        return Ok(Outcome::default());
    }

    let project = filing::project_of_resolved(memory, scope, caller, &entry, &linked)
        .or_else(|| destination(memory, scope, caller, &linked, now));
    entry.project = project.as_ref().map(|project| project.id);
    let mut destination = Scope::new(memory.projects(), project);
    destination.code = scope.code.clone();
    let claimed = if is_from_page {
        entry.topic = linked.iter().find_map(|&slot| memory[slot].entry().topic.clone());
        Vec::new()
    } else {
        settle_topic(memory, &destination, caller, &mut entry, &linked)?;
        filing::claimed(memory, &destination, &entry, &linked, now)
    };
    if entry.kind == Kind::Focus {
        keep_context(memory, &destination, caller, &mut entry);
        end_earlier_foci(memory, &destination, &mut entry, &claimed);
    }

    let mut outcome = Outcome { filed: claimed.len(), ..Outcome::default() };
    if gets_suggestions(&destination, caller) {
        outcome.suggested_projects = filing::likely_projects(memory, &entry);
    }
    if let Some(project) = &destination.project {
        let name = &project.name;
        if project.is_new && caller.gives_project_by_name() {
            draft.notes.push(format!("No project was called {name:?}, so this starts one."));
        }
        project.settle(memory, draft);
        draft.claim(memory, entry.id, project.id, &claimed);
        if filing::is_unchosen(memory, scope, caller, &entry, &linked) {
            draft.claim_new(entry.id, project.id);
        }
        if !claimed.is_empty() {
            let entries = count(claimed.len(), "unfiled entry", "unfiled entries");
            draft.notes.push(format!("Filed {entries} on this topic under {name}."));
            if memory.projects().is_shared(project.id) {
                draft.notes.push("What is filed so is kept from the team until confirmed.".into());
            }
        }
    }
    note_links_to_other_projects(memory, &destination, &linked, draft);

    // Redacted first, so that its texts can be compared with stored ones.
    outcome.redacted = redaction::redact_entry(&mut entry);
    outcome.redacted.extend(questions.iter_mut().flat_map(redaction::redact));
    restating::replace_copy(memory, &destination, &mut entry, draft);
    if !entry.private {
        let superseded = entry.linked(Rel::Supersedes);
        draft.notes.extend(compose::note_private_predecessor(memory, superseded));
    }
    raise_questions(memory, &destination, &mut entry, questions, draft);
    amending::release_predecessors(memory, scope, &entry, draft);
    draft.entries.push(entry);
    outcome.redacted.sort_unstable();
    outcome.redacted.dedup();
    Ok(Outcome { destination: Some(destination), ..outcome })
}

/// Says what a stored forgetting has put back in force by voiding links.
pub fn note_revived(memory: &Memory, forgetting: &Entry) -> Option<String> {
    let forgotten = memory.slot(forgetting.linked(Rel::Forgets).next()?)?;
    let closing = [Rel::Supersedes, Rel::Retires, Rel::Answers];
    let targets = closing.into_iter().flat_map(|rel| memory.targets(forgotten, rel));
    let revived = memory.ids(targets.filter(|&target| memory[target].in_force()));
    (!revived.is_empty())
        .then(|| format!("Without it, these are in force again: {}.", list_ids(&revived)))
}

/// The entries that the write builds on. Citing or weighing one does not count.
fn linked_entries(memory: &Memory, entry: &Entry) -> Vec<Slot> {
    let links = entry.links.iter().filter(|link| !matches!(link.rel, Rel::Cites | Rel::Weighs));
    links.filter_map(|link| memory.slot(link.to)).collect()
}

fn settle_topic(
    memory: &Memory,
    scope: &Scope,
    caller: &Caller,
    entry: &mut Entry,
    linked: &[Slot],
) -> Result<(), Refusal> {
    if entry.kind == Kind::Focus {
        entry.text = entry.topic.clone().ok_or(Refusal::BlankTopic)?;
    }
    if entry.topic.is_none() {
        let focus = focus::working(memory, scope, caller, entry.time);
        let linked = linked.first().copied();
        // A resolution belongs to what it resolves, and a thought to its parent.
        let is_sequel = matches!(entry.kind, Kind::Resolution | Kind::Thought);
        let sources = if is_sequel { [linked, focus] } else { [focus, linked] };
        entry.topic =
            sources.into_iter().flatten().find_map(|slot| memory[slot].entry().topic.clone());
    }
    Ok(())
}

/// Setting the focus to a current topic again, with no context, keeps the context that it had.
fn keep_context(memory: &Memory, scope: &Scope, caller: &Caller, new: &mut Entry) {
    if !new.detail.trim().is_empty() {
        return;
    }
    let own = focus::own(memory, scope, caller, new.time);
    let current = scope.newest(memory, List::InForce(Kind::Focus)).chain(own);
    let topic = Some(TopicKey::of(&new.text));
    if let Some(same) = current.map(|slot| &memory[slot]).find(|node| node.topic == topic) {
        new.detail.clone_from(&same.entry().detail);
    }
}

/// A focus ends those of its own project only, so other projects' work goes on.
fn end_earlier_foci(memory: &Memory, scope: &Scope, focus: &mut Entry, claimed: &[Slot]) {
    let is_own = |slot: &Slot| {
        memory[*slot].project.is_some() == scope.project.is_some() || claimed.contains(slot)
    };
    let ended = scope.newest(memory, List::InForce(Kind::Focus)).filter(is_own);
    focus.links.extend(ended.map(|slot| Rel::Ends.to(memory[slot].id)));
}

fn note_links_to_other_projects(
    memory: &Memory,
    destination: &Scope,
    linked: &[Slot],
    draft: &mut Draft,
) {
    for &slot in linked.iter().filter(|&&slot| !destination.sees(&memory[slot])) {
        let id = memory[slot].id.short();
        let project = memory.project_name(slot).unwrap_or_default();
        let note = format!("{id} is in another project, {project}, which will not see this entry.");
        draft.notes.push(note);
    }
}

/// Makes each of a handoff's questions an entry. One that is open already is not asked twice.
fn raise_questions(
    memory: &Memory,
    scope: &Scope,
    handoff: &mut Entry,
    questions: Vec<String>,
    draft: &mut Draft,
) {
    for text in questions {
        let is_same = |&slot: &Slot| {
            memory[slot].entry().text == text
                && memory[slot].project.is_some() == scope.project.is_some()
        };
        let open = scope.newest(memory, List::InForce(Kind::Question));
        let same = open.take(QUESTIONS_COMPARED).find(is_same);
        let new = EntryId::derive(&["question", &handoff.id.to_string(), &text]);
        let raises = Rel::Raises.to(same.map_or(new, |slot| memory[slot].id));
        if handoff.links.contains(&raises) {
            continue;
        }
        handoff.links.push(raises);
        if same.is_none() {
            let (project, topic) = (handoff.project, handoff.topic.clone());
            let question = Entry { project, topic, text, ..draft.entry(new, Kind::Question) };
            draft.entries.push(question);
        }
    }
}
