//! What else may be on a remote, and what may be given as one.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    thread,
};

use protocol::EntryId;
use serde_json::json;

use super::hub::{Hub, decision, holds, lines, sync, traces};
use crate::support::{Sandbox, assert_contains};

const TIME: &str = "2026-01-31T09:08:16.834000Z";

#[test]
fn a_bad_file_is_reported_while_the_rest_syncs_and_is_read_again_when_corrected() {
    let hub = Hub::new();
    let machine = hub.machine();
    let (missing, cut_off) = (decision("Arrives late", TIME), decision("Cut off", TIME));
    let mut successor = decision("Links to nothing yet", TIME);
    successor["links"] = json!([{"rel": "supersedes", "to": missing["id"]}]);
    let (ours, half) = (decision("Between markers", TIME), &cut_off.to_string()[..60]);
    hub.add_file("a.jsonl", &format!("<<<<<<< HEAD\n{ours}\n=======\n{half}\n>>>>>>> theirs\n"));
    hub.add_file("b.jsonl", &format!("{successor}\n{}\n", decision("Good", TIME)));

    assert_eq!(sync(&machine), (3, 0));
    machine.broker(&["stop"]).ok();
    assert_eq!(sync(&machine), (0, 0));
    let notes = machine.status()["sync"]["notes"].take();
    assert_eq!(notes.as_array().unwrap().len(), 1);
    assert_contains(&notes.to_string(), "a.jsonl");
    assert_contains(&notes.to_string(), "4 lines cannot be read, the first being line 1");

    hub.add_file("a.jsonl", &format!("{ours}\n{cut_off}\n{missing}\n"));
    assert_eq!(sync(&machine), (2, 0));
    assert_eq!(machine.status()["sync"]["notes"], json!([]));
    assert_eq!(machine.desktop().entry(missing["id"].as_str().unwrap())["status"], "superseded");
}

#[test]
fn a_file_saved_by_an_editor_and_entries_from_a_later_release_pass_through() {
    let (hub, other) = (Hub::new(), Hub::new());
    let machine = hub.machine();
    let later = json!({"v": 2, "id": EntryId::random(), "kind": "sketch", "time": TIME, "x": [1]});
    let known = decision("Saved on Windows", TIME);
    hub.add_file("edited.jsonl", &format!("\u{feff}{known}\r\n{later}\r\n\r\n"));

    assert_eq!(sync(&machine), (1, 0));
    assert_eq!(lines(&machine), [known.to_string(), later.to_string()].into());
    assert_eq!((hub.commits(), &machine.status()["sync"]["notes"]), (1, &json!([])));
    machine.broker(&["sync", "--remote", &other.url()]).ok();
    assert_contains(&other.history(), &later.to_string());
}

#[cfg(unix)]
#[test]
fn names_on_the_remote_are_never_paths_here() {
    let hub = Hub::new();
    let machine = hub.machine();
    let private = machine.home.join("private.jsonl");
    fs::write(&private, decision("Never synced", TIME).to_string()).unwrap();
    let doomed = decision("Oddly filed", TIME);
    hub.edit(super::hub::BRANCH, |clone| {
        std::os::unix::fs::symlink(&private, clone.join("link.jsonl")).unwrap();
        let odd = clone.join("--a \"b\\\x1b[2J\nD .gitattributes.jsonl");
        fs::write(odd, format!("{doomed}\nnot an entry")).unwrap();
    });

    assert_eq!(sync(&machine), (1, 0));
    assert!(!holds(&machine, "Never synced"));
    assert!(!machine.broker(&["status"]).ok().contains('\x1b'));
    machine.broker(&["purge", "--yes", super::hub::short_id(&doomed)]).ok();
    assert!(!hub.history().contains("Oddly filed"));
    assert_contains(&hub.history(), "not an entry");
}

#[test]
fn the_old_servers_file_is_imported_once_and_its_branch_left_alone() {
    let hub = Hub::new();
    let put = |decisions: &[&str]| {
        let record = |words| {
            json!({
                "decision": words,
                "reasoning": "Why",
                "timestamp": TIME,
                "id": "1769850496834",
            })
        };
        let context = json!({"decisions": decisions.iter().map(record).collect::<Vec<_>>()});
        hub.edit("main", |clone| {
            fs::write(clone.join("context.json"), context.to_string()).unwrap()
        });
        hub.git(&["rev-parse", "main"])
    };
    let (a, b) = (hub.machine(), hub.machine());
    put(&["From the old server"]);
    assert_eq!([sync(&a), sync(&b), sync(&a)], [(1, 1), (1, 0), (0, 0)]);

    let main = put(&["Still in use elsewhere", "From the old server"]);
    assert_eq!([sync(&b), sync(&a)], [(1, 1), (1, 0)]);
    assert!(holds(&a, "From the old server") && lines(&a) == lines(&b));
    let id = a.desktop().search("old server").remove(0);
    assert_contains(&a.broker(&["purge", "--yes", &id]).ok(), "may remain in context.json");
    assert_eq!(hub.git(&["rev-parse", "main"]), main);

    hub.edit("main", |clone| fs::write(clone.join("context.json"), "no JSON").unwrap());
    assert_eq!(sync(&a), (0, 0));
    assert_contains(&a.status()["sync"]["notes"].to_string(), "context.json");
}

#[test]
fn an_option_or_a_command_is_refused_as_a_remote() {
    let machine = Sandbox::new();
    for url in ["--upload-pack=touch ran", "ext::touch ran"] {
        let given = machine.broker(&["sync", &format!("--remote={url}")]).failure();
        machine.configure(&format!("[sync]\nremote = '{url}'"));
        let configured = machine.broker(&["sync"]).failure();
        assert_contains(&given, "give a URL");
        assert_eq!(given, configured);
    }
    assert!(!machine.data.join("sync.git").exists());
}

#[test]
fn a_password_in_the_remote_is_only_ever_in_the_settings() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let head = "WWW-Authenticate: Basic\r\nContent-Length: 0\r\nConnection: close";
            let _ = write!(stream, "HTTP/1.1 401 Unauthorized\r\n{head}\r\n\r\n");
        }
    });
    for login in ["me:made-up-word", "made-up-word"] {
        let machine = Sandbox::new();
        let url = format!("http://{login}@{address}/memory.git");
        let error = machine.broker(&["sync", "--remote", &url]).failure();
        assert_contains(&error, "authentication failed");
        assert_eq!(machine.status()["sync"]["remote"], format!("http://{address}/memory.git"));

        let briefing = machine.desktop().call("get_context", json!({}));
        let said = format!("{error} {} {briefing}", machine.status());
        assert!(!said.contains("made-up-word"), "{said}");
        machine.broker(&["stop"]).ok();
        assert_eq!(traces(&machine, "made-up-word"), [machine.data.join("config.toml")]);
    }
}

#[test]
fn a_mistyped_remote_leaves_the_working_one_in_place() {
    let hub = Hub::new();
    let machine = hub.machine();
    machine.desktop().decide("Before the typo");
    sync(&machine);
    let before = machine.status()["sync"].take();

    let error = machine.broker(&["sync", "--remote", &format!("{}-typo", hub.url())]).failure();
    assert_eq!(machine.status()["sync"], before);
    assert_contains(&error, "the remote is still");
    machine.desktop().decide("After the typo");
    assert_eq!(sync(&machine), (0, 1));
}

#[cfg(unix)]
#[test]
fn a_remote_that_can_only_be_read_does_not_replace_the_working_one() {
    let (hub, read_only) = (Hub::new(), Hub::new());
    super::hub::script(&read_only.path.join("hooks/pre-receive"), "exit 1");
    let machine = hub.machine();
    machine.desktop().decide("Before the attempt");
    sync(&machine);
    let before = machine.status()["sync"].take();

    let error = machine.broker(&["sync", "--remote", &read_only.url()]).failure();
    assert_contains(&error, "refused the push");
    assert_eq!(machine.status()["sync"], before);
    machine.desktop().decide("After the attempt");
    assert_eq!(sync(&machine), (0, 1));
}
