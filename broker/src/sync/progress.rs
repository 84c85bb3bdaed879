//! How far this machine and the remote agree, kept in `sync.json`.
//!
//! The store holds all that is readable at `tip`. The remote holds, at `tip`, every entry up to
//! arrival number `through` that is not `unsent`. No clock is involved, and losing the file only
//! costs one full comparison.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};
use parking_lot::{Mutex, MutexGuard};
use protocol::{EntryId, Home, Time, text};
use serde::{Deserialize, Serialize};

use super::{
    git::{BRANCH, Blob, Oid},
    lines,
    old_server::OldServer,
    remote::Remote,
};
use crate::{
    files,
    memory::Catalog,
    store::{Conflict, Difference, Fingerprint, Store},
};

const MOST_FILES_NAMED: usize = 5;
const MOST_PATH_BYTES: usize = 120;
/// An edit is often repaired in the background, so its note must wait for someone to look.
const EDIT_NOTE_LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Progress {
    remote: String,
    store: String,
    pub tip: Option<Oid>,
    pub through: u64,
    /// Absent in a file of release 1.
    fingerprint: Option<Fingerprint>,
    #[serde(rename = "owed")]
    pub unsent: BTreeSet<EntryId>,
    /// Whether the branch or its history may hold purged text.
    pub must_rewrite: bool,
    /// The remote's answer when we last tried to replace the history.
    pub rewrite_refused: Option<String>,
    /// Whether our own repository may hold purged text.
    pub must_discard: bool,
    /// Files on the branch that could not be taken in full, each with the cause.
    pub unreadable: Vec<(Blob, String)>,
    /// Entries that were stored from files which do not match their hashes, and that no verified
    /// copy has confirmed since.
    #[serde(default)]
    pub unverified: BTreeSet<EntryId>,
    /// Entries of which two verified versions exist.
    #[serde(default)]
    pub conflicts: BTreeMap<EntryId, Difference>,
    /// Entries of which an edited version was refused or corrected, and when that last happened.
    #[serde(default)]
    edits: BTreeMap<EntryId, Time>,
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
    store: Arc<Store>,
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
            unverified: self.unverified.clone(),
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

    pub fn notes(&self, catalog: &Catalog) -> Vec<String> {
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
        let conflicts = [Difference::Content, Difference::Redaction]
            .map(|difference| self.conflict_note(difference, catalog));
        let notes =
            named.chain(more).chain(self.edit_note()).chain(conflicts.into_iter().flatten());
        notes.chain(old_server).chain(self.history_fault()).collect()
    }

    pub fn note_edits(&mut self, conflicts: &[Conflict]) {
        self.edits.extend(conflicts.iter().map(|conflict| (conflict.id, Time::now())));
    }

    fn edit_note(&self) -> Option<String> {
        let recent =
            self.edits.iter().filter(|&(_, &time)| Time::now().since(time) < EDIT_NOTE_LIFETIME);
        let ids = lines::list_ids(recent.map(|(&id, _)| id));
        (!ids.is_empty()).then(|| {
            format!(
                "An edit of {ids} on the branch `{BRANCH}` was refused. Entries never change; \
                 supersede a decision instead."
            )
        })
    }

    fn conflict_note(&self, wanted: Difference, catalog: &Catalog) -> Option<String> {
        let is_settled = |id| catalog.row(id).is_none_or(|row| row.forgotten || row.head.purged);
        let open = self
            .conflicts
            .iter()
            .filter(|&(&id, &difference)| difference == wanted && !is_settled(id));
        let ids = lines::list_ids(open.map(|(&id, _)| id));
        let advice = match wanted {
            Difference::Content => {
                "If `broker show` gives the wrong one, record it anew and forget this one"
            }
            Difference::Redaction => {
                "They differ in what is redacted; if one holds a secret, `broker purge` it"
            }
        };
        (!ids.is_empty()).then(|| {
            format!(
                "There are two versions of {ids}, and every machine keeps the one whose bytes \
                 sort lower. {advice}."
            )
        })
    }

    /// Forgets what the store and the remote were known to share, so that the next round compares
    /// everything.
    pub fn start_over(&mut self) {
        (self.tip, self.through) = (None, 0);
        self.unsent.clear();
        self.unreadable.clear();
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
    /// Progress that was made with another store, or with a copy of this one, starts over.
    pub fn open(home: &Home, store: &Arc<Store>) -> Self {
        let path = home.path().join("sync.json");
        let identity = store.identity().to_string();
        let saved = fs::read(&path).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let mut saved = saved.unwrap_or_else(|| Progress::fresh(identity.clone()));
        let is_same_store = saved.store == identity
            && saved.fingerprint.is_some_and(|fingerprint| fingerprint.matches(store));
        if !is_same_store {
            saved.start_over();
            (saved.store, saved.fingerprint, saved.old_server) = (identity, None, None);
        }
        Self { path, store: store.clone(), saved: Mutex::new(saved) }
    }

    pub fn saved(&self) -> MutexGuard<'_, Progress> {
        self.saved.lock()
    }

    pub fn save(&self, progress: &Progress) -> Result<()> {
        let earlier = self.saved.lock().fingerprint.unwrap_or_default();
        let fingerprint = Some(earlier.moved_to(progress.through, &self.store.catalog()));
        let progress = &Progress { fingerprint, ..progress.clone() };
        *self.saved.lock() = progress.clone();
        files::replace(&self.path, &serde_json::to_vec(progress)?)
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}
