//! Which events of each client call our hook, and the shell command that they run.

use protocol::HOME_VARIABLE;
use serde_json::{Value, json};

use super::{
    program,
    server::Server,
    shell::{self, Dialect, Platform, Shell},
};

/// Our tools, under a plain entry or the plugin. After one of them the hook learns what the
/// conversation has already seen. Codex spells the hyphen as an underscore.
const OUR_TOOLS: &str = "^mcp__(plugin_thinking-partner_)?thinking[-_]partner__.*";
const GEMINI_TOOLS: &str = "^(read_file|read_many_files|run_shell_command|write_file|replace|\
    invoke_agent|mcp_thinking-partner_.*)$";

/// What a hook says before a tool runs reaches the model only with the tool's result. So the hook
/// that comes in time for an edit is the one on reading. It runs before the tool, because none
/// runs after a command that fails.
pub const CLAUDE_CODE: Hooks = Hooks {
    runner: Runner::ClaudeCode,
    platform: Platform::NATIVE,
    shape: Shape::Groups,
    events: &[
        ("SessionStart", None),
        ("UserPromptSubmit", None),
        ("PreToolUse", Some("^(Read|Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit)$")),
        ("PostToolUse", Some(OUR_TOOLS)),
        ("SubagentStart", None),
        ("Stop", None),
    ],
};

/// Codex reads files through the shell, which its hooks call `Bash`.
pub const CODEX: Hooks = Hooks {
    runner: Runner::Codex,
    platform: Platform::NATIVE,
    shape: Shape::Groups,
    events: &[
        ("SessionStart", None),
        ("UserPromptSubmit", None),
        ("PreToolUse", Some("^(Bash|apply_patch)$")),
        ("PostToolUse", Some(OUR_TOOLS)),
        ("SubagentStart", None),
        ("Stop", None),
    ],
};

/// Gemini CLI shows the model nothing before a tool runs, and has no event for a subagent's start.
pub const GEMINI: Hooks = Hooks {
    runner: Runner::Gemini,
    platform: Platform::NATIVE,
    shape: Shape::Groups,
    events: &[
        ("SessionStart", None),
        ("BeforeAgent", None),
        ("AfterTool", Some(GEMINI_TOOLS)),
        ("AfterAgent", None),
    ],
};

/// Only the start is hooked in the editors, where a hook that fails can block nothing.
pub const CURSOR: Hooks = Hooks {
    runner: Runner::Editor,
    platform: Platform::NATIVE,
    shape: Shape::Cursor,
    events: &[("sessionStart", None)],
};
pub const VS_CODE: Hooks = Hooks {
    runner: Runner::Editor,
    platform: Platform::NATIVE,
    shape: Shape::Copilot,
    events: &[("SessionStart", None)],
};

const ADDED_EVENTS: [&str; 3] = ["SubagentStart", "Stop", "AfterAgent"];

#[derive(Clone, Copy, Debug)]
pub struct Hooks {
    pub runner: Runner,
    pub platform: Platform,
    pub shape: Shape,
    /// Each with the pattern of the tools that it is for.
    pub events: &'static [(&'static str, Option<&'static str>)],
}

/// Whose rules choose the shell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Runner {
    ClaudeCode,
    Codex,
    Gemini,
    Editor,
}

/// How a client's file lists the hooks of an event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// In groups, each with a pattern of tools.
    Groups,
    Cursor,
    /// As Cursor does, but two agent harnesses read the command from different keys.
    Copilot,
}

impl Hooks {
    /// A file that lacks a later hook is out of date rather than broken.
    pub fn release_1_had(&self, event: &str) -> bool {
        self.shape == Shape::Groups && !ADDED_EVENTS.contains(&event)
    }

    /// The hook that goes with `server`: the same program, and the same memory. `found` is the
    /// hook that it replaces, whose choice of shell is kept.
    pub fn entry(&self, server: &Server, found: &Value) -> Value {
        let chosen = self.chosen_dialect(found);
        let (command, dialect) = match (chosen, self.platform, plain_command(server)) {
            (Some(dialect), ..) => (command_in(dialect, server), chosen),
            (None, Platform::Unix, _) => (command_in(Dialect::Posix, server), None),
            // It suits whichever shell the client picks, and Git Bash starts sooner than PowerShell.
            (None, Platform::Windows, Some(plain)) => (plain, None),
            // No quoting suits them all, and only PowerShell is on every Windows.
            (None, Platform::Windows, None) => {
                (command_in(Dialect::PowerShell, server), Some(Dialect::PowerShell))
            }
        };
        let mut entry = match self.shape {
            Shape::Groups => json!({"type": "command", "command": command}),
            Shape::Cursor => json!({"command": command}),
            Shape::Copilot => {
                json!({"type": "command", "command": command, self.copilot_key(): command})
            }
        };
        if self.runner == Runner::ClaudeCode && dialect == Some(Dialect::PowerShell) {
            entry["shell"] = json!("powershell");
        }
        entry
    }

    /// The command lines that the client may take from a hook.
    pub fn command_lines<'a>(&self, hook: &'a Value) -> impl Iterator<Item = &'a str> + use<'a> {
        let second = (self.shape == Shape::Copilot).then(|| self.copilot_key());
        ["command"].into_iter().chain(second).filter_map(|key| hook[key].as_str())
    }

    /// The client runs `hook` in the first of these that is installed.
    pub fn shells(&self, hook: &Value) -> &'static [Shell] {
        match (self.platform, self.runner, self.chosen_dialect(hook)) {
            (_, _, Some(Dialect::PowerShell)) => &[Shell::PowerShell],
            (Platform::Windows, _, Some(Dialect::Posix)) => &[Shell::GitBash],
            (Platform::Windows, Runner::ClaudeCode, _) => &[Shell::GitBash, Shell::PowerShell],
            (Platform::Windows, Runner::Codex, _) => &[Shell::PowerShell, Shell::Cmd],
            (Platform::Windows, Runner::Gemini | Runner::Editor, _) => &[Shell::PowerShell],
            (Platform::Unix, Runner::ClaudeCode | Runner::Editor, _) => &[Shell::Sh],
            (Platform::Unix, Runner::Codex, _) => &[Shell::Bash, Shell::Sh],
            (Platform::Unix, Runner::Gemini, _) => &[Shell::Bash],
        }
    }

    /// Whether a hook that names no shell works only while Git Bash is installed.
    pub fn assumes_git_bash(&self, hook: &Value) -> bool {
        self.shells(hook) == [Shell::GitBash, Shell::PowerShell]
            && !self.command_lines(hook).flat_map(str::split_whitespace).all(shell::is_plain)
    }

    /// Only Claude Code lets a hook name its shell.
    pub fn chosen_dialect(&self, hook: &Value) -> Option<Dialect> {
        match (self.runner, hook["shell"].as_str()?) {
            (Runner::ClaudeCode, "bash") => Some(Dialect::Posix),
            (Runner::ClaudeCode, "powershell") => Some(Dialect::PowerShell),
            _ => None,
        }
    }

    fn copilot_key(&self) -> &'static str {
        match self.platform {
            Platform::Unix => "bash",
            Platform::Windows => "powershell",
        }
    }
}

fn command_in(dialect: Dialect, server: &Server) -> String {
    let program = dialect.quote(&server.command);
    match (dialect, server.home().map(|home| dialect.quote(home))) {
        (Dialect::Posix, None) => format!("{program} hook"),
        (Dialect::Posix, Some(home)) => format!("{HOME_VARIABLE}={home} {program} hook"),
        (Dialect::PowerShell, None) => format!("& {program} hook"),
        (Dialect::PowerShell, Some(home)) => {
            format!("$env:{HOME_VARIABLE}={home}; & {program} hook")
        }
    }
}

/// The command for every shell on Windows, when it needs no quotes and no variable.
fn plain_command(server: &Server) -> Option<String> {
    let program = server.command.replace('\\', "/");
    (server.home().is_none() && shell::is_plain(&program)).then(|| format!("{program} hook"))
}

/// The program in a command that is our hook and nothing more. Anything more is the user's own.
pub fn hook_program(command: &str) -> Option<String> {
    let words = shlex::split(command)?;
    let [before @ .., program, last] = words.as_slice() else { return None };
    let is_preamble = |word: &String| {
        let variable = word.trim_start_matches("$env:").split_once('=');
        word == "&" || variable.is_some_and(|(name, _)| name == HOME_VARIABLE)
    };
    let is_ours = last == "hook" && program::is_ours(program) && before.iter().all(is_preamble);
    is_ours.then(|| program.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powershell_gets_its_own_quoting_and_the_hook_is_known_again() {
        let env = [(HOME_VARIABLE.to_owned(), r"D:\my $work".to_owned())].into();
        let command = r"C:\Users\O'Neil’s\thinking-partner.exe".to_owned();
        let hook = command_in(Dialect::PowerShell, &Server { command, env, args: Vec::new() });
        assert_eq!(
            hook,
            concat!(
                r"$env:THINKING_PARTNER_HOME='D:\my $work'; ",
                r"& 'C:\Users\O''Neil’’s\thinking-partner.exe' hook"
            )
        );
        assert!(hook_program(&hook).is_some());
    }

    fn on_windows(hooks: Hooks) -> Hooks {
        Hooks { platform: Platform::Windows, ..hooks }
    }

    fn installed_in(folder: &str) -> Server {
        Server { command: format!(r"C:\{folder}\thinking-partner.exe"), ..Server::default() }
    }

    #[test]
    fn on_windows_a_plain_path_is_left_to_any_shell() {
        for hooks in [CLAUDE_CODE, CODEX, GEMINI, CURSOR, VS_CODE].map(on_windows) {
            let hook = hooks.entry(&installed_in(r"Users\ann\.cargo"), &Value::Null);
            assert_eq!(hook["command"], "C:/Users/ann/.cargo/thinking-partner.exe hook");
            assert!(hook["shell"].is_null() && !hooks.assumes_git_bash(&hook));
        }
    }

    #[test]
    fn on_windows_any_other_hook_is_written_for_powershell_and_runs_there() {
        let env = [(HOME_VARIABLE.to_owned(), r"D:\work".to_owned())].into();
        let awkward = ["Ann Lee", "Zoë", "O'Neil", "$ann", "a&b"].map(installed_in);
        for server in awkward.into_iter().chain([Server { env, ..installed_in("bin") }]) {
            for hooks in [CLAUDE_CODE, CODEX, GEMINI, CURSOR, VS_CODE].map(on_windows) {
                let hook = hooks.entry(&server, &Value::Null);
                assert_eq!(hook["command"], command_in(Dialect::PowerShell, &server));
                assert_eq!(hooks.shells(&hook)[0], Shell::PowerShell);
                assert_eq!(hook["shell"].is_string(), hooks.runner == Runner::ClaudeCode);
            }
        }
    }

    #[test]
    fn git_bash_is_relied_on_only_where_a_hook_names_it() {
        let (hooks, server) = (on_windows(CLAUDE_CODE), installed_in("Ann Lee"));
        let mut hook = json!({"type": "command", "command": command_in(Dialect::Posix, &server)});
        assert!(hooks.assumes_git_bash(&hook));
        hook["shell"] = json!("bash");
        assert!(!hooks.assumes_git_bash(&hook));
        assert_eq!(hooks.shells(&hook), [Shell::GitBash]);
        assert_eq!(hooks.entry(&server, &hook)["command"], hook["command"]);
    }

    #[test]
    fn a_command_that_does_more_is_the_users() {
        assert_eq!(hook_program("thinking-partner hook").unwrap(), "thinking-partner");
        for theirs in [
            "make lint && thinking-partner hook",
            "thinking-partner hook | tee log",
            "/opt/my-thinking-partner hook",
            "/opt/thinking-partner/notify hook",
            "'unclosed hook",
        ] {
            assert_eq!(hook_program(theirs), None, "{theirs}");
        }
    }
}
