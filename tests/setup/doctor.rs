//! `broker doctor` finds each fault, and its remedy mends it.

use std::fs;

use serde_json::{Value, json};

use crate::{
    setup::{CODE, CODE_HOOKS, CURSOR, Desk, desktop_file},
    support::{Ran, assert_contains, text},
};

/// The checks at one level, each as "subject: finding => remedy".
pub fn found(desk: &Desk, level: &str) -> Vec<String> {
    let ran = desk.run(&["doctor", "--json"]);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let checks = report["checks"].as_array().unwrap();
    let healthy = checks.iter().all(|check| check["level"] != "fault");
    assert_eq!((&report["healthy"], ran.code), (&json!(healthy), Some(i32::from(!healthy))));
    assert!(checks.iter().all(|check| (check["level"] == "ok") == check["remedy"].is_null()));
    let line = |check: &Value| {
        let remedy = check["remedy"].as_str().unwrap_or_default();
        format!("{}: {} => {remedy}", text(&check["subject"]), text(&check["finding"]))
    };
    checks.iter().filter(|check| check["level"] == level).map(line).collect()
}

#[track_caller]
fn assert_faults(desk: &Desk, expected: &[&str]) {
    let faults = found(desk, "fault");
    assert_eq!(faults.len(), expected.len(), "{faults:#?}");
    faults.iter().zip(expected).for_each(|(fault, part)| assert_contains(fault, part));
}

fn connected(client: &str) -> Desk {
    let desk = Desk::new();
    desk.run(&["setup", client]).ok();
    desk
}

#[test]
fn a_sound_installation_has_no_fault() {
    let desk = Desk::new();
    desk.run(&["setup", "claude-desktop", "claude-code", "codex", "gemini", "cursor", "vscode"])
        .ok();
    desk.0.desktop().decide("Keep amounts in cents");
    let sound = found(&desk, "ok").join("\n");
    assert_contains(&sound, "store: 1 entry");
    assert_eq!(sound.matches("thinking-partner answers").count(), 6);
    assert_eq!(sound.matches("the hooks run").count(), 5);
    assert_eq!(found(&desk, "note"), [""; 0]);
    assert_contains(&desk.run(&["doctor"]).ok(), "0 faults found");
}

#[test]
fn a_client_that_was_never_wanted_is_no_fault_unless_none_is_connected() {
    let desk = Desk::new();
    assert_faults(&desk, &[]);
    desk.write(CURSOR, "{}");
    assert_faults(&desk, &["none is connected => run `broker setup`"]);
    desk.run(&["setup", "claude-code", "cursor"]).ok();
    desk.run(&["setup", "cursor", "--remove"]).ok();
    assert_faults(&desk, &[]);
    assert_contains(&found(&desk, "note")[0], "broker setup cursor");
}

#[test]
fn an_entry_that_its_client_overwrote_is_missed() {
    let desk = Desk::new();
    desk.write(&desktop_file(), "{}");
    desk.run(&["setup", "claude-desktop", "cursor"]).ok();
    desk.write(&desktop_file(), "{}");
    assert_faults(&desk, &["=> quit Claude Desktop, then run `broker setup claude-desktop`"]);
    assert_contains(&desk.run(&["doctor"]).stdout, "remedy: quit Claude Desktop");
    desk.run(&["setup", "claude-desktop"]).ok();
    assert_faults(&desk, &[]);
}

#[test]
fn a_program_that_has_moved_fails_the_entry_and_the_hook() {
    let desk = Desk::new();
    let bin = desk.install("bin");
    Ran::of(&mut desk.command(bin.join("broker"), &["setup", "claude-code"]), b"").ok();
    fs::remove_dir_all(bin).unwrap();
    assert_faults(&desk, &["cannot launch", "the hook"]);
    desk.run(&["setup", "claude-code"]).ok();
    assert_faults(&desk, &[]);
}

#[test]
fn hooks_that_would_not_run_are_found() {
    let desk = connected("claude-code");
    let sound = desk.read(CODE_HOOKS);
    for (settings, fault) in [
        (sound.replace("PreToolUse", "Stop"), "lacks our hook for PreToolUse"),
        (sound.replacen('{', r#"{"disableAllHooks": true,"#, 1), "switches all hooks off"),
        (format!("// mine\n{sound}"), "take comments and trailing commas out"),
        (sound[..40].to_owned(), "correct the file"),
    ] {
        desk.write(CODE_HOOKS, settings);
        assert_faults(&desk, &[fault]);
    }
}

#[test]
fn an_entry_that_is_switched_off_is_found() {
    let desk = connected("codex");
    desk.write(".codex/config.toml", desk.read(".codex/config.toml") + "enabled = false\n");
    assert_faults(&desk, &["is switched off"]);
}

#[test]
fn an_old_server_that_hides_ours_in_one_project_is_found() {
    let desk = connected("claude-code");
    let mut settings = desk.json(CODE);
    let old = json!({"command": "node", "args": ["/gone/src/index.js"]});
    settings["projects"] = json!({"/gone/shop": {"mcpServers": {"thinking-partner": old}}});
    desk.write(CODE, settings.to_string());
    assert_faults(&desk, &["under /gone/shop"]);
}

#[test]
fn bad_settings_are_a_fault() {
    let desk = connected("cursor");
    desk.0.configure("[sync\n");
    assert_faults(&desk, &["config.toml, line 1"]);
    assert!(found(&desk, "fault")[0].starts_with("settings: "));
    assert!(!found(&desk, "ok").iter().any(|check| check.starts_with("sync: ")));
}

#[test]
fn a_broken_file_of_a_client_that_was_never_connected_is_named() {
    let desk = connected("codex");
    desk.write(CURSOR, "{");
    assert_contains(&found(&desk, "note").join("\n"), "correct the file");
}

#[test]
fn a_broker_that_cannot_start_blocks_no_hook_and_is_explained() {
    let desk = connected("claude-code");
    desk.0.kill_broker();
    let lock = desk.0.data.join("broker.lock");
    fs::remove_file(&lock).and_then(|()| fs::create_dir(&lock)).unwrap();
    for _ in 0..50 {
        assert_eq!(desk.0.hook(&json!({"hook_event_name": "SessionStart"})), None);
    }
    assert_faults(&desk, &["broker.lock"]);
    fs::remove_dir(lock).unwrap();
    assert_faults(&desk, &[]);
}

#[test]
fn a_failed_sync_is_a_fault_until_one_succeeds() {
    let desk = connected("cursor");
    let (remote, away) = (desk.0.directory("data.git"), desk.0.home.join("away"));
    desk.0.git(&remote, &["init", "-q", "--bare"]);
    desk.run(&["sync", "--remote", remote.to_str().unwrap()]).ok();
    fs::rename(&remote, &away).unwrap();
    desk.run(&["sync"]).failure();
    assert_faults(&desk, &["sync: the last round"]);
    fs::rename(&away, &remote).unwrap();
    desk.run(&["sync"]).ok();
    assert_faults(&desk, &[]);
}
