//! Which events of each client call our hook, and the shell command that they run.

use std::{
    io::{Seek, Write},
    process::Stdio,
    time::Duration,
};

use anyhow::{Result, bail};
use protocol::HOME_VARIABLE;
use serde_json::{Value, json};
use wait_timeout::ChildExt;

use super::{
    program,
    server::{Server, client_command},
};

/// Our tools, under a plain entry or the plugin. After one of them the hook learns what the
/// conversation has already seen. Codex spells the hyphen as an underscore.
const OUR_TOOLS: &str = "^mcp__(plugin_thinking-partner_)?thinking[-_]partner__.*";
const GEMINI_TOOLS: &str = "^(read_file|read_many_files|run_shell_command|write_file|replace|\
    invoke_agent|mcp_thinking-partner_.*)$";
const RUN_LIMIT: Duration = Duration::from_secs(10);

/// What a hook says before a tool runs reaches the model only with the tool's result. So the hook
/// that comes in time for an edit is the one on reading. It runs before the tool, because none
/// runs after a command that fails.
pub const CLAUDE_CODE: Hooks = Hooks {
    // On Windows it runs hooks in Git Bash.
    shell: Shell::Posix,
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
    shape: Shape::Groups,
    shell: Shell::NATIVE,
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
    shape: Shape::Groups,
    shell: Shell::NATIVE,
    events: &[
        ("SessionStart", None),
        ("BeforeAgent", None),
        ("AfterTool", Some(GEMINI_TOOLS)),
        ("AfterAgent", None),
    ],
};

/// Only the start is hooked in the editors, where a hook that fails can block nothing.
pub const CURSOR: Hooks =
    Hooks { shell: Shell::NATIVE, shape: Shape::Cursor, events: &[("sessionStart", None)] };
pub const VS_CODE: Hooks =
    Hooks { shell: Shell::NATIVE, shape: Shape::Copilot, events: &[("SessionStart", None)] };

const ADDED_EVENTS: [&str; 3] = ["SubagentStart", "Stop", "AfterAgent"];

#[derive(Clone, Copy, Debug)]
pub struct Hooks {
    pub shell: Shell,
    pub shape: Shape,
    /// Each with the pattern of the tools that it is for.
    pub events: &'static [(&'static str, Option<&'static str>)],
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

    pub fn entry(&self, command: &str) -> Value {
        match (self.shape, self.shell) {
            (Shape::Groups, _) => json!({"type": "command", "command": command}),
            (Shape::Cursor, _) => json!({"command": command}),
            (Shape::Copilot, Shell::Posix) => {
                json!({"type": "command", "command": command, "bash": command})
            }
            (Shape::Copilot, Shell::PowerShell) => {
                json!({"type": "command", "command": command, "powershell": command})
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shell {
    Posix,
    PowerShell,
}

impl Shell {
    pub const NATIVE: Self = if cfg!(windows) { Self::PowerShell } else { Self::Posix };

    /// The hook that goes with `server`: the same program, and the same memory.
    pub fn hook_command(self, server: &Server) -> String {
        let program = self.quote(&server.command);
        match (self, server.home().map(|home| self.quote(home))) {
            (Self::Posix, None) => format!("{program} hook"),
            (Self::Posix, Some(home)) => format!("{HOME_VARIABLE}={home} {program} hook"),
            (Self::PowerShell, None) => format!("& {program} hook"),
            (Self::PowerShell, Some(home)) => {
                format!("$env:{HOME_VARIABLE}={home}; & {program} hook")
            }
        }
    }

    pub fn quote(self, word: &str) -> String {
        match self {
            Self::Posix => {
                shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into_owned()
            }
            // PowerShell ends a string at a typographic apostrophe too.
            Self::PowerShell => {
                let marks = ['\'', '\u{2018}', '\u{2019}', '\u{201a}', '\u{201b}'];
                let doubled = marks.iter().fold(word.to_owned(), |word, mark| {
                    word.replace(*mark, &format!("{mark}{mark}"))
                });
                format!("'{doubled}'")
            }
        }
    }

    /// Runs a hook on an event that it has nothing to say about.
    pub fn try_hook(self, hook: &str) -> Result<()> {
        let (shell, flags): (_, &[_]) = match self {
            Self::Posix if cfg!(unix) => ("/bin/sh", &["-c"]),
            // Git Bash is not on the path, so the program is launched without it.
            Self::Posix => return try_command(&hook_program(hook).unwrap_or_default(), &["hook"]),
            Self::PowerShell => ("powershell", &["-NoProfile", "-Command"]),
        };
        try_command(shell, &[flags, &[hook]].concat())
    }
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

fn try_command(program: &str, args: &[&str]) -> Result<()> {
    let mut event = tempfile::tempfile()?;
    event.write_all(br#"{"hook_event_name":"Notification"}"#)?;
    event.rewind()?;
    let mut command = client_command(program);
    let mut child =
        command.args(args).stdin(event).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    match child.wait_timeout(RUN_LIMIT)? {
        Some(status) if status.success() => Ok(()),
        Some(status) => bail!("it ended with {status}"),
        None => {
            child.kill().and_then(|()| child.wait())?;
            bail!("it did not end within {RUN_LIMIT:?}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powershell_gets_its_own_quoting_and_the_hook_is_known_again() {
        let env = [(HOME_VARIABLE.to_owned(), r"D:\my $work".to_owned())].into();
        let command = r"C:\Users\O'Neil’s\thinking-partner.exe".to_owned();
        let hook = Shell::PowerShell.hook_command(&Server { command, env, args: Vec::new() });
        assert_eq!(
            hook,
            concat!(
                r"$env:THINKING_PARTNER_HOME='D:\my $work'; ",
                r"& 'C:\Users\O''Neil’’s\thinking-partner.exe' hook"
            )
        );
        assert!(hook_program(&hook).is_some());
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
