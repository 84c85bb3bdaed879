//! `store.cache`: a folder for what others work out from entries' text, such as a word index.
//!
//! It holds words, so it is emptied before any text leaves the store. It is also emptied at each
//! start that cannot believe `store.index`. So a file in it is from this program and this store.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::Store;
use crate::memory::catalog::Version;

impl Store {
    /// The caller must hold the memory that it is for. A later purge then starts that memory over,
    /// and with it whatever was read here.
    pub fn open_cache(&self, name: &str) -> Option<File> {
        self.program.and_then(|_| File::open(self.shared.caches.join(name)).ok())
    }

    /// Nothing is written if an entry was replaced since `version`, for its text may be in `bytes`.
    /// The file is not synced, so its reader must check it.
    pub fn save_cache(&self, name: &str, version: Version, bytes: &[u8]) -> Result<()> {
        let _turn = self.shared.replacing.lock();
        let is_outdated = self.catalog().changes_since(version).is_none() || self.is_displaced();
        if is_outdated || self.program.is_none() {
            return Ok(());
        }
        // Not with its parents: a data directory that was deleted must stay so.
        let _ = fs::create_dir(&self.shared.caches);
        let path = self.shared.caches.join(name);
        // On a full disk, the store's last writes need the room.
        Ok(fs::write(&path, bytes).inspect_err(|_| drop(fs::remove_file(&path)))?)
    }
}

pub fn folder_beside(store: &Path) -> PathBuf {
    store.with_extension("cache")
}

pub fn clear(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(io::Error::other(format!("cannot remove {}: {error}", folder.display())))
        }
        _ => Ok(()),
    }
}
