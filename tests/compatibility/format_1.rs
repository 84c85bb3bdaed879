//! Every release opens what format 1 wrote. The fixtures are never written again: `store.redb` and
//! `journal/` each hold the lines of `entries.jsonl`, which has every kind, field and relation.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{
    support::{Sandbox, text},
    sync::hub::{BRANCH, Hub, copy_tree, lines, sync},
};

/// Each visible entry's kind, status and text, newest first.
const STATE: [&str; 16] = [
    "finding standing A field from a later release",
    "decision superseded Retry for ever",
    "reflection open The load is a guess",
    "thought open Send them before the order",
    "thought open Send no emails",
    "handoff open Ready to build",
    "question open How often should it poll?",
    "resolution standing It was the client",
    "finding retired 件名は \"UTF-8\"\nで送る",
    "resolution standing SKIP LOCKED cures it",
    "finding standing Polling locks up checkout",
    "decision standing Keep the queue in Postgres",
    "decision superseded Send emails inline",
    "question resolved Where do jobs live?",
    "focus open Job queue",
    "focus resolved Checkout",
];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1").join(name)
}

#[track_caller]
fn assert_remembers_the_fixture(machine: &Sandbox) {
    let entries = fs::read_to_string(fixture("entries.jsonl")).unwrap();
    assert_eq!(lines(machine), entries.lines().map(str::to_owned).collect());

    let log = machine.broker(&["log", "--json"]).json();
    let entries = log["entries"].as_array().unwrap();
    let state = entries
        .iter()
        .map(|entry| ["kind", "status", "text"].map(|field| text(&entry[field])).join(" "));
    assert_eq!(state.collect::<Vec<_>>(), STATE);
    assert!(entries.iter().all(|entry| entry["project"] == "webshop"), "{log}");
    let by_old_id = machine.broker(&["show", "thought_1769850496834"]).ok();
    assert!(by_old_id.contains("Send no emails"), "{by_old_id}");
}

#[test]
fn a_store_of_format_1_opens() {
    let machine = Sandbox::new();
    machine.configure("");
    fs::copy(fixture("store.redb"), machine.data.join("store.redb")).unwrap();
    assert_remembers_the_fixture(&machine);
    assert!(machine.status()["recovery"].is_null());
}

#[test]
fn a_journal_of_format_1_rebuilds_a_store() {
    let machine = Sandbox::new();
    copy_tree(&fixture("journal"), &machine.data.join("journal"));
    assert_remembers_the_fixture(&machine);
}

#[test]
fn a_branch_of_format_1_syncs() {
    let hub = Hub::new();
    hub.edit(BRANCH, |clone| copy_tree(&fixture("journal"), &clone.join("journal/2026/01/31")));
    let machine = hub.machine();
    sync(&machine);
    assert_remembers_the_fixture(&machine);
    assert_eq!(hub.commits(), 1);
}
