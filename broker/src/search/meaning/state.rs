//! What is known of the model: whether one is installed, whether it works, and whether it is in
//! memory. It follows the model's folder, so that installing or repairing needs no restart.

use std::{
    fs,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use protocol::Home;

use super::{ledger::Ledger, vectors::Vectors};
use crate::{
    model::{FolderStamp, Installed, Model},
    store::Store,
};

/// A fault such as a full disk may pass without any change to the model.
const RETRY_AFTER: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct State {
    pub installed: Option<Installed>,
    /// Kept while the model is damaged, so that forgetting still removes vectors.
    pub ledger: Option<Ledger>,
    /// With the time of its last use.
    pub loaded: Option<(Arc<Model>, Instant)>,
    pub problem: Option<(String, Instant)>,
    glance: Option<FolderStamp>,
}

impl State {
    /// Catches up with the model's folder and with the catalog.
    pub fn refresh(&mut self, home: &Home, store: &Store) {
        let glance = Some(FolderStamp::take(home));
        let may_retry = self.problem.as_ref().is_some_and(|(_, at)| at.elapsed() > RETRY_AFTER);
        if glance != self.glance || may_retry {
            *self = Self { glance, ..Self::default() };
            let opened = self.open(home);
            if self.ledger.is_none() {
                let _ = fs::remove_file(home.vectors());
            }
            self.attempt(opened);
        }
        let followed = self.ledger.as_mut().map(|ledger| ledger.follow(store.catalog()));
        self.attempt(followed.transpose().with_context(|| cache_fault(home)));
    }

    fn open(&mut self, home: &Home) -> Result<()> {
        self.installed = Installed::find(home)?;
        let Some(installed) = &self.installed else { return Ok(()) };
        let vectors = Vectors::open(&home.vectors(), &installed.identity(), installed.width.into());
        self.ledger = Some(Ledger::new(vectors.with_context(|| cache_fault(home))?));
        installed.check()
    }

    /// The model, loaded if need be, unless there is none or something is wrong.
    pub fn model(&mut self) -> Option<Arc<Model>> {
        let installed = self.installed.as_ref()?;
        if self.problem.is_some() {
            return None;
        }
        let model = match self.loaded.take() {
            Some((model, _)) => model,
            None => {
                let loaded = Model::load(installed);
                let remedy = "cannot load the model; run `broker model install`";
                Arc::new(self.attempt(loaded.context(remedy))?)
            }
        };
        self.loaded = Some((model.clone(), Instant::now()));
        Some(model)
    }

    /// A failure switches meaning off until the next retry, and is kept for `status`.
    pub fn attempt<T>(&mut self, outcome: Result<T>) -> Option<T> {
        if let Err(error) = &outcome {
            tracing::warn!("searching by words alone: {error:#}");
            self.problem.get_or_insert_with(|| (format!("{error:#}"), Instant::now()));
            self.loaded = None;
        }
        outcome.ok()
    }

    /// Whether `model` is still the one in use.
    pub fn uses(&self, model: &Arc<Model>) -> bool {
        self.loaded.as_ref().is_some_and(|(loaded, _)| Arc::ptr_eq(loaded, model))
    }
}

pub fn cache_fault(home: &Home) -> String {
    format!("cannot use {}; check the disk, then run `broker model wait`", home.vectors().display())
}
