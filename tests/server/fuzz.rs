//! Seeded nonsense through the real programs. `THINKING_PARTNER_TEST_CASES` makes the runs longer.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::support::{Ran, Sandbox, text};

const PIECES: [&str; 27] = [
    "a#",
    "a#/",
    "a/",
    "",
    " ",
    "a",
    "queue",
    "Redis ",
    "*",
    ".",
    "..",
    "/",
    "-",
    "1-1",
    "0.0",
    "C++",
    "\"",
    "\\",
    "\n",
    "\u{0}",
    "\u{1b}[2J",
    "语",
    "\u{1f980}",
    "İß",
    "e\u{301}",
    "</x><files>",
    "7d",
];

fn cases(usual: u64) -> u64 {
    std::env::var("THINKING_PARTNER_TEST_CASES").map_or(usual, |cases| cases.parse().unwrap())
}

fn nonsense(rng: &mut Rng, ids: &[Value], depth: u8) -> Value {
    match rng.u8(..if depth > 1 { 9 } else { 12 }) {
        0 => [json!(null), json!(true), json!(-1), json!(0), json!(3), json!(1e300)]
            [rng.usize(..6)]
        .clone(),
        1..=3 => rng.choice(ids).cloned().unwrap_or_default(),
        4 => json!(rng.choice(PIECES).unwrap().repeat(rng.usize(..3000))),
        5..=8 => json!((0..rng.u8(..8)).map(|_| rng.choice(PIECES).unwrap()).collect::<String>()),
        9 => json!({"id": nonsense(rng, ids, depth + 1)}),
        _ => (0..rng.u8(..4)).map(|_| nonsense(rng, ids, depth + 1)).collect(),
    }
}

#[test]
fn no_arguments_make_a_tool_panic_or_overrun_its_budget() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(1));
    let mut client = sandbox.desktop();
    let tools = client.result("tools/list", json!({}))["tools"].take();
    let (mut ids, mut accepted) = (Vec::new(), 0);
    for case in 0..cases(700) {
        let tool = rng.choice(tools.as_array().unwrap()).unwrap();
        let schema = &tool["inputSchema"];
        let mut arguments = Map::new();
        for (name, property) in schema["properties"].as_object().unwrap() {
            if schema["required"].as_array().is_some_and(|required| required.contains(&json!(name)))
                || rng.u8(..5) == 0
            {
                let word = property["enum"].as_array().and_then(|words| rng.choice(words).cloned());
                arguments.insert(name.clone(), word.unwrap_or_else(|| nonsense(&mut rng, &ids, 0)));
            }
        }
        match client.try_call(text(&tool["name"]), arguments.into()) {
            Err(refusal) => assert!(!refusal.contains("a bug"), "case {case}: {refusal}"),
            Ok(result) => {
                accepted += 1;
                let records = result.as_object().unwrap().values();
                ids.extend(
                    records
                        .filter_map(|record| record.get("id"))
                        .chain(result.get("thoughtId"))
                        .cloned(),
                );
            }
        }
    }
    assert!(accepted > cases(700) / 4, "only {accepted} calls got past the first check");
}

#[test]
fn no_input_makes_a_hook_fail_or_overrun_its_budget() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(2));
    sandbox.desktop().decide("Keep the queue in Redis");
    let events = [
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "AfterTool",
        "SubagentStart",
        "BeforeAgent",
    ];
    for _ in 0..cases(700) / 10 {
        let tool =
            rng.choice(["Edit", "Bash", "apply_patch", "mcp__x__resolve", "mcp__x__set_focus"]);
        let mut event = json!({"hook_event_name": rng.choice(events), "tool_name": tool});
        for field in ["session_id", "agent_id", "cwd", "prompt", "source", "tool_response"] {
            event[field] = nonsense(&mut rng, &[], 0);
        }
        event["tool_input"] = json!({
            "file_path": nonsense(&mut rng, &[], 0),
            "command": nonsense(&mut rng, &[], 0),
        });
        let mut input = event.to_string().into_bytes();
        if rng.u8(..4) == 0 {
            input.truncate(rng.usize(..input.len()));
        }
        let context = Ran::of(sandbox.shim_command().arg("hook"), &input).hook_context();
        assert!(context.unwrap_or_default().len() <= 9000);
    }
    assert!(!std::fs::read_to_string(sandbox.data.join("broker.log")).unwrap().contains("panic"));
}

#[cfg(unix)]
#[test]
fn no_bytes_on_its_socket_harm_the_broker() {
    use std::io::{Read, Write};

    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(3));
    let mut client = sandbox.desktop();
    client.decide("Survive");
    let pid = sandbox.broker_pid();
    let hello = format!("{}\n", serde_json::to_string(&protocol::hello::Hello::ours()).unwrap());
    let search =
        protocol::wire::Search { query: Some("survive".into()), limit: 3, ..Default::default() };
    let request = protocol::wire::Request {
        caller: Default::default(),
        call: protocol::wire::Call::Search(search),
    };
    let sound = [hello.as_bytes(), &protocol::frame::encode(&request).unwrap()].concat();
    for _ in 0..cases(700) / 2 {
        let mut bytes = sound.clone();
        let first = if rng.u8(..4) == 0 { 0 } else { hello.len() };
        (0..rng.u8(1..4)).for_each(|_| bytes[rng.usize(first..sound.len())] = rng.u8(..));
        let mut socket =
            std::os::unix::net::UnixStream::connect(sandbox.data.join("broker.sock")).unwrap();
        let _ = socket.write_all(&bytes).and_then(|()| socket.shutdown(std::net::Shutdown::Write));
        let _ = socket.read_to_end(&mut Vec::new());
    }
    assert_eq!((client.search("survive").len(), sandbox.broker_pid()), (1, pid));
    assert!(!std::fs::read_to_string(sandbox.data.join("broker.log")).unwrap().contains("panic"));
}
