//! Where a worktree keeps its git data, and what can be read there without running git.

use std::{
    fs,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use super::{files::read, git};
use crate::os;

/// What `HEAD` names when the references are in a reftable.
const REFTABLE_STUB: &str = "refs/heads/.invalid";

#[derive(Clone, Debug, PartialEq)]
pub struct GitDirs {
    /// This worktree's `HEAD` and index are here.
    pub own: PathBuf,
    /// What all worktrees share. It is `own` in the main one.
    pub shared: PathBuf,
    head: String,
}

impl GitDirs {
    /// `None` unless `root` is the top of a worktree.
    pub fn of(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        // In a linked worktree or a submodule, `.git` is a file that points to the real one.
        let own = if dot_git.metadata().ok()?.is_dir() {
            dot_git
        } else {
            follow(root, read(&dot_git)?.strip_prefix("gitdir:")?)?
        };
        let head = read(&own.join("HEAD"))?.trim().to_owned();
        let shared = read(&own.join("commondir")).and_then(|path| follow(&own, &path));
        Some(Self { shared: shared.unwrap_or_else(|| own.clone()), own, head })
    }

    /// Absent when the head is detached.
    pub fn branch(&self) -> Option<String> {
        match self.head.strip_prefix("ref: ")? {
            REFTABLE_STUB => git::branch(&self.own),
            reference => reference.strip_prefix("refs/heads/").map(str::to_owned),
        }
    }

    /// Absent before the first commit.
    pub fn head_commit(&self) -> Option<String> {
        let commit = match self.head.strip_prefix("ref: ") {
            None => self.head.clone(),
            Some(reference) => match read(&self.shared.join(reference)) {
                Some(loose) => loose.trim().to_owned(),
                // It is packed, or in a reftable.
                None => self.packed(reference).or_else(|| git::head_commit(&self.own))?,
            },
        };
        is_object_name(&commit).then_some(commit)
    }

    fn packed(&self, reference: &str) -> Option<String> {
        let packed = read(&self.shared.join("packed-refs"))?;
        let mut references = packed.lines().filter_map(|line| line.split_once(' '));
        references.find(|&(_, name)| name == reference).map(|(commit, _)| commit.to_owned())
    }

    /// When the repository was created, and its inode. It moves with the checkout, and a later
    /// checkout at the same path has another.
    pub fn stamp(&self) -> Option<String> {
        let metadata = fs::metadata(&self.shared).ok()?;
        // Without birth times, `description` stands in: git writes it once, at creation.
        let description = || self.shared.join("description").metadata()?.modified();
        let born = metadata.created().or_else(|_| description()).ok();
        let born = born.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        Some(format!("{}-{}", born.as_nanos(), os::inode(&self.shared).unwrap_or_default()))
    }
}

/// Whether two stamps are of one checkout, whichever release took them.
pub fn is_same_stamp(one: &str, other: &str) -> bool {
    let is_earlier_form = |old: &str, new| old.ends_with("-0") && old == stamp_without_inode(new);
    one == other || is_earlier_form(one, other) || is_earlier_form(other, one)
}

/// The stamp that release 1 gave the same checkout on Windows, where it knew no inode.
pub fn stamp_without_inode(stamp: &str) -> String {
    format!("{}-0", stamp.split_once('-').map_or(stamp, |(born, _)| born))
}

/// Whether `text` is a whole SHA-1 or SHA-256 name, which git cannot take for anything else.
pub fn is_object_name(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn follow(from: &Path, pointer: &str) -> Option<PathBuf> {
    dunce::canonicalize(from.join(pointer.trim())).ok()
}
