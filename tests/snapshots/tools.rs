//! The results of the memory's tools.

use serde_json::json;

use super::{normalize::filler, shop::Shop, transcript::Transcript};

#[test]
fn decisions_and_findings() {
    let mut transcript = Transcript::new();
    let code = &mut transcript.enter_project("shop");
    transcript.call(code, "get_context", json!({}));
    transcript.call(code, "set_focus", json!({"topic": "Storage", "context": "For orders"}));
    let postgres = json!({
        "decision": "Use Postgres for storage",
        "reasoning": "We know it",
        "alternatives": ["MongoDB"],
        "files": [transcript.directory.join("src/db.rs")],
    });
    let postgres = &transcript.call(code, "log_design_decision", postgres)["decision"]["id"];

    transcript.heading("A rival, then its repeat with `supersedes`");
    let mut sqlite = json!({"decision": "Use SQLite for storage", "reasoning": "One file"});
    transcript.call(code, "log_design_decision", sqlite.clone());
    sqlite["supersedes"] = json!([postgres]);
    transcript.call(code, "log_design_decision", sqlite);

    transcript.heading("An option that was turned down before");
    let mongo = json!({"decision": "Use MongoDB for storage", "reasoning": "Documents vary"});
    let mongo = &transcript.call(code, "log_design_decision", mongo)["decision"]["id"];

    transcript.heading("A finding that is related, and its correction that challenges");
    let finding = json!({"finding": "MongoDB storage is slow", "code_context": "src/db.rs:12"});
    let first = transcript.call(code, "log_implementation_finding", finding);
    let correction = json!({
        "finding": "Joins are slow without an index",
        "challenges": [mongo],
        "supersedes": [first["discovery"]["id"]],
        "topic": "Speed",
    });
    transcript.call(code, "log_implementation_finding", correction);

    transcript.heading("Reaffirming, retiring and forgetting");
    transcript.call(code, "resolve", json!({"id": mongo, "resolution": "We added the index"}));
    transcript.call(code, "resolve", json!({"id": mongo, "resolution": "Gone", "retire": true}));
    transcript.call(code, "forget", json!({"id": mongo}));
    transcript.assert_matches("tools-decisions-and-findings");
}

#[test]
fn questions_and_handoffs() {
    let mut transcript = Transcript::new();
    let code = &mut transcript.enter_project("shop");
    let question = json!({"question": "Which currency?", "topic": "Money"});
    let question = &transcript.call(code, "log_question", question)["question"]["id"];
    let handoff = json!({
        "summary": "Prices are next",
        "from_tool": "code",
        "to_tool": "desktop",
        "open_questions": ["Which currency?", "Do we round up?"],
    });
    let handoff = transcript.call(code, "bridge_conversation", handoff);
    transcript.call(&mut transcript.sandbox.desktop(), "get_context", json!({"project": "shop"}));
    let answer = json!({"decision": "Charge euros", "reasoning": "Most do", "answers": [question]});
    transcript.call(code, "log_design_decision", answer);
    for id in [&handoff["questions"][1]["id"], &handoff["bridge"]["id"]] {
        transcript.call(code, "resolve", json!({"id": id, "resolution": "Yes"}));
    }
    transcript.call(code, "read_entries", json!({"ids": [question, handoff["bridge"]["id"]]}));
    transcript.assert_matches("tools-questions-and-handoffs");
}

#[test]
fn filing_news_and_redaction() {
    let mut transcript = Transcript::new();
    let code = &mut transcript.enter_project("shop");
    code.decide("Take card payments");
    let desktop = &mut transcript.sandbox.desktop();

    transcript.heading("Outside a project an entry is unfiled, until its topic is claimed");
    transcript.call(desktop, "set_focus", json!({"topic": "Login"}));
    let passkeys = json!({"decision": "Use passkeys", "reasoning": "No resets"});
    transcript.call(desktop, "log_design_decision", passkeys);
    transcript.call(code, "get_context", json!({}));
    transcript.call(code, "set_focus", json!({"topic": "Login"}));

    transcript.heading("News, and a focus that another client has replaced");
    desktop.call("set_focus", json!({"topic": "Search", "project": "shop"}));
    desktop.decide("Index product names");
    transcript.call(code, "get_context", json!({}));

    transcript.heading("A new project, and a search of all projects");
    transcript.call(desktop, "set_focus", json!({"topic": "Login page", "project": "blog"}));
    transcript.call(code, "search_context", json!({"query": "login", "project": "*"}));

    transcript.heading("A secret");
    let leak = json!({"finding": "The log shows postgres://app:made-up-secret@db/shop"});
    transcript.call(code, "log_implementation_finding", leak);
    transcript.assert_matches("tools-filing-news-and-redaction");
}

#[test]
fn briefings() {
    let mut transcript = Transcript::new();
    let code = &mut Shop::new(&mut transcript).code;
    for arguments in [
        json!({}),
        json!({"scope": "recent"}),
        json!({"scope": "all"}),
        json!({"query": "cents", "tool": "desktop"}),
    ] {
        transcript.call(code, "get_context", arguments);
    }
    transcript.call(&mut transcript.sandbox.desktop(), "get_context", json!({}));
    transcript.assert_matches("tools-briefings");
}

#[test]
fn searching_and_reading() {
    let mut transcript = Transcript::new();
    let mut shop = Shop::new(&mut transcript);
    let code = &mut shop.code;
    for arguments in [
        json!({"query": "Where is the job queue kept?"}),
        json!({"query": "giraffe"}),
        json!({"kind": "decision"}),
        json!({"status": "open"}),
        json!({"topic": "Checkout", "since": "7d"}),
        json!({"file": "src/queue.rs"}),
    ] {
        transcript.call(code, "search_context", arguments);
    }
    transcript.call(code, "get_focus_history", json!({}));
    let ids = [shop.superseded, shop.challenged, shop.finding, shop.question, shop.handoff];
    transcript.call(code, "read_entries", json!({"ids": ids}));
    transcript.call(code, "read_entries", json!({"ids": [shop.thought, shop.reflection]}));
    transcript.assert_matches("tools-searching-and-reading");
}

#[test]
fn truncation_and_paging() {
    let mut transcript = Transcript::new();
    let code = &mut transcript.enter_project("shop");
    for topic in ["First", "Second", "Third", "Fourth"] {
        code.call("set_focus", json!({"topic": topic}));
    }
    let long = json!({"decision": "Write it all down", "reasoning": filler(2500)});
    let long = &transcript.call(code, "log_design_decision", long)["decision"]["id"];
    for subject in ["carts", "prices", "taxes", "refunds", "coupons", "invoices", "stock"] {
        code.decide_with(&format!("Cache {subject}"), json!({"reasoning": filler(300)}));
    }
    for (tool, mut arguments) in [
        ("read_entries", json!({"ids": [long]})),
        ("get_context", json!({})),
        ("search_context", json!({"limit": 2})),
        ("search_context", json!({"query": "cache", "limit": 2})),
        ("get_focus_history", json!({"limit": 2})),
    ] {
        let first_page = transcript.call(code, tool, arguments.clone());
        arguments["cursor"] = first_page.get("nextCursor").expect("a second page").clone();
        transcript.call(code, tool, arguments);
    }
    transcript.assert_matches("tools-truncation-and-paging");
}

#[test]
fn corrections_and_history() {
    let mut transcript = Transcript::new();
    let mut client = transcript.enter_project("shop");
    let old = client.decide("Send emails inline");
    let id = client.decide_with("Queue emails in Postgers", json!({"files": ["mail.rs"]}));
    let correction = json!({"id": id, "text": "Queue emails in Postgres", "supersedes": old});
    transcript.call(&mut client, "amend", correction);
    transcript.call(&mut client, "read_entries", json!({"ids": id}));
    transcript.call(&mut client, "get_context", json!({"since": "7d"}));
    transcript.call(&mut client, "search_context", json!({"as_of": "2020-01-31T12:00:00Z"}));
    for command in [
        &format!("amend {id} --because Durable --rejected Redis"),
        &format!("show {id}"),
        "context --since 7d",
        "add decision Retry failed emails twice",
    ] {
        transcript.broker(command);
    }
    transcript.broker(&format!("forget {id} --yes"));
    transcript.broker("log --forgotten");
    transcript.broker_text_and_json(&format!("restore {id}"));
    transcript.assert_matches("tools-corrections");
}
