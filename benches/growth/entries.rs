//! Stored entries in the shapes that have been costly.

use std::time::Duration;

use protocol::{EntryId, ProjectId, Time};
use serde_json::{Value, json};

use crate::corpus::Corpus;

/// How many entries are tied to each file.
const ENTRIES_A_FILE: usize = 10;

/// Oldest first, a minute apart. Every fourth is a finding, and the others are decisions.
pub fn notes(count: usize) -> impl Iterator<Item = Value> {
    let (mut corpus, now) = (Corpus::new(1), Time::now());
    (0..count).rev().map(move |age| {
        let note = corpus.note();
        let mut entry = json!({
            "v": 1, "id": EntryId::random(), "kind": "finding",
            "time": now.minus(Duration::from_secs(60) * age as u32),
            "topic": note.topic, "text": note.text, "detail": note.reasoning,
        });
        if age % 4 != 0 {
            (entry["kind"], entry["alternatives"]) = (json!("decision"), json!([note.alternative]));
        }
        entry
    })
}

pub fn file_name(number: usize) -> String {
    format!("src/part{}/file{number}.rs", number / 20)
}

pub fn with_files(count: usize) -> impl Iterator<Item = Value> {
    notes(count).enumerate().map(|(position, mut entry)| {
        entry["files"] = json!([file_name(position / ENTRIES_A_FILE)]);
        entry
    })
}

/// Decisions that each supersede the one before.
pub fn chain(count: usize) -> Vec<Value> {
    superseding(count, |position| position - 1)
}

/// Decisions that all supersede the first.
pub fn rivals(count: usize) -> Vec<Value> {
    superseding(count, |_| 0)
}

fn superseding(count: usize, predecessor: fn(usize) -> usize) -> Vec<Value> {
    let mut entries = Vec::from_iter(notes(count));
    entries.iter_mut().for_each(|entry| entry["kind"] = json!("decision"));
    for position in 1..count {
        supersede(&mut entries, position, predecessor(position));
    }
    entries
}

fn supersede(entries: &mut [Value], new: usize, old: usize) {
    entries[new]["links"] = json!([{"rel": "supersedes", "to": entries[old]["id"]}]);
}

/// In fours of one project: a decision, its successor, a question and a finding that recurs.
pub fn in_projects(count: usize, projects: usize) -> Vec<Value> {
    let name = |number: usize| format!("project {}", number % projects);
    let id = |number: usize| ProjectId::derive(&["name", &name(number)]);
    let mut entries = Vec::from_iter(notes(count / 4 * 4));
    for four in 0..count / 4 {
        let first = 4 * four;
        entries[first..first + 4].iter_mut().for_each(|entry| entry["project"] = json!(id(four)));
        supersede(&mut entries, first + 1, first);
        (entries[first + 2]["kind"], entries[first + 2]["alternatives"]) =
            (json!("question"), json!([]));
        entries[first + 3]["text"] = entries[4 * (four - four % 3) + 3]["text"].clone();
    }
    let introduction = |number| {
        json!({
            "v": 1, "id": EntryId::random(), "kind": "project", "time": Time::now(),
            "project": id(number), "text": name(number),
        })
    };
    (0..projects).map(introduction).chain(entries).collect()
}

/// One finding of whole sentences, as an imported document is.
pub fn document(bytes: usize) -> Value {
    let (mut corpus, mut text) = (Corpus::new(2), String::new());
    while text.len() < bytes {
        text += &format!("{}. ", corpus.note().text);
    }
    json!({"v": 1, "id": EntryId::random(), "kind": "finding", "time": Time::now(), "text": text})
}
