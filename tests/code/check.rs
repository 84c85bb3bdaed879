//! `broker check`, at the terminal, before a commit, and in CI.

use serde_json::json;

use super::{Repo, write};
use crate::support::{Sandbox, assert_contains, each};

fn with_a_rule() -> (Repo, String) {
    let repo = Repo::new(&["Cargo.toml", "old.rs", "other.rs"]);
    let rule =
        json!({"files": ["Cargo.toml", "*.rs"], "alternatives": ["native-tls: needs OpenSSL"]});
    let id = repo.client().decide_with("Use rustls", rule);
    (repo, id)
}

#[test]
fn it_lists_what_governs_a_change_and_points_at_a_revived_option() {
    let (repo, rule) = with_a_rule();
    let left_behind = repo.decide("Keep the old parser", &["old.rs"]);
    let check = |args: &[&str]| {
        repo.broker(&[&["check", "--json"], args].concat()).json()["decisions"].take()
    };
    assert_eq!(check(&[]), json!([]));

    repo.git("checkout -qb topic");
    repo.commit("Cargo.toml");
    assert_eq!(
        check(&["--strict"]),
        json!([{"id": rule, "decision": "Use rustls", "files": ["Cargo.toml"]}])
    );
    assert_eq!(check(&["--base", "HEAD"]), json!([]));

    repo.git("rm -q old.rs");
    repo.git("commit -qm remove");
    write(&repo.root.join("src/net.rs"), "// TLS\nuse native_tls::TlsConnector;\n");
    let found = check(&["--base", "HEAD"]);
    assert_eq!(each(&found, "id"), [&rule, &left_behind]);
    assert_eq!(each(&found, "why"), ["rejected_option", "files_gone"]);
    assert_eq!(
        json!([found[0]["rejectedOption"]["file"], found[0]["rejectedOption"]["line"]]),
        json!(["src/net.rs", 2])
    );
    assert_eq!(repo.broker(&["check", "--strict"]).code, Some(1));

    // Editing a line that named the option already revives nothing.
    repo.commit("other.rs");
    write(&repo.root.join("src/net.rs"), "use native_tls::{Identity, TlsConnector};\n");
    assert_eq!(each(&check(&["--base", "HEAD"]), "why"), ["files_gone", ""]);
    assert_contains(&repo.broker(&["check", "--base", "nowhere"]).failure(), "is no commit");
}

#[test]
fn stored_text_is_no_markup_in_a_pull_request_comment() {
    let repo = Repo::new(&["a.rs"]);
    repo.decide("Ping @everyone\n# <img src=x> `a` [b](c)", &["a.rs"]);
    write(&repo.root.join("a.rs"), "changed");
    let comment = repo.broker(&["check", "--format", "markdown"]).ok();
    assert_contains(&comment, "- `` Ping @everyone # <img src=x> `a` [b](c) `` (");
}

#[cfg(unix)]
#[test]
fn looking_runs_no_program_of_the_repositorys_and_writes_nothing_there() {
    use crate::sync::hub::{files_under, script};

    let (repo, _) = with_a_rule();
    repo.decide("Keep the old parser", &["old.rs"]);
    let (program, trace) = (repo.sandbox.home.join("program"), repo.sandbox.home.join("ran"));
    script(&program, &format!("touch {}; cat", trace.display()));
    write(&repo.root.join(".gitattributes"), "* filter=own diff=own\n");
    for key in ["filter.own.clean", "diff.own.textconv", "diff.external", "core.fsmonitor"] {
        repo.git(&format!("config {key} {}", program.display()));
    }
    write(&repo.root.join("Cargo.toml"), "native-tls = \"1\"\n");
    std::fs::rename(repo.root.join("old.rs"), repo.root.join("new.rs")).unwrap();
    let before = files_under(&repo.root);
    assert_contains(&repo.broker(&["check"]).ok(), "rejected_option");
    assert!(!trace.exists() && files_under(&repo.root) == before);
}

#[cfg(unix)]
#[test]
fn the_documented_pre_commit_hook_stops_a_revived_option() {
    let (repo, _) = with_a_rule();
    let hook = format!("exec '{}' check --base HEAD --strict", crate::support::BROKER);
    crate::sync::hub::script(&repo.root.join(".git/hooks/pre-commit"), &hook);
    repo.commit("Cargo.toml");
    write(&repo.root.join("Cargo.toml"), "native-tls = \"1\"\n");
    let mut commit = repo.sandbox.command("git");
    commit.args(["-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-am", "tls"]);
    let refused = crate::support::Ran::of(commit.current_dir(&repo.root), b"").failure();
    assert_contains(&refused, "It turned down native-tls");
}

#[test]
fn the_documented_ci_step_works_in_a_fresh_clone_with_no_memory() {
    let (repo, _) = with_a_rule();
    repo.broker(&["export", "--format", "markdown", "--out", "docs/decisions"]).ok();
    repo.commit("other.rs");
    repo.git("checkout -qb topic");
    write(&repo.root.join("Cargo.toml"), "native-tls = \"1\"\n");
    repo.git("commit -qam tls");

    let runner = Sandbox::new();
    let clone = runner.directory("clone");
    runner.git(&clone, &["clone", "-q", repo.root.to_str().unwrap(), "."]);
    runner.git(&clone, &["checkout", "-q", "--detach"]);
    runner.broker_in(&clone, &["import", "docs/decisions", "--project", "."]).ok();
    let ran = runner
        .broker_in(&clone, &["check", "--base", "origin/main", "--format", "markdown", "--strict"]);
    assert_eq!(ran.code, Some(1));
    assert_contains(&ran.stdout, "**rejected option**: `Use rustls`");
}

#[test]
fn renaming_a_file_that_names_a_rejected_option_revives_nothing() {
    let repo = Repo::new(&[]);
    write(&repo.root.join("tls.rs"), "// Unlike native-tls, this needs no OpenSSL.\n");
    repo.commit("tls.rs");
    let more = json!({"files": ["tls.rs"], "alternatives": ["native-tls"]});
    repo.client().decide_with("Use rustls", more);
    repo.git("mv tls.rs secure.rs");
    assert_contains(&repo.broker(&["check", "--strict"]).ok(), "Use rustls");
}
