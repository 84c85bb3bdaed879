//! The write-ahead log, which holds the newest entries until a checkpoint or a stop.

use std::fs;

use crate::{
    support::Sandbox,
    sync::hub::{holds, lines, traces},
};

/// The journal is removed, so that only the store and its log can give an entry back.
fn crash(machine: &Sandbox) {
    machine.kill_broker();
    let _ = fs::remove_dir_all(machine.data.join("journal"));
}

#[test]
fn crashes_before_and_after_a_checkpoint_keep_each_entry_once_and_in_order() {
    let machine = Sandbox::new();
    let mut client = machine.desktop();
    let mut written = Vec::new();
    // The log holds 64 commits.
    for writes in [1, 70, 2] {
        for _ in 0..writes {
            written.push(format!("Decision {}", written.len()));
            client.decide(written.last().unwrap());
        }
        crash(&machine);
        let export = machine.export();
        assert_eq!(Vec::from_iter(export.iter().map(|entry| entry["text"].clone())), written);
    }
}

#[test]
fn a_stop_leaves_every_entry_in_the_store_and_no_log() {
    let machine = Sandbox::new();
    machine.desktop().decide("Before a crash");
    crash(&machine);
    machine.desktop().decide("Before a stop");
    machine.broker(&["stop"]).ok();

    assert!(!machine.data.join("store.wal").exists());
    crash(&machine);
    assert_eq!(lines(&machine).len(), 2);
}

#[test]
fn the_logs_entries_outlast_a_store_that_is_lost_or_replaced_by_an_older_copy() {
    for has_backup in [false, true] {
        let machine = Sandbox::new();
        let store = machine.data.join("store.redb");
        machine.desktop().decide("In the backup");
        machine.broker(&["stop"]).ok();
        let backup = fs::read(&store).unwrap();
        machine.desktop().decide("Only in the log");

        crash(&machine);
        if has_backup { fs::write(&store, backup) } else { fs::remove_file(&store) }.unwrap();
        assert!(holds(&machine, "Only in the log"));
        assert_eq!(holds(&machine, "In the backup"), has_backup);
    }
}

#[test]
fn a_purge_takes_the_text_out_of_a_log_that_a_crash_left() {
    let machine = Sandbox::new();
    let id = machine.desktop().decide("The vault opens with marmalade");
    machine.desktop().decide("Paint the door");
    crash(&machine);
    machine.broker(&["purge", "--yes", &id]).ok();
    assert!(traces(&machine, "marmalade").is_empty());

    crash(&machine);
    assert!(holds(&machine, "Paint the door") && !holds(&machine, "marmalade"));
}

#[test]
fn a_log_that_cannot_be_created_costs_no_write_and_one_that_cannot_be_read_is_named() {
    let machine = Sandbox::new();
    machine.broker(&["export"]).ok();
    let log = machine.data.join("store.wal");
    fs::create_dir(&log).unwrap();
    machine.desktop().decide("Stored all the same");
    crash(&machine);
    let refusal = machine.broker(&["export"]).failure();
    assert!(refusal.contains("store.wal") && refusal.contains("move it away"), "{refusal}");
    fs::remove_dir(log).unwrap();
    assert!(holds(&machine, "Stored all the same"));
}

#[cfg(unix)]
#[test]
fn a_write_is_never_acknowledged_into_a_log_that_was_deleted() {
    let machine = Sandbox::new();
    let mut client = machine.desktop();
    client.decide("Before the deletion");
    fs::remove_file(machine.data.join("store.wal")).unwrap();
    client.decide("After the deletion");
    crash(&machine);
    assert_eq!(lines(&machine).len(), 2);
}
