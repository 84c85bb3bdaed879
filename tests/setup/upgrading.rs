//! Hooks that release 1's setup wrote. The fixtures are its files, less the program's folder.

use std::fs;

use serde_json::json;

use crate::{
    setup::{CODE_HOOKS, Desk, doctor::found},
    support::{assert_contains, fixture},
};

fn written_by_release_1(client: &str) -> String {
    fs::read_to_string(fixture("release-1").join(format!("hooks/{client}.json"))).unwrap()
}

#[test]
fn doctor_says_that_an_upgrade_is_due_and_setup_makes_it() {
    for (client, file) in [
        ("claude-code", CODE_HOOKS),
        ("codex", ".codex/hooks.json"),
        ("gemini", ".gemini/settings.json"),
    ] {
        let desk = Desk::new();
        desk.install("path");
        desk.run(&["setup", client]).ok();
        let fresh = desk.json(file);
        desk.write(file, written_by_release_1(client));
        assert_eq!(found(&desk, "fault"), [""; 0]);
        let remedy = format!("run `broker setup {client}` to upgrade them");
        assert_contains(&found(&desk, "note").join("\n"), &remedy);

        desk.run(&["setup", client]).ok();
        assert_eq!(desk.json(file), fresh);
        assert_eq!(found(&desk, "note"), [""; 0]);
    }
}

#[test]
fn a_users_hook_in_our_group_keeps_its_tools() {
    let desk = Desk::new();
    desk.write(CODE_HOOKS, written_by_release_1("claude-code"));
    let mut settings = desk.json(CODE_HOOKS);
    let group = &mut settings["hooks"]["PreToolUse"][0];
    let theirs = json!({"type": "command", "command": "make lint"});
    let left = json!({"matcher": group["matcher"], "hooks": [theirs]});
    group["hooks"].as_array_mut().unwrap().push(theirs);
    desk.write(CODE_HOOKS, settings.to_string());

    desk.run(&["setup", "claude-code"]).ok();
    let groups = &desk.json(CODE_HOOKS)["hooks"]["PreToolUse"];
    assert_eq!(groups[0], left);
    assert_contains(&groups[1]["matcher"].to_string(), "Read");
    assert_eq!(found(&desk, "note"), [""; 0]);
    desk.run(&["setup", "claude-code", "--remove"]).ok();
    assert_eq!(desk.json(CODE_HOOKS), json!({"hooks": {"PreToolUse": [left]}}));
}
