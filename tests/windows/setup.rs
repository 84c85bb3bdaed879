//! `broker setup` and `broker doctor`. Windows ignores `HOME`, so a test either points its clients
//! elsewhere by their own variables, or runs only in a throwaway profile.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use serde_json::Value;

use crate::support::{Client, Ran, Sandbox, assert_contains, text};

/// `run` sets it, since its Wine prefix belongs to nobody.
const THROWAWAY_PROFILE: &str = "THINKING_PARTNER_TEST_THROWAWAY_PROFILE";

fn run(sandbox: &Sandbox, args: &[&str]) -> Ran {
    let mut command = sandbox.broker_command(args);
    for variable in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"] {
        command.env(variable, &sandbox.home);
    }
    Ran::of(&mut command, b"")
}

fn read(file: &Path) -> Value {
    serde_json::from_str(&fs::read_to_string(file).unwrap()).unwrap()
}

/// Starts the server as a client would from this file.
fn start_from(sandbox: &Sandbox, file: &Path) -> Client {
    let entry = &read(file)["mcpServers"]["thinking-partner"];
    let program = text(&entry["command"]);
    assert!(Path::new(program).is_absolute() && !program.starts_with(r"\\?\"), "{program}");
    let mut command = sandbox.command(program);
    command.env(protocol::HOME_VARIABLE, text(&entry["env"][protocol::HOME_VARIABLE]));
    Client::start(&mut command, "any")
}

#[test]
fn setup_writes_entries_that_start_the_server_and_takes_them_out_again() {
    let sandbox = Sandbox::new();
    let (code, theirs) = (sandbox.home.join(".claude.json"), "{\r\n  \"theme\": \"dark\"\r\n}\r\n");
    fs::write(&code, theirs).unwrap();
    let clients = ["setup", "claude-code", "codex", "gemini"];
    assert_contains(&run(&sandbox, &clients).ok(), "the memory answered");

    let id = start_from(&sandbox, &code).decide("Use redb");
    let gemini = sandbox.home.join(r".gemini\settings.json");
    assert_eq!(start_from(&sandbox, &gemini).search("redb"), [id]);

    run(&sandbox, &[&clients[..], &["--remove"]].concat()).ok();
    assert_eq!(fs::read_to_string(code).unwrap(), theirs);
    assert!(!gemini.exists());
}

#[test]
#[ignore = "edits the profile's own AppData"]
fn the_packaged_desktop_is_connected_and_doctor_notices_when_it_loses_the_entry() {
    assert!(env::var_os(THROWAWAY_PROFILE).is_some(), "only tests/windows/run may run this");
    let sandbox = Sandbox::new();
    let packages = PathBuf::from(env::var_os("LOCALAPPDATA").unwrap()).join("Packages");
    let private = packages.join(r"Claude_test\LocalCache\Roaming\Claude");
    fs::create_dir_all(&private).unwrap();
    let file = private.join("claude_desktop_config.json");

    run(&sandbox, &["setup", "claude-desktop"]).ok();
    start_from(&sandbox, &file).decide("Use redb");
    assert_eq!(run(&sandbox, &["doctor", "--json"]).json()["healthy"], true);

    fs::write(&file, "{}").unwrap();
    let doctor = run(&sandbox, &["doctor"]);
    assert_eq!(doctor.code, Some(1));
    assert_contains(&doctor.stdout, "broker setup claude-desktop");
    fs::remove_dir_all(packages.join("Claude_test")).unwrap();
}
