//! Entries follow their files, and a decision whose files are gone needs review.

use std::fs;

use serde_json::{Value, json};

use super::{Repo, write};
use crate::support::{assert_contains, each, wait_until};

#[test]
fn entries_follow_a_file_through_renames_before_and_after_they_are_committed() {
    let repo = Repo::new(&["src/db.rs", "src/other.rs"]);
    let id = repo.decide("Pool connections", &["src/db.rs"]);
    let is_found_at = |name: &str| {
        assert_eq!(repo.entry(&id)["files"], json!([name]));
        assert_contains(&repo.recall(name), "Pool connections");
        for file in [name, "src/db.rs"] {
            assert_eq!(
                each(&repo.broker(&["log", "--json", "--file", file]).json()["entries"], "id"),
                [&id]
            );
        }
        assert_eq!(repo.context()["needsReview"], json!([]));
    };
    fs::rename(repo.root.join("src/db.rs"), repo.root.join("src/pool.rs")).unwrap();
    is_found_at("src/pool.rs");
    repo.git("add -A");
    is_found_at("src/pool.rs");
    repo.commit("src/other.rs");
    repo.commit("src/pool.rs");
    repo.git("mv src lib");
    repo.git("commit -qm move");
    is_found_at("lib/pool.rs");
    repo.git("mv lib/pool.rs lib/store.rs");
    repo.broker(&["stop"]).ok();
    is_found_at("lib/store.rs");
}

#[test]
fn directories_and_globs_are_followed_too() {
    let repo = Repo::new(&["src/db/a.rs", "src/db/b.rs", "docs/a.md"]);
    let ids = ["src/db", "src/db/*.rs", "docs"]
        .map(|path| repo.decide(&format!("About {path}"), &[path]));
    assert_contains(&repo.recall("src/db/new.rs"), "About src/db/*.rs");
    repo.git("mv src/db src/store");
    repo.git("rm -rq docs");
    repo.git("commit -qm move");
    assert_eq!(repo.entry(&ids[0])["files"], json!(["src/store"]));
    assert_eq!(repo.entry(&ids[1])["files"], json!(["src/store/*.rs"]));
    assert_eq!(repo.entry(&ids[2])["why"], "files_gone");
    assert!(!repo.recall("src/store/notes.txt").contains("*.rs"));
}

#[test]
fn a_directory_is_followed_though_ignored_files_stay_behind() {
    let repo = Repo::new(&["shop/cart.py", "old/a.py"]);
    let [moved, reused] = ["shop", "old"].map(|path| repo.decide(path, &[path]));
    repo.git("mv shop store");
    repo.git("rm -rq old");
    repo.git("commit -qm move");
    write(&repo.root.join("shop/__pycache__/cart.pyc"), "");
    write(&repo.root.join("old/new.py"), "");
    assert_eq!(repo.entry(&moved)["files"], json!(["store"]));
    assert_eq!(repo.entry(&reused)["why"], Value::Null);
}

#[test]
fn a_file_that_was_renamed_within_a_squashed_branch_is_followed() {
    let repo = Repo::new(&["a.rs"]);
    repo.git("checkout -qb topic");
    repo.commit("draft.rs");
    let id = repo.decide("Retry twice", &["draft.rs"]);
    repo.git("mv draft.rs retry.rs");
    repo.git("commit -qm rename");
    for step in ["checkout -q main", "merge --squash topic", "commit -qm squash", "branch -D topic"]
    {
        repo.git(step);
    }
    assert_eq!(repo.entry(&id)["files"], json!(["retry.rs"]));
}

#[test]
fn a_renamed_files_findings_count_together() {
    let repo = Repo::new(&["db.rs"]);
    let mut client = repo.client();
    for finding in ["It leaks", "It blocks"] {
        client.find(finding, json!({"files": ["db.rs"]}));
    }
    repo.git("mv db.rs pool.rs");
    repo.git("commit -qm rename");
    client.find("It panics", json!({"files": ["pool.rs"]}));
    assert_eq!(each(&repo.context()["patterns"], "summary"), ["pool.rs has drawn 3 findings"]);
}

#[test]
fn a_decision_whose_files_are_all_gone_needs_review_until_someone_answers() {
    let repo = Repo::new(&["tls.rs", "net.rs"]);
    let ids = ["Use rustls", "Pin the roots", "Ban renegotiation"]
        .map(|text| repo.decide(text, &["tls.rs"]));
    let partly = repo.decide("Time out after a second", &["tls.rs", "net.rs"]);
    repo.git("rm -q tls.rs");
    assert_eq!(repo.entry(&ids[0])["goneIn"], Value::Null);
    assert_eq!(repo.entry(&ids[0])["why"], "files_gone");
    repo.git("commit -qm remove");
    let commit = repo.git("rev-parse --short=12 HEAD");
    repo.commit("net.rs");

    let context = repo.context();
    assert_eq!(each(&context["needsReview"], "why"), ["files_gone"; 3]);
    assert_eq!(each(&context["recentDecisions"], "goneIn"), [commit.as_str(); 4]);
    let partly = repo.entry(&partly);
    assert_eq!((&partly["filesGone"], &partly["why"]), (&json!(["tls.rs"]), &Value::Null));
    let start = json!({"hook_event_name": "SessionStart", "cwd": repo.root});
    assert_contains(
        &repo.sandbox.hook(&start).unwrap(),
        &format!("its files went in commit {commit}"),
    );
    // Desktop has no directory, and sees the project's checkout on this machine.
    for arguments in [json!({}), json!({"project": "shop"})] {
        let context = &repo.sandbox.desktop().call("get_context", arguments)["context"];
        assert_eq!(each(&context["needsReview"], "why"), ["files_gone"; 3]);
    }

    repo.sandbox.desktop().call("resolve", json!({"id": ids[0], "resolution": "Still true"}));
    repo.broker(&["amend", &ids[1], "--file", "net.rs"]).ok();
    repo.broker(&["resolve", &ids[2], "--retire", "Gone with TLS"]).ok();
    assert_eq!(repo.context()["needsReview"], json!([]));
}

fn delete_and_revert(repo: &Repo) {
    for step in ["rm -q src/db.rs", "commit -qm remove", "revert --no-edit HEAD"] {
        repo.git(step);
    }
}

#[test]
fn nothing_else_raises_an_alarm() {
    type Change = fn(&Repo);
    let changes: [(&str, Change); 7] = [
        ("an edit", |repo| repo.commit("src/db.rs")),
        ("a rewrite", |repo| write(&repo.root.join("src/db.rs"), "other")),
        ("a deletion that was reverted", |repo| {
            delete_and_revert(repo);
        }),
        ("an older commit", |repo| drop(repo.git("checkout -q HEAD~2"))),
        ("a sparse checkout", |repo| drop(repo.git("sparse-checkout set docs"))),
        ("a rewritten history", |repo| drop(repo.git("rebase -q --signoff --root"))),
        ("the middle of a rebase", |repo| {
            delete_and_revert(repo);
            let mut rebase = repo.sandbox.command("git");
            rebase.args(["rebase", "--exec", "false", "HEAD~2"]).current_dir(&repo.root);
            assert!(
                !rebase.output().unwrap().status.success() && !repo.root.join("src/db.rs").exists()
            );
        }),
    ];
    for (name, change) in changes {
        let repo = Repo::new(&["old.rs"]);
        repo.git("rm -q old.rs");
        repo.commit("src/db.rs");
        repo.decide("Pool connections", &["src/db.rs"]);
        repo.decide("Plan a cache", &["src/cache.rs"]);
        repo.decide("Bring it back", &["old.rs"]);
        change(&repo);
        let context = repo.context();
        assert_eq!(each(&context["recentDecisions"], "id").len(), 3, "{name}");
        assert!(!context.to_string().to_lowercase().contains("gone"), "{name}: {context}");
    }
}

#[cfg(unix)]
#[test]
fn without_git_entries_read_as_they_were_written() {
    let repo = Repo::new(&["db.rs"]);
    let mut shim = repo.sandbox.shim_command();
    shim.current_dir(&repo.root).env("PATH", repo.sandbox.directory("empty"));
    let mut client = crate::support::Client::start(&mut shim, "claude-code");
    client.decide_with("Pool connections", json!({"files": ["db.rs"]}));
    repo.git("rm -q db.rs");
    repo.git("commit -qm remove");
    let context = client.context();
    assert_eq!(context["recentDecisions"][0]["files"], json!(["db.rs"]));
    assert_eq!(context["needsReview"], json!([]));
}

#[test]
fn a_conversation_that_is_under_way_catches_up_by_itself() {
    let repo = Repo::new(&["db.rs"]);
    let mut client = repo.client();
    let id = client.decide_with("Pool connections", json!({"files": ["db.rs"]}));
    client.context();
    repo.git("mv db.rs pool.rs");
    wait_until("the rename is seen", || client.entry(&id)["files"] == json!(["pool.rs"]));
}

#[test]
fn a_conversation_in_a_package_is_briefed_on_that_package_first() {
    let repo =
        Repo::new(&["packages/web/package.json", "packages/web/src/a.ts", "packages/api/a.ts"]);
    repo.decide("Render on the server", &["packages/web/render.ts"]);
    repo.decide("Version every route", &["packages/api"]);
    repo.decide("Use one lock file", &[]);
    for (directory, first) in
        [("packages/web/src", "Render on"), ("packages/api", "Version every"), ("", "Use one")]
    {
        let start = json!({"hook_event_name": "SessionStart", "cwd": repo.root.join(directory)});
        let briefing = repo.sandbox.hook(&start).unwrap();
        assert_contains(briefing.lines().find(|line| line.starts_with("- [")).unwrap(), first);
    }
}

#[test]
fn a_briefing_for_files_holds_all_that_governs_them_and_nothing_else() {
    let repo = Repo::new(&["src/db.rs"]);
    let mut client = repo.client();
    let long = json!({"files": ["src/db.rs"], "reasoning": "why ".repeat(300)});
    let mut expected: Vec<_> =
        (0..20).map(|n| client.decide_with(&format!("Rule {n}"), long.clone())).collect();
    expected.extend(["src", "*.toml"].map(|path| repo.decide(path, &[path])));
    repo.decide("Elsewhere", &["web"]);
    expected.reverse();
    let result = client.call("get_context", json!({"files": "src/db.rs, Cargo.toml"}));
    assert_eq!(each(&result["context"]["recentDecisions"], "id"), expected);
}
