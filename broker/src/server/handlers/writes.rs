//! Storing an entry. The reply leaves only after the commit is on disk.

use std::collections::BTreeSet;

use protocol::{
    EntryId, text,
    wire::{Write, Written},
};

use super::{files, sharing::Audiences};
use crate::{
    memory::{
        Draft, Memory, Refusal, Selection, Slot, corrections,
        entry::{Entry, Kind, Rel},
        projects::Scope,
        redaction,
        writing::{
            self, Action, NewEntry, Outcome,
            amending::{self, Amended, Correction},
        },
    },
    search::{Ground, Rejection},
    server::{
        context::RequestContext,
        convert::{
            self,
            request::Writing,
            view::{self, Extent, Viewer},
        },
        error::CallError,
        observing::Patience,
    },
};

/// The statement and the start of its reason, which is about as much as the model reads of a query.
const MEANING_BYTES: usize = 200;

/// What a writer should know of, by id, so that it is shown as it stands after the write.
#[derive(Default)]
struct Advice {
    related: Vec<EntryId>,
    rejected_before: Vec<(EntryId, Objection)>,
    nearby: Vec<EntryId>,
    may_answer: Vec<EntryId>,
}

enum Objection {
    TurnedDown(String),
    EndedBy(EntryId),
}

pub fn write(context: &mut RequestContext, write: Write) -> Result<Written, CallError> {
    match convert::request::writing(write) {
        Writing::New(new) => add(context, *new),
        Writing::Correction(correction) => amend(context, *correction),
    }
}

pub fn add(context: &mut RequestContext, mut new: NewEntry) -> Result<Written, CallError> {
    let redacted_in_files = tidy_files(context, &mut new.entry)?;
    if context.scope.project.is_none() {
        context.service.unplaced.drop_filed(&mut context.caller.own_foci);
    }
    context.include_projects_of(new.references.iter().map(|(_, typed)| typed));
    if writing::gets_suggestions(&context.scope, &context.caller) {
        context.include_everything();
    }
    // What a resolution does depends on whether the code has left its decision behind.
    if new.entry.kind == Kind::Resolution {
        context.observe(Patience::Long);
    } else {
        context.recall_observation();
    }
    let forgotten = new.references.iter().find(|(action, _)| *action == Action::Forget);
    let audiences = forgotten.map(|(_, typed)| Audiences::of_entry(context, typed));
    let store = &context.service.store;
    let ((outcome, entry), pending) = context.queue(|memory, scope, caller, draft| {
        // A retry finds its entry stored, and must not be judged again by what that changed.
        if let Some(stored) = store.catalog().get(new.entry.id) {
            let project = stored.project.map(|project| memory.projects().known(project));
            let destination = Some(Scope::new(memory.projects(), project));
            return Ok((Outcome { destination, ..Outcome::default() }, stored.clone()));
        }
        let outcome = writing::plan(memory, scope, caller, new, draft)?;
        Ok((outcome, draft.entries.last().expect("a write plans its own entry last").clone()))
    })?;

    // The advice is worked out while the commit syncs.
    let advice = match &outcome.destination {
        Some(scope) if matches!(entry.kind, Kind::Decision | Kind::Finding) => {
            advise(context, scope, &entry)
        }
        _ => Advice::default(),
    };
    pending.wait()?;
    // A resolution belongs with what it resolves, wherever it was written.
    if context.scope.project.is_none() && entry.is_shown() && entry.kind != Kind::Resolution {
        context.service.unplaced.add(entry.id);
    }
    if let Some(audiences) = audiences {
        audiences.note_changes(context);
        context.service.meaning.catch_up();
    }

    let memory = context.partition.memory();
    // The reply to a forgetting shows the entry that is now hidden.
    let shown = entry.linked(Rel::Forgets).next().unwrap_or(entry.id);
    let slot = memory.slot(shown).ok_or(CallError::NotStored)?;
    context.project = memory.project_name(slot);
    context.notes.extend(writing::note_revived(&memory, &entry));
    let node = |id| memory.slot(id).map(|slot| &memory[slot]);
    let rejection = |(id, objection)| match objection {
        Objection::TurnedDown(option) => Some(convert::reply::rejection(node(id)?, &option)),
        Objection::EndedBy(ending) => Some(convert::reply::ended(node(id)?, node(ending)?)),
    };
    let nearby = |id| Some(convert::reply::nearby(&memory, memory.slot(id)?));
    Ok(Written {
        entry: Viewer::new(&memory, &context.scope).entry(slot, Extent::RESULT),
        related: advice.related.into_iter().filter_map(node).map(view::mention).collect(),
        rejected_before: advice.rejected_before.into_iter().filter_map(rejection).collect(),
        nearby: advice.nearby.into_iter().filter_map(nearby).collect(),
        may_answer: advice.may_answer.into_iter().filter_map(node).map(view::mention).collect(),
        redacted: kinds_of_secret(outcome.redacted, redacted_in_files),
        filed: outcome.filed as u32,
        suggested_projects: outcome.suggested_projects,
    })
}

pub fn amend(
    context: &mut RequestContext,
    mut correction: Correction,
) -> Result<Written, CallError> {
    let redacted_in_files = tidy_files(context, &mut correction.amendment)?;
    context.include_projects_of(correction.supersedes.iter().flatten().chain([&correction.target]));
    if correction.move_to.is_some() {
        context.include_everything();
    }
    let audiences = Audiences::of_entry(context, &correction.target);
    let rewords = corrections::rewords(&correction.amendment);
    let store = &context.service.store;
    let (amended, pending) = context.queue(|memory, scope, caller, draft| {
        // A retry must not undo what another writer has changed since.
        let id = correction.amendment.id;
        let target_of = |id, rel| store.catalog().get(id)?.linked(rel).last();
        // A move alone stores only a filing, which names the entry after its companions.
        let moved = || target_of(Draft::filing_id(id, 0), Rel::Files);
        match target_of(id, Rel::Amends).or_else(moved) {
            Some(target) => Ok(Amended { target, redacted: Vec::new() }),
            None => amending::plan(memory, scope, caller, correction, draft),
        }
    })?;
    pending.wait()?;
    if rewords {
        audiences.note_rewording(context);
    }
    audiences.note_changes(context);
    context.service.meaning.catch_up();

    let memory = context.partition.memory();
    let slot = memory.slot(amended.target).ok_or(CallError::NotStored)?;
    context.project = memory.project_name(slot);
    Ok(Written {
        entry: Viewer::new(&memory, &context.scope).entry(slot, Extent::RESULT),
        related: Vec::new(),
        rejected_before: Vec::new(),
        nearby: Vec::new(),
        may_answer: Vec::new(),
        redacted: kinds_of_secret(amended.redacted, redacted_in_files),
        filed: 0,
        suggested_projects: Vec::new(),
    })
}

/// Gives the entry's paths their stored form, and returns the kinds of secret that were in them.
fn tidy_files(
    context: &mut RequestContext,
    entry: &mut Entry,
) -> Result<Vec<&'static str>, Refusal> {
    // Tidying a path can cut off what marks a secret in it.
    let redacted = entry.files.iter_mut().flat_map(redaction::redact).collect();
    entry.files = files::stored_forms(context, &entry.files)?;
    Ok(redacted)
}

fn kinds_of_secret(in_text: Vec<&str>, in_files: Vec<&str>) -> Vec<String> {
    let kinds: BTreeSet<&str> = in_text.into_iter().chain(in_files).collect();
    kinds.into_iter().map(str::to_owned).collect()
}

/// `scope` is that of the project that the entry goes to.
fn advise(context: &mut RequestContext, scope: &Scope, entry: &Entry) -> Advice {
    // A link to another project must not cost a second index of this one.
    let partition = if context.partition.selection == Selection::Everything {
        context.partition.clone()
    } else {
        let projects = context.service.store.catalog().projects().clone();
        context.service.partitions.get(scope.selection(&projects))
    };
    partition.index(scope);
    // The next write need not wait for this entry's words.
    let (its_partition, its_scope) = (partition.clone(), scope.clone());
    let index_it =
        move || its_partition.searcher.index_if_quick(&its_partition.memory(), &its_scope);
    *context.session.after_reply.lock() = Some(Box::new(index_it));
    let gist = format!("{}\n{}", entry.text, text::clip(&entry.detail, MEANING_BYTES));
    let closeness = context.service.meaning.closeness(&text::clip(&gist, MEANING_BYTES));
    let memory = partition.memory();
    let found = partition.searcher.advice(&memory, scope, entry, closeness.as_ref());

    if scope.project.is_none() {
        let rejecting = found.rejections.iter().map(|rejection| &rejection.decision);
        let shown = rejecting.chain(&found.related).chain(&found.nearby).chain(&found.questions);
        context.notes.extend(note_their_projects(&memory, shown.copied()));
    }
    let id = |slot: Slot| memory[slot].id;
    let by_id = |Rejection { decision, ground }| match ground {
        Ground::TurnedDown(option) => (id(decision), Objection::TurnedDown(option)),
        Ground::EndedBy(ending) => (id(decision), Objection::EndedBy(id(ending))),
    };
    Advice {
        related: memory.ids(found.related),
        rejected_before: found.rejections.into_iter().map(by_id).collect(),
        nearby: memory.ids(found.nearby),
        may_answer: memory.ids(found.questions),
    }
}

/// An unfiled entry is compared with every project's decisions.
fn note_their_projects(memory: &Memory, decisions: impl Iterator<Item = Slot>) -> Option<String> {
    let place =
        |slot| Some(format!("{} in {}", memory[slot].id.short(), memory.project_name(slot)?));
    let places = Vec::from_iter(decisions.filter_map(place).collect::<BTreeSet<_>>()).join(", ");
    (!places.is_empty())
        .then(|| format!("These may be another project's, and so beside the point: {places}."))
}
