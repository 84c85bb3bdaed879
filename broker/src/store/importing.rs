//! Storing an import in many short commits, so that others' writes come between them.

use anyhow::Result;
use foldhash::HashMap;
use protocol::EntryId;

use super::{Counts, Source, Store, conflict};
use crate::memory::{entry::Kind, record::Record, team};

/// How many records share a commit, unless more belong together.
const STEP: usize = 256;

impl Store {
    /// As [`Self::absorb`] from an unverified source. A failure may leave the first ones stored.
    pub fn absorb_in_steps(&self, records: Vec<Record>) -> Result<Counts> {
        let (mut counts, mut changes) = (Counts::default(), Vec::new());
        let mut last_upheaval = None;
        for record in records {
            if let Some(stored) = self.row(record.entry.id)? {
                let verdict = conflict::resolve(&record, &stored, Source::Unverified);
                if !verdict.replaces {
                    counts.count_known(&record, verdict.difference);
                    continue;
                }
            }
            let is_upheaval = self.may_start_over(&record);
            last_upheaval = if is_upheaval { Some(changes.len()) } else { last_upheaval };
            changes.push((record, is_upheaval));
        }

        let last_bookkeeping = last_bookkeeping(changes.iter().map(|(record, _)| record));
        let (mut step, mut goes_through) = (Vec::new(), 0);
        for (position, (record, is_upheaval)) in changes.into_iter().enumerate() {
            let partner = last_bookkeeping.get(&record.entry.id).copied();
            let partner = partner.max(last_upheaval.filter(|_| is_upheaval));
            goes_through = goes_through.max(partner.unwrap_or_default());
            step.push(record);
            if step.len() >= STEP && position >= goes_through {
                counts.add(self.absorb(std::mem::take(&mut step), Source::Unverified)?);
            }
        }
        counts.add(self.absorb(step, Source::Unverified)?);
        Ok(counts)
    }

    /// Whether storing it can rewrite the file or rebuild the catalog. That is slow, so all such
    /// records share one commit.
    fn may_start_over(&self, Record { entry, .. }: &Record) -> bool {
        let catalog = self.catalog();
        let dooms_others = entry.purged && catalog.linking_to(entry.id).next().is_some();
        let is_withdrawal = team::unwrap(entry).is_some_and(|copy| copy.entry.purged);
        dooms_others
            || is_withdrawal
            || matches!(entry.kind, Kind::Merge | Kind::Adoption | Kind::Split)
            || catalog.row(entry.id).is_some()
    }
}

/// The position of the last bookkeeping that acts on each entry. The two share a commit, so that
/// nobody sees or shares an entry before what hides it or makes it private.
fn last_bookkeeping<'a>(records: impl Iterator<Item = &'a Record>) -> HashMap<EntryId, usize> {
    let bookkeeping = records.enumerate().filter(|(_, record)| !record.entry.kind.is_shown());
    let targets = bookkeeping.flat_map(|(position, record)| {
        record.entry.links.iter().map(move |link| (link.to, position))
    });
    targets.collect()
}

#[cfg(test)]
mod tests {
    use protocol::{Home, Time};

    use super::*;
    use crate::memory::entry::{Entry, Rel};

    #[test]
    fn an_entry_shares_its_commit_with_what_hides_it_and_the_order_stays() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&Home::at(folder.path())).unwrap();
        let new = |kind| Entry::new(EntryId::random(), kind, Time::now());
        let mut entries = Vec::from_iter((0..1000).map(|_| new(Kind::Decision)));
        let links = vec![Rel::Forgets.to(entries[300].id)];
        entries[699] = Entry { links, ..new(Kind::Forgetting) };
        store.absorb_in_steps(entries.iter().cloned().map(Record::new).collect()).unwrap();

        let ends = Vec::from_iter(store.shared.commits.lock().iter().map(|commit| commit.1));
        assert_eq!(ends, [256, 700, 956, 1000]);
        let catalog = store.catalog();
        assert!(catalog.rows().iter().map(|row| row.head.id).eq(entries.iter().map(|at| at.id)));
    }
}
