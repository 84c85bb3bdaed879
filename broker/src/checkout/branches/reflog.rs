//! What this clone's reflogs remember of branches, deleted ones too.

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::HashMap;

use crate::checkout::git::Git;

const MOST_LINES: &str = "--max-count=50000";

#[derive(Default)]
pub struct Reflog {
    pub branches: HashMap<String, BranchLog>,
    /// From a branch's old name to its next.
    renames: HashMap<String, String>,
}

/// Times are in seconds since 1970.
#[derive(Default)]
pub struct BranchLog {
    /// The commits that were made on it.
    pub commits: Vec<String>,
    /// Each time that a worktree left it, with where it then stood. Oldest first.
    pub left: Vec<(i64, String)>,
    /// Known only while it exists.
    pub created: Option<i64>,
}

struct Line<'a> {
    commit: &'a str,
    time: i64,
    message: &'a str,
}

impl Reflog {
    pub fn load(git: &Git) -> Result<Self> {
        let listed = git.text(&[
            "log",
            "--walk-reflogs",
            "--date=unix",
            "--format=%H %gD %gs",
            MOST_LINES,
            "--exclude=refs/tags/*",
            "--exclude=refs/remotes/*",
            "--all",
        ])?;
        let mut by_reference = BTreeMap::<&str, Vec<Line>>::new();
        for (reference, line) in listed.lines().rev().filter_map(parse) {
            by_reference.entry(reference).or_default().push(line);
        }
        let mut reflog = Self::default();
        for (reference, lines) in by_reference {
            match reference.strip_prefix("refs/heads/") {
                Some(branch) => reflog.read_branch(branch, &lines),
                None if reference.ends_with("HEAD") => reflog.read_head(&lines),
                None => {}
            }
        }
        reflog.branches.values_mut().for_each(|log| log.left.sort_by_key(|&(time, _)| time));
        Ok(reflog)
    }

    /// The name that a branch has now, or had last.
    pub fn latest_name<'a>(&'a self, branch: &'a str) -> &'a str {
        // A name can be taken again, so the renames may form a circle.
        let names =
            std::iter::successors(Some(branch), |&name| self.renames.get(name).map(String::as_str));
        names.take(self.renames.len() + 1).last().unwrap_or(branch)
    }

    fn read_branch(&mut self, branch: &str, lines: &[Line]) {
        self.renames.extend(lines.iter().filter_map(Line::rename));
        let log = self.branches.entry(branch.to_owned()).or_default();
        let creation = lines.first().filter(|line| line.message.starts_with("branch: Created"));
        log.created = creation.map(|line| line.time);
        log.commits.extend(
            lines.iter().filter(|line| line.is_commit()).map(|line| line.commit.to_owned()),
        );
    }

    /// Only the line that leaves a branch is sure to name it.
    fn read_head(&mut self, lines: &[Line]) {
        self.renames.extend(lines.iter().filter_map(Line::rename));
        let mut commits = Vec::new();
        for (before, line) in lines.iter().zip(&lines[1..]) {
            if line.is_commit() {
                commits.push(line.commit.to_owned());
            }
            let moved = line.message.strip_prefix("checkout: moving from ");
            if let Some((left, _)) = moved.and_then(|moved| moved.split_once(" to ")) {
                let log = self.branches.entry(left.to_owned()).or_default();
                log.commits.append(&mut commits);
                log.left.push((line.time, before.commit.to_owned()));
            }
        }
    }
}

impl Line<'_> {
    fn is_commit(&self) -> bool {
        ["commit", "cherry-pick", "revert"].iter().any(|start| self.message.starts_with(start))
    }

    fn rename(&self) -> Option<(String, String)> {
        let names = self.message.strip_prefix("Branch: renamed refs/heads/")?;
        let (old, new) = names.split_once(" to refs/heads/")?;
        Some((old.to_owned(), new.to_owned()))
    }
}

/// Reads `COMMIT REFERENCE@{TIME} MESSAGE`.
fn parse(line: &str) -> Option<(&str, Line<'_>)> {
    let (commit, rest) = line.split_once(' ')?;
    let (reference, rest) = rest.split_once("@{")?;
    let (time, message) = rest.split_once('}')?;
    Some((reference, Line { commit, time: time.parse().ok()?, message: message.trim_start() }))
}
