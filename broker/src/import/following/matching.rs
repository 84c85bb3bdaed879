//! Which stored entries came from which record. The surest signs are asked first, and an entry
//! goes to one record at most.

use foldhash::{HashMap, HashSet};
use protocol::EntryId;

use super::{
    found::{Found, Release1Reading, Sourced, is_outside, is_same_file, is_same_place},
    stored::{Known, Stored},
};
use crate::memory::entry::{Entry, Kind, Rel, Source};

/// The share of words that a rewording keeps. Unrelated items of one list share far fewer.
const ALIKE_IN_ONE_FILE: f32 = 0.55;
/// A record that was moved and reworded at once. Records from one template share many words.
const ALIKE_ACROSS_FILES: f32 = 0.75;
/// Release 1 named no source, so its entries need the record's title and this share of its words.
const KEPT_SINCE_RELEASE_1: f32 = 0.6;

pub struct Matches<'a> {
    /// For each record, its decision, its proposal, and any second copies of those.
    pub of_record: Vec<Vec<&'a Known>>,
    /// What release 1 made of a file that holds no record, or several.
    pub misread: Vec<&'a Known>,
    /// The files whose text somebody purged while release 1 had it as one entry.
    pub purged_files: HashSet<&'a str>,
    taken: HashSet<EntryId>,
    found: &'a Found,
    candidates: Vec<&'a Known>,
}

impl<'a> Matches<'a> {
    pub fn new(found: &'a Found, stored: &'a Stored) -> Self {
        let mut matches = Self {
            of_record: vec![Vec::new(); found.records.len()],
            misread: Vec::new(),
            purged_files: HashSet::default(),
            taken: HashSet::default(),
            found,
            candidates: stored.entries.iter().filter(|known| !known.is(Kind::Resolution)).collect(),
        };
        matches.by_words();
        matches.by_place();
        matches.by_release_1();
        matches.by_likeness();
        matches.proposals();
        matches
    }

    /// The stored entries that went to no record.
    pub fn left_over(&self) -> impl Iterator<Item = &'a Known> {
        self.candidates.iter().copied().filter(|known| !self.taken.contains(&known.id()))
    }

    fn give(&mut self, record: usize, known: &'a Known) {
        if self.taken.insert(known.id()) {
            self.of_record[record].push(known);
        }
    }

    fn records(&self) -> impl Iterator<Item = (usize, &'a Sourced)> + use<'a> {
        self.found.records.iter().enumerate()
    }

    /// Words that an entry has had: in the same place, and else in a file that was renamed.
    fn by_words(&mut self) {
        let by_words = group(
            self.left_over().flat_map(|known| known.wordings().map(move |words| (words, known))),
        );
        let worded_as = |record: &Sourced| by_words.get(&record.words).into_iter().flatten();
        for (at, record) in self.records() {
            for known in worded_as(record) {
                if known.source().is_some_and(|source| is_same_place(source, &record.source)) {
                    self.give(at, known);
                }
            }
        }
        for (at, record) in self.records() {
            let is_unmatched = self.of_record[at].is_empty();
            for known in worded_as(record) {
                if is_unmatched || known.source().is_none() {
                    self.give(at, known);
                }
            }
        }
    }

    fn by_place(&mut self) {
        let place = |source: &'a Source| (&source.path, &source.anchor);
        let by_place =
            group(self.left_over().filter_map(|known| Some((place(known.source()?), known))));
        for (at, record) in self.records() {
            for known in by_place.get(&place(&record.source)).into_iter().flatten() {
                // An anchor passes to another record when the list around it changes.
                let is_plausible = self.of_record[at].is_empty()
                    || record.source.anchor.is_none()
                    || likeness(&words(&known.imported), &words(&record.entry))
                        >= ALIKE_IN_ONE_FILE;
                if is_plausible
                    && known.source().is_some_and(|source| is_same_file(source, &record.source))
                {
                    self.give(at, known);
                }
            }
        }
    }

    fn by_release_1(&mut self) {
        let found = self.found;
        let by_file = group(self.records().map(|(at, record)| (&record.source.path, at)));
        let ids =
            found.release_1.iter().flat_map(|read| [(read.decision, read), (read.proposal, read)]);
        let by_id: HashMap<EntryId, &Release1Reading> = ids.collect();
        // A template that has changed is not looked for, lest a record be taken for it.
        let with_records =
            || found.release_1.iter().filter(|read| by_file.contains_key(&read.path));
        let unsourced: Vec<_> = self.left_over().filter(|known| known.source().is_none()).collect();
        for known in unsourced {
            let exact = by_id.get(&known.id()).copied();
            let Some(read) = exact.or_else(|| closest(known, with_records())) else { continue };
            match by_file.get(&read.path).map(Vec::as_slice) {
                Some(&[only]) if found.records[only].source.anchor.is_none() => {
                    self.give(only, known)
                }
                _ => {
                    self.taken.insert(known.id());
                    self.misread.push(known);
                    if known.current.purged {
                        self.purged_files.insert(&read.path);
                    }
                }
            }
        }
    }

    /// A record with no entry, and an entry whose record is gone, that say much the same.
    fn by_likeness(&mut self) {
        let is_open = |&(at, record): &(usize, &Sourced)| {
            record.can_be_reworded && self.of_record[at].is_empty()
        };
        let records = self.records().filter(is_open);
        let records: Vec<_> =
            records.map(|(at, record)| (at, record, words(&record.entry))).collect();
        let mut pairs = Vec::new();
        for known in self.left_over().filter(|known| known.hidden_by.is_empty()) {
            let Some(source) = known.source() else { continue };
            let is_gone = self.found.covers(source);
            if records.is_empty() || !(is_gone || is_outside(source)) {
                continue;
            }
            let known_words = words(&known.imported);
            for (at, record, record_words) in &records {
                // Another machine keeps the same notes under another path.
                let is_namesake =
                    is_outside(&record.source) && name(source) == name(&record.source);
                let is_same_sort = known.is(Kind::Finding) == (record.entry.kind == Kind::Finding);
                let is_in_file = is_same_file(source, &record.source);
                let least = if is_in_file { ALIKE_IN_ONE_FILE } else { ALIKE_ACROSS_FILES };
                let likeness = likeness(&known_words, record_words);
                if (is_gone || is_namesake) && is_same_sort && likeness >= least {
                    pairs.push((likeness, *at, known));
                }
            }
        }
        pairs.sort_by(|one, other| other.0.total_cmp(&one.0));
        for (_, at, known) in pairs {
            if self.of_record[at].is_empty() {
                self.give(at, known);
            }
        }
    }

    /// A proposal stays with the decision that answered it.
    fn proposals(&mut self) {
        let questions = self.left_over().filter(|known| known.is(Kind::Question));
        let questions: HashMap<_, _> = questions.map(|known| (known.id(), known)).collect();
        for at in 0..self.of_record.len() {
            let decisions = self.of_record[at].clone();
            let answered = decisions.iter().flat_map(|known| known.current.linked(Rel::Answers));
            for question in answered.filter_map(|id| questions.get(&id)) {
                self.give(at, question);
            }
        }
    }
}

/// The file that release 1 read `known` from, where that has been edited since.
fn closest<'a>(
    known: &Known,
    readings: impl Iterator<Item = &'a Release1Reading>,
) -> Option<&'a Release1Reading> {
    let known_words = words(&known.imported);
    let scored = readings.filter(|read| has_title(&known.imported, &read.title)).map(|read| {
        let shared = known_words.intersection(&words_in([&read.wording])).count();
        (shared as f32 / known_words.len().max(1) as f32, read)
    });
    let best = scored.max_by(|one, other| one.0.total_cmp(&other.0));
    best.filter(|&(kept, _)| kept >= KEPT_SINCE_RELEASE_1).map(|(_, read)| read)
}

pub fn has_title(entry: &Entry, title: &str) -> bool {
    entry.text.strip_prefix(title).is_some_and(|rest| rest.is_empty() || rest.starts_with(": "))
}

fn name(source: &Source) -> &str {
    source.path.rsplit('/').next().unwrap_or_default()
}

fn words(entry: &Entry) -> HashSet<String> {
    words_in([&entry.text, &entry.detail])
}

fn words_in<'a>(texts: impl IntoIterator<Item = &'a String>) -> HashSet<String> {
    let mut words = HashSet::default();
    for word in texts.into_iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric())) {
        if word.chars().any(is_han_or_kana) {
            let letters: Vec<char> = word.chars().collect();
            words.extend(letters.windows(2).map(String::from_iter));
        } else if !word.is_empty() {
            words.insert(word.to_lowercase());
        }
    }
    words
}

/// Chinese and Japanese are written without spaces, so pairs of letters stand in for words.
fn is_han_or_kana(letter: char) -> bool {
    ('\u{3040}'..='\u{9fff}').contains(&letter)
}

/// Dice's coefficient: 1 for the same words, and 0 for none in common.
fn likeness(one: &HashSet<String>, other: &HashSet<String>) -> f32 {
    2.0 * one.intersection(other).count() as f32 / (one.len() + other.len()).max(1) as f32
}

pub fn group<K: std::hash::Hash + Eq, V>(
    pairs: impl Iterator<Item = (K, V)>,
) -> HashMap<K, Vec<V>> {
    let mut groups: HashMap<K, Vec<V>> = HashMap::default();
    pairs.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}
