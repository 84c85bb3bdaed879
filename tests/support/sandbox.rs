//! A throwaway machine: its own home, its own memory, and none of our environment.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::LazyLock,
};

use protocol::{Home, launch};
use serde_json::Value;
use tempfile::TempDir;

use super::Client;

pub const SHIM: &str = env!("CARGO_BIN_EXE_thinking-partner");
pub const BROKER: &str = env!("CARGO_BIN_EXE_broker");

/// Under Wine there is none.
static HAS_GIT: LazyLock<bool> =
    LazyLock::new(|| Command::new("git").arg("--version").output().is_ok());

/// Dropping it ends its broker.
pub struct Sandbox {
    /// The user's home directory. Programs run here unless told otherwise, so in no project.
    pub home: PathBuf,
    /// The data directory.
    pub data: PathBuf,
    root: TempDir,
}

/// A finished command.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let root = tempfile::Builder::new().prefix("tp-").tempdir().unwrap();
        let home = dunce::canonicalize(root.path()).unwrap().join("home");
        fs::create_dir(&home).unwrap();
        Self { data: home.join(".thinking-partner"), home, root }
    }

    /// Any program, with this sandbox's environment.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        let kept =
            ["PATH", "SYSTEMROOT", "TEMP", "TMP"].map(|name| Some((name, std::env::var_os(name)?)));
        command.env_clear().envs(kept.into_iter().flatten()).current_dir(&self.home);
        command.env("HOME", &self.home).env("USERPROFILE", &self.home);
        command.env("GIT_CONFIG_NOSYSTEM", "1");
        // Windows ignores the variables above when it looks for the home directory.
        if cfg!(windows) || self.data != self.home.join(".thinking-partner") {
            command.env(protocol::HOME_VARIABLE, &self.data);
        }
        // Cargo runs tests in a job, where a broker would leave with the command that spawned it.
        #[cfg(windows)]
        command.env(protocol::os::LAUNCHER_VARIABLE, std::process::id().to_string());
        command
    }

    pub fn shim_command(&self) -> Command {
        self.command(SHIM)
    }

    pub fn broker_command(&self, args: &[&str]) -> Command {
        let mut command = self.command(BROKER);
        command.args(args);
        command
    }

    /// A client like Claude Desktop, which runs in no project.
    pub fn desktop(&self) -> Client {
        Client::start(&mut self.shim_command(), "claude-ai")
    }

    /// A client like Claude Code, in `directory`.
    pub fn code(&self, directory: &Path) -> Client {
        Client::start(self.shim_command().current_dir(directory), "claude-code")
    }

    /// Runs `broker` with these arguments.
    pub fn broker(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.broker_command(args), b"")
    }

    pub fn broker_in(&self, directory: &Path, args: &[&str]) -> Ran {
        Ran::of(self.broker_command(args).current_dir(directory), b"")
    }

    /// What `thinking-partner hook` adds to the model's context for this event, if anything.
    #[track_caller]
    pub fn hook(&self, event: &Value) -> Option<String> {
        Ran::of(self.shim_command().arg("hook"), event.to_string().as_bytes()).hook_context()
    }

    /// Every stored entry, bookkeeping included.
    pub fn export(&self) -> Vec<Value> {
        self.broker(&["export"])
            .ok()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// Stores entries of any age, each given by `kind`, `days_ago` and its stored fields.
    /// Returns their short ids.
    pub fn backdate(&self, project: Option<&str>, entries: &[Value]) -> Vec<String> {
        let (mut lines, mut ids) = (String::new(), Vec::new());
        for entry in entries {
            let (mut entry, id) = (entry.clone(), protocol::EntryId::random());
            let days = entry.as_object_mut().unwrap().remove("days_ago").unwrap_or_default();
            let time =
                protocol::Time::now().minus(protocol::DAY * days.as_u64().unwrap_or(0) as u32);
            (entry["v"], entry["id"], entry["time"]) =
                (1.into(), id.to_string().into(), time.to_string().into());
            lines += &format!("{entry}\n");
            ids.push(id.short());
        }
        let file = self.home.join("backdated.jsonl");
        fs::write(&file, lines).unwrap();
        let mut args = vec!["import", file.to_str().unwrap()];
        args.extend(project.into_iter().flat_map(|project| ["--project", project]));
        self.broker(&args).ok();
        ids
    }

    pub fn status(&self) -> Value {
        serde_json::from_str(&self.broker(&["status", "--json"]).stdout).unwrap()
    }

    pub fn broker_pid(&self) -> Option<u32> {
        launch::holder(&Home::at(&self.data))
    }

    /// Kills the broker as a crash would, if one runs, and waits until it has gone.
    pub fn kill_broker(&self) {
        let Some(pid) = self.broker_pid() else { return };
        #[cfg(unix)]
        super::signal(pid, libc::SIGKILL);
        #[cfg(windows)]
        super::terminate(pid);
        super::wait_until("the broker has died", || self.broker_pid() != Some(pid));
    }

    /// Replaces `config.toml`.
    pub fn configure(&self, settings: &str) {
        Home::at(&self.data).prepare().unwrap();
        fs::write(self.data.join("config.toml"), settings).unwrap();
    }

    /// A new directory outside the home.
    pub fn directory(&self, name: &str) -> PathBuf {
        let path = self.home.with_file_name(name);
        fs::create_dir_all(&path).unwrap();
        path
    }

    /// A value for `PATH` on which no real client is found.
    #[cfg(unix)]
    pub fn path_with_only_git(&self) -> PathBuf {
        let path = std::env::var_os("PATH").unwrap();
        let mut candidates = std::env::split_paths(&path).map(|directory| directory.join("git"));
        let git = candidates.find(|file| file.is_file()).unwrap();
        let directory = self.directory("path");
        std::os::unix::fs::symlink(git, directory.join("git")).unwrap();
        directory
    }

    /// A new git repository with one commit, or with none where there is no git to make it.
    pub fn repository(&self, name: &str) -> PathBuf {
        let path = self.directory(name);
        if cfg!(windows) && !*HAS_GIT {
            write_empty_repository(&path);
            return path;
        }
        self.git(&path, &["init", "-q", "-b", "main"]);
        let unique = protocol::EntryId::random().short();
        self.git(&path, &["commit", "-q", "--allow-empty", "-m", &unique]);
        path
    }

    #[track_caller]
    pub fn git(&self, directory: &Path, args: &[&str]) -> String {
        let mut git = self.command("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
        Ran::of(git.args(args).current_dir(directory), b"").ok()
    }
}

/// What `git init` writes, as far as the programs read it.
fn write_empty_repository(root: &Path) {
    for folder in ["objects", "refs/heads"] {
        fs::create_dir_all(root.join(".git").join(folder)).unwrap();
    }
    fs::write(root.join(".git/HEAD"), "ref: refs/heads/main\n").unwrap();
    fs::write(root.join(".git/config"), "[core]\n\trepositoryformatversion = 0\n").unwrap();
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        // A broker that holds the lock may not have written its id yet.
        while launch::is_locked(&Home::at(&self.data)) && !std::thread::panicking() {
            self.kill_broker();
        }
        self.kill_broker();
    }
}

impl Ran {
    pub fn of(command: &mut Command, stdin: &[u8]) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let started = command.spawn();
        let mut child = started.unwrap_or_else(|cause| panic!("cannot run {command:?}: {cause}"));
        let _ = child.stdin.take().unwrap().write_all(stdin);
        let output = child.wait_with_output().unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Its stdout. It must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Its stderr. It must have failed, and not by a panic.
    #[track_caller]
    pub fn failure(self) -> String {
        assert!(matches!(self.code, Some(1 | 2)), "{self:?}");
        self.stderr
    }

    #[track_caller]
    pub fn hook_context(self) -> Option<String> {
        let output = self.ok();
        if output.is_empty() {
            return None;
        }
        let output: Value = serde_json::from_str(&output).unwrap();
        Some(super::text(&output["hookSpecificOutput"]["additionalContext"]).to_owned())
    }
}
