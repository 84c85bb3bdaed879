//! The commands with which people read and correct the memory.

use std::process::Stdio;

use serde_json::json;

use crate::support::{Sandbox, assert_contains, each};

#[test]
fn people_read_and_correct_the_project_that_they_stand_in() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let mut code = sandbox.code(&shop);
    let decision = code.decide_with("Poll the table", json!({"alternatives": ["Listen"]}));
    let finding = code.find("Polling is slow", json!({"challenges": decision}));
    code.decide_with("Poll elsewhere", json!({"project": "other"}));
    let broker = |args: &[&str]| sandbox.broker_in(&shop, args);

    let context = broker(&["context"]).ok();
    assert!(
        context.contains("Needs review")
            && context.contains("rejected: Listen")
            && !context.contains("elsewhere")
    );
    assert_eq!(
        each(&broker(&["context", "--scope", "all", "--json"]).json()["needsReview"], "id"),
        [&decision]
    );
    assert_eq!(each(&broker(&["log", "--json"]).json()["entries"], "id"), [&finding, &decision]);
    assert_eq!(broker(&["search", "polls", "--project", "*", "--json"]).json()["total"], 3);
    assert_contains(
        &broker(&["show", &finding]).ok(),
        &format!("challenges: {decision} Poll the table"),
    );
    assert_contains(&broker(&["show", "zzzz"]).failure(), "no entry has the id");

    assert_contains(&broker(&["resolve", &decision, "Fast enough"]).ok(), "is now standing");
    assert_contains(&broker(&["forget", &finding]).failure(), "--yes");
    broker(&["forget", &finding, "--yes"]).ok();
    assert!(!broker(&["log"]).ok().contains("Polling is slow"));
    assert_contains(&broker(&["completions", "zsh"]).ok(), "patterns");
}

#[test]
fn stored_text_cannot_steer_the_terminal() {
    let sandbox = Sandbox::new();
    let hostile = "evil \u{1b}]0;x\u{7} \u{9b}2J \r \u{202e}";
    let mut client = crate::support::Client::start(&mut sandbox.shim_command(), hostile);
    let id = client.decide_with(
        hostile,
        json!({
            "reasoning": hostile,
            "alternatives": [hostile],
            "topic": hostile,
            "project": hostile,
            "files": [hostile],
        }),
    );
    for command in [
        &["context"][..],
        &["log"],
        &["search", "evil"],
        &["show", &id],
        &["project", "list"],
        &["status"],
    ] {
        for format in [&[][..], &["--json"]] {
            let output = sandbox.broker(&[command, format].concat()).ok();
            assert!(
                output.contains("evil")
                    && !output.contains(['\u{1b}', '\u{7}', '\u{9b}', '\r', '\u{202e}']),
                "{output:?}"
            );
        }
    }
    assert_eq!(sandbox.broker(&["show", &id, "--json"]).json()["text"], hostile);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = Sandbox::new();
    sandbox.desktop().decide("One");
    for command in ["export", "log", "status"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox
            .broker_command(&[command])
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}
