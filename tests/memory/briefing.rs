//! What a briefing chooses, and what it says of the rest.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, each, text};

const LISTS: [&str; 5] = [
    "recentDecisions",
    "recentDiscoveries",
    "conversationBridges",
    "openQuestions",
    "focusHistory",
];

#[test]
fn an_old_decision_on_the_topic_beats_3000_newer_entries_and_paging_reaches_them_all() {
    let sandbox = Sandbox::new();
    let reasoning = "Sessions must be revocable at once, which signed tokens cannot be.";
    let old = json!({
        "kind": "decision",
        "topic": "Auth",
        "text": "Keep sessions on the server",
        "detail": reasoning,
        "alternatives": ["JWT"],
        "days_ago": 400,
    });
    let filler = |n: usize| {
        let kind = ["decision", "finding", "decision", "question", "handoff", "focus"]
            [n % if n < 120 { 6 } else { 4 }];
        json!({
            "kind": kind,
            "topic": format!("matter {}", n % 50),
            "text": format!("Note {n}"),
            "days_ago": n % 9 + 1,
        })
    };
    let entries: Vec<Value> = [old].into_iter().chain((0..3000).map(filler)).collect();
    let mut ids: BTreeSet<String> = sandbox.backdate(Some("shop"), &entries).into_iter().collect();
    let mut code = sandbox.code(&sandbox.repository("shop"));
    ids.insert(code.decide_with("Huge", json!({"reasoning": "x".repeat(65_000), "topic": "auth"})));
    code.call("set_focus", json!({"topic": "auth"}));

    let briefing = code.call("get_context", json!({}));
    assert!(briefing.to_string().len() <= 9000);
    let decisions = briefing["context"]["recentDecisions"].as_array().unwrap();
    assert!(
        decisions.iter().any(|decision| decision["reasoning"] == reasoning
            && decision["alternatives"] == json!(["JWT"]))
    );
    assert_eq!(decisions[0]["truncated"], true);
    let all = entries.iter().filter(|entry| entry["kind"] == "decision").count() + 1;
    assert_eq!(briefing["context"]["omitted"]["decisions"], all - decisions.len());
    let hook = sandbox
        .hook(&json!({"hook_event_name": "SessionStart", "cwd": sandbox.directory("shop")}))
        .unwrap();
    assert!(
        hook.len() <= 9000 && hook.contains(reasoning) && hook.contains("Left out: "),
        "{hook}"
    );

    let mut cursor = briefing["nextCursor"].clone();
    while !cursor.is_null() {
        let mut page = code.call("get_context", json!({"cursor": cursor}));
        for id in LISTS.iter().flat_map(|list| each(&page["context"][list], "id")) {
            assert!(ids.remove(id), "{id} came twice");
        }
        cursor = page["nextCursor"].take();
    }
    assert_eq!(ids, BTreeSet::new());
}

#[test]
fn a_query_or_the_words_of_the_focus_choose_across_topics() {
    let sandbox = Sandbox::new();
    let mut entries =
        vec![json!({"kind": "decision", "text": "Resize images at upload", "days_ago": 90})];
    entries.extend(
        (0..60).map(|n| json!({"kind": "decision", "text": format!("Note {n}"), "topic": "misc"})),
    );
    let old = sandbox.backdate(Some("shop"), &entries).remove(0);
    let mut code = sandbox.code(&sandbox.repository("shop"));
    let mut shows = |asked: Value| {
        each(&code.call("get_context", asked)["context"]["recentDecisions"], "id").contains(&&*old)
    };
    assert!(!shows(json!({})) && !shows(json!({"scope": "recent"})));
    assert!(shows(json!({"query": "How are the images resized?"})));
    code.call("set_focus", json!({"topic": "speed", "context": "Image uploads are slow"}));
    assert!(each(&code.context()["recentDecisions"], "id").contains(&&*old));
}

#[test]
fn patterns_cite_their_entries_and_follow_the_record() {
    let sandbox = Sandbox::new();
    let stale = sandbox.backdate(
        Some("shop"),
        &[json!({"kind": "question", "text": "Who is on call?", "days_ago": 45})],
    );
    let shop = sandbox.repository("shop");
    let mut code = sandbox.code(&shop);
    assert_eq!(each(&code.context()["patterns"], "kind"), ["stale_question"]);
    let mut lineage = vec![code.decide("Use REST")];
    for decision in ["Use GraphQL", "Back to REST"] {
        lineage.insert(0, code.decide_with(decision, json!({"supersedes": [lineage[0]]})));
    }
    let mut recurring = [
        ("Connection pool exhausted under load in checkout", "shop"),
        ("The connection pool was exhausted during the import", "billing"),
        ("Reports hang when the connection pool is exhausted", "reports"),
    ]
    .map(|(finding, project)| code.find(finding, json!({"project": project})));
    recurring.reverse();
    let troubles = ["Leaks handles", "Rounds wrongly", "Ignores locale"];
    let mut troubles =
        troubles.map(|trouble| code.find(trouble, json!({"code_context": "in src/tax.rs:40"})));
    troubles.reverse();

    let patterns = code.context()["patterns"].take();
    assert_eq!(
        each(&patterns, "kind"),
        ["recurring_finding", "reversed_decision", "troubled_file", "stale_question"]
    );
    let cited: Value =
        patterns.as_array().unwrap().iter().map(|pattern| pattern["entries"].clone()).collect();
    assert_eq!(cited, json!([recurring, lineage, troubles, stale]));
    assert_contains(text(&patterns[0]["summary"]), "across 3 projects");
    assert_contains(
        &sandbox.broker_in(&shop, &["patterns"]).ok(),
        "src/tax.rs has drawn 3 findings",
    );

    for id in [&recurring[0], &lineage[0], &troubles[0], &stale[0]] {
        code.call("forget", json!({"id": id}));
    }
    assert_eq!(code.context()["patterns"], json!([]));
}
