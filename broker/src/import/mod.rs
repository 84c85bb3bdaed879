//! Turns other programs' files, and our own exports, into entries. Nothing here touches the store.
//!
//! An entry's id and bytes follow from what its source says, never from where or when it is read.
//! So two machines agree, and a repeat adds nothing. How they follow is part of format 1.

mod context;
mod dates;
mod harvest;
mod json;

use std::{collections::BTreeSet, fmt};

use serde::Serialize;

use self::harvest::Harvest;
use crate::memory::record::Record;

#[derive(Debug)]
pub struct Import {
    pub format: Format,
    /// One for each id.
    pub records: Vec<Record>,
    pub problems: Vec<Problem>,
    pub redacted: Redacted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// The old thinking-partner server's `context.json`.
    Context,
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

/// Reads one `context.json` of the old thinking-partner server.
pub fn old_context(bytes: Vec<u8>) -> anyhow::Result<Import> {
    let mut harvest = Harvest::of("context.json");
    context::read(&json::decode(bytes, &mut harvest)?, &mut harvest)?;
    Ok(harvest.finish(Format::Context))
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.cause)
    }
}
