//! Keeps the vectors in step with the catalog: every visible entry is embedded or waiting, and no
//! other entry has a vector.

use std::{collections::BTreeSet, io};

use parking_lot::RwLockReadGuard;
use protocol::{EntryId, Time};

use super::vectors::{Vectors, hash};
use crate::memory::{
    Catalog,
    catalog::{Row, Version},
    entry::{Entry, Role},
};

pub struct Ledger {
    pub vectors: Vectors,
    waiting: BTreeSet<(Time, EntryId)>,
    followed: Option<Version>,
    /// Rises whenever an entry may have been replaced.
    epoch: u64,
}

/// An entry to embed.
pub struct Job {
    pub text: String,
    order: (Time, EntryId),
    fingerprint: u64,
    epoch: u64,
}

impl Ledger {
    pub fn new(vectors: Vectors) -> Self {
        Self { vectors, waiting: BTreeSet::new(), followed: None, epoch: 0 }
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// Lets go of the catalog before it touches the disk, so that no write waits for that.
    pub fn follow(&mut self, catalog: RwLockReadGuard<Catalog>) -> io::Result<()> {
        let mut stale = Vec::new();
        let followed = self.followed.replace(catalog.version());
        match followed.and_then(|version| catalog.changes_since(version)) {
            Some(changes) => changes.iter().for_each(|&row| self.review(&catalog[row], &mut stale)),
            None => {
                self.epoch += 1;
                self.waiting.clear();
                stale.extend(self.vectors.ids().filter(|&id| catalog.row(id).is_none()));
                catalog.rows().iter().for_each(|row| self.review(row, &mut stale));
            }
        }
        drop(catalog);
        self.vectors.remove(&stale)
    }

    /// Queues the entry if it needs a vector, and adds it to `stale` if its present one must go.
    fn review(&mut self, row: &Row, stale: &mut Vec<EntryId>) {
        let held = self.vectors.fingerprint(row.entry.id);
        if !row.is_visible() {
            self.waiting.remove(&row.entry.order());
        } else if held.is_none_or(|held| held != fingerprint(&row.entry)) {
            self.waiting.insert(row.entry.order());
        } else {
            return;
        }
        stale.extend(held.map(|_| row.entry.id));
    }

    /// The newest entry that is waiting. It goes on waiting until it is finished.
    pub fn next(&self, catalog: &Catalog) -> Option<Job> {
        let entry = catalog.get(self.waiting.last()?.1)?;
        let text = words(entry).collect::<Vec<_>>().join("\n");
        let (order, fingerprint) = (entry.order(), fingerprint(entry));
        Some(Job { text, order, fingerprint, epoch: self.epoch })
    }

    /// False once the entry has been hidden or may have been replaced.
    pub fn wants(&self, job: &Job) -> bool {
        self.epoch == job.epoch && self.waiting.contains(&job.order)
    }

    pub fn finish(&mut self, job: &Job, vectors: &[Vec<f32>]) -> io::Result<()> {
        if self.wants(job) {
            self.vectors.add(job.order.1, job.fingerprint, vectors)?;
            self.waiting.remove(&job.order);
        }
        Ok(())
    }
}

/// The topic is left out: it is mostly inherited, and would make all its entries look alike.
fn words(entry: &Entry) -> impl Iterator<Item = &str> {
    entry.texts_in(&[Role::Statement])
}

fn fingerprint(entry: &Entry) -> u64 {
    words(entry).fold(0, |so_far, text| hash((so_far, text)))
}
