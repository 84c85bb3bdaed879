//! Managing projects: listing, renaming, merging, splitting, and moving entries between them.
//! The memory must hold everything.

use std::cmp::Reverse;

use foldhash::HashMap;
use protocol::{EntryId, ProjectRef, Time, text};

use super::{Located, ProjectKey, Scope, split, usable_name};
use crate::memory::{
    Caller, Draft, Memory, Refusal, Slot, TopicKey,
    entry::{Entry, Kind, Rel},
    lookup,
};

/// A change to the caller's project.
pub enum Change {
    Rename(String),
    /// Joins this project to the caller's, which keeps its name.
    Merge(ProjectRef),
    /// Moves these topics or entries in.
    File(Vec<String>),
    /// Undoes the join that brought this project in, wherever the caller is.
    Split(ProjectRef),
}

#[derive(Debug)]
pub struct Summary {
    pub project: ProjectKey,
    pub entries: usize,
    pub latest: Option<Time>,
    /// With their numbers of entries, largest first.
    pub topics: Vec<(String, u32)>,
}

/// Adds the entries for `change` to `draft`, and returns how many entries it moves.
pub fn plan(
    memory: &Memory,
    scope: &Scope,
    caller: &Caller,
    id: EntryId,
    change: Change,
    draft: &mut Draft,
) -> Result<usize, Refusal> {
    let settled = |draft: &mut Draft| {
        let project = scope.project.as_ref().ok_or(Refusal::NoProject);
        project.inspect(|project| project.settle(memory, draft))
    };
    match change {
        Change::Split(leaving) => {
            split::plan(memory.projects(), caller, id, &leaving, draft)?;
            Ok(0)
        }
        Change::Rename(name) => {
            let project = settled(draft)?;
            must_exist(project)?;
            rename(memory, &[project], id, usable_name(&name)?, draft);
            Ok(0)
        }
        Change::Merge(from) => {
            let project = settled(draft)?;
            let from = memory.projects().locate(&from, caller.directory.as_ref())?;
            merge(memory, project, &from.ok_or(Refusal::MergeOfAllProjects)?, id, draft)
        }
        Change::File(topics_or_ids) => {
            let project = settled(draft)?;
            let mut slots = Vec::new();
            for wanted in &topics_or_ids {
                slots.extend(to_file(memory, scope, wanted)?);
            }
            slots.retain(|&slot| memory[slot].project.is_none() || !scope.sees(&memory[slot]));
            if let Some(&slot) = slots.iter().find(|&&slot| memory[slot].is_copy) {
                return Err(Refusal::TeammatesEntry(memory[slot].id));
            }
            slots.sort();
            slots.dedup();
            draft.file(memory, id, project.id, &slots);
            Ok(slots.len())
        }
    }
}

fn must_exist(project: &Located) -> Result<(), Refusal> {
    if project.is_new { Err(Refusal::UnknownProject(project.name.clone())) } else { Ok(()) }
}

fn merge(
    memory: &Memory,
    into: &Located,
    from: &Located,
    id: EntryId,
    draft: &mut Draft,
) -> Result<usize, Refusal> {
    must_exist(from)?;
    let root = |project: &Located| memory.projects().root(project.id);
    if root(from) == root(into) {
        return Err(Refusal::MergeWithItself(into.name.clone()));
    }
    if [from, into].iter().all(|project| memory.projects().is_shared(project.id)) {
        return Err(Refusal::MergeOfSharedProjects);
    }
    from.settle(memory, draft);
    let merge = draft.entry(id, Kind::Merge);
    draft.entries.push(Entry { project: Some(into.id), other: Some(from.id), ..merge });
    let naming = EntryId::derive(&["naming", &id.to_string()]);
    rename(memory, &[into, from], naming, into.name.clone(), draft);
    Ok(visible_in(memory, Some(root(from))).count())
}

/// Names the first of `projects`, later than any name that they were given before.
fn rename(memory: &Memory, projects: &[&Located], id: EntryId, name: String, draft: &mut Draft) {
    let blank = draft.entry(id, Kind::Naming);
    let earlier = projects.iter().filter_map(|project| memory.projects().get(project.id)?.named);
    let time = earlier.map(Time::next).fold(blank.time, Ord::max);
    draft.entries.push(Entry { project: Some(projects[0].id), text: name, time, ..blank });
}

/// A topic's unfiled entries, or else its entries in one other project, or else one entry.
fn to_file(memory: &Memory, scope: &Scope, wanted: &str) -> Result<Vec<Slot>, Refusal> {
    let topic = Some(TopicKey::of(wanted));
    let on_topic =
        |project| visible_in(memory, project).filter(|&slot| memory[slot].topic == topic);
    let mut holders: Vec<ProjectKey> = memory.lists().keys().copied().collect();
    holders.retain(|&project| on_topic(project).next().is_some());
    let elsewhere: Vec<_> =
        holders.iter().flatten().copied().filter(|&id| !scope.includes(Some(id))).collect();
    match elsewhere[..] {
        _ if holders.contains(&None) => Ok(on_topic(None).collect()),
        [project] => Ok(on_topic(Some(project)).filter(|&slot| !memory[slot].is_copy).collect()),
        [] if !holders.is_empty() => Ok(Vec::new()),
        [] => match lookup::find(memory, scope, "id", wanted, &Kind::SHOWN) {
            Ok(slot) => Ok(with_companions(memory, slot)),
            Err(refusal) => {
                Err(Refusal::UnknownTopic { topic: text::headline(wanted), as_id: refusal.into() })
            }
        },
        _ => Err(Refusal::AmbiguousTopic {
            topic: text::headline(wanted),
            projects: elsewhere.iter().map(|&id| memory.projects().name(id)).collect(),
        }),
    }
}

/// An entry with what moves when it does: its resolutions, and the questions that it raised.
pub fn with_companions(memory: &Memory, slot: Slot) -> Vec<Slot> {
    let resolutions = [Rel::Resolves, Rel::Retires].map(|rel| memory.sources(slot, rel));
    let companions = memory.targets(slot, Rel::Raises).chain(resolutions.into_iter().flatten());
    memory.visible(companions).filter(|&slot| !memory[slot].is_copy).chain([slot]).collect()
}

/// Every project, the most recently written first, and the unfiled entries when there are any.
pub fn summaries(memory: &Memory) -> Vec<Summary> {
    let mut projects: Vec<ProjectKey> = memory.projects().all().map(|(id, _)| Some(id)).collect();
    let in_use = memory.lists().iter().filter(|(_, lists)| lists.visible().next().is_some());
    projects.extend(in_use.map(|(&project, _)| project));
    projects.sort();
    projects.dedup();
    let mut summaries: Vec<_> =
        projects.into_iter().map(|project| summary(memory, project)).collect();
    summaries.sort_by_key(|summary| Reverse(summary.latest));
    summaries
}

fn summary(memory: &Memory, project: ProjectKey) -> Summary {
    let nodes = || visible_in(memory, project).map(|slot| &memory[slot]);
    let mut topics = HashMap::<TopicKey, (String, u32)>::default();
    for node in nodes() {
        if let Some(key) = node.topic {
            let name = || node.entry().topic.clone().unwrap_or_default();
            topics.entry(key).or_insert_with(|| (name(), 0)).1 += 1;
        }
    }
    let mut topics: Vec<_> = topics.into_values().collect();
    topics.sort_by_cached_key(|(name, entries)| (Reverse(*entries), name.clone()));
    let latest = nodes().map(|node| node.time).max();
    Summary { project, entries: nodes().count(), latest, topics }
}

pub fn visible_in(memory: &Memory, project: ProjectKey) -> impl Iterator<Item = Slot> {
    memory.lists().get(&project).into_iter().flat_map(|lists| lists.visible())
}
