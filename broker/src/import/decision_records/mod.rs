//! Decision records: one to a file, or many in one.
//!
//! A record's id follows from its words, and not from its status, date or file name. An accepted
//! one is a decision, and a proposed one is a question that the decision will answer. What
//! becomes of a record that was imported before is up to `following`.

mod exported;
mod folder;
mod links;
mod reading;
mod reimport;
mod release_1;

use std::path::PathBuf;

use anyhow::bail;
use protocol::{EntryId, Time};

use self::{
    exported::{Fidelity, Quotes},
    folder::File,
    reading::{Lifecycle, Number, Stage, Written},
    reimport::Position,
    release_1::page::Page,
};
pub use self::{
    reading::{NoRecord, holds_records, is_instruction_file},
    reimport::{Prospect, ending_id, prospect},
};
use super::{
    collector::{Collector, author, derive_id},
    dates::{self, Reading},
    outcome::UnknownFormat,
};
use crate::memory::entry::{DECISION_RECORD_AUTHOR, Entry, Kind, Rel};

const AUTHOR: &str = DECISION_RECORD_AUTHOR;

struct DecisionRecord<'a> {
    file: &'a File,
    /// `None` when the file is this one record. Otherwise what tells it from the file's other
    /// records, and survives rewording as far as possible.
    anchor: Option<String>,
    number: Option<Number>,
    decision: Entry,
    lifecycle: Lifecycle,
    origin: Origin,
    /// Whether another record in the folder supersedes it.
    is_replaced: bool,
}

enum Origin {
    Written {
        /// The question that stands for it while it is proposed.
        proposal: EntryId,
    },
    Exported,
}

pub fn read(paths: &[PathBuf], collector: &mut Collector) -> anyhow::Result<()> {
    let earlier_problems = collector.problems.len();
    let files = folder::read(paths, collector);
    let mut quotes = Quotes::default();
    let mut records = Vec::new();
    for file in &files {
        match DecisionRecord::read(file, &mut quotes) {
            Ok(found) => records.extend(found),
            Err(cause) if paths.len() == 1 => bail!(cause),
            Err(cause) => collector.at(&file.path).note("", format_args!("passed over: {cause}")),
        }
    }
    date(&mut records, collector);
    let failure = collector.problems[earlier_problems..].iter().find(|problem| problem.left_out);
    if records.is_empty() {
        match failure {
            Some(problem) => bail!("{problem}"),
            None => bail!(UnknownFormat),
        }
    }
    links::resolve(&mut records, collector);
    for record in records {
        record.report_doubts(collector);
        record.add_to(collector);
    }
    quotes.add_to(collector);
    Ok(())
}

impl<'a> DecisionRecord<'a> {
    /// The records in a file.
    fn read(file: &'a File, quotes: &mut Quotes) -> Result<Vec<Self>, NoRecord> {
        let page = Page::parse(&file.text);
        if let Some((decision, says_why_it_ended)) = exported::read(&page, quotes) {
            let mut lifecycle = Lifecycle::default();
            if !says_why_it_ended {
                lifecycle.take_status(page.front("status").unwrap_or_default());
            }
            return Ok(vec![Self {
                file,
                anchor: None,
                number: None,
                decision,
                lifecycle,
                origin: Origin::Exported,
                is_replaced: false,
            }]);
        }
        let records = reading::read(&file.full_path(), &file.text)?;
        Ok(records.into_iter().map(|record| Self::written(file, record)).collect())
    }

    fn written(file: &'a File, record: Written) -> Self {
        let id = derive_id(&[AUTHOR, &record.text, &record.detail]);
        // A proposal is reworded until it is accepted, so only its number and title identify it.
        let number = record.number.as_ref().map(|number| number.value.to_string());
        let proposal = derive_id(&[AUTHOR, "proposal", &number.unwrap_or_default(), &record.title]);
        let earlier = record.anchor.is_none().then(|| release_1::ids(&file.text, &file.stem));
        let proposal = earlier.flatten().map_or(proposal, |ids| ids.proposal);
        let decision = Entry {
            author: author(AUTHOR),
            text: record.text,
            detail: record.detail,
            alternatives: record.alternatives,
            links: vec![Rel::Answers.to(proposal)],
            ..Entry::new(id, Kind::Decision, dates::undated())
        };
        let origin = Origin::Written { proposal };
        Self {
            file,
            anchor: record.anchor,
            number: record.number,
            decision,
            lifecycle: record.lifecycle,
            origin,
            is_replaced: false,
        }
    }

    fn took_effect(&self) -> bool {
        !matches!(self.lifecycle.stage, Some(Stage::Proposed | Stage::Rejected))
    }

    fn day(&self) -> Option<Reading> {
        let in_name = || {
            let digits = self.file.stem.split('-').next().filter(|digits| digits.len() == 8);
            dates::read(dates::find(&self.file.stem).or(digits)?)
        };
        self.lifecycle.date.as_deref().and_then(dates::read).or_else(in_name)
    }

    /// Reports what the record says that was not acted on.
    fn report_doubts(&self, collector: &mut Collector) {
        let place = self.anchor.as_deref().unwrap_or_default();
        for doubt in self.lifecycle.doubts() {
            collector.at(&self.file.path).note(place, doubt);
        }
    }

    fn add_to(self, collector: &mut Collector) {
        let Self { file, anchor, mut decision, lifecycle, origin, is_replaced, .. } = self;
        let wording = lifecycle.wording.join(" ");
        let rel = match lifecycle.stage {
            _ if is_replaced => None,
            Some(Stage::Rejected | Stage::Withdrawn) => Some(Rel::Retires),
            Some(Stage::Superseded) => Some(Rel::Supersedes),
            _ => None,
        };
        let ending = rel.map(|rel| ending(decision.id, decision.time, rel, &wording));
        let position = Position { file, anchor, words: decision.id };
        match origin {
            Origin::Exported => {
                ending.into_iter().for_each(|ending| collector.add(ending));
                exported::transcribe(decision, Fidelity::Record, collector)
            }
            Origin::Written { proposal, .. } if lifecycle.stage == Some(Stage::Proposed) => {
                decision.text.insert_str(0, "Proposed: ");
                let (alternatives, links) = Default::default();
                let question =
                    Entry { id: proposal, kind: Kind::Question, alternatives, links, ..decision };
                position.add(question, None, collector);
            }
            Origin::Written { .. } => position.add(decision, ending, collector),
        }
    }
}

/// The entry that retires a decision, or supersedes it where no successor does.
fn ending(decision: EntryId, decided: Time, rel: Rel, wording: &str) -> Entry {
    let word = if rel == Rel::Retires { "retired" } else { "superseded" };
    let status = if wording.is_empty() { word } else { wording };
    let id = ending_id(decision, rel);
    Entry {
        author: author(AUTHOR),
        text: format!("The decision record's status is: {status}"),
        links: vec![rel.to(decision)],
        ..Entry::new(id, Kind::Resolution, decided.next())
    }
}

/// Gives each record its time. A date such as 01/02/2024 is read as the folder's other dates must
/// be. Where they do not tell, the record is left out.
fn date(records: &mut Vec<DecisionRecord>, collector: &mut Collector) {
    let (mut days_first, mut months_first) = (true, true);
    for reading in records.iter().filter_map(DecisionRecord::day) {
        if let Reading::Slashed { day_first, month_first } = reading {
            days_first &= day_first.is_some();
            months_first &= month_first.is_some();
        }
    }
    let settle = |reading: Reading| -> Option<Time> {
        reading.certain().or(match reading {
            Reading::Slashed { day_first, .. } if days_first && !months_first => day_first,
            Reading::Slashed { month_first, .. } if months_first && !days_first => month_first,
            _ => None,
        })
    };
    records.retain_mut(|record| {
        let collector = collector.at(&record.file.path);
        match (&record.origin, record.day().map(settle), &record.lifecycle.date) {
            (Origin::Exported, ..) => {}
            (_, Some(Some(time)), _) => record.decision.time = time,
            (_, Some(None), date) => {
                let date = date.as_deref().unwrap_or_default();
                let cause =
                    format_args!("the date {date} can be read two ways; write it as YYYY-MM-DD");
                collector.leave_out("", cause);
                return false;
            }
            (_, None, Some(date)) => collector.note("", format_args!("{date:?} is no date")),
            (_, None, None) => {}
        }
        true
    });
}
