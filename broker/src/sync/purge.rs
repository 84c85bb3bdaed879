//! Destroys entries' text in every copy that we keep, and names the copies that we do not.

use anyhow::{Context, Result};
use protocol::{
    EntryId,
    wire::{Purged, SyncOptions},
};

use super::{Syncer, git, old_server, quotes, recovery};

impl Syncer {
    /// Repeating it is harmless, and finishes a purge that was cut short.
    pub fn purge(&self, ids: Vec<EntryId>, wishes: &SyncOptions) -> Result<Purged> {
        let (mut doomed, mut tombstones) = (Vec::new(), Vec::new());
        for &id in &ids {
            let record =
                self.store.row(id)?.with_context(|| format!("{id} is not in the store"))?;
            tombstones.push(record.tombstone()?);
            doomed.push(record.entry);
        }
        self.store.absorb(tombstones)?;
        // The journal comes before the remote, which may be slow.
        let flushed = self.scribe.flush();
        let remote = self.round_on_request(wishes).transpose();
        let remote = remote.map(|round| match round {
            Ok((remote, _)) => Ok(remote.to_string()),
            Err(error) => Err(format!("{error:#}")),
        });
        flushed.and(self.discard_repository()).context(
            "the text has left the store but not yet every file; purge again once this is cured",
        )?;
        let quoted_by = quotes::find(&doomed, &self.store.memory())?;
        Ok(Purged { ids, quoted_by, remaining_files: self.remaining_files(), remote })
    }

    /// A purge that arrives from another machine has no other way to name these files.
    pub(super) fn set_aside_note(&self) -> Option<String> {
        let files = self.set_aside_files();
        let applies = !files.is_empty() && self.store.memory().entries().any(|entry| entry.purged);
        applies.then(|| {
            let files = files.join(", ");
            format!("Purged text may remain in what was set aside, until you delete it: {files}")
        })
    }

    fn set_aside_files(&self) -> Vec<String> {
        recovery::damaged_files(&self.home).iter().map(|path| path.display().to_string()).collect()
    }

    fn discard_repository(&self) -> Result<()> {
        let _turn = self.turn.lock();
        git::discard(&self.repository())
    }

    fn remaining_files(&self) -> Vec<String> {
        let mut files = self.set_aside_files();
        let current = self.git().ok().flatten().map(|git| git.remote.to_string());
        let saved = self.ledger.saved();
        let earlier = saved.holders.iter().filter(|&remote| Some(remote) != current.as_ref());
        files.extend(earlier.map(|remote| {
            format!(
                "the earlier remote {remote} and on the machines that sync with it, until you \
                 sync with it again"
            )
        }));
        if saved.old_server.as_ref().is_some_and(|old| old.has_file) {
            files.push(format!(
                "{} on the remote's branch `{}`, and its history",
                old_server::FILE,
                old_server::BRANCH
            ));
        }
        files
    }
}
