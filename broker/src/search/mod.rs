//! Finding entries by their words and their meaning. The word index lives in memory, and is built
//! for each project when it is first needed.

mod excerpt;
mod index;
mod meaning;
mod profile;
mod ranking;
mod recurring;
mod rejections;
mod related;
mod vocabulary;
mod words;

use parking_lot::{Mutex, MutexGuard};

use crate::memory::{Memory, Node, Refusal, Slot, entry::Entry, projects::Scope};
pub use excerpt::EXCERPT_BYTES;
use index::Index;
pub use meaning::{Closeness, Meaning};
pub use ranking::{Found, Hit, Search};
use recurring::Recurrences;
pub use rejections::{RejectedOption, Rejection, without_reason};

/// How many entries are indexed between two chances for others to go first.
const STEP: usize = 128;

/// The indexes of one memory.
#[derive(Default)]
pub struct Searcher {
    index: Mutex<Index>,
    recurrences: Mutex<Recurrences>,
}

impl Searcher {
    /// How many entries in scope are not indexed yet.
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
    ) -> Result<Found, Refusal> {
        ranking::page(&mut self.ready(memory, scope), memory, scope, search)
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
        related::find(&mut self.ready(memory, scope), memory, scope, entry)
    }

    /// Whether `text` shares more than a chance word with `entry`.
    pub fn is_about(&self, text: &str, entry: &Entry) -> bool {
        related::is_about(&self.index.lock().vocabulary, text, entry)
    }

    /// Earlier decisions, in force or not, that turned down what `decision` chooses.
    pub fn rejections(&self, memory: &Memory, scope: &Scope, decision: &Entry) -> Vec<Rejection> {
        rejections::find(&mut self.ready(memory, scope), memory, scope, decision)
    }

    /// Those of `findings` that say the same thing, in groups.
    pub fn recurring(&self, findings: &[Node]) -> Vec<Vec<Node>> {
        self.recurrences.lock().groups(findings)
    }

    fn ready(&self, memory: &Memory, scope: &Scope) -> MutexGuard<'_, Index> {
        let mut index = self.index.lock();
        index.catch_up(memory, scope, usize::MAX);
        index
    }
}
