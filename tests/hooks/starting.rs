//! Subagents, and conversations that start again after compaction or `/clear`.

use serde_json::json;

use super::Conversation;
use crate::support::{Client, Ran, Sandbox, assert_contains, text};

#[test]
fn a_subagent_is_briefed_once_and_uses_up_nothing_of_its_parents() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let mut code = sandbox.code(&shop);
    code.decide_with("Never block here", json!({"files": "net.rs"}));
    let parent = Conversation::new(&sandbox, "one", &shop);
    parent.start("startup");
    code.decide("Use passkeys");

    let subagent = parent.subagent("a1");
    let briefing = subagent.hook("SubagentStart", json!({})).unwrap();
    assert!(briefing.contains("Never block here") && briefing.contains("passkeys"), "{briefing}");
    let again = subagent.event("SubagentStart", json!({})).to_string();
    let mut plugin = sandbox.shim_command();
    plugin.arg("hook").env("CLAUDE_PLUGIN_ROOT", "/p");
    assert_eq!(Ran::of(&mut plugin, again.as_bytes()).hook_context(), None);
    assert_eq!(parent.hook("SubagentStart", json!({})), None, "it has no id of its own");

    subagent.prompt("Go on");
    assert_contains(&parent.prompt("Go on").unwrap(), "Use passkeys");
    for reader in [&subagent, &parent.subagent("a2"), &parent] {
        assert_contains(&reader.read("net.rs").unwrap(), "Never block here");
        assert_eq!(reader.read("net.rs"), None);
    }
}

#[test]
fn a_subagents_briefing_is_shorter_and_holds_the_pins() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let mut code = sandbox.code(&shop);
    code.decide_with("Never log card numbers", json!({"pin": "project"}));
    code.call("log_question", json!({"question": "Which font?"}));
    for number in 0..60 {
        code.decide(&format!("Rule {number}: {}", "rank by freshness ".repeat(6)));
    }
    let parent = Conversation::new(&sandbox, "one", &shop);
    let whole = parent.start("startup").unwrap();
    let short = parent.subagent("a1").hook("SubagentStart", json!({})).unwrap();
    assert!(short.contains("Never log card numbers") && short.contains("Rule 59"), "{short}");
    assert!(whole.contains("Which font?") && !short.contains("Which font?"), "{short}");
    assert!(short.len() < whole.len());
}

#[test]
fn gemini_is_reminded_again_once_its_subagent_has_returned() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    sandbox.code(&shop).decide_with("Never block here", json!({"files": "net.rs"}));
    let gemini = Conversation::new(&sandbox, "one", &shop);
    let after = |tool: &str| {
        gemini.hook("AfterTool", json!({"tool_name": tool, "tool_input": {"file_path": "net.rs"}}))
    };
    let told = after("read_file").unwrap();
    assert_eq!((after("read_file"), after("invoke_agent")), (None, None));
    assert_eq!(after("read_file"), Some(told));
}

#[test]
fn gemini_is_briefed_at_the_first_prompt_after_clear() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    sandbox.code(&shop).decide("Use passkeys");
    let gemini = Conversation::new(&sandbox, "one", &shop);
    let prompt = || gemini.hook("BeforeAgent", json!({"prompt": "Go on"}));
    gemini.start("startup");
    assert_eq!(prompt(), None);
    let discarded = gemini.start("clear").unwrap();
    sandbox.broker(&["stop"]).ok();
    assert_eq!(prompt(), Some(discarded));
    assert_eq!(prompt(), None);

    let claude = Conversation::new(&sandbox, "two", &shop);
    claude.start("clear");
    assert_eq!(claude.prompt("Go on"), None);
}

#[track_caller]
fn assert_focus(conversation: &Conversation, source: &str, topic: &str) {
    let briefing = conversation.start(source).unwrap();
    assert_contains(&briefing, &format!("focus \"{topic}\""));
    assert_eq!(briefing.matches("] focus \"").count(), 1, "{briefing}");
}

#[test]
fn after_compaction_a_conversation_has_the_focus_that_it_set() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let [labelled, hooked, new] =
        ["labelled", "hooked", "new"].map(|id| Conversation::new(&sandbox, id, &shop));
    let mut command = sandbox.shim_command();
    command.current_dir(&shop).env("CLAUDE_CODE_SESSION_ID", "labelled");
    Client::start(&mut command, "claude-code").call("set_focus", json!({"topic": "refunds"}));
    // This server does not know its conversation, so only the hook can tell whose focus it is.
    let result = sandbox.code(&shop).call("set_focus", json!({"topic": "coupons"}));
    let tool = "mcp_thinking-partner_set_focus";
    hooked.hook("AfterTool", json!({"tool_name": tool, "tool_response": result.to_string()}));
    sandbox.code(&shop).call("set_focus", json!({"topic": "search"}));
    sandbox.broker(&["stop"]).ok();

    for _ in 0..2 {
        assert_focus(&labelled, "compact", "refunds");
        assert_focus(&hooked, "compact", "coupons");
    }
    assert_focus(&new, "startup", "search");
    sandbox.broker(&["forget", "--yes", text(&result["focus"]["id"])]).ok();
    assert_focus(&hooked, "compact", "search");
}

#[test]
fn a_focus_that_it_was_given_yields_to_a_new_one_but_not_to_another_worktrees() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    sandbox.git(&shop, &["commit", "-q", "--allow-empty", "-m", "Start"]);
    sandbox.git(&shop, &["worktree", "add", "-q", "-b", "side", "../side"]);
    sandbox.code(&shop).call("set_focus", json!({"topic": "refunds"}));
    let conversation = Conversation::new(&sandbox, "one", &shop);
    assert_focus(&conversation, "startup", "refunds");

    sandbox.code(&shop.with_file_name("side")).call("set_focus", json!({"topic": "search"}));
    assert_focus(&conversation, "compact", "refunds");
    sandbox.desktop().call("set_focus", json!({"topic": "taxes", "project": "shop"}));
    assert_focus(&conversation, "compact", "taxes");
}
