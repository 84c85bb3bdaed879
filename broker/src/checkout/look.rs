//! One look at a worktree. While no reference changes and no file goes missing, it runs no git.

use std::{fs, path::Path, sync::Arc};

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
    catalog::Row,
    code::Observation,
    paths,
    subjects::{OnBranch, Subject, Tie},
};

/// A look at this many paths and entries takes about two milliseconds.
const MANY_SUBJECTS: usize = 1000;
/// While a deletion is not committed a look lists the worktree, which is slow with this many files.
const MANY_FILES: usize = 10_000;

/// The entries to look for, which the look asks about as it goes.
pub trait Subjects: Send {
    /// The paths or the branches that entries name.
    fn names(&self, tie: Tie) -> Vec<String>;
    /// The entries that name a path or a branch which `is_wanted`.
    fn naming(&self, tie: Tie, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Arc<Row>>;
}

/// What earlier looks at one worktree have learned.
#[derive(Default)]
pub struct Looker {
    session: Option<Session>,
    /// How many paths and entries the last look went through.
    examined: usize,
}

impl Looker {
    pub fn look(
        &mut self,
        root: &Path,
        device: &str,
        subjects: &dyn Subjects,
        cache: &mut Cache,
    ) -> Result<Observation> {
        let Some(dirs) = GitDirs::of(root) else { return Ok(Observation::default()) };
        let reader = Reader { branch: reader_branch(&dirs), device: device.to_owned() };
        let (stored_paths, mut branches) = (subjects.names(Tie::Path), subjects.names(Tie::Branch));
        self.examined = stored_paths.len();
        branches.retain(|branch| may_be_unmerged(branch, &reader));
        let (mut absent, directories) = look_up_paths(root, &stored_paths);
        // The usual case needs no git.
        if branches.is_empty() && absent.is_empty() && directories.is_empty() {
            return Ok(Observation::default());
        }

        let session = Session::resume(self.session.take(), root, dirs, reader)?;
        let session = self.session.insert(session);
        for stored in directories {
            if session.is_untracked(paths::split_glob(stored).0) {
                absent.insert(stored, Absence::FromHead);
            }
        }
        let on_side_branch = branches.iter().filter(|branch| !session.is_default(branch));
        let side_branches: HashSet<&str> = on_side_branch.map(String::as_str).collect();
        let is_side_branch = |branch: &str| side_branches.contains(branch);
        let on_branches = OnBranch::of_each(&subjects.naming(Tie::Branch, &is_side_branch));
        let is_absent = |path: &str| absent.contains_key(path);
        let with_missing = Subject::of_each(&subjects.naming(Tie::Path, &is_absent));
        self.examined += on_branches.len() + with_missing.len();
        session.load_commits(&on_branches, &with_missing, cache)?;
        // Branches come first, because files are followed through those that were squashed.
        let branches = session.branch_states(&on_branches, cache);
        Ok(Observation { branches, files: session.files(&with_missing, &absent, cache) })
    }

    /// Whether a look takes long even when git has changed nothing.
    pub fn is_slow(&self) -> bool {
        self.examined > MANY_SUBJECTS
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
fn may_be_unmerged(branch: &str, reader: &Reader) -> bool {
    !(USUAL_DEFAULTS.contains(&branch) && Some(branch) == reader.branch.as_deref())
}

/// The paths that are not on disk, and those that are directories. One that leads out of
/// the worktree is never looked up.
fn look_up_paths<'a>(
    root: &Path,
    stored: &'a [String],
) -> (HashMap<&'a str, Absence>, Vec<&'a str>) {
    let (mut absent, mut directories) = (HashMap::default(), Vec::new());
    for stored in stored.iter().map(String::as_str) {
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
