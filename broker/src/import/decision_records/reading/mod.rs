//! Turns the outline of a document that people wrote into decision records: one for the file, the
//! entries of a log, or what an instruction file lists under a heading of decisions.
//!
//! The words that it goes by are in `vocabulary.toml`.

mod fields;
mod heading;
mod lifecycle;
mod log;
mod options;
mod place;
mod record;
mod reference;
mod vocabulary;

use std::path::Path;

use foldhash::HashSet;

use self::{
    fields::Field,
    heading::Heading,
    place::Place,
    record::{Draft, Extent},
    vocabulary::{Role, Word, is_blank, normal},
};
pub use self::{
    lifecycle::Lifecycle,
    place::is_instruction_file,
    reference::{Number, Reference},
    vocabulary::Stage,
};
use crate::import::outline::{self, Markup, Outline, Section};

/// How many of an entry's first words tell it from the others, when it has no number.
const ANCHOR_WORDS: usize = 6;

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
    #[error("it has no Decision section")]
    NoDecision,
    #[error("it lists nothing under a heading such as \"Decisions\"")]
    NoEntries,
    #[error("it is a template")]
    Template,
}

/// The records in a document. `text` has line feeds only.
pub fn read(path: &Path, text: &str) -> Result<Vec<Written>, NoRecord> {
    let place = Place::of(path);
    let outline = Outline::parse(text, Markup::of(path).unwrap_or(Markup::Markdown));
    if place.is_instructions {
        return entries(log::collected(&outline.sections));
    }
    let draft = whole(&outline, &place);
    if is_log(&draft, &place) {
        return entries(log::entries(&draft.sections));
    }
    let mut record = record::read(&draft, Extent::File);
    record.number = place.number.clone().or(record.number);
    let is_in_series = place.is_in_series || record.number.is_some();
    let has_status = record.lifecycle.stage.is_some();
    let has_substance = record.stated_by.is_some() || record.has_reasoning;
    let is_record = record.stated_by == Some(Role::Decision)
        || draft.sections.iter().any(|section| normal(&section.heading) == "outcome")
        || is_in_series && has_status
        || place.is_among_records && (is_in_series || has_status && has_substance);
    let is_unnumbered = record.number.as_ref().is_none_or(|number| number.value == 0);
    if record.is_template || place.is_named_template && (is_unnumbered || record.lifecycle.is_menu)
    {
        Err(NoRecord::Template)
    } else if is_record && record.text != record.title
        || is_record && (has_status || !record.detail.is_empty())
    {
        Ok(vec![record])
    } else {
        entries(log::collected(&outline.sections)).map_err(|_| NoRecord::NoDecision)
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

/// The document as one record: its title, and its sections with the title's first.
fn whole(outline: &Outline, place: &Place) -> Draft {
    let mut sections = outline.sections.clone();
    let stated = outline.field("title").map(str::trim).filter(|title| !is_generic(title));
    let title_of = |heading: &str| normal(&Heading::parse(heading).title);
    let is_stated = |section: &Section| {
        stated.is_some_and(|stated| title_of(stated) == title_of(&section.heading))
    };
    let opens = sections.get(1).is_some_and(|first| {
        let is_top =
            first.level == 1 && sections.iter().filter(|other| other.level == 1).count() == 1;
        Role::of(&first.heading).is_none_or(|_| is_top && log::is_collection(&first.heading))
            && (stated.is_none() || is_top)
    });
    let mut heading = String::new();
    if let Some(at) =
        sections.iter().position(is_stated).or(opens.then_some(1)).filter(|&at| at > 0)
    {
        let titled = sections.remove(at);
        sections[0].body.extend(["\n", &titled.body]);
        (sections[0].level, heading) = (titled.level, titled.heading);
        sections[0].heading = heading.clone();
    }
    if is_generic(&heading) && !place.is_log || heading.is_empty() {
        let title = stated.map(str::to_owned).or_else(|| take_title(&mut sections));
        let from_name = || Heading::parse(&place.stem).title.replace(['-', '_'], " ");
        let number = Heading::parse(&heading).number.map(|number| format!("{}. ", number.value));
        heading = format!("{}{}", number.unwrap_or_default(), title.unwrap_or_else(from_name));
    }
    Draft { heading, fields: outline.fields.clone(), sections, ..Draft::default() }
}

/// Whether a heading says only that this is a record, as `ADR-7` does.
fn is_generic(heading: &str) -> bool {
    let title = normal(&Heading::parse(heading).title);
    let title = title.trim_start_matches("architecture ").trim_start_matches("architectural ");
    let rest = Word::Collection.strip(title).unwrap_or(title);
    is_blank(rest) || Word::Series.is(rest)
}

/// The title of a record that gives it in a section, a field or a second heading.
fn take_title(sections: &mut Vec<Section>) -> Option<String> {
    let is_title = |field: &Field| field.role == Some(Role::Title);
    if let Some(field) = sections[0].body.lines().filter_map(Field::parse).find(is_title) {
        return Some(outline::plain(field.value));
    }
    let second = sections.get(1)?;
    let (title, rest) = match Role::of(&second.heading) {
        Some(Role::Title) => {
            let body = second.body.trim();
            let (title, rest) = body.split_once('\n').unwrap_or((body, ""));
            (outline::plain(title), rest.to_owned())
        }
        None if !log::is_record(outline::subtree(&sections[1..]))
            || outline::subtree(&sections[1..]).len() + 1 == sections.len() =>
        {
            (second.heading.clone(), second.body.clone())
        }
        _ => return None,
    };
    sections.remove(1);
    sections[0].body.extend(["\n", &rest]);
    Some(title)
}

/// Whether the document's sections are records, and not the parts of one.
fn is_log(draft: &Draft, place: &Place) -> bool {
    let Some((top, rest)) = draft.sections.split_first() else { return false };
    let trees: Vec<_> = outline::subtrees(rest).collect();
    let role = |tree: &[Section]| Role::of(&tree[0].heading);
    let decisions = trees
        .iter()
        .filter(|tree| role(tree) == Some(Role::Decision) && !log::is_collection(&tree[0].heading))
        .count();
    let has_status = trees.iter().any(|tree| role(tree) == Some(Role::Status));
    let has_context = trees.iter().any(|tree| role(tree) == Some(Role::Reasoning));
    let is_labelled = fields::labels_as_sections(top)
        .iter()
        .skip(1)
        .any(|part| Role::of(&part.heading) == Some(Role::Decision));
    let is_announced = place.is_log || log::is_collection(&top.heading) && !place.is_in_series;
    if is_announced {
        // `0001-record-architecture-decisions.md` is one record.
        let is_one = has_status && decisions <= 1
            || place.is_in_series && (has_context || decisions == 1 || is_labelled);
        return !is_one && (place.is_log || decisions != 1);
    }
    let records = trees.iter().filter(|tree| role(tree).is_none() && log::is_record(tree)).count();
    !place.is_in_series
        && !has_status
        && (decisions > 1
            || decisions == 0
                && !has_context
                && !is_labelled
                && records > 1
                && states_decisions(rest))
}

fn states_decisions(sections: &[Section]) -> bool {
    let parts = sections.iter().flat_map(fields::labels_as_sections);
    parts.filter(|part| Role::of(&part.heading) == Some(Role::Decision)).count() > 1
}

fn entries(drafts: Vec<Draft>) -> Result<Vec<Written>, NoRecord> {
    let mut taken = HashSet::default();
    let mut records = Vec::new();
    for draft in &drafts {
        let mut record = record::read(draft, Extent::Entry);
        if record.is_template || is_blank(&record.text) {
            continue;
        }
        let name = if record.title.is_empty() { &record.text } else { &record.title };
        let words = normal(name);
        let is_bare =
            draft.sections.first().is_none_or(|first| first.level == 0 || first.level > 6);
        let kept = if is_bare { ANCHOR_WORDS } else { usize::MAX };
        // A script without spaces has a word for each character, and needs more of them.
        let kept = if words.is_ascii() { kept } else { kept.saturating_mul(2) };
        let opening = words.split(' ').take(kept).collect::<Vec<_>>().join(" ");
        let keys = record.number.iter().map(Number::to_string).chain([opening.clone(), words]);
        let mut keys = keys.chain((2..).map(|count| format!("{opening} ({count})")));
        record.anchor = keys.find(|key| taken.insert(key.clone()));
        if record.title.is_empty() {
            record.title = opening;
        }
        records.push(record);
    }
    if records.is_empty() { Err(NoRecord::NoEntries) } else { Ok(records) }
}
