//! A start that trusts the store's index must serve just what a full check would.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{Seek, SeekFrom, Write},
};

use serde_json::json;

use crate::{
    support::{Sandbox, assert_contains, text, wait_until},
    sync::hub::lines,
};

const WORDS: &str = "Use redb for the ledger";

/// One project holds [`WORDS`], and so many later entries are in another that no start reads them.
fn stopped_machine() -> Sandbox {
    let machine = Sandbox::new();
    machine.backdate(Some("quiet"), &[json!({"kind": "decision", "text": WORDS})]);
    let filler = |number| json!({"kind": "question", "text": format!("Filler {number}?")});
    machine.backdate(Some("busy"), &Vec::from_iter((0..200).map(filler)));
    machine.broker(&["stop"]).ok();
    assert!(machine.data.join("store.index").exists());
    machine
}

/// As a failing disk would: the file keeps its size and its time.
fn damage_silently(machine: &Sandbox) {
    let path = machine.data.join("store.redb");
    let (bytes, modified) = (fs::read(&path).unwrap(), path.metadata().unwrap().modified());
    let mut file = File::options().write(true).open(&path).unwrap();
    for at in memchr::memmem::find_iter(&bytes, WORDS) {
        file.seek(SeekFrom::Start(at as u64)).unwrap();
        file.write_all(b"Ban").unwrap();
    }
    file.set_modified(modified.unwrap()).unwrap();
}

fn assert_found_and_mended(machine: &Sandbox) {
    assert_contains(text(&machine.status()["recovery"]), "does not match its checksum");
    let all = String::from_iter(lines(machine));
    assert!(all.contains(WORDS) && !all.contains("Ban redb"), "{all}");
}

#[test]
fn a_damaged_entry_is_mended_before_it_is_served() {
    let machine = stopped_machine();
    damage_silently(&machine);
    let briefing = machine.desktop().call("get_context", json!({"project": "quiet"}));
    assert_contains(&briefing.to_string(), WORDS);
    assert_found_and_mended(&machine);
}

#[test]
fn damage_is_found_in_a_project_that_nobody_reads() {
    let machine = stopped_machine();
    damage_silently(&machine);
    let mut client = machine.desktop();
    wait_until("the damage is reported", || {
        client.call("get_context", json!({"project": "busy"}));
        fs::read_to_string(machine.data.join("recovery.txt")).is_ok()
    });
    assert_found_and_mended(&machine);
}

#[test]
fn an_export_that_meets_damage_is_whole_or_replaces_nothing() {
    let machine = Sandbox::new();
    let long =
        |number| json!({"kind": "finding", "text": format!("{number} {}", "a ".repeat(30_000))});
    let filler = |number| json!({"kind": "question", "text": format!("Filler {number}?")});
    let damaged = json!({"kind": "decision", "text": WORDS});
    // The first page of the export ends before the damage.
    let entries = (0..80).map(long).chain([damaged]).chain((0..100).map(filler));
    let count = machine.backdate(None, &Vec::from_iter(entries)).len();
    machine.broker(&["stop"]).ok();
    damage_silently(&machine);

    let (file, export) = (machine.home.join("backup.jsonl"), ["export", "--out", "backup.jsonl"]);
    fs::write(&file, "earlier").unwrap();
    let first = machine.broker(&export);
    if first.stderr.contains("rebuilt during the export") {
        assert_eq!(fs::read_to_string(&file).unwrap(), "earlier");
        machine.broker(&export).ok();
    }
    let exported = fs::read_to_string(&file).unwrap();
    let distinct: HashSet<&str> = exported.lines().collect();
    assert_eq!((exported.lines().count(), distinct.len()), (count, count));
}

#[test]
fn an_index_that_is_damaged_or_outdated_is_not_believed() {
    let machine = stopped_machine();
    let index = machine.data.join("store.index");
    let outdated = fs::read(&index).unwrap();
    assert!(memchr::memmem::find(&outdated, b"redb").is_none(), "the index holds text");
    machine.desktop().decide("Written since");
    let before = lines(&machine);

    type Spoiler<'a> = &'a dyn Fn(&mut Vec<u8>);
    let spoilers: [Spoiler; 4] = [
        &|bytes| bytes.clone_from(&outdated),
        &Vec::clear,
        &|bytes| bytes.truncate(bytes.len() / 2),
        &|bytes| bytes[1000..1100].fill(0xff),
    ];
    for spoil in spoilers {
        machine.broker(&["stop"]).ok();
        let mut bytes = fs::read(&index).unwrap();
        spoil(&mut bytes);
        fs::write(&index, bytes).unwrap();
        assert_eq!(lines(&machine), before);
        assert!(machine.status()["recovery"].is_null());
    }
}
