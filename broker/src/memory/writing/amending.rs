//! Correcting an entry: its wording, what it supersedes, its project, and whether it is hidden.

use foldhash::HashSet;
use protocol::{EntryId, ProjectRef, Time, limits::MAX_ENTRY_TEXT};

use super::{
    compose,
    links::{Action, Linker},
};
use crate::memory::{
    Caller, Draft, Memory, Node, Refusal, Slot,
    catalog::Placement,
    corrections,
    entry::{Entry, Field, Kind, Link, Pin, Rel},
    lookup,
    projects::{ProjectKey, Scope, manage},
    redaction,
};

/// What a caller wants changed. Ids are as typed, and paths may be absolute.
pub struct Correction {
    pub target: String,
    /// The amendment's id, the fields that were given in `changes`, and their new values.
    pub amendment: Entry,
    /// Replaces the list of what the entry supersedes.
    pub supersedes: Option<Vec<String>>,
    pub move_to: Option<Destination>,
    pub restore: bool,
}

pub enum Destination {
    /// As a caller names it. It is put on record if need be.
    Named(ProjectRef),
    /// A project as it is on record, or the unfiled entries.
    Known(ProjectKey),
    /// Where a move found it and its companions.
    Back(Vec<Placement>),
}

pub struct Amended {
    pub target: EntryId,
    /// The kinds of secret that were removed.
    pub redacted: Vec<&'static str>,
}

/// Adds an amendment and a filing to `draft`, as far as they change anything.
pub fn plan(
    memory: &Memory,
    scope: &Scope,
    caller: &Caller,
    correction: Correction,
    draft: &mut Draft,
) -> Result<Amended, Refusal> {
    let Correction { target, mut amendment, supersedes, move_to, restore } = correction;
    if amendment.changes.is_empty() && supersedes.is_none() && move_to.is_none() && !restore {
        return Err(Refusal::NothingToAmend);
    }
    let slot = if restore {
        lookup::find_hidden_too(memory, scope, &target)?
    } else {
        lookup::find(memory, scope, "id", &target, &Kind::SHOWN)?
    };
    let node = &memory[slot];
    if node.purged {
        return Err(Refusal::Purged(node.id));
    }
    let leaves_team = move_to.is_some() || amendment.private;
    if node.is_copy && (leaves_team || amendment.pin == Some(Pin::Everywhere)) {
        return Err(Refusal::TeammatesEntry(node.id));
    }

    let redacted = reword(caller, node, &mut amendment)?;
    if let Some(typed_ids) = supersedes {
        amendment.links.extend(relink(memory, scope, slot, &typed_ids, draft)?);
    }
    let sets_private = amendment.changes.contains(&Field::Private);
    let is_private = if sets_private { amendment.private } else { node.is_private() };
    if !is_private {
        let added = amendment.linked(Rel::AddsSupersedes);
        draft.notes.extend(compose::note_private_predecessor(memory, added));
    }
    if restore {
        let forgettings = node.history().into_iter().flat_map(|history| &history.forgettings);
        amendment.links.extend(forgettings.map(|&id| Rel::Undoes.to(id)));
        if node.forgotten {
            repeat_releases(memory, slot, Rel::DropsSupersedes, amendment.id, draft);
        }
    }
    if let Some(project) = move_to {
        move_entry(memory, caller, slot, &project, amendment.id, draft)?;
    }

    if corrections::rewords(&amendment) {
        draft.notes.push(format!(
            "The earlier wording is still stored. If it held a secret, `broker purge {}` destroys \
             the entry with all its wordings.",
            node.id.short()
        ));
    }
    if !amendment.changes.is_empty() || !amendment.links.is_empty() {
        attach(amendment, node, draft);
    } else if draft.entries.is_empty() {
        draft.notes.push("It reads like this already, so nothing changed.".into());
    }
    Ok(Amended { target: node.id, redacted })
}

/// Lets entries go to the team that were filed automatically, as `private: false` does for one.
pub fn confirm(memory: &Memory, cause: EntryId, entries: &[EntryId], draft: &mut Draft) {
    let nodes = entries.iter().filter_map(|&id| memory.slot(id)).map(|slot| &memory[slot]);
    // One may have been made private since it was listed.
    for node in nodes.filter(|node| !node.is_private()) {
        let id = EntryId::derive(&["confirming", &cause.to_string(), &node.id.to_string()]);
        let blank = Entry::new(id, Kind::Amendment, draft.time);
        attach(Entry { changes: vec![Field::Private], ..blank }, node, draft);
    }
}

/// An abandoned decision never replaced anything. Only a checkout can tell that, so retiring it
/// takes its links back, and its predecessors then govern on every machine.
pub(super) fn release_predecessors(
    memory: &Memory,
    scope: &Scope,
    resolution: &Entry,
    draft: &mut Draft,
) {
    let retired = resolution.linked(Rel::Retires).filter_map(|id| memory.slot(id));
    for slot in retired.filter(|&slot| scope.code.is_set_aside(memory, slot)) {
        // The branch may have changed its own mind before it was abandoned.
        let (mut unvisited, mut visited) = (vec![slot], HashSet::from_iter([slot]));
        while let Some(slot) = unvisited.pop() {
            let (own, outside): (Vec<Slot>, Vec<Slot>) = memory
                .targets(slot, Rel::Supersedes)
                .partition(|&old| scope.code.is_set_aside(memory, old));
            unvisited.extend(own.into_iter().filter(|&old| visited.insert(old)));
            if !outside.is_empty() {
                let id = release_id(resolution.id, memory[slot].id);
                let links = memory.ids(outside).into_iter().map(|old| Rel::DropsSupersedes.to(old));
                let blank = Entry::new(id, Kind::Amendment, resolution.time);
                attach(Entry { links: links.collect(), ..blank }, &memory[slot], draft);
            }
        }
    }
}

/// When `forgetting` hides a retirement, gives back the links that [`release_predecessors`] took.
pub(super) fn undo_releases(memory: &Memory, forgetting: &Entry, draft: &mut Draft) {
    let Some(resolution) = forgetting.linked(Rel::Forgets).find_map(|id| memory.slot(id)) else {
        return;
    };
    repeat_releases(memory, resolution, Rel::AddsSupersedes, forgetting.id, draft);
}

/// Changes again, with `rel`, each link that a retirement took back.
fn repeat_releases(memory: &Memory, resolution: Slot, rel: Rel, cause: EntryId, draft: &mut Draft) {
    let mut unvisited: Vec<Slot> = memory.targets(resolution, Rel::Retires).collect();
    let mut visited = HashSet::from_iter(unvisited.iter().copied());
    while let Some(slot) = unvisited.pop() {
        unvisited.extend(memory.targets(slot, Rel::Supersedes).filter(|&old| visited.insert(old)));
        let node = &memory[slot];
        let release = release_id(memory[resolution].id, node.id);
        let mut amendments = node.history().into_iter().flat_map(|history| &history.amendments);
        if let Some(release) = amendments.find(|amendment| amendment.id == release) {
            let links = release.linked(Rel::DropsSupersedes).map(|old| rel.to(old));
            let blank = Entry::new(release_id(cause, node.id), Kind::Amendment, draft.time);
            attach(Entry { links: links.collect(), ..blank }, node, draft);
        }
    }
}

fn release_id(cause: EntryId, decision: EntryId) -> EntryId {
    EntryId::derive(&["releasing", &cause.to_string(), &decision.to_string()])
}

/// Adds `amendment` to the draft, later than every amendment that `target` has.
fn attach(mut amendment: Entry, target: &Node, draft: &mut Draft) {
    draft.stamp(&mut amendment);
    let seen = target.history().into_iter().flat_map(|history| history.steps());
    amendment.time = seen.map(|earlier| earlier.time.next()).fold(amendment.time, Time::max);
    amendment.project = target.project;
    amendment.links.insert(0, Rel::Amends.to(target.id));
    draft.entries.push(amendment);
}

/// Leaves in `amendment` the fields that really change, as they are stored.
fn reword(
    caller: &Caller,
    node: &Node,
    amendment: &mut Entry,
) -> Result<Vec<&'static str>, Refusal> {
    let entry: &Entry = node.entry();
    if let Some(&field) = amendment.changes.iter().find(|&&field| !has_field(entry.kind, field)) {
        return Err(Refusal::NoSuchField { kind: entry.kind, field: argument(field) });
    }
    if amendment.changes.contains(&Field::Text) && amendment.text.trim().is_empty() {
        return Err(Refusal::BlankText);
    }
    amendment.topic.take_if(|topic| topic.trim().is_empty());
    if entry.kind == Kind::Focus {
        keep_text_and_topic_equal(amendment)?;
    }
    let redacted = redaction::redact_entry(amendment);
    amendment.files = compose::stored_paths(caller, amendment);

    let given = std::mem::replace(amendment, Entry::new(amendment.id, Kind::Amendment, entry.time));
    let mut result = entry.clone();
    let says_something = |&&field: &&Field| {
        field.differs(entry, &given) || (field == Field::Private && confirms_privacy(node))
    };
    for &field in given.changes.iter().filter(says_something) {
        field.copy(&given, amendment);
        field.copy(&given, &mut result);
        amendment.changes.push(field);
    }
    // An imported entry may be over the limit already, and can still be corrected.
    let bytes = compose::text_bytes(&result);
    if bytes > MAX_ENTRY_TEXT.max(compose::text_bytes(entry)) {
        return Err(Refusal::TooLong { bytes, most: MAX_ENTRY_TEXT });
    }
    Ok(redacted)
}

/// Whether repeating the entry's `private` is a person's first word on it. That confirms for the
/// team what was filed automatically, and keeps private what the next import might not.
fn confirms_privacy(node: &Node) -> bool {
    let mut amendments = node.history().into_iter().flat_map(|history| &history.amendments);
    let is_settled = amendments
        .any(|earlier| !earlier.is_by_import() && earlier.changes.contains(&Field::Private));
    let was_logged_private = node.is_private() && node.entry().source.is_none();
    !is_settled && !was_logged_private
}

fn has_field(kind: Kind, field: Field) -> bool {
    match field {
        Field::Text | Field::Topic => true,
        Field::Detail => !matches!(kind, Kind::Question | Kind::Handoff | Kind::Resolution),
        Field::Alternatives | Field::Pin => kind == Kind::Decision,
        Field::Files | Field::Cues => matches!(kind, Kind::Decision | Kind::Finding),
        Field::Private => {
            matches!(kind, Kind::Decision | Kind::Finding | Kind::Question | Kind::Resolution)
        }
        Field::Source | Field::Time | Field::Unknown => false,
    }
}

fn argument(field: Field) -> String {
    if field == Field::Detail { "reasoning".into() } else { format!("{field:?}").to_lowercase() }
}

/// A focus's text is its topic.
fn keep_text_and_topic_equal(amendment: &mut Entry) -> Result<(), Refusal> {
    if amendment.changes.contains(&Field::Topic) {
        amendment.text = amendment.topic.clone().ok_or(Refusal::BlankTopic)?;
    } else if amendment.changes.contains(&Field::Text) {
        amendment.topic = Some(amendment.text.clone());
    } else {
        return Ok(());
    }
    amendment.changes.retain(|field| !matches!(field, Field::Text | Field::Topic));
    amendment.changes.extend([Field::Text, Field::Topic]);
    Ok(())
}

/// The links that make the entry supersede exactly what `typed_ids` name.
fn relink(
    memory: &Memory,
    scope: &Scope,
    slot: Slot,
    typed_ids: &[String],
    draft: &mut Draft,
) -> Result<Vec<Link>, Refusal> {
    let entry = memory[slot].entry();
    if !matches!(entry.kind, Kind::Decision | Kind::Finding) {
        return Err(Refusal::NoSuchField { kind: entry.kind, field: "supersedes".into() });
    }
    let present: Vec<EntryId> = entry.linked(Rel::Supersedes).collect();
    let (mut kept, notes) = (Vec::new(), &mut draft.notes);
    let mut linker = Linker { memory, scope, kind: entry.kind, links: Vec::new(), notes };
    for typed in typed_ids {
        let old = lookup::find(memory, scope, "supersedes", typed, &[entry.kind])?;
        let old_id = memory[old].id;
        if present.contains(&old_id) {
            kept.push(old_id);
        } else if descends_from(memory, old, slot) {
            return Err(Refusal::Cycle { new: entry.id, old: old_id });
        } else {
            linker.add(Action::Supersede, typed)?;
        }
    }
    let added = linker.links.iter().map(|link| Rel::AddsSupersedes.to(link.to));
    let dropped = present.into_iter().filter(|id| !kept.contains(id));
    Ok(added.chain(dropped.map(|id| Rel::DropsSupersedes.to(id))).collect())
}

/// Whether `later` is `earlier` or supersedes it, however many came between.
fn descends_from(memory: &Memory, later: Slot, earlier: Slot) -> bool {
    let (mut unvisited, mut visited) = (vec![later], HashSet::from_iter([later]));
    while let Some(slot) = unvisited.pop() {
        unvisited.extend(memory.targets(slot, Rel::Supersedes).filter(|&old| visited.insert(old)));
    }
    visited.contains(&earlier)
}

/// A filing moves it, which every release understands.
fn move_entry(
    memory: &Memory,
    caller: &Caller,
    slot: Slot,
    to: &Destination,
    cause: EntryId,
    draft: &mut Draft,
) -> Result<(), Refusal> {
    let project = match to {
        Destination::Named(named) => {
            let project = memory.projects().locate(named, caller.directory.as_ref())?;
            project.ok_or(Refusal::MoveToAllProjects)?
        }
        Destination::Known(Some(id)) => memory.projects().known(*id),
        Destination::Back(placements) => {
            draft.put_back(memory, cause, placements);
            return Ok(());
        }
        Destination::Known(None) => {
            if memory[slot].project.is_some() {
                draft.unfile(memory, cause, &manage::with_companions(memory, slot));
            }
            return Ok(());
        }
    };
    if memory[slot].project == Some(memory.projects().root(project.id)) {
        return Ok(());
    }
    if project.is_new && matches!(to, Destination::Named(ProjectRef::Name(_))) {
        draft.notes.push(format!("No project was called {:?}, so this starts one.", project.name));
    }
    project.settle(memory, draft);
    draft.file(memory, cause, project.id, &manage::with_companions(memory, slot));
    Ok(())
}
