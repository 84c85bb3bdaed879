//! A wrong clock neither sticks nor hides anything.

use protocol::{EntryId, Time};
use serde_json::{Value, json};

use crate::support::{Sandbox, each, text};

fn import_ahead(sandbox: &Sandbox, hours: i64, author: &Value, count: usize) {
    let time = Time::from_millis(Time::now().millis() + hours * 3_600_000).unwrap();
    let line = |n| {
        let (id, text) = (EntryId::random(), format!("Ahead {n}"));
        json!({"v": 1, "id": id, "kind": "decision", "time": time, "author": author, "text": text})
    };
    let lines: Vec<String> = (0..count).map(|n| line(n).to_string()).collect();
    std::fs::write(sandbox.home.join("ahead.jsonl"), lines.join("\n")).unwrap();
    sandbox.broker(&["import", "ahead.jsonl"]).ok();
}

#[test]
fn entries_are_dated_now_after_this_machines_clock_was_fast() {
    let sandbox = Sandbox::new();
    sandbox.desktop().decide("Use redb");
    import_ahead(&sandbox, 12, &sandbox.export()[0]["author"], 1);
    sandbox.broker(&["stop"]).ok();
    let mut client = sandbox.desktop();
    let id = client.decide("Use bincode");
    let time: Time = text(&client.entry(&id)["timestamp"]).parse().unwrap();
    assert!(time <= Time::now(), "{time}");
}

#[test]
fn entries_from_next_year_do_not_crowd_out_new_ones() {
    let sandbox = Sandbox::new();
    import_ahead(&sandbox, 365 * 24, &json!({}), 40);
    let mut client = sandbox.desktop();
    client.decide("Use redb");
    for scope in ["current", "recent"] {
        let context = &client.call("get_context", json!({"scope": scope}))["context"];
        let decisions = each(&context["recentDecisions"], "decision");
        assert!(decisions.contains(&"Use redb") && decisions.len() > 1, "{scope}: {decisions:?}");
    }
}
