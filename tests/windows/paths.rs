//! The many ways in which Windows spells one path.

use std::fs;

use serde_json::json;

use crate::support::{Sandbox, assert_contains};

#[test]
fn every_spelling_of_a_checkout_is_one_project_and_its_files_are_stored_relative() {
    let sandbox = Sandbox::new();
    let root = sandbox.repository("Café Zoë");
    fs::create_dir(root.join("src")).unwrap();
    let file = root.join(r"src\menu du jour.rs");
    fs::write(&file, "").unwrap();
    let id = sandbox.code(&root).decide_with("Serve soup", json!({"files": [file]}));
    let stored = sandbox.export().into_iter().find(|entry| entry["kind"] == "decision").unwrap();
    assert_eq!(stored["files"], json!(["src/menu du jour.rs"]));

    let plain = root.to_str().unwrap();
    let spellings = [
        plain.to_owned(),
        plain.replace('\\', "/"),
        format!("{}{}", plain[..1].to_lowercase(), &plain[1..]),
        format!(r"\\?\{plain}"),
        format!(r"{plain}\src\..\"),
    ];
    let mut desktop = sandbox.desktop();
    for (number, spelling) in spellings.iter().enumerate() {
        let briefing = desktop.call("get_context", json!({"project": spelling}));
        assert_eq!(briefing["context"]["recentDecisions"][0]["id"], id, "{spelling}");
        let reading = json!({
            "hook_event_name": "PreToolUse",
            "session_id": number.to_string(),
            "cwd": spelling,
            "tool_name": "Read",
            "tool_input": {"file_path": std::path::Path::new(spelling).join(r"src\menu du jour.rs")},
        });
        assert_contains(&sandbox.hook(&reading).expect(spelling), "Serve soup");
    }
}

#[test]
fn a_drives_root_and_the_system_directory_are_no_project() {
    let sandbox = Sandbox::new();
    let system = std::path::PathBuf::from(std::env::var_os("SystemRoot").unwrap()).join("System32");
    for directory in [sandbox.home.ancestors().last().unwrap(), &system] {
        let briefing = sandbox.code(directory).call("get_context", json!({}));
        assert!(briefing["project"].is_null(), "{briefing}");
    }
}
