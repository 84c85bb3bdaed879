//! The journal, and what becomes of a store that is damaged, lost or out of room.

use std::{fs, path::PathBuf};

use crate::{
    support::{Sandbox, assert_contains, text, wait_until},
    sync::hub::{Hub, copy_tree, files_under, holds, lines, sync},
};

fn journal(machine: &Sandbox) -> Vec<(PathBuf, String)> {
    let mut files = files_under(&machine.data.join("journal"));
    files.retain(|(path, _)| path.extension().is_some_and(|extension| extension == "jsonl"));
    files.into_iter().map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap())).collect()
}

fn is_in_journal(machine: &Sandbox, words: &str) -> bool {
    journal(machine).iter().any(|(_, contents)| contents.contains(words))
}

/// Leaves the broker stopped.
fn write_and_stop(machine: &Sandbox, decisions: &[&str]) {
    let mut client = machine.desktop();
    decisions.iter().for_each(|decision| drop(client.decide(decision)));
    machine.broker(&["stop"]).ok();
}

fn recovery(machine: &Sandbox) -> String {
    text(&machine.status()["recovery"]).to_owned()
}

#[test]
fn entries_reach_the_journal_by_themselves_at_a_stop_and_after_a_crash() {
    let machine = Sandbox::new();
    machine.desktop().decide("While running");
    wait_until("the journal has the first", || is_in_journal(&machine, "While running"));
    write_and_stop(&machine, &["Just before a stop"]);
    assert!(is_in_journal(&machine, "Just before a stop"));

    machine.desktop().decide("Just before a crash");
    machine.kill_broker();
    assert!(holds(&machine, "Just before a crash"));
    wait_until("the journal has the last", || is_in_journal(&machine, "Just before a crash"));
    assert!(machine.status()["recovery"].is_null());
}

#[test]
fn many_small_files_are_joined() {
    let machine = Sandbox::new();
    for number in 0..35 {
        write_and_stop(&machine, &[&format!("Decision {number}")]);
    }
    assert_eq!(journal(&machine).len(), 4);
    fs::remove_file(machine.data.join("store.redb")).unwrap();
    assert_eq!(lines(&machine).len(), 35);
}

#[test]
fn a_damaged_store_is_kept_and_rebuilt_and_the_report_outlasts_a_restart() {
    let damages: [fn(&mut Vec<u8>); 4] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes[..512].fill(0x5a),
        |bytes| *bytes = replace(bytes, b"Use redb", b"Use rXdb"),
    ];
    for damage in damages {
        let machine = Sandbox::new();
        write_and_stop(&machine, &["Use redb", "Use tokio"]);
        let before = lines(&machine);
        machine.broker(&["stop"]).ok();
        let store = machine.data.join("store.redb");
        let mut bytes = fs::read(&store).unwrap();
        damage(&mut bytes);
        fs::write(&store, &bytes).unwrap();

        assert_eq!(lines(&machine), before);
        write_and_stop(&machine, &["Written afterwards"]);
        assert_eq!(lines(&machine).len(), 3);
        let mut kept = files_under(&machine.data);
        kept.retain(|(path, _)| path.to_string_lossy().contains("store.damaged-"));
        assert_eq!(kept.len(), 1);
        assert_contains(&recovery(&machine), kept[0].0.to_str().unwrap());
        assert_contains(&recovery(&machine), "restored 2 entries");
    }
}

fn replace(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    while let Some(at) = bytes.windows(old.len()).position(|window| window == old) {
        bytes[at..at + old.len()].copy_from_slice(new);
    }
    bytes
}

#[test]
fn what_the_journal_lacks_is_salvaged_from_the_damaged_store() {
    let machine = Sandbox::new();
    write_and_stop(&machine, &["Only in the store"]);
    fs::remove_dir_all(machine.data.join("journal")).unwrap();
    let store = machine.data.join("store.redb");
    let mut bytes = fs::read(&store).unwrap();
    bytes[..512].fill(0);
    fs::write(&store, bytes).unwrap();

    assert!(holds(&machine, "Only in the store"));
    assert_contains(&recovery(&machine), "1 more could be read");
}

#[test]
fn a_store_that_is_deleted_under_a_running_broker_comes_back_whole() {
    let machine = Sandbox::new();
    write_and_stop(&machine, &["Use tokio"]);
    let mut client = machine.desktop();
    let id = client.decide("Use redb");
    if cfg!(windows) {
        machine.broker(&["stop"]).ok();
    }
    fs::remove_file(machine.data.join("store.redb")).unwrap();
    assert_eq!(client.search("redb"), [id]);
    assert_eq!(client.search("tokio").len(), 1);
    assert_contains(&recovery(&machine), "missing");
}

#[test]
fn an_older_copy_of_the_store_catches_up_and_goes_on_syncing() {
    let hub = Hub::new();
    let machine = hub.machine();
    let store = machine.data.join("store.redb");
    write_and_stop(&machine, &["Before the backup"]);
    let backup = fs::read(&store).unwrap();
    machine.desktop().decide("After the backup");
    sync(&machine);
    machine.broker(&["stop"]).ok();
    fs::write(&store, backup).unwrap();

    machine.desktop().decide("After the restore");
    assert_eq!((sync(&machine), lines(&machine).len()), ((0, 1), 3));
}

/// Two copies of one data directory go their own ways, and then the busier one's store is copied
/// over the other's.
fn replace_store_by_a_busier_copy(machine: &Sandbox, before_the_swap: impl FnOnce()) {
    let busier = Sandbox::new();
    write_and_stop(machine, &["Shared"]);
    copy_tree(&machine.data, &busier.data);
    write_and_stop(&busier, &["Theirs 1", "Theirs 2", "Theirs 3"]);
    write_and_stop(machine, &["Ours 1", "Ours 2"]);
    before_the_swap();
    machine.broker(&["stop"]).ok();
    fs::copy(busier.data.join("store.redb"), machine.data.join("store.redb")).unwrap();
}

#[test]
fn a_store_from_a_copy_of_the_directory_is_joined_with_the_journal() {
    let machine = Sandbox::new();
    replace_store_by_a_busier_copy(&machine, || {});
    assert_eq!(lines(&machine).len(), 6);
    assert_contains(&recovery(&machine), "restored 2 entries");

    let id = machine.desktop().search("Shared").remove(0);
    machine.broker(&["purge", "--yes", &id]).ok();
    assert!(is_in_journal(&machine, "Ours 1") && is_in_journal(&machine, "Theirs 1"));
}

#[test]
fn a_store_from_a_copy_of_the_directory_is_compared_with_the_remote_afresh() {
    let hub = Hub::new();
    let (machine, newcomer) = (hub.machine(), hub.machine());
    replace_store_by_a_busier_copy(&machine, || assert_eq!(sync(&machine), (0, 3)));
    assert_eq!([sync(&machine), sync(&newcomer)], [(0, 3), (6, 0)]);
}

#[test]
fn entries_that_are_lost_for_good_are_mentioned_and_spare_an_earlier_export() {
    let machine = Sandbox::new();
    write_and_stop(&machine, &["First"]);
    write_and_stop(&machine, &["Second"]);
    let export = || machine.broker(&["export", "--out", "backup.jsonl"]);
    export().ok();
    machine.broker(&["stop"]).ok();
    fs::remove_file(&journal(&machine)[0].0).unwrap();
    fs::remove_file(machine.data.join("store.redb")).unwrap();

    assert_contains(&export().failure(), "was not replaced");
    assert_contains(&machine.broker(&["context"]).stderr, "could not be recovered");
    machine.broker(&["import", "backup.jsonl"]).ok();
    fs::remove_file(machine.data.join("recovery.txt")).unwrap();
    export().ok();
    assert_eq!(lines(&machine).len(), 2);
}

#[test]
fn a_journal_that_lost_a_file_or_part_of_one_is_written_again() {
    let machine = Sandbox::new();
    write_and_stop(&machine, &["First"]);
    write_and_stop(&machine, &["Second"]);
    let [(lost, _), (cut, contents)] = &journal(&machine)[..] else { panic!("two files") };
    fs::remove_file(lost).unwrap();
    fs::write(cut, &contents[..40]).unwrap();

    let before = lines(&machine);
    machine.broker(&["stop"]).ok();
    fs::remove_file(machine.data.join("store.redb")).unwrap();
    assert!(before.len() == 2 && lines(&machine) == before);
}

#[test]
fn what_neither_the_store_nor_the_journal_can_give_is_reported() {
    let machine = Sandbox::new();
    write_and_stop(&machine, &["Survives", "Is cut off"]);
    let (path, contents) =
        journal(&machine).into_iter().find(|(_, lines)| lines.contains("cut")).unwrap();
    fs::write(path, &contents[..contents.len() - 9]).unwrap();
    fs::remove_file(machine.data.join("store.redb")).unwrap();

    assert!(lines(&machine).len() == 1 && holds(&machine, "Survives"));
    assert_contains(&recovery(&machine), "1 line cannot be read");
    assert_contains(&recovery(&machine), "journal.damaged-");
    fs::remove_file(machine.data.join("recovery.txt")).unwrap();
    assert!(machine.status()["recovery"].is_null());
}

#[test]
fn a_journal_file_that_is_lost_with_the_store_is_reported_once() {
    for decisions in [&["Only"][..], &["First", "Second", "Third"]] {
        let machine = Sandbox::new();
        decisions.iter().for_each(|decision| write_and_stop(&machine, &[decision]));
        fs::remove_file(&journal(&machine)[0].0).unwrap();
        fs::remove_file(machine.data.join("store.redb")).unwrap();

        assert_eq!(lines(&machine).len(), decisions.len() - 1);
        assert_contains(&recovery(&machine), "1 journal file is gone");
        machine.broker(&["stop"]).ok();
        fs::remove_file(machine.data.join("recovery.txt")).unwrap();
        assert!(machine.status()["recovery"].is_null());
    }
}

#[test]
fn a_journal_can_be_imported_elsewhere() {
    let (old, new) = (Sandbox::new(), Sandbox::new());
    write_and_stop(&old, &["First"]);
    write_and_stop(&old, &["Second"]);
    new.broker(&["import", old.data.join("journal").to_str().unwrap()]).ok();
    assert!(lines(&new).len() == 2 && lines(&new) == lines(&old));
}

#[test]
fn a_journal_that_cannot_be_written_is_a_fault_until_it_can() {
    let machine = Sandbox::new();
    machine.configure("");
    let obstacle = machine.data.join("journal");
    fs::write(&obstacle, "").unwrap();
    machine.desktop().decide("Stored all the same");
    let has_fault = || machine.status()["faults"].to_string().contains("cannot write the journal");
    wait_until("the fault shows", has_fault);

    fs::remove_file(obstacle).unwrap();
    wait_until("the fault has gone", || !has_fault());
    assert!(is_in_journal(&machine, "Stored all the same"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_refuses_writes_clearly_and_takes_them_again_once_there_is_room() {
    let machine = Sandbox::new();
    let mut client = machine.desktop();
    let mut stored = vec![client.decide("While there was room")];
    let pid = machine.broker_pid().unwrap();
    let limit_files_to = |bytes| {
        let limit = libc::rlimit { rlim_cur: bytes, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: `limit` outlives the call, and a null pointer asks for no answer.
        let outcome =
            unsafe { libc::prlimit(pid as i32, libc::RLIMIT_FSIZE, &limit, std::ptr::null_mut()) };
        assert_eq!(outcome, 0);
    };

    limit_files_to(fs::metadata(machine.data.join("store.redb")).unwrap().len());
    let refusal = loop {
        let decision = format!("Filler {} {}", stored.len(), "word ".repeat(10_000));
        let arguments = serde_json::json!({"decision": decision, "reasoning": "To fill the disk"});
        match client.try_call("log_design_decision", arguments) {
            Ok(result) => stored.push(text(&result["decision"]["id"]).to_owned()),
            Err(refusal) => break refusal,
        }
    };
    assert_contains(&refusal, "disk is full");
    assert_eq!(client.search("room"), stored[..1]);

    limit_files_to(libc::RLIM_INFINITY);
    stored.push(client.decide("Once there was room again"));
    assert_eq!(machine.broker_pid(), Some(pid));
    machine.broker(&["stop"]).ok();
    fs::remove_file(machine.data.join("store.redb")).unwrap();
    assert_eq!(lines(&machine).len(), stored.len());
}
