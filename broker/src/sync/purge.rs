//! Destroys entries' text in every copy that we keep, and names the copies that we do not.

use anyhow::{Context, Result};
use protocol::{
    EntryId,
    wire::{Purged, SyncOptions},
};

use super::{git, old_server, quotes, recovery, syncer::Syncer};
use crate::store::Source;

impl Syncer {
    /// Repeating it is harmless, and finishes a purge that was cut short.
    pub fn purge(&self, mut ids: Vec<EntryId>, options: &SyncOptions) -> Result<Purged> {
        // The text that an answered provocation shows is stored in its answer.
        let answer = |&id: &EntryId| Some(self.store.catalog().row(id)?.answer()?.id);
        let answers: Vec<_> =
            ids.iter().filter_map(answer).filter(|id| !ids.contains(id)).collect();
        ids.extend(answers);
        let (mut targets, mut tombstones) = (Vec::new(), Vec::new());
        for &id in &ids {
            let record =
                self.store.row(id)?.with_context(|| format!("{id} is not in the store"))?;
            tombstones.push(record.tombstone()?);
            targets.push(record.entry);
            targets.extend(self.store.catalog().amendments_of(id).cloned());
        }
        self.store.absorb(tombstones, Source::Verified)?;
        // The journal comes before the remote, which may be slow.
        let flushed = self.journal.flush();
        let remote = self.round_on_request(options).transpose();
        let remote = remote.map(|round| match round {
            Ok((remote, _)) => Ok(remote.to_string()),
            Err(error) => Err(format!("{error:#}")),
        });
        flushed.and(self.discard_repository()).context(
            "the text has left the store but not yet every file; purge again once this is cured",
        )?;
        let quoted_by = quotes::find(&targets, &self.store.catalog())?;
        Ok(Purged {
            ids,
            quoted_by,
            remaining_files: self.remaining_files(),
            remote,
            teams: Vec::new(),
        })
    }

    fn discard_repository(&self) -> Result<()> {
        let _repository = self.repository_lock.lock();
        git::discard(&self.repository())
    }

    fn remaining_files(&self) -> Vec<String> {
        let mut files = recovery::damaged_files(&self.home);
        let current = self.git().ok().flatten().map(|git| git.remote.to_string());
        let saved = self.progress_file.saved();
        let earlier = saved.known_remotes.iter().filter(|&remote| Some(remote) != current.as_ref());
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
