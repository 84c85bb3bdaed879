//! `private`: who can set it, and what inherits it.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, text};

const NOT_INHERITED: &str = "This is not private, though it supersedes";

/// What each stored amendment of `private` that no import wrote sets it to.
fn amendments(sandbox: &Sandbox) -> Vec<bool> {
    let entries = sandbox.export().into_iter();
    let own = entries.filter(|entry| entry["changes"] == json!(["private"]));
    own.map(|amendment| amendment["private"] == true).collect()
}

#[test]
fn every_way_to_log_takes_it() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let question = json!({"question": "Who pays?", "private": "true"});
    let mut ids = vec![
        client.decide_with("Use redb", json!({"private": true})),
        client.find("The disk is slow", json!({"private": true})),
        text(&client.call("log_question", question)["question"]["id"]).to_owned(),
    ];
    for kind in ["decision", "finding", "question"] {
        let added = sandbox.broker(&["add", kind, "--private", "Typed", "--json"]).json();
        ids.push(text(&added["entry"]["id"]).to_owned());
    }
    for id in &ids {
        assert_eq!(client.entry(id)["private"], true);
    }
    let open = client.decide("Use Rust");
    assert_eq!(client.entry(&open).get("private"), None);
}

#[test]
fn amending_sets_and_clears_it_and_rewords_nothing() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let id = client.decide("Use redb");
    for (flags, expected) in [
        (&["--private"][..], json!(true)),
        (&["--text", "Use redb"], json!(true)),
        (&["--private=false"], Value::Null),
        (&["--private", "true"], json!(true)),
        (&["--private", "false"], Value::Null),
    ] {
        let entry =
            &sandbox.broker(&[&["amend", &id], flags, &["--json"]].concat()).json()["entry"];
        assert_eq!((&entry["private"], &entry["amended"]), (&expected, &Value::Null), "{flags:?}");
    }
    let focus = client.call("set_focus", json!({"topic": "storage"}));
    let refusal = client.refusal("amend", json!({"id": focus["focus"]["id"], "private": true}));
    assert_contains(&refusal, "A focus has no `private`");
}

#[test]
fn saying_that_an_entry_is_not_private_is_stored_once() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let secret = client.decide_with("Pay late", json!({"private": true}));
    client.call("amend", json!({"id": secret, "private": true}));
    let confirmation = json!({"id": client.decide("Use redb"), "private": false});
    assert_eq!(client.call("amend", confirmation.clone()).get("notes"), None);
    assert_contains(&client.call("amend", confirmation)["notes"].to_string(), "nothing changed");
    assert_eq!(amendments(&sandbox), [false]);
}

#[test]
fn a_persons_word_outlasts_an_imports() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let folder = shop.join("docs/adr");
    fs::create_dir_all(&folder).unwrap();
    for (file, title) in [("0001-redb.md", "Use redb"), ("0002-rust.md", "Use Rust")] {
        let record = format!("# {title}\n\n## Status\n\nAccepted\n\n## Decision\n\n{title}.\n");
        fs::write(folder.join(file), record).unwrap();
    }
    sandbox.broker_in(&shop, &["import", "."]).ok();
    let mut client = sandbox.code(&shop);
    let mut id_of = |query| {
        let found = client.call("search_context", json!({"query": query}));
        text(&found["hits"][0]["id"]).to_owned()
    };
    let (kept, confirmed) = (id_of("redb"), id_of("Rust"));
    client.call("amend", json!({"id": kept, "private": true}));
    sandbox.git(&shop, &["add", "."]);
    sandbox.git(&shop, &["commit", "-qm", "Add the records"]);
    sandbox.broker_in(&shop, &["import", "."]).ok();
    assert_eq!(client.entry(&kept)["private"], true);
    assert_eq!(client.entry(&confirmed).get("private"), None);
    client.call("amend", json!({"id": confirmed, "private": false}));
    assert_eq!(amendments(&sandbox), [true, false]);
}

#[test]
fn a_resolution_is_shown_private_while_anything_that_it_closes_is() {
    for retire in [false, true] {
        let sandbox = Sandbox::new();
        let mut client = sandbox.desktop();
        let open = client.decide("Use redb");
        let secret = client.decide_with("Pay late", json!({"private": true}));
        client.find("Both are in doubt", json!({"challenges": [open, secret]}));
        let both = json!({"id": format!("{open} {secret}"), "resolution": "So", "retire": retire});
        let resolution = client.call("resolve", both)["resolution"].take();
        assert_eq!(resolution["private"], true);
        let id = text(&resolution["id"]);
        client.call("amend", json!({"id": secret, "private": false}));
        assert_eq!(client.entry(id).get("private"), None);
        let amended = client.call("amend", json!({"id": id, "private": true}));
        assert_eq!(amended["entry"]["private"], true);
    }
}

#[test]
fn a_successor_is_not_private_and_is_told_so() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    for (tool, field, shown) in [
        ("log_design_decision", "decision", "decision"),
        ("log_implementation_finding", "finding", "discovery"),
    ] {
        for private in [false, true] {
            let mut log = |words: &str, supersedes: Value, private: bool| {
                let mut arguments = json!({"supersedes": supersedes, "private": private});
                (arguments[field], arguments["reasoning"]) = (json!(words), json!("Why"));
                client.call(tool, arguments)
            };
            let old = log("Pay late", json!([]), true);
            let new = log(&format!("Pay early: {private}"), json!([old[shown]["id"]]), private);
            assert_eq!(new[shown]["private"] == true, private);
            assert_eq!(new["notes"].to_string().contains(NOT_INHERITED), !private, "{new}");
        }
    }
    let (old, new) = (client.decide_with("Use C", json!({"private": true})), client.decide("Go"));
    let linked = client.call("amend", json!({"id": new, "supersedes": [old]}));
    assert_contains(&linked["notes"].to_string(), NOT_INHERITED);
}

#[test]
fn a_restated_decision_stays_private() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let old = client.decide("Pay early");
    client.decide_with("Pay late", json!({"private": true}));
    let again = client.decide_with("Pay late", json!({"supersedes": [old]}));
    assert_eq!(client.entry(&again)["private"], true);
}

#[test]
fn a_markdown_export_counts_the_private_entries_in_its_records() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let mut client = sandbox.code(&shop);
    let export = || sandbox.broker_in(&shop, &["export", "--format", "markdown", "--out", "adr"]);
    let open = client.decide("Use redb");
    client.find("No record quotes this", json!({"private": true}));
    assert!(!export().stderr.contains("private"));

    client.decide_with("Pay late", json!({"private": true}));
    client.find("It lost a write", json!({"private": true, "challenges": [open]}));
    let exported = export();
    assert_contains(&exported.stderr, "The records hold 2 private entries.");
    assert_contains(&exported.ok(), "Exported 2 decisions");
}
