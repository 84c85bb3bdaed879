//! What stood then, what changed since, and dates that are not known.

use protocol::EntryId;
use serde_json::{Value, json};

use crate::support::{Client, Sandbox, assert_contains, each, text};

/// The day, a name, the kind, the text, and one link to a name.
type Event<'a> = (u32, &'a str, &'a str, &'a str, Option<(&'a str, &'a str)>);

const STORY: [Event; 12] = [
    (2, "focus", "focus", "Job queue", None),
    (2, "where", "question", "Where do jobs live?", None),
    (3, "inline", "decision", "Send emails inline", None),
    (5, "serif", "decision", "Use a serif font", None),
    (9, "slow", "finding", "Checkout waits for the mail server", Some(("challenges", "inline"))),
    (11, "redis", "decision", "Queue emails in Redis", Some(("supersedes", "inline"))),
    (16, "answer", "resolution", "In Redis", Some(("resolves", "where"))),
    (17, "lossy", "finding", "Redis lost jobs", Some(("challenges", "redis"))),
    (19, "handoff", "handoff", "Look at persistence", None),
    (23, "kept", "resolution", "Turned persistence on", Some(("resolves", "redis"))),
    (24, "plain", "resolution", "Nobody liked it", Some(("retires", "serif"))),
    (25, "next", "focus", "Search", Some(("ends", "focus"))),
];

fn id(name: &str) -> EntryId {
    EntryId::derive(&[name])
}

fn import(sandbox: &Sandbox, entries: impl Iterator<Item = Value>) {
    let lines: Vec<String> = entries.map(|entry| entry.to_string()).collect();
    std::fs::write(sandbox.home.join("story.jsonl"), lines.join("\n")).unwrap();
    sandbox.broker(&["import", "story.jsonl"]).ok();
}

fn tell_until(sandbox: &Sandbox, last_day: u32) {
    let told = STORY.iter().filter(|(day, ..)| *day <= last_day);
    let entries = told.map(|&(day, name, kind, text, link)| {
        let links = Vec::from_iter(link.map(|(rel, to)| json!({"rel": rel, "to": id(to)})));
        let time = format!("2026-03-{day:02}T12:00:00Z");
        json!({"v": 1, "id": id(name), "kind": kind, "time": time, "text": text, "links": links})
    });
    import(sandbox, entries);
}

fn client_in(sandbox: &Sandbox, zone: &str) -> Client {
    Client::start(sandbox.shim_command().env("TZ", zone), "claude-ai")
}

#[test]
fn the_briefing_as_of_each_week_is_what_it_was_at_the_time() {
    let sandbox = Sandbox::new();
    let mut client = client_in(&sandbox, "UTC");
    let weeks = [7, 10, 14, 21, 28].map(|day| {
        tell_until(&sandbox, day);
        let mut context = client.context();
        // It counts a question's age from today.
        context["patterns"] = json!([]);
        (day, context, client.call("search_context", json!({"query": "emails"}))["hits"].take())
    });
    assert!(weeks.windows(2).all(|pair| pair[0].1 != pair[1].1));
    for (day, context, hits) in weeks {
        let as_of = format!("2026-03-{day:02}");
        let then = client.call("get_context", json!({"as_of": as_of}));
        assert_eq!(then["context"], context, "{as_of}");
        assert_contains(text(&then["message"]), &format!("as of {as_of}"));
        let found = client.call("search_context", json!({"query": "emails", "as_of": as_of}));
        assert_eq!(found["hits"], hits, "{as_of}");
    }

    client.call("forget", json!({"id": id("serif")}));
    client.call("amend", json!({"id": id("inline"), "text": "Send mail inline"}));
    let then = sandbox.broker(&["context", "--as-of", "2026-03-07", "--json"]).json();
    assert_eq!(each(&then["decisions"], "text"), ["Send mail inline"]);
}

#[test]
fn changes_tell_what_happened_in_the_period_however_old_the_entry() {
    let sandbox = Sandbox::new();
    tell_until(&sandbox, 31);
    let mut client = client_in(&sandbox, "UTC");
    let newer = client.decide("Queue emails in Postgres");
    let mut changes = |period: Value| {
        let changes = client.call("get_context", period)["context"]["changes"].take();
        let told = each(&changes, "change").into_iter().zip(each(&changes, "headline"));
        told.map(|(change, headline)| format!("{change}: {headline}")).collect::<Vec<_>>()
    };
    assert_eq!(
        changes(json!({"since": "2026-03-11", "as_of": "2026-03-24"})),
        [
            "retired: Use a serif font",
            "reaffirmed: Queue emails in Redis",
            "challenged: Queue emails in Redis",
            "answered: Where do jobs live?",
            "decided: Queue emails in Redis",
            "superseded: Send emails inline",
        ]
    );
    sandbox.broker(&["amend", &id("redis").short(), "--supersedes", &newer]).ok();
    assert_eq!(
        changes(json!({"since": "1d"})),
        ["superseded: Queue emails in Postgres", "decided: Queue emails in Postgres"]
    );
    let until = json!({"kind": "decision", "until": "2026-03-03"});
    assert_eq!(each(&client.call("search_context", until)["hits"], "id"), [id("inline").short()]);
}

#[cfg(unix)]
#[test]
fn no_date_is_invented() {
    const LOS_ANGELES: &str = "PST8";
    let sandbox = Sandbox::new();
    let entries = [("undated", "1970-01-01T00:00:00Z"), ("dated", "2024-03-01T00:00:00Z")];
    let question = |(name, time)| json!({"v": 1, "id": id(name), "kind": "question", "time": time, "text": "Why?"});
    import(&sandbox, entries.into_iter().map(question));
    let mut client = client_in(&sandbox, LOS_ANGELES);
    let run = |args: &[&str]| {
        crate::support::Ran::of(sandbox.broker_command(args).env("TZ", LOS_ANGELES), b"").ok()
    };
    let shown = [
        run(&["context"]),
        run(&["log", "--json"]),
        client.context().to_string(),
        client.call("search_context", json!({}))["hits"].to_string(),
        sandbox.hook(&json!({"hook_event_name": "SessionStart"})).unwrap(),
    ];
    for shown in shown {
        assert!(shown.contains("undated") && shown.contains("2024-03-01"), "{shown}");
        assert!(
            !["1970-", "1969-", "02-29", "2 questions"].iter().any(|bad| shown.contains(bad)),
            "{shown}"
        );
    }
    for (filter, date, hits) in [
        ("since", "2024-03-01", 1),
        ("since", "2024-03-02", 0),
        ("until", "2024-02-29", 0),
        ("until", "2024-03-01", 1),
    ] {
        let found = client.call("search_context", json!({filter: date}));
        assert_eq!(each(&found["hits"], "id").len(), hits, "{filter} {date}");
    }
}
