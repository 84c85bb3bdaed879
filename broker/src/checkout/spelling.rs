//! Finds the file that a path means, however it is spelt, and the worktrees that hold it.

use std::path::{Path, PathBuf};

use protocol::{GitDirs, Place, expand_tilde, user_home};

use crate::memory::paths;

/// A path that this machine could place.
pub struct Located {
    /// Absolute, with links resolved.
    path: PathBuf,
    /// The rest of a glob, after its last plain directory.
    pattern: String,
    /// The root of the innermost worktree that holds it.
    pub worktree: Option<PathBuf>,
}

impl Located {
    /// A relative path is looked for from the worktree's root, and then from the client's directory.
    /// `None` when it is relative and there is nothing for it to be relative to.
    pub fn find(given: &str, place: Option<&Place>) -> Option<Self> {
        let tidy = paths::normalise(given, place)?;
        let (plain, pattern) = paths::split_glob(&tidy);
        let mut path = expand_tilde(Path::new(plain));
        if !path.is_absolute() {
            // Such a path is from another system.
            let place = place.filter(|_| !paths::is_absolute(plain))?;
            let (root, here) = (Path::new(&place.root), Path::new(&place.root).join(&place.within));
            let is_here = !plain.is_empty()
                && !place.within.is_empty()
                && !root.join(plain).exists()
                && here.join(plain).exists();
            path = if is_here { here.join(plain) } else { root.join(plain) };
        }
        // A link to a file is a file of its own, so only directories are resolved.
        let resolve = |known: &Path| {
            let resolved = known.is_dir().then(|| dunce::canonicalize(known))?.ok()?;
            Some(resolved.join(path.strip_prefix(known).ok()?))
        };
        let path = path.ancestors().find_map(resolve)?;
        // The caller's own needs no reading, and counts even after it was deleted.
        let own =
            place.filter(|place| place.checkout.is_some()).map(|place| Path::new(&place.root));
        let worktree = path.ancestors().find(|&root| Some(root) == own || is_worktree(root));
        let worktree = worktree.map(PathBuf::from);
        Some(Self { path, pattern: pattern.to_owned(), worktree })
    }

    /// The roots of the worktrees that hold it, the innermost first.
    pub fn worktrees(&self) -> impl Iterator<Item = &Path> {
        let innermost = self.worktree.as_deref().into_iter();
        let above = innermost.clone().flat_map(|root| root.ancestors().skip(1));
        innermost.chain(above.filter(|root| is_worktree(root)))
    }

    /// As entries store it. `None` when it is outside `root`, or is `root` itself.
    pub fn relative_to(&self, root: &Path) -> Option<String> {
        let inside = self.path.strip_prefix(root).ok()?.to_string_lossy();
        paths::normalise(format!("{inside}{}", self.pattern).trim_start_matches('/'), None)
    }
}

/// A dotfiles repository in the home directory is no project.
fn is_worktree(root: &Path) -> bool {
    GitDirs::of(root).is_some() && root.parent().is_some() && user_home().as_deref() != Some(root)
}

/// `given` as an entry of the repository at `place` stores it, whichever of its worktrees it is in.
/// `located` is where it was found.
pub fn stored_form(
    given: &str,
    located: Option<&Located>,
    place: Option<&Place>,
) -> Option<String> {
    let resolved = || {
        let (located, root) = (located?, Path::new(&place?.root));
        let shared = |root: &Path| GitDirs::of(root).map(|dirs| dirs.shared);
        let own =
            located.worktrees().find(|&holder| holder == root || shared(holder) == shared(root));
        located.relative_to(own.unwrap_or(root))
    };
    resolved().or_else(|| paths::normalise(given, place))
}

/// The folder of the package that the client is in, when the repository has several.
pub fn package(place: &Place) -> Option<String> {
    const MANIFESTS: [&str; 8] = [
        "Cargo.toml",
        "package.json",
        "pyproject.toml",
        "go.mod",
        "pom.xml",
        "build.gradle",
        "build.gradle.kts",
        "mix.exs",
    ];
    if place.within.is_empty() {
        return None;
    }
    let has_manifest = |folder: &&str| {
        MANIFESTS.iter().any(|name| Path::new(&place.root).join(folder).join(name).exists())
    };
    Some(paths::directories(&place.within).find(has_manifest).unwrap_or(&place.within).to_owned())
}
