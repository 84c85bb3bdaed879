//! The user's own `git`, run on a bare repository of ours that is only a cache of the remote.
//!
//! Nothing from the remote is ever checked out, so its names never become paths. Whatever the
//! environment and the global configuration say, git asks nothing and sees no other repository.

mod commit;
mod failure;
mod process;
mod read;

use std::{
    ffi::OsStr,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use self::process::{Ending, Finished};
pub use self::{
    commit::Draft,
    failure::{Failure, unquoted},
    read::Blob,
};
use super::remote::Remote;
use crate::settings;

pub const BRANCH: &str = "thinking-partner";

/// Git's variables that say how to reach a remote. The others could point it at another
/// repository, or make it print credentials.
const KEPT_VARIABLES: [&str; 8] = [
    "GIT_SSH",
    "GIT_SSL_",
    "GIT_PROXY_",
    "GIT_HTTP_",
    "GIT_EXEC_PATH",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
];

const VARIABLES: [(&str, &str); 5] = [
    ("LC_ALL", "C"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("GCM_INTERACTIVE", "never"),
];

const CONFIGURATION: [&str; 13] = [
    "core.autocrlf=false",
    "core.fsmonitor=false",
    "core.logAllRefUpdates=false",
    "credential.interactive=false",
    "fetch.recurseSubmodules=no",
    "gc.autoDetach=false",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
    "push.followTags=false",
    "push.gpgSign=false",
    "push.negotiate=false",
    "push.recurseSubmodules=no",
    "transfer.bundleURI=false",
];

/// The name of a git object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Oid(String);

#[derive(Clone)]
pub struct Git {
    pub repository: PathBuf,
    pub remote: Remote,
    pub settings: settings::Sync,
    pub ssh_agent: Option<String>,
    /// Once set, the running command is ended and no other starts.
    pub halt: Arc<AtomicBool>,
}

pub enum Pushed {
    Accepted,
    /// Another machine was first, or the remote's rules forbid it.
    Rejected(Failure),
}

impl Git {
    /// The tip of one of the remote's branches, without fetching it.
    pub fn peek(&self, branch: &str) -> Result<Option<Oid>> {
        let name = format!("refs/heads/{branch}");
        let listing = io::read_to_string(self.run(self.reach("ls-remote", &[], &name)?, None)?)?;
        let mut refs = listing.lines().filter_map(|line| line.split_once('\t'));
        Ok(refs.find(|&(_, listed)| listed == name).map(|(oid, _)| Oid(oid.into())))
    }

    /// Fetches a branch and gives its tip, or nothing when the remote has no such branch.
    pub fn fetch(&self, branch: &str, options: &[&str]) -> Result<Option<Oid>> {
        let options = [&["--quiet", "--no-tags", "--no-prune"], options].concat();
        let refspec = format!("+refs/heads/{branch}:refs/fetched");
        let finished = self.finish(self.reach("fetch", &options, &refspec)?, None)?;
        if finished.stderr.to_lowercase().contains("couldn't find remote ref") {
            return Ok(None);
        }
        self.check("fetch", finished)?;
        self.oid(self.command("rev-parse", &["--verify", "refs/fetched"])?).map(Some)
    }

    /// Moves the remote's branch to `commit`, provided that it still stands at `expected`.
    pub fn push(&self, commit: &Oid, expected: Option<&Oid>) -> Result<Pushed> {
        let branch = format!("refs/heads/{BRANCH}");
        let lease = format!("--force-with-lease={branch}:{}", expected.map_or("", |oid| &oid.0));
        let verify = if self.settings.hooks { "--verify" } else { "--no-verify" };
        let refspec = format!("{}:{branch}", commit.0);
        let push = self.reach("push", &["--porcelain", verify, &lease], &refspec)?;
        let mut finished = self.finish(push, None)?;
        let report = io::read_to_string(&mut finished.stdout).unwrap_or_default();
        if let Some(rejection) = report.lines().find(|line| line.starts_with('!')) {
            let reason = rejection.rsplit('\t').next().unwrap_or_default();
            let said = format!("{reason}\n{}", finished.stderr);
            return Ok(Pushed::Rejected(Failure::refused(&said, &self.remote)));
        }
        self.check("push", finished).map(|_| Pushed::Accepted)
    }

    /// Packs loose objects once there are many. A failure only leaves them loose.
    pub fn tidy(&self) {
        let _ = self.command("gc", &["--auto", "--quiet"]).and_then(|gc| self.run(gc, None));
    }

    fn reach(&self, name: &'static str, options: &[&str], refspec: &str) -> Result<Invocation> {
        let mut invocation = self.command(name, options)?;
        invocation.command.arg("--").arg(self.remote.argument()).arg(refspec);
        Ok(invocation)
    }

    fn command(&self, name: &'static str, arguments: &[&str]) -> Result<Invocation> {
        create(&self.repository)
            .with_context(|| format!("cannot create {}", self.repository.display()))?;
        let mut command = Command::new("git");
        for (variable, _) in std::env::vars_os().filter(|(name, _)| misleads(name)) {
            command.env_remove(variable);
        }
        command.envs(VARIABLES).env("GIT_DIR", &self.repository);
        command.current_dir(self.repository.parent().unwrap_or(&self.repository));
        command.envs(self.ssh_agent.as_ref().map(|agent| ("SSH_AUTH_SOCK", agent)));
        let no_hooks = (!self.settings.hooks).then_some("core.hooksPath=/dev/null");
        for setting in CONFIGURATION.into_iter().chain(no_hooks) {
            command.args(["-c", setting]);
        }
        command.arg(name).args(arguments);
        Ok(Invocation { name, command })
    }

    fn oid(&self, invocation: Invocation) -> Result<Oid> {
        Ok(Oid(io::read_to_string(self.run(invocation, None)?)?.trim().into()))
    }

    /// Gives the command's output.
    fn run(&self, invocation: Invocation, stdin: Option<File>) -> Result<File> {
        self.check(invocation.name, self.finish(invocation, stdin)?)
    }

    fn finish(&self, invocation: Invocation, stdin: Option<File>) -> Result<Finished, Failure> {
        let limit = Duration::from_secs(self.settings.timeout_seconds.max(1));
        let finished = process::run(invocation.command, stdin, &self.repository, limit, &self.halt)
            .map_err(Failure::not_started)?;
        match finished.ending {
            Ending::TimedOut => Err(Failure::timed_out(limit)),
            Ending::Halted => Err(Failure::halted()),
            Ending::Succeeded | Ending::Failed => Ok(finished),
        }
    }

    fn check(&self, name: &str, finished: Finished) -> Result<File> {
        match finished.ending {
            Ending::Succeeded => Ok(finished.stdout),
            _ => Err(Failure::of_command(name, &finished.stderr, &self.remote).into()),
        }
    }
}

struct Invocation {
    name: &'static str,
    command: Command,
}

/// Deletes a repository of ours, which is the one sure way to destroy an object in it.
pub fn discard(repository: &Path) -> Result<()> {
    match fs::remove_dir_all(repository) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot delete {}", repository.display())),
    }
}

/// `git init` would bring in the user's templates and defaults.
fn create(repository: &Path) -> Result<()> {
    let head = repository.join("HEAD");
    if head.exists() {
        return Ok(());
    }
    // Not its parent: a data directory that the user has removed must stay removed.
    discard(repository)?;
    for directory in ["", "objects", "refs"] {
        fs::create_dir(repository.join(directory))?;
    }
    fs::write(repository.join("config"), "[core]\nrepositoryformatversion = 0\nbare = true\n")?;
    Ok(fs::write(head, format!("ref: refs/heads/{BRANCH}\n"))?)
}

fn misleads(variable: &OsStr) -> bool {
    let variable = variable.to_string_lossy().to_ascii_uppercase();
    variable.starts_with("GIT_") && !KEPT_VARIABLES.iter().any(|kept| variable.starts_with(kept))
}
