//! The arguments, result fields and resources of the servers that we replace.

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, each, text};

#[track_caller]
fn assert_has(record: &Value, expected: Value) {
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&record[field], value, "{field} in {record}");
    }
}

#[test]
fn the_six_memory_tools_keep_their_fields() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let focus = client.call("set_focus", json!({"topic": "auth", "tool": "desktop"}));
    assert_has(
        &focus["focus"],
        json!({"topic": "auth", "context": "", "tool": "desktop", "status": "active"}),
    );
    assert!(focus["message"].is_string() && text(&focus["focus"]["startedAt"]).len() == 24);

    let decision =
        client.call("log_design_decision", json!({"decision": "JWT", "reasoning": "Stateless"}));
    let fields = json!({
        "decision": "JWT",
        "reasoning": "Stateless",
        "alternatives": [],
        "topic": "auth",
        "source": "desktop",
    });
    assert_has(&decision["decision"], fields.clone());
    let finding = client.call("log_implementation_finding", json!({"finding": "Clock skew"}));
    assert_has(
        &finding["discovery"],
        json!({"finding": "Clock skew", "code_context": "", "topic": "auth"}),
    );
    let handoff = json!({
        "from_tool": "code",
        "to_tool": "desktop",
        "summary": "Done",
        "open_questions": ["Why?"],
    });
    let bridge = client.call("bridge_conversation", handoff.clone());
    assert_has(&bridge["bridge"], handoff.clone());
    assert_eq!(bridge["bridge"]["focus_topic"], "auth");

    let for_code = client.call("get_context", json!({"tool": "code"}))["context"].take();
    assert_has(&for_code["recentDecisions"][0], fields);
    assert_has(&for_code["conversationBridges"][0], handoff);
    assert_eq!(
        for_code["implementationRelevant"],
        json!([{"id": decision["decision"]["id"], "headline": "JWT"}])
    );
    assert!(
        for_code.get("implementationFindings").is_none() && for_code.get("focusHistory").is_none()
    );
    let for_desktop = client.call("get_context", json!({"tool": "desktop", "scope": "recent"}));
    assert_eq!(each(&for_desktop["context"]["implementationFindings"], "headline"), ["Clock skew"]);
}

#[test]
fn the_focus_history_lists_ended_foci_newest_first() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    assert_has(
        &client.call("get_focus_history", json!({})),
        json!({"currentFocus": null, "history": []}),
    );
    for topic in ["a", "b", "b", "c"] {
        client.call("set_focus", json!({"topic": topic}));
    }
    let first = client.call("get_focus_history", json!({"limit": 2.9}));
    assert_eq!(first["currentFocus"]["topic"], "c");
    assert_eq!(each(&first["history"], "topic"), ["b", "b"]);
    assert_eq!(each(&first["history"], "status"), ["completed"; 2]);
    assert_eq!(first["history"][0]["endedAt"], first["currentFocus"]["startedAt"]);
    let rest = client.call("get_focus_history", json!({"cursor": first["nextCursor"]}));
    assert_eq!((each(&rest["history"], "topic"), rest.get("nextCursor")), (vec!["a"], None));
    assert_eq!(client.call("get_focus_history", json!({"limit": 0}))["history"], json!([]));
}

#[test]
fn the_raycast_client_finds_the_history_on_the_first_page_of_all() {
    let sandbox = Sandbox::new();
    let mut raycast = Client::spawn(&mut sandbox.shim_command());
    let info = json!({"name": "thinking-partner-raycast", "version": "1.0.0", "capabilities": {}});
    let offer = json!({"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": info});
    raycast.send(&json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": offer}));
    assert_eq!(raycast.reply(0)["result"]["protocolVersion"], "2024-11-05");
    for topic in 0..12 {
        raycast.call(
            "set_focus",
            json!({"topic": format!("t{topic}"), "context": "", "tool": "desktop"}),
        );
    }
    (0..60).for_each(|n| drop(raycast.decide(&format!("Decision {n} {}", "word ".repeat(40)))));
    let all = raycast.call("get_context", json!({"tool": "desktop", "scope": "all"}));
    assert_eq!(each(&all["context"]["focusHistory"], "topic").len(), 11);
}

#[test]
fn the_three_resources_keep_their_bodies() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    assert_eq!(client.resource("thinking-partner://current-focus"), Value::Null);
    client.call("set_focus", json!({"topic": "auth"}));
    let ids: Vec<_> = (0..11).map(|n| client.decide(&format!("Decision {n}"))).collect();
    let questions: Vec<_> = (0..6).map(|n| format!("Question {n}?")).collect();
    client.call("bridge_conversation", json!({"summary": "Done", "open_questions": questions}));

    assert_eq!(client.resource("thinking-partner://current-focus")["topic"], "auth");
    let decisions = client.resource("thinking-partner://recent-decisions");
    assert!(each(&decisions, "id").iter().eq(ids.iter().rev().take(10)));
    let bridge = client.resource("thinking-partner://conversation-bridge");
    assert_eq!(
        (&bridge["currentFocus"]["topic"], &bridge["recentBridges"][0]["summary"]),
        (&json!("auth"), &json!("Done"))
    );
    assert_eq!(bridge["pendingQuestions"].as_array().unwrap().len(), 6);
    assert_eq!(
        client.resource(&format!("thinking-partner://entry/{}", ids[0]))["decision"],
        "Decision 0"
    );
    let unknown = client.request("resources/read", json!({"uri": "thinking-partner://other"}));
    assert_eq!(unknown["error"]["code"], -32002);
}
