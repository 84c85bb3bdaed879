//! What the live page needs before any entry: its menus and its counts.

use std::{cmp::Reverse, collections::BTreeMap};

use foldhash::HashMap;
use protocol::{Time, wire};
use serde::Serialize;

use super::{
    lists,
    navigator::{Navigator, Shown},
};
use crate::{
    export::page::data,
    memory::{Memory, Slot, entry::Kind, fold, lists::List, projects::Scope},
    server::{context::RequestContext, convert},
};

const MOST_PROJECTS: usize = 200;
const MOST_LABELS: usize = 100;
/// A longer topic or client would be of no use in a menu.
const LABEL_BYTES: usize = 160;
/// Topics and clients come from the newest entries, so that the cost does not grow.
const ENTRIES_SAMPLED: usize = 2000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outline {
    written: i64,
    project: String,
    projects: Vec<data::Project>,
    counts: BTreeMap<wire::Kind, u32>,
    in_force: BTreeMap<wire::Kind, u32>,
    review: usize,
    clients: Vec<String>,
    topics: Vec<String>,
    newest: i64,
    oldest: i64,
}

pub fn of(context: &RequestContext, navigator: &Navigator, shown: Shown) -> Outline {
    let projects = projects(context, navigator, shown);
    let (memory, scope) = (context.memory(), &context.scope);
    let all = scope.newest_of(&memory, Kind::SHOWN.map(List::Visible));
    memory.load(all.clone().take(ENTRIES_SAMPLED));
    let sample = Vec::from_iter(all.clone().take(ENTRIES_SAMPLED).map(|slot| memory[slot].entry()));
    let date = |slot: Slot| memory[slot].time.known().map(Time::millis);
    Outline {
        written: Time::now().millis(),
        project: shown.key(),
        projects,
        counts: count_kinds(&memory, scope, List::Visible).collect(),
        in_force: count_kinds(&memory, scope, List::InForce).collect(),
        review: lists::under_review(&memory, scope).1,
        clients: commonest(sample.iter().map(|entry| &*entry.author.client), str::to_owned),
        topics: commonest(sample.iter().filter_map(|entry| entry.topic.as_deref()), fold),
        newest: all.clone().find_map(date).unwrap_or(0),
        oldest: all.rev().find_map(date).unwrap_or(0),
    }
}

pub fn count_kinds(
    memory: &Memory,
    scope: &Scope,
    list_of: fn(Kind) -> List,
) -> impl Iterator<Item = (wire::Kind, u32)> {
    let count = move |kind| scope.newest(memory, list_of(kind)).len() as u32;
    Kind::SHOWN.into_iter().map(move |kind| (convert::wire_kind(kind), count(kind)))
}

fn projects(context: &RequestContext, navigator: &Navigator, shown: Shown) -> Vec<data::Project> {
    let mut projects = context.service.store.catalog().projects_by_last_write();
    let is_kept =
        |project| project == Shown::Only(None) || [shown, navigator.own].contains(&project);
    for current in [shown, navigator.own] {
        if let Shown::Only(project) = current
            && !projects.contains(&project)
        {
            projects.push(project);
        }
    }
    let mut surplus = projects.len().saturating_sub(MOST_PROJECTS);
    for position in (0..projects.len()).rev() {
        if surplus > 0 && !is_kept(Shown::Only(projects[position])) {
            projects.remove(position);
            surplus -= 1;
        }
    }
    navigator.menu(&projects)
}

/// Labels with the same `identity` count as one.
fn commonest<'a>(
    labels: impl Iterator<Item = &'a str>,
    identity: fn(&str) -> String,
) -> Vec<String> {
    let mut spellings = HashMap::<&str, usize>::default();
    labels.for_each(|label| *spellings.entry(label).or_default() += 1);
    let mut counts = HashMap::<String, (&str, usize)>::default();
    for (label, count) in spellings {
        let (first, total) = counts.entry(identity(label)).or_insert((label, 0));
        (*first, *total) = (label.min(first), *total + count);
    }
    let mut counts = Vec::from_iter(counts.into_values());
    counts.retain(|(label, _)| !label.is_empty() && data::json(label).len() <= LABEL_BYTES);
    counts.sort_by_key(|&(label, count)| (Reverse(count), label));
    counts.into_iter().take(MOST_LABELS).map(|(label, _)| label.to_owned()).collect()
}
