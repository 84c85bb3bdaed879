//! Finding entries by their words and their meaning. The word index lives in memory, and is built
//! or restored for each project when it is first needed.

mod advice;
mod batch;
mod choice;
mod conflicts;
mod evidence;
mod excerpt;
mod index;
mod meaning;
mod nearest;
mod profile;
mod ranking;
mod recurring;
mod rejections;
mod related;
mod segment;
mod vocabulary;
mod words;

use std::{io::Read, ops::Deref, sync::Arc};

use parking_lot::{Mutex, MutexGuard};

use crate::memory::{Memory, Node, Refusal, Slot, code::Conflicts, entry::Entry, projects::Scope};
pub use advice::Advice;
pub use choice::without_reason;
use conflicts::ConflictFinder;
use evidence::Evidence;
pub use excerpt::EXCERPT_BYTES;
use index::Index;
pub use meaning::{Closeness, Meaning};
pub use nearest::Matter;
pub use ranking::{Found, Hit, Search};
use recurring::Recurrences;
pub use rejections::{Ground, RejectedOption, Rejection};

/// How many entries are indexed between two chances for others to go first.
const STEP: usize = 512;

/// The indexes of one memory.
#[derive(Default)]
pub struct Searcher {
    /// Taken before the memory, so that two callers do not index the same batch.
    indexing: Mutex<()>,
    index: Mutex<Index>,
    recurrences: Mutex<Recurrences>,
    conflicts: Mutex<ConflictFinder>,
}

impl Searcher {
    /// How many entries in scope are not indexed yet.
    pub fn backlog(&self, memory: &Memory, scope: &Scope) -> usize {
        self.index.lock().backlog(memory, scope)
    }

    /// Takes in the word index that `open` gives, once, if much is waiting to be indexed.
    pub fn restore<R: Read>(
        &self,
        memory: &Memory,
        scope: &Scope,
        open: impl FnOnce() -> Option<R>,
    ) {
        self.index.lock().restore(memory, scope, open);
    }

    /// Whether saving the word index would spare the next broker much work.
    pub fn is_worth_saving(&self) -> bool {
        self.index.lock().is_worth_saving()
    }

    /// The word index as [`Self::restore`] reads it, if it is still worth saving.
    pub fn saved(&self, memory: &Memory) -> anyhow::Result<Option<Vec<u8>>> {
        self.index.lock().saved(memory)
    }

    /// Indexes some entries, and says whether any remain. It holds the memory only briefly, so
    /// that a large project's first search does not hold up other clients.
    pub fn index_some<M: Deref<Target = Memory>>(
        &self,
        take_memory: impl Fn() -> M,
        scope: &Scope,
    ) -> bool {
        let turn = self.indexing.lock();
        let mut memory = take_memory();
        let large_backlog = self.index.lock().large_backlog(&memory, scope);
        if let Some((mark, batch)) = large_backlog {
            drop(memory);
            let segments = batch.segments();
            memory = take_memory();
            self.index.lock().append(&memory, &mark, segments);
        } else {
            let mut index = self.index.lock();
            index.catch_up(&memory, scope, STEP);
            MutexGuard::unlock_fair(index);
        }
        MutexGuard::unlock_fair(turn);
        self.backlog(&memory, scope) > 0
    }

    /// Indexes what is waiting, if that is little.
    pub fn index_if_quick(&self, memory: &Memory, scope: &Scope) {
        let mut index = self.index.lock();
        if index.backlog(memory, scope) <= STEP {
            index.catch_up(memory, scope, STEP);
        }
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

    /// The `most` entries that are nearest to `matter`, of those that `admits` accepts. Scores
    /// compare only within one answer.
    pub fn nearest(
        &self,
        memory: &Memory,
        scope: &Scope,
        matter: &Matter,
        most: usize,
        admits: impl Fn(Slot) -> bool,
    ) -> Vec<(Slot, f32)> {
        nearest::rank(&mut self.ready(memory, scope), memory, scope, matter, most, admits)
    }

    /// Those of `slots` that share more with `text` than a word by chance.
    pub fn with_evidence(
        &self,
        memory: &Memory,
        scope: &Scope,
        text: &str,
        mut slots: Vec<Slot>,
    ) -> Vec<Slot> {
        let index = self.ready(memory, scope);
        let evidence = Evidence::of(&index, text);
        slots.retain(|&slot| evidence.points_to(&index, scope, memory[slot].entry()));
        slots
    }

    /// What the writer of `entry` should know of.
    pub fn advice(
        &self,
        memory: &Memory,
        scope: &Scope,
        entry: &Entry,
        closeness: Option<&Closeness>,
    ) -> Advice {
        advice::gather(&mut self.ready(memory, scope), memory, scope, entry, closeness)
    }

    /// Whether `entry` holds most of the words of `text`, however common they are.
    pub fn is_about(&self, text: &str, entry: &Entry) -> bool {
        related::is_about(&self.index.lock().vocabulary, text, entry)
    }

    /// The decisions in scope that go back on one another. It needs no word index.
    pub fn conflicts(&self, memory: &Memory, scope: &Scope) -> Arc<Conflicts> {
        self.conflicts.lock().find(memory, scope)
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
