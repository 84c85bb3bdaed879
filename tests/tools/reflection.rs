//! Asking a model: by sampling, by the user's command, or by a brief for the caller.

use serde_json::{Value, json};

use crate::support::{Client, LATEST, MODERN, Sandbox, assert_contains, text};

fn sampler(sandbox: &Sandbox, revision: &str) -> Client {
    Client::start_as(&mut sandbox.shim_command(), "editor", revision, json!({"sampling": {}}))
}

fn sample(text: &str, stop: &str) -> Value {
    json!({
        "role": "assistant",
        "model": "m",
        "stopReason": stop,
        "content": {"type": "text", "text": text},
    })
}

#[test]
fn with_no_model_the_caller_gets_a_brief_with_the_record_in_it() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let decision =
        client.decide_with("Keep the job queue in Postgres", json!({"alternatives": ["RabbitMQ"]}));
    let finding = client.find("Polling locks up checkout", json!({"challenges": decision}));
    let unrelated = client.decide("Use a serif font");
    let result = client.call(
        "reflect",
        json!({"question": "Is the queue design sound?", "context": "Peak is near"}),
    );
    assert_eq!(
        (text(&result["metadata"]["source"]), &result["metadata"]["tokens_estimated"]),
        ("self", &json!(true))
    );
    let brief = text(&result["reflection"]);
    for part in [
        "not an answer",
        "Is the queue design sound?",
        "Peak is near",
        &decision,
        "RabbitMQ",
        &finding,
        text(&result["id"]),
    ] {
        assert_contains(brief, part);
    }
    assert!(!brief.contains(&unrelated));
    assert_eq!(client.search("sound"), [text(&result["id"])]);
    assert!(!client.call("get_context", json!({"scope": "all"})).to_string().contains("sound"));
}

#[test]
fn sampling_returns_the_clients_own_answer_while_other_calls_go_on() {
    let sandbox = Sandbox::new();
    let mut client = sampler(&sandbox, LATEST);
    let asked = json!({
        "question": "Why?",
        "context": "Because",
        "system_prompt": "Be brief",
        "user_prompt": "Rhyme",
        "temperature": 0,
    });
    let call = client.begin("reflect", asked);
    let request = client.incoming("sampling/createMessage");
    let params = &request["params"];
    assert_eq!((text(&params["systemPrompt"]), &params["maxTokens"]), ("Be brief", &json!(500)));
    assert_eq!(
        params["messages"][0]["content"]["text"],
        "Question: Why?\n\nContext: Because\n\nRhyme"
    );
    client.context();
    client.send(
        &json!({"jsonrpc": "2.0", "id": request["id"], "result": sample("An answer", "maxTokens")}),
    );
    let result = client.finish(call).unwrap();
    assert_eq!(
        (text(&result["reflection"]), text(&result["metadata"]["source"])),
        ("An answer", "sampling")
    );
    assert_eq!(result["metadata"]["truncated"], true);
    assert_eq!(client.entry(text(&result["id"]))["reflection"], "An answer");
}

#[test]
fn a_stateless_client_samples_in_a_second_round_and_nothing_is_written_before() {
    let sandbox = Sandbox::new();
    let mut client = sampler(&sandbox, MODERN);
    let mut call =
        json!({"name": "generate_unreasonable_thought", "arguments": {"problem": "Slow builds"}});
    let first = client.result("tools/call", call.clone());
    assert!(first["resultType"] == "input_required" && sandbox.export().is_empty());
    let (key, request) = first["inputRequests"].as_object().unwrap().iter().next().unwrap();
    assert_contains(&request["params"]["messages"].to_string(), "Slow builds");
    (call["requestState"], call["inputResponses"]) =
        (first["requestState"].clone(), json!({key: sample("Never build", "endTurn")}));
    let second = client.ask("tools/call", call);
    let result = client.finish(second).unwrap();
    assert_eq!((text(&result["origin"]), text(&result["preview"])), ("model", "Never build"));
}

#[test]
fn a_refused_or_unusable_sample_falls_through_and_says_why() {
    let sandbox = Sandbox::new();
    let mut client = sampler(&sandbox, LATEST);
    let image = json!({
        "role": "assistant",
        "model": "m",
        "content": {"type": "image", "data": "", "mimeType": "image/png"},
    });
    for (key, reply, why) in [
        ("error", json!({"code": -1, "message": "User said no"}), "User said no"),
        ("result", image, "no text"),
        ("result", json!({"odd": 1}), "sampling: "),
    ] {
        let call = client.begin("reflect", json!({"question": "Why?"}));
        let id = client.incoming("sampling/createMessage")["id"].take();
        client.send(&json!({"jsonrpc": "2.0", "id": id, key: reply}));
        let metadata = client.finish(call).unwrap()["metadata"].take();
        assert_eq!(metadata["source"], "self");
        assert_contains(text(&metadata["fallback"][0]), why);
    }
    let mut command = sandbox.shim_command();
    command.env("THINKING_PARTNER_SAMPLING_TIMEOUT_MS", "50");
    let mut silent = Client::start_as(&mut command, "editor", LATEST, json!({"sampling": {}}));
    assert_contains(
        text(&silent.call("reflect", json!({"question": "Why?"}))["metadata"]["fallback"][0]),
        "timeout",
    );
}

#[cfg(unix)]
mod command {
    use super::*;
    use crate::support::{SHIM, is_alive, signal, wait_until};

    fn configure(sandbox: &Sandbox, script: &str, seconds: u64) {
        let argv = json!(["sh", "-c", script, "{max_tokens}/{temperature}", SHIM]);
        sandbox.configure(&format!("[reflect]\ncommand = {argv}\ntimeout_seconds = {seconds}"));
    }

    #[test]
    fn the_command_gets_the_prompt_on_stdin_and_its_failures_fall_through() {
        let sandbox = Sandbox::new();
        let mut client = sandbox.desktop();
        let asked = json!({
            "question": "$(touch x) {max_tokens}",
            "system_prompt": "First",
            "max_tokens": 7,
            "temperature": 1.5,
        });
        configure(&sandbox, r#"echo "$0"; head -n 3; sleep 600 &"#, 60);
        let result = client.call("reflect", asked.clone());
        assert_eq!(result["reflection"], "7/1.5\nFirst\n\nQuestion: $(touch x) {max_tokens}");
        assert_eq!(result["metadata"]["source"], "command");
        configure(&sandbox, "yes", 60);
        assert_eq!(client.call("reflect", asked.clone())["metadata"]["truncated"], true);

        for (script, seconds, why) in [
            ("echo half; echo broken >&2; exit 3", 60, "broken"),
            ("true", 60, "printed nothing"),
            ("sleep 600", 1, "timed out"),
        ] {
            configure(&sandbox, script, seconds);
            let metadata = client.call("reflect", asked.clone())["metadata"].take();
            assert_eq!(metadata["source"], "self");
            assert_contains(text(&metadata["fallback"][1]), why);
        }
    }

    #[test]
    fn a_command_that_calls_us_back_does_not_loop() {
        let sandbox = Sandbox::new();
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": MODERN,
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let params = json!({"name": "reflect", "arguments": {"question": "Again?"}, "_meta": meta});
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        configure(&sandbox, &format!(r#"echo '{call}' | "$1""#), 60);
        let result = sandbox.desktop().call("reflect", json!({"question": "Why?"}));
        assert_contains(text(&result["reflection"]), "would loop");
    }

    #[test]
    fn a_cancelled_or_abandoned_call_stores_nothing_and_leaves_no_process() {
        let sandbox = Sandbox::new();
        configure(&sandbox, "sleep 600 & echo $! > pid.part; mv pid.part pid; wait", 600);
        for ending in ["cancel", "hang up", "terminate"] {
            let (mut client, file) = (sandbox.desktop(), sandbox.home.join("pid"));
            let call = client.begin("reflect", json!({"question": "Why?"}));
            wait_until("the command runs", || file.exists());
            let grandchild = std::fs::read_to_string(&file).unwrap().trim().parse().unwrap();
            std::fs::remove_file(file).unwrap();
            match ending {
                "cancel" => client.send(&json!({
                    "jsonrpc": "2.0",
                    "method": "notifications/cancelled",
                    "params": {"requestId": call},
                })),
                "hang up" => drop(client.hang_up()),
                _ => signal(client.pid(), libc::SIGTERM),
            }
            wait_until("its child has ended", || !is_alive(grandchild));
        }
        assert!(sandbox.export().is_empty());
    }
}

#[cfg(unix)]
#[test]
fn sampling_and_the_command_share_one_deadline() {
    let sandbox = Sandbox::new();
    sandbox.configure("[reflect]\ncommand = [\"echo\", \"late\"]\ntimeout_seconds = 1\n");
    let mut command = sandbox.shim_command();
    command.env("THINKING_PARTNER_SAMPLING_TIMEOUT_MS", "1000");
    let mut silent = Client::start_as(&mut command, "editor", LATEST, json!({"sampling": {}}));
    let result = silent.call("reflect", json!({"question": "Why?"}));
    assert_eq!(result["metadata"]["source"], "self");
    assert_contains(&result.to_string(), "command: the call has no time left for it");
}
