//! Finds the record that another one names, and links the two.

use foldhash::HashMap;

use super::{
    DecisionRecord,
    reading::{Reference, Stage},
};
use crate::{import::collector::Collector, memory::entry::Rel};

/// Links each record to those that it supersedes, whichever of the two says so.
pub fn resolve(records: &mut [DecisionRecord], collector: &mut Collector) {
    let index = Index::of(records);
    let mut pairs = Vec::new();
    for (at, record) in records.iter().enumerate() {
        let mut find = |reference: &Reference| {
            let found = index.find(reference, record);
            if found.is_none() {
                let cause = format_args!("it names {reference}, which was not found");
                collector.at(&record.file.path).note(record.anchor.as_deref().unwrap_or(""), cause);
            }
            found.filter(|&other| other != at)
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
struct Index<'a> {
    records: &'a [DecisionRecord<'a>],
    by_stem: HashMap<&'a str, Vec<usize>>,
    by_number: HashMap<u32, Vec<usize>>,
}

impl<'a> Index<'a> {
    fn of(records: &'a [DecisionRecord<'a>]) -> Self {
        let mut index =
            Self { records, by_stem: HashMap::default(), by_number: HashMap::default() };
        for (at, record) in records.iter().enumerate() {
            if record.anchor.is_none() {
                index.by_stem.entry(&record.file.stem).or_default().push(at);
            }
            if let Some(number) = &record.number {
                index.by_number.entry(number.value).or_default().push(at);
            }
        }
        index
    }

    /// The only record that fits among those nearest to `from`: each file and each folder may
    /// count from 1. The entries of a log are named by number from within that log alone.
    fn find(&self, reference: &Reference, from: &DecisionRecord) -> Option<usize> {
        let by_stem = reference.stem.as_deref().and_then(|stem| self.by_stem.get(stem)).cloned();
        let fitting = by_stem.or_else(|| {
            let number = reference.number.as_ref()?;
            let fits = |&at: &usize| {
                let record = &self.records[at];
                let is_in_reach = record.anchor.is_none() || record.file.path == from.file.path;
                is_in_reach && record.number.as_ref().is_some_and(|other| number.names(other))
            };
            Some(self.by_number.get(&number.value)?.iter().copied().filter(fits).collect())
        })?;
        let distance = |at: usize| {
            let file = self.records[at].file;
            (file.path != from.file.path, file.folder() != from.file.folder())
        };
        let least = fitting.iter().map(|&at| distance(at)).min()?;
        let mut nearest = fitting.into_iter().filter(|&at| distance(at) == least);
        nearest.next().filter(|_| nearest.next().is_none())
    }
}
