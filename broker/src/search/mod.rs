//! Finding entries by their words and their meaning. The word index lives in memory, and is built
//! for each project when it is first needed.

mod excerpt;
mod index;
mod kinship;
mod meaning;
mod profile;
mod ranking;
mod recurring;
mod rejections;
mod vocabulary;
mod words;

use parking_lot::{Mutex, MutexGuard};
use protocol::wire::{Page, Rejection, Search};

use crate::memory::{Memory, Refusal, Slot, entry::Entry, listing::Filter, projects::Scope};
use index::Index;
pub use meaning::{Closeness, Meaning};
use recurring::Recurrences;

/// How many entries are indexed between two chances for others to go first.
const STEP: usize = 128;

#[derive(Default)]
pub struct Searcher {
    index: Mutex<Index>,
    recurrences: Mutex<Recurrences>,
}

pub struct Found {
    pub page: Page,
    /// Whether there are hits, and none shares a word with the query.
    pub by_meaning_alone: bool,
}

impl Searcher {
    /// How many entries within reach are not indexed yet.
    pub fn backlog(&self, memory: &Memory, scope: &Scope) -> usize {
        self.index.lock().backlog(memory, scope)
    }

    /// Indexes a few entries, and says whether any remain. Calling it in a loop, with the memory
    /// released in between, keeps a large project's first search from holding up other clients.
    pub fn index_some(&self, memory: &Memory, scope: &Scope) -> bool {
        let mut index = self.index.lock();
        index.catch_up(memory, scope, STEP);
        let remains = index.backlog(memory, scope) > 0;
        MutexGuard::unlock_fair(index);
        remains
    }

    pub fn search(
        &self,
        memory: &Memory,
        scope: &Scope,
        search: &Search,
        filter: &Filter,
        closeness: Option<&Closeness>,
    ) -> Result<Found, Refusal> {
        ranking::page(&mut self.ready(memory, scope), memory, scope, search, filter, closeness)
    }

    /// The entries in force that fit `text` well, best first, scored from 0 to 1.
    pub fn relevant(
        &self,
        memory: &Memory,
        scope: &Scope,
        text: &str,
        closeness: Option<&Closeness>,
    ) -> Vec<(Slot, f32)> {
        ranking::relevant(&mut self.ready(memory, scope), memory, scope, text, closeness)
    }

    /// Up to three standing decisions on the same matter as `entry`, closest first.
    pub fn related(&self, memory: &Memory, scope: &Scope, entry: &Entry) -> Vec<Slot> {
        kinship::related(&mut self.ready(memory, scope), memory, scope, entry)
    }

    /// Whether `text` shares more than a chance word with `entry`.
    pub fn is_about(&self, text: &str, entry: &Entry) -> bool {
        kinship::is_about(&self.index.lock().vocabulary, text, entry)
    }

    /// Earlier decisions, in force or not, that turned down what `decision` chooses.
    pub fn rejections(&self, memory: &Memory, scope: &Scope, decision: &Entry) -> Vec<Rejection> {
        rejections::of(&mut self.ready(memory, scope), memory, scope, decision)
    }

    /// Groups of findings that say the same thing, among the newest `examined` of all projects.
    pub fn recurring(&self, memory: &Memory, examined: usize) -> Vec<Vec<Slot>> {
        self.recurrences.lock().groups(memory, examined)
    }

    fn ready(&self, memory: &Memory, scope: &Scope) -> MutexGuard<'_, Index> {
        let mut index = self.index.lock();
        index.catch_up(memory, scope, usize::MAX);
        index
    }
}
