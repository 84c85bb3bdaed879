//! Calls that store something. The reply leaves only after the commit is on disk.

use std::collections::BTreeSet;

use protocol::{
    DAY, EntryId, Time,
    wire::{Mention, ProjectChange, ProjectChanged, Rejection, Write, Written},
};

use super::service::{RequestContext, Service, refusal};
use crate::{
    memory::{
        Draft, Memory, Refusal, arranging,
        entry::{Author, Entry, Kind, Rel},
        projects::Scope,
        record::Record,
        redaction,
        views::Extent,
        writing::{self, Outcome},
    },
    store::Pending,
};

pub fn write(visit: &mut RequestContext, write: Write) -> Result<Written, Refusal> {
    let (service, caller, id) = (visit.service, visit.caller, write.id);
    let ((outcome, entry), pending) = queue(visit, |memory, scope, draft| {
        // A retry finds its entry stored, and must not be judged again by what that changed.
        if let Some(stored) = memory.get(id) {
            let project = stored.project.map(|project| memory.projects().known(project));
            let destination = Some(Scope::new(memory, project));
            return Ok((Outcome { destination, ..Outcome::default() }, stored.clone()));
        }
        let outcome = writing::plan(memory, scope, caller, write, draft)?;
        Ok((outcome, draft.entries.last().expect("a write plans its own entry last").clone()))
    })?;

    // The writer may be waiting for this very core, and the disk then leaves time for the advice.
    std::thread::yield_now();
    let (related, rejected_before) = match &outcome.destination {
        Some(scope) if matches!(entry.kind, Kind::Decision | Kind::Finding) => {
            advise(visit, scope, &entry)
        }
        _ => Default::default(),
    };
    pending.wait().map_err(refusal)?;
    if entry.kind == Kind::Forgetting {
        service.meaning.catch_up();
    }

    let memory = service.store.memory();
    let slot = memory.slot(subject(&entry)).ok_or("The entry was not stored. Try again.")?;
    visit.project = memory.project_name(slot);
    visit.notes.extend(writing::revived(&memory, &entry));
    let Outcome { redacted, filed, suggested_projects, .. } = outcome;
    let entry = memory.view(slot, Extent::RESULT);
    Ok(Written { entry, related, rejected_before, redacted, filed, suggested_projects })
}

/// The decisions in the entry's own project that its writer should know of.
fn advise(
    visit: &mut RequestContext,
    scope: &Scope,
    entry: &Entry,
) -> (Vec<Mention>, Vec<Rejection>) {
    let Service { searcher, store, .. } = &**visit.service;
    visit.service.index(scope, None);
    let memory = store.memory();
    let is_decision = entry.kind == Kind::Decision;
    let mut related = searcher.related(&memory, scope, entry);
    let mut rejections =
        if is_decision { searcher.rejections(&memory, scope, entry) } else { Vec::new() };
    // The copy that this write replaces may not be hidden yet.
    let copy = writing::restated(&memory, scope, entry);
    related.retain(|&slot| Some(slot) != copy);
    rejections.retain(|it| memory.slot(it.decision.id) != copy);

    let shown = related
        .iter()
        .copied()
        .chain(rejections.iter().filter_map(|it| memory.slot(it.decision.id)));
    let place =
        |slot| Some(format!("{} in {}", memory[slot].entry.id.short(), memory.project_name(slot)?));
    let places: BTreeSet<_> = shown.filter(|_| scope.project.is_none()).filter_map(place).collect();
    if !places.is_empty() {
        let places = Vec::from_iter(places).join(", ");
        visit
            .notes
            .push(format!("These may be another project's, and so beside the point: {places}."));
    }
    (related.into_iter().map(|slot| memory.mention(slot)).collect(), rejections)
}

pub fn arrange(
    visit: &mut RequestContext,
    id: EntryId,
    change: ProjectChange,
) -> Result<ProjectChanged, Refusal> {
    let caller = visit.caller;
    let (moved, pending) = queue(visit, |memory, scope, draft| match memory.get(id) {
        Some(_) => Ok(0),
        None => arranging::plan(memory, scope, caller, id, change, draft),
    })?;
    pending.wait().map_err(refusal)?;
    let memory = visit.service.store.memory();
    visit.project = visit.scope.project.as_ref().map(|it| memory.projects().name(it.id));
    Ok(ProjectChanged { moved: moved as u32 })
}

/// Plans entries and queues them under the clock's lock, so that times rise with arrival.
pub fn queue<T>(
    visit: &mut RequestContext,
    plan: impl FnOnce(&Memory, &Scope, &mut Draft) -> Result<T, Refusal>,
) -> Result<(T, Pending), Refusal> {
    let author = author(visit);
    let mut clock = visit.service.clock.lock();
    let mut draft = Draft::new(author, Time::now().max(*clock));
    let planned = plan(&visit.service.store.memory(), &visit.scope, &mut draft)?;
    *clock = draft.time;
    visit.notes.append(&mut draft.notes);
    Ok((planned, visit.service.store.insert(draft.entries.into_iter().map(Record::new).collect())))
}

/// Where this device's times go on from. A time far ahead was a wrong clock, and is not followed.
pub fn resume_clock(memory: &Memory, device: &str) -> Time {
    let own = memory.entries().rev().take(1000).filter(|entry| entry.author.device == device);
    let plausible = own.map(|entry| entry.time).filter(|time| time.since(Time::now()) < DAY);
    plausible.max().unwrap_or_default().next()
}

fn author(visit: &RequestContext) -> Author {
    let label = |text: &str| {
        let mut label = protocol::text::clip(text, 200).into_owned();
        redaction::redact(&mut label);
        label
    };
    let checkout = writing::worktree(visit.caller).and_then(|place| place.checkout.as_ref());
    Author {
        client: label(&visit.caller.client),
        conversation: label(&visit.caller.conversation),
        device: visit.service.device.clone(),
        branch: checkout.and_then(|it| it.branch.as_deref()).map(label).unwrap_or_default(),
    }
}

/// The entry that a write's reply shows.
fn subject(entry: &Entry) -> EntryId {
    entry.linked(Rel::Forgets).next().unwrap_or(entry.id)
}
