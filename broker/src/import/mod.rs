//! Turns other programs' files, and our own exports, into entries. Nothing here touches the store.
//!
//! An entry's id and bytes follow from what its source says, never from where or when it is read.
//! So two machines agree, and a repeat adds nothing. How they follow is part of format 1.

mod collector;
mod context;
mod dates;
mod decision_records;
mod detect;
pub mod discovery;
mod entries;
mod file;
mod graph;
mod history;
mod json;
mod outcome;
mod outline;
mod thoughts;

use std::path::Path;

use anyhow::{Context, bail};

pub use self::outcome::{Format, Import, Problem, Redacted};
use self::{collector::Collector, detect::Source, history::Repository, outcome::UnknownFormat};

/// Reads a file or a folder in any format. It fails only when nothing at all can be read.
pub fn read(path: &Path) -> anyhow::Result<Import> {
    let mut collector = Collector::default();
    let sources = detect::sources(path, &mut collector);
    let mut formats = Vec::new();
    let mut failure = None;
    for source in &sources {
        let (Source::File(path) | Source::History(path) | Source::DecisionRecords(path)) = source;
        match read_source(source, collector.at(path)) {
            Ok(format) => formats.push(format),
            Err(cause) => {
                collector.at(path).leave_out("", format_args!("{cause:#}"));
                failure = Some(cause.context(format!("cannot import {}", path.display())));
            }
        }
    }
    formats.dedup();
    match (&formats[..], failure) {
        ([], Some(failure)) => Err(failure),
        (&[format], _) => Ok(collector.finish(format)),
        _ => Ok(collector.finish(Format::Mixed)),
    }
}

/// Reads one `context.json` of the old thinking-partner server.
pub fn old_context(bytes: Vec<u8>) -> anyhow::Result<Import> {
    let mut collector = Collector::default();
    collector.at(Path::new(detect::CONTEXT_FILE));
    json::read_bytes(&bytes, &mut collector, context::read)?;
    Ok(collector.finish(Format::Context))
}

fn read_source(source: &Source, collector: &mut Collector) -> anyhow::Result<Format> {
    match source {
        Source::File(path) => json::read_bytes(&file::load(path)?, collector, |text, collector| {
            read_json(path, text, collector)
        }),
        Source::DecisionRecords(path) => {
            decision_records::read(path, collector).map(|()| Format::DecisionRecords)
        }
        Source::History(path) => {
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
