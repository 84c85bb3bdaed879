//! A machine that still runs release 1 shares a remote with one that runs this release.
//! `THINKING_PARTNER_TEST_RELEASE_1` names the folder with release 1's programs.

use std::path::Path;

use crate::{
    support::{Ran, Sandbox, each},
    sync::hub::{Hub, sync, traces},
};

fn old_broker(machine: &Sandbox, args: &[&str]) -> Ran {
    let programs =
        std::env::var_os("THINKING_PARTNER_TEST_RELEASE_1").expect("the variable is set");
    Ran::of(machine.command(Path::new(&programs).join("broker")).args(args), b"")
}

#[test]
#[ignore = "needs release 1's programs, which .ci/run builds"]
fn release_1_passes_corrections_on_and_its_purge_destroys_them() {
    let hub = Hub::new();
    let (new, old) = (hub.machine(), hub.machine());
    let id = new.desktop().decide("Use CSV");
    new.broker(&["amend", &id, "--text", "<marker>"]).ok();
    sync(&new);
    old_broker(&old, &["sync"]).ok();
    assert_eq!(each(&old_broker(&old, &["log", "--json"]).json()["entries"], "text"), ["Use CSV"]);
    assert!(old_broker(&old, &["export"]).ok().contains("<marker>"));

    old_broker(&old, &["purge", "--yes", &id]).ok();
    sync(&new);
    old_broker(&old, &["sync"]).ok();
    assert!(!hub.history().contains("<marker>"));
    for machine in [new, old] {
        machine.broker(&["stop"]).ok();
        assert_eq!(traces(&machine, "<marker>").len(), 0);
    }
}

#[test]
#[ignore = "needs release 1's programs, which .ci/run builds"]
fn upgrading_finishes_a_purge_that_release_1_began() {
    let machine = Sandbox::new();
    let id = machine.desktop().decide("Use CSV");
    machine.broker(&["amend", &id, "--text", "<marker>"]).ok();
    machine.broker(&["stop"]).ok();
    old_broker(&machine, &["purge", "--yes", &id]).ok();
    assert!(!traces(&machine, "<marker>").is_empty());
    machine.broker(&["log"]).ok();
    machine.broker(&["stop"]).ok();
    assert_eq!(traces(&machine, "<marker>").len(), 0);
}

#[test]
#[ignore = "needs release 1's programs, which .ci/run builds"]
fn both_releases_import_the_same_records_and_hold_one_copy() {
    let hub = Hub::new();
    let (new, old) = (hub.machine(), hub.machine());
    let records = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/import/adr");
    let arguments = ["import", records, "--project", "trails"];
    new.broker(&arguments).ok();
    old_broker(&old, &arguments).ok();
    let log = ["log", "--json", "--project", "trails"];
    let before = old_broker(&old, &log).json();
    sync(&new);
    assert_eq!(old_broker(&old, &["sync"]).stderr, "");
    sync(&new);
    assert_eq!(old_broker(&old, &log).json()["entries"], before["entries"]);
    assert_eq!(each(&new.broker(&log).json()["entries"], "id"), each(&before["entries"], "id"));
    assert!(old_broker(&old, &["export"]).ok().contains("0003-routing-engine.md"));
}
