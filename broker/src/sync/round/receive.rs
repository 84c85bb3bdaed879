//! Brings in what is new on the branch, and works out what the remote lacks.

use std::hash::BuildHasher;

use anyhow::Result;
use foldhash::{HashSet, quality::RandomState};
use protocol::EntryId;

use super::state::{PURGE_MESSAGE, Round};
use crate::{
    memory::record::Record,
    store::Source,
    sync::{
        branch::{is_journal_file, is_verified, journal_files},
        git::{BRANCH, Blob},
        lines,
        plan::Depth,
        progress::Progress,
    },
};

/// What the files that were just read hold.
#[derive(Default)]
struct Seen {
    hasher: RandomState,
    contents: HashSet<(EntryId, u64)>,
    /// The entries that were there as more than a tombstone.
    texts: HashSet<EntryId>,
}

impl Seen {
    fn note(&mut self, record: &Record) {
        self.contents.insert(self.key(record));
        if !record.entry.purged {
            self.texts.insert(record.entry.id);
        }
    }

    fn has(&self, record: &Record) -> bool {
        self.contents.contains(&self.key(record))
    }

    fn key(&self, record: &Record) -> (EntryId, u64) {
        (record.entry.id, self.hasher.hash_one(&record.bytes))
    }
}

impl Round<'_> {
    pub(super) fn receive(&mut self, depth: Depth) -> Result<()> {
        let tip = self.git.fetch(BRANCH, &[])?;
        let added = match (&self.progress.tip, &tip) {
            (old, new) if old == new => Some(Vec::new()),
            (Some(old), Some(new)) => self.git.added(old, new)?,
            _ => None,
        };
        // Nothing is recorded until all is in the store.
        let mut next = self.progress.clone();
        let examined = if added.is_some() { self.progress.tip.as_ref() } else { None };
        // A replaced history may be clean already, so its commits decide afresh whether to rewrite.
        next.must_rewrite &= examined.is_some();
        if let Some(tip) = tip.as_ref().filter(|&tip| Some(tip) != examined) {
            next.must_rewrite |= self.git.has_non_root_commit(PURGE_MESSAGE, examined, tip)?;
        }
        let files = match added {
            Some(mut files) => {
                files.retain(is_journal_file);
                if depth == Depth::Full && !next.unreadable.is_empty() {
                    // Sending an original again can overwrite the edited file of the same name.
                    let present = journal_files(self.git, tip.as_ref())?;
                    let earlier = next.unreadable.drain(..).map(|(file, _)| file);
                    files.extend(earlier.filter(|file| present.contains(file)));
                }
                files
            }
            // The branch is new to us, or may have lost something, so everything is compared.
            None => {
                next.must_discard |= next.tip.is_some();
                next.through = 0;
                next.unsent.clear();
                next.unreadable.clear();
                // The branch was changed, perhaps to settle a conflict. Any that remain show again.
                if next.tip.is_some() {
                    next.conflicts.clear();
                }
                journal_files(self.git, tip.as_ref())?
            }
        };
        let seen = self.absorb(&files, &mut next)?;
        next.tip = tip;

        for &(id, _) in seen.contents.iter() {
            if next.unsent.contains(&id) && self.store.row(id)?.is_some_and(|ours| seen.has(&ours))
            {
                next.unsent.remove(&id);
            }
        }
        let catalog = self.store.catalog();
        let is_purged = |&id: &EntryId| catalog.head(id).is_some_and(|entry| entry.purged);
        if seen.texts.iter().any(is_purged) {
            // Sending a tombstone is what clears its text from the branch.
            next.unsent.extend(seen.texts.iter().copied().filter(is_purged));
            next.must_discard = true;
        }
        drop(catalog);
        self.progress = self.with_arrivals(next, &seen)?;
        Ok(())
    }

    pub(super) fn receive_old_server(&mut self) -> Result<()> {
        let old_server = self.progress.old_server.get_or_insert_default();
        self.synced.received += old_server.import(self.git, self.store);
        self.progress = self.with_arrivals(self.progress.clone(), &Seen::default())?;
        Ok(())
    }

    /// Verified files go first, so that an edited line cannot get in ahead of its original.
    fn absorb(&mut self, files: &[Blob], progress: &mut Progress) -> Result<Seen> {
        let mut seen = Seen::default();
        let (mut batch, mut batch_bytes) = (Vec::new(), 0);
        let mut unverified = Vec::new();
        let git = self.git;
        git.read(files, |file, contents| {
            let contents = match contents {
                Ok(contents) => contents,
                Err(too_large) => {
                    progress.unreadable.push((file.clone(), too_large.to_string()));
                    return Ok(());
                }
            };
            if !is_verified(file, contents) {
                unverified.push(file.clone());
                return Ok(());
            }
            let parsed = lines::parse(contents);
            let problem = lines::describe_unreadable(&parsed.unreadable);
            progress.unreadable.extend(problem.map(|problem| (file.clone(), problem)));
            parsed.records.iter().for_each(|record| seen.note(record));
            batch.extend(parsed.records);
            batch_bytes += contents.len();
            if batch_bytes >= lines::FILE_BYTES {
                batch_bytes = 0;
                self.absorb_verified(std::mem::take(&mut batch), progress)?;
            }
            Ok(())
        })?;
        self.absorb_verified(batch, progress)?;
        git.read(&unverified, |file, contents| {
            let parsed = lines::parse(contents?);
            parsed.records.iter().for_each(|record| seen.note(record));
            self.absorb_unverified(file, parsed, progress)
        })?;
        Ok(seen)
    }

    fn absorb_verified(&mut self, records: Vec<Record>, progress: &mut Progress) -> Result<()> {
        let (corrections, rest): (Vec<_>, Vec<_>) =
            records.into_iter().partition(|record| progress.unverified.remove(&record.entry.id));
        let corrected = self.store.absorb(corrections, Source::Correction)?;
        let counts = self.store.absorb(rest, Source::Verified)?;
        self.synced.received += corrected.added + counts.added;
        progress
            .conflicts
            .extend(counts.conflicts.iter().map(|conflict| (conflict.id, conflict.difference)));
        progress.note_edits(&corrected.conflicts);
        Ok(())
    }

    fn absorb_unverified(
        &mut self,
        file: &Blob,
        parsed: lines::Parsed,
        progress: &mut Progress,
    ) -> Result<()> {
        let catalog = self.store.catalog();
        let ids = parsed.records.iter().map(|record| record.entry.id);
        let new: Vec<EntryId> = ids.filter(|&id| catalog.head(id).is_none()).collect();
        drop(catalog);
        if !new.is_empty() {
            // Saved first, so that a crash cannot leave these entries looking verified.
            progress.unverified.extend(&new);
            self.progress.unverified.extend(&new);
            self.progress_file.save(&self.progress)?;
        }
        let counts = self.store.absorb(parsed.records, Source::Unverified)?;
        self.synced.received += counts.added;

        progress.note_edits(&counts.conflicts);
        let mut problems = Vec::from_iter(lines::describe_unreadable(&parsed.unreadable));
        if !counts.conflicts.is_empty() {
            let ids = lines::list_ids(counts.conflicts.iter().map(|conflict| conflict.id));
            problems.push(format!(
                "it does not match its hash, so its differing version of {ids} was refused"
            ));
        }
        if !problems.is_empty() {
            progress.unreadable.push((file.clone(), problems.join("; ")));
        }
        Ok(())
    }

    /// Moves `through` to the store's end. The entries in between are unsent, unless just `seen`.
    fn with_arrivals(&self, mut progress: Progress, seen: &Seen) -> Result<Progress> {
        let through = self.store.catalog().last_arrival();
        lines::each_batch(self.store, progress.through, through, |records| {
            for record in records {
                progress.must_discard |= record.entry.purged;
                if !seen.has(&record) {
                    progress.unsent.insert(record.entry.id);
                }
            }
            Ok(())
        })?;
        progress.through = through;
        Ok(progress)
    }
}
