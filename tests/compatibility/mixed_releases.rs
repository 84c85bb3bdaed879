//! A machine that still runs release 1 shares a remote with one that runs this release.
//! `THINKING_PARTNER_TEST_RELEASE_1` names the folder with release 1's programs.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::{
    support::{Client, Ran, Sandbox, each},
    sync::hub::{BRANCH, Hub, sync, traces},
    team::crew::{Member, Team},
};

fn old_program(name: &str) -> PathBuf {
    let programs =
        std::env::var_os("THINKING_PARTNER_TEST_RELEASE_1").expect("the variable is set");
    Path::new(&programs).join(name)
}

fn old_broker(machine: &Sandbox, args: &[&str]) -> Ran {
    Ran::of(machine.command(old_program("broker")).args(args), b"")
}

/// A client of release 1's server, in the member's checkout.
fn old_code(member: &Member) -> Client {
    let mut server = member.machine.command(old_program("thinking-partner"));
    Client::start(server.current_dir(&member.checkout), "claude-code")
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

#[test]
#[ignore = "needs release 1's programs, which .ci/run builds"]
fn release_1_shows_no_teammates_entry_and_its_own_reach_the_team_through_a_newer_machine() {
    let (team, own) = (Team::new(), Hub::new());
    let [new, old] = [(); 2].map(|()| team.member_on("author", &own));
    let reviewer = team.joined("reviewer");
    let old_sync = || {
        let ran = old_broker(&old.machine, &["sync"]);
        assert!(ran.code == Some(0) && ran.stderr.is_empty(), "{ran:?}");
    };
    let id = old_code(&old).decide("Use CSV");
    old_sync();
    new.sync();
    new.join();
    reviewer.sync();
    assert_eq!(reviewer.entries()[&id]["person"], "author");

    reviewer.code().decide_with("Use Parquet", json!({"supersedes": [id]}));
    reviewer.sync();
    // The second round takes to the own remote what the first brought from the team's.
    new.sync();
    new.sync();
    old_sync();
    assert_eq!(new.texts(), ["Use CSV", "Use Parquet"]);
    let log = old_broker(&old.machine, &["log", "--json"]).json();
    assert_eq!(each(&log["entries"], "text"), ["Use CSV"]);
    assert!(!old_code(&old).context().to_string().contains("Parquet"));
    assert!(old_code(&old).search("Parquet").is_empty());

    // Release 1 alone fills the own remote again, and a third machine reads it.
    own.git(&["update-ref", "-d", &format!("refs/heads/{BRANCH}")]);
    old_sync();
    let third = team.member_on("author", &own);
    third.sync();
    assert_eq!(third.texts(), ["Use CSV", "Use Parquet"]);
    assert_eq!(third.log()[0]["person"], "reviewer");
}

#[test]
#[ignore = "needs release 1's programs, which .ci/run builds"]
fn withdrawals_pass_between_release_1_and_the_team() {
    let (team, own) = (Team::new(), Hub::new());
    let [new, old] = [(); 2].map(|()| team.member_on("author", &own));
    let reviewer = team.joined("reviewer");
    new.join();
    let sync_all = || {
        for _ in 0..3 {
            old_broker(&old.machine, &["sync"]).ok();
            new.sync();
            reviewer.sync();
        }
    };
    let (authors, reviewers) = (old_code(&old).decide("<old>"), reviewer.code().decide("<new>"));
    sync_all();
    assert_eq!(reviewer.texts(), ["<new>", "<old>"]);
    assert!(old_broker(&old.machine, &["export"]).ok().contains("<new>"));

    old_broker(&old.machine, &["purge", "--yes", &authors]).ok();
    reviewer.broker(&["purge", "--yes", &reviewers]).ok();
    sync_all();
    for words in ["<old>", "<new>"] {
        assert!(
            !team.remote.history().contains(words) && !own.history().contains(words),
            "{words}"
        );
        for member in [&new, &old, &reviewer] {
            assert_eq!(member.traces(words), [] as [PathBuf; 0], "{words}");
        }
    }
}
