//! Creates and deletes the bare repository that caches the remote.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

pub const BRANCH: &str = "thinking-partner";

const SHA_1: &str = "repositoryformatversion = 0\n";
const SHA_256: &str = "repositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n";

/// Deletes a repository of ours, which is the one sure way to destroy an object in it.
pub fn discard(repository: &Path) -> Result<()> {
    match fs::remove_dir_all(repository) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot delete {}", repository.display())),
    }
}

/// Writes the files itself, because `git init` would bring in the user's templates and defaults.
pub fn create(repository: &Path) -> Result<()> {
    let head = repository.join("HEAD");
    if head.exists() {
        return Ok(());
    }
    // The parent is not created: a data directory that the user removed must stay removed.
    discard(repository)?;
    for directory in ["", "objects", "refs"] {
        fs::create_dir(repository.join(directory))?;
    }
    let format = if is_sha_256(repository) { SHA_256 } else { SHA_1 };
    fs::write(repository.join("config"), format!("[core]\nbare = true\n{format}"))?;
    Ok(fs::write(head, format!("ref: refs/heads/{BRANCH}\n"))?)
}

pub fn switch_hash(repository: &Path) -> io::Result<()> {
    let marker = sha_256_marker(repository);
    if marker.exists() { fs::remove_file(marker) } else { fs::write(marker, "") }
}

/// A repository inside another is of the same remote.
fn is_sha_256(repository: &Path) -> bool {
    repository.ancestors().take(2).any(|repository| sha_256_marker(repository).exists())
}

/// It stands beside the repository, which is often discarded.
fn sha_256_marker(repository: &Path) -> PathBuf {
    repository.with_extension("sha256")
}
