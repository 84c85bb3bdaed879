//! Turns the outline of a document that people wrote into decision records: one for the file, the
//! entries of a log, or what an instruction file lists under a heading of decisions.
//!
//! The words that it goes by are in `vocabulary.toml`.

mod fields;
mod heading;
mod layout;
mod lifecycle;
mod listed;
mod log;
mod options;
mod place;
mod record;
mod reference;
mod vocabulary;

use std::path::Path;

use foldhash::HashSet;

pub use self::{
    lifecycle::Lifecycle,
    place::is_instruction_file,
    reference::{Number, Reference},
    vocabulary::Stage,
};
use self::{
    place::Place,
    record::Draft,
    vocabulary::{Role, is_blank, normal},
};
use crate::import::outline::{Markup, Outline};

/// How many of an entry's first words tell it from the others, when it has no number.
const ANCHOR_WORDS: usize = 6;
/// With this many numbered entries, and most of them so, a log's other sections are asides.
const NUMBERED_LOG: usize = 3;

pub struct Written {
    /// `None` when the file is this one record. Otherwise what tells it from the file's others.
    pub anchor: Option<String>,
    pub title: String,
    pub number: Option<Number>,
    /// The title, and the section that states the decision.
    pub text: String,
    /// Every other section.
    pub detail: String,
    pub alternatives: Vec<String>,
    pub lifecycle: Lifecycle,

    stated_by: Option<Role>,
    has_reasoning: bool,
    is_template: bool,
}

/// Why a document gave no record.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum NoRecord {
    #[error("it is empty")]
    Empty,
    #[error("it has no Decision section")]
    NoDecision,
    #[error("it lists nothing under a heading such as \"Decisions\"")]
    NoEntries,
    #[error("it is a template")]
    Template,
}

/// The records in a document. `text` has line feeds only.
pub fn read(path: &Path, text: &str) -> Result<Vec<Written>, NoRecord> {
    if text.trim().is_empty() {
        return Err(NoRecord::Empty);
    }
    let place = Place::of(path);
    let outline = Outline::parse(text, Markup::of(path).unwrap_or(Markup::Markdown));
    if place.is_instructions {
        return entries(log::collected(&outline.sections));
    }
    let draft = layout::whole(&outline, &place);
    if layout::is_log(&draft, &place) {
        return entries(log::entries(&draft.sections));
    }
    let mut record = record::read(&draft);
    record.number = place.number.clone().or(record.number);
    let is_unnumbered = record.number.as_ref().is_none_or(|number| number.value == 0);
    if record.is_template || place.is_named_template && (is_unnumbered || record.lifecycle.is_menu)
    {
        Err(NoRecord::Template)
    } else if is_record(&record, &place) {
        Ok(vec![record])
    } else {
        entries(log::collected(&outline.sections)).map_err(|_| NoRecord::NoDecision)
    }
}

/// Whether a document that was read as one record is one.
fn is_record(record: &Written, place: &Place) -> bool {
    let is_in_series = place.is_in_series || record.number.is_some();
    let has_status = !record.lifecycle.wording.is_empty() || record.lifecycle.stage.is_some();
    let says_more = record.text != record.title || !record.detail.is_empty();
    match record.stated_by {
        Some(Role::Decision) => true,
        Some(Role::Outcome) if has_status || record.has_reasoning && place.is_among_records => true,
        _ if has_status => is_in_series || place.is_among_records && says_more,
        _ => is_in_series && place.is_among_records && says_more,
    }
}

/// Whether a file that nobody named holds records beyond doubt. A plan or a design document may
/// have a Decision section too, and is left for a model to read.
pub fn holds_records(path: &Path, text: &str) -> bool {
    let place = Place::of(path);
    let is_expected = place.is_instructions || place.is_among_records || place.is_log;
    let is_formal = |record: &Written| {
        let is_numbered = record.number.is_some() || place.is_in_series;
        record.stated_by == Some(Role::Decision) && record.lifecycle.stage.is_some() && is_numbered
    };
    read(path, text).is_ok_and(|records| is_expected || records.iter().all(is_formal))
}

/// Reads the entries of one file, and gives each its anchor.
fn entries(drafts: Vec<Draft>) -> Result<Vec<Written>, NoRecord> {
    let numbered = drafts.iter().filter(|draft| heading::is_numbered(&draft.heading)).count();
    let is_numbered_log = numbered >= NUMBERED_LOG && numbered * 2 > drafts.len();
    let mut taken = HashSet::default();
    let (mut records, mut asides) = (Vec::new(), Vec::new());
    for draft in &drafts {
        let mut record = record::read(draft);
        if record.is_template || is_blank(&record.text) {
            continue;
        }
        let is_marked =
            record.stated_by == Some(Role::Decision) || record.lifecycle.stage.is_some();
        if is_numbered_log && !heading::is_numbered(&draft.heading) && !is_marked {
            asides.push(record.title);
            continue;
        }
        let words = normal(if record.title.is_empty() { &record.text } else { &record.title });
        let is_headed = (1..log::DATED_LINE).contains(&draft.sections[0].level);
        let name =
            if is_headed && !record.title.is_empty() { words.clone() } else { opening(&words) };
        let keys = record.number.iter().map(Number::to_string).chain([name.clone(), words]);
        let mut keys = keys.chain((2..).map(|count| format!("{name} ({count})")));
        record.anchor = keys.find(|key| taken.insert(key.clone()));
        if record.title.is_empty() {
            record.title = name;
        }
        records.push(record);
    }
    let first = records.first_mut().ok_or(NoRecord::NoEntries)?;
    if !asides.is_empty() {
        let (count, titles) = (asides.len(), asides.join("; "));
        first.lifecycle.remarks.push(format!(
            "passed over, among numbered entries, {count} without a number: {titles}"
        ));
    }
    Ok(records)
}

fn opening(words: &str) -> String {
    // A script without spaces has a word for each character, and needs more of them.
    let kept = if words.is_ascii() { ANCHOR_WORDS } else { 2 * ANCHOR_WORDS };
    words.split(' ').take(kept).collect::<Vec<_>>().join(" ")
}
