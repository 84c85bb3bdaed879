//! `related` and `rejectedBefore` on model-labelled pairs. Each fixture is one project's decisions,
//! then new entries with the decisions that they should bring up. `pipeline` had no part in setting
//! the thresholds. `cargo test search::related -- --nocapture` prints the figures.

use std::{collections::HashMap, fs};

use serde_json::{Value, json};

use crate::support::{Sandbox, each, fixture, text};

#[derive(Debug, Default, PartialEq)]
struct Tally {
    right: u32,
    false_alarms: u32,
    missed: u32,
}

/// The figures are exact, and `docs/performance.md` states them: change both together.
#[test]
fn help_at_the_moment_of_writing_has_the_stated_figures() {
    let tally = |right, false_alarms, missed| Tally { right, false_alarms, missed };
    for (project, related, rejected_before) in [
        ("shop", tally(24, 1, 2), tally(8, 0, 1)),
        ("notes-app", tally(21, 1, 4), tally(10, 0, 0)),
        ("pipeline", tally(19, 0, 2), tally(8, 0, 1)),
    ] {
        let pairs = fs::read_to_string(fixture(&format!("pairs/{project}.jsonl"))).unwrap();
        let measured = measure(&pairs);
        println!("{project}: {measured:?}");
        assert_eq!(measured, [("related", related), ("rejectedBefore", rejected_before)]);
    }
}

fn measure(pairs: &str) -> [(&'static str, Tally); 2] {
    let sandbox = Sandbox::new();
    let mut client = sandbox.code(&sandbox.repository("project"));
    let mut tallies = [("related", Tally::default()), ("rejectedBefore", Tally::default())];
    let mut keys = HashMap::new();
    for entry in pairs.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let (tool, record) = match entry.get("decision") {
            Some(_) => ("log_design_decision", "decision"),
            None => ("log_implementation_finding", "discovery"),
        };
        let result = client.call(tool, entry.clone());
        let id = &result[record]["id"];
        if let Some(key) = entry.get("key") {
            keys.insert(text(id).to_owned(), key.clone());
            continue;
        }
        for (field, tally) in &mut tallies {
            let ids = result.get(*field).map(|list| each(list, "id")).unwrap_or_default();
            let shown: Vec<Value> = ids.into_iter().map(|id| keys[id].clone()).collect();
            let expected = entry[*field].as_array().unwrap();
            let right = shown.iter().filter(|key| expected.contains(key)).count() as u32;
            tally.right += right;
            tally.false_alarms += shown.len() as u32 - right;
            tally.missed += expected.len() as u32 - right;
            if shown != *expected {
                println!("  {field} gave {} for {entry}", json!(shown));
            }
        }
        client.call("forget", json!({"id": id}));
    }
    tallies
}

#[test]
fn a_superseded_decision_still_warns_of_what_it_rejected_but_is_not_related() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let first =
        client.decide_with("Use Postgres for storage", json!({"alternatives": ["MongoDB"]}));
    let second = client.decide_with("Use SQLite for storage", json!({"supersedes": [first]}));
    let third = json!({"decision": "Use MongoDB for storage", "reasoning": "Documents vary"});
    let result = client.call("log_design_decision", third);
    assert_eq!(each(&result["related"], "id"), [second]);
    assert_eq!(each(&result["rejectedBefore"], "id"), [first]);
    assert_eq!(result["rejectedBefore"][0]["status"], "superseded");
}

#[test]
fn a_shared_topic_is_not_the_same_matter() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    client.call("set_focus", json!({"topic": "payment service"}));
    client.decide_with("Use integer cents for amounts", json!({"alternatives": ["floats"]}));
    let other = json!({"decision": "Use Sentry for error reports", "reasoning": "It is simpler"});
    let result = client.call("log_design_decision", other);
    assert_eq!((&result["related"], &result["rejectedBefore"]), (&json!([]), &json!([])));
}

#[test]
fn repeating_a_decision_with_supersedes_leaves_one_copy_with_its_lineage() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let old = client.decide("Use Postgres for storage");
    client.decide_with("Use SQLite for storage", json!({"alternatives": ["sled"]}));
    let again = json!({
        "decision": "Use SQLite for storage",
        "reasoning": "It is simpler",
        "supersedes": [old],
    });
    let result = client.call("log_design_decision", again);
    assert_eq!(
        (&result["related"], &result["decision"]["alternatives"]),
        (&json!([]), &json!(["sled"]))
    );
    assert_eq!(each(&client.context()["recentDecisions"], "id"), [text(&result["decision"]["id"])]);
    let forgotten = client.call("forget", json!({"id": result["decision"]["id"]}));
    assert!(text(&forgotten["notes"][0]).contains(&old), "{forgotten}");
}

#[test]
fn another_projects_decisions_raise_no_alarm_and_are_no_target() {
    let sandbox = Sandbox::new();
    let mut desktop = sandbox.desktop();
    desktop.decide_with(
        "Store sessions in Postgres",
        json!({"alternatives": ["Redis"], "project": "blog"}),
    );
    let focus = desktop.call("set_focus", json!({"topic": "login", "project": "shop"}));
    assert!(
        text(&focus["notes"][0]).contains("starts one")
            && focus["suggestedProjects"] == json!(["blog"])
    );
    let thought =
        desktop.call("generate_unreasonable_thought", json!({"problem": "Sessions in Postgres"}));
    assert_eq!(thought["challengesAssumption"], false);
    let result = desktop.call(
        "log_design_decision",
        json!({"decision": "Store sessions in Redis", "reasoning": "r"}),
    );
    assert_eq!((&result["related"], &result["rejectedBefore"]), (&json!([]), &json!([])));
}
