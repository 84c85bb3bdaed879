//! Turns other programs' files, and our own exports, into entries. Nothing here touches the store.
//!
//! An entry's id and bytes follow from what its source says, never from where or when it is read.
//! So two machines agree, and a repeat adds nothing. How they follow is part of format 1.

mod context;
mod dates;
mod decision_records;
mod detect;
mod entries;
mod graph;
mod harvest;
mod history;
mod json;
mod thoughts;

use std::{collections::BTreeSet, fmt, fs::File, io::Read, path::Path};

use anyhow::{Context, bail, ensure};
use serde::Serialize;

use self::{detect::Source, harvest::Harvest, history::Repository};
use crate::memory::record::Record;

const MEBIBYTE: u64 = 1024 * 1024;
const MAX_FILE_BYTES: u64 = 512 * MEBIBYTE;

const UNKNOWN_FORMAT: &str = "it is in no format that can be imported. Those are `context.json`, \
    `.thoughts/`, `memory.jsonl`, the JSON Lines of `broker export`, and Markdown decision records";

#[derive(Debug)]
pub struct Import {
    pub format: Format,
    /// One for each id.
    pub records: Vec<Record>,
    pub problems: Vec<Problem>,
    pub redacted: Redacted,
    /// The titles of the decision records that people wrote.
    titles: Vec<String>,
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

/// Reads a file or a folder in any format. It fails only when nothing at all can be read.
pub fn read(path: &Path) -> anyhow::Result<Import> {
    let mut harvest = Harvest::default();
    let sources = detect::sources(path, &mut harvest);
    let mut formats = Vec::new();
    let mut failure = None;
    for source in &sources {
        let (Source::File(path) | Source::History(path) | Source::DecisionRecords(path)) = source;
        match read_source(source, harvest.at(path)) {
            Ok(format) => formats.push(format),
            Err(cause) => {
                harvest.at(path).leave_out("", format_args!("{cause:#}"));
                failure = Some(cause.context(format!("cannot import {}", path.display())));
            }
        }
    }
    formats.dedup();
    match (&formats[..], failure) {
        ([], Some(failure)) => Err(failure),
        (&[format], _) => Ok(harvest.finish(format)),
        _ => Ok(harvest.finish(Format::Mixed)),
    }
}

/// Reads one `context.json` of the old thinking-partner server.
pub fn old_context(bytes: Vec<u8>) -> anyhow::Result<Import> {
    let mut harvest = Harvest::default();
    harvest.at(Path::new(detect::CONTEXT_FILE));
    context::read(&json::decode(bytes, &mut harvest)?, &mut harvest)?;
    Ok(harvest.finish(Format::Context))
}

fn read_source(source: &Source, harvest: &mut Harvest) -> anyhow::Result<Format> {
    match source {
        Source::File(path) => read_file(path, harvest),
        Source::DecisionRecords(path) => {
            decision_records::read(path, harvest).map(|()| Format::DecisionRecords)
        }
        Source::History(path) => {
            Repository::at(path)
                .context("it is no repository")?
                .read(detect::CONTEXT_FILE, harvest);
            Ok(Format::Context)
        }
    }
}

fn read_file(path: &Path, harvest: &mut Harvest) -> anyhow::Result<Format> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let text = json::decode(load(path)?, harvest)?;
    let format = detect::format(&text, &name);
    let before = harvest.records.len();
    let outcome = match format {
        Some(Format::Context) => context::read(&text, harvest),
        _ if text.trim().is_empty() => bail!("it is empty"),
        Some(Format::Thoughts) => thoughts::read(&text, harvest),
        Some(Format::Entries) => entries::read(&text, harvest),
        Some(Format::MemoryGraph) => json::read_lines(&text, graph::read_line, harvest),
        _ => bail!(UNKNOWN_FORMAT),
    };
    let is_context = format == Some(Format::Context);
    if let Some(repository) = path.parent().filter(|_| is_context).and_then(Repository::at) {
        repository.read(&name, harvest);
    }
    match outcome {
        Err(cause) if harvest.records.len() == before => return Err(cause),
        Err(cause) => harvest.note("", cause),
        Ok(()) => {}
    }
    format.context(UNKNOWN_FORMAT)
}

fn load(path: &Path) -> anyhow::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    ensure!(size <= MAX_FILE_BYTES, too_large(size));
    // A pipe does not know its size.
    let mut bytes = Vec::with_capacity(size as usize);
    let size = file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64;
    ensure!(size <= MAX_FILE_BYTES, too_large(size));
    Ok(bytes)
}

fn too_large(size: u64) -> String {
    let (size, limit) = (size.div_ceil(MEBIBYTE), MAX_FILE_BYTES / MEBIBYTE);
    format!(
        "it holds {size} MiB, and the limit is {limit} MiB a file; split it and import each part"
    )
}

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
