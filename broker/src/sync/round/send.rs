//! Commits and pushes what the remote lacks. A tombstone takes its entry's text off the branch,
//! and the branch's history with it.

use anyhow::Result;
use foldhash::HashSet;
use protocol::{EntryId, text::count};

use super::state::{PURGE_MESSAGE, Round};
use crate::{
    memory::record::Record,
    sync::{
        branch::{self, Naming},
        git::{Draft, History, Pushed},
        lines,
        plan::Depth,
    },
};

impl Round<'_> {
    /// `allowed` says whether the history may be replaced if it holds purged text.
    pub(super) fn send(&mut self, allowed: History) -> Result<Pushed> {
        let mut records = Vec::with_capacity(self.progress.unsent.len());
        for &id in &self.progress.unsent {
            records.extend(self.store.row(id)?);
        }
        records.sort_unstable_by_key(|record| record.entry.order());
        let tip = self.progress.tip.clone();
        let purges = tip.is_some() && records.iter().any(|record| record.entry.purged);
        if purges {
            // Saved before the push, so that a crash after it cannot lose the need to rewrite.
            (self.progress.must_rewrite, self.progress.must_discard) = (true, true);
            self.progress_file.save(&self.progress)?;
        }
        if !self.progress.must_rewrite {
            self.progress.rewrite_refused = None;
        }
        let rewrite = self.progress.must_rewrite && allowed == History::Replace;
        if records.is_empty() && !rewrite {
            return Ok(Pushed::Accepted);
        }

        let message = if purges || rewrite {
            PURGE_MESSAGE.into()
        } else {
            format!("Add {}", count(records.len(), "entry", "entries"))
        };
        let mut draft = Draft::new(self.git, tip.as_ref(), message)?;
        if purges || rewrite {
            self.remove_purged_text(&mut draft)?;
        }
        let (unverified, verified): (Vec<_>, Vec<_>) =
            records.iter().partition(|record| self.progress.unverified.contains(&record.entry.id));
        add_records(&mut draft, &verified, lines::name)?;
        add_records(&mut draft, &unverified, lines::unverified_name)?;
        let commit = draft.commit(if rewrite { History::Replace } else { History::Keep })?;

        let pushed = self.git.push(&commit, tip.as_ref())?;
        if let Pushed::Accepted = pushed {
            let shown = records.iter().filter(|record| record.entry.kind.is_shown());
            self.synced.sent += shown.count() as u32;
            self.progress.unsent.clear();
            self.progress.tip = Some(commit);
            if rewrite {
                self.note_rewritten()?;
            }
        }
        Ok(pushed)
    }

    fn note_rewritten(&mut self) -> Result<()> {
        let progress = &mut self.progress;
        (progress.must_rewrite, progress.rewrite_refused) = (false, None);
        progress.must_discard = true;
        if progress.unreadable.is_empty() {
            return Ok(());
        }
        // Files that were set aside may have new names now, so everything is read again.
        progress.start_over();
        self.receive(Depth::Incremental)
    }

    fn remove_purged_text(&self, draft: &mut Draft) -> Result<()> {
        let purged: HashSet<EntryId> = self.store.catalog().tombstones().collect();
        branch::remove_text(self.git, self.progress.tip.as_ref(), draft, |id| purged.contains(&id))
    }
}

fn add_records(draft: &mut Draft, records: &[&Record], name: Naming) -> Result<()> {
    branch::add_lines(draft, records.iter().map(|record| record.bytes.as_slice()), name)
}
