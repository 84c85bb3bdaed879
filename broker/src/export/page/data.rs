//! The JSON that the page reads. `scripts/memory.js` declares the same shapes.

use std::collections::{HashMap, HashSet};

use protocol::{
    EntryId, Time, text,
    wire::{EntryView, Kind, Mention, PatternKind, ReflectionView, Relation, Status, ThoughtView},
};
use serde::Serialize;

/// The patterns found in one project or, without one, across all of them.
pub struct ProjectPatterns {
    pub project: Option<String>,
    pub patterns: Vec<protocol::wire::Pattern>,
}

#[derive(Serialize)]
struct Data<'a> {
    written: i64,
    selected: Option<&'a str>,
    /// Newest first. Links and patterns name entries by their place in this list.
    entries: Vec<Entry<'a>>,
    patterns: Vec<Pattern<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    id: String,
    kind: Kind,
    status: Status,
    time: i64,
    /// Empty when unfiled.
    project: &'a str,
    topic: &'a str,
    client: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    person: Option<&'a str>,
    device: &'a str,
    branch: &'a str,
    text: &'a str,
    detail: &'a str,
    alternatives: &'a [String],
    files: &'a [String],
    to: &'a str,
    links: Vec<(Relation, usize)>,
    /// How many links lead out of the page. Nothing else is told of them.
    outside: usize,
    thought: Option<&'a ThoughtView>,
    reflection: Option<&'a ReflectionView>,
}

#[derive(Serialize)]
struct Pattern<'a> {
    project: Option<&'a str>,
    kind: PatternKind,
    summary: &'a str,
    entries: Vec<usize>,
    total: u32,
}

type Places = HashMap<EntryId, usize>;

/// JSON that is safe inside a `script` element.
pub fn json(entries: &[EntryView], patterns: &[ProjectPatterns], selected: Option<&str>) -> String {
    let mut entries: Vec<&EntryView> = entries.iter().collect();
    entries.sort_unstable_by_key(|entry| std::cmp::Reverse((entry.time, entry.id)));
    let places: Places = entries.iter().zip(0..).map(|(entry, place)| (entry.id, place)).collect();
    // Pages get passed around, so a machine is named only where that tells it from another.
    let devices: HashSet<&str> = entries.iter().map(|entry| entry.device.as_str()).collect();
    let mut shown: Vec<Entry> = entries.iter().map(|view| entry(view, &places)).collect();
    if devices.iter().filter(|device| !device.is_empty()).count() <= 1 {
        shown.iter_mut().for_each(|entry| entry.device = "");
    }
    let data = Data {
        written: Time::now().millis(),
        selected,
        entries: shown,
        patterns: patterns.iter().flat_map(|found| patterns_of(found, &places)).collect(),
    };
    let json = serde_json::to_string(&data).expect("the page's data has only string keys");
    // Without `<`, no text can close the element or open a comment in it.
    text::printable(&json).replace('<', "\\u003c")
}

fn entry<'a>(view: &'a EntryView, places: &Places) -> Entry<'a> {
    let links = view.links.iter();
    let links: Vec<_> =
        links.filter_map(|(how, other)| Some((*how, *places.get(&other.id)?))).collect();
    Entry {
        id: view.id.short(),
        kind: view.kind,
        status: view.status,
        time: view.time.millis(),
        project: view.project.as_deref().unwrap_or_default(),
        topic: view.topic.as_deref().unwrap_or_default(),
        client: &view.client,
        person: view.person.as_deref(),
        device: &view.device,
        branch: &view.branch,
        text: &view.text,
        detail: &view.detail,
        alternatives: &view.alternatives,
        files: &view.files,
        to: view.to.as_deref().unwrap_or_default(),
        outside: view.links.len() - links.len(),
        links,
        thought: view.thought.as_ref(),
        reflection: view.reflection.as_ref(),
    }
}

fn patterns_of<'a>(
    found: &'a ProjectPatterns,
    places: &Places,
) -> impl Iterator<Item = Pattern<'a>> {
    // A summary quotes the entry that leads its evidence, so it goes where that entry goes.
    let is_held = |first: &Mention| places.contains_key(&first.id);
    let held =
        found.patterns.iter().filter(move |pattern| pattern.entries.first().is_some_and(is_held));
    held.map(|pattern| Pattern {
        project: found.project.as_deref(),
        kind: pattern.kind,
        summary: &pattern.summary,
        entries: pattern.entries.iter().filter_map(|one| places.get(&one.id).copied()).collect(),
        total: pattern.total,
    })
}
