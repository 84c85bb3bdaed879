//! Builds and runs one git command, in an environment that we control.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use anyhow::{Context, Result};
use protocol::git_variables;
use serde::{Deserialize, Serialize};

use super::{failure::Failure, repository};
use crate::{
    process::{self, Ending, Finished, SilenceLimit},
    settings,
    sync::{environment::GitEnvironment, remote::Remote},
};

/// Git's variables that say how to reach a remote. The others could point it at another
/// repository, or make it print credentials.
const KEPT_VARIABLES: [&str; 11] = [
    "GIT_SSH",
    "GIT_SSL_",
    "GIT_PROXY_",
    "GIT_HTTP_",
    "GIT_EXEC_PATH",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_KEY_",
    "GIT_CONFIG_VALUE_",
];

const VARIABLES: [(&str, &str); 2] = [("LC_ALL", "C"), ("GIT_TERMINAL_PROMPT", "0")];

/// In the background nobody expects a window that asks for a password.
const UNATTENDED: [(&str, &str); 3] =
    [("GIT_ASKPASS", ""), ("SSH_ASKPASS_REQUIRE", "never"), ("GCM_INTERACTIVE", "never")];

/// Our large files share no lines, so git's search for differences between them finds none, and
/// takes half of its time. Small files and trees are still stored as differences.
pub(super) const NO_LARGE_DELTAS: &str = "core.bigFileThreshold=1m";

const CONFIGURATION: [&str; 14] = [
    "core.autocrlf=false",
    "core.fsmonitor=false",
    "core.logAllRefUpdates=false",
    "fetch.recurseSubmodules=no",
    // Git reports its progress only while it receives a pack that it will keep whole.
    "fetch.unpackLimit=1",
    "gc.autoDetach=false",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
    "push.followTags=false",
    "push.gpgSign=false",
    "push.negotiate=false",
    // Not every remote takes the options that are meant for the code's.
    "push.pushOption=",
    "push.recurseSubmodules=no",
    "transfer.bundleURI=false",
];

/// The name of a git object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Oid(pub(super) String);

#[derive(Clone)]
pub struct Git {
    pub repository: PathBuf,
    pub remote: Remote,
    /// The one branch that we push to.
    pub branch: String,
    pub settings: settings::Sync,
    pub environment: GitEnvironment,
    /// Once set, the running command is ended and no other starts.
    pub stopping: Arc<AtomicBool>,
}

impl Git {
    /// Packs loose objects once there are many. A failure only leaves them loose.
    pub fn tidy(&self) {
        let _ = self.command("gc", &["--auto", "--quiet"]).and_then(|gc| self.run(gc, None));
    }

    pub(super) fn command(&self, name: &'static str, arguments: &[&str]) -> Result<Invocation> {
        self.command_with(None, name, arguments)
    }

    pub(super) fn command_with(
        &self,
        setting: Option<&str>,
        name: &'static str,
        arguments: &[&str],
    ) -> Result<Invocation> {
        repository::create(&self.repository)
            .with_context(|| format!("cannot create {}", self.repository.display()))?;
        let mut command = Command::new("git");
        command.current_dir(self.repository.parent().unwrap_or(&self.repository));
        self.set_environment(&mut command);
        command.envs(VARIABLES).env("GIT_DIR", &self.repository);
        // A hook would inherit the threshold, and then be shown large files as binary.
        let without_hooks = ["core.hooksPath=/dev/null", NO_LARGE_DELTAS];
        let no_hooks = without_hooks.into_iter().filter(|_| !self.settings.hooks);
        for setting in CONFIGURATION.into_iter().chain(no_hooks).chain(setting) {
            command.args(["-c", setting]);
        }
        command.arg(name).args(arguments);
        let limit = Duration::from_secs(self.settings.timeout_seconds.max(1));
        let silence = SilenceLimit { before_output: limit, after_output: limit };
        Ok(Invocation { name, command, silence })
    }

    fn set_environment(&self, command: &mut Command) {
        command.env_clear();
        match &self.environment {
            GitEnvironment::Terminal(variables) => {
                command.envs(variables.iter().filter(|(name, _)| is_safe_to_inherit(name)));
                // Its variables may hold relative paths.
                if let Some(directory) = variables.get("PWD").filter(|at| Path::new(at).is_dir()) {
                    command.current_dir(directory);
                }
            }
            GitEnvironment::Background(variables) => {
                let mut own = git_variables::all();
                own.retain(|(name, _)| name == "PATH" || !git_variables::is_for_git(name));
                let all = own.into_iter().chain(variables.clone());
                command.envs(all.filter(|(name, _)| is_safe_to_inherit(name))).envs(UNATTENDED);
                command.args(["-c", "credential.interactive=false"]);
            }
        }
    }

    /// Makes our next repository use the other of git's two hash functions. Only by failing does an
    /// empty remote tell which it has.
    pub fn switch_hash(&self) -> io::Result<()> {
        repository::switch_hash(&self.repository)
    }

    pub(super) fn oid(&self, invocation: Invocation) -> Result<Oid> {
        Ok(Oid(io::read_to_string(self.run(invocation, None)?)?.trim().into()))
    }

    /// Gives the command's output.
    pub(super) fn run(&self, invocation: Invocation, stdin: Option<File>) -> Result<File> {
        self.check(invocation.name, self.finish(invocation, stdin)?)
    }

    pub(super) fn finish(
        &self,
        invocation: Invocation,
        stdin: Option<File>,
    ) -> Result<Finished, Failure> {
        let finished = process::run(
            invocation.command,
            stdin,
            &self.repository,
            invocation.silence,
            &self.stopping,
        )
        .map_err(Failure::not_started)?;
        match finished.ending {
            Ending::TimedOut(limit) => Err(Failure::timed_out(limit)),
            Ending::Halted => Err(Failure::halted()),
            Ending::Succeeded | Ending::Failed => Ok(finished),
        }
    }

    pub(super) fn check(&self, name: &str, finished: Finished) -> Result<File> {
        match finished.ending {
            Ending::Succeeded => Ok(finished.stdout),
            _ => Err(Failure::of_command(name, &finished.stderr, &self.remote).into()),
        }
    }
}

pub(super) struct Invocation {
    name: &'static str,
    pub command: Command,
    pub silence: SilenceLimit,
}

fn is_safe_to_inherit(variable: &str) -> bool {
    let variable = variable.to_ascii_uppercase();
    // People's own credential helpers read such names as `GIT_TOKEN`.
    let is_login = ["TOKEN", "USER", "PASS"].iter().any(|word| variable.contains(word));
    !variable.starts_with("GIT_")
        || is_login
        || KEPT_VARIABLES.iter().any(|kept| variable.starts_with(kept))
}
