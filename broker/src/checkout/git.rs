//! Runs git in a user's worktree, so that it can only read.

use std::{
    io::{Read, Seek, Write},
    path::{Path, PathBuf},
    process::Command,
    sync::atomic::AtomicBool,
    time::Duration,
};

use anyhow::{Context, Result, bail};

use crate::process::{self, Ending, SilenceLimit};

const SILENCE_LIMIT: Duration = Duration::from_secs(20);
/// An answer that is longer than this counts as none.
const MOST_OUTPUT_BYTES: u64 = 128 << 20;

const VARIABLES: [(&str, &str); 5] = [
    ("LC_ALL", "C"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_NO_LAZY_FETCH", "1"),
    // With no protocol allowed, a partial clone cannot fetch under an older git either.
    ("GIT_ALLOW_PROTOCOL", "none"),
    ("GIT_LITERAL_PATHSPECS", "1"),
];
const KEPT_VARIABLES: [&str; 4] =
    ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH"];
const CONFIGURATION: [&str; 3] =
    ["core.fsmonitor=false", "core.quotePath=false", "log.showSignature=false"];

#[derive(Clone)]
pub struct Git {
    pub root: PathBuf,
    /// Settings that override the repository's.
    pub overrides: Vec<(String, &'static str)>,
}

impl Git {
    pub fn at(root: &Path) -> Self {
        Self { root: root.to_owned(), overrides: Vec::new() }
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        self.text_for(arguments, [""; 0])
    }

    /// `lines` go to its standard input.
    pub fn text_for(
        &self,
        arguments: &[&str],
        lines: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<String> {
        let mut input = tempfile::tempfile()?;
        let lines: String = lines.into_iter().map(|line| format!("{}\n", line.as_ref())).collect();
        input.write_all(lines.as_bytes())?;
        input.rewind()?;

        let limit = SilenceLimit { before_output: SILENCE_LIMIT, after_output: SILENCE_LIMIT };
        let (command, scratch) = (self.command(arguments), std::env::temp_dir());
        let finished = process::run(command, Some(input), &scratch, limit, &AtomicBool::new(false))
            .context("cannot run git; install it, or put it on the PATH")?;
        if finished.ending != Ending::Succeeded {
            bail!("git {} failed: {}", arguments[0], finished.stderr.trim());
        }
        if finished.stdout.metadata()?.len() > MOST_OUTPUT_BYTES {
            bail!("git {} printed over {} MiB", arguments[0], MOST_OUTPUT_BYTES >> 20);
        }
        let mut output = Vec::new();
        (&finished.stdout).read_to_end(&mut output)?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = process::git(&KEPT_VARIABLES);
        // Outside the checkout, so that a relative entry in `PATH` finds none of its programs.
        command.current_dir(self.root.ancestors().last().unwrap_or(&self.root)).envs(VARIABLES);
        command.arg("--no-pager").arg("-C").arg(&self.root);
        for setting in CONFIGURATION {
            command.args(["-c", setting]);
        }
        // These keys are the repository's, and `-c` would cut one at an equals sign.
        command.env("GIT_CONFIG_COUNT", self.overrides.len().to_string());
        for (number, (key, value)) in self.overrides.iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{number}"), key);
            command.env(format!("GIT_CONFIG_VALUE_{number}"), value);
        }
        command.args(arguments);
        command
    }
}

/// The items of an output that `-z` ends each of with a NUL.
pub fn items(output: &str) -> impl Iterator<Item = &str> {
    output.split('\0').filter(|item| !item.is_empty())
}
