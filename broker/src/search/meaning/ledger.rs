//! Keeps the vectors in step with the catalog: every visible entry is embedded or waiting, and no
//! other entry has a vector.

use std::{borrow::Cow, collections::BTreeMap, io};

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
    /// With the fingerprint of the text that is to be embedded.
    waiting: BTreeMap<(Time, EntryId), u64>,
    followed: Option<Version>,
}

/// An entry to embed.
pub struct Job {
    pub text: String,
    order: (Time, EntryId),
    fingerprint: u64,
}

impl Ledger {
    pub fn new(vectors: Vectors) -> Self {
        Self { vectors, waiting: BTreeMap::new(), followed: None }
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// Lets go of the catalog before it touches the disk, so that no write waits for that.
    pub fn follow(&mut self, catalog: RwLockReadGuard<Catalog>) -> io::Result<()> {
        let mut stale = Vec::new();
        let followed = self.followed.replace(catalog.version());
        let rows: Vec<Row> = match followed.and_then(|version| catalog.changes_since(version)) {
            Some(changes) => changes.iter().map(|&row| catalog[row].clone()).collect(),
            None => {
                self.waiting.clear();
                stale.extend(self.vectors.ids().filter(|&id| catalog.row(id).is_none()));
                catalog.rows_and_copies().map(Cow::into_owned).collect()
            }
        };
        drop(catalog);
        rows.iter().for_each(|row| self.review(row, &mut stale));
        self.vectors.remove(&stale)
    }

    /// Queues the entry if it needs a vector, and adds it to `stale` if its present one must go.
    fn review(&mut self, row: &Row, stale: &mut Vec<EntryId>) {
        let held = self.vectors.fingerprint(row.head.id);
        let wanted = row.is_visible().then(|| fingerprint(&row.glance()));
        match wanted {
            Some(wanted) if held != Some(wanted) => self.waiting.insert(row.head.order(), wanted),
            _ => self.waiting.remove(&row.head.order()),
        };
        if held.is_some() && held != wanted {
            stale.push(row.head.id);
        }
    }

    /// The newest entry that is waiting. It goes on waiting until it is finished.
    pub fn next(&self, catalog: &Catalog) -> Option<Job> {
        let entry = &catalog.row(self.waiting.last_key_value()?.0.1)?.glance();
        let text = words(entry).collect::<Vec<_>>().join("\n");
        let (order, fingerprint) = (entry.order(), fingerprint(entry));
        Some(Job { text, order, fingerprint })
    }

    /// False once the entry has been hidden or reworded.
    pub fn wants(&self, job: &Job) -> bool {
        self.waiting.get(&job.order) == Some(&job.fingerprint)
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
    entry.texts_in(&[Role::Statement, Role::Cue])
}

fn fingerprint(entry: &Entry) -> u64 {
    words(entry).fold(0, |so_far, text| hash((so_far, text)))
}
