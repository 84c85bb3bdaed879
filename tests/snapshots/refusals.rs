//! What a model is told when its call cannot be carried out.

use serde_json::json;

use super::{normalize::filler, shop::Shop, transcript::Transcript};
use crate::support::each;

#[test]
fn malformed_arguments() {
    let mut transcript = Transcript::new();
    let code = &mut transcript.enter_project("shop");
    transcript.heading("Required arguments are missing");
    let listing = code.result("tools/list", json!({}));
    let tools = &listing["tools"];
    for (name, tool) in each(tools, "name").into_iter().zip(tools.as_array().unwrap()) {
        if tool["inputSchema"]["required"][0].is_string() {
            transcript.refusal(code, name, json!({}));
        }
    }
    transcript.heading("Arguments have the wrong type, value or size");
    for (tool, arguments) in [
        ("log_question", json!({"question": "  "})),
        ("log_question", json!({"question": {"text": "Why?"}})),
        ("log_question", json!({"questoin": "Why?"})),
        ("log_question", json!({"question": filler(12_000)})),
        ("log_question", json!({"question": "Why?", "project": "*"})),
        ("log_design_decision", json!({"decision": "Go"})),
        ("log_design_decision", json!({"decision": "Go", "reasoning": "So", "files": {"a": 1}})),
        ("bridge_conversation", json!({"summary": "Go", "open_questions": vec!["?"; 101]})),
        ("resolve", json!({"id": "zzzz", "resolution": "Go", "retire": "perhaps"})),
        ("get_context", json!({"scope": "everything"})),
        ("get_context", json!({"cursor": "nonsense"})),
        ("search_context", json!({"kind": "idea"})),
        ("search_context", json!({"status": "done"})),
        ("search_context", json!({"since": "lately"})),
        ("search_context", json!({"limit": "many"})),
        ("search_context", json!({"limit": -1})),
        ("search_context", json!({"query": "go", "cursor": "nonsense"})),
        ("branch_thought", json!({"thoughtId": "zzzz", "direction": "up"})),
        ("reflect", json!({"question": "Why?", "max_tokens": 5000})),
        ("reflect", json!({"question": "Why?", "temperature": 3})),
        ("reflect", json!({"question": "Why?", "context": filler(12_000)})),
    ] {
        transcript.refusal(code, tool, arguments);
    }
    transcript.heading("Arguments that are read leniently");
    let lenient = json!({
        "decision": "Go",
        "reasoning": 42,
        "alternatives": r#"["Stay", "Wait"]"#,
        "files": "src/go.rs",
        "topic": null,
        "unknown": true,
    });
    transcript.call(code, "log_design_decision", lenient);
    transcript.heading("Unknown tools and methods");
    transcript.request(code, "tools/call", json!({"name": "remember", "arguments": {}}));
    transcript.request(code, "tools/unknown", json!({}));
    transcript.assert_matches("refusals-arguments");
}

#[test]
fn wrong_targets() {
    let mut transcript = Transcript::new();
    let mut shop = Shop::new(&mut transcript);
    let code = &mut shop.code;
    let forgotten = code.decide("Logged by mistake");
    code.call("forget", json!({"id": forgotten}));
    let decision = |link: &str, id: &str| json!({"decision": "Go", "reasoning": "So", link: [id]});
    let finding = |link: &str, id: &str| json!({"finding": "Slow", link: [id]});
    for (tool, arguments) in [
        ("read_entries", json!({"ids": ["zzzzzzzzzz"]})),
        ("read_entries", json!({"ids": ["z"]})),
        ("read_entries", json!({"ids": [forgotten]})),
        ("read_entries", json!({"ids": [shop.standing], "cursor": "nonsense"})),
        ("forget", json!({"id": "zzzzzzzzzz"})),
        ("log_design_decision", decision("supersedes", "zzzzzzzzzz")),
        ("log_design_decision", decision("supersedes", &shop.question)),
        ("log_design_decision", decision("answers", &shop.standing)),
        ("log_implementation_finding", finding("challenges", &shop.question)),
        ("log_implementation_finding", finding("supersedes", &shop.standing)),
        ("resolve", json!({"id": shop.question, "resolution": "Go", "retire": true})),
        ("resolve", json!({"id": shop.superseded, "resolution": "Go"})),
        ("resolve", json!({"id": shop.finding, "resolution": "Go"})),
        ("branch_thought", json!({"thoughtId": shop.standing, "direction": "opposite"})),
    ] {
        transcript.refusal(code, tool, arguments);
    }

    transcript.heading("Doubtful targets that are accepted");
    for (tool, arguments) in [
        ("get_context", json!({"project": "nowhere"})),
        ("log_implementation_finding", finding("challenges", &shop.superseded)),
        ("log_design_decision", decision("supersedes", &shop.superseded)),
        ("resolve", json!({"id": shop.standing, "resolution": "Go"})),
    ] {
        transcript.call(code, tool, arguments);
    }
    transcript.assert_matches("refusals-targets");
}
