//! One look at a worktree. While no reference changes and no file goes missing, it runs no git.

use std::{fs, path::Path};

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use protocol::GitDirs;

use super::{
    branches::Reader,
    cache::Cache,
    repository::USUAL_DEFAULTS,
    session::{Absence, Session},
};
use crate::memory::{
    code::{Observation, Subject},
    paths,
};

/// A look asks the disk for each entry's files, which for this many takes about two milliseconds.
const MANY_SUBJECTS: usize = 1000;
/// While a deletion is not committed a look lists the worktree, which is slow with this many files.
const MANY_FILES: usize = 10_000;

/// What earlier looks at one worktree have learned.
#[derive(Default)]
pub struct Looker {
    session: Option<Session>,
}

impl Looker {
    pub fn look(
        &mut self,
        root: &Path,
        device: &str,
        subjects: &[Subject],
        cache: &mut Cache,
    ) -> Result<Observation> {
        let Some(dirs) = GitDirs::of(root) else { return Ok(Observation::default()) };
        let reader = Reader { branch: reader_branch(&dirs), device: device.to_owned() };
        let on_branches: Vec<&Subject> =
            subjects.iter().filter(|subject| may_be_unmerged(subject, &reader)).collect();
        let (mut absent, directories) = look_up_paths(root, subjects);
        // The usual case needs no git.
        if on_branches.is_empty() && absent.is_empty() && directories.is_empty() {
            return Ok(Observation::default());
        }

        let session = Session::resume(self.session.take(), root, dirs, reader)?;
        let session = self.session.insert(session);
        for stored in directories {
            if session.is_untracked(paths::split_glob(stored).0) {
                absent.insert(stored, Absence::FromHead);
            }
        }
        let with_missing: Vec<&Subject> = subjects
            .iter()
            .filter(|subject| subject.entry.files.iter().any(|path| absent.contains_key(&**path)))
            .collect();
        session.load_commits(&on_branches, &with_missing, cache)?;
        // Branches come first, because files are followed through those that were squashed.
        let branches = session.branch_states(&on_branches, cache);
        Ok(Observation { branches, files: session.files(&with_missing, &absent, cache) })
    }

    /// Whether a look takes long even when git has changed nothing.
    pub fn is_slow(&self, subjects: &[Subject]) -> bool {
        subjects.len() > MANY_SUBJECTS
            || self.session.as_ref().is_some_and(|session| session.files_listed() > MANY_FILES)
    }
}

/// In a rebase the head is detached, and the reader is still on the branch that is being rebased.
pub fn reader_branch(dirs: &GitDirs) -> Option<String> {
    let rebased = |folder: &str| {
        let reference = fs::read_to_string(dirs.own.join(folder).join("head-name")).ok()?;
        reference.trim().strip_prefix("refs/heads/").map(str::to_owned)
    };
    dirs.branch().or_else(|| rebased("rebase-merge")).or_else(|| rebased("rebase-apply"))
}

/// The reader's own branch counts too, so that its tip is remembered before it is deleted.
fn may_be_unmerged(subject: &Subject, reader: &Reader) -> bool {
    let branch = &subject.entry.author.branch;
    let is_on_default =
        USUAL_DEFAULTS.contains(&branch.as_str()) && Some(branch) == reader.branch.as_ref();
    !branch.is_empty() && !is_on_default
}

/// The subjects' paths that are not on disk, and those that are directories. One that leads out of
/// the worktree is never looked up.
fn look_up_paths<'a>(
    root: &Path,
    subjects: &'a [Subject],
) -> (HashMap<&'a str, Absence>, Vec<&'a str>) {
    let stored = subjects.iter().flat_map(|subject| &subject.entry.files);
    let (mut absent, mut directories) = (HashMap::default(), Vec::new());
    for stored in stored.map(String::as_str).collect::<HashSet<_>>() {
        let (path, _) = paths::split_glob(stored);
        if !paths::is_inside(path) {
            continue;
        }
        match root.join(path).symlink_metadata() {
            Ok(found) if found.is_dir() => directories.push(stored),
            Ok(_) => {}
            Err(_) => drop(absent.insert(stored, Absence::FromDisk)),
        }
    }
    (absent, directories)
}
