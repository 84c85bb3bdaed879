//! Which checkouts are one project, and how a join is undone.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::json;

use crate::support::{Client, Ran, Sandbox, assert_contains, each};

const STARTER: &str = "https://example.com/kits/starter";

fn clone_of(sandbox: &Sandbox, name: &str, url: &str) -> PathBuf {
    let path = sandbox.repository(name);
    sandbox.git(&path, &["remote", "add", "origin", url]);
    path
}

fn give_own_remote(sandbox: &Sandbox, path: &Path, name: &str) {
    sandbox.git(path, &["remote", "set-url", "origin", &format!("https://example.com/me/{name}")]);
}

/// Sorted.
fn decisions(sandbox: &Sandbox, directory: &Path) -> Vec<String> {
    let context = sandbox.code(directory).context();
    let found = each(&context["recentDecisions"], "decision");
    let mut found: Vec<String> = found.into_iter().map(str::to_owned).collect();
    found.sort();
    found
}

#[test]
fn clones_of_one_starter_part_and_each_keeps_what_it_wrote() {
    let sandbox = Sandbox::new();
    let all = ["shop", "blog"].map(|name| (name, clone_of(&sandbox, name, STARTER)));
    for (name, path) in &all {
        sandbox.code(path).decide(&format!("{name} early"));
    }
    for (name, path) in &all {
        give_own_remote(&sandbox, path, name);
        sandbox.code(path).decide(&format!("{name} late"));
    }
    give_own_remote(&sandbox, &all[1].1, "journal");
    for (name, path) in &all {
        assert_eq!(decisions(&sandbox, path), [format!("{name} early"), format!("{name} late")]);
    }
}

#[test]
fn clones_that_follow_a_repository_to_its_new_remote_stay_one_project() {
    let sandbox = Sandbox::new();
    let all = ["one", "two"].map(|name| (name, clone_of(&sandbox, name, STARTER)));
    for (name, path) in &all {
        sandbox.code(path).decide(name);
    }
    for (_, path) in &all {
        give_own_remote(&sandbox, path, "renamed");
        sandbox.code(path).call("set_focus", json!({"topic": "moving"}));
        assert_eq!(decisions(&sandbox, path), ["one", "two"]);
    }
}

#[test]
fn a_split_undoes_one_merge_and_entries_follow_their_checkout_or_name() {
    let sandbox = Sandbox::new();
    let [shop, store, blog] = ["shop", "store", "blog"].map(|name| sandbox.repository(name));
    for (path, text) in [(&shop, "A"), (&store, "B"), (&blog, "C")] {
        sandbox.code(path).decide(text);
    }
    sandbox.broker(&["project", "merge", "store", "shop"]).ok();
    sandbox.broker(&["project", "merge", "blog", "shop"]).ok();
    sandbox.code(&store).decide("D");
    sandbox.desktop().decide_with("E", json!({"project": "store"}));
    sandbox.desktop().decide_with("F", json!({"project": "shop"}));

    for _ in 0..2 {
        let said = sandbox.broker(&["project", "split", "store"]).ok();
        assert_contains(&said, "store is a project of its own again, with 3 entries");
        assert_eq!(decisions(&sandbox, &store), ["B", "D", "E"]);
        assert_eq!(decisions(&sandbox, &shop), ["A", "C", "F"]);
        assert_contains(&sandbox.broker(&["project", "split", "store"]).failure(), "none to undo");
        sandbox.broker(&["project", "merge", "store", "shop"]).ok();
        assert_eq!(decisions(&sandbox, &store).len(), 6);
    }
}

#[test]
fn an_automatic_join_does_not_come_back_after_a_split() {
    let sandbox = Sandbox::new();
    sandbox.desktop().decide_with("Planned", json!({"project": "shop"}));
    let shop = sandbox.repository("shop");
    sandbox.code(&shop).decide("Built");
    sandbox.broker_in(&shop, &["project", "split", "shop"]).ok();
    sandbox.code(&shop).decide("Later");
    assert_eq!(decisions(&sandbox, &shop), ["Built", "Later"]);

    // This join is split before any write has stored it.
    let blog = clone_of(&sandbox, "blog", STARTER);
    sandbox.code(&blog).decide("Of the starter");
    give_own_remote(&sandbox, &blog, "blog");
    sandbox.broker_in(&blog, &["project", "split", "starter"]).ok();
    give_own_remote(&sandbox, &blog, "journal");
    sandbox.code(&blog).decide("Own");
    assert_eq!(decisions(&sandbox, &blog), ["Own"]);
}

#[test]
#[cfg(unix)]
fn every_way_to_reach_a_repository_gives_one_project() {
    let sandbox = Sandbox::new();
    let ssh = sandbox.home.join(".ssh");
    let marker = sandbox.home.join("ran");
    fs::create_dir_all(ssh.join("hosts")).unwrap();
    let config = format!(
        "Include hosts/*\nMatch exec \"touch {}\"\n  HostName wrong.example\n\
         Host wor? !word\n  HostName=example.com\n",
        marker.display()
    );
    fs::write(ssh.join("config"), config).unwrap();
    fs::write(ssh.join("hosts/job"), "Host job\nHostName example.com\n").unwrap();
    let rewrite = |prefix| format!("[url \"https://example.com/\"]\ninsteadOf = {prefix}\n");
    fs::write(sandbox.home.join(".gitconfig"), rewrite("ex:") + "[include]\npath = more\n")
        .unwrap();
    fs::write(sandbox.home.join("more"), rewrite("inc:")).unwrap();

    let pairs = [
        ["git@ssh.dev.azure.com:v3/org/shop/api", "https://org@dev.azure.com/org/shop/_git/api"],
        ["https://example.com/scm/SHOP/web.git", "ssh://git@example.com:7999/shop/web.git"],
        ["git@work:acme/alias", "https://example.com/acme/alias"],
        ["https://example.com/acme/included", "git@job:acme/included"],
        ["ex:acme/short", "inc:acme/short"],
    ];
    for (n, [first, second]) in pairs.into_iter().enumerate() {
        sandbox.code(&clone_of(&sandbox, &format!("first{n}"), first)).decide(first);
        assert_eq!(
            decisions(&sandbox, &clone_of(&sandbox, &format!("second{n}"), second)),
            [first]
        );
    }
    assert!(!marker.exists());
}

#[test]
fn a_reftable_repository_gives_its_real_branch() {
    let sandbox = Sandbox::new();
    let path = sandbox.directory("shop");
    let mut init = sandbox.command("git");
    init.args(["init", "-q", "-b", "fix", "--ref-format=reftable"]).current_dir(&path);
    if Ran::of(&mut init, b"").code != Some(0) {
        eprintln!("skipped: reftables need git 2.45");
        return;
    }
    let mut code = sandbox.code(&path);
    let id = code.decide("On a branch");
    assert_eq!(code.entry(&id)["gitBranch"], "fix");
}

#[test]
fn a_home_that_was_not_expanded_is_refused_and_creates_nothing() {
    let sandbox = Sandbox::new();
    let shop = sandbox.directory("shop");
    for home in ["${HOME}/x", "$HOME/x", "%USERPROFILE%/x", "~someone/x", "x/~/y", "~/x-$USER"] {
        let mut shim = sandbox.shim_command();
        shim.env(protocol::HOME_VARIABLE, home).current_dir(&shop);
        let refusal =
            Client::start(&mut shim, "any").refusal("log_question", json!({"question": "?"}));
        assert_contains(&refusal, "was not expanded");
        let mut log = sandbox.broker_command(&["log"]);
        log.env(protocol::HOME_VARIABLE, home).current_dir(&shop);
        assert_contains(&Ran::of(&mut log, b"").failure(), "was not expanded");
    }
    assert_eq!(fs::read_dir(&shop).unwrap().count(), 0);
}
