//! Asking the model to record: in an empty project, and when a conversation settles something.

use std::fs;

use serde_json::{Value, json};

use super::Conversation;
use crate::support::{Ran, Sandbox, assert_contains};

const SETTLES: &str = "OK, we've decided: zebra-striped tables everywhere.";
const ASKS: &str = "log_design_decision";

impl Conversation<'_> {
    fn stops(&self) -> Option<String> {
        self.hook("Stop", json!({"stop_hook_active": false}))
    }
}

fn reply(sandbox: &Sandbox, event: &Value, variables: &[(&str, &str)]) -> Value {
    let mut command = sandbox.shim_command();
    command.arg("hook").envs(variables.iter().copied());
    let printed = Ran::of(&mut command, event.to_string().as_bytes()).ok();
    serde_json::from_str(&printed).unwrap_or_default()
}

#[test]
fn a_settled_decision_is_asked_for_until_it_is_recorded_and_the_prompt_is_not_stored() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let talk = Conversation::new(&sandbox, "one", &shop);
    assert_eq!((talk.prompt("Fix the test"), talk.stops()), (None, None));

    assert_contains(&talk.prompt(SETTLES).unwrap(), ASKS);
    sandbox.desktop().decide("Something personal");
    assert_contains(&talk.stops().unwrap(), ASKS);
    assert_eq!(talk.stops(), None);
    sandbox.code(&shop).decide("Striped tables");

    talk.prompt(SETTLES);
    let id = sandbox.code(&shop).decide("Rounded corners");
    assert_eq!(talk.stops(), None);
    talk.prompt(SETTLES);
    sandbox.code(&shop).call("amend", json!({"id": id, "text": "Square corners"}));
    assert_eq!(talk.stops(), None);
    talk.prompt(SETTLES);
    assert!(talk.stops().is_some(), "it followed the last request, so it may be asked again");

    sandbox.broker(&["stop"]).ok();
    for file in fs::read_dir(&sandbox.data).unwrap() {
        let bytes = fs::read(file.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains("zebra"));
    }
}

#[test]
fn a_conversation_that_let_the_request_pass_is_not_held_up_again() {
    let sandbox = Sandbox::new();
    let talk = Conversation::new(&sandbox, "one", &sandbox.repository("shop"));
    talk.prompt(SETTLES);
    assert_eq!(talk.hook("Stop", json!({"stop_hook_active": true})), None);
    assert!(talk.stops().is_some());
    assert_contains(&talk.start("compact").unwrap(), "compacted");
    assert!(talk.prompt(SETTLES).is_some());
    assert_eq!(talk.stops(), None);
}

#[test]
fn a_commit_is_followed_by_one_request_unless_something_was_recorded() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let [silent, diligent] = ["one", "two"].map(|id| Conversation::new(&sandbox, id, &shop));
    for command in ["git log --grep commit", "echo git commit", "git commit-graph write"] {
        assert_eq!(silent.run(command), None, "{command}");
    }
    assert_eq!(silent.subagent("helper").run("git commit -m x"), None);
    assert_contains(&silent.run("git add -A && git -C . commit -m 'x'").unwrap(), ASKS);
    assert_eq!(silent.run("git commit -m y"), None);

    diligent.prompt("Go on");
    sandbox.code(&shop).decide("Striped tables");
    assert_eq!(diligent.run("git commit -m x"), None);
}

#[test]
fn each_client_is_asked_in_its_own_shape_and_a_headless_run_keeps_its_answer() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let at_end = |id, event, more, variables: &[_]| {
        let talk = Conversation::new(&sandbox, id, &shop);
        talk.prompt(SETTLES);
        reply(&sandbox, &talk.event(event, more), variables)
    };
    assert_eq!(at_end("codex", "Stop", json!({"turn_id": "1"}), &[])["decision"], "block");
    let gemini = at_end("gemini", "AfterAgent", json!({}), &[]);
    assert_eq!(gemini["decision"], "deny");
    let retry = Conversation::new(&sandbox, "gemini", &shop);
    assert_eq!(retry.hook("BeforeAgent", json!({"prompt": gemini["reason"]})), None);

    let transcript = sandbox.directory("codex").join("rollout.jsonl");
    fs::write(&transcript, r#"{"type":"session_meta","payload":{"source":"exec"}}"#).unwrap();
    let exec = json!({"turn_id": "1", "transcript_path": transcript});
    assert_eq!(at_end("exec", "Stop", exec, &[]), Value::Null);
    let print = [("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")];
    assert_eq!(at_end("print", "Stop", json!({}), &print), Value::Null);
    assert_eq!(at_end("cursor", "Stop", json!({"cursor_version": "3"}), &[]), Value::Null);
}

#[test]
fn one_setting_turns_every_request_off() {
    let sandbox = Sandbox::new();
    sandbox.configure("[hooks]\nremind = false\n");
    let shop = sandbox.repository("shop");
    sandbox.code(&shop).decide("Prices are integers");
    let talk = Conversation::new(&sandbox, "one", &shop);
    assert!(!talk.start("compact").unwrap().contains(ASKS));
    assert_eq!([talk.prompt(SETTLES), talk.run("git commit"), talk.stops()], [None, None, None]);
}

#[test]
fn cursor_and_vs_code_are_briefed_once_though_two_copies_of_the_hook_run() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    sandbox.code(&shop).decide("Prices are integers");
    let cursor = json!({
        "hook_event_name": "sessionStart",
        "conversation_id": "one",
        "cursor_version": "3",
        "workspace_roots": [shop],
    });
    let vs_code =
        json!({"hookEventName": "SessionStart", "sessionId": "two", "source": "new", "cwd": shop});
    for (event, place) in
        [(cursor, "/additional_context"), (vs_code, "/hookSpecificOutput/additionalContext")]
    {
        let briefing = reply(&sandbox, &event, &[]).pointer(place).unwrap().to_string();
        assert!(briefing.contains("project shop") && briefing.contains("Prices are integers"));
        assert_eq!(reply(&sandbox, &event, &[]), Value::Null);
    }
}

#[test]
fn an_empty_repository_is_offered_a_first_filling_three_times_in_all() {
    let sandbox = Sandbox::new();
    let (shop, blog) = (sandbox.repository("shop"), sandbox.repository("blog"));
    fs::write(shop.join("AGENTS.md"), "## Decisions\n- Use SQLite\n").unwrap();
    let start = |id, at| Conversation::new(&sandbox, id, at).start("startup");

    sandbox.broker_in(&shop, &["context"]).ok();
    assert_contains(&start("one", &shop).unwrap(), "\"AGENTS.md\"");
    let mut code = sandbox.code(&shop);
    assert_contains(&code.call("get_context", json!({})).to_string(), "onboard");
    assert!(!code.call("get_context", json!({})).to_string().contains("onboard"));
    sandbox.kill_broker();
    assert!(start("two", &shop).is_some());
    assert_eq!(start("three", &shop), None);

    assert_contains(&start("four", &blog).unwrap(), "no memory yet");
    sandbox.code(&blog).decide("Posts are Markdown");
    assert!(!start("five", &blog).unwrap().contains("no memory yet"));
}
