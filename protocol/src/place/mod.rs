//! What a directory says about its project. Nothing is written into a repository, and git is run
//! only for what its files do not plainly say.

mod config;
mod files;
mod git;
mod git_dirs;
mod ssh;

use std::{
    fs,
    io::{self, Read},
    path::Path,
};

use serde::{Deserialize, Serialize};

use crate::{
    encoding,
    home::{expand_tilde, user_home},
    os,
    paths::with_slashes,
    remote,
};
pub use git_dirs::{GitDirs, is_object_name, is_same_stamp, stamp_without_inode};

/// A reflog line starts with the old and the new commit, each of up to 64 digits.
const REFLOG_START_BYTES: usize = 132;
/// An error quotes no more of a path than a person would read.
const QUOTED_PATH_BYTES: usize = 200;

/// A repository, or a directory outside any.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The main worktree, or the plain directory.
    pub path: String,
    /// The worktree that the client is in, which paths in entries are relative to.
    pub root: String,
    /// Where the client is, relative to `root`.
    pub within: String,
    pub checkout: Option<Checkout>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkout {
    /// Normalised, as in `github.com/owner/name`.
    pub remote: Option<String>,
    /// Where `remote` leads after `url.insteadOf` and ssh's aliases, if that is elsewhere.
    pub resolved_remote: Option<String>,
    /// When the git directory was created, and its inode. It moves with the checkout, and a later
    /// checkout at the same path has another.
    pub stamp: String,
    pub first_commit: Option<String>,
    pub branch: Option<String>,
}

/// A project as a call or a setting names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ProjectRef {
    Name(String),
    Place(Place),
    /// `*`: every project.
    All,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "`project` is the path {path:?}, which cannot be opened ({cause}). Give a directory on this \
     machine, or the project's name."
)]
pub struct UnreadablePath {
    path: String,
    cause: io::Error,
}

impl Place {
    /// The project at `directory`. The root, the home directory and system directories are none.
    pub fn of(directory: &Path) -> Option<Self> {
        let directory = dunce::canonicalize(directory).ok()?;
        let home = user_home().and_then(|home| dunce::canonicalize(home).ok());
        let is_nowhere = |path: &Path| path.parent().is_none() || Some(path) == home.as_deref();

        // A dotfiles repository in the home directory must not swallow everything below it.
        let mut roots = directory.ancestors().take_while(|path| !is_nowhere(path));
        if let Some(place) = roots.find_map(|root| Self::repository(root, &directory)) {
            return Some(place);
        }
        let is_system = os::is_system_directory(&directory, home.as_deref());
        (!is_nowhere(&directory) && !is_system).then(|| Self {
            path: with_slashes(&directory),
            root: with_slashes(&directory),
            within: String::new(),
            checkout: None,
        })
    }

    fn repository(root: &Path, directory: &Path) -> Option<Self> {
        let dirs = GitDirs::of(root)?;
        let git = &dirs.shared;
        let main = if *git == dirs.own {
            root
        } else if git.ends_with(".git") {
            git.parent()?
        } else {
            // A worktree of a bare repository.
            git
        };
        let url = config::remote_url(&dirs.own, git);
        let remote = url.as_ref().and_then(|url| remote::normalise(&url.written, main, |_| None));
        let resolved = url.and_then(|url| remote::normalise(&url.rewritten, main, ssh::host_name));
        let checkout = Checkout {
            resolved_remote: resolved.filter(|resolved| Some(resolved) != remote.as_ref()),
            remote,
            stamp: dirs.stamp()?,
            first_commit: first_commit(git),
            branch: dirs.branch(),
        };
        Some(Self {
            path: with_slashes(main),
            root: with_slashes(root),
            within: with_slashes(directory.strip_prefix(root).ok()?),
            checkout: Some(checkout),
        })
    }

    /// The repository's name, or the directory's.
    pub fn name(&self) -> &str {
        let remote = self.checkout.as_ref().and_then(|checkout| checkout.remote.as_ref());
        let last = remote.unwrap_or(&self.path).rsplit('/').next().unwrap_or_default();
        last.strip_suffix(".git").unwrap_or(last)
    }
}

impl ProjectRef {
    /// Reads a name or a path. A path that is no project, such as the home directory, gives `None`.
    pub fn parse(text: &str) -> Result<Option<Self>, UnreadablePath> {
        let text = text.trim();
        // An editor passes a variable on unexpanded when it has no folder open.
        if text.is_empty() || text.starts_with("${") {
            return Ok(None);
        }
        if text == "*" {
            return Ok(Some(Self::All));
        }
        let path = expand_tilde(Path::new(text));
        let is_path = path.has_root()
            || path.starts_with(".")
            || path.starts_with("..")
            || (text.contains(['/', '\\']) && path.is_dir());
        if !is_path {
            return Ok(Some(Self::Name(text.to_owned())));
        }
        match path.metadata() {
            Ok(found) if found.is_dir() => Ok(Place::of(&path).map(Self::Place)),
            Ok(_) => Ok(path.parent().and_then(Place::of).map(Self::Place)),
            Err(cause) => Err(UnreadablePath {
                path: crate::text::clip(text, QUOTED_PATH_BYTES).into_owned(),
                cause,
            }),
        }
    }
}

fn first_commit(git: &Path) -> Option<String> {
    let mut start = [0; REFLOG_START_BYTES];
    let length = fs::File::open(git.join("logs/HEAD")).ok()?.read(&mut start).ok()?;
    encoding::decode_lossy(&start[..length]).split(' ').nth(1).map(str::to_owned)
}
