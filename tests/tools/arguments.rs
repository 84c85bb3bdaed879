//! Arguments and lines as models and clients really send them.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, each, text};

#[test]
fn values_are_coerced_by_their_declared_shape_only() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    for (given, stored) in [
        (json!(r#"["a", "b, c"]"#), json!(["a", "b, c"])),
        (json!("cache"), json!(["cache"])),
        (json!([1, null, " "]), json!(["1"])),
        (json!(""), json!([])),
        (Value::Null, json!([])),
    ] {
        let call = json!({
            "decision": r#" ["kept as text"] "#,
            "reasoning": 5,
            "alternatives": given,
            "topic": "",
            "extra": 1,
        });
        let decision = client.call("log_design_decision", call)["decision"].take();
        assert_eq!((&decision["alternatives"], &decision["reasoning"]), (&stored, &json!("5")));
        assert_eq!(
            (&decision["decision"], decision.get("topic")),
            (&json!(r#" ["kept as text"] "#), None)
        );
    }
    for limit in [json!("2"), json!(2.0), json!(" 2.5 ")] {
        let filters =
            json!({"limit": limit, "kind": "DECISION", "status": "", "file": null, "query": ""});
        assert_eq!(each(&client.call("search_context", filters)["hits"], "id").len(), 2);
    }
    assert_eq!(client.call("search_thoughts", json!({"isRebellion": "False"}))["count"], 0);
    client.call("get_context", Value::Null);
    client.call("get_context", json!(r#"{"scope": "all"}"#));
}

#[test]
fn a_refusal_names_the_field_and_stores_nothing() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let (long, half) = ("x".repeat(65_537), "x".repeat(40_000));
    let swallowed = "Fast</reasoning>\n<parameter name=\"alternatives\">[\"Redis\"]";
    for (tool, arguments, said) in [
        ("search_context", json!({"limit": "several"}), "`limit`"),
        ("search_context", json!({"since": "whenever"}), "`since`"),
        ("search_context", json!({"query": "a", "cursor": "x"}), "`cursor`"),
        ("get_context", json!({"scope": "everything"}), "current, recent, all"),
        ("set_focus", json!({"topic": " \n"}), "`topic`"),
        ("set_focus", json!({"topic": {"a": 1}}), "`topic` must be text"),
        ("set_focus", json!({"topic": "t", "project": "*"}), "`project`"),
        ("set_focus", json!({"topic": "t", "project": "/no/such/place"}), "`project`"),
        ("log_question", json!({"body": "Why?"}), "Unknown arguments: body. Valid arguments:"),
        ("log_question", json!({"question": long}), "64 KiB"),
        ("log_design_decision", json!({"decision": half, "reasoning": half}), "64 KiB"),
        ("log_design_decision", json!({"decision": "d", "reasoning": swallowed}), "`alternatives`"),
        (
            "bridge_conversation",
            json!({"summary": "s", "open_questions": vec!["q"; 101]}),
            "100 items",
        ),
        (
            "branch_thought",
            json!({"thoughtId": "x", "direction": "up"}),
            "more_extreme, opposite, tangential",
        ),
        ("branch_thought", json!({"thoughtId": "thought_1", "direction": "opposite"}), "thought_1"),
        ("reflect", json!({"question": "q", "max_tokens": 4001}), "from 1 to 4000"),
        ("reflect", json!({"question": "q", "temperature": -1}), "from 0 to 2"),
    ] {
        assert_contains(&client.refusal(tool, arguments), said);
    }
    assert_eq!(sandbox.export(), Vec::<Value>::new());
    let xml =
        "<config><alternatives>a</alternatives><parameter name=\"files\">b</parameter></config>";
    client.decide_with("Keep the XML", json!({"reasoning": xml}));
}

#[test]
fn every_malformed_line_is_answered_and_the_connection_lives_on() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let call = |id: u64, question: &str| {
        let params =
            format!(r#"{{"name":"log_question","arguments":{{"question":"{question}"}}}}"#);
        format!(r#"{{"jsonrpc":"2.0","method":"tools/call","params":{params},"id":{id}}}"#)
    };
    client.send_line(call(101, r"Half \ud83e emoji").as_bytes());
    assert_eq!(client.finish(101).unwrap()["question"]["question"], "Half \u{fffd} emoji");
    client.send_line(call(102, &"x".repeat(5 << 20)).as_bytes());
    assert_contains(&client.finish(102).unwrap_err(), "64 KiB");
    for (line, code) in
        [(&b"{\"id\": 1,"[..], -32700), (b"\xff\xfe", -32700), (b"42", -32600), (b"[]", -32600)]
    {
        client.send_line(line);
        assert_eq!(client.next(|message| message.get("id").is_none())["error"]["code"], code);
    }
    client.send(&json!({"jsonrpc": "2.0", "id": 103}));
    assert_eq!(client.reply(103)["error"]["code"], -32600);
    for (method, params) in
        [("no/such", json!({})), ("tools/call", json!({})), ("tools/call", json!({"name": "nope"}))]
    {
        assert!(client.request(method, params)["error"].is_object());
    }
    let ping = |id: u64| json!({"jsonrpc": "2.0", "id": id, "method": "ping"});
    client.send(&json!([ping(104), ping(105)]));
    assert_eq!(client.next(Value::is_array).as_array().unwrap().len(), 2);
    client.result("ping", json!({}));
}

#[test]
fn the_largest_entries_fit_every_result_and_can_be_read_whole() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let (reasoning, option) = ("语\u{1f980}\"\u{1} ".repeat(4000), "é".repeat(9000));
    let id = client
        .decide_with("Large", json!({"reasoning": reasoning, "alternatives": ["short", option]}));
    let questions: Vec<_> =
        (0..100).map(|n| format!("{n} {}", "\u{1f980}\"".repeat(100))).collect();
    let bridge = client.call(
        "bridge_conversation",
        json!({"summary": "s".repeat(9000), "open_questions": questions}),
    );
    assert_eq!(each(&bridge["questions"], "id").len(), 100);
    for scope in ["current", "recent", "all"] {
        client.call("get_context", json!({"scope": scope}));
    }

    let (mut whole, mut options, mut cursor) = (String::new(), String::new(), Value::Null);
    loop {
        let mut page = client.call("read_entries", json!({"ids": id, "cursor": cursor}));
        whole += page["entries"][0]["reasoning"].as_str().unwrap_or_default();
        options
            .extend(page["entries"][0]["alternatives"].as_array().into_iter().flatten().map(text));
        cursor = page["nextCursor"].take();
        if cursor.is_null() {
            break;
        }
    }
    assert!(whole == reasoning && options == format!("short{option}"));
}

#[test]
fn cuts_fall_between_characters_wherever_those_stand() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    for offset in 0..8 {
        let text = format!("{}{}", "a".repeat(offset), "语\u{1f980}".repeat(400));
        client
            .decide_with(&text, json!({"reasoning": text, "alternatives": [text], "topic": text}));
        client.call("generate_unreasonable_thought", json!({"problem": text}));
    }
    assert_eq!(client.search("语").len(), 8);
    assert!(!client.call("search_thoughts", json!({})).to_string().contains('\u{fffd}'));
    assert!(!client.context().to_string().contains('\u{fffd}'));
}

#[test]
fn secrets_are_redacted_before_storage_and_the_caller_is_told() {
    let sandbox = Sandbox::new();
    let (token, hash) =
        (format!("ghp_{}", "aB3".repeat(12)), "9fceb02d0ae598e95dc970b74767f19372d61af8");
    let repository = sandbox.repository("app");
    sandbox.git(
        &repository,
        &["remote", "add", "origin", "https://me:hunter2pw@example.com/me/app.git"],
    );
    let call = json!({
        "decision": format!("Use {token}"),
        "reasoning": format!("Since {hash}: postgres://me:hunter2pw@db/x"),
        "alternatives": [token],
    });
    let result = sandbox.code(&repository).call("log_design_decision", call);
    assert_eq!(result["redacted"].as_array().unwrap().len(), 2);
    assert_contains(text(&result["decision"]["reasoning"]), hash);
    sandbox.broker(&["stop"]).ok();
    for file in ["store.redb", "broker.log"] {
        let bytes = std::fs::read(sandbox.data.join(file)).unwrap();
        let stored = String::from_utf8_lossy(&bytes);
        assert!(!stored.contains(&token) && !stored.contains("hunter2pw"), "{file}");
    }
}

#[test]
fn an_unknown_argument_is_named_with_the_nearest_real_one() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let decision = json!({"decision": "Pack in sacks", "reasoning": "Cheaper"});
    for (tool, mut arguments, unknown, advice) in [
        ("log_design_decision", decision.clone(), "supercedes", "`supersedes` for"),
        ("log_design_decision", decision.clone(), "replaces", "`supersedes` for"),
        ("log_design_decision", decision, "options_rejected", "`alternatives` for"),
        ("search_context", json!({}), "q", "`query` for"),
        ("get_focus_history", json!({}), "zebra", "Valid arguments: project, limit, cursor."),
        ("reflect", json!({"question": "Why?"}), "maxTokens", "`max_tokens` for"),
        ("generate_unreasonable_thought", json!({"problem": "Cost"}), "rebel", "Valid"),
    ] {
        assert!(client.call(tool, arguments.clone()).get("ignored").is_none());
        arguments[unknown] = json!("x");
        let result = client.call(tool, arguments);
        assert_eq!(result["ignored"], json!([unknown]), "{tool}");
        assert_contains(crate::support::text(&result["notes"][0]), advice);
    }
}

#[test]
fn a_route_with_brackets_in_the_code_context_is_stored_whole() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.code(&sandbox.repository("shop"));
    let context = "app/[id]/page.tsx and app/(auth)/page.tsx";
    let id = client.find("Both fetch twice", json!({"code_context": context}));
    assert_eq!(client.entry(&id)["files"], json!(["app/[id]/page.tsx", "app/(auth)/page.tsx"]));
}
