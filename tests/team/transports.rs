//! A team's remote behind real servers on loopback.

use std::path::PathBuf;

use super::{
    crew::{Member, Team},
    servers::Server,
};
use crate::support::assert_contains;

const SECRET: &str = "<to be purged>";

#[test]
fn over_http() {
    let team = Team::new();
    a_purge_replaces_the_history(&team, &writable_http(&team));
}

#[test]
fn over_http_without_force_pushes() {
    let team = Team::new();
    a_purge_clears_the_files_and_says_that_the_history_stays(&team, &writable_http(&team));
}

#[test]
#[ignore = "needs OpenSSH's server, which .ci/run installs"]
fn over_ssh() {
    let team = Team::new();
    a_purge_replaces_the_history(&team, &Server::ssh(&team.remote.path));
}

#[test]
#[ignore = "needs OpenSSH's server, which .ci/run installs"]
fn over_ssh_without_force_pushes() {
    let team = Team::new();
    a_purge_clears_the_files_and_says_that_the_history_stays(
        &team,
        &Server::ssh(&team.remote.path),
    );
}

#[test]
fn a_reader_without_the_right_to_push_receives_and_is_told() {
    let team = Team::new();
    let author = team.joined("author");
    author.code().decide("Use CSV");
    author.sync();
    let server = Server::http(&team.remote.path);
    let reader = member(&team, &server, "reader");
    reader.code().decide("Quote every field");
    let tip = team.tip();
    reader.join();
    assert_eq!(reader.texts(), ["Quote every field", "Use CSV"]);
    assert_eq!(team.tip(), tip);

    author.code().decide("End lines with LF");
    author.sync();
    assert_eq!(reader.sync(), (1, 0));
    let status = reader.team_status();
    assert!(status["readOnly"] == true && status["lastError"].is_null(), "{status}");
    assert_eq!(status["waiting"], 1);

    team.remote.git(&["config", "http.receivepack", "true"]);
    assert_eq!(reader.sync(), (0, 1));
    assert_eq!(reader.team_status()["readOnly"], false);
    author.sync();
    assert_eq!(author.texts(), reader.texts());
}

fn writable_http(team: &Team) -> Server {
    team.remote.git(&["config", "http.receivepack", "true"]);
    Server::http(&team.remote.path)
}

fn member(team: &Team, server: &Server, person: &str) -> Member {
    let member = Member { url: server.url.clone(), ..team.member(person) };
    member.configure_git(&server.git_configuration);
    member
}

/// Gives the author, the reviewer, and the id of an entry with [`SECRET`] that both hold.
fn share_join_and_correct(team: &Team, server: &Server) -> (Member, Member, String) {
    let [author, reviewer] = ["author", "reviewer"].map(|person| member(team, server, person));
    let [decision, secret] = ["Use CVS", SECRET].map(|words| author.code().decide(words));
    author.join();
    reviewer.join();
    assert_eq!(reviewer.texts(), [SECRET, "Use CVS"]);

    author.broker(&["amend", &decision, "--text", "Use CSV"]).ok();
    reviewer.code().decide("Quote every field");
    for member in [&author, &reviewer, &author] {
        member.sync();
    }
    for member in [&author, &reviewer] {
        assert_eq!(member.texts(), [SECRET, "Quote every field", "Use CSV"]);
        assert_a_quiet_round_is_one_call(server, member);
    }
    assert_eq!(reviewer.entries()[&decision]["person"], "author");
    (author, reviewer, secret)
}

#[track_caller]
fn assert_a_quiet_round_is_one_call(server: &Server, member: &Member) {
    assert_eq!(server.calls_during(|| assert_eq!(member.sync(), (0, 0))), 1);
}

fn a_purge_replaces_the_history(team: &Team, server: &Server) {
    let (author, reviewer, secret) = share_join_and_correct(team, server);
    author.broker(&["purge", "--yes", &secret]).ok();
    reviewer.sync();
    assert!(!team.remote.history().contains(SECRET));
    for member in [author, reviewer] {
        assert_eq!(member.texts(), ["Quote every field", "Use CSV"]);
        assert_a_quiet_round_is_one_call(server, &member);
        assert_eq!(member.traces(SECRET), [] as [PathBuf; 0]);
    }
}

fn a_purge_clears_the_files_and_says_that_the_history_stays(team: &Team, server: &Server) {
    team.refuse_force_pushes();
    let (author, reviewer, secret) = share_join_and_correct(team, server);
    assert_contains(&author.broker(&["purge", "--yes", &secret]).failure(), "history");
    assert!(!team.lines().contains(SECRET));
    assert!(team.remote.history().contains(SECRET));

    reviewer.code().decide("End lines with LF");
    reviewer.sync();
    let synced = author.broker(&["sync", "--json"]).json();
    assert_contains(&synced["teams"][0]["notes"].to_string(), "history");
    for member in [&author, &reviewer] {
        assert_eq!(member.texts(), ["End lines with LF", "Quote every field", "Use CSV"]);
        let mut traces = member.traces(SECRET);
        traces.retain(|path| !path.ends_with("cache.git"));
        assert_eq!(traces, [] as [PathBuf; 0]);
    }

    team.remote.git(&["config", "receive.denyNonFastForwards", "false"]);
    author.sync();
    reviewer.sync();
    assert!(!team.remote.history().contains(SECRET));
    for member in [author, reviewer] {
        assert_eq!(member.traces(SECRET), [] as [PathBuf; 0]);
    }
}
