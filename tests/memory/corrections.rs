//! Anything can be corrected, moved, linked or brought back, and stays the same entry.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{
    support::{Sandbox, assert_contains, each, text},
    sync::hub::traces,
};

#[test]
fn amending_changes_only_what_is_given_and_is_no_reversal() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.code(&sandbox.repository("shop"));
    let given = json!({"alternatives": ["RabbitMQ"], "files": ["queue.rs"], "topic": "jobs"});
    let id = client.decide_with("Queue in Postgers", given);
    client.find("Polling is slow", json!({"challenges": id}));
    let before = client.entry(&id);
    assert_eq!(client.search("postgers"), [id.as_str()]);

    client.call("amend", json!({"id": id, "text": "Queue in Postgress"}));
    let result = client.call("amend", json!({"id": id, "text": "Queue in MariaDB"}));
    assert_contains(text(&result["notes"][0]), &format!("broker purge {id}"));
    let after = client.entry(&id);
    for field in
        ["id", "timestamp", "status", "links", "reasoning", "alternatives", "files", "topic"]
    {
        assert_eq!(after[field], before[field], "{field}");
    }
    assert_eq!((&after["decision"], &after["amended"]), (&json!("Queue in MariaDB"), &json!(true)));
    assert_eq!(
        each(&after["earlierWordings"], "text"),
        ["Queue in Postgress", "Queue in Postgers"]
    );
    assert_contains(&sandbox.broker(&["show", &id]).ok(), "Queue in Postgers");
    assert_eq!(client.context()["patterns"], json!([]));
    for _ in ["while running", "after a restart"] {
        assert_eq!(client.search("mariadb"), [id.as_str()]);
        assert_eq!(client.search("postgers postgress"), [""; 0]);
        sandbox.broker(&["stop"]).ok();
    }

    let entry = &client
        .call("amend", json!({"id": id, "files": ["./jobs.rs"], "alternatives": []}))["entry"];
    assert_eq!((&entry["files"], &entry["alternatives"]), (&json!(["jobs.rs"]), &json!([])));
    for (file, hits) in [("queue.rs", 0), ("jobs.rs", 1)] {
        let found = client.call("search_context", json!({"file": file}));
        assert_eq!(each(&found["hits"], "id").len(), hits, "{file}");
    }
}

#[test]
fn long_earlier_wordings_are_read_whole_page_by_page() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let (first, second) = ("\"é\" ".repeat(2000) + "end", "word ".repeat(2400) + "end");
    let options = Vec::from_iter((0..20).map(|n| format!("Option {n}")));
    let id = client.decide_with(&first, json!({"alternatives": options}));
    client.call("amend", json!({"id": id, "text": second, "alternatives": []}));
    client.call("amend", json!({"id": id, "text": "Short"}));

    let (mut texts, mut alternatives) = (BTreeMap::<String, String>::new(), Vec::new());
    let mut arguments = json!({"ids": [id]});
    loop {
        let page = client.call("read_entries", arguments.clone());
        assert!(page.to_string().len() <= 10_000);
        for wording in page["entries"][0]["earlierWordings"].as_array().into_iter().flatten() {
            let joined = texts.entry(text(&wording["until"]).into()).or_default();
            joined.push_str(wording["text"].as_str().unwrap_or_default());
            alternatives.extend(wording["alternatives"].as_array().into_iter().flatten().cloned());
        }
        let Some(cursor) = page.get("nextCursor") else { break };
        arguments["cursor"] = cursor.clone();
    }
    // Newest first, so that the order holds even if both were corrected within a millisecond.
    assert_eq!(String::from_iter(texts.into_values().rev()), second + &first);
    assert_eq!(json!(alternatives), json!(options));
}

#[test]
fn a_link_can_be_added_and_taken_back_but_makes_no_cycle() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let [first, second, third] =
        ["Use CSV", "Use SQLite", "Use redb"].map(|text| client.decide(text));
    client.call("amend", json!({"id": second, "supersedes": first}));
    client.call("amend", json!({"id": third, "supersedes": second}));
    assert_eq!(each(&client.context()["recentDecisions"], "id"), [&third]);
    for old in [&first, &third] {
        let refusal = client.refusal("amend", json!({"id": first, "supersedes": old}));
        assert_contains(&refusal, "cannot supersede");
    }
    client.call("amend", json!({"id": third, "supersedes": []}));
    assert_eq!(each(&client.context()["recentDecisions"], "id"), [&third, &second]);
}

#[test]
fn an_entry_moves_with_its_resolutions() {
    let sandbox = Sandbox::new();
    let (shop, blog) = (sandbox.repository("shop"), sandbox.repository("blog"));
    let (mut in_shop, mut in_blog) = (sandbox.code(&shop), sandbox.code(&blog));
    let id = in_shop.decide("Write posts in Markdown");
    in_shop.call("resolve", json!({"id": id, "resolution": "Markdown it stays"}));
    assert_eq!(in_blog.search("markdown").len(), 0);
    assert_eq!(in_shop.call("amend", json!({"id": id, "move_to": blog}))["project"], "blog");
    assert_eq!((in_shop.search("markdown").len(), in_blog.search("markdown").len()), (0, 2));
}

#[test]
fn restoring_brings_an_entry_back_with_its_links() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let old = client.decide("Use CSV");
    let new = client.decide_with("Use SQLite", json!({"supersedes": old}));
    let forgotten = || sandbox.broker(&["log", "--forgotten", "--json"]).json()["entries"].take();
    for _ in 0..2 {
        client.call("forget", json!({"id": new}));
        assert_eq!(each(&forgotten(), "id"), [&new]);
        assert_eq!(each(&client.context()["recentDecisions"], "id"), [&old]);
        assert_contains(&client.refusal("amend", json!({"id": new, "text": "x"})), "forgotten");
        sandbox.broker(&["restore", &new]).ok();
        assert_eq!(forgotten(), json!([]));
        assert_eq!(each(&client.context()["recentDecisions"], "id"), [&new]);
        assert_eq!(client.search("sqlite"), [new.as_str()]);
    }
}

#[test]
fn corrections_are_redacted_and_go_with_a_purge() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let id = client.decide("Connect directly");
    let reasoning = concat!("<marker> postgres://app:", "hunter2x@db/shop");
    let result = client.call("amend", json!({"id": id, "reasoning": reasoning}));
    assert_eq!(result["redacted"].as_array().map(Vec::len), Some(1));
    assert!(!Value::from(sandbox.export()).to_string().contains("hunter2x"));
    sandbox.broker(&["purge", "--yes", &id]).ok();
    assert_contains(&client.refusal("amend", json!({"id": id, "restore": true})), "purged");
    sandbox.broker(&["stop"]).ok();
    assert_eq!(traces(&sandbox, "<marker>").len(), 0);
}

#[test]
fn an_amendment_that_makes_no_sense_is_refused_whole() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let question =
        client.call("log_question", json!({"question": "Why?"}))["question"]["id"].take();
    let decision = client.decide("Use CSV");
    for (arguments, cause) in [
        (json!({"id": decision}), "Nothing was given"),
        (json!({"id": question, "text": "How?", "files": ["a.rs"]}), "has no `files`"),
        (json!({"id": decision, "text": "Use TSV", "supersedes": question}), "takes a decision"),
        (json!({"id": decision, "text": "Use TSV", "move_to": "*"}), "Name one project"),
        (json!({"id": decision, "text": "x".repeat(65_530)}), "at most 64 KiB"),
    ] {
        assert_contains(&client.refusal("amend", arguments), cause);
    }
    client.call("amend", json!({"id": decision, "text": "Use CSV"}));
    assert_eq!(sandbox.export().len(), 2);
}

#[test]
fn resolve_takes_several_ids_and_does_all_or_none() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let [one, other] = ["Use CSV", "Use Comic Sans"].map(|text| client.decide(text));
    let retire = |ids: String| json!({"id": ids, "retire": true, "resolution": "A spike"});
    client.refusal("resolve", retire(format!("{one}, zzzz")));
    assert_eq!(client.entry(&one)["status"], "standing");
    let result = client.call("resolve", retire(format!("{one}, {other}")));
    assert_eq!(result["resolved"]["status"], "retired");
    assert_eq!(each(&result["alsoResolved"], "status"), ["retired"]);
}

#[test]
fn the_terminal_adds_entries() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let add = |args: &str| sandbox.broker_in(&shop, &Vec::from_iter(args.split(' ')));
    let added =
        add("add decision Use redb --because Small --rejected SQLite --file ./db.rs --json");
    let entry = sandbox.code(&shop).entry(text(&added.json()["entry"]["id"]));
    let fields =
        ["decision", "reasoning", "alternatives", "files", "project"].map(|name| &entry[name]);
    assert_eq!(json!(fields), json!(["Use redb", "Small", ["SQLite"], ["db.rs"], "shop"]));
    assert_contains(&add("add question Why? --file db.rs").failure(), "only its text");
    assert_contains(&add("add finding Slow --rejected x").failure(), "only a decision");
}
