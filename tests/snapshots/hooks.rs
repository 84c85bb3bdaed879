//! What each client's hooks add to a conversation.

use serde_json::json;

use super::{normalize::filler, shop::Shop, transcript::Transcript};

const PROMPT: &str = "Should we store amounts as floats, and not as integer cents?";

#[test]
fn claude_code() {
    let mut transcript = Transcript::new();
    transcript.hook("before-any-entry", "SessionStart", json!({"source": "startup"}));
    let mut shop = Shop::new(&mut transcript);
    transcript.hook("one", "SessionStart", json!({"source": "startup"}));

    transcript.heading("News comes once");
    transcript.sandbox.desktop().decide_with("Use passkeys", json!({"project": "shop"}));
    transcript.hook("one", "UserPromptSubmit", json!({"prompt": "Carry on"}));
    transcript.hook("one", "UserPromptSubmit", json!({"prompt": "Carry on"}));

    transcript.heading("A conversation that has not seen the entries");
    let edit = json!({"tool_name": "Edit", "tool_input": {"file_path": "src/queue.rs"}});
    transcript.hook("two", "UserPromptSubmit", json!({"prompt": PROMPT}));
    transcript.hook("two", "PreToolUse", edit);

    transcript.heading("What a tool showed is not repeated");
    let response = shop.code.entry(&shop.standing);
    let tool = "mcp__thinking-partner__read_entries";
    let shown = json!({"tool_name": tool, "tool_response": {"id": response["id"]}});
    transcript.hook("three", "PostToolUse", shown);
    transcript.hook("three", "UserPromptSubmit", json!({"prompt": PROMPT}));
    transcript.assert_matches("hooks-claude-code");
}

#[test]
fn codex() {
    let mut transcript = Transcript::new();
    Shop::new(&mut transcript);
    let patch = "*** Begin Patch\n*** Update File: src/queue.rs\n*** End Patch";
    let edit = json!({"tool_name": "apply_patch", "tool_input": {"command": patch}});
    transcript.hook("one", "PreToolUse", edit);
    transcript.hook("one", "UserPromptSubmit", json!({"prompt": PROMPT}));
    transcript.hook("one", "SessionStart", json!({"source": "resume"}));
    transcript.assert_matches("hooks-codex");
}

#[test]
fn gemini() {
    let mut transcript = Transcript::new();
    Shop::new(&mut transcript);
    let read = json!({"tool_name": "read_file", "tool_input": {"file_path": "src/queue.rs"}});
    transcript.hook("one", "AfterTool", read);
    let prompt = format!("<hook_context>Earlier</hook_context>{PROMPT}");
    transcript.hook("one", "BeforeAgent", json!({"prompt": prompt}));
    transcript.hook("one", "SessionStart", json!({"source": "clear"}));
    transcript.assert_matches("hooks-gemini");
}

#[test]
fn more_than_fits() {
    let mut transcript = Transcript::new();
    let mut code = transcript.enter_project("shop");
    for subject in ["carts", "prices", "taxes", "refunds", "coupons", "invoices", "stock"] {
        let details = json!({"reasoning": filler(400), "files": ["src/cache.rs"]});
        code.decide_with(&format!("Cache {subject}"), details);
    }
    transcript.sandbox.desktop().decide("Use passkeys");
    transcript.hook("one", "SessionStart", json!({"source": "startup"}));
    let edit = json!({"tool_name": "Write", "tool_input": {"file_path": "src/cache.rs"}});
    transcript.hook("two", "PreToolUse", edit);

    transcript.heading("Outside any project");
    transcript.directory = transcript.sandbox.home.clone();
    transcript.hook("three", "SessionStart", json!({"source": "startup"}));
    transcript.assert_matches("hooks-more-than-fits");
}
