//! Stands in for the embedder in a build without the `meaning` feature.

use std::{fs, sync::Arc};

use anyhow::Result;
use protocol::{Home, wire::ModelReport};

use super::Closeness;
use crate::store::Store;

pub struct Meaning;

impl Meaning {
    pub fn start(home: &Home, _: &Arc<Store>) -> Result<Arc<Self>> {
        // This build could not take a forgotten entry's vector out of another build's cache.
        let _ = fs::remove_file(home.vectors());
        Ok(Arc::new(Self))
    }

    pub fn closeness(&self, _query: &str) -> Option<Closeness> {
        None
    }

    pub fn catch_up(&self) {}

    pub fn reload(&self) {}

    pub fn report(&self) -> ModelReport {
        ModelReport::default()
    }
}
