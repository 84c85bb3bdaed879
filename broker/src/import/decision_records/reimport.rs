//! What lets a later import find a record's entries again.

use std::path::Path;

use protocol::EntryId;

use super::{
    AUTHOR,
    folder::File,
    reading,
    release_1::{self, page::Page, written},
};
use crate::{
    export::markdown::label,
    import::{
        collector::{Collector, derive_id},
        following::Release1Reading,
        provenance::{Extent, Read, digest},
    },
    memory::{
        entry::{Entry, Rel},
        redaction,
    },
};

/// The id of the resolution that retires or supersedes `decision`.
pub fn ending_id(decision: EntryId, rel: Rel) -> EntryId {
    let word = if rel == Rel::Retires { "retired" } else { "superseded" };
    derive_id(&[AUTHOR, word, &decision.to_string()])
}

/// Where in which file a record stands, and the id of its words.
pub struct Position<'a> {
    pub file: &'a File,
    pub anchor: Option<String>,
    pub words: EntryId,
}

impl Position<'_> {
    /// `entry` is the record's decision, or the question that stands for it while it is proposed.
    pub fn add(self, entry: Entry, ending: Option<Entry>, collector: &mut Collector) {
        let Self { file, anchor, words } = self;
        let extent = anchor.map_or_else(|| Extent::File(digest(&file.text)), Extent::Part);
        collector.add_read(Read { file: file.path.clone(), extent, entry, words, ending });
    }
}

/// What a document that was merely come across has to offer.
pub enum Prospect {
    Records,
    /// It can be read as a record, as release 1 did, but is not laid out as one.
    Informal,
    /// It holds no record, and release 1 may have stored one from it.
    Misread,
    Nothing,
}

pub fn prospect(path: &Path, text: &str) -> Prospect {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    if reading::holds_records(path, text) {
        Prospect::Records
    } else if release_1::ids(text, &stem).is_none() {
        Prospect::Nothing
    } else if reading::read(path, text).is_ok() {
        Prospect::Informal
    } else {
        Prospect::Misread
    }
}

/// `None` when release 1 saw no record in the file, or one of our own exports.
pub fn release_1_reading(file: &File) -> Option<Release1Reading> {
    let page = Page::parse(&file.text);
    if page.front(label::ID).is_some_and(|id| id.parse::<EntryId>().is_ok()) {
        return None;
    }
    let mut record = written::read(&page, &file.stem)?;
    let release_1::Ids { decision, proposal } = release_1::ids(&file.text, &file.stem)?;
    // They are compared with stored text.
    let mut wording = format!("{} {}", record.text, record.detail);
    redaction::redact(&mut wording);
    redaction::redact(&mut record.title);
    Some(Release1Reading { path: String::new(), decision, proposal, title: record.title, wording })
}
