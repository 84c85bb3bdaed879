//! A withdrawal reaches the team, whatever has become of the branch or of the sharing.

use super::crew::{PROJECT, Team, pair, shared_decision};
use crate::{
    support::{assert_contains, fixture, text},
    sync::hub::{self, Hub},
};

#[test]
fn it_arrives_after_the_branch_was_deleted() {
    let (team, author, reviewer) = pair();
    let id = shared_decision(&author, &reviewer, "Use marker1x");
    team.remote.git(&["branch", "-D", &team.branch()]);
    author.broker(&["purge", "--yes", &id]).ok();
    reviewer.sync();
    assert!(!reviewer.holds("marker1x"));
}

#[test]
fn it_reaches_both_remotes_when_the_team_moves() {
    let (team, mut author, mut reviewer) = pair();
    let id = shared_decision(&author, &reviewer, "Use marker1x");
    author.broker(&["amend", &id, "--private"]).ok();
    let new = Hub::new();
    for member in [&mut author, &mut reviewer] {
        member.url = new.url();
        member.join();
    }
    assert!(!team.remote.history().contains("marker1x") && !reviewer.holds("marker1x"));
}

#[test]
fn it_outlasts_a_stop_while_offline_and_nothing_else_is_sent() {
    let (team, author, reviewer) = pair();
    let id = shared_decision(&author, &reviewer, "Use marker1x");
    author.cut_off(&[&author.url]);
    author.broker(&["amend", &id, "--private"]).ok();
    assert_contains(&author.broker(&["share", "--stop"]).stderr, "1 entry could not be withdrawn");
    author.code().decide("Use marker2x");
    author.cut_off(&[]);
    author.sync();
    assert!(!team.remote.history().contains("marker"));
    assert_eq!(author.machine.status()["teams"], serde_json::json!([]));
}

#[test]
fn it_is_sent_by_the_machine_that_joined_when_another_stops_the_sharing() {
    let (team, own) = (Team::new(), Hub::new());
    let (laptop, desk) = (team.member_on("Author", &own), team.member_on("Author", &own));
    let id = laptop.code().decide("Use marker1x");
    laptop.join();
    laptop.sync();
    desk.sync();
    let purged = desk.broker(&["purge", "--yes", &id]).ok();
    assert_contains(&purged, "until a machine of yours that shares it syncs");
    desk.broker(&["share", "--stop"]).ok();
    desk.sync();
    laptop.sync();
    assert!(!team.remote.history().contains("marker1x"));
}

#[test]
fn what_the_own_remote_knows_to_be_private_is_never_sent() {
    let (team, own) = (Team::new(), Hub::new());
    let (laptop, desk) = (team.member_on("Author", &own), team.member_on("Author", &own));
    laptop.join();
    let id = desk.code().decide("Use marker1x");
    desk.sync();
    laptop.cut_off(&[&laptop.url]);
    laptop.broker(&["sync"]).failure();
    desk.broker(&["amend", &id, "--private"]).ok();
    desk.sync();
    laptop.cut_off(&[]);
    laptop.sync();
    assert!(!team.objects().contains("marker1x"));
}

#[test]
fn an_imported_record_is_withdrawn_by_who_sent_it_under_any_name_and_by_nobody_else() {
    let (team, mut author, reviewer) = pair();
    for member in [&author, &reviewer] {
        hub::copy_tree(&fixture("import/adr"), &member.checkout.join("adr"));
        member.machine.git(&member.checkout, &["add", "."]);
        member.broker(&["import", "adr", "--project", PROJECT]).ok();
        member.sync();
    }
    let record = author.log().into_iter().find(|entry| entry["status"] == "standing").unwrap();
    let (purge, words) = (["purge", "--yes", text(&record["id"])], text(&record["text"]));
    assert_contains(&reviewer.broker(&purge).ok(), "only its author can withdraw it");
    assert_contains(&team.lines(), words);

    author.person = "Author, renamed".into();
    author.configure_git("");
    author.join();
    assert_contains(&author.broker(&purge).ok(), "history included");
    assert!(!team.lines().contains(&format!("\"text\":\"{words}\"")));
}
