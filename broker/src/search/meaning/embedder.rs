//! Embeds entries in the background, newest first, and queries as they come.
//!
//! Its lock is taken before the catalog's, so nobody may call it while holding the catalog.

use std::{
    sync::{Arc, OnceLock},
    thread::{self, Thread},
    time::Duration,
};

use anyhow::{Context, Result};
use parking_lot::{Mutex, MutexGuard};
use protocol::{Home, wire::ModelReport};

use super::{
    Closeness,
    ledger::Job,
    priority::at_low_priority,
    state::{State, cache_fault},
};
use crate::{
    model::Model,
    settings::{self, Settings},
    store::Store,
};

/// Lets a write's reply leave first, and a burst of writes count as one.
const SETTLE: Duration = Duration::from_millis(50);

pub struct Meaning {
    home: Home,
    store: Arc<Store>,
    state: Mutex<State>,
    worker: OnceLock<Thread>,
}

impl Meaning {
    pub fn start(home: &Home, store: &Arc<Store>) -> Result<Arc<Self>> {
        let meaning = Arc::new(Self {
            home: home.clone(),
            store: store.clone(),
            state: Mutex::default(),
            worker: OnceLock::new(),
        });
        let for_worker = meaning.clone();
        let worker =
            thread::Builder::new().name("embedder".into()).spawn(move || for_worker.work());
        let worker = worker.context("cannot start the embedder")?.thread().clone();
        let _ = meaning.worker.set(worker.clone());
        store.on_change(move || worker.unpark());
        Ok(meaning)
    }

    /// Absent when words must decide alone.
    pub fn closeness(&self, query: &str) -> Option<Closeness> {
        let model = self.current().model()?;
        // The worker must learn that there is a model to drop.
        self.wake();
        let vector = model.knows(query).then(|| model.embed(&model.query(query)))?;
        let mut state = self.current_for(&model)?;
        let vector = state.attempt(vector)??;
        let similarities = state.ledger.as_ref()?.vectors.similarities(&vector);
        let similarities = state.attempt(similarities.with_context(|| cache_fault(&self.home)))?;
        // Words read all of a long query, so the model has a say only for the part that it read.
        let weight = model.recipe.weight * model.share_read(query);
        Some(Closeness { similarities, weight, floor: model.recipe.floor })
    }

    /// When it returns, no hidden entry has a vector on disk.
    pub fn catch_up(&self) {
        drop(self.current());
    }

    /// Looks again at the model, and retries whatever had failed.
    pub fn reload(&self) {
        let mut state = self.current();
        if state.problem.is_some() {
            *state = State::default();
        }
        self.wake();
    }

    pub fn report(&self) -> ModelReport {
        let wanted = self.settings().name;
        let state = self.current();
        let name = state.installed.as_ref().map(|installed| installed.name.clone());
        let is_chosen = wanted != settings::Model::default().name;
        let other = name.as_ref().filter(|name| is_chosen && !name.eq_ignore_ascii_case(&wanted));
        let mismatch = other.map(|name| {
            format!(
                "the settings name {wanted}, but {name} is installed; run `broker model install`"
            )
        });
        let (embedded, waiting) = match &state.ledger {
            Some(ledger) => (ledger.vectors.entries() as u64, ledger.waiting() as u64),
            None => (0, 0),
        };
        let problem = state.problem.as_ref().map(|(problem, _)| problem.clone()).or(mismatch);
        if waiting > 0 {
            self.wake();
        }
        ModelReport { name, loaded: state.loaded.is_some(), embedded, waiting, problem }
    }

    fn work(&self) {
        loop {
            thread::sleep(SETTLE);
            while let Some((model, job)) = self.next_job() {
                self.embed(&model, &job);
            }
            match self.drop_idle_model() {
                Some(idle_in) => thread::park_timeout(idle_in),
                None => thread::park(),
            }
        }
    }

    fn next_job(&self) -> Option<(Arc<Model>, Job)> {
        let mut state = self.current();
        let job = state.ledger.as_ref()?.next(&self.store.catalog())?;
        Some((state.model()?, job))
    }

    /// Gives up, leaving the entry to wait or not as the ledger says, when anything changes.
    fn embed(&self, model: &Arc<Model>, job: &Job) -> Option<()> {
        let mut vectors = Vec::new();
        for passage in model.passages(&job.text) {
            let vector = at_low_priority(|| model.embed(&passage));
            let mut state = self.current_for(model)?;
            vectors.extend(state.attempt(vector)?);
            state.ledger.as_ref().filter(|ledger| ledger.wants(job))?;
        }
        let mut state = self.current_for(model)?;
        let finished = state.ledger.as_mut()?.finish(job, &vectors);
        state.attempt(finished.with_context(|| cache_fault(&self.home)))
    }

    /// If the model stays, returns how long until it will have been idle for long enough.
    fn drop_idle_model(&self) -> Option<Duration> {
        let mut state = self.state.lock();
        let (model, used) = state.loaded.as_ref()?;
        // A search is using it.
        if Arc::strong_count(model) > 1 {
            return Some(Duration::ZERO);
        }
        let idle = used.elapsed();
        let left = Duration::from_secs(self.settings().idle_seconds).checked_sub(idle);
        if left.is_none() {
            state.loaded = None;
        }
        left
    }

    fn current(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock();
        state.refresh(&self.home, &self.store);
        state
    }

    /// Absent when `model` has been replaced or has failed meanwhile.
    fn current_for(&self, model: &Arc<Model>) -> Option<MutexGuard<'_, State>> {
        Some(self.current()).filter(|state| state.uses(model))
    }

    fn settings(&self) -> settings::Model {
        Settings::load(&self.home).unwrap_or_default().model
    }

    fn wake(&self) {
        self.worker.get().inspect(|worker| worker.unpark());
    }
}
