//! The index: a line for every decision in force, as far as a briefing has room.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, text};

pub fn briefing_at_start(sandbox: &Sandbox, directory: &Path) -> String {
    sandbox.hook(&json!({"hook_event_name": "SessionStart", "cwd": directory})).unwrap()
}

fn decisions(count: usize, topics: usize) -> Vec<Value> {
    let decision = |n: usize| {
        json!({
            "kind": "decision",
            "topic": format!("area {}", n % topics),
            "text": format!("Component {n} keeps its state in a table of its own"),
            "detail": "Shared tables made every migration a matter for all teams. ".repeat(3),
            "alternatives": [format!("Shared table {n}: it couples releases")],
            "days_ago": 500 - n * 400 / count,
        })
    };
    (0..count).map(decision).collect()
}

#[test]
fn each_of_fifty_decisions_is_named_once_with_what_it_turned_down() {
    let sandbox = Sandbox::new();
    let ids = sandbox.backdate(Some("shop"), &decisions(50, 10));
    let shop = sandbox.repository("shop");
    let mut code = sandbox.code(&shop);
    code.call("resolve", json!({"id": ids[7], "resolution": "Gone", "retire": true}));

    let result = code.call("get_context", json!({}));
    for briefing in [result.to_string(), briefing_at_start(&sandbox, &shop)] {
        assert!(briefing.len() <= 9000);
        for (n, id) in ids.iter().enumerate() {
            assert_eq!(briefing.matches(id).count(), usize::from(n != 7), "{n} in {briefing}");
        }
        assert!(!briefing.contains("Left out") && !briefing.contains("topicsLeftOut"));
    }
    let line = format!(
        "[{}] Component 0 keeps its state in a table of its own (not: Shared table 0)",
        ids[0]
    );
    assert!(result["context"]["index"].as_array().unwrap().contains(&line.into()), "{result}");
    assert!(!result["context"]["recentDecisions"].as_array().unwrap().is_empty());
    assert_contains(&sandbox.broker_in(&shop, &["context"]).ok(), "(not: Shared table 0)");
}

#[test]
fn a_record_too_large_for_the_index_is_chosen_from_by_more_than_age() {
    let sandbox = Sandbox::new();
    let old = |text: &str, more: Value| {
        let mut entry = json!({"kind": "decision", "text": text, "days_ago": 900});
        entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        entry
    };
    let mut entries = vec![
        old("Invoices are immutable", json!({"topic": "billing"})),
        old("The server never sees plaintext", json!({"alternatives": ["A", "B", "C"]})),
    ];
    entries.extend(decisions(600, 4));
    sandbox.backdate(Some("shop"), &entries);
    let shop = sandbox.repository("shop");
    let mut code = sandbox.code(&shop);
    code.call("set_focus", json!({"topic": "billing"}));

    let result = code.call("get_context", json!({}));
    for briefing in [result.to_string(), briefing_at_start(&sandbox, &shop)] {
        assert!(briefing.len() <= 9000);
        assert_contains(&briefing, "Invoices are immutable");
        assert_contains(&briefing, "The server never sees plaintext");
    }
    let context = &result["context"];
    let count = |topic: &Value| -> usize {
        text(topic).rsplit_once('(').unwrap().1.trim_end_matches(')').parse().unwrap()
    };
    let left_out: usize = context["topicsLeftOut"].as_array().unwrap().iter().map(count).sum();
    let named = ["index", "recentDecisions"].map(|list| context[list].as_array().unwrap().len());
    assert_eq!(left_out + named[0] + named[1], 602);
    assert_contains(&briefing_at_start(&sandbox, &shop), "with decisions on \"area ");
}

#[test]
fn the_setting_makes_a_briefing_smaller_and_never_larger() {
    let sandbox = Sandbox::new();
    sandbox.backdate(Some("shop"), &decisions(300, 30));
    let shop = sandbox.repository("shop");
    let mut code = sandbox.code(&shop);
    code.call("set_focus", json!({"topic": "area 1", "context": "long ".repeat(500)}));
    for n in 0..30 {
        code.decide_with(&format!("Rule {n} {}", "é".repeat(200)), json!({"pin": "project"}));
    }
    for (set, most) in [(0, 1000), (1500, 1500), (4000, 4000), (50_000, 9000)] {
        sandbox.configure(&format!("[briefing]\nbytes = {set}\n"));
        let result = code.call("get_context", json!({})).to_string();
        for briefing in [result, briefing_at_start(&sandbox, &shop)] {
            assert!((most / 2..=most).contains(&briefing.len()), "{set}: {briefing}");
        }
    }
}

#[test]
fn cues_find_a_decision_and_are_shown_only_when_it_is_read_whole() {
    let sandbox = Sandbox::new();
    let mut code = sandbox.code(&sandbox.repository("shop"));
    let cued = code.decide_with("Jobs run from a table", json!({"cues": ["RabbitMQ", "queue"]}));
    let older = code.decide("Pages render on the server");
    code.call("amend", json!({"id": older, "cues": ["React", "single-page app"]}));

    assert_eq!(code.search("rabbitmq"), [&*cued]);
    assert_eq!(code.search("react"), [older]);
    assert_eq!(code.entry(&cued)["cues"], json!(["RabbitMQ", "queue"]));
    assert!(!code.context().to_string().contains("RabbitMQ"));
}
