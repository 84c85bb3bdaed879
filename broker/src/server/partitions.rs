//! The unit of state: one project's memory and indexes, under locks of their own.
//!
//! A partition is built when it is first read, and catches up with the catalog on each read. So a
//! commit waits for no reader, and a conversation pays for its own project alone.

use std::{
    sync::Arc,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use parking_lot::{Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};

use protocol::{Bound, ProjectId};

use crate::{
    memory::{Memory, Selection, catalog, projects::Scope},
    search::Searcher,
    store::Store,
};

/// More projects than a person works in at once. One that was dropped is built again when read.
const MOST_LOADED: usize = 32;
/// A briefing or a hook indexes this many entries itself. More are left to the background.
const QUICK_TO_INDEX: usize = 3500;
/// This many of a large memory's newest entries are read in the background, so that calls seldom
/// wait for the disk. Older ones are read when they are needed.
const READ_AHEAD: usize = 20_000;

pub struct Partitions {
    store: Arc<Store>,
    /// The most recently used last.
    loaded: Mutex<Vec<Arc<Partition>>>,
}

pub struct Partition {
    pub selection: Selection,
    pub searcher: Searcher,
    store: Arc<Store>,
    memory: RwLock<Memory>,
    /// The last thread that indexed in the background.
    indexer: Mutex<Option<JoinHandle<()>>>,
}

impl Partitions {
    pub fn new(store: Arc<Store>) -> Self {
        Self { store, loaded: Mutex::default() }
    }

    pub fn get(&self, selection: Selection) -> Arc<Partition> {
        let mut loaded = self.loaded.lock();
        let partition = match loaded.iter().rposition(|known| known.selection == selection) {
            Some(position) => loaded.remove(position),
            None => self.build(selection, None),
        };
        loaded.push(partition.clone());
        let evicted = (loaded.len() > MOST_LOADED).then(|| loaded.remove(0));
        // Freeing a large project takes a while, which others must not wait for.
        drop(loaded);
        drop(evicted);
        partition
    }

    /// Keeps the large word indexes for the next broker. The store must still be open.
    pub fn save_indexes(&self) {
        let loaded = self.loaded.lock().clone();
        for partition in loaded.iter().filter(|partition| partition.searcher.is_worth_saving()) {
            if let Err(error) = partition.save_index() {
                tracing::warn!("cannot save a word index, so the next start is slower: {error:#}");
            }
        }
    }

    /// One that is not kept. The past is seldom asked for, and then seldom for the same moment.
    pub fn build(&self, selection: Selection, as_of: Option<Bound>) -> Arc<Partition> {
        Arc::new(Partition {
            memory: RwLock::new(Memory::new(selection.clone(), as_of)),
            selection,
            searcher: Searcher::default(),
            store: self.store.clone(),
            indexer: Mutex::default(),
        })
    }
}

impl Partition {
    /// It holds everything that was committed before this call. Holding two at once can deadlock.
    pub fn memory(&self) -> RwLockReadGuard<'_, Memory> {
        let memory = self.memory.read();
        if memory.is_current(&self.store.catalog()) {
            return memory;
        }
        drop(memory);
        let mut memory = self.memory.write();
        let update = memory.update_from(&self.store.catalog());
        let is_of_one_moment = update.is_whole();
        if let Some(update) = memory.complete(update, || self.store.catalog()) {
            memory.apply(update);
        }
        if !is_of_one_moment {
            // Commits may have come in between. They are few, so others can wait for this round.
            let update = {
                let catalog = self.store.catalog();
                memory.complete(memory.update_from(&catalog), || &*catalog)
            };
            memory.apply(update.expect("the catalog was held throughout"));
            read_ahead(&memory);
        }
        RwLockWriteGuard::downgrade(memory)
    }

    /// Indexes what is in scope, letting other calls through meanwhile. The caller must not hold
    /// the memory.
    pub fn index(&self, scope: &Scope) {
        self.restore_index(&self.memory(), scope);
        while self.searcher.index_some(|| self.memory(), scope) {}
    }

    /// Waits until [`Self::is_index_ready`], or for `limit`.
    pub fn wait_for_index(self: &Arc<Self>, scope: &Scope, limit: Duration) {
        let start = Instant::now();
        while !self.is_index_ready(&self.memory(), scope) && start.elapsed() < limit {
            thread::sleep(Duration::from_millis(5));
        }
    }

    /// Whether using the index now is quick. If it is not, this starts building it.
    pub fn is_index_ready(self: &Arc<Self>, memory: &Memory, scope: &Scope) -> bool {
        self.restore_index(memory, scope);
        if self.searcher.backlog(memory, scope) <= QUICK_TO_INDEX {
            return true;
        }
        let mut indexer = self.indexer.lock();
        if indexer.as_ref().is_none_or(JoinHandle::is_finished) {
            let (partition, scope) = (self.clone(), scope.clone());
            let index = move || partition.index(&scope);
            *indexer = thread::Builder::new().name("indexer".into()).spawn(index).ok();
        }
        false
    }

    fn restore_index(&self, memory: &Memory, scope: &Scope) {
        self.searcher.restore(memory, scope, || self.store.open_cache(&self.index_name()));
    }

    fn save_index(&self) -> anyhow::Result<()> {
        let memory = self.memory();
        match (memory.version(), self.searcher.saved(&memory)?) {
            (Some(version), Some(bytes)) => {
                self.store.save_cache(&self.index_name(), version, &bytes)
            }
            _ => Ok(()),
        }
    }

    fn index_name(&self) -> String {
        format!("words-{}", ProjectId::derive(&["words", &format!("{:?}", self.selection)]))
    }
}

fn read_ahead(memory: &Memory) {
    let newest = memory.slots().rev().take(READ_AHEAD);
    let rows = Vec::from_iter(newest.map(|slot| memory[slot].row.clone()));
    let read = move || catalog::load_quietly(rows.iter().map(Arc::as_ref));
    let _ = thread::Builder::new().name("loader".into()).spawn(read);
}
