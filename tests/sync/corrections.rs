//! Machines that correct one entry while they are apart.

use serde_json::json;

use super::hub::{Hub, sync, traces};
use crate::support::{Sandbox, each};

fn meet(machines: [&Sandbox; 2]) {
    for machine in [machines[0], machines[1], machines[0], machines[1]] {
        sync(machine);
    }
}

#[test]
fn edits_to_different_fields_both_survive_and_an_unseen_forget_holds() {
    let hub = Hub::new();
    let (laptop, desktop) = (hub.machine(), hub.machine());
    let id = laptop.desktop().decide("Use CSV");
    meet([&laptop, &desktop]);
    laptop.broker(&["amend", &id, "--text", "Use TSV", "--topic", "laptop"]).ok();
    laptop.broker(&["forget", "--yes", &id]).ok();
    laptop.broker(&["restore", &id]).ok();
    desktop.broker(&["amend", &id, "--because", "Commas occur", "--topic", "desktop"]).ok();
    desktop.broker(&["forget", "--yes", &id]).ok();
    meet([&laptop, &desktop]);

    assert_eq!(laptop.desktop().search("tsv"), [""; 0]);
    laptop.broker(&["restore", &id]).ok();
    meet([&laptop, &desktop]);
    let entry = desktop.desktop().entry(&id);
    assert_eq!(entry, laptop.desktop().entry(&id));
    assert_eq!(json!([entry["decision"], entry["reasoning"]]), json!(["Use TSV", "Commas occur"]));
}

#[test]
fn two_decisions_made_to_supersede_each_other_are_rivals_and_do_not_vanish() {
    let hub = Hub::new();
    let (laptop, desktop) = (hub.machine(), hub.machine());
    let [one, other] = ["Use CSV", "Use TSV"].map(|text| laptop.desktop().decide(text));
    meet([&laptop, &desktop]);
    laptop.broker(&["amend", &one, "--supersedes", &other]).ok();
    desktop.broker(&["amend", &other, "--supersedes", &one]).ok();
    meet([&laptop, &desktop]);
    assert_eq!(each(&laptop.desktop().context()["needsReview"], "id"), [&other, &one]);
    laptop.broker(&["amend", &one, "--supersedes", ""]).ok();
    assert_eq!(each(&laptop.desktop().context()["recentDecisions"], "id"), [&other]);
}

#[test]
fn a_correction_made_before_hearing_of_a_purge_is_destroyed_too() {
    let hub = Hub::new();
    let (laptop, desktop) = (hub.machine(), hub.machine());
    let id = laptop.desktop().decide("Use CSV");
    meet([&laptop, &desktop]);
    desktop.broker(&["amend", &id, "--text", "<marker>"]).ok();
    laptop.broker(&["purge", "--yes", &id]).ok();
    meet([&desktop, &laptop]);
    assert!(!hub.history().contains("<marker>"));
    for machine in [laptop, desktop] {
        machine.broker(&["stop"]).ok();
        assert_eq!(traces(&machine, "<marker>").len(), 0);
    }
}
