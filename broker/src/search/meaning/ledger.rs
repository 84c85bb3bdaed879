//! Keeps the vectors in step with the memory: every visible entry is embedded or waiting, and no
//! other entry has a vector.

use std::{collections::BTreeSet, io};

use parking_lot::RwLockReadGuard;
use protocol::{EntryId, Time};

use super::vectors::{Vectors, hash};
use crate::memory::{
    Memory, Slot,
    entry::{Entry, Rel},
};

pub struct Ledger {
    pub vectors: Vectors,
    waiting: BTreeSet<(Time, EntryId)>,
    /// The memory's epoch and last arrival when it was last looked at.
    followed: Option<(u64, u64)>,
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
        Self { vectors, waiting: BTreeSet::new(), followed: None }
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// Lets go of the memory before it touches the disk, so that no write waits for that.
    pub fn follow(&mut self, memory: RwLockReadGuard<Memory>) -> io::Result<()> {
        let mut stale = Vec::new();
        let followed = self.followed.replace((memory.epoch(), memory.last_arrival()));
        let after = match followed {
            Some((epoch, arrival)) if epoch == memory.epoch() => arrival,
            _ => {
                self.waiting.clear();
                stale.extend(self.vectors.ids().filter(|&id| memory.slot(id).is_none()));
                0
            }
        };
        let with_targets = |slot: Slot| memory.targets(slot, Rel::Forgets).chain([slot]);
        for node in memory.arrived_after(after).flat_map(with_targets).map(|slot| &memory[slot]) {
            let held = self.vectors.fingerprint(node.entry.id);
            if !node.is_visible() {
                self.waiting.remove(&node.order());
                stale.extend(held.map(|_| node.entry.id));
            } else if held.is_none_or(|held| held != fingerprint(&node.entry)) {
                self.waiting.insert(node.order());
                stale.extend(held.map(|_| node.entry.id));
            }
        }
        drop(memory);
        self.vectors.remove(&stale)
    }

    /// The newest entry that is waiting. It goes on waiting until it is finished.
    pub fn next(&self, memory: &Memory) -> Option<Job> {
        let entry = memory.get(self.waiting.last()?.1)?;
        let text = words(entry).collect::<Vec<_>>().join("\n");
        let (order, fingerprint) = (entry.order(), fingerprint(entry));
        Some(Job { text, order, fingerprint, epoch: memory.epoch() })
    }

    /// False once the entry has been hidden or may have been replaced.
    pub fn wants(&self, job: &Job) -> bool {
        self.followed.is_some_and(|(epoch, _)| epoch == job.epoch)
            && self.waiting.contains(&job.order)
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
    [&entry.text, &entry.detail].into_iter().chain(&entry.alternatives).map(String::as_str)
}

fn fingerprint(entry: &Entry) -> u64 {
    words(entry).fold(0, |so_far, text| hash((so_far, text)))
}
