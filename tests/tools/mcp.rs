//! MCP itself: every revision, what each is offered, and the shape of our schemas.

use serde_json::{Value, json};

use crate::support::{Client, LATEST, MODERN, Sandbox, assert_contains, each, text};

#[test]
fn each_revision_gets_only_what_it_knows() {
    let sandbox = Sandbox::new();
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", LATEST, MODERN] {
        let mut client = Client::start_as(&mut sandbox.shim_command(), "any", revision, json!({}));
        assert_contains(&text(&client.welcome["instructions"])[..240], "bridge_conversation");
        let is_structured = revision >= "2025-06-18";
        for tool in client.result("tools/list", json!({}))["tools"].as_array().unwrap() {
            assert_eq!(tool.get("annotations").is_some(), revision >= "2025-03-26");
            assert_eq!(
                ["title", "outputSchema"].map(|key| tool.get(key).is_some()),
                [is_structured; 2]
            );
        }
        let call = json!({"name": "generate_unreasonable_thought", "arguments": {"problem": "p"}});
        let result = client.result("tools/call", call);
        assert_eq!(result.get("structuredContent").is_some(), is_structured);
        assert_eq!(result.get("resultType").is_some(), revision == MODERN);
        let kinds = if is_structured { &["resource_link", "text"][..] } else { &["text"] };
        assert_eq!(each(&result["content"], "type"), kinds);
    }
}

#[test]
fn discovery_may_come_before_the_handshake() {
    let sandbox = Sandbox::new();
    let mut client =
        Client::start_as(&mut sandbox.shim_command(), "claude-code", MODERN, json!({}));
    client.greet("claude-code", LATEST, json!({}));
    assert_eq!(client.welcome["serverInfo"]["name"], "thinking-partner");
    client.context();
}

#[test]
fn a_request_before_the_handshake_is_answered_and_the_handshake_still_works() {
    let sandbox = Sandbox::new();
    let mut client = Client::spawn(&mut sandbox.shim_command());
    client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    client.request("tools/list", json!({}));
    client.greet("any", LATEST, json!({}));
    client.context();
}

#[test]
fn the_handshake_and_the_lists_start_no_broker_and_write_no_file() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    for (method, key, count) in [
        ("tools/list", "tools", 16),
        ("prompts/list", "prompts", 5),
        ("resources/list", "resources", 3),
        ("resources/templates/list", "resourceTemplates", 2),
    ] {
        assert_eq!(each(&client.result(method, json!({}))[key], "name").len(), count);
    }
    let prompt =
        client.result("prompts/get", json!({"name": "catch_up", "arguments": {"topic": "auth"}}));
    assert_contains(text(&prompt["messages"][0]["content"]["text"]), "topic: \"auth\"");
    assert!(client.hang_up().success() && !sandbox.data.exists());
}

#[test]
fn schemas_are_flat_and_small() {
    fn assert_portable(schema: &Value) {
        let keys = schema.as_object().unwrap_or_else(|| panic!("a bare {schema}"));
        assert!(!["$ref", "format", "oneOf", "allOf"].iter().any(|key| keys.contains_key(*key)));
        assert!(schema["type"].is_string() || schema["anyOf"].is_array(), "{schema}");
        assert_eq!(schema["type"] == "array", keys.contains_key("items"));
        for (_, property) in schema["properties"].as_object().into_iter().flatten() {
            assert_portable(property);
        }
    }

    let sandbox = Sandbox::new();
    let tools = sandbox.desktop().result("tools/list", json!({}))["tools"].take();
    let (mut bytes, mut essential) = (0, Vec::new());
    for tool in tools.as_array().unwrap() {
        for schema in [&tool["inputSchema"], &tool["outputSchema"]] {
            assert!(schema["type"] == "object" && schema["properties"]["project"].is_object());
            assert_portable(schema);
        }
        let shown = json!({
            "name": tool["name"],
            "description": tool["description"],
            "inputSchema": tool["inputSchema"],
        });
        bytes += shown.to_string().len() + 1;
        essential
            .extend((tool["_meta"]["anthropic/alwaysLoad"] == true).then(|| text(&tool["name"])));
        assert_eq!(tool["annotations"]["destructiveHint"], tool["name"] == "forget");
    }
    println!("the tools take {bytes} bytes");
    assert!(bytes < 11_500, "{bytes}");
    assert_eq!(
        essential,
        ["get_context", "search_context", "log_design_decision", "log_implementation_finding"]
    );
}

#[test]
fn only_the_chosen_groups_are_offered() {
    let sandbox = Sandbox::new();
    let mut client =
        Client::start(sandbox.shim_command().args(["--tools", "thoughts,reflect"]), "any");
    let tools = client.result("tools/list", json!({}));
    assert_eq!(
        each(&tools["tools"], "name"),
        ["generate_unreasonable_thought", "branch_thought", "search_thoughts", "reflect"]
    );
    assert!(client.request("tools/call", json!({"name": "get_context"}))["error"].is_object());
    assert!(
        !text(&client.call("reflect", json!({"question": "Why?"}))["reflection"])
            .contains("resolve")
    );
}

#[test]
fn pipelined_calls_take_effect_in_order_and_are_answered_after_stdin_ends() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let mut calls = Vec::new();
    for topic in 0..30 {
        client.begin("set_focus", json!({"topic": topic}));
        calls.push((topic, client.begin("log_question", json!({"question": "Which?"}))));
    }
    assert!(client.hang_up().success());
    for (topic, call) in calls {
        assert_eq!(client.finish(call).unwrap()["question"]["topic"], topic.to_string());
    }
}
