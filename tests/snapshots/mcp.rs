//! What the server offers: instructions, tools, prompts and resources.

use serde_json::{Value, json};

use super::{shop::Shop, transcript::Transcript};
use crate::support::{Client, LATEST, MODERN, each, text};

const OLDEST: &str = "2024-11-05";
const SCHEMA_KEYS: [&str; 3] = ["description", "inputSchema", "outputSchema"];

fn client_of(transcript: &Transcript, revision: &str) -> Client {
    Client::start_as(&mut transcript.sandbox.shim_command(), "editor", revision, json!({}))
}

fn tools_of(client: &mut Client) -> Vec<Value> {
    client.result("tools/list", json!({}))["tools"].as_array().unwrap().clone()
}

#[test]
fn welcome() {
    let mut transcript = Transcript::new();
    for revision in [OLDEST, LATEST, MODERN] {
        let client = client_of(&transcript, revision);
        transcript
            .record(&format!("> connect {}", json!(revision)), &format!("{:#}", client.welcome));
    }
    for group in ["memory", "thoughts", "reflect"] {
        let mut command = transcript.sandbox.shim_command();
        let mut client = Client::start(command.args(["--tools", group]), "editor");
        let tools = client.result("tools/list", json!({}));
        let prompts = client.result("prompts/list", json!({}));
        let offer = json!({
            "instructions": client.welcome["instructions"],
            "tools": each(&tools["tools"], "name"),
            "prompts": each(&prompts["prompts"], "name"),
        });
        transcript.record(&format!("$ thinking-partner --tools {group}"), &format!("{offer:#}"));
    }
    transcript.assert_matches("mcp-welcome");
}

#[test]
fn page_tools() {
    let mut transcript = Transcript::new();
    let apps = json!({"mimeTypes": ["text/html;profile=mcp-app"]});
    let offer = json!({"extensions": {"io.modelcontextprotocol/ui": apps}});
    let mut host =
        Client::start_as(&mut transcript.sandbox.shim_command(), "editor", LATEST, offer);
    let usual = tools_of(&mut client_of(&transcript, LATEST)).len();
    let added = format!("{:#}", json!(tools_of(&mut host)[usual..]));
    let added = added.replace(protocol::hello::version(), "VERSION");
    transcript.record("> tools/list, with MCP Apps", &added);
    let shown = host.call("show_memory", json!({}));
    transcript.record("> show_memory {}", &format!("{shown:#}"));
    transcript.assert_matches("mcp-page-tools");
}

#[test]
fn tool_list() {
    let mut transcript = Transcript::new();
    for revision in [OLDEST, LATEST] {
        let mut lines = String::new();
        for mut tool in tools_of(&mut client_of(&transcript, revision)) {
            for key in SCHEMA_KEYS {
                if let Some(value) = tool.get_mut(key) {
                    *value = json!("…");
                }
            }
            lines += &format!("{tool}\n");
        }
        transcript.record(&format!("> tools/list {}", json!(revision)), &lines);
    }
    transcript.assert_matches("mcp-tool-list");
}

#[test]
fn tool_descriptions_and_schemas() {
    let mut transcript = Transcript::new();
    for tool in tools_of(&mut client_of(&transcript, LATEST)) {
        transcript.heading(text(&tool["name"]));
        for key in SCHEMA_KEYS {
            transcript.record(&format!("{key}:"), &format!("{:#}", tool[key]));
        }
    }
    transcript.assert_matches("mcp-tool-schemas");
}

#[test]
fn result_envelopes() {
    let mut transcript = Transcript::new();
    for revision in [OLDEST, LATEST, MODERN] {
        transcript.heading(&json!(revision).to_string());
        let mut client = client_of(&transcript, revision);
        let thought = json!({"problem": "Slow builds", "thought": "Never build"});
        let call = json!({"name": "generate_unreasonable_thought", "arguments": thought});
        transcript.request(&mut client, "tools/call", call);
        transcript.request(&mut client, "tools/call", json!({"name": "log_question"}));
    }
    transcript.assert_matches("mcp-result-envelopes");
}

#[test]
fn prompts() {
    let mut transcript = Transcript::new();
    let mut client = transcript.sandbox.desktop();
    let listing = transcript.request(&mut client, "prompts/list", json!({}));
    for prompt in listing["prompts"].as_array().unwrap() {
        let arguments = json!({text(&prompt["arguments"][0]["name"]): "the queue"});
        let params = json!({"name": prompt["name"], "arguments": arguments});
        transcript.request(&mut client, "prompts/get", params);
    }
    transcript.request(&mut client, "prompts/get", json!({"name": "catch_up"}));
    transcript.request(&mut client, "prompts/get", json!({"name": "unknown"}));
    transcript.assert_matches("mcp-prompts");
}

#[test]
fn resources() {
    let mut transcript = Transcript::new();
    let mut shop = Shop::new(&mut transcript);
    let code = &mut shop.code;
    // On a busy machine the first page leaves the thoughts to the second, so ask for each alone.
    let mut command = transcript.sandbox.shim_command();
    let mut memory_only = Client::start(command.args(["--tools", "memory"]), "editor");
    transcript.request(&mut memory_only, "resources/list", json!({}));
    transcript.request(code, "resources/list", json!({"cursor": "thoughts"}));
    transcript.request(code, "resources/templates/list", json!({}));
    for uri in [
        "thinking-partner://current-focus",
        "thinking-partner://conversation-bridge",
        "thinking-partner://recent-decisions",
        &format!("thinking-partner://entry/{}", shop.challenged),
        &format!("thought://{}", shop.thought),
    ] {
        transcript.record(&format!("> body of {uri}"), &format!("{:#}", code.resource(uri)));
    }
    for uri in [
        "thinking-partner://current-focus",
        "thinking-partner://unknown",
        "thinking-partner://entry/zzzzzzzzzz",
        &format!("thought://{}", shop.standing),
    ] {
        transcript.request(code, "resources/read", json!({"uri": uri}));
    }
    transcript.assert_matches("mcp-resources");
}
