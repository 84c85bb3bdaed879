//! Gathers what the readers find: one record for each id, with no secrets, and every problem once.

use std::{
    collections::hash_map,
    fmt::Display,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Context;
use foldhash::{HashMap, HashSet};
use protocol::{EntryId, text::one_line};
use unicode_normalization::UnicodeNormalization;

use super::{
    following::{Found, Release1Reading},
    outcome::{Format, Import, Problem, Redacted},
    provenance::Read,
    spool::{self, Spool},
};
use crate::memory::{
    entry::{Author, Entry},
    record::Record,
    redaction,
};

/// Problems quote names and values from the file, so they are kept short and printable.
const PROBLEM_BYTES: usize = 400;

#[derive(Default)]
pub struct Collector {
    /// The file being read, as problems name it.
    source: String,
    pub records: Vec<Record>,
    /// The records of exports, which may be too many to hold.
    pub spool: Spool,
    /// Why the spool lacks some, which fails the whole import.
    spool_fault: Option<anyhow::Error>,
    pub problems: Vec<Problem>,
    /// Those of the records that will follow their files.
    pub reads: Vec<Read>,
    pub release_1: Vec<(PathBuf, Release1Reading)>,
    positions: HashMap<EntryId, usize>,
    redacted_ids: HashSet<EntryId>,
    redacted: Redacted,
}

impl Collector {
    /// Places the problems that follow in `file`.
    pub fn at(&mut self, file: &Path) -> &mut Self {
        self.source = file.display().to_string();
        self
    }

    pub fn add(&mut self, mut entry: Entry) {
        self.redact(&mut entry);
        self.keep(Record::new(entry));
    }

    /// Takes a record that is known by its file.
    pub fn add_read(&mut self, mut read: Read) {
        for entry in read.ending.iter_mut().chain([&mut read.entry]) {
            self.redact(entry);
            self.keep(Record::new(entry.clone()));
        }
        self.reads.push(read);
    }

    pub fn redact(&mut self, entry: &mut Entry) {
        let kinds = redaction::redact_entry(entry);
        self.count_secrets(entry.id, kinds);
    }

    /// Notes the kinds of secret that an entry held, if any.
    pub fn count_secrets(&mut self, id: EntryId, kinds: Vec<&'static str>) {
        if !kinds.is_empty() {
            self.redacted_ids.insert(id);
            self.redacted.kinds.extend(kinds);
        }
    }

    /// Takes a record as it is. Two under one id are settled as the store would settle them.
    pub fn keep(&mut self, record: Record) {
        match self.positions.entry(record.entry.id) {
            hash_map::Entry::Occupied(position) => {
                let held = &mut self.records[*position.get()];
                if record.beats(held) {
                    *held = record;
                }
            }
            hash_map::Entry::Vacant(position) => {
                position.insert(self.records.len());
                self.records.push(record);
            }
        }
    }

    /// As [`Self::keep`], for a line of an export.
    pub fn keep_exported(&mut self, record: &Record) {
        if self.spool_fault.is_none() {
            self.spool_fault = self.spool.keep(record).with_context(spool::cannot_write).err();
        }
    }

    /// What is unread may hold the tombstone of what was read, so nothing can be imported.
    pub fn fail_export(&mut self, cause: anyhow::Error) {
        self.spool_fault.get_or_insert(cause);
    }

    /// Takes another collector's records, and not its problems.
    pub fn absorb(&mut self, other: Self) {
        other.records.into_iter().for_each(|record| self.keep(record));
        self.redacted_ids.extend(other.redacted_ids);
        self.redacted.kinds.extend(other.redacted.kinds);
    }

    /// Reports what was worked around. An empty `place` is the whole file.
    pub fn note(&mut self, place: impl Display, cause: impl Display) {
        self.problems.push(self.problem(&place.to_string(), cause.to_string()));
    }

    /// Reports what could not be read.
    pub fn leave_out(&mut self, place: impl Display, cause: impl Display) {
        let problem = self.problem(&place.to_string(), cause.to_string());
        self.problems.push(Problem { left_out: true, ..problem });
    }

    pub fn has_left_out(&self, file: &Path) -> bool {
        let file = one_line(&file.display().to_string(), PROBLEM_BYTES);
        self.problems.iter().any(|problem| problem.left_out && problem.place.starts_with(&file))
    }

    fn problem(&self, place: &str, mut cause: String) -> Problem {
        let comma = if place.is_empty() { "" } else { ", " };
        let place = one_line(&format!("{}{comma}{place}", self.source), PROBLEM_BYTES);
        redaction::redact(&mut cause);
        Problem { place, cause: one_line(&cause, PROBLEM_BYTES), left_out: false }
    }

    pub fn finish(mut self, formats: Vec<Format>, found: Found) -> anyhow::Result<Import> {
        self.spool_fault.take().map_or(Ok(()), Err)?;
        self.settle_with_spool().with_context(spool::cannot_write)?;
        // Both sides of a conflict hold most records, and so share most problems.
        let mut seen = HashSet::default();
        self.problems.retain(|problem| seen.insert(problem.clone()));
        let redacted = Redacted { entries: self.redacted_ids.len(), ..self.redacted };
        Ok(Import {
            format: if let [only] = formats[..] { only } else { Format::Mixed },
            formats,
            records: self.records,
            exported: self.spool,
            problems: self.problems,
            redacted,
            found,
        })
    }

    /// A folder may hold both an export and the files that its entries came from.
    fn settle_with_spool(&mut self) -> io::Result<()> {
        for record in &mut self.records {
            if let Some(exported) = self.spool.remove(record.entry.id)?
                && exported.beats(record)
            {
                *record = exported;
            }
        }
        Ok(())
    }
}

/// An imported entry's author has no device, which would differ between machines.
pub fn author(client: &str) -> Arc<Author> {
    Arc::new(Author { client: client.to_owned(), ..Author::default() })
}

/// The id that follows from `parts`, however an editor has spaced them or spelled their accents.
pub fn derive_id(parts: &[&str]) -> EntryId {
    let compose = |part: String| if part.is_ascii() { part } else { part.nfc().collect() };
    let parts: Vec<String> = parts.iter().map(|part| compose(collapse_spaces(part))).collect();
    EntryId::derive(&parts.iter().map(String::as_str).collect::<Vec<_>>())
}

/// The words of `text`, with one space between them.
pub fn collapse_spaces(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
