//! Editors start the server in the home directory, and tell their folder as a root.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Client, LATEST, MODERN, Sandbox, text, wait_until};

fn editor(sandbox: &Sandbox, revision: &str, capabilities: Value) -> Client {
    Client::start_as(&mut sandbox.shim_command(), "cursor-vscode", revision, capabilities)
}

fn uri(folder: &Path) -> String {
    let path = folder.display().to_string();
    format!("file:///{}", path.trim_start_matches('/').replace(' ', "%20"))
}

fn roots(root: &str) -> Value {
    json!({"roots": [{"uri": root}]})
}

fn answer(editor: &mut Client, request: &Value, root: &str) {
    editor.send(&json!({"jsonrpc": "2.0", "id": request["id"], "result": roots(root)}));
}

fn question() -> Value {
    json!({"question": "Where?"})
}

#[test]
fn a_root_is_a_uri_or_a_bare_path() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("my shop");
    for root in [uri(&shop), shop.display().to_string()] {
        let mut editor = editor(&sandbox, LATEST, json!({"roots": {}}));
        let call = editor.begin("get_context", json!({}));
        let request = editor.incoming("roots/list");
        answer(&mut editor, &request, &root);
        editor.finish(call).unwrap();
        assert_eq!(editor.call("log_question", question())["project"], "my shop", "{root}");
    }
}

#[test]
fn an_answer_that_comes_late_serves_the_next_call() {
    let sandbox = Sandbox::new();
    let shop = uri(&sandbox.repository("shop"));
    let mut editor = editor(&sandbox, LATEST, json!({"roots": {}}));
    assert!(editor.call("log_question", question())["project"].is_null());
    let request = editor.incoming("roots/list");
    answer(&mut editor, &request, &shop);
    assert_eq!(editor.call("log_question", question())["project"], "shop");
}

#[test]
fn a_client_that_never_answers_is_asked_three_times() {
    let sandbox = Sandbox::new();
    let mut editor = editor(&sandbox, LATEST, json!({"roots": {}}));
    for _ in 0..5 {
        editor.context();
    }
    let asked = editor.unread().iter().filter(|message| message["method"] == "roots/list");
    assert_eq!(asked.count(), 3);
}

#[test]
fn a_stateless_client_is_asked_in_a_round_of_its_own_before_it_is_asked_to_sample() {
    let sandbox = Sandbox::new();
    let shop = uri(&sandbox.repository("shop"));
    let mut editor = editor(&sandbox, MODERN, json!({"roots": {}, "sampling": {}}));
    let mut call =
        json!({"name": "generate_unreasonable_thought", "arguments": {"problem": "Slow builds"}});
    let sample = json!({
        "role": "assistant",
        "model": "mock",
        "content": {"type": "text", "text": "Never build"},
    });
    for (method, response) in [("roots/list", roots(&shop)), ("sampling/createMessage", sample)] {
        let round = editor.result("tools/call", call.clone());
        let (key, request) = round["inputRequests"].as_object().unwrap().iter().next().unwrap();
        assert_eq!(request["method"], method);
        assert!(sandbox.export().is_empty());
        (call["requestState"], call["inputResponses"]) =
            (round["requestState"].clone(), json!({key: response}));
    }
    let last = editor.ask("tools/call", call);
    let thought = editor.finish(last).unwrap();
    assert_eq!((text(&thought["project"]), text(&thought["preview"])), ("shop", "Never build"));
    assert_eq!(editor.call("log_question", question())["project"], "shop");
}

#[test]
fn a_folder_that_the_editor_has_left_gets_no_more_writes() {
    let sandbox = Sandbox::new();
    let mut editor = editor(&sandbox, LATEST, json!({"roots": {"listChanged": true}}));
    editor.context();
    let request = editor.incoming("roots/list");
    answer(&mut editor, &request, &uri(&sandbox.repository("shop")));
    assert_eq!(editor.call("log_question", question())["project"], "shop");
    editor.send(&json!({"jsonrpc": "2.0", "method": "notifications/roots/list_changed"}));
    wait_until("it has left", || editor.call("log_question", question())["project"].is_null());
}

#[test]
fn desktop_is_not_asked_since_its_sessions_share_their_roots() {
    let sandbox = Sandbox::new();
    let offer = json!({"roots": {}});
    let mut desktop = Client::start_as(&mut sandbox.shim_command(), "claude-ai", LATEST, offer);
    desktop.context();
    assert!(desktop.unread().is_empty());
}
