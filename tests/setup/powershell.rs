//! Hooks in the real PowerShell, where Claude Code runs them on a Windows without Git Bash.

use std::{env, fs, os::unix::fs::PermissionsExt, path::PathBuf};

use serde_json::json;

use crate::{
    setup::{CODE_HOOKS, Desk, doctor::found},
    support::{Ran, assert_contains, text},
};

/// Has Claude Code run every hook in PowerShell, and leaves the command lines as they are.
fn choose_powershell(desk: &Desk) {
    let mut settings = desk.json(CODE_HOOKS);
    for groups in settings["hooks"].as_object_mut().unwrap().values_mut() {
        groups[0]["hooks"][0]["shell"] = json!("powershell");
    }
    desk.write(CODE_HOOKS, settings.to_string());
}

/// By a script, because conda's launcher needs the system's tools on its PATH.
fn install_powershell(desk: &Desk) -> PathBuf {
    let real = env::var("THINKING_PARTNER_TEST_POWERSHELL").unwrap();
    let script = desk.0.directory("path").join("pwsh");
    let offline = "POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off";
    fs::write(&script, format!("#!/bin/sh\n{offline} PATH=/usr/bin:/bin exec '{real}' \"$@\"\n"))
        .unwrap();
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    script
}

#[test]
#[ignore = "needs PowerShell, at the path that THINKING_PARTNER_TEST_POWERSHELL names"]
fn a_line_for_bash_fails_there_until_setup_rewrites_it() {
    let mut desk = Desk::new();
    let pwsh = install_powershell(&desk);
    desk.0.data = desk.0.directory("Zoë's 5$ memory");
    desk.0.desktop().decide("Keep amounts in cents, not €");
    let broker = desk.install("Zoë O'Neil’s $tools").join("broker");
    let setup = || Ran::of(&mut desk.command(&broker, &["setup", "claude-code"]), b"").ok();
    setup();
    choose_powershell(&desk);
    let faults = found(&desk, "fault").join("\n");
    assert_contains(&faults, "fails in PowerShell");
    assert_contains(&faults, "=> run `broker setup claude-code`");

    setup();
    assert_eq!(found(&desk, "fault"), [""; 0]);
    let settings = desk.json(CODE_HOOKS);
    let line = text(&settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]);
    let mut hook = desk.command(pwsh, &["-NoProfile", "-Command", line]);
    let event = br#"{"hook_event_name": "SessionStart", "session_id": "1", "source": "startup"}"#;
    let briefing = Ran::of(hook.env_remove(protocol::HOME_VARIABLE), event).hook_context();
    assert_contains(&briefing.unwrap(), "Keep amounts in cents, not €");

    desk.run(&["setup", "--remove"]).ok();
    assert_eq!(desk.json(CODE_HOOKS), json!({}));
}

#[test]
fn a_missing_shell_is_a_fault_with_a_remedy_that_works() {
    let desk = Desk::new();
    desk.run(&["setup", "claude-code"]).ok();
    choose_powershell(&desk);
    desk.run(&["setup", "claude-code"]).ok();
    let faults = found(&desk, "fault").join("\n");
    assert_contains(&faults, "need PowerShell, which was not found => install PowerShell");
    assert_contains(&faults, "take `shell` out");

    desk.write(CODE_HOOKS, desk.read(CODE_HOOKS).replace(r#","shell":"powershell""#, ""));
    assert_contains(&found(&desk, "fault").join("\n"), "fails in sh");
    desk.run(&["setup", "claude-code"]).ok();
    assert_eq!(found(&desk, "fault"), [""; 0]);
}
