//! What a round carries between machines.

use std::fs;

use protocol::{DAY, EntryId, Time};
use serde_json::json;

use super::hub::{BRANCH, Hub, copy_tree, decision, holds, last_error, lines, short_id, sync};
use crate::support::{Sandbox, assert_contains, each, text};

#[test]
fn a_decision_made_on_one_machine_stands_on_the_other() {
    let (hub, laptop, desk) = (Hub::new(), Sandbox::new(), Sandbox::new());
    assert_contains(&laptop.broker(&["sync"]).failure(), "broker sync --remote URL");
    let id = laptop.desktop().decide("Keep the queue in Postgres");

    let said = laptop.broker(&["sync", "--remote", &hub.url()]).ok();
    assert_contains(&said, "0 entries received, 1 sent");
    let beside = hub.path.parent().unwrap();
    let said = desk.broker_in(beside, &["sync", "--remote", "hub.git"]).ok();
    assert_contains(&said, "1 entry received, 0 sent");

    assert_eq!(each(&desk.desktop().context()["recentDecisions"], "id"), [id]);
    let status = &desk.status()["sync"];
    assert!(status["lastSuccess"].is_string() && status["lastError"].is_null(), "{status}");
    assert_eq!((&status["waiting"], hub.commits()), (&json!(0), 1));
}

#[test]
fn a_round_sends_only_what_the_remote_lacks_even_without_its_bookkeeping() {
    let hub = Hub::new();
    let (a, b) = (hub.machine(), hub.machine());
    a.desktop().decide("First from A");
    sync(&a);
    b.desktop().decide("First from B");
    assert_eq!(sync(&b), (1, 1));

    a.desktop().decide("Second from A");
    a.broker(&["stop"]).ok();
    fs::remove_file(a.data.join("sync.json")).unwrap();
    assert_eq!(sync(&a), (1, 1));
    assert_eq!([sync(&b), sync(&a), sync(&b)], [(1, 0), (0, 0), (0, 0)]);
    assert_eq!((hub.commits(), hub.history().matches("First from").count()), (3, 2));
}

#[test]
fn a_change_wins_by_following_and_not_by_the_clock() {
    let hub = Hub::new();
    let in_an_hour = Time::from_millis(Time::now().millis() + 3_600_000).unwrap();
    let ahead = json!({
        "v": 1, "id": EntryId::random(), "kind": "focus", "time": in_an_hour,
        "topic": "Before", "text": "Before",
    });
    hub.add_file("ahead.jsonl", &ahead.to_string());
    let (a, b) = (hub.machine(), hub.machine());
    sync(&a);
    sync(&b);
    b.desktop().call("set_focus", json!({"topic": "After"}));
    sync(&b);
    let last_week = decision("Written last week", &Time::now().minus(DAY * 7).to_string());
    hub.add_file("late.jsonl", &last_week.to_string());

    assert_eq!(sync(&a), (2, 0));
    let context = a.desktop().context();
    assert_eq!(context["currentFocus"]["topic"], "After");
    assert_eq!(each(&context["recentDecisions"], "id"), [short_id(&last_week)]);
}

#[test]
fn branches_of_one_thought_made_on_two_offline_machines_both_survive() {
    let hub = Hub::new();
    let (a, b) = (hub.machine(), hub.machine());
    let root = a.desktop().call("generate_unreasonable_thought", json!({"problem": "Slow CI"}));
    sync(&a);
    sync(&b);
    let branch = json!({"thoughtId": root["thoughtId"], "direction": "opposite"});
    let children = [&a, &b].map(|machine| machine.desktop().call("branch_thought", branch.clone()));
    for machine in [&a, &b, &a] {
        sync(machine);
    }

    assert_ne!(children[0]["branchId"], children[1]["branchId"]);
    assert_eq!(lines(&a), lines(&b));
    let found = a.desktop().call("search_thoughts", json!({}));
    let ids = each(&found["thoughts"], "id");
    assert!(
        ids.len() == 3 && children.iter().all(|child| ids.contains(&text(&child["thoughtId"])))
    );
}

#[test]
fn superseding_and_forgetting_travel_and_an_old_export_undoes_neither() {
    let hub = Hub::new();
    let (a, b) = (hub.machine(), hub.machine());
    let mut client = a.desktop();
    let (old, mistaken) = (client.decide("Use MySQL"), client.decide("Drop the tests"));
    sync(&a);
    sync(&b);
    let export = b.home.join("export.jsonl");
    fs::write(&export, b.broker(&["export"]).ok()).unwrap();
    let new = client.decide_with("Use Postgres", json!({"supersedes": [old]}));
    client.call("forget", json!({"id": mistaken}));
    sync(&a);

    assert_eq!([sync(&b), sync(&b)], [(1, 0), (0, 0)]);
    b.broker(&["import", export.to_str().unwrap()]).ok();
    assert_eq!(sync(&b), (0, 0));
    assert_eq!(each(&b.desktop().context()["recentDecisions"], "id"), [new]);
    assert_eq!(lines(&a), lines(&b));
}

#[test]
fn a_copy_of_a_data_directory_is_just_another_machine() {
    let hub = Hub::new();
    let (original, copy) = (hub.machine(), Sandbox::new());
    original.desktop().decide("Synced before the copy");
    sync(&original);
    original.desktop().decide("Waiting at the copy");
    original.broker(&["stop"]).ok();
    copy_tree(&original.data, &copy.data);

    original.desktop().decide("On the original");
    copy.desktop().decide("On the copy");
    assert_eq!([sync(&original), sync(&copy), sync(&original)], [(0, 2), (1, 1), (1, 0)]);
    assert_eq!(lines(&original), lines(&copy));
}

#[test]
fn what_was_written_offline_waits_through_a_restart() {
    let hub = Hub::new();
    let machine = hub.machine();
    hub.set_reachable(&machine, false);
    machine.desktop().decide("Written on a train");
    assert_contains(&machine.broker(&["sync"]).failure(), "there is no repository");

    machine.kill_broker();
    assert!(holds(&machine, "Written on a train"));
    assert_eq!(machine.status()["sync"]["waiting"], 1);
    assert_contains(&last_error(&machine).unwrap(), "there is no repository");
    hub.set_reachable(&machine, true);
    assert_eq!((sync(&machine), last_error(&machine)), ((0, 1), None));
}

#[test]
fn a_remote_that_lost_entries_or_a_new_one_gets_them_all() {
    let (hub, other) = (Hub::new(), Hub::new());
    let machine = hub.machine();
    machine.desktop().decide("Keep me");
    sync(&machine);

    hub.edit(BRANCH, |clone| fs::remove_dir_all(clone.join("journal")).unwrap());
    assert_eq!(sync(&machine), (0, 1));
    hub.git(&["branch", "-D", BRANCH]);
    assert_eq!(sync(&machine), (0, 1));
    machine.broker(&["sync", "--remote", &other.url()]).ok();
    assert_contains(&other.history(), "Keep me");
}

#[test]
fn damage_to_our_own_repository_heals() {
    let hub = Hub::new();
    let machine = hub.machine();
    hub.add_file("first.jsonl", &decision("First", "2026-01-01T00:00:00Z").to_string());
    sync(&machine);
    let repository = machine.data.join("sync.git");

    fs::write(repository.join("refs/fetched.lock"), "").unwrap();
    hub.add_file("second.jsonl", &decision("Second", "2026-01-02T00:00:00Z").to_string());
    assert_eq!(sync(&machine), (1, 0));
    fs::remove_dir_all(repository.join("objects")).unwrap();
    machine.desktop().decide("Third");
    assert_eq!(sync(&machine), (0, 1));
}

#[cfg(unix)]
#[test]
fn a_push_that_is_overtaken_is_made_again_on_top() {
    let hub = Hub::new();
    let (a, b) = (hub.machine(), hub.machine());
    a.desktop().decide("From A");
    b.desktop().decide("From B");
    hub.let_overtake(&b);

    assert_eq!([sync(&a), sync(&b)], [(1, 1), (1, 0)]);
    assert_eq!((hub.commits(), hub.git(&["rev-list", "--merges", BRANCH])), (2, String::new()));
}
