//! Sharing a project with a team, and telling a writer what that means for an entry.

use std::{cmp::Reverse, collections::BTreeMap};

use anyhow::anyhow;
use foldhash::HashSet;
use protocol::{
    EntryId, ProjectId,
    text::{self, count},
    wire::{Answer, Joining, Mention, Share, SharePreview, TeamReport},
};

use crate::{
    memory::{
        Catalog, Refusal, catalog::Row, entry::Kind, projects::Located, team, writing::amending,
    },
    server::{context::RequestContext, convert, error::CallError, service::Service},
    sync::{Applicant, Offer, Parting},
};

const MOST_IDS_NAMED: usize = 5;
const NAME_BYTES: usize = 60;

const HOW_FAR: &str = "At the next sync the text leaves the team's branch and teammates' memories, and \
    the branch's history too unless force pushes are forbidden there. Whoever has read or cloned \
    it may keep a copy.";

const OUT_OF_DATE: &str = "Your own remote could not be reached, so this machine may not know \
    what you have made private on another.";

pub fn handle(context: &mut RequestContext, share: Share) -> Result<Answer, CallError> {
    let project = context.scope.project.clone().ok_or(Refusal::NoProject)?;
    Ok(match share {
        Share::Preview(joining) => preview(context, &project, &joining)?.into(),
        Share::Start { id, joining } => start(context, &project, id, joining)?.into(),
        Share::Stop { id } => stop(context, &project, id)?.into(),
        Share::Unconfirmed => mentions(context, unconfirmed(context, &project)).into(),
        Share::Confirm { id, entries } => {
            let ((), pending) = context.queue(|memory, _, _, draft| {
                amending::confirm(memory, id, &entries, draft);
                Ok(())
            })?;
            pending.wait()?;
            ().into()
        }
    })
}

fn look(context: &RequestContext, project: &Located, asked: &Joining) -> Result<Offer, CallError> {
    let checkout = context.caller.worktree().and_then(|place| place.checkout.as_ref());
    let checkout = checkout.ok_or_else(|| {
        anyhow!("teammates find a project by its git repository; run this in one of its checkouts")
    })?;
    let applicant = Applicant {
        project: project.id,
        name: &project.name,
        chosen_name: asked.name.as_deref(),
        checkout,
        root_commit: asked.root_commit.as_deref(),
    };
    Ok(context.service.syncer.look_for_team(&asked.remote, &applicant)?)
}

fn preview(
    context: &mut RequestContext,
    project: &Located,
    joining: &Joining,
) -> Result<SharePreview, CallError> {
    if !context.service.syncer.catch_up(&context.sync)? {
        context.notes.push(OUT_OF_DATE.into());
    }
    let Offer { remote, branch, is_join, replaces, neighbours } = look(context, project, joining)?;
    let catalog = context.service.store.catalog();
    let (mut shared, mut kept) = (Vec::new(), BTreeMap::<Kind, u32>::new());
    let mut unconfirmed = 0;
    for row in own_rows(&catalog, project, Row::is_visible) {
        // The first write adopts this one, which then waits like any other.
        let is_to_be_adopted =
            row.project.is_some_and(|id| project.will_adopt(catalog.projects(), id));
        let travels = team::travels(&catalog, row);
        if travels && !is_to_be_adopted {
            shared.push(row.head.id);
        } else {
            *kept.entry(row.head.kind).or_default() += 1;
            unconfirmed += u32::from(travels || team::awaits_confirmation(&catalog, row));
        }
    }
    drop(catalog);
    Ok(SharePreview {
        remote: remote.to_string(),
        branch,
        is_join,
        replaces,
        neighbours,
        shared: mentions(context, shared),
        kept: kept.into_iter().map(|(kind, n)| (convert::wire_kind(kind), n)).collect(),
        unconfirmed,
    })
}

fn start(
    context: &mut RequestContext,
    project: &Located,
    id: EntryId,
    joining: Joining,
) -> Result<TeamReport, CallError> {
    let syncer = &context.service.syncer;
    let is_caught_up = syncer.catch_up(&context.sync)?;
    let offer = look(context, project, &joining)?;
    let (sharing, pending) =
        context.queue(|memory, _, _, draft| Ok(project.share(memory, id, draft)))?;
    pending.wait()?;
    let person = team::person(joining.person.as_deref().unwrap_or_default());
    let (report, partings) = syncer.join_team(offer, sharing, person, is_caught_up)?;
    for Parting { remote, owed } in partings {
        let entries = count(owed, "entry", "entries");
        context
            .notes
            .push(format!("{entries} could not be withdrawn from {remote}, and stay there."));
    }
    Ok(report)
}

fn stop(context: &mut RequestContext, project: &Located, id: EntryId) -> Result<(), CallError> {
    let Service { store, syncer, .. } = context.service;
    let is_retry = store.catalog().head(id).is_some();
    let is_shared = project.sharings(store.catalog().projects()).next().is_some();
    if !is_shared && !is_retry && syncer.abandon_teams(project.id) {
        context.notes.push("The team keeps the entries that could not be withdrawn.".into());
        return Ok(());
    }
    let ((), pending) = context.queue(|memory, _, _, draft| {
        if is_retry { Ok(()) } else { project.stop_sharing(memory.projects(), id, draft) }
    })?;
    pending.wait()?;
    for Parting { remote, owed } in syncer.part_from_teams(project.id, &context.sync) {
        context.notes.push(format!(
            "{} could not be withdrawn from {remote} yet. Sync keeps trying that and nothing else, \
             until you run `broker share --stop` again.",
            count(owed, "entry", "entries")
        ));
    }
    Ok(())
}

/// Newest first.
fn own_rows<'a>(
    catalog: &'a Catalog,
    project: &Located,
    is_wanted: impl Fn(&Row) -> bool,
) -> Vec<&'a Row> {
    let rows = project.identities().flat_map(|id| catalog.own_in(id));
    let mut rows: Vec<&Row> = rows.filter(|row| is_wanted(row)).collect();
    rows.sort_by_key(|row| Reverse(row.head.order()));
    rows.dedup_by_key(|row| row.head.id);
    rows
}

fn unconfirmed(context: &RequestContext, project: &Located) -> Vec<EntryId> {
    let catalog = context.service.store.catalog();
    let waiting = own_rows(&catalog, project, |row| team::awaits_confirmation(&catalog, row));
    waiting.into_iter().map(|row| row.head.id).collect()
}

fn mentions(context: &RequestContext, ids: Vec<EntryId>) -> Vec<Mention> {
    let memory = context.memory();
    let slots = ids.iter().filter_map(|&id| memory.slot(id));
    memory.load(slots.clone());
    slots.map(|slot| convert::view::mention(&memory[slot])).collect()
}

/// For a briefing of a shared project.
pub fn note_unconfirmed(context: &mut RequestContext) {
    let Some(project) = &context.scope.project else { return };
    if !context.service.store.catalog().projects().is_shared(project.id) {
        return;
    }
    let waiting = unconfirmed(context, project);
    if waiting.is_empty() {
        return;
    }
    let named = waiting.iter().take(MOST_IDS_NAMED).map(|id| id.short());
    let more = if waiting.len() > MOST_IDS_NAMED { " and others" } else { "" };
    context.notes.push(format!(
        "{} filed here automatically, and kept from the team until the user confirms: {}{more}. \
         `amend` with `private` false shares one, and true settles that it stays. `broker share \
         --confirm` lists them all.",
        count(waiting.len(), "entry waits: it was", "entries wait: they were"),
        Vec::from_iter(named).join(", "),
    ));
}

/// Which entries went to which project's team, before a change that may alter that.
pub struct Audiences {
    /// `None` for all entries.
    watched: Option<Vec<EntryId>>,
    before: HashSet<(EntryId, ProjectId)>,
}

impl Audiences {
    pub fn of_all(context: &RequestContext) -> Self {
        Self::watching(None, &context.service.store.catalog())
    }

    pub fn of_entry(context: &RequestContext, typed_id: &str) -> Self {
        let catalog = context.service.store.catalog();
        let ids = catalog.named_by(typed_id).map(|row| row.head.id).collect();
        Self::watching(Some(ids), &catalog)
    }

    fn watching(watched: Option<Vec<EntryId>>, catalog: &Catalog) -> Self {
        let unread = Self { watched, before: HashSet::default() };
        Self { before: unread.now(catalog), ..unread }
    }

    fn now(&self, catalog: &Catalog) -> HashSet<(EntryId, ProjectId)> {
        let sharings = catalog.projects().sharings().iter();
        let rows: Vec<&Row> = match &self.watched {
            Some(ids) => ids.iter().filter_map(|&id| catalog.row(id)).collect(),
            None => sharings.flat_map(|sharing| catalog.own_in(sharing.project)).collect(),
        };
        let audience = |row: &Row| Some((row.head.id, team::audience(catalog, row)?));
        rows.into_iter().filter_map(audience).collect()
    }

    /// For a correction of the one entry that is watched.
    pub fn note_rewording(&self, context: &mut RequestContext) {
        if !self.before.is_empty() {
            context.notes.push(
                "The team's branch keeps the earlier wording too, until the entry is withdrawn."
                    .into(),
            );
        }
    }

    /// Says what the change has shared, and what it has withdrawn.
    pub fn note_changes(self, context: &mut RequestContext) {
        let catalog = context.service.store.catalog();
        let after = self.now(&catalog);
        let name = |project| text::one_line(&catalog.projects().name(project), NAME_BYTES);
        for (project, entries) in by_project(after.difference(&self.before)) {
            let (name, entries) = (name(project), count(entries, "entry", "entries"));
            context.notes.push(format!("{name} is shared, so its team will get {entries} more."));
        }
        for (project, entries) in by_project(self.before.difference(&after)) {
            let (name, entries) = (name(project), count(entries, "entry", "entries"));
            context
                .notes
                .push(format!("This withdraws {entries} from the team of {name}. {HOW_FAR}"));
        }
        let mut watched = self.watched.iter().flatten().filter_map(|&id| catalog.row(id));
        if watched.any(|row| row.is_copy) {
            context.notes.push(
                "It is a teammate's entry, so this changes only your own copy. To tell the team, \
                 supersede, challenge or retire it."
                    .into(),
            );
        }
    }
}

fn by_project<'a>(
    entries: impl Iterator<Item = &'a (EntryId, ProjectId)>,
) -> BTreeMap<ProjectId, usize> {
    let mut counts = BTreeMap::new();
    entries.for_each(|&(_, project)| *counts.entry(project).or_default() += 1);
    counts
}
