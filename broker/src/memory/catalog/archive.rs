//! The entries that were stored before this broker started. Each is read when it is first needed,
//! and then kept, so a project that nobody asks about costs only its heads.

use std::sync::{Arc, OnceLock};

use foldhash::HashSet;
use parking_lot::Mutex;

use crate::memory::entry::{Author, Entry};

/// Reads stored entries by their arrival numbers. It leaves out one that was replaced meanwhile,
/// which must have been loaded before that. It cannot fail: a broker that cannot read must stop.
pub type Reader = Box<dyn Fn(&[u64]) -> Vec<(u64, Entry)> + Send + Sync>;

pub struct Archive {
    /// By arrival number.
    entries: Box<[OnceLock<Arc<Entry>>]>,
    authors: Mutex<Authors>,
    read: Reader,
}

impl Archive {
    pub fn new(last_arrival: u64, read: Reader) -> Arc<Self> {
        let entries = (0..=last_arrival).map(|_| OnceLock::new()).collect();
        Arc::new(Self { entries, authors: Mutex::default(), read })
    }

    pub(super) fn get(&self, arrival: u64) -> &Arc<Entry> {
        if self.loaded(arrival).is_none() {
            self.load(&[arrival]);
        }
        self.loaded(arrival).expect("an entry is loaded before it leaves the store")
    }

    /// As [`Self::get`], without keeping the entry.
    pub(super) fn glance(&self, arrival: u64) -> Arc<Entry> {
        let read = self.loaded(arrival).is_none().then(|| self.read(&[arrival]).pop());
        read.flatten().map_or_else(|| self.get(arrival).clone(), |(_, entry)| Arc::new(entry))
    }

    /// Reads entries without keeping them.
    pub(super) fn read(&self, arrivals: &[u64]) -> Vec<(u64, Entry)> {
        (self.read)(arrivals)
    }

    pub(super) fn loaded(&self, arrival: u64) -> Option<&Arc<Entry>> {
        self.entries[arrival as usize].get()
    }

    pub(super) fn load(&self, arrivals: &[u64]) {
        let mut entries = self.read(arrivals);
        let mut authors = self.authors.lock();
        entries.iter_mut().for_each(|(_, entry)| authors.share(&mut entry.author));
        drop(authors);
        for (arrival, entry) in entries {
            // Another thread may have been quicker.
            let _ = self.entries[arrival as usize].set(Arc::new(entry));
        }
    }
}

/// A conversation writes many entries, which need only one copy of its labels.
#[derive(Default)]
pub struct Authors(HashSet<Arc<Author>>);

impl Authors {
    pub fn share(&mut self, author: &mut Arc<Author>) {
        match self.0.get(author) {
            Some(shared) => *author = shared.clone(),
            None => drop(self.0.insert(author.clone())),
        }
    }
}
