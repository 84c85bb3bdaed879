//! Which project a write goes to, and what a read sees.

use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, assert_contains, each, text};

fn decisions_in(sandbox: &Sandbox, directory: &Path) -> Vec<String> {
    let context = sandbox.code(directory).context();
    each(&context["recentDecisions"], "decision").into_iter().map(str::to_owned).collect()
}

fn ask(client: &mut Client, mut more: Value) -> Value {
    more["question"] = json!("Where does this go?");
    client.call("log_question", more)
}

#[test]
fn a_repository_is_one_project_across_subdirectories_worktrees_and_clones() {
    let sandbox = Sandbox::new();
    let [main, clone] = ["one/api", "checkout"].map(|name| sandbox.repository(name));
    sandbox.git(&main, &["remote", "add", "origin", "git@example.com:me/api.git"]);
    sandbox.git(&clone, &["remote", "add", "upstream", "https://me:pw@example.com/me/api"]);
    let worktree = main.with_file_name("fix");
    sandbox.git(&main, &["worktree", "add", "-q", worktree.to_str().unwrap()]);
    let file = worktree.join("src/db.rs");
    let result = sandbox.code(&worktree).call(
        "log_design_decision",
        json!({"decision": "Shared", "reasoning": "r", "files": [file]}),
    );
    assert_eq!(
        (&result["project"], &result["decision"]["files"]),
        (&json!("api"), &json!(["src/db.rs"]))
    );
    for directory in [&main, &clone, &sandbox.directory("one/api/packages/web")] {
        assert_eq!(decisions_in(&sandbox, directory), ["Shared"]);
    }
    assert_eq!(sandbox.git(&main, &["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn unrelated_repositories_stay_apart_even_with_one_name_or_one_path() {
    let sandbox = Sandbox::new();
    let all = ["one/api", "two/api", "a-b", "a/b"].map(|name| sandbox.repository(name));
    for directory in &all {
        sandbox.code(directory).decide(directory.to_str().unwrap());
    }
    for directory in &all {
        assert_eq!(decisions_in(&sandbox, directory), [directory.to_str().unwrap()]);
    }

    let refusal = sandbox.desktop().refusal("set_focus", json!({"topic": "t", "project": "API"}));
    assert!(refusal.contains("one/api") && refusal.contains("two/api"), "{refusal}");
    assert_eq!(ask(&mut sandbox.code(&all[0]), json!({"project": "api"}))["project"], "api");

    fs::remove_dir_all(&all[2]).unwrap();
    assert!(decisions_in(&sandbox, &sandbox.repository("a-b")).is_empty());
}

#[test]
fn a_project_keeps_its_memory_as_it_becomes_a_repository_moves_and_changes_its_remote() {
    let sandbox = Sandbox::new();
    let mut path = sandbox.directory("draft");
    sandbox.code(&path).decide("Step 0");
    for step in 1..=4 {
        match step {
            1 => drop(sandbox.repository("draft")),
            2 => {
                path = Some(path.with_file_name("moved"))
                    .inspect(|to| fs::rename(&path, to).unwrap())
                    .unwrap()
            }
            3 => drop(
                sandbox.git(&path, &["remote", "add", "origin", "https://example.com/me/first"]),
            ),
            _ => drop(
                sandbox
                    .git(&path, &["remote", "set-url", "origin", "https://example.com/us/second"]),
            ),
        }
        assert_eq!(decisions_in(&sandbox, &path).len(), step);
        sandbox.code(&path).decide(&format!("Step {step}"));
    }
    assert_eq!(
        each(&sandbox.broker(&["project", "list", "--json"]).json()["projects"], "name"),
        ["second"]
    );
}

#[test]
fn a_running_client_follows_its_checkout_and_outlives_it() {
    let sandbox = Sandbox::new();
    let path = sandbox.repository("draft");
    let mut code = sandbox.code(&path);
    code.decide("On main");
    sandbox.git(&path, &["switch", "-q", "-c", "fix"]);
    let id = code.decide("On a branch");
    assert_eq!(code.entry(&id)["gitBranch"], "fix");
    if cfg!(unix) {
        fs::remove_dir_all(&path).unwrap();
        assert_eq!(ask(&mut code, json!({}))["project"], "draft");
    }
}

#[test]
fn a_write_goes_to_the_first_project_that_is_given() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let mut pinned =
        Client::start(sandbox.shim_command().args(["--project", "pin"]).current_dir(&shop), "any");
    assert_eq!(ask(&mut pinned, json!({"project": "Named"}))["project"], "Named");
    assert_eq!(ask(&mut pinned, json!({"project": "nAMED"}))["project"], "Named");
    assert_eq!(ask(&mut pinned, json!({}))["project"], "pin");
    let question = ask(&mut sandbox.code(&shop), json!({}));

    let mut desktop = Client::start(sandbox.shim_command().current_dir("/"), "claude-ai");
    let unfiled = ask(&mut desktop, json!({}));
    assert_eq!(
        (&unfiled["project"], &unfiled["suggestedProjects"][0]),
        (&Value::Null, &json!("shop"))
    );
    desktop.call("set_focus", json!({"topic": "t", "project": "pin"}));
    assert_eq!(ask(&mut desktop, json!({}))["project"], "pin");
    let linked = json!({"id": question["question"]["id"], "resolution": "Here"});
    assert_eq!(desktop.call("resolve", linked)["project"], "shop");
    assert_eq!(ask(&mut desktop, json!({"project": shop}))["project"], "shop");
}

#[test]
fn parallel_agents_share_the_focus_and_never_relabel_each_others_work() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let [mut first, mut second, mut third] = [(); 3].map(|()| sandbox.code(&shop));
    first.call("set_focus", json!({"topic": "auth"}));
    second.call("set_focus", json!({"topic": "billing"}));
    sandbox.code(&sandbox.repository("other")).call("set_focus", json!({"topic": "elsewhere"}));
    sandbox.kill_broker();
    let context = first.context();
    assert_eq!(
        (text(&context["currentFocus"]["topic"]), text(&context["yourFocus"]["topic"])),
        ("billing", "auth")
    );
    assert!(second.context().get("yourFocus").is_none());
    assert_eq!(ask(&mut first, json!({}))["question"]["topic"], "auth");
    assert_eq!(ask(&mut third, json!({}))["question"]["topic"], "billing");
}

#[test]
fn unfiled_entries_are_seen_everywhere_until_a_project_claims_their_topic() {
    let sandbox = Sandbox::new();
    let [shop, other] = ["shop", "other"].map(|name| sandbox.repository(name));
    let mut desktop = sandbox.desktop();
    desktop.call("set_focus", json!({"topic": "Auth"}));
    desktop.decide("Use passkeys");
    let mut code = sandbox.code(&shop);
    assert_eq!(ask(&mut code, json!({})).get("filed"), None);
    let briefing = code.call("get_context", json!({}));
    assert_eq!(briefing["context"]["recentDecisions"][0]["unfiled"], true);
    assert_contains(text(&briefing["notes"][0]), "set_focus");
    assert_eq!(decisions_in(&sandbox, &other), ["Use passkeys"]);

    assert_eq!(code.call("set_focus", json!({"topic": "auth"}))["filed"], 2);
    assert!(decisions_in(&sandbox, &other).is_empty());
    assert_eq!(desktop.context()["recentDecisions"][0]["project"], "shop");
    assert_eq!(ask(&mut desktop, json!({}))["project"], "shop");
}

#[test]
fn an_old_unfiled_entry_shows_in_a_project_only_when_relevant() {
    let sandbox = Sandbox::new();
    sandbox.backdate(None, &[json!({"kind": "decision", "text": "Use passkeys", "days_ago": 15})]);
    let mut code = sandbox.code(&sandbox.repository("shop"));
    assert_eq!(code.context()["recentDecisions"], json!([]));
    for asked in [json!({"query": "passkey"}), json!({"scope": "all"})] {
        assert_eq!(
            each(&code.call("get_context", asked)["context"]["recentDecisions"], "id").len(),
            1
        );
    }
}

#[test]
fn a_project_created_by_name_is_adopted_by_the_first_repository_of_that_name() {
    let sandbox = Sandbox::new();
    sandbox.desktop().decide_with("Planned", json!({"project": "Shop"}));
    let [first, second] = ["one/shop", "two/shop"].map(|name| sandbox.repository(name));
    assert_eq!(decisions_in(&sandbox, &first), ["Planned"]);
    sandbox.code(&first).decide("Built");
    assert!(decisions_in(&sandbox, &second).is_empty());
    let briefing = sandbox.desktop().call("get_context", json!({"project": "shop"}));
    assert_eq!(each(&briefing["context"]["recentDecisions"], "decision"), ["Built", "Planned"]);
    let misspelt = sandbox.desktop().call("get_context", json!({"project": "shpo"}));
    assert_contains(text(&misspelt["notes"][0]), "Projects: shop");
}

#[test]
fn people_rename_merge_and_file() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    sandbox.code(&shop).decide("Own");
    let mut desktop = sandbox.desktop();
    desktop.decide_with("Merged", json!({"project": "store"}));
    desktop.decide_with("By topic", json!({"topic": "Loose"}));
    let by_id = desktop.decide_with("By id", json!({"project": "third"}));

    sandbox.broker_in(&shop, &["project", "rename", "Web shop"]).ok();
    assert_contains(
        &sandbox.broker_in(&shop, &["project", "merge", "store"]).ok(),
        "1 entry into Web shop",
    );
    assert_contains(
        &sandbox.broker_in(&shop, &["project", "file", "loose", &by_id]).ok(),
        "2 entries",
    );
    assert_contains(
        &sandbox.broker_in(&shop, &["project", "merge", "nothing"]).failure(),
        "No project",
    );
    let projects = sandbox.broker(&["project", "list", "--json"]).json();
    assert_eq!(
        (&projects["projects"][0]["name"], &projects["projects"][0]["entries"]),
        (&json!("Web shop"), &json!(4))
    );
    assert_eq!(ask(&mut desktop, json!({"project": "store"}))["project"], "Web shop");
}
