//! A disk with no room, imitated by a limit on the size of the files that a process may write.

use std::{fs, process::Command};

use serde_json::json;

use crate::{
    support::{BROKER, Ran, Sandbox, assert_contains, wait_until},
    sync::hub::{decision, files_under, holds, lines},
};

const ENTRIES: usize = 120;
/// Room for the first journal file's entries, and not for all. The unit is 512 bytes.
const BLOCKS_FOR_A_PART: u32 = 8_000;

/// `broker` with a soft limit, which a broker that it starts inherits.
fn limited(machine: &Sandbox, blocks: u32, args: &[&str]) -> Command {
    let mut command = machine.command("sh");
    let script = format!("trap '' XFSZ; ulimit -S -f {blocks}; exec \"$0\" \"$@\"");
    command.args(["-c", &script, BROKER]).args(args);
    command
}

fn limit_files_to(machine: &Sandbox, bytes: libc::rlim_t) {
    let pid = machine.broker_pid().unwrap() as i32;
    let limit = libc::rlimit { rlim_cur: bytes, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: `limit` outlives the call, and a null pointer asks for no answer.
    let outcome = unsafe { libc::prlimit(pid, libc::RLIMIT_FSIZE, &limit, std::ptr::null_mut()) };
    assert_eq!(outcome, 0);
}

/// A machine with a whole `backup.jsonl` and a damaged store, whose broker is stopped.
fn damaged_machine() -> Sandbox {
    let machine = Sandbox::new();
    let file = machine.home.join("part.jsonl");
    for part in 0..6 {
        let line = |number| {
            let words = format!("Decision {part} {number} {}", "word ".repeat(10_000));
            format!("{}\n", decision(&words, "2026-01-31T09:08:16.834000Z"))
        };
        fs::write(&file, (0..ENTRIES / 6).map(line).collect::<String>()).unwrap();
        machine.broker(&["import", file.to_str().unwrap()]).ok();
        machine.broker(&["stop"]).ok();
    }
    machine.broker(&["export", "--out", "backup.jsonl"]).ok();
    machine.broker(&["stop"]).ok();
    let store = machine.data.join("store.redb");
    let mut bytes = fs::read(&store).unwrap();
    bytes[..512].fill(0);
    fs::write(store, bytes).unwrap();
    machine
}

fn start_with_room_for_a_part(machine: &Sandbox) {
    Ran::of(&mut limited(machine, BLOCKS_FOR_A_PART, &["project", "list"]), b"").ok();
    let entries = machine.status()["entries"].as_u64().unwrap() as usize;
    assert!((1..ENTRIES).contains(&entries), "{entries}");
}

#[test]
fn every_reader_is_told_of_a_partial_rebuild_and_export_refuses() {
    let machine = damaged_machine();
    let backup = fs::read(machine.home.join("backup.jsonl")).unwrap();
    start_with_room_for_a_part(&machine);

    for export in [
        &["export", "--out", "backup.jsonl"][..],
        &["export"],
        &["export", "--format", "markdown", "--out", "records"],
        &["view", "--out", "page.html"],
    ] {
        assert_contains(&machine.broker(export).failure(), "incomplete");
    }
    assert!(fs::read(machine.home.join("backup.jsonl")).unwrap() == backup);

    let mut client = machine.desktop();
    let found = client.search("Decision").remove(0);
    let hook = |event| json!({"hook_event_name": event, "session_id": "s", "prompt": "Hello"});
    let resource = json!({"uri": "thinking-partner://current-focus"});
    for said in [
        client.call("get_context", json!({}))["notes"].to_string(),
        client.call("search_context", json!({"query": "absent"}))["notes"].to_string(),
        client.refusal("forget", json!({"id": "0000000000"})),
        client.result("resources/read", resource).to_string(),
        machine.hook(&hook("SessionStart")).unwrap(),
        machine.hook(&hook("UserPromptSubmit")).unwrap(),
        machine.broker(&["log"]).stderr,
        machine.broker(&["show", &found]).stderr,
        machine.broker(&["project", "list"]).stderr,
        machine.status()["faults"].to_string(),
    ] {
        assert_contains(&said, "The memory is incomplete");
        assert_contains(&said, "the disk is full");
    }

    limit_files_to(&machine, libc::RLIM_INFINITY);
    wait_until("the rebuild has finished", || machine.status()["faults"] == json!([]));
    assert_eq!(lines(&machine).len(), ENTRIES);
    assert_contains(&machine.status()["recovery"].to_string(), "restored 120 entries");
    assert_eq!(machine.broker(&["log"]).stderr, "");
}

#[test]
fn a_restart_during_a_partial_rebuild_still_salvages_the_damaged_store() {
    let machine = damaged_machine();
    let journal = files_under(&machine.data.join("journal"));
    let is_first = |contents: &[u8]| String::from_utf8_lossy(contents).contains("Decision 0 0 ");
    fs::remove_file(&journal.iter().find(|(_, contents)| is_first(contents)).unwrap().0).unwrap();
    start_with_room_for_a_part(&machine);
    machine.kill_broker();

    assert!(holds(&machine, "Decision 0 0 "));
    assert_eq!(lines(&machine).len(), ENTRIES);
    assert_contains(&machine.status()["recovery"].to_string(), "The store was damaged");
}

/// The levels and findings of the doctor's checks of the store.
fn store_checks(doctor: &mut Command) -> String {
    let report: serde_json::Value = serde_json::from_str(&Ran::of(doctor, b"").stdout).unwrap();
    let checks = report["checks"].as_array().unwrap().iter();
    let checks = checks.filter(|check| check["subject"] == "store");
    checks.map(|check| format!("{} {}\n", check["level"], check["finding"])).collect()
}

#[test]
fn the_doctor_finds_a_fault_for_as_long_as_writes_are_refused() {
    let machine = Sandbox::new();
    let mut client = machine.desktop();
    client.decide("While there was room");
    limit_files_to(&machine, fs::metadata(machine.data.join("store.redb")).unwrap().len());
    for number in 0.. {
        let decision = format!("Filler {number} {}", "word ".repeat(10_000));
        let arguments = json!({"decision": decision, "reasoning": "To fill the disk"});
        if client.try_call("log_design_decision", arguments).is_err() {
            break;
        }
    }
    let doctor = || store_checks(&mut machine.broker_command(&["doctor", "--json"]));
    assert_contains(&doctor(), r#""fault" "writes are refused, because the disk is full"#);

    limit_files_to(&machine, libc::RLIM_INFINITY);
    wait_until("the fault has gone with no write", || doctor().starts_with(r#""ok""#));
}

#[test]
fn the_doctor_finds_a_full_disk_before_any_write_is_refused() {
    let machine = Sandbox::new();
    machine.desktop().decide("While there was room");
    let checks = store_checks(&mut limited(&machine, 8, &["doctor", "--json"]));
    assert_contains(&checks, r#""fault" "cannot write in"#);
}

#[test]
fn a_project_that_was_not_read_yet_can_be_read_once_writes_are_refused() {
    let machine = Sandbox::new();
    machine.backdate(Some("unread"), &[json!({"kind": "decision", "text": "Use redb"})]);
    machine.broker(&["stop"]).ok();
    let mut client = machine.code(&machine.repository("other"));
    client.decide("While there was room");
    let pid = machine.broker_pid();
    limit_files_to(&machine, fs::metadata(machine.data.join("store.redb")).unwrap().len());
    let filler = |number| format!("Filler {number} {}", "word ".repeat(10_000));
    let arguments = (0..).map(|number| json!({"decision": filler(number), "reasoning": "To fill"}));
    arguments
        .map(|arguments| client.try_call("log_design_decision", arguments))
        .find(Result::is_err);

    let briefing = client.call("get_context", json!({"project": "unread"}));
    assert_contains(&briefing.to_string(), "Use redb");
    assert_eq!(machine.broker_pid(), pid);
}

#[test]
fn entries_that_the_store_has_no_room_for_stay_in_the_log_through_a_stop() {
    let machine = Sandbox::new();
    let mut client = machine.desktop();
    client.decide("While there was room");
    let store_bytes = fs::metadata(machine.data.join("store.redb")).unwrap().len();
    limit_files_to(&machine, store_bytes);
    let filler = |number| format!("Filler {number} {}", "word ".repeat(4_000));
    let arguments = (0..).map(|number| json!({"decision": filler(number), "reasoning": "To fill"}));
    let outcomes = arguments.map(|arguments| client.try_call("log_design_decision", arguments));
    let stored = 1 + outcomes.take_while(Result::is_ok).count();
    assert_contains(&machine.status()["faults"].to_string(), "the disk is full");
    machine.broker(&["stop"]).ok();
    assert!(machine.data.join("store.wal").exists());
    fs::remove_dir_all(machine.data.join("journal")).ok();

    Ran::of(&mut limited(&machine, (store_bytes / 512) as u32, &["project", "list"]), b"").ok();
    assert_eq!(lines(&machine).len(), stored);
    limit_files_to(&machine, libc::RLIM_INFINITY);
    client.decide("Once there was room again");
    machine.kill_broker();
    assert_eq!(lines(&machine).len(), stored + 1);
}
