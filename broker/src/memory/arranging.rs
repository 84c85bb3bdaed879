//! Managing projects: listing, renaming, merging, and moving entries between them.

use foldhash::HashMap;
use protocol::{
    EntryId, Word, text,
    wire::{self, Caller, ProjectChange, ProjectSummary},
};

use super::{
    Draft, Memory, Refusal, Slot,
    entry::{Entry, Kind, Rel},
    lookup,
    projects::{Located, Scope, usable_name},
    shelf::{List, ShelfId, TopicKey},
};

/// Adds the entries for `change` to `draft`, and returns how many entries it moves.
pub fn plan(
    memory: &Memory,
    scope: &Scope,
    caller: &Caller,
    id: EntryId,
    change: ProjectChange,
    draft: &mut Draft,
) -> Result<usize, Refusal> {
    let project = scope.project.as_ref().ok_or(
        "No project is given. Run this in a project's directory, or name one with --project.",
    )?;
    project.introduce(draft);
    match change {
        ProjectChange::Rename { name } => {
            must_exist(project)?;
            rename(memory, &[project], id, usable_name(&name)?, draft);
            Ok(0)
        }
        ProjectChange::Merge { from } => {
            let from = memory.projects().locate(&from, caller.directory.as_ref())?;
            let from = from.ok_or("Name one project to merge.")?;
            must_exist(&from)?;
            let root = |project: &Located| memory.projects().root(project.id);
            if root(&from) == root(project) {
                return Err(format!("Both are the project {}. Name another.", project.name));
            }
            from.introduce(draft);
            let merge = draft.entry(id, Kind::Merge);
            draft.entries.push(Entry { project: Some(project.id), other: Some(from.id), ..merge });
            let naming = EntryId::derive(&["naming", &id.to_string()]);
            rename(memory, &[project, &from], naming, project.name.clone(), draft);
            Ok(visible_on(memory, Some(root(&from))).count())
        }
        ProjectChange::File { topics_or_ids } => {
            let mut slots = Vec::new();
            for wanted in &topics_or_ids {
                slots.extend(to_file(memory, scope, wanted)?);
            }
            slots.retain(|&slot| memory[slot].shelf.is_none() || !scope.sees(&memory[slot]));
            slots.sort();
            slots.dedup();
            draft.file(memory, id, project.id, &slots);
            Ok(slots.len())
        }
    }
}

fn must_exist(project: &Located) -> Result<(), Refusal> {
    match project.is_new {
        true => Err(format!(
            "No project is called {:?}. `broker project list` shows them all.",
            project.name
        )),
        false => Ok(()),
    }
}

/// Names the first of `projects`, later than any name that they were given before.
fn rename(memory: &Memory, projects: &[&Located], id: EntryId, name: String, draft: &mut Draft) {
    let blank = draft.entry(id, Kind::Naming);
    let earlier = projects.iter().filter_map(|project| memory.projects().get(project.id)?.named);
    let time = earlier.map(|time| time.next()).fold(blank.time, Ord::max);
    draft.entries.push(Entry { project: Some(projects[0].id), text: name, time, ..blank });
}

/// A topic's unfiled entries, or else its entries in one other project; or an entry with its own.
fn to_file(memory: &Memory, scope: &Scope, wanted: &str) -> Result<Vec<Slot>, Refusal> {
    let topic = Some(TopicKey::of(wanted));
    let on_topic = |shelf| visible_on(memory, shelf).filter(|&it| memory[it].topic == topic);
    let mut shelves: Vec<ShelfId> = memory.shelf_ids().collect();
    shelves.retain(|&shelf| on_topic(shelf).next().is_some());
    let elsewhere: Vec<_> =
        shelves.iter().flatten().filter(|&&id| !scope.shelves.contains(&Some(id))).collect();
    match elsewhere[..] {
        _ if shelves.contains(&None) => Ok(on_topic(None).collect()),
        [&project] => Ok(on_topic(Some(project)).collect()),
        [] if !shelves.is_empty() => Ok(Vec::new()),
        [] => {
            let slot = lookup::find(memory, scope, "id", wanted, wire::Kind::ALL)
                .map_err(|why| format!("No topic is called {:?}. {why}", text::headline(wanted)))?;
            let resolutions = [Rel::Resolves, Rel::Retires].map(|rel| memory.sources(slot, rel));
            let own = memory.targets(slot, Rel::Raises).chain(resolutions.into_iter().flatten());
            Ok(memory.visible(own).chain([slot]).collect())
        }
        _ => {
            let names: Vec<_> = elsewhere.iter().map(|&&id| memory.projects().name(id)).collect();
            Err(format!(
                "The topic {:?} is in several projects: {}. File its entries by id.",
                text::headline(wanted),
                names.join(", ")
            ))
        }
    }
}

/// Every project, the most recently written first, and the unfiled entries when there are any.
pub fn summaries(memory: &Memory) -> Vec<ProjectSummary> {
    let mut shelves: Vec<ShelfId> = memory.projects().all().map(|(id, _)| Some(id)).collect();
    shelves.extend(memory.shelf_ids().filter(|&shelf| visible_on(memory, shelf).next().is_some()));
    shelves.sort();
    shelves.dedup();
    let mut summaries: Vec<_> = shelves.into_iter().map(|id| summary(memory, id)).collect();
    summaries.sort_by_key(|summary| std::cmp::Reverse(summary.latest));
    summaries
}

fn summary(memory: &Memory, id: ShelfId) -> ProjectSummary {
    let mut topics = HashMap::<TopicKey, (String, u32)>::default();
    for node in visible_on(memory, id).map(|slot| &memory[slot]) {
        if let (Some(key), Some(name)) = (node.topic, &node.entry.topic) {
            topics.entry(key).or_insert_with(|| (name.clone(), 0)).1 += 1;
        }
    }
    let mut topics: Vec<_> = topics.into_values().collect();
    topics.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    ProjectSummary {
        id,
        name: id.map_or_else(|| "unfiled".into(), |id| memory.projects().name(id)),
        places: id
            .and_then(|id| memory.projects().get(id))
            .map(|it| it.places())
            .unwrap_or_default(),
        entries: visible_on(memory, id).count() as u32,
        latest: visible_on(memory, id).map(|slot| memory[slot].entry.time).max(),
        topics,
    }
}

fn visible_on(memory: &Memory, shelf: ShelfId) -> impl Iterator<Item = Slot> {
    let lists = memory
        .shelf(shelf)
        .into_iter()
        .flat_map(|shelf| wire::Kind::ALL.iter().map(|&kind| shelf.list(List::Visible(kind))));
    lists.flatten().copied()
}
