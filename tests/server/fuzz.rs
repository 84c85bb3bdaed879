//! Seeded nonsense through the real programs. `THINKING_PARTNER_TEST_CASES` makes the runs longer.

use std::fs;

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::support::{Client, LATEST, Ran, Sandbox, fixture, text};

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

/// Those that the schema requires, and some of the others. A word from a fixed list is valid.
fn arguments_for(tool: &Value, rng: &mut Rng, ids: &[Value]) -> Map<String, Value> {
    let (schema, mut arguments) = (&tool["inputSchema"], Map::new());
    for (name, property) in schema["properties"].as_object().unwrap() {
        if schema["required"].as_array().is_some_and(|required| required.contains(&json!(name)))
            || rng.u8(..5) == 0
        {
            let word = property["enum"].as_array().and_then(|words| rng.choice(words).cloned());
            arguments.insert(name.clone(), word.unwrap_or_else(|| nonsense(rng, ids, 0)));
        }
    }
    arguments
}

#[track_caller]
fn assert_no_panic_is_logged(sandbox: &Sandbox) {
    let log = fs::read_to_string(sandbox.data.join("broker.log")).unwrap();
    assert!(!log.contains("panic"), "{log}");
}

#[test]
fn no_arguments_make_a_tool_panic_or_overrun_its_budget() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(1));
    let mut client = sandbox.desktop();
    let tools = client.result("tools/list", json!({}))["tools"].take();
    let (mut ids, mut accepted) = (Vec::new(), 0);
    for case in 0..cases(700) {
        let tool = rng.choice(tools.as_array().unwrap()).unwrap();
        let arguments = arguments_for(tool, &mut rng, &ids);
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
fn no_call_from_the_page_causes_a_panic() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(4));
    let pages = json!({"mimeTypes": ["text/html;profile=mcp-app"]});
    let offer = json!({"extensions": {"io.modelcontextprotocol/ui": pages}});
    let mut client = Client::start_as(&mut sandbox.shim_command(), "claude-ai", LATEST, offer);
    let ids = Vec::from_iter((0..20).map(|number| json!(client.decide(&format!("Use {number}")))));
    let listed = client.result("tools/list", json!({}))["tools"].take();
    let mut tools = listed.as_array().unwrap().clone();
    tools.retain(|tool| ["show_memory", "page_read", "page_act"].contains(&text(&tool["name"])));
    assert_eq!(tools.len(), 3);
    let mut accepted = 0;
    for case in 0..cases(700) / 2 {
        let tool = rng.choice(&tools).unwrap();
        let call = json!({"name": tool["name"], "arguments": arguments_for(tool, &mut rng, &ids)});
        let result = client.result("tools/call", call);
        assert!(!text(&result["content"][0]["text"]).contains("a bug"), "case {case}: {result}");
        accepted += u64::from(result["isError"] != true);
    }
    assert!(accepted > cases(700) / 20, "only {accepted} calls got past the first check");
    assert_no_panic_is_logged(&sandbox);
}

#[test]
fn no_damage_to_a_file_makes_its_import_panic() {
    const FILES: [&str; 8] = [
        "context.json",
        ".thoughts/thoughts.json",
        "memory.jsonl",
        "format-1.jsonl",
        "exported.md",
        "misread/DECISIONS.md",
        "adr/0002-keep-tracks-in-sqlite.md",
        "adr/0003-routing-engine.md",
    ];
    const MARKUP: [&str; 12] =
        ["\n# ", "\n## ", "\n---\n", "\n- ", "```", "|", "[", "](", "{", "}", "\r", "\u{feff}"];
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(5));
    let mut accepted = 0;
    for case in 0..cases(700) / 10 {
        let name = rng.choice(FILES).unwrap();
        let mut bytes = fs::read(fixture("import").join(name)).unwrap();
        for _ in 0..rng.u8(1..6) {
            let start = rng.usize(..=bytes.len());
            let end = bytes.len().min(start + rng.usize(..40));
            let pieces = if rng.bool() { &PIECES[..] } else { &MARKUP };
            let piece = rng.choice(pieces);
            bytes.splice(start..end, piece.unwrap().bytes());
        }
        let file = sandbox.home.join("shop").join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, bytes).unwrap();
        let ran = sandbox.broker(&["import", file.to_str().unwrap(), "--project", "shop"]);
        let is_orderly = matches!(ran.code, Some(0 | 1)) && !ran.stderr.contains("a bug");
        assert!(is_orderly, "case {case}: {ran:?}");
        accepted += u64::from(ran.stdout.contains("Added"));
    }
    assert!(accepted > cases(700) / 40, "only {accepted} files were read");
    sandbox.desktop().call("get_context", json!({"project": "shop"}));
    assert_no_panic_is_logged(&sandbox);
}

#[test]
fn no_input_makes_a_hook_fail_or_overrun_its_budget() {
    const EVENTS: [&str; 9] = [
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "AfterTool",
        "SubagentStart",
        "BeforeAgent",
        "Stop",
        "AfterAgent",
    ];
    const TOOLS: [&str; 7] = [
        "Read",
        "Edit",
        "Bash",
        "apply_patch",
        "mcp__x__resolve",
        "mcp__x__set_focus",
        "mcp__x__log_design_decision",
    ];
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(2));
    let ids = [json!(sandbox.desktop().decide("Keep the queue in Redis"))];
    let directory = sandbox.directory("shop");
    for _ in 0..cases(700) / 10 {
        let mut event =
            json!({"hook_event_name": rng.choice(EVENTS), "tool_name": rng.choice(TOOLS)});
        for field in ["session_id", "agent_id", "cwd", "prompt", "source", "tool_response"] {
            event[field] = nonsense(&mut rng, &ids, 0);
        }
        // Half of them go on one conversation, so that they get as far as the broker's rules.
        if rng.bool() {
            (event["session_id"], event["cwd"]) = (json!("s"), json!(directory));
        }
        event["tool_input"] = json!({
            "file_path": nonsense(&mut rng, &[], 0),
            "command": nonsense(&mut rng, &[], 0),
        });
        let mut input = event.to_string().into_bytes();
        if rng.u8(..4) == 0 {
            input.truncate(rng.usize(..input.len()));
        }
        let printed = Ran::of(sandbox.shim_command().arg("hook"), &input).ok();
        if !printed.is_empty() {
            let output: Value = serde_json::from_str(&printed).unwrap();
            let context = output["hookSpecificOutput"].get("additionalContext");
            assert!(text(context.unwrap_or(&output["reason"])).len() <= 9000);
        }
    }
    assert_no_panic_is_logged(&sandbox);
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
    assert_no_panic_is_logged(&sandbox);
}
