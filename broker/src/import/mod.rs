//! Turns other programs' files, and our own exports, into entries. Nothing here writes to the store.
//!
//! An entry's id and bytes follow from what its source says, never from where or when it is read.
//! So two machines agree, and a repeat adds nothing. How they follow is part of format 1.
//! What a checkout adds, and what changes in a file later, is the job of [`following`].

mod collector;
mod context;
mod dates;
mod decision_records;
mod detect;
pub mod discovery;
mod entries;
mod file;
pub mod following;
mod graph;
mod history;
mod inputs;
mod json;
mod json_lines;
mod notes;
mod outcome;
mod outline;
mod provenance;
mod spool;
mod thoughts;

use std::path::Path;

use anyhow::{Context, bail};

pub use self::outcome::{Format, Import, Problem, Redacted};
use self::{
    collector::Collector,
    decision_records::NoRecord,
    following::Found,
    history::Repository,
    inputs::Input,
    outcome::{NothingFound, UnknownFormat},
    provenance::{Extent, Read},
};

/// Reads a file or a folder in any format. It fails only when nothing at all can be read.
pub fn read(path: &Path) -> anyhow::Result<Import> {
    let mut collector = Collector::default();
    let (inputs, searched) = inputs::at(path, &mut collector);
    let mut formats = Vec::new();
    let mut failure = None;
    for input in &inputs {
        let place = match input {
            Input::Json(file) | Input::History(file) | Input::Note(file) => file,
            Input::Documents(_) => path,
        };
        match read_input(input, collector.at(place)) {
            Ok(format) => formats.push(format),
            Err(cause)
                if path.is_dir()
                    && matches!(input, Input::Documents(_))
                    && (cause.is::<UnknownFormat>() || cause.is::<NoRecord>()) => {}
            Err(cause) => {
                if !matches!(input, Input::Documents(_)) {
                    collector.at(place).leave_out("", format_args!("{cause:#}"));
                }
                failure = Some(cause.context(format!("cannot import {}", place.display())));
            }
        }
    }
    formats.dedup();
    if formats.is_empty() {
        match (failure, collector.problems.iter().find(|problem| problem.left_out)) {
            (Some(failure), _) => return Err(failure),
            (None, Some(problem)) => bail!("cannot import {problem}"),
            (None, None) => bail!("cannot import {}: {NothingFound}", path.display()),
        }
    }
    let found = provenance::establish(&mut collector, &searched);
    collector.finish(formats, found)
}

/// Reads one `context.json` of the old thinking-partner server.
pub fn old_context(bytes: Vec<u8>) -> anyhow::Result<Import> {
    let mut collector = Collector::default();
    collector.at(Path::new(detect::CONTEXT_FILE));
    json::read_bytes(&bytes, &mut collector, context::read)?;
    collector.finish(vec![Format::Context], Found::default())
}

fn read_input(input: &Input, collector: &mut Collector) -> anyhow::Result<Format> {
    match input {
        Input::Json(path) => {
            let file = file::Opened::at(path)?;
            if file
                .utf8_head()
                .is_some_and(|head| detect::format(&head, "") == Some(Format::Entries))
            {
                entries::read_stream(file.lines(), collector)?;
                return Ok(Format::Entries);
            }
            let before = collector.records.len();
            let format = json::read_bytes(&file.into_bytes()?, collector, |text, collector| {
                read_json(path, text, collector)
            })?;
            if format == Format::MemoryGraph {
                let entries = collector.records[before..].iter().map(|record| record.entry.clone());
                collector.reads.extend(entries.map(|entry| {
                    let (file, words) = (path.clone(), entry.id);
                    Read { file, extent: Extent::Statement, entry, words, ending: None }
                }));
            }
            Ok(format)
        }
        Input::Documents(paths) => {
            decision_records::read(paths, collector).map(|()| Format::DecisionRecords)
        }
        Input::Note(path) => notes::read(path, collector).map(|()| Format::Notes),
        Input::History(path) => {
            Repository::at(path)
                .context("it is no repository")?
                .read(detect::CONTEXT_FILE, collector);
            Ok(Format::Context)
        }
    }
}

fn read_json(path: &Path, text: &str, collector: &mut Collector) -> anyhow::Result<Format> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let format = detect::format(text, &name);
    let before = collector.records.len();
    let outcome = match format {
        Some(Format::Context) => context::read(text, collector),
        _ if text.trim().is_empty() => bail!("it is empty"),
        Some(Format::Thoughts) => thoughts::read(text, collector),
        Some(Format::Entries) => entries::read(text, collector),
        Some(Format::MemoryGraph) => graph::read(text, collector),
        _ => bail!(UnknownFormat),
    };
    if format == Some(Format::Context)
        && let Some(repository) = path.parent().and_then(Repository::at)
    {
        repository.read(&name, collector);
    }
    match outcome {
        Err(cause) if collector.records.len() == before => return Err(cause),
        Err(cause) => collector.note("", cause),
        Ok(()) => {}
    }
    Ok(format.ok_or(UnknownFormat)?)
}
