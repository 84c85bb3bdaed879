//! Claude Desktop on Windows, and Claude Code in WSL. Scripts stand in for WSL's own programs.

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use serde_json::{Value, json};

use crate::{
    setup::{Desk, OTHERS, desktop_file},
    support::{BROKER, Client, Ran, SHIM, assert_contains, text},
};

const PROFILE: &str = "c/Users/Zoë";
const DESKTOP: &str = "c/Users/Zoë/AppData/Roaming/Claude/claude_desktop_config.json";
/// Lists in UTF-16, and runs what follows `-e` without the caller's variables.
const WSL: &str = r#"
[ "$1" = --list ] && { printf 'U\000b\000u\000n\000t\000u\000\r\000\n\000'; exit; }
[ "$2" = Ubuntu ] || { echo 'There is no such distribution.' >&2; exit 1; }
while [ "$1" != -e ]; do shift; done
shift
exec /usr/bin/env -i HOME="$HOME" PATH=/usr/bin:/bin "$@"
"#;

fn script(desk: &Desk, name: &str, body: &str) {
    let path = desk.0.directory("path").join(name);
    fs::write(&path, format!("#!/bin/sh\n{body}")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

fn with_desktop(settings: &str) -> Desk {
    let desk = Desk::new();
    script(&desk, "wsl.exe", WSL);
    desk.write(DESKTOP, settings);
    desk
}

fn inside(desk: &Desk, args: &[&str]) -> Command {
    let mut command = desk.command(BROKER, args);
    command.env("WSL_DISTRO_NAME", "Ubuntu").env("USER", "zoe");
    command.env("USERPROFILE", desk.0.home.join(PROFILE));
    command
}

fn run_inside(desk: &Desk, args: &[&str]) -> Ran {
    Ran::of(&mut inside(desk, args), b"")
}

fn settings_with(entry: Value) -> String {
    json!({"mcpServers": {"thinking-partner": entry}}).to_string()
}

#[test]
fn desktop_is_given_the_memory_in_wsl() {
    let mut desk = with_desktop(OTHERS);
    desk.0.data = desk.0.directory("work's memory");
    assert_contains(&run_inside(&desk, &["setup"]).ok(), "Launched wsl.exe");
    let home = format!("THINKING_PARTNER_HOME={}", desk.0.data.display());
    let args = ["-d", "Ubuntu", "-u", "zoe", "--cd", "/", "-e", "/usr/bin/env", &home, SHIM];
    assert_eq!(desk.entry(DESKTOP), json!({"command": "wsl.exe", "args": args}));

    Client::start(&mut desk.command("wsl.exe", &args), "claude-ai").decide("Keep cents");
    assert_eq!(desk.0.desktop().search("cents").len(), 1);
    let report = run_inside(&desk, &["doctor"]).ok();
    assert_contains(&report, "thinking-partner answers");
    assert!(!report.contains("remedy"), "{report}");

    let mut again = inside(&desk, &["setup"]);
    assert_contains(&Ran::of(again.env_remove(protocol::HOME_VARIABLE), b"").ok(), "already in");
    run_inside(&desk, &["setup", "--remove"]).ok();
    assert_eq!(desk.read(DESKTOP), OTHERS);
}

#[test]
fn an_entry_for_the_windows_memory_is_noticed_and_changes_only_when_named() {
    let settings = settings_with(json!({
        "command": r"C:\bin\thinking-partner.exe",
        "args": ["--tools", "memory"],
        "env": {"THINKING_PARTNER_HOME": r"D:\memory", "LANG": "de"},
    }));
    let desk = with_desktop(&settings);
    assert_contains(&run_inside(&desk, &["setup"]).ok(), "uses the memory on Windows");
    run_inside(&desk, &["setup", "--remove"]).ok();
    assert_eq!(desk.read(DESKTOP), settings);
    assert_contains(&run_inside(&desk, &["doctor"]).ok(), "two memories");

    let moved = run_inside(&desk, &["setup", "claude-desktop"]).ok();
    assert_contains(&moved, "broker export");
    assert_contains(&moved, r"D:\memory");
    let args = ["-d", "Ubuntu", "-u", "zoe", "--cd", "/", "-e", SHIM, "--tools", "memory"];
    let entry = json!({"command": "wsl.exe", "args": args, "env": {"LANG": "de"}});
    assert_eq!(desk.entry(DESKTOP), entry);
    assert!(!run_inside(&desk, &["doctor"]).ok().contains("two memories"));
}

#[test]
fn a_desktop_with_the_bundle_changes_only_when_named() {
    let desk = with_desktop(OTHERS);
    let bundle = "c/Users/Zoë/AppData/Roaming/Claude/Claude Extensions/local.thinking-partner";
    desk.write(&format!("{bundle}/manifest.json"), "{}");
    assert_contains(&run_inside(&desk, &["setup"]).ok(), "uses the memory on Windows");
    assert_eq!(desk.read(DESKTOP), OTHERS);
    assert_contains(&run_inside(&desk, &["setup", "claude-desktop"]).ok(), "broker export");
}

#[test]
fn a_move_out_of_wsl_keeps_sync_switched_off() {
    let desk = with_desktop("");
    let (off, home) = ("THINKING_PARTNER_GIT_SYNC=false", "THINKING_PARTNER_HOME=/home/zoe/m");
    let args = ["-d", "Ubuntu", "-e", "/usr/bin/env", off, home, SHIM];
    desk.write(&desktop_file(), settings_with(json!({"command": "wsl.exe", "args": args})));
    assert_contains(&desk.run(&["setup", "claude-desktop"]).ok(), "/home/zoe/m");
    assert_eq!(desk.entry(&desktop_file())["env"], json!({"THINKING_PARTNER_GIT_SYNC": "false"}));
}

#[test]
fn the_windows_side_notices_a_second_memory_and_keeps_the_way_into_wsl() {
    let desk = with_desktop("");
    desk.run(&["setup", "claude-desktop"]).ok();
    assert_contains(&desk.run(&["doctor"]).ok(), "and Ubuntu has its own");

    let bridged =
        settings_with(json!({"command": "wsl.exe", "args": ["-d", "Ubuntu", "-e", SHIM]}));
    desk.write(&desktop_file(), &bridged);
    desk.run(&["setup"]).ok();
    assert_eq!(desk.read(&desktop_file()), bridged);
    let report = desk.run(&["doctor"]).ok();
    assert_contains(&report, "it uses the memory in Ubuntu, which answers");
    assert!(!report.contains("two memories"), "{report}");

    desk.write(&desktop_file(), bridged.replace("Ubuntu", "Gone"));
    assert_contains(&desk.run(&["doctor"]).stdout, "in Gone, run `broker setup claude-desktop`");
    desk.run(&["setup", "claude-desktop"]).ok();
    assert_eq!(desk.entry(&desktop_file()), json!({"command": SHIM, "args": []}));
}

#[test]
fn windows_is_asked_for_the_profile_that_no_variable_names() {
    let desk = with_desktop("{}");
    let run = |args: &[&str]| Ran::of(inside(&desk, args).env_remove("USERPROFILE"), b"").ok();
    script(&desk, "cmd.exe", "exit 1");
    assert_contains(&run(&["doctor"]), "set USERPROFILE");

    let printed = "USERPROFILE=C:\\Users\\Zoë\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    desk.write("printed", Vec::from_iter(printed));
    script(&desk, "cmd.exe", r#"/bin/cat "$HOME/printed""#);
    script(&desk, "wslpath", &format!(r#"[ "$2" = 'C:\Users\Zoë' ] && echo "$HOME/{PROFILE}""#));
    run(&["setup"]);
    assert_eq!(text(&desk.entry(DESKTOP)["command"]), "wsl.exe");
}

#[test]
fn a_store_on_the_windows_drive_is_a_fault() {
    let mut desk = with_desktop("{}");
    desk.0.data = desk.0.home.join(PROFILE).join(".thinking-partner");
    run_inside(&desk, &["setup"]).ok();
    let ran = run_inside(&desk, &["doctor"]);
    assert_eq!(ran.code, Some(1));
    assert_contains(&ran.stdout, "is on the mount between Windows and WSL");
}
