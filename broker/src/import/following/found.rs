//! What one import read, as the command hands it to the broker.

use protocol::{EntryId, Time};
use serde::{Deserialize, Serialize};

use crate::memory::entry::{Entry, Source};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Found {
    pub records: Vec<Sourced>,
    pub release_1: Vec<Release1Reading>,
    /// The files and folders that were read whole, named as sources are.
    pub searched: Vec<Source>,
}

/// A record with the place that it was read from.
#[derive(Debug, Serialize, Deserialize)]
pub struct Sourced {
    /// As an empty store would get it. It supersedes other records by their `words`.
    pub entry: Entry,
    /// The id that follows from its words, which for a proposal is not the entry's.
    pub words: EntryId,
    /// The resolution that puts it out of force, where no other record does.
    pub ending: Option<Entry>,
    pub source: Source,
    pub private: bool,
    /// When its file last changed.
    pub changed: Time,
    /// False where other words make another record, as among a graph's observations.
    pub can_be_reworded: bool,
}

/// The one record that release 1 saw in a file, rightly or not.
#[derive(Debug, Serialize, Deserialize)]
pub struct Release1Reading {
    /// The file, named as a source is.
    pub path: String,
    pub decision: EntryId,
    pub proposal: EntryId,
    pub title: String,
    /// Its text and its reasoning.
    pub wording: String,
}

impl Found {
    /// Whether a record at `source` would have been read.
    pub fn covers(&self, source: &Source) -> bool {
        self.searched.iter().any(|searched| {
            if searched.path.is_empty() {
                return !is_outside(source) && is_same_repository(searched, source);
            }
            let rest = source.path.strip_prefix(&searched.path);
            let is_below = rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
            is_below && is_same_repository(searched, source)
        })
    }
}

pub fn is_same_file(one: &Source, other: &Source) -> bool {
    one.path == other.path && is_same_repository(one, other)
}

pub fn is_same_place(one: &Source, other: &Source) -> bool {
    is_same_file(one, other) && one.anchor == other.anchor
}

/// Whether the file is in no repository, so that its path is this machine's own.
pub fn is_outside(source: &Source) -> bool {
    source.path.starts_with(['/', '~']) || source.path.get(1..3) == Some(":/")
}

fn is_same_repository(one: &Source, other: &Source) -> bool {
    let (one, other) = (&one.repository, &other.repository);
    one.is_empty() || other.is_empty() || one.iter().any(|mark| other.contains(mark))
}
