//! What has changed in a worktree since some commit, uncommitted work included.

use std::{fs, path::Path};

use anyhow::{Context, Result, anyhow};
use protocol::GitDirs;

use super::{
    git::{self, Git},
    repository::Repository,
};

/// A larger new file is data, and its lines are not read.
const LARGEST_FILE_READ: u64 = 1 << 20;

pub struct Diff {
    git: Git,
    /// The commit that it starts from. Absent before the first commit.
    pub base: Option<String>,
    tracked: Vec<String>,
    untracked: Vec<String>,
}

#[derive(Default)]
pub struct Lines {
    /// Each with its number in the file as it is now.
    pub added: Vec<(usize, String)>,
    pub removed: Vec<String>,
}

impl Diff {
    /// It starts where the head left `revision`, as a pull request does. That defaults to the
    /// default branch when the head is on another, and otherwise to the head itself.
    pub fn since(root: &Path, revision: Option<&str>) -> Result<Self> {
        let dirs = GitDirs::of(root).context("this is no git checkout; run it in one")?;
        let git = without_filters(Git::at(root));
        let fork_from = |revision: &str| -> Result<String> {
            Ok(git.text(&["merge-base", "--end-of-options", revision, "HEAD"])?.trim().to_owned())
        };
        let base = match revision {
            Some(revision) => Some(fork_from(revision).map_err(|_| {
                anyhow!(
                    "--base {revision:?} is no commit that shares history with HEAD; check the \
                     name, and in a shallow clone fetch more history"
                )
            })?),
            None => {
                let repository = Repository::open(git.clone(), dirs.clone())?;
                let other = repository
                    .default_branch
                    .as_ref()
                    .filter(|&name| Some(name) != dirs.branch().as_ref());
                // The last is the remote's, which a local branch may lag behind.
                let tip = other.and_then(|name| repository.references_of(name).last());
                tip.and_then(|(_, tip)| fork_from(tip).ok()).or(repository.head.clone())
            }
        };

        let mut others = vec!["ls-files", "-z", "--others", "--exclude-standard"];
        let mut tracked = Vec::new();
        match &base {
            // Unlike a list of names, this leaves out a file that was only touched.
            Some(base) => {
                let counted = git.text(&[
                    "diff-index",
                    "-z",
                    "--numstat",
                    "--ignore-submodules=dirty",
                    "--no-renames",
                    base,
                ])?;
                let paths = git::items(&counted).filter_map(|item| item.splitn(3, '\t').nth(2));
                tracked.extend(paths.map(str::to_owned));
            }
            None => others.push("--cached"),
        }
        let untracked = git::items(&git.text(&others)?).map(str::to_owned).collect();
        Ok(Self { git, base, tracked, untracked })
    }

    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.tracked.iter().chain(&self.untracked)
    }

    pub fn lines(&self, path: &str) -> Result<Lines> {
        let mut lines = Lines::default();
        let Some(base) =
            self.base.as_ref().filter(|_| self.tracked.iter().any(|known| known == path))
        else {
            let file = self.git.root.join(path);
            let is_readable =
                |found: fs::Metadata| found.is_file() && found.len() <= LARGEST_FILE_READ;
            if file.symlink_metadata().is_ok_and(is_readable) {
                let bytes = fs::read(&file).with_context(|| format!("cannot read {path}"))?;
                let text = protocol::encoding::decode_lossy(&bytes);
                lines.added = (1..).zip(text.lines().map(str::to_owned)).collect();
            }
            return Ok(lines);
        };
        let patch = self.git.text(&[
            "diff-index",
            "-p",
            "-U0",
            "--ignore-submodules=dirty",
            base,
            "--",
            path,
        ])?;
        let mut number = 0;
        for line in patch.lines().skip_while(|line| !line.starts_with("@@")) {
            if let Some(added) = line.strip_prefix('+') {
                lines.added.push((number, added.to_owned()));
                number += 1;
            } else if let Some(removed) = line.strip_prefix('-') {
                lines.removed.push(removed.to_owned());
            } else if let Some((_, range)) = line.split_once(" +") {
                // A hunk starts with `@@ -OLD,COUNT +NEW,COUNT @@`.
                let start = range.split([',', ' ']).next().and_then(|start| start.parse().ok());
                number = start.unwrap_or(number);
            }
        }
        Ok(lines)
    }
}

/// Git would pass a changed file through the programs that the repository names as filters.
fn without_filters(mut git: Git) -> Git {
    let keys = git.text(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."]);
    let keys = keys.unwrap_or_default();
    for (filter, _) in git::items(&keys).filter_map(|key| key.rsplit_once('.')) {
        let settings = [("clean", ""), ("process", ""), ("required", "false")];
        git.overrides.extend(settings.map(|(key, value)| (format!("{filter}.{key}"), value)));
    }
    git
}
