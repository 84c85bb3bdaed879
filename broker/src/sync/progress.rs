//! How far this machine and the remote agree, kept in `sync.json`.
//!
//! The store holds all that is readable at `tip`. The remote holds, at `tip`, every entry up to
//! arrival number `through` that is not `unsent`. No clock is involved, and losing the file only
//! costs one full comparison.

use std::{collections::BTreeSet, fs, path::PathBuf};

use anyhow::{Context, Result};
use parking_lot::{Mutex, MutexGuard};
use protocol::{EntryId, Home, Time, text};
use serde::{Deserialize, Serialize};

use super::{
    git::{BRANCH, Blob, Oid},
    old_server::OldServer,
    remote::Remote,
};
use crate::{files, memory::Catalog, store::Store};

const MOST_FILES_NAMED: usize = 5;
const MOST_PATH_BYTES: usize = 120;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Progress {
    remote: String,
    store: String,
    pub tip: Option<Oid>,
    pub through: u64,
    #[serde(rename = "owed")]
    pub unsent: BTreeSet<EntryId>,
    /// Whether the branch or its history may hold purged text.
    pub must_rewrite: bool,
    /// The remote's answer when we last tried to replace the history.
    pub rewrite_refused: Option<String>,
    /// Whether our own repository may hold purged text.
    pub must_discard: bool,
    /// Files on the branch that could not be read in full, each with the cause.
    pub unreadable: Vec<(Blob, String)>,
    pub old_server: Option<OldServer>,
    /// Every remote that has held the branch, without its credentials.
    #[serde(default, rename = "holders")]
    pub known_remotes: BTreeSet<String>,
    pub last_success: Option<Time>,
    pub last_error: Option<String>,
}

/// The progress as last saved, which can be read while a round is under way.
pub struct ProgressFile {
    path: PathBuf,
    saved: Mutex<Progress>,
}

impl Progress {
    /// A copy of this progress, or a fresh start when it was made with another remote.
    pub fn with(&self, remote: &Remote) -> Self {
        if self.is_with(remote) {
            return self.clone();
        }
        Self {
            remote: remote.key(),
            known_remotes: self.known_remotes.clone(),
            ..Self::fresh(self.store.clone())
        }
    }

    pub fn is_with(&self, remote: &Remote) -> bool {
        self.remote == remote.key()
    }

    pub fn has_remote(&self) -> bool {
        !self.remote.is_empty()
    }

    fn fresh(store: String) -> Self {
        Self { store, must_discard: true, ..Self::default() }
    }

    /// How many entries the remote lacks, as far as we know.
    pub fn waiting(&self, catalog: &Catalog) -> usize {
        self.unsent.len() + catalog.count_arrived_after(self.through)
    }

    pub fn notes(&self) -> Vec<String> {
        let named = self.unreadable.iter().take(MOST_FILES_NAMED).map(|(file, cause)| {
            let path = text::one_line(&String::from_utf8_lossy(&file.path), MOST_PATH_BYTES);
            format!(
                "{path:?} on the branch `{BRANCH}` is set aside: {cause}. All that can be read \
                 syncs; correct or delete the file there."
            )
        });
        let more = self.unreadable.len().checked_sub(MOST_FILES_NAMED).filter(|&more| more > 0);
        let more = more.map(|more| format!("Further files that are set aside: {more}."));
        let old_server = self.old_server.as_ref().and_then(|old| old.problem.clone());
        named.chain(more).chain(old_server).chain(self.history_fault()).collect()
    }

    pub fn history_fault(&self) -> Option<String> {
        self.rewrite_refused.as_ref().map(|refusal| {
            format!(
                "purged text is still in the remote's history, because {refusal}. Allow force \
                 pushes to that branch, then run `broker sync`"
            )
        })
    }
}

impl ProgressFile {
    /// Comes before any write, because a store restored from a backup is known by its last arrival
    /// number being too low.
    pub fn open(home: &Home, store: &Store) -> Self {
        let path = home.path().join("sync.json");
        let identity = store.identity().to_string();
        let saved = fs::read(&path).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let saved = saved.filter(|saved: &Progress| {
            saved.store == identity && saved.through <= store.catalog().last_arrival()
        });
        let saved = saved.unwrap_or_else(|| {
            let _ = fs::remove_file(&path);
            Progress::fresh(identity)
        });
        Self { path, saved: Mutex::new(saved) }
    }

    pub fn saved(&self) -> MutexGuard<'_, Progress> {
        self.saved.lock()
    }

    pub fn save(&self, progress: &Progress) -> Result<()> {
        *self.saved.lock() = progress.clone();
        files::replace(&self.path, &serde_json::to_vec(progress)?)
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}
