//! What the steps of a round share.

use anyhow::Result;
use protocol::wire::Synced;

use crate::{
    store::Store,
    sync::{
        git::{Blob, Git, Oid},
        lines,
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

    pub(super) fn journal_files(&self, tip: Option<&Oid>) -> Result<Vec<Blob>> {
        let mut files = tip.map_or(Ok(Vec::new()), |tip| self.git.files(tip, None))?;
        files.retain(is_journal_file);
        Ok(files)
    }
}

/// Whether the file's name is the hash of its contents, as it is until someone edits it.
pub fn is_verified(file: &Blob, contents: &[u8]) -> bool {
    file.path.rsplit(|&byte| byte == b'/').next() == Some(lines::name(contents).as_bytes())
}

pub fn is_journal_file(file: &Blob) -> bool {
    file.path.ends_with(lines::EXTENSION.as_bytes())
}
