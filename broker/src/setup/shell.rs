//! The shells in which clients run hooks: their quoting, where they are, and running a line in one.

use std::{
    env, fmt,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, bail};
use protocol::text;

use super::{
    process::{self, client_command},
    program,
};

/// An event that the hook has nothing to say about.
const QUIET_EVENT: &[u8] = br#"{"hook_event_name":"Notification"}"#;
const QUOTED_BYTES: usize = 300;

/// A value rather than a `cfg`, so that the choices for Windows are tested everywhere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Platform {
    Unix,
    Windows,
}

impl Platform {
    pub const NATIVE: Self = if cfg!(windows) { Self::Windows } else { Self::Unix };
}

/// How a command line is spelled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Posix,
    PowerShell,
}

impl Dialect {
    pub const NATIVE: Self = if cfg!(windows) { Self::PowerShell } else { Self::Posix };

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
}

/// Whether bash, PowerShell and cmd all read `word` as it stands.
pub fn is_plain(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic())
        && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "/:._-".contains(letter))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shell {
    Sh,
    Bash,
    GitBash,
    PowerShell,
    Cmd,
}

impl Shell {
    pub fn find(self) -> Option<PathBuf> {
        let variable = |name: &str| env::var_os(name).map(PathBuf::from);
        let under = |name: &str, rest: &str| variable(name).map(|root| root.join(rest));
        let candidates: Vec<PathBuf> = match self {
            Self::Sh => vec!["/bin/sh".into()],
            Self::Bash => program::on_path("bash").chain(["/bin/bash".into()]).collect(),
            // The `bash` on a Windows PATH is WSL's, so this one is found by way of git.
            Self::GitBash => {
                let beside = |git: PathBuf| Some(git.parent()?.parent()?.join(r"bin\bash.exe"));
                (variable("CLAUDE_CODE_GIT_BASH_PATH").into_iter())
                    .chain(under("ProgramFiles", r"Git\bin\bash.exe"))
                    .chain(program::on_path("git").filter_map(beside))
                    .collect()
            }
            Self::PowerShell => (program::on_path("pwsh").chain(program::on_path("powershell")))
                .chain(under("SystemRoot", r"System32\WindowsPowerShell\v1.0\powershell.exe"))
                .collect(),
            Self::Cmd => variable("ComSpec").into_iter().chain(program::on_path("cmd")).collect(),
        };
        candidates.into_iter().find(|path| path.is_file())
    }

    /// Runs a hook's command line in this shell, which is at `path`.
    pub fn try_hook(self, path: &Path, line: &str) -> Result<()> {
        let mut command = client_command(path);
        match self {
            Self::Sh | Self::Bash | Self::GitBash => command.args(["-c", line]),
            Self::PowerShell => command.args(["-NoProfile", "-NonInteractive", "-Command", line]),
            Self::Cmd => add_cmd_line(command.arg("/C"), line),
        };
        // Keeps colour codes out of PowerShell's errors.
        command.env("NO_COLOR", "1").env("TERM", "dumb");
        let output = process::run(&mut command, QUIET_EVENT)?;
        if output.status.success() {
            return Ok(());
        }
        match text::one_line(&String::from_utf8_lossy(&output.stderr), QUOTED_BYTES).trim() {
            "" => bail!("it ended with {}", output.status),
            words => bail!("{words}"),
        }
    }
}

impl fmt::Display for Shell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Sh => "sh",
            Self::Bash => "bash",
            Self::GitBash => "Git Bash",
            Self::PowerShell => "PowerShell",
            Self::Cmd => "cmd",
        })
    }
}

/// cmd does not undo the escaping that other programs' arguments get.
#[cfg(windows)]
fn add_cmd_line<'a>(command: &'a mut Command, line: &str) -> &'a mut Command {
    std::os::windows::process::CommandExt::raw_arg(command, format!("\"{line}\""))
}

#[cfg(not(windows))]
fn add_cmd_line<'a>(command: &'a mut Command, line: &str) -> &'a mut Command {
    command.arg(line)
}
