//! Recall by meaning. It only ever adds to word search: without a working model, and for whatever
//! is not embedded yet, words decide alone.

pub(super) mod fusion;

#[cfg(not(feature = "meaning"))]
mod absent;
#[cfg(feature = "meaning")]
mod embedder;
#[cfg(feature = "meaning")]
mod ledger;
#[cfg(feature = "meaning")]
mod priority;
#[cfg(feature = "meaning")]
mod state;
#[cfg(feature = "meaning")]
mod vectors;

#[cfg(not(feature = "meaning"))]
pub use absent::Meaning;
#[cfg(feature = "meaning")]
pub use embedder::Meaning;
use foldhash::HashMap;
use protocol::EntryId;

/// How close in meaning the entries are to one query.
pub struct Closeness {
    /// Lacks entries that are not embedded yet, or are in a script that the model does not know.
    pub similarities: HashMap<EntryId, f32>,
    /// The share of meaning in a fused score.
    pub weight: f32,
    /// The least similarity at which an entry is shown on meaning alone.
    pub floor: f32,
}
