//! A folder of Markdown decision records.
//!
//! A record's id follows from its words, and not from its status, date or file name. An accepted
//! one is a decision, and a proposed one is a question that the decision will answer. When its
//! status changes, a further entry or link says so.

mod exported;
mod folder;
mod reimport;
mod release_1;

use std::path::Path;

use anyhow::bail;
use foldhash::HashMap;
use protocol::{EntryId, Time};

use self::{
    exported::{Fidelity, Quotes},
    folder::File,
    release_1::{
        lifecycle::{self, Lifecycle, Reference, Stage},
        page::{self, Page},
        written,
    },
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
    #[allow(dead_code)]
    anchor: Option<String>,
    number: Option<u32>,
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
        title: String,
    },
    Exported,
}

pub fn read(path: &Path, collector: &mut Collector) -> anyhow::Result<()> {
    let earlier_problems = collector.problems.len();
    let files = folder::read(path, collector)?;
    let mut quotes = Quotes::default();
    let mut records = Vec::new();
    for file in &files {
        match DecisionRecord::read(file, &mut quotes) {
            Some(record) => records.push(record),
            None => collector.at(&file.path).note("", "passed over: it has no Decision section"),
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
    link(&mut records, collector);
    for record in records {
        record.add_to(collector);
    }
    quotes.add_to(collector);
    Ok(())
}

/// Whether a file that nobody named is worth importing. `path` may be relative to its repository.
#[allow(dead_code)]
pub fn holds_records(path: &Path, text: &str) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    super::detect::is_document(path) && written::read(&Page::parse(text), &stem).is_some()
}

impl<'a> DecisionRecord<'a> {
    fn read(file: &'a File, quotes: &mut Quotes) -> Option<Self> {
        let page = Page::parse(&file.text);
        if let Some((decision, says_why_it_ended)) = exported::read(&page, quotes) {
            let mut lifecycle = Lifecycle::default();
            if !says_why_it_ended {
                lifecycle.take_status(page.front("status").unwrap_or_default());
            }
            return Some(Self {
                file,
                anchor: None,
                number: None,
                decision,
                lifecycle,
                origin: Origin::Exported,
                is_replaced: false,
            });
        }
        let record = written::read(&page, &file.stem)?;
        let release_1::Ids { decision: id, proposal } = release_1::ids(&file.text, &file.stem)?;
        let decision = Entry {
            author: author(AUTHOR),
            text: record.text,
            detail: record.detail,
            alternatives: record.alternatives,
            links: vec![Rel::Answers.to(proposal)],
            ..Entry::new(id, Kind::Decision, dates::undated())
        };
        let origin = Origin::Written { proposal, title: record.title };
        Some(Self {
            file,
            anchor: None,
            number: record.number,
            decision,
            lifecycle: record.lifecycle,
            origin,
            is_replaced: false,
        })
    }

    fn took_effect(&self) -> bool {
        !matches!(self.lifecycle.stage, Some(Stage::Proposed | Stage::Rejected))
    }

    fn day(&self) -> Option<Reading> {
        let stated = self.lifecycle.date.as_deref();
        let mut around =
            stated.into_iter().chain(self.lifecycle.wording.iter().map(String::as_str));
        let elsewhere = || {
            let in_name = || lifecycle::iso_date(&self.file.stem);
            let digits = || self.file.stem.split('-').next().filter(|digits| digits.len() == 8);
            dates::read(around.find_map(lifecycle::iso_date).or_else(in_name).or_else(digits)?)
        };
        stated.and_then(dates::read).or_else(elsewhere)
    }

    fn add_to(self, collector: &mut Collector) {
        let Self { file, mut decision, lifecycle, origin, is_replaced, .. } = self;
        let wording = lifecycle.wording.join(" ");
        let rel = match lifecycle.stage {
            _ if is_replaced => None,
            Some(Stage::Rejected | Stage::Withdrawn) => Some(Rel::Retires),
            Some(Stage::Superseded) => Some(Rel::Supersedes),
            _ => None,
        };
        if let Some(rel) = rel {
            collector.add(ending(decision.id, decision.time, rel, &wording));
        }
        if lifecycle.stage.is_none() && !wording.is_empty() && lifecycle.supersedes.is_empty() {
            let cause =
                format_args!("the status {wording:?} is unknown, and was taken as accepted");
            collector.at(&file.path).note("", cause);
        }
        match origin {
            Origin::Exported => exported::transcribe(decision, Fidelity::Record, collector),
            Origin::Written { proposal, .. } if lifecycle.stage == Some(Stage::Proposed) => {
                decision.text.insert_str(0, "Proposed: ");
                let (alternatives, links) = Default::default();
                collector.add(Entry {
                    id: proposal,
                    kind: Kind::Question,
                    alternatives,
                    links,
                    ..decision
                });
            }
            Origin::Written { title, .. } => {
                collector.titles.push(title);
                collector.add(decision);
            }
        }
    }
}

/// The entry that retires a decision, or supersedes it where no successor does.
fn ending(decision: EntryId, decided: Time, rel: Rel, wording: &str) -> Entry {
    let word = if rel == Rel::Retires { "retired" } else { "superseded" };
    let status = if wording.is_empty() { word } else { wording };
    let id = derive_id(&[AUTHOR, word, &decision.to_string()]);
    Entry {
        author: author(AUTHOR),
        text: format!("The decision record's status is: {status}"),
        links: vec![rel.to(decision)],
        ..Entry::new(id, Kind::Resolution, decided.next())
    }
}

/// Gives each record its time. A date such as 01/02/2024 is read as the folder's other dates must
/// be. Where they do not tell, the record is left out: no amendment corrects a time.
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
            (_, None, Some(date)) => {
                collector.note("", format_args!("{date:?} is no date; it is undated"))
            }
            (_, None, None) => collector.note("", "it gives no date"),
        }
        true
    });
}

/// Links each record to those that it supersedes, whichever of the two says so.
fn link(records: &mut [DecisionRecord], collector: &mut Collector) {
    let index = Index::of(records);
    let mut pairs = Vec::new();
    for (at, record) in records.iter().enumerate() {
        let mut find = |reference: &Reference| {
            let found = index.find(reference, record.file.folder()).filter(|&other| other != at);
            if found.is_none() {
                let name = reference
                    .stem
                    .clone()
                    .or(reference.number.map(|number| format!("record {number}")));
                let cause =
                    format_args!("it names {}, which was not found", name.unwrap_or_default());
                collector.at(&record.file.path).note("", cause);
            }
            found
        };
        pairs.extend(record.lifecycle.supersedes.iter().filter_map(&mut find).map(|old| (at, old)));
        pairs.extend(
            record.lifecycle.superseded_by.iter().filter_map(&mut find).map(|new| (new, at)),
        );
    }
    pairs.retain(|&(new, old)| {
        records[new].took_effect() && records[new].decision.id != records[old].decision.id
    });
    // In order of id, so that when a link is added later, the fuller entry has the lower bytes.
    pairs.sort_by_key(|&(new, old)| (new, records[old].decision.id));
    pairs.dedup();
    for (new, old) in pairs {
        let link = Rel::Supersedes.to(records[old].decision.id);
        records[new].decision.links.push(link);
        records[old].lifecycle.stage = Some(Stage::Superseded);
        records[old].is_replaced = true;
    }
}

/// The positions of records, by what others call them.
#[derive(Default)]
struct Index<'a> {
    by_stem: HashMap<&'a str, Vec<(&'a Path, usize)>>,
    by_number: HashMap<u32, Vec<(&'a Path, usize)>>,
}

impl<'a> Index<'a> {
    fn of(records: &[DecisionRecord<'a>]) -> Self {
        let mut index = Self::default();
        for (at, DecisionRecord { file, number, .. }) in records.iter().enumerate() {
            index.by_stem.entry(&file.stem).or_default().push((file.folder(), at));
            if let Some(number) = number {
                index.by_number.entry(*number).or_default().push((file.folder(), at));
            }
        }
        index
    }

    /// The only record that fits, or else the only one in `folder`: each may count from 1.
    fn find(&self, reference: &Reference, folder: &Path) -> Option<usize> {
        let by_stem = reference.stem.as_deref().and_then(|stem| self.by_stem.get(stem));
        let fitting = by_stem.or_else(|| self.by_number.get(&reference.number?))?;
        let mut near = fitting.iter().filter(|(place, _)| fitting.len() == 1 || *place == folder);
        match (near.next(), near.next()) {
            (Some(&(_, only)), None) => Some(only),
            _ => None,
        }
    }
}
