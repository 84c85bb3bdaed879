//! The data directory. Its place follows from the home directory or one variable and nothing else,
//! because clients pass on different environments and must still meet at one store.

use std::{
    io,
    path::{Path, PathBuf},
};

use crate::private_dir::make_private_dir;

pub const HOME_VARIABLE: &str = "THINKING_PARTNER_HOME";

#[derive(Clone, Debug, PartialEq)]
pub struct Home(PathBuf);

#[derive(Debug, thiserror::Error)]
pub enum HomeError {
    #[error("no home directory was found; set {HOME_VARIABLE} to a directory for the memory")]
    Missing,
    #[error(
        "cannot use {path} for the memory: {cause}; make it a directory that you own and can \
         write, or set {HOME_VARIABLE} to another"
    )]
    Unusable { path: PathBuf, cause: io::Error },
    #[error(
        "{HOME_VARIABLE} is {value:?}, in which {part:?} was not expanded, so the memory would go \
         into a folder of that very name; write the path in full, or start it with `~/`"
    )]
    Unexpanded { value: PathBuf, part: String },
}

impl Home {
    /// Creates nothing.
    pub fn locate() -> Result<Self, HomeError> {
        let chosen = std::env::var_os(HOME_VARIABLE).filter(|value| !value.is_empty());
        let path = match chosen {
            Some(value) => chosen_path(Path::new(&value))?,
            None => user_home().ok_or(HomeError::Missing)?.join(".thinking-partner"),
        };
        Ok(Self::at(&path))
    }

    pub fn at(path: &Path) -> Self {
        Self(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
    }

    /// Creates the directory if need be, and closes it to other users.
    pub fn prepare(&self) -> Result<(), HomeError> {
        make_private_dir(&self.0)
            .map_err(|cause| HomeError::Unusable { path: self.0.clone(), cause })
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn store(&self) -> PathBuf {
        self.0.join("store.redb")
    }

    pub fn settings(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    /// The entries' vectors: a cache, which is never synced.
    pub fn vectors(&self) -> PathBuf {
        self.0.join("vectors.cache")
    }

    pub fn log(&self) -> PathBuf {
        self.0.join("broker.log")
    }

    /// Where `broker view` writes when no file is named.
    pub fn page(&self) -> PathBuf {
        self.0.join("view.html")
    }

    /// Locked by the broker for its whole life.
    pub fn lock(&self) -> PathBuf {
        self.0.join("broker.lock")
    }

    /// The process id of whoever holds the lock. Stale when nobody does.
    pub fn pid(&self) -> PathBuf {
        self.0.join("broker.pid")
    }

    /// Why the last broker could not start, for the client that spawned it.
    pub fn start_failure(&self) -> PathBuf {
        self.0.join("broker.failed")
    }
}

/// A client's configuration is no shell, and passes variables on as they are written.
fn chosen_path(value: &Path) -> Result<PathBuf, HomeError> {
    let path = expand_tilde(value);
    // The user's own home directory may have any name.
    let home = user_home().unwrap_or_default();
    let written = path.strip_prefix(home).unwrap_or(&path);
    let mut parts = written.iter().map(|part| part.to_string_lossy());
    let Some(part) = parts.find(|part| is_unexpanded(part)) else { return Ok(path) };
    // A memory that already lives at a full path stays in use, however odd its name.
    if path.is_absolute() && Home::at(&path).store().exists() {
        return Ok(path);
    }
    Err(HomeError::Unexpanded { value: value.to_owned(), part: part.into_owned() })
}

/// Whether a part of a path is `~` or `~user`, or holds `$NAME`, `${NAME}`, `$(command)` or `%NAME%`.
fn is_unexpanded(part: &str) -> bool {
    let starts_name = |text: &str| text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    let mut after_dollars = part.split('$').skip(1);
    let mut between_percents = part.split('%').skip(1).take(part.matches('%').count().max(1) - 1);
    part.starts_with('~')
        || after_dollars.any(|rest| starts_name(rest) || rest.starts_with(['{', '(']))
        || between_percents.any(starts_name)
}

pub fn user_home() -> Option<PathBuf> {
    directories::BaseDirs::new().map(|dirs| dirs.home_dir().to_owned())
}

/// Desktop clients pass `~` on as it is.
pub fn expand_tilde(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), user_home()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}
