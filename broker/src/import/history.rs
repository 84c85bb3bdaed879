//! The versions of `context.json` in the old server's git repository, which is only read.
//!
//! After a conflict the branches hold records that the file lacks, and after the server took an
//! unreadable file for an empty one, only an earlier commit does. There is a commit for each write,
//! so only two sorts are read: those that a ref names, and those after which the file shrank.

use std::{
    io::{Seek, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use foldhash::{HashMap, HashSet};

use super::{collector::Collector, context, file::check_size, json};

pub struct Repository(PathBuf);

impl Repository {
    /// The repository that `directory` is, or whose work tree it is. The old server made its own
    /// there, so one further up is somebody else's.
    pub fn at(directory: &Path) -> Option<Self> {
        let is_bare = directory.join("HEAD").is_file() && directory.join("objects").is_dir();
        let git = if is_bare { directory.to_owned() } else { directory.join(".git") };
        git.exists().then_some(Self(git))
    }

    pub fn holds(&self, file: &str) -> bool {
        let commit = self.git(&["rev-list", "--all", "--max-count=1", "--", file], "");
        commit.is_ok_and(|commit| !commit.is_empty())
    }

    /// Adds what `collector` lacks of the records in earlier versions of `file`.
    pub fn read(&self, file: &str, collector: &mut Collector) {
        let before = collector.records.len();
        if let Err(cause) = self.read_versions(file, collector) {
            collector.note(
                "",
                format_args!("its git history, which may hold more, was not read: {cause:#}"),
            );
        }
        let recovered = collector.records.len() - before;
        if recovered > 0 {
            let entries = protocol::text::count(recovered, "entry", "entries");
            collector.note("", format_args!("{entries} that it lacks came from its git history"));
        }
    }

    fn read_versions(&self, file: &str, collector: &mut Collector) -> anyhow::Result<()> {
        for (commit, size) in self.commits_to_read(file)? {
            let place = format!("commit {commit:.10}");
            if let Err(too_large) = check_size(size) {
                collector.leave_out(place, too_large);
                continue;
            }
            let bytes = self.git(&["cat-file", "blob", &format!("{commit}:{file}")], "")?;
            let mut version = Collector::default();
            let outcome = json::read_bytes(&bytes, &mut version, context::read);
            // A damaged commit cannot be mended, and its neighbours hold the same records.
            let damage = version.problems.iter().find(|problem| problem.left_out);
            let damage = damage.map(|problem| problem.cause.clone());
            if let Some(cause) = outcome.err().map(|cause| cause.to_string()).or(damage) {
                collector.note(place, cause);
            }
            collector.absorb(version);
        }
        Ok(())
    }

    /// Each with the file's size in it.
    fn commits_to_read(&self, file: &str) -> anyhow::Result<Vec<(String, u64)>> {
        let graph = self.text(&["rev-list", "--all", "--parents"], "")?;
        // Each is a commit, and then its parents.
        let families: Vec<Vec<&str>> =
            graph.lines().map(|line| line.split(' ').collect()).collect();
        let asked: String =
            families.iter().map(|family| format!("{}:{file}\n", family[0])).collect();
        let sizes = self.text(&["cat-file", "--batch-check=%(objectsize)"], &asked)?;
        let sizes = sizes.lines().map(|size| size.parse().unwrap_or(0));
        let sizes: HashMap<&str, u64> =
            families.iter().map(|family| family[0]).zip(sizes).collect();
        let size = |commit: &str| sizes.get(commit).copied().unwrap_or(0);

        let tips = self.text(&["rev-list", "--all", "--no-walk"], "")?;
        let before_shrinking = families.iter().flat_map(|family| {
            family[1..].iter().copied().filter(|parent| size(parent) > size(family[0]))
        });
        let mut seen = HashSet::default();
        let commits = tips
            .lines()
            .chain(before_shrinking)
            .filter(|commit| size(commit) > 0 && seen.insert(*commit));
        Ok(commits.map(|commit| (commit.to_owned(), size(commit))).collect())
    }

    fn text(&self, arguments: &[&str], input: &str) -> anyhow::Result<String> {
        Ok(String::from_utf8(self.git(arguments, input)?)?)
    }

    fn git(&self, arguments: &[&str], input: &str) -> anyhow::Result<Vec<u8>> {
        // From a file, so that git and we never wait on each other's pipes.
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        let mut git = crate::process::git(&[]);
        // A partial clone would otherwise fetch what it lacks.
        git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        git.env("GIT_DIR", &self.0).args(arguments).stdin(stdin);
        let output = git.output().context("cannot run git")?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(output.stdout)
    }
}
