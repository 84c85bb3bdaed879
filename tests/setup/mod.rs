//! `broker setup` on clients' files as people keep them.

mod doctor;
mod powershell;
mod upgrading;
mod wsl;

use std::{
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};

use crate::support::{BROKER, Client, Ran, SHIM, Sandbox, assert_contains, text};

const APPS: &str =
    if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
pub const CODE: &str = ".claude.json";
pub const CODE_HOOKS: &str = ".claude/settings.json";
pub const CURSOR: &str = ".cursor/mcp.json";
const BACKUP: &str = ".before-thinking-partner";
const OTHERS: &str = r#"{"mcpServers": {"files": {"command": "a"}, "web": {"url": "b"}}}"#;

pub fn desktop_file() -> String {
    format!("{APPS}/Claude/claude_desktop_config.json")
}

/// A sandbox whose `PATH` holds only git, so that no real client is found.
pub struct Desk(pub Sandbox);

impl Desk {
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        sandbox.path_with_only_git();
        Self(sandbox)
    }

    pub fn command(&self, program: impl AsRef<Path>, args: &[&str]) -> Command {
        let mut command = self.0.command(program);
        command.args(args).env("PATH", self.0.directory("path"));
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(BROKER, args), b"")
    }

    /// Links both programs into a new directory.
    pub fn install(&self, name: &str) -> PathBuf {
        let directory = self.0.directory(name);
        symlink(BROKER, directory.join("broker")).unwrap();
        symlink(SHIM, directory.join("thinking-partner")).unwrap();
        directory
    }

    pub fn write(&self, file: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.home.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.home.join(file)).unwrap()
    }

    pub fn json(&self, file: &str) -> Value {
        serde_json::from_str(&self.read(file)).unwrap()
    }

    fn has(&self, file: &str) -> bool {
        self.0.home.join(file).exists()
    }

    fn entry(&self, file: &str) -> Value {
        self.json(file)["mcpServers"]["thinking-partner"].take()
    }

    /// Runs Claude Code's first hook through a shell, as Claude Code does.
    fn briefing(&self) -> Option<String> {
        let hooks = self.json(CODE_HOOKS);
        let hook = text(&hooks["hooks"]["SessionStart"][0]["hooks"][0]["command"]);
        let event =
            br#"{"hook_event_name": "SessionStart", "session_id": "1", "source": "startup"}"#;
        Ran::of(&mut self.command("/bin/sh", &["-c", hook]), event).hook_context()
    }
}

#[test]
fn every_client_is_connected_and_disconnected_without_a_trace() {
    let desk = Desk::new();
    let clients = ["claude-desktop", "claude-code", "codex", "gemini", "cursor", "vscode"];
    let said = desk.run(&[&["setup"], &clients[..]].concat()).ok();
    assert_contains(&said, "the memory answered");
    assert_contains(&said, "Quit Claude Desktop");
    assert_contains(&said, "trust the hooks");

    let (desktop, vscode) = (desktop_file(), format!("{APPS}/Code/User/mcp.json"));
    let (gemini, codex, codex_hooks) =
        (".gemini/settings.json", ".codex/config.toml", ".codex/hooks.json");
    let typed = json!({"type": "stdio", "command": SHIM});
    for file in [&desktop, gemini, CURSOR] {
        assert_eq!(desk.entry(file), json!({"command": SHIM}));
    }
    assert_eq!(desk.entry(CODE), typed);
    assert_eq!(desk.json(&vscode)["servers"]["thinking-partner"], typed);
    assert_eq!(desk.read(codex), format!("[mcp_servers.thinking-partner]\ncommand = {SHIM:?}\n"));
    let events =
        |file| Vec::from_iter(desk.json(file)["hooks"].as_object().unwrap().keys().cloned());
    assert_eq!(
        events(CODE_HOOKS),
        ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart", "Stop"]
    );
    assert_eq!(events(codex_hooks), events(CODE_HOOKS));
    assert_eq!(events(gemini), ["SessionStart", "BeforeAgent", "AfterTool", "AfterAgent"]);
    let (cursor_hooks, vscode_hooks) =
        (".cursor/hooks.json", ".copilot/hooks/thinking-partner.json");
    let hook = &desk.json(CODE_HOOKS)["hooks"]["Stop"][0]["hooks"][0]["command"];
    let at_start = json!({"version": 1, "hooks": {"sessionStart": [{"command": hook}]}});
    assert_eq!(desk.json(cursor_hooks), at_start);
    assert_eq!(desk.json(vscode_hooks)["hooks"]["SessionStart"][0]["bash"], *hook);
    assert!(desk.0.export().is_empty(), "the round trip stores nothing");

    desk.run(&["setup", "--remove"]).ok();
    assert!(!desk.has(cursor_hooks) && !desk.has(vscode_hooks));
    for file in [&desktop, &vscode, gemini, codex, codex_hooks, CODE, CODE_HOOKS, CURSOR] {
        assert!(!desk.has(file), "{file}");
    }
}

#[test]
fn only_the_clients_that_are_found_are_touched() {
    let desk = Desk::new();
    let said = desk.run(&["setup"]).ok();
    assert_contains(&said, &format!(r#""command": {SHIM:?}"#));
    assert_contains(&said, "the memory answered");
    assert_eq!(fs::read_dir(&desk.0.home).unwrap().count(), 1, "only the memory");

    desk.write(CURSOR, "");
    fs::write(desk.0.directory("path").join("claude"), "").unwrap();
    desk.run(&["setup"]).ok();
    assert!(desk.entry(CURSOR).is_object() && desk.entry(CODE).is_object());
    assert!(!desk.has(".codex") && !desk.has(APPS));
}

#[test]
fn a_dry_run_writes_nothing() {
    let desk = Desk::new();
    desk.write(CODE, OTHERS);
    assert_contains(&desk.run(&["setup", "--dry-run"]).ok(), "would add to");
    assert_eq!(fs::read_dir(&desk.0.home).unwrap().count(), 1);
    assert_eq!(desk.read(CODE), OTHERS);

    desk.run(&["setup"]).ok();
    assert_contains(&desk.run(&["setup", "--remove", "--dry-run"]).ok(), "would remove from");
    assert!(desk.entry(CODE).is_object());
}

#[test]
fn a_byte_order_mark_is_dropped_and_comes_back() {
    let marked = format!("\u{feff}{OTHERS}");
    let wide = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for original in [marked.into_bytes(), wide] {
        let desk = Desk::new();
        let path = desk.write(&desktop_file(), &original);
        desk.run(&["setup"]).ok();
        let servers = desk.json(&desktop_file())["mcpServers"].take();
        let names = Vec::from_iter(servers.as_object().unwrap().keys());
        assert_eq!(names, ["files", "web", "thinking-partner"]);
        desk.run(&["setup", "--remove"]).ok();
        assert_eq!(fs::read(path).unwrap(), original);
    }
}

#[test]
fn comments_and_layout_survive() {
    let desk = Desk::new();
    let head = "// mine\n{\n\t\"z\": 1.50,\n\t\"mcpServers\": {\n\t\t\"a\": {}, // keep\n";
    let tail = "\t},\n\t/* last */\n}\n";
    desk.write(CURSOR, format!("{head}{tail}"));
    desk.run(&["setup"]).ok();
    let ours = format!("\t\t\"thinking-partner\": {{\n\t\t\t\"command\": {SHIM:?},\n\t\t}},\n");
    assert_eq!(desk.read(CURSOR), format!("{head}{ours}{tail}"));
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone() {
    let json: [&[u8]; 5] =
        [&OTHERS.as_bytes()[..30], b"[]", br#"{"mcpServers": []}"#, b"{} {}", b"{\"caf\xe9\": 1}"];
    let toml: [&[u8]; 2] = [b"[mcp_servers.a\ncommand = 1", b"mcp_servers = 7"];
    let json = json.map(|broken| (CURSOR, broken));
    let toml = toml.map(|broken| (".codex/config.toml", broken));
    for (file, broken) in json.into_iter().chain(toml) {
        let desk = Desk::new();
        let path = desk.write(file, broken);
        desk.write(CODE, "{}");
        let ran = desk.run(&["setup"]);
        assert_contains(ran.stdout.split_once("add this by hand").unwrap().1, SHIM);
        assert_contains(&ran.failure(), &format!("{} was left as it is", path.display()));
        assert_eq!(fs::read(path).unwrap(), broken);
        assert!(desk.entry(CODE).is_object(), "the other client is still connected");
    }
}

#[test]
fn links_and_modes_survive_and_read_only_is_respected() {
    let desk = Desk::new();
    let target = desk.write("dotfiles/claude.json", OTHERS);
    let links = [desk.0.home.join("middle"), desk.0.home.join(CODE)];
    symlink("dotfiles/claude.json", &links[0]).unwrap();
    symlink("middle", &links[1]).unwrap();
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;

    fs::set_permissions(&target, Permissions::from_mode(0o400)).unwrap();
    assert_contains(&desk.run(&["setup"]).failure(), "read-only");
    assert_eq!(desk.read(CODE), OTHERS);

    fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
    desk.run(&["setup"]).ok();
    assert!(desk.entry("dotfiles/claude.json").is_object());
    assert_eq!(mode(&target), 0o640);
    assert_eq!(mode(&desk.0.home.join(format!("{CODE}{BACKUP}"))), 0o600);

    fs::remove_file(target).unwrap();
    assert_contains(&desk.run(&["setup"]).failure(), "link to a file that does not exist");
    assert!(links.iter().all(|link| link.is_symlink()));
}

#[test]
fn awkward_paths_reach_the_entry_raw_and_the_hook_quoted() {
    let desk = Desk::new();
    let bin = desk.install("Zoë's $tools");
    let mut setup = desk.command(bin.join("broker"), &["setup", "claude-code"]);
    Ran::of(&mut setup, b"").ok();
    assert_eq!(desk.entry(CODE)["command"], json!(bin.join("thinking-partner")));
    desk.0.desktop().decide("Keep amounts in cents");
    assert_contains(&desk.briefing().unwrap(), "Keep amounts in cents");
}

#[test]
fn a_chosen_memory_is_passed_on_and_kept() {
    let mut desk = Desk::new();
    desk.0.data = desk.0.directory("work's memory");
    desk.0.desktop().decide("Keep amounts in cents");
    desk.run(&["setup", "claude-code"]).ok();

    let mut again = desk.command(BROKER, &["setup"]);
    Ran::of(again.env_remove(protocol::HOME_VARIABLE), b"").ok();
    assert_eq!(desk.entry(CODE)["env"], json!({"THINKING_PARTNER_HOME": desk.0.data}));
    let usual = desk.0.home.join(".thinking-partner");
    let chosen = std::mem::replace(&mut desk.0.data, usual);
    let briefing = desk.briefing();
    desk.0.data = chosen;
    assert_contains(&briefing.unwrap(), "Keep amounts in cents");
}

#[test]
fn the_entry_outlives_the_release_that_wrote_it() {
    let desk = Desk::new();
    let (old, new) = (desk.0.directory("1.0"), desk.install("1.1"));
    // By another process: a copy that we held open for writing could not be run at once.
    Ran::of(desk.0.command("cp").args([BROKER, SHIM]).arg(&old), b"").ok();
    let current = desk.0.home.join("current");
    symlink(&old, &current).unwrap();
    Ran::of(&mut desk.command(current.join("broker"), &["setup", "cursor"]), b"").ok();
    Ran::of(desk.command("broker", &["setup", "claude-code"]).env("PATH", &current), b"").ok();

    desk.0.kill_broker();
    fs::remove_file(&current).and_then(|()| fs::remove_dir_all(old)).unwrap();
    symlink(new, &current).unwrap();
    for file in [CURSOR, CODE] {
        Client::start(&mut desk.0.command(text(&desk.entry(file)["command"])), "any").context();
    }
}

#[test]
fn the_packaged_desktop_is_followed_to_the_file_that_it_reads() {
    let desk = Desk::new();
    let local = if cfg!(target_os = "macos") { APPS } else { ".local/share" };
    let package = format!("{local}/Packages/Claude_abc");
    let packaged = format!("{package}/LocalCache/Roaming/Claude/claude_desktop_config.json");
    desk.write(&desktop_file(), OTHERS);
    desk.write(&format!("{package}/other"), "");
    assert_contains(&desk.run(&["setup", "--dry-run"]).ok(), &desktop_file());

    desk.write(&packaged, OTHERS);
    assert_contains(&desk.run(&["setup"]).ok(), &packaged);
    assert!(desk.entry(&packaged).is_object());
    assert_eq!(desk.read(&desktop_file()), OTHERS);
}

#[test]
fn repeating_and_undoing_keep_the_users_hook_the_first_backup_and_the_memory() {
    let desk = Desk::new();
    let original =
        r#"{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"date"}]}]}}"#;
    desk.write(CODE_HOOKS, original);
    desk.0.desktop().decide("Keep amounts in cents");
    desk.run(&["setup"]).ok();
    let once = desk.read(CODE_HOOKS);
    assert_contains(&desk.run(&["setup"]).ok(), "already in");
    assert_eq!(desk.read(CODE_HOOKS), once);

    Ran::of(&mut desk.command(desk.install("moved").join("broker"), &["setup"]), b"").ok();
    assert_eq!(desk.read(CODE_HOOKS).matches("moved/thinking-partner hook").count(), 6);
    assert_eq!(desk.read(CODE_HOOKS).matches("thinking-partner hook").count(), 6);

    desk.run(&["setup", "--remove"]).ok();
    assert_eq!(desk.read(CODE_HOOKS), original);
    assert_eq!(desk.read(&format!("{CODE_HOOKS}{BACKUP}")), original);
    assert_eq!(desk.0.desktop().search("cents").len(), 1);
}

#[test]
fn what_the_user_changes_after_setup_stays() {
    let desk = Desk::new();
    desk.write(CURSOR, OTHERS);
    desk.run(&["setup"]).ok();
    let mut settings = desk.json(CURSOR);
    settings["mcpServers"]["thinking-partner"]["args"] = json!(["--tools", "memory"]);
    settings["mcpServers"]["later"] = json!({"command": "c"});
    desk.write(CURSOR, settings.to_string());
    desk.run(&["setup"]).ok();
    assert_eq!(desk.json(CURSOR), settings);

    desk.run(&["setup", "--remove"]).ok();
    settings["mcpServers"].as_object_mut().unwrap().shift_remove("thinking-partner");
    assert_eq!(desk.read(CURSOR), settings.to_string());

    desk.run(&["setup"]).ok();
    assert_eq!(desk.read(&format!("{CURSOR}{BACKUP}")), OTHERS);
    assert_eq!(desk.json(&format!("{CURSOR}{BACKUP}-2")), settings);
}

#[test]
fn a_command_that_does_not_work_fails_setup() {
    let desk = Desk::new();
    let entry = json!({"command": SHIM, "args": ["--no-such-flag"]});
    desk.write(CURSOR, json!({"mcpServers": {"thinking-partner": entry}}).to_string());
    assert_contains(&desk.run(&["setup"]).failure(), "--no-such-flag");
}

/// Claude Code with all three old servers, and some data of each that keeps any.
fn with_old_servers(remote: &str) -> Desk {
    let desk = Desk::new();
    let decision = json!({
        "decision": "Keep amounts in cents", "reasoning": "Floats drift", "alternatives": [],
        "source": "desktop", "timestamp": "2026-01-31T09:08:16.834Z", "id": "1769850496834",
    });
    let context = json!({"currentFocus": null, "decisions": [decision], "discoveries": []});
    desk.write("old/data/context.json", context.to_string());
    desk.write(
        "old/.env",
        format!("# sync\r\nexport THINKING_PARTNER_GIT_REMOTE=\"{remote}\" # mine"),
    );
    let thought = json!({
        "id": "thought_1", "content": "Abolish prices", "isRebellion": true,
        "challengesAssumption": true, "timestamp": 1769850496834_u64,
    });
    desk.write("shop/.thoughts/thoughts.json", json!({"thought_1": thought}).to_string());

    let node = |script: &str| json!({"command": "node", "args": [desk.0.home.join(script)]});
    let mut old = node("old/src/index.js");
    old["env"] = json!({"THINKING_PARTNER_AUTO_SYNC": "false"});
    let shop = desk.0.home.join("shop").display().to_string();
    let settings = json!({
        "mcpServers": {
            "thinking-partner": old,
            "mirror": {"command": "npx", "args": ["-y", "mirror-mcp@latest"]},
            "unrelated": node("weather/index.js"),
        },
        "projects": {
            shop: {"mcpServers": {"ideas": node("unconventional-thinking/build/index.js")}},
        },
    });
    desk.write(CODE, settings.to_string());
    desk
}

#[test]
fn old_servers_are_named_and_nothing_is_taken_over_unasked() {
    let desk = with_old_servers("https://me:hunter2secret@git.invalid/data.git");
    let original = desk.read(CODE);
    let said = desk.run(&["setup"]).ok();
    let line = |name: &str| said.lines().find(|line| line.contains(name)).unwrap_or_default();
    assert_contains(line("old/data/context.json"), "broker import");
    assert_contains(line("shop/.thoughts/thoughts.json"), "broker import");
    assert_contains(line("git.invalid/data.git"), "broker sync --remote");
    assert_contains(line("`mirror`"), "can go.");
    assert_contains(line("`ideas`"), "can go once its data is imported");
    assert!(!said.contains("hunter2") && !said.contains("unrelated"), "{said}");
    assert!(desk.0.export().is_empty() && !desk.has(".thinking-partner/config.toml"));
    let switch = json!({"THINKING_PARTNER_AUTO_SYNC": "false"});
    assert_eq!(desk.entry(CODE), json!({"type": "stdio", "command": SHIM, "env": switch}));

    desk.run(&["setup", "--remove"]).ok();
    assert_eq!(desk.read(CODE), original);
}

#[test]
fn old_data_and_the_remote_are_taken_over_on_request() {
    let server = Sandbox::new();
    let remote = server.directory("data.git");
    server.git(&remote, &["init", "-q", "--bare"]);
    let desk = with_old_servers(remote.to_str().unwrap());
    let said = desk.run(&["setup", "--yes"]).ok();
    assert!(!said.contains("once its data is imported"), "{said}");

    server.broker(&["sync", "--remote", remote.to_str().unwrap()]).ok();
    let arrived = Value::from(server.export()).to_string();
    assert_contains(&arrived, "Keep amounts in cents");
    assert_contains(&arrived, "Abolish prices");
}

#[test]
fn the_packages_match_this_release() {
    let packaged = |file: &str| -> Value {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("packaging").join(file);
        serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
    };
    for manifest in
        ["claude-code/plugin/.claude-plugin/plugin.json", "claude-desktop/manifest.json"]
    {
        assert_eq!(packaged(manifest)["version"], env!("CARGO_PKG_VERSION"));
    }
    let desk = Desk::new();
    desk.run(&["setup", "claude-code"]).ok();
    let hooks = desk.json(CODE_HOOKS);
    let command = text(&hooks["hooks"]["SessionStart"][0]["hooks"][0]["command"]);
    let hooks =
        hooks.to_string().replace(&json!(command).to_string(), r#""thinking-partner hook""#);
    assert_eq!(packaged("claude-code/plugin/hooks/hooks.json").to_string(), hooks);
}
