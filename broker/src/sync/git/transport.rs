//! The git commands that contact the remote. They print their progress, so that a slow transfer
//! is not taken for a stalled one.

use std::{io, path::Path};

use anyhow::Result;

use super::{
    command::{Git, Invocation, NO_LARGE_DELTAS, Oid},
    failure::Failure,
};
use crate::process::Ending;

/// Git's meter stops once ssh or curl has buffered the end of an upload, which can be megabytes.
/// So a push that has begun may be silent this many times longer than other commands.
const UPLOAD_PATIENCE: u32 = 10;

pub enum Pushed {
    Accepted,
    /// Another machine was first, or the remote's rules forbid it.
    Rejected(Failure),
}

impl Git {
    /// The tip of one of the remote's branches, without fetching it.
    pub fn peek(&self, branch: &str) -> Result<Option<Oid>> {
        let mut listed = self.branches(branch)?.into_iter();
        Ok(listed.find(|(name, _)| name == branch).map(|(_, tip)| tip))
    }

    /// The remote's branches that match `pattern`, with their tips.
    pub fn branches(&self, pattern: &str) -> Result<Vec<(String, Oid)>> {
        let list = self.remote_command("ls-remote", &[], &format!("refs/heads/{pattern}"))?;
        let listing = io::read_to_string(self.run(list, None)?)?;
        let refs = listing.lines().filter_map(|line| line.split_once("\trefs/heads/"));
        Ok(refs.map(|(tip, name)| (name.to_owned(), Oid(tip.into()))).collect())
    }

    /// Fetches our branch, without the history from before the first fetch.
    pub fn fetch_latest(&self) -> Result<Option<Oid>> {
        let has_fetched = self.repository.join("shallow").exists();
        self.fetch(&self.branch, if has_fetched { &[] } else { &["--depth=1"] })
    }

    /// Fetches a branch and gives its tip, or nothing when the remote has no such branch.
    pub fn fetch(&self, branch: &str, options: &[&str]) -> Result<Option<Oid>> {
        let mut options = [&["--progress", "--no-tags", "--no-prune"], options].concat();
        // For a remote in a folder we run the sending side too, which inherits no setting.
        let sender = format!("--upload-pack=git -c {NO_LARGE_DELTAS} upload-pack");
        if self.remote.is_path() && Path::new(&self.remote.argument()).is_dir() {
            options.push(&sender);
        }
        let refspec = format!("+refs/heads/{branch}:refs/fetched");
        let finished = self.finish(self.remote_command("fetch", &options, &refspec)?, None)?;
        if finished.stderr.to_lowercase().contains("couldn't find remote ref") {
            return Ok(None);
        }
        self.check("fetch", finished)?;
        self.oid(self.command("rev-parse", &["--verify", "refs/fetched"])?).map(Some)
    }

    /// Moves the remote's branch to `commit`, provided that it still stands at `expected`.
    pub fn push(&self, commit: &Oid, expected: Option<&Oid>) -> Result<Pushed> {
        let branch = format!("refs/heads/{}", self.branch);
        let lease = format!("--force-with-lease={branch}:{}", expected.map_or("", |oid| &oid.0));
        let verify = if self.settings.hooks { "--verify" } else { "--no-verify" };
        let refspec = format!("{}:{branch}", commit.0);
        let mut push =
            self.remote_command("push", &["--porcelain", "--progress", verify, &lease], &refspec)?;
        push.silence.after_output = push.silence.after_output.saturating_mul(UPLOAD_PATIENCE);
        let mut finished = self.finish(push, None)?;
        let report = io::read_to_string(&mut finished.stdout).unwrap_or_default();
        if let Some(rejection) = report.lines().find(|line| line.starts_with('!')) {
            let reason = rejection.rsplit('\t').next().unwrap_or_default();
            let said = format!("{reason}\n{}", finished.stderr);
            return Ok(Pushed::Rejected(Failure::refused(&said, &self.remote, &self.branch)));
        }
        if finished.ending != Ending::Succeeded {
            return Err(Failure::of_push(&finished.stderr, &self.remote).into());
        }
        Ok(Pushed::Accepted)
    }

    fn remote_command(
        &self,
        name: &'static str,
        options: &[&str],
        refspec: &str,
    ) -> Result<Invocation> {
        let mut invocation = self.command(name, options)?;
        invocation.command.arg("--").arg(self.remote.argument()).arg(refspec);
        Ok(invocation)
    }
}
