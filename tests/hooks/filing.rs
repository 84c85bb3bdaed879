//! Claude Desktop's Code tab writes through a server that is in no project. Its hooks are in one.

use serde_json::{Value, json};

use super::Conversation;
use crate::{
    support::{Client, Sandbox, assert_contains, text},
    team::crew::Team,
};

impl Conversation<'_> {
    /// Calls one of our tools as a session does, and gives what the hook after it says.
    fn write(&self, server: &mut Client, tool: &str, arguments: Value) -> Option<String> {
        let result = server.call(tool, arguments.clone());
        let call = json!({
            "tool_name": format!("mcp__thinking-partner__{tool}"),
            "tool_input": arguments,
            "tool_response": [{"type": "text", "text": result.to_string()}],
        });
        self.hook("PostToolUse", call)
    }
}

fn decision(words: &str) -> Value {
    json!({"decision": words, "reasoning": "It is simpler"})
}

/// The project of the one entry that has this word.
#[track_caller]
fn project_of(sandbox: &Sandbox, word: &str) -> Option<String> {
    let mut reader = sandbox.desktop();
    let found = reader.search(word);
    assert_eq!(found.len(), 1, "{word}");
    reader.entry(&found[0])["project"].as_str().map(str::to_owned)
}

#[test]
fn each_kind_of_entry_is_filed_by_the_directory_of_the_hook() {
    let sandbox = Sandbox::new();
    let session = Conversation::new(&sandbox, "one", &sandbox.repository("shop"));
    let thought = json!({"problem": "Slow builds", "thought": "Ban zebras"});
    for (tool, arguments, word) in [
        ("log_design_decision", decision("Use passkeys"), "passkeys"),
        ("log_implementation_finding", json!({"finding": "Sockets leak"}), "sockets"),
        ("log_question", json!({"question": "Which currency?"}), "currency"),
        ("generate_unreasonable_thought", thought, "zebras"),
        ("set_focus", json!({"topic": "billing"}), "billing"),
    ] {
        let said = session.write(&mut sandbox.desktop(), tool, arguments);
        assert_contains(&said.unwrap_or_default(), "is now filed under shop");
        assert_eq!(project_of(&sandbox, word).as_deref(), Some("shop"), "{tool}");
    }
}

#[test]
fn two_sessions_on_one_server_keep_their_entries_apart() {
    let sandbox = Sandbox::new();
    let [shop, blog] =
        ["shop", "blog"].map(|name| Conversation::new(&sandbox, name, &sandbox.repository(name)));
    let mut server = sandbox.desktop();
    shop.write(&mut server, "set_focus", json!({"topic": "billing"}));
    server.decide("Chat about walruses");
    blog.write(&mut server, "log_design_decision", decision("Use Markdown"));
    shop.write(&mut server, "log_design_decision", decision("Use Stripe"));

    let projects = ["walruses", "Markdown", "Stripe"].map(|word| project_of(&sandbox, word));
    assert_eq!(projects, [None, Some("blog".into()), Some("shop".into())]);
}

#[test]
fn what_names_a_project_or_was_only_shown_stays_where_it_is() {
    let sandbox = Sandbox::new();
    let session = Conversation::new(&sandbox, "one", &sandbox.repository("shop"));
    let mut server = sandbox.desktop();
    let chat = server.decide("Chat about walruses");
    let mut named = decision("Use Markdown");
    named["project"] = json!("blog");

    assert_eq!(session.write(&mut server, "log_design_decision", named), None);
    assert_eq!(session.write(&mut server, "read_entries", json!({"ids": [chat]})), None);
    assert_eq!(project_of(&sandbox, "Markdown").as_deref(), Some("blog"));
    assert_eq!(project_of(&sandbox, "walruses"), None);
}

#[test]
fn a_session_outside_any_project_files_nothing() {
    let sandbox = Sandbox::new();
    let session = Conversation::new(&sandbox, "one", &sandbox.home);
    let mut server = sandbox.desktop();
    assert_eq!(session.write(&mut server, "log_design_decision", decision("Use passkeys")), None);
    assert_eq!(text(&server.context()["recentDecisions"][0]["decision"]), "Use passkeys");
    assert_eq!(project_of(&sandbox, "passkeys"), None);
}

#[test]
fn a_team_gets_nothing_whose_project_nobody_chose() {
    let team = Team::new();
    let member = team.joined("Member");
    let session = Conversation::new(&member.machine, "one", &member.checkout);
    session.write(&mut member.machine.desktop(), "log_design_decision", decision("By the hook"));
    let mut chat = member.machine.desktop();
    chat.call("set_focus", json!({"topic": "billing"}));
    member.code().call("set_focus", json!({"topic": "billing"}));
    chat.decide("After a claimed focus");
    member.sync();
    assert!(!team.objects().contains("By the hook") && !team.objects().contains("claimed focus"));

    member.broker(&["share", "--confirm", "--yes"]).ok();
    member.sync();
    assert!(team.lines().contains("By the hook") && team.lines().contains("claimed focus"));
}
