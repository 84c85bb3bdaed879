//! What an import found: its records, their format, and what was wrong with the source.

use std::{collections::BTreeSet, fmt, io};

use anyhow::Context;
use foldhash::HashSet;
use serde::Serialize;

use super::{
    following::Found,
    spool::{self, Spool},
};
use crate::memory::record::Record;

#[derive(Debug)]
pub struct Import {
    pub format: Format,
    /// What it is made of, which is more than `format` only when that is mixed.
    pub formats: Vec<Format>,
    /// One for each id, together with `exported`.
    pub records: Vec<Record>,
    pub(super) exported: Spool,
    pub problems: Vec<Problem>,
    pub redacted: Redacted,
    /// Those of the records that are known by their files.
    pub found: Found,
}

impl Import {
    /// Takes out the records that are stored as they are, with no file to follow, and says how many
    /// they are. The others stay in `records`.
    pub fn take_without_source(
        &mut self,
    ) -> anyhow::Result<(usize, impl Iterator<Item = io::Result<Record>> + use<>)> {
        let sourced = self.found.records.iter();
        let entries = sourced.flat_map(|record| record.ending.iter().chain([&record.entry]));
        let ids: HashSet<_> = entries.map(|entry| entry.id).collect();
        let others = self.records.extract_if(.., |record| !ids.contains(&record.entry.id));
        let (others, exported) = (Vec::from_iter(others), std::mem::take(&mut self.exported));
        let count = exported.count() + others.len();
        let exported = exported.into_records().with_context(spool::cannot_write)?;
        Ok((count, exported.chain(others.into_iter().map(Ok))))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// The old thinking-partner server's `context.json`.
    Context,
    /// The unconventional-thinking server's `.thoughts/`.
    Thoughts,
    /// Our own JSON Lines.
    Entries,
    /// The official memory server's `memory.jsonl`.
    MemoryGraph,
    DecisionRecords,
    /// What Claude Code has noted on a project.
    Notes,
    /// A folder that holds several of the others.
    Mixed,
}

/// Something that was not as its format says.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub place: String,
    pub cause: String,
    /// Whether something was left out because of it. Otherwise it was worked around.
    pub left_out: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Redacted {
    /// How many entries held a secret.
    pub entries: usize,
    pub kinds: BTreeSet<&'static str>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "it is in no format that can be imported. Those are `context.json`, `.thoughts/`, \
     `memory.jsonl`, the JSON Lines of `broker export`, and decision records"
)]
pub struct UnknownFormat;

#[derive(Debug, thiserror::Error)]
#[error(
    "it holds no decision records, lists of decisions, knowledge graph or notes, and no format \
     that can be imported. Name a file to learn why it was passed over, or have a model read the \
     project with the `onboard` prompt"
)]
pub struct NothingFound;

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Context => "the old thinking-partner server's data",
            Self::Thoughts => "unconventional-thinking's thoughts",
            Self::Entries => "an export",
            Self::MemoryGraph => "the memory server's graph",
            Self::DecisionRecords => "decision records",
            Self::Notes => "Claude Code's notes",
            Self::Mixed => "several formats",
        })
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.cause)
    }
}
