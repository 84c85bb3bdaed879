//! Two contents under one id: an edit never replaces an entry, and no difference goes unreported.

use std::{fs, path::Path};

use serde_json::{Value, json};

use super::hub::{BRANCH, Hub, decision, files_under, holds, lines, short_id, sync};
use crate::support::{Ran, Sandbox, assert_contains};

const TIME: &str = "2026-01-31T09:08:16.834000Z";

fn reworded(entry: &Value, words: &str) -> Value {
    let mut entry = entry.clone();
    entry["text"] = json!(words);
    entry
}

fn import(machine: &Sandbox, entries: &[&Value], flags: &[&str]) -> Ran {
    let contents: String = entries.iter().map(|entry| format!("{entry}\n")).collect();
    fs::write(machine.home.join("export.jsonl"), contents).unwrap();
    machine.broker(&[&["import", "export.jsonl"], flags].concat())
}

fn shorten_the_period(clone: &Path) {
    for (path, contents) in files_under(&clone.join("journal")) {
        fs::write(path, String::from_utf8(contents).unwrap().replace("90 days", "10 days"))
            .unwrap();
    }
}

fn notes(machine: &Sandbox) -> String {
    machine.status()["sync"]["notes"].to_string()
}

#[test]
fn an_edited_export_is_refused_and_the_rest_of_it_is_imported() {
    let machine = Sandbox::new();
    let original = decision("Keep logs for 90 days", TIME);
    import(&machine, &[&original], &[]).ok();
    let (edited, new) = (reworded(&original, "Keep logs for 10 days"), decision("New", TIME));

    for flags in [&["--json", "--dry-run"][..], &["--json"]] {
        let ran = import(&machine, &[&edited, &new], flags);
        let summary: Value = serde_json::from_str(&ran.stdout).unwrap();
        assert_eq!([&summary["added"], &summary["known"]], [1, 0]);
        assert_eq!(summary["refused"], json!([short_id(&original)]));
        assert_contains(&ran.failure(), "an edited line is not imported");
    }
    assert_contains(&import(&machine, &[&edited], &[]).stdout, short_id(&original));
    assert_eq!(lines(&machine), [original.to_string(), new.to_string()].into());
}

#[test]
fn a_line_that_is_only_redacted_differently_is_named_and_is_no_error() {
    let machine = Sandbox::new();
    let original = decision("Sign in with swordfish for 90 days", TIME);
    import(&machine, &[&original], &[]).ok();
    let redacted = reworded(&original, "Sign in with [REDACTED password] for 90 days");

    let summary = import(&machine, &[&redacted], &["--json"]).json();
    assert_eq!(summary["redactedDifferently"], json!([short_id(&original)]));
    assert_eq!((&summary["known"], &summary["refused"]), (&json!(1), &json!([])));
    assert_eq!(lines(&machine), [original.to_string()].into());
}

#[test]
fn two_copies_that_each_hide_another_part_are_not_taken_for_an_edit() {
    let machine = Sandbox::new();
    // As release 1 stored it: a false redaction, and a password that it missed.
    let stored = decision("Name it [REDACTED API key] for 90 days, DB_PASSWORD=swordfish", TIME);
    fs::create_dir_all(machine.data.join("journal")).unwrap();
    fs::write(machine.data.join("journal/earlier.jsonl"), format!("{stored}\n")).unwrap();
    assert!(holds(&machine, "swordfish"));

    for (days, verdict) in [(90, "redactedDifferently"), (10, "refused")] {
        let source = format!("Name it sk-admin-phase-two for {days} days, DB_PASSWORD=swordfish");
        let ran = import(&machine, &[&reworded(&stored, &source)], &["--json"]);
        let summary: Value = serde_json::from_str(&ran.stdout).unwrap();
        assert_eq!(summary[verdict], json!([short_id(&stored)]));
    }
}

#[test]
fn an_edit_on_the_remote_is_refused_and_a_machine_that_saw_it_first_is_corrected() {
    let hub = Hub::new();
    let (author, newcomer, latecomer) = (hub.machine(), hub.machine(), hub.machine());
    let id = author.desktop().decide("Keep logs for 90 days");
    sync(&author);
    hub.edit(BRANCH, shorten_the_period);
    assert_eq!(sync(&newcomer), (1, 0));

    for machine in [&author, &newcomer] {
        let said = machine.broker(&["sync"]).stderr;
        assert!(holds(machine, "90 days") && !holds(machine, "10 days"));
        assert_contains(&said, &format!("An edit of {id} on the branch"));
    }
    sync(&latecomer);
    assert_eq!(lines(&latecomer), lines(&author));
    newcomer.broker(&["stop"]).ok();
    fs::remove_file(newcomer.data.join("store.redb")).unwrap();
    assert_eq!(lines(&newcomer), lines(&author));
}

#[test]
fn neither_a_purge_nor_a_resend_vouches_for_an_edited_line() {
    let hub = Hub::new();
    let (author, newcomer) = (hub.machine(), hub.machine());
    author.desktop().decide("Keep logs for 90 days");
    let unwanted = author.desktop().decide("In the same file");
    sync(&author);
    hub.edit(BRANCH, shorten_the_period);

    sync(&newcomer);
    newcomer.broker(&["purge", "--yes", &unwanted]).ok();
    sync(&author);
    assert!(holds(&author, "90 days"));

    hub.git(&["update-ref", "-d", &format!("refs/heads/{BRANCH}")]);
    for machine in [&newcomer, &author, &newcomer] {
        sync(machine);
    }
    assert!(holds(&author, "90 days") && lines(&newcomer) == lines(&author));
}

#[test]
fn verified_copies_settle_the_same_way_everywhere_and_are_reported() {
    let hub = Hub::new();
    let machines = [(); 3].map(|()| hub.machine());
    let higher = decision("Version b", TIME);
    let lower = reworded(&higher, "Version a");
    import(&machines[0], &[&higher], &[]).ok();
    import(&machines[1], &[&lower], &[]).ok();
    for machine in machines.iter().chain(&machines) {
        sync(machine);
    }
    for machine in &machines {
        assert_eq!(lines(machine), [lower.to_string()].into());
        assert_contains(&notes(machine), &format!("two versions of {}", short_id(&lower)));
    }
    machines[0].broker(&["forget", "--yes", short_id(&lower)]).ok();
    assert_eq!(notes(&machines[0]), "[]");
}

#[test]
fn two_machines_that_meet_one_project_report_no_conflict() {
    let hub = Hub::new();
    let machines = [hub.machine(), hub.machine()];
    for machine in &machines {
        machine.desktop().decide_with("In a named project", json!({"project": "shop"}));
    }
    for machine in machines.iter().chain(&machines) {
        sync(machine);
        assert_eq!(notes(machine), "[]");
    }
    assert_eq!(lines(&machines[0]), lines(&machines[1]));
}
