//! Makes commits with `git fast-import`, which needs no index, runs no hook and changes no byte.

use std::{
    fs::{self, File},
    io::{BufWriter, Seek, Write},
    path::PathBuf,
};

use anyhow::{Context, Result};
use protocol::Time;

use super::{
    command::{Git, Oid},
    read::Blob,
    repository,
};

const NAME: &str = "thinking-partner";
const EMAIL: &str = "thinking-partner@localhost";
const DRAFT: &str = "refs/draft";
/// Keeps line endings as they are in anyone's checkout.
const ATTRIBUTES: &str = "* -text\n";
/// A larger commit stays packed. Git would compress it again to unpack it, and once more to push it.
const MOST_LOOSE_BYTES: u64 = 1 << 20;

/// What a new commit does with the commits before it.
#[derive(Clone, Copy, PartialEq)]
pub enum History {
    Keep,
    /// The commit has the same files and no parent.
    Replace,
}

/// A commit that is being built.
pub struct Draft<'a> {
    git: &'a Git,
    parent: Option<&'a Oid>,
    message: String,
    stream: BufWriter<File>,
    /// Holds the new files when the user's hooks are to see them.
    worktree: PathBuf,
}

impl<'a> Draft<'a> {
    pub fn new(git: &'a Git, parent: Option<&'a Oid>, message: String) -> Result<Self> {
        let worktree = git.repository.join("worktree");
        repository::create(&git.repository)?;
        repository::discard(&worktree)?;
        let mut stream = BufWriter::new(tempfile::tempfile_in(&git.repository)?);
        let now = Time::now().timestamp().as_second().max(0);
        writeln!(stream, "commit {DRAFT}\ncommitter {NAME} <{EMAIL}> {now} +0000")?;
        writeln!(stream, "data {}\n{message}", message.len())?;
        if let Some(parent) = parent {
            writeln!(stream, "from {}", parent.0)?;
        }
        let mut draft = Self { git, parent, message, stream, worktree };
        if parent.is_none() {
            draft.add(".gitattributes", ATTRIBUTES.as_bytes())?;
        }
        Ok(draft)
    }

    /// `path` is not escaped, so it must never come from the remote.
    pub fn add(&mut self, path: &str, contents: &[u8]) -> Result<()> {
        writeln!(self.stream, "M 100644 inline {path}\ndata {}", contents.len())?;
        self.stream.write_all(contents)?;
        if self.git.settings.hooks {
            let path = self.worktree.join(path);
            fs::create_dir_all(path.parent().unwrap_or(&self.worktree))?;
            fs::write(path, contents)?;
        }
        Ok(writeln!(self.stream)?)
    }

    pub fn remove(&mut self, file: &Blob) -> Result<()> {
        let escaped: String = file.path.iter().map(|byte| format!("\\{byte:03o}")).collect();
        Ok(writeln!(self.stream, "D \"{escaped}\"")?)
    }

    pub fn commit(mut self, history: History) -> Result<Oid> {
        let git = self.git;
        let is_large = self.stream.stream_position()? > MOST_LOOSE_BYTES;
        self.stream.rewind()?;
        let keep_pack = is_large.then_some("fastimport.unpackLimit=0");
        let import = git.command_with(keep_pack, "fast-import", &["--quiet", "--force"])?;
        git.run(import, Some(self.stream.get_ref().try_clone()?))?;
        if git.settings.hooks {
            self.run_hooks().context("a git hook stopped the commit")?;
        }
        if history == History::Keep && !git.settings.sign {
            return git.oid(git.command("rev-parse", &["--verify", DRAFT])?);
        }
        let tree = format!("{DRAFT}^{{tree}}");
        let mut remake = git.command("commit-tree", &["-m", &self.message, &tree])?;
        if let Some(parent) = self.parent
            && history == History::Keep
        {
            remake.command.args(["-p", &parent.0]);
        }
        // The user's identity chooses the signing key.
        if git.settings.sign {
            remake.command.arg("-S")
        } else {
            remake.command.arg("--no-gpg-sign").envs(identity())
        };
        git.oid(remake)
    }

    /// Stages the draft and commits it the ordinary way, only to see whether the hooks accept it.
    fn run_hooks(&self) -> Result<()> {
        let head = match self.parent {
            Some(parent) => ["HEAD", &parent.0],
            None => ["-d", "HEAD"],
        };
        let commit = ["--quiet", "--allow-empty", "--no-gpg-sign", "-m", &self.message];
        fs::create_dir_all(&self.worktree)?;
        for (name, arguments) in
            [("update-ref", &head[..]), ("read-tree", &[DRAFT]), ("commit", &commit)]
        {
            let mut step = self.git.command(name, arguments)?;
            step.command.current_dir(&self.worktree).env("GIT_WORK_TREE", &self.worktree);
            step.command.envs(identity());
            self.git.run(step, None)?;
        }
        Ok(())
    }
}

fn identity() -> [(&'static str, &'static str); 4] {
    [
        ("GIT_AUTHOR_NAME", NAME),
        ("GIT_AUTHOR_EMAIL", EMAIL),
        ("GIT_COMMITTER_NAME", NAME),
        ("GIT_COMMITTER_EMAIL", EMAIL),
    ]
}
