//! Creates and deletes the bare repository that caches the remote.

use std::{fs, io, path::Path};

use anyhow::{Context, Result};

pub const BRANCH: &str = "thinking-partner";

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
    fs::write(repository.join("config"), "[core]\nrepositoryformatversion = 0\nbare = true\n")?;
    Ok(fs::write(head, format!("ref: refs/heads/{BRANCH}\n"))?)
}
