//! Purged text leaves every copy that we keep, and does not come back.

use std::{fs, path::PathBuf};

use serde_json::json;

use crate::{
    support::{Sandbox, assert_contains, each, text, wait_until},
    sync::hub::{BRANCH, Hub, holds, lines, sync, traces},
};

const SECRET: &str = "marmalade-4471-skies";
const NOWHERE: [PathBuf; 0] = [];

fn leak(machine: &Sandbox) -> String {
    machine.desktop().decide(&format!("The vault opens with {SECRET}"))
}

#[track_caller]
fn purge(machine: &Sandbox, id: &str) -> String {
    machine.broker(&["purge", "--yes", id]).ok()
}

#[test]
fn without_a_remote_the_text_leaves_the_store_and_the_journal_and_links_still_hold() {
    let machine = Sandbox::new();
    let mut client = machine.desktop();
    let old = client.decide("Use a padlock");
    let id = client.decide_with(&format!("Use {SECRET}"), json!({"supersedes": [old]}));
    let kept = client.decide("Paint the door");
    wait_until("the journal has it", || traces(&machine, SECRET).len() == 2);

    assert_contains(&machine.broker(&["purge", &id]).failure(), "--yes");
    assert_contains(&machine.broker(&["purge", "--yes", &id, "zzzzzz"]).failure(), "zzzzzz");
    assert!(holds(&machine, SECRET));
    machine.broker(&["view", "--out", machine.data.join("view.html").to_str().unwrap()]).ok();
    assert_contains(&purge(&machine, &id), "rotate");

    assert_eq!(traces(&machine, SECRET), NOWHERE);
    assert!(client.search(SECRET).is_empty());
    assert_eq!(each(&client.context()["recentDecisions"], "id"), [kept]);
    assert_eq!(client.entry(&old)["status"], "superseded");
}

#[test]
fn the_text_leaves_the_remotes_history_and_every_machine_and_no_stale_one_returns_it() {
    let hub = Hub::new();
    let (a, b, stale) = (hub.machine(), hub.machine(), hub.machine());
    let id = leak(&a);
    a.desktop().decide("In the same file");
    for machine in [&a, &b, &stale] {
        sync(machine);
    }
    let export = stale.home.join("export.jsonl");
    fs::write(&export, stale.broker(&["export"]).ok()).unwrap();
    b.desktop().decide("Pushed before the purge");
    sync(&b);
    stale.desktop().decide("Written while away");
    assert!(traces(&b, SECRET).contains(&b.data.join("sync.git")));

    purge(&a, &id);
    assert_eq!(traces(&a, SECRET), NOWHERE);
    for machine in [&stale, &b] {
        sync(machine);
        assert_eq!(traces(machine, SECRET), NOWHERE);
    }
    stale.broker(&["import", export.to_str().unwrap()]).ok();
    sync(&stale);
    sync(&a);

    assert!(!hub.history().contains(SECRET) && !holds(&stale, SECRET));
    assert!(lines(&a) == lines(&b) && lines(&a) == lines(&stale));
    let newcomer = hub.machine();
    assert_eq!(sync(&newcomer), (3, 0));
}

#[test]
fn a_purge_made_offline_is_finished_by_the_next_sync() {
    let hub = Hub::new();
    let machine = hub.machine();
    let id = leak(&machine);
    sync(&machine);
    hub.set_reachable(&machine, false);
    let error = machine.broker(&["purge", "--yes", &id]).failure();
    assert_contains(&error, "until a sync succeeds");
    assert_eq!(traces(&machine, SECRET), NOWHERE);

    machine.kill_broker();
    hub.set_reachable(&machine, true);
    sync(&machine);
    assert_eq!(traces(&machine, SECRET), NOWHERE);
    assert!(!hub.history().contains(SECRET));
}

#[test]
fn text_that_returns_with_a_restored_remote_is_purged_again() {
    let hub = Hub::new();
    let machine = hub.machine();
    let id = leak(&machine);
    sync(&machine);
    let backup = hub.git(&["rev-parse", BRANCH]);
    let line = lines(&machine).pop_first().unwrap();
    purge(&machine, &id);

    hub.git(&["branch", "--force", BRANCH, backup.trim()]);
    hub.add_file("cut.jsonl", &line[..line.len() - 5]);
    sync(&machine);
    assert!(!hub.history().contains(SECRET));
    assert_eq!(traces(&machine, SECRET), NOWHERE);
}

#[cfg(unix)]
#[test]
fn what_another_machine_pushes_during_a_purge_survives() {
    let hub = Hub::new();
    let (a, b) = (hub.machine(), hub.machine());
    let id = leak(&a);
    sync(&a);
    b.desktop().decide("Pushed in the middle");
    hub.let_overtake(&b);
    purge(&a, &id);
    assert!(hub.history().contains("Pushed in the middle") && !hub.history().contains(SECRET));
}

#[test]
fn a_protected_history_is_reported_and_holds_nothing_up() {
    let hub = Hub::new();
    let (a, b) = (hub.machine(), hub.machine());
    let id = leak(&a);
    sync(&a);
    sync(&b);
    hub.git(&["config", "receive.denyNonFastForwards", "true"]);
    a.desktop().decide("Still travels");

    assert_contains(&a.broker(&["purge", "--yes", &id]).failure(), "Allow force pushes");
    assert_contains(&a.status()["sync"]["notes"].to_string(), "still in the remote's history");
    assert_contains(&b.broker(&["sync"]).failure(), "Allow force pushes");
    assert!(holds(&b, "Still travels") && !holds(&b, SECRET) && hub.history().contains(SECRET));

    hub.git(&["config", "receive.denyNonFastForwards", "false"]);
    sync(&a);
    sync(&b);
    assert!(!hub.history().contains(SECRET));
    assert_eq!([traces(&a, SECRET), traces(&b, SECRET)], [NOWHERE; 2]);
    assert_eq!(a.status()["sync"]["notes"], json!([]));
}

#[test]
fn any_machine_learns_from_the_branch_that_the_history_is_still_to_be_replaced() {
    let hub = Hub::new();
    let (a, b) = (hub.machine(), hub.machine());
    let id = leak(&a);
    sync(&a);
    hub.git(&["config", "receive.denyNonFastForwards", "true"]);
    let is_refused = |machine: &Sandbox, args: &[&str]| {
        assert_contains(&machine.broker(args).failure(), "Allow force pushes");
    };
    is_refused(&a, &["purge", "--yes", &id]);

    is_refused(&b, &["sync"]);
    is_refused(&b, &["purge", "--yes", &id]);
    a.broker(&["sync", "--remote", &format!("{}-typo", hub.url())]).failure();
    is_refused(&a, &["sync", "--remote", &hub.url()]);
    a.broker(&["stop"]).ok();
    fs::remove_file(a.data.join("store.redb")).unwrap();
    is_refused(&a, &["purge", "--yes", &id]);

    hub.git(&["config", "receive.denyNonFastForwards", "false"]);
    sync(&b);
    assert!(!hub.history().contains(SECRET));
    hub.git(&["config", "receive.denyNonFastForwards", "true"]);
    sync(&a);
    assert_eq!(a.status()["sync"]["notes"], json!([]));
}

#[test]
fn a_forgotten_entry_can_be_purged_and_the_copies_that_remain_are_named() {
    let machine = Sandbox::new();
    let id = leak(&machine);
    let mut client = machine.desktop();
    let quoting = client.find(&format!("I tried `{SECRET}`, and it works"), json!({}));
    client.decide("The vault is blue");
    client.call("forget", json!({"id": id}));
    machine.broker(&["stop"]).ok();
    fs::write(machine.data.join("store.redb"), "no store").unwrap();

    let purged = machine.broker(&["purge", "--yes", "--json", &id]).json();
    assert_eq!((&purged["purged"], &purged["quotedBy"]), (&json!([id]), &json!([quoting])));
    assert_contains(text(&purged["remainingFiles"][0]), "store.damaged-");
}

#[test]
fn a_handoff_takes_its_questions_along_unless_they_are_spared() {
    let machine = Sandbox::new();
    let mut client = machine.desktop();
    let mut hand_off = |question: &str| {
        let arguments = json!({"summary": "Over", "open_questions": [question]});
        client.call("bridge_conversation", arguments)
    };
    let (first, second) = (hand_off("Is this one private?"), hand_off("Is this one useful?"));

    purge(&machine, text(&first["bridge"]["id"]));
    let spare = ["purge", "--yes", "--json", "--keep-questions", text(&second["bridge"]["id"])];
    assert_eq!(machine.broker(&spare).json()["quotedBy"], json!([second["questions"][0]["id"]]));
    assert!(!holds(&machine, "private") && holds(&machine, "useful"));
}

#[test]
fn a_purge_from_another_machine_names_the_files_that_were_set_aside_here() {
    let hub = Hub::new();
    let (a, b) = (hub.machine(), hub.machine());
    let id = leak(&a);
    sync(&a);
    sync(&b);
    b.broker(&["stop"]).ok();
    fs::write(b.data.join("store.redb"), format!("no store, but {SECRET}")).unwrap();
    sync(&b);
    assert_eq!(b.status()["sync"]["notes"], json!([]));

    purge(&a, &id);
    sync(&b);
    let [kept] = &traces(&b, SECRET)[..] else { panic!("one file") };
    assert_contains(text(&b.status()["sync"]["notes"][0]), kept.to_str().unwrap());
    fs::remove_file(kept).unwrap();
    assert_eq!(b.status()["sync"]["notes"], json!([]));
}

#[test]
fn a_remote_that_is_no_longer_set_is_named() {
    let hub = Hub::new();
    let machine = hub.machine();
    let id = leak(&machine);
    sync(&machine);
    machine.configure("");
    assert_contains(&purge(&machine, &id), &format!("the earlier remote {}", hub.url()));
}
