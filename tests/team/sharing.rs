//! Sharing a project, joining its team, taking entries back, and stopping.

use serde_json::json;

use super::crew::{PROJECT, Team, pair, shared_decision};
use crate::{
    support::{assert_contains, each, text, wait_until},
    sync::hub::{self, Hub},
};

#[test]
fn it_shows_what_will_leave_and_asks_first() {
    let team = Team::new();
    let author = team.member("Author");
    let mut code = author.code();
    code.decide("Keep tracks in SQLite");
    code.decide_with("Leave the job in May", json!({"private": true}));
    code.call("set_focus", json!({"topic": "storage"}));

    let shown = author.broker(&["share", "--remote", &author.url, "--dry-run"]).ok();
    assert_contains(&shown, "Leaves this machine: 1 decision.");
    assert_contains(&shown, "Keep tracks in SQLite");
    assert_contains(&shown, "1 focus, 1 decision.");
    assert_contains(&shown, "If the repository is public, so is this.");
    assert!(!shown.contains("May"), "{shown}");
    assert_contains(&author.broker(&["share", "--remote", &author.url]).failure(), "--yes");
    assert_eq!(team.objects(), "");
    assert_eq!(author.machine.status()["teams"], json!([]));

    assert_contains(&author.join(), "1 sent");
    let reviewer = team.member("Reviewer");
    assert_contains(&reviewer.join(), "This joins the team of trails");
    assert_eq!(reviewer.texts(), ["Keep tracks in SQLite"]);
}

#[test]
fn a_teammate_challenges_and_it_arrives_as_news_under_their_name() {
    let (_team, author, reviewer) = pair();
    let id = shared_decision(&author, &reviewer, "Keep tracks in SQLite");
    let mut listening = author.code();
    listening.context();

    assert_eq!(reviewer.code().entry(&id)["person"], "Author");
    reviewer.code().find("SQLite locks under two writers", json!({"challenges": id}));
    reviewer.sync();
    author.sync();

    let found = listening.call("search_context", json!({"query": "tracks"}));
    assert_contains(&found["news"].to_string(), "Reviewer");
    let own = listening.entry(&id);
    assert_eq!((text(&own["status"]), own.get("person")), ("challenged", None));
}

#[test]
fn two_who_supersede_one_decision_make_rivals() {
    let (_team, author, reviewer) = pair();
    let id = shared_decision(&author, &reviewer, "Keep tracks in files");
    author.code().decide_with("Keep tracks in SQLite", json!({"supersedes": id}));
    reviewer.code().decide_with("Keep tracks in Postgres", json!({"supersedes": id}));
    for member in [&author, &reviewer, &author] {
        member.sync();
    }
    for member in [&author, &reviewer] {
        let review = member.code().context()["needsReview"].take();
        assert_eq!(each(&review, "why"), ["rivals", "rivals"]);
    }
}

#[test]
fn corrections_travel_and_a_teammates_own_changes_stay_with_them() {
    let (team, author, reviewer) = pair();
    let id = shared_decision(&author, &reviewer, "Keep tracks in SQLight");
    author.broker(&["amend", &id, "--text", "Keep tracks in SQLite"]).ok();
    author.sync();
    reviewer.sync();
    let entry = reviewer.code().entry(&id);
    assert_eq!(
        (text(&entry["decision"]), &entry["amended"]),
        ("Keep tracks in SQLite", &json!(true))
    );

    let before = team.tip();
    for change in [&["amend", &id, "--text", "Mine"][..], &["forget", "--yes", &id]] {
        assert_contains(&reviewer.broker(change).stderr, "only your own copy");
    }
    assert_contains(&reviewer.broker(&["purge", "--yes", &id]).ok(), "only its author");
    reviewer.sync();
    assert_eq!(team.tip(), before);

    author.broker(&["amend", &id, "--text", "Keep tracks in SQLite 3"]).ok();
    author.sync();
    reviewer.sync();
    assert!(!reviewer.holds("SQLi") && !reviewer.holds("Mine"));
    assert_eq!(author.texts(), ["Keep tracks in SQLite 3"]);
}

#[test]
fn each_way_of_taking_an_entry_back_withdraws_it_and_says_how_far() {
    let (team, author, reviewer) = pair();
    let ways: [&[&str]; 5] = [
        &["amend", "ID", "--private"],
        &["amend", "ID", "--move-to", "elsewhere"],
        &["amend", "ID", "--pin", "everywhere"],
        &["forget", "--yes", "ID"],
        &["purge", "--yes", "ID"],
    ];
    for (number, way) in ways.into_iter().enumerate() {
        let marker = format!("marker{number}x");
        let id = shared_decision(&author, &reviewer, &format!("Use {marker}"));
        assert!(team.objects().contains(&marker) && reviewer.holds(&marker));
        let way: Vec<&str> =
            way.iter().map(|&word| if word == "ID" { &id } else { word }).collect();
        let ran = author.broker(&way);
        assert_contains(&format!("{}{}", ran.stdout, ran.stderr), "history");
        ran.ok();
        author.sync();
        reviewer.sync();
        assert!(!team.remote.history().contains(&marker), "{way:?}");
        assert_eq!(reviewer.traces(&marker).len(), 0, "{way:?}");
    }
}

#[test]
fn what_is_shared_again_comes_back_without_the_wording_it_had_meanwhile() {
    let (team, author, reviewer) = pair();
    let id = shared_decision(&author, &reviewer, "Use queues");
    author.broker(&["amend", &id, "--private", "--text", "Use queues, whatever they say"]).ok();
    author.sync();
    reviewer.sync();
    assert!(reviewer.texts().is_empty());
    author.broker(&["amend", &id, "--private=false", "--text", "Use one queue"]).ok();
    author.sync();
    reviewer.sync();
    assert_eq!(reviewer.texts(), ["Use one queue"]);
    assert!(!team.objects().contains("whatever"));
}

#[test]
fn what_was_filed_automatically_waits_for_a_person() {
    let (team, author, reviewer) = pair();
    let mut desktop = author.machine.desktop();
    let [first, _] = ["Tiles are cached", "Tiles are square"]
        .map(|decision| desktop.decide_with(decision, json!({"topic": "maps"})));
    author.code().call("set_focus", json!({"topic": "maps"}));
    author.sync();
    assert!(!team.objects().contains("Tiles"));
    let briefing = author.code().call("get_context", json!({}));
    assert_contains(&briefing["notes"].to_string(), "2 entries wait");

    let confirmed = author.code().call("amend", json!({"id": first, "private": false}));
    assert_contains(&confirmed["notes"].to_string(), "its team will get 1 entry");
    author.sync();
    reviewer.sync();
    assert_eq!(reviewer.texts(), ["Tiles are cached"]);

    assert_contains(&author.broker(&["share", "--confirm", "--yes"]).ok(), "Tiles are square");
    author.sync();
    assert_eq!(reviewer.sync(), (1, 0));
    assert!(author.code().call("get_context", json!({})).get("notes").is_none());
}

#[test]
fn an_adopted_project_waits_too_and_a_merge_says_that_it_shares() {
    let team = Team::new();
    let author = team.member("Author");
    author.machine.desktop().decide_with("Tiles are cached", json!({"project": PROJECT}));
    author.machine.desktop().decide_with("Maps are vectors", json!({"project": "maps"}));
    assert_contains(&author.join(), "1 of these was filed automatically");
    let merged = author.broker(&["project", "merge", "maps"]);
    assert_contains(&merged.stderr, "its team will get 1 entry");
    author.sync();
    assert!(team.lines().contains("vectors") && !team.objects().contains("Tiles"));

    assert_contains(&author.broker(&["project", "split", "maps"]).stderr, "withdraws 1 entry");
    author.sync();
    assert!(!team.remote.history().contains("vectors"));
}

#[test]
fn one_remote_carries_the_code_a_persons_memory_and_two_projects_apart() {
    let team = Team::new();
    let origin = team.origin.to_str().unwrap();
    let mut author =
        team.member_with("Author", &format!("[sync]\nremote = '{origin}'\nauto = false"));
    let mut reviewer = team.member("Reviewer");
    (author.url, reviewer.url) = (origin.into(), "origin".into());
    let main = || author.machine.git(&team.origin, &["rev-parse", "main"]);
    let before = main();

    let other = author.machine.repository("billing");
    author.machine.code(&other).decide("Bill monthly");
    author.code().decide("Keep tracks in SQLite");
    author.join();
    author
        .machine
        .broker_in(&other, &["share", "--remote", origin, "--yes", "--as", "billing"])
        .ok();
    author.sync();
    reviewer.join();

    assert_eq!(reviewer.texts(), ["Keep tracks in SQLite"]);
    assert!(!reviewer.holds("Bill"));
    assert_eq!(main(), before);
    assert_eq!(each(&author.machine.status()["teams"], "project").len(), 2);
}

#[test]
fn a_join_on_another_projects_remote_is_caught_before_anything_is_sent() {
    let team = Team::new();
    let author = team.member("Author");
    author.code().decide("Keep tracks in SQLite");
    author.join();
    let stranger = team.member("Stranger");
    let other = stranger.machine.repository("billing");
    stranger.machine.code(&other).decide("Bill monthly");

    let share = ["share", "--remote", &stranger.url, "--yes"];
    let refusal = stranger.machine.broker_in(&other, &share).failure();
    assert_contains(&refusal, "holds the memory of trails");
    assert!(!team.objects().contains("Bill") && !stranger.holds("SQLite"));

    stranger.machine.broker_in(&other, &[&share[..], &["--as", "billing"]].concat()).ok();
    author.sync();
    assert!(team.objects().contains("Bill") && !author.holds("Bill"));
}

#[test]
fn a_machine_that_is_behind_does_not_bring_back_what_the_other_withdrew() {
    let (team, own) = (Team::new(), Hub::new());
    let (laptop, desk) = (team.member_on("Author", &own), team.member_on("Author", &own));
    let id = laptop.code().decide("Use marker7x");
    laptop.join();
    desk.join();
    assert_eq!(desk.entries()[&id]["person"], "Author");
    laptop.sync();
    desk.sync();
    assert_eq!(desk.entries()[&id].get("person"), None);

    laptop.cut_off(&[&own.url()]);
    laptop.broker(&["purge", "--yes", &id]).failure();
    desk.sync();
    assert!(!team.remote.history().contains("marker7x"));
    assert_contains(&desk.team_status()["notes"].to_string(), "another machine of yours");

    laptop.cut_off(&[]);
    laptop.sync();
    desk.sync();
    assert_eq!(desk.team_status()["notes"], json!([]));
    assert_eq!(desk.traces("marker7x").len(), 0);
}

#[test]
fn it_syncs_in_the_background_while_another_remote_fails() {
    let team = Team::new();
    let settings = "[sync]\nremote = 'nowhere.git'\nfetch_seconds = 1\n";
    let (author, reviewer) =
        (team.member_with("Author", settings), team.member_with("Reviewer", settings));
    author.join();
    reviewer.join();
    let (mut writing, mut reading) = (author.code(), reviewer.code());
    reading.context();
    writing.decide("Keep tracks in SQLite");
    wait_until("it has arrived", || !reading.search("tracks").is_empty());

    let ran = author.broker(&["sync"]);
    assert_contains(&ran.stdout, "Synced with the team of trails");
    assert_contains(&ran.failure(), "nowhere.git");
}

#[test]
fn a_failing_team_is_named_by_briefings_status_and_doctor() {
    let (_team, author, _) = pair();
    author.cut_off(&[&author.url]);
    assert_contains(&author.broker(&["sync"]).failure(), "cannot sync with the team of trails");
    let briefing = author.code().call("get_context", json!({}));
    assert_contains(&briefing["notes"].to_string(), "teammates' entries may be missing");
    assert_contains(&author.broker(&["status"]).ok(), "Team      trails on ");
    assert_contains(&author.broker(&["doctor"]).stdout, "the last round for trails");
}

#[cfg(unix)]
#[test]
fn read_only_access_works_and_says_so() {
    let (team, author, reviewer) = pair();
    shared_decision(&author, &reviewer, "Keep tracks in SQLite");
    let hook = team.remote.path.join("hooks/pre-receive");
    hub::script(&hook, "exit 1");
    let guest = team.member("Guest");
    guest.code().decide("Add a dark theme");
    assert_contains(&guest.join(), "read-only: 1 entry received, 0 sent");
    assert_eq!(guest.team_status()["waiting"], 1);

    std::fs::remove_file(hook).unwrap();
    assert_eq!(guest.sync(), (0, 1));
    assert_eq!(guest.team_status()["readOnly"], false);
}

#[test]
fn stopping_loses_nothing_and_sharing_again_catches_up() {
    let (team, author, reviewer) = pair();
    shared_decision(&author, &reviewer, "First");
    reviewer.code().decide("Second");
    assert_contains(&reviewer.broker(&["share", "--stop"]).ok(), "no longer shared");
    assert_contains(&reviewer.broker(&["share", "--stop"]).failure(), "is not shared");
    reviewer.code().decide("Third");
    author.code().decide("Fourth");
    author.sync();
    assert_contains(&reviewer.broker(&["sync"]).failure(), "no remote is set");
    assert_eq!(reviewer.texts(), ["First", "Second", "Third"]);
    assert!(!team.objects().contains("Third"));

    reviewer.join();
    author.sync();
    assert_eq!(author.texts(), ["First", "Fourth", "Second", "Third"]);
    assert_eq!(reviewer.texts(), author.texts());
}

#[test]
fn ci_joins_and_checks_a_change_against_the_teams_decisions() {
    let team = Team::new();
    let author = team.joined("Author");
    let about = json!({"alternatives": ["native-tls"], "files": ["Cargo.toml"]});
    author.code().decide_with("Use rustls", about);
    author.sync();

    let (ci, tip) = (team.member("CI"), team.tip());
    std::fs::write(ci.checkout.join("Cargo.toml"), "native-tls = \"0.2\"\n").unwrap();
    ci.join();
    let checked =
        ci.broker(&["check", "--base", "origin/main", "--format", "markdown", "--strict"]);
    assert_contains(&checked.stdout, "Use rustls");
    assert_eq!((checked.code, team.tip()), (Some(1), tip));
}

#[test]
fn teammates_who_import_the_same_records_hold_one_copy_and_come_to_rest() {
    let (team, author, reviewer) = pair();
    for member in [&author, &reviewer] {
        hub::copy_tree(&crate::support::fixture("import/adr"), &member.checkout.join("adr"));
        member.machine.git(&member.checkout, &["add", "."]);
        member.broker(&["import", "adr", "--project", PROJECT]).ok();
        member.sync();
    }
    let tip = team.tip();
    assert_eq!((author.sync(), reviewer.sync(), team.tip()), ((0, 0), (0, 0), tip));
    assert_eq!(author.texts(), reviewer.texts());
    assert_eq!(reviewer.team_status()["notes"], json!([]));
    assert_eq!(team.joined("Newcomer").texts(), author.texts());
}

#[test]
fn an_export_that_is_imported_again_neither_travels_nor_displaces_a_teammates_entry() {
    let (team, author, reviewer) = pair();
    let id = shared_decision(&author, &reviewer, "Keep tracks in SQLite");
    author.code().decide_with("Leave the job in May", json!({"private": true}));
    let folder = author.machine.directory("records");
    let folder = folder.to_str().unwrap();
    author.broker(&["export", "--format", "markdown", "--out", folder]).ok();

    let (late, tip) = (team.member("Newcomer"), team.tip());
    for member in [&reviewer, &late] {
        member.broker(&["import", folder, "--project", "."]).ok();
        member.join();
    }
    assert_eq!(team.tip(), tip);
    assert_eq!(reviewer.entries()[&id]["person"], "Author");
}

#[test]
fn the_topic_of_a_purged_focus_stays_behind_and_a_chosen_one_goes() {
    let team = Team::new();
    let author = team.member("Author");
    let mut code = author.code();
    code.decide_with("Keep tracks in SQLite", json!({"topic": "storage"}));
    code.call("set_focus", json!({"topic": "layoffs"}));
    code.decide("Use one queue");
    let focus = author.log().into_iter().find(|entry| entry["kind"] == "focus").unwrap();
    author.broker(&["purge", "--yes", text(&focus["id"])]).ok();
    author.join();
    assert!(team.lines().contains("storage") && !team.objects().contains("layoffs"));
}
