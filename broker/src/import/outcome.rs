//! What an import found: its records, their format, and what was wrong with the source.

use std::{collections::BTreeSet, fmt};

use serde::Serialize;

use crate::memory::record::Record;

#[derive(Debug)]
pub struct Import {
    pub format: Format,
    /// One for each id.
    pub records: Vec<Record>,
    pub problems: Vec<Problem>,
    pub redacted: Redacted,
    /// The titles of the decision records that people wrote.
    pub(super) titles: Vec<String>,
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
    /// A folder that holds the files of more than one server.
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
     `memory.jsonl`, the JSON Lines of `broker export`, and Markdown decision records"
)]
pub struct UnknownFormat;

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Context => "the old thinking-partner server's data",
            Self::Thoughts => "unconventional-thinking's thoughts",
            Self::Entries => "an export",
            Self::MemoryGraph => "the memory server's graph",
            Self::DecisionRecords => "decision records",
            Self::Mixed => "several formats",
        })
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.cause)
    }
}
