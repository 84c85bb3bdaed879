//! What the steps of a round share.

use protocol::wire::Synced;

use crate::{
    store::Store,
    sync::{
        git::Git,
        progress::{Progress, ProgressFile},
    },
};

/// A commit that says this and has a parent tells every machine that the history holds purged text.
pub const PURGE_MESSAGE: &str = "Purge entries";

pub struct Round<'a> {
    pub(super) git: &'a Git,
    pub(super) store: &'a Store,
    pub(super) progress_file: &'a ProgressFile,
    pub(super) progress: Progress,
    pub(super) synced: Synced,
}

impl<'a> Round<'a> {
    pub fn new(git: &'a Git, store: &'a Store, progress_file: &'a ProgressFile) -> Self {
        let progress = progress_file.saved().with(&git.remote);
        Self { git, store, progress_file, progress, synced: Synced::default() }
    }
}
