//! `broker import`: what a person has afterwards, and what they are told.

mod decision_records;
mod following;
mod misread;
mod reading;
mod sources;

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, each, text};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/import").join(name)
}

fn fixture_text(name: &str) -> String {
    fs::read_to_string(fixture(name)).unwrap()
}

fn word(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[track_caller]
fn import(sandbox: &Sandbox, path: &Path, more: &[&str]) -> Value {
    sandbox.broker(&[&["import", word(path), "--json"], more].concat()).json()
}

/// The texts of the entries that `broker log` lists with these filters, newest first.
#[track_caller]
fn logged(sandbox: &Sandbox, filters: &[&str]) -> Vec<String> {
    let log = sandbox.broker(&[&["log", "--json", "--limit", "1000"], filters].concat()).json();
    each(&log["entries"], "text").into_iter().map(str::to_owned).collect()
}

fn decisions(texts: &[&str]) -> String {
    let record = |text: &&str| json!({"decision": text, "timestamp": "2025-03-03T09:00:00.000Z"});
    format!("{:#}", json!({"decisions": Value::from_iter(texts.iter().map(record))}))
}

#[test]
fn the_old_servers_client_finds_its_context_again() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let said = sandbox.broker_in(&shop, &["import", word(&fixture("context.json"))]).ok();
    assert_contains(&said, "3 foci, 4 decisions, 1 finding, 2 questions, 2 handoffs");
    assert_contains(&said, "offline maps (9)");

    let mut desktop = sandbox.desktop();
    let history = desktop.call("get_focus_history", json!({}));
    assert_eq!(history["currentFocus"]["startedAt"], "2025-03-04T08:00:00.120Z");
    assert_eq!(each(&history["history"], "topic"), ["経路検索", "offline maps"]);
    assert_eq!(history["history"][1]["endedAt"], "2025-03-03T14:00:00.300Z");
    let context = desktop.context().to_string();
    for part in ["Ship vector tiles", "a file for each tile", "Who pays for the tile server?"] {
        assert_contains(&context, part);
    }
}

#[test]
fn a_dry_run_stores_nothing_and_a_repeat_adds_nothing() {
    for name in ["context.json", ".thoughts", "memory.jsonl", "adr", "format-1.jsonl"] {
        let sandbox = Sandbox::new();
        let run = |more: &[&str]| {
            import(&sandbox, &fixture(name), &[&["--project", "shop"], more].concat())
        };
        let foreseen = run(&["--dry-run"])["added"].take();
        assert!(foreseen.as_u64() > Some(0) && sandbox.export().is_empty(), "{name}");
        assert_eq!(run(&[])["added"], foreseen, "{name}");
        let stored = sandbox.export();
        let again = run(&[]);
        assert_eq!((&again["added"], &again["known"]), (&json!(0), &foreseen), "{name}");
        assert_eq!(sandbox.export(), stored, "{name}");
    }
}

#[test]
fn two_machines_that_import_one_file_hold_one_copy() {
    let (laptop, desktop) = (Sandbox::new(), Sandbox::new());
    let copy = desktop.home.join("saved on windows.json");
    fs::write(&copy, fixture_text("context.json").replace('\n', "\r\n")).unwrap();
    import(&laptop, &fixture("context.json"), &[]);
    import(&desktop, &copy, &["--project", "trails"]);

    let backup = desktop.home.join("backup.jsonl");
    desktop.broker(&["export", "--out", word(&backup)]).ok();
    let merged = import(&laptop, &backup, &[]);
    assert_eq!((&merged["added"], &merged["unfiledTopics"]), (&json!(0), &json!([])));
    assert_eq!(laptop.broker(&["export"]).ok(), fs::read_to_string(backup).unwrap());
}

#[test]
fn what_was_forgotten_or_filed_elsewhere_stays_so() {
    let sandbox = Sandbox::new();
    import(&sandbox, &fixture("context.json"), &[]);
    sandbox.broker(&["project", "file", "経路検索", "--project", "routing"]).ok();
    let id = sandbox.desktop().search("Kotlin").remove(0);
    sandbox.broker(&["forget", &id, "--yes"]).ok();

    import(&sandbox, &fixture("context.json"), &["--project", "maps"]);
    let decided = |project| logged(&sandbox, &["--kind", "decision", "--project", project]);
    assert_eq!(decided("routing"), ["標高データは端末に持つ"]);
    assert_eq!(decided("maps").len(), 2);
}

#[test]
fn months_of_handoffs_leave_five_open_and_every_question() {
    let sandbox = Sandbox::new();
    let bridge = |day| {
        let questions = [format!("Question {day}?"), "Still unanswered?".into()];
        let timestamp = format!("2025-03-{day:02}T09:00:00.000Z");
        json!({
            "summary": format!("Day {day}"),
            "open_questions": questions,
            "timestamp": timestamp,
        })
    };
    let file = sandbox.home.join("context.json");
    for days in [12, 30] {
        let bridges = Value::from_iter((1..=days).rev().map(bridge));
        fs::write(&file, json!({"conversations": {"bridges": bridges}}).to_string()).unwrap();
        import(&sandbox, &file, &[]);
    }
    let open = |kind| logged(&sandbox, &["--kind", kind, "--status", "open"]);
    assert_eq!(open("handoff"), ["Day 30", "Day 29", "Day 28", "Day 27", "Day 26"]);
    assert_eq!(open("question").len(), 31);
    assert_eq!(logged(&sandbox, &["--kind", "handoff"]).len(), 30);
}

#[test]
fn records_that_only_git_holds_are_recovered_without_touching_it() {
    let sandbox = Sandbox::new();
    let data = sandbox.repository("data");
    let file = data.join("context.json");
    let commit = |texts: &[&str]| {
        fs::write(&file, decisions(texts)).unwrap();
        sandbox.git(&data, &["add", "."]);
        sandbox.git(&data, &["commit", "-qm", "Update"]);
    };
    commit(&["wiped long ago", "wiped with it"]);
    commit(&["shared"]);
    commit(&["from the laptop", "shared"]);
    sandbox.git(&data, &["update-ref", "refs/remotes/origin/main", "HEAD"]);
    sandbox.git(&data, &["reset", "-q", "--hard", "HEAD~"]);
    commit(&["from the desktop", "shared"]);
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    let mut rebase = sandbox.command("git");
    rebase.args(identity).args(["rebase", "origin/main"]).current_dir(&data).output().unwrap();
    assert_contains(&fs::read_to_string(&file).unwrap(), "<<<<<<<");

    fn snapshot(path: &Path) -> Vec<(PathBuf, Vec<u8>)> {
        let Ok(children) = fs::read_dir(path) else {
            return vec![(path.to_owned(), fs::read(path).unwrap())];
        };
        children.flat_map(|child| snapshot(&child.unwrap().path())).collect()
    }
    assert_eq!(import(&sandbox, &file, &["--dry-run"])["added"], 5);
    fs::write(&file, "").unwrap();
    let before = snapshot(&data);
    let mut command = sandbox.broker_command(&["import", word(&data)]);
    let ran = crate::support::Ran::of(command.env("GIT_OBJECT_DIRECTORY", &sandbox.home), b"");
    assert_contains(&ran.stderr, "5 entries that it lacks came from its git history");
    assert_contains(&ran.ok(), "Added 5 entries");
    assert_eq!(snapshot(&data), before);
}

#[test]
fn old_thought_ids_keep_resolving() {
    let sandbox = Sandbox::new();
    import(&sandbox, &fixture(".thoughts"), &[]);
    let mut client = sandbox.desktop();
    let thought = client.resource("thought://thought_1741000000075");
    assert_eq!(thought["content"], "地図は歩いた所だけ現れる");
    assert_eq!(thought["timestamp"], 1_741_000_000_075_u64);
    assert_eq!(client.call("search_thoughts", json!({"branchId": "branch_1"}))["count"], 2);
    let arguments = json!({"thoughtId": "thought_1741000000040", "direction": "opposite"});
    let child = client.call("branch_thought", arguments);
    assert_contains(&client.entry(text(&child["thoughtId"])).to_string(), "Show the whole map");
}

#[test]
fn a_secret_is_redacted_and_a_long_text_is_kept_whole() {
    let sandbox = Sandbox::new();
    let token = ["glpat", "-Z9y8X7w6V5u4T3s2R1q0"].concat();
    let long = "many words ".repeat(20_000);
    let file = sandbox.home.join("context.json");
    fs::write(&file, decisions(&[&format!("Deploy with {token}"), &long])).unwrap();
    let said = sandbox.broker(&["import", word(&file)]).ok();
    assert_contains(&said, "Secrets were redacted in 1 entry (GitLab token)");
    let stored = sandbox.broker(&["export"]).ok();
    assert!(stored.contains(&long) && !stored.contains(&token));
}

#[test]
fn a_bad_line_is_reported_and_the_rest_comes_in() {
    let sandbox = Sandbox::new();
    let file = sandbox.home.join("memory.jsonl");
    let latin_1 = b"{\"type\":\"entity\",\"name\":\"Z\xfcrich\"}\n";
    fs::write(&file, [latin_1, fixture_text("memory.jsonl").as_bytes()].concat()).unwrap();
    let complaint = sandbox.broker(&["import", word(&file)]).failure();
    assert_contains(&complaint, "memory.jsonl, line 1: it is not UTF-8");
    assert_eq!(logged(&sandbox, &[]).len(), 4);
}

#[test]
fn utf_16_without_a_mark_is_refused_with_the_cause_and_the_remedy() {
    let sandbox = Sandbox::new();
    for name in ["context.json", "memory.jsonl", "format-1.jsonl", "exported.md"] {
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let file = sandbox.home.join(name);
            let wide: Vec<u8> = fixture_text(name).encode_utf16().flat_map(to_bytes).collect();
            fs::write(&file, wide).unwrap();
            let complaint = sandbox.broker(&["import", word(&file)]).failure();
            assert_contains(&complaint, "UTF-16 without a byte order mark");
            assert_contains(&complaint, "save the file as UTF-8");
        }
    }
    assert_eq!(logged(&sandbox, &[]).len(), 0);
}

#[test]
fn what_cannot_be_imported_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    let at = |name| sandbox.home.join(name);
    fs::write(at("context.json"), "").unwrap();
    fs::write(at("package.json"), r#"{"name": "shop"}"#).unwrap();
    fs::File::create(at("huge.jsonl")).unwrap().set_len((512 << 20) + 1).unwrap();
    for (name, cause) in [
        ("context.json", "it is empty"),
        ("package.json", "no format that can be imported"),
        ("huge.jsonl", "the limit is 512 MiB"),
        ("absent.json", "os error 2"),
    ] {
        let complaint = sandbox.broker(&["import", name]).failure();
        assert_contains(&complaint, name);
        assert_contains(&complaint, cause);
    }
    assert!(sandbox.export().is_empty());
}

#[test]
fn an_import_of_several_batches_is_filed_whole() {
    let sandbox = Sandbox::new();
    let file = sandbox.home.join("all.jsonl");
    let line = |n: u32| {
        let (id, filler) = (protocol::EntryId::derive(&[&n.to_string()]), "x".repeat(50_000));
        let time = "2025-01-01T00:00:00Z";
        json!({"v": 1, "id": id, "kind": "finding", "time": time, "text": "a", "x": filler})
            .to_string()
    };
    fs::write(&file, Vec::from_iter((0..100).map(line)).join("\n")).unwrap();
    assert_eq!(import(&sandbox, &file, &["--project", "shop"])["added"], 100);
    let list = sandbox.broker(&["project", "list", "--json"]).json();
    assert_eq!((&list["projects"][0]["entries"], &list["unfiled"]), (&json!(100), &Value::Null));
}

#[test]
fn lines_of_one_id_are_settled_before_any_is_stored_however_far_apart() {
    let sandbox = Sandbox::new();
    let line = |n: u32, rest: &str| {
        let id = protocol::EntryId::derive(&[&n.to_string()]);
        format!(r#"{{"v":1,"id":"{id}","kind":"finding","time":"2025-01-01T00:00:00Z",{rest}}}"#)
    };
    let padded = |n| line(n, &format!(r#"{}"text":"filler""#, " ".repeat(100_000)));
    let mut lines = vec![line(0, r#""text":"regretted""#), line(1, r#""text":"b""#)];
    lines.extend((2..52).map(padded));
    lines.extend([line(0, r#""purged":true"#), line(1, r#""text":"a""#), padded(2)]);
    let file = sandbox.home.join("joined.jsonl");
    fs::write(&file, lines.join("\r\n")).unwrap();
    let said = import(&sandbox, &file, &[]);
    assert_eq!((&said["added"], &said["known"]), (&json!(51), &json!(0)));
    assert_eq!((&said["kinds"], &said["refused"]), (&json!({"finding": 51}), &json!([])));
    assert!(sandbox.broker(&["export"]).ok().lines().eq(&lines[2..54]));
}

#[test]
fn an_export_is_read_whatever_ends_its_lines_and_a_damaged_one_costs_only_itself() {
    let export = fixture_text("format-1.jsonl");
    let added = |bytes: &[u8]| {
        let sandbox = Sandbox::new();
        fs::write(sandbox.home.join("export.jsonl"), bytes).unwrap();
        (sandbox.broker(&["import", "export.jsonl"]).stderr, sandbox.broker(&["export"]).ok())
    };
    assert_eq!(added(export.replace('\n', "\r").as_bytes()).1, export);
    let (complaint, stored) = added(&[b"\n{\"text\":\"Z\xfcrich\"}\n", export.as_bytes()].concat());
    assert_contains(&complaint, "export.jsonl, line 2: it is not UTF-8");
    assert_eq!(stored, export);
}
