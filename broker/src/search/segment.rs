//! The words of some entries, inverted by themselves. Segments share nothing, so several threads can
//! make them while the index goes on answering.

use std::borrow::Borrow;

use foldhash::HashMap;

use super::{
    vocabulary::{self, Term, Vocabulary},
    words::{self, Shape},
};
use crate::memory::{
    Slot,
    entry::{Entry, Role},
};

/// About how many words an entry has.
const USUAL_LENGTH: usize = 64;

pub struct Segment {
    /// The words that were not known before.
    pub new_words: Vocabulary,
    /// Each list is in the order of the entries.
    pub postings: Vec<(Term, Vec<Posting>)>,
    pub entries: usize,
    pub total_length: usize,
}

#[derive(Clone, Copy)]
pub struct Posting {
    pub slot: Slot,
    pub count: u16,
    /// The entry's length in words, kept here so that scoring reads nothing else.
    pub length: u16,
}

impl Segment {
    /// It reads all words first and fills the lists afterwards. Doing both at once is
    /// slower, because their tables do not fit into the processor's cache together.
    pub fn of(
        known: &Vocabulary,
        entries: impl Iterator<Item = (Slot, impl Borrow<Entry>)>,
    ) -> Self {
        let mut reader = Reader::new(known);
        let read =
            entries.map(|(slot, entry)| (slot, reader.read(entry.borrow()), reader.uses.len()));
        let read: Vec<(Slot, u16, usize)> = read.collect();

        let mut sizes = vec![0; reader.terms.len()];
        reader.uses.iter().for_each(|&number| sizes[number as usize] += 1);
        let mut lists: Vec<Vec<Posting>> = sizes.into_iter().map(Vec::with_capacity).collect();
        let mut start = 0;
        for &(slot, length, end) in &read {
            for &number in &reader.uses[start..end] {
                let list = &mut lists[number as usize];
                match list.last_mut() {
                    Some(last) if last.slot == slot => last.count = last.count.saturating_add(1),
                    _ => list.push(Posting { slot, count: 1, length }),
                }
            }
            start = end;
        }
        Self {
            new_words: reader.new_words,
            postings: reader.terms.into_iter().zip(lists).collect(),
            entries: read.len(),
            total_length: read.iter().map(|&(_, length, _)| usize::from(length)).sum(),
        }
    }
}

/// Numbers the terms in the order in which it meets them.
struct Reader<'a> {
    known: &'a Vocabulary,
    new_words: Vocabulary,
    /// By the word's hash. A stop word has no number.
    by_word: HashMap<u64, Option<u32>>,
    by_term: HashMap<Term, u32>,
    terms: Vec<Term>,
    /// The number of each word that was read, entry after entry.
    uses: Vec<u32>,
}

impl<'a> Reader<'a> {
    fn new(known: &'a Vocabulary) -> Self {
        Self {
            known,
            new_words: Vocabulary::default(),
            by_word: HashMap::with_capacity_and_hasher(USUAL_LENGTH, Default::default()),
            by_term: HashMap::with_capacity_and_hasher(USUAL_LENGTH, Default::default()),
            terms: Vec::with_capacity(USUAL_LENGTH),
            uses: Vec::with_capacity(USUAL_LENGTH),
        }
    }

    /// Returns the entry's length in words.
    fn read(&mut self, entry: &Entry) -> u16 {
        let mut length = 0u16;
        for text in searchable(entry) {
            words::split(text, |word, shape| {
                let Some(number) = self.number_of_word(word) else { return };
                self.uses.push(number);
                length = length.saturating_add(!matches!(shape, Shape::Whole | Shape::Tail) as u16);
            });
        }
        for option in &entry.alternatives {
            words::split(option, |word, _| {
                let Some(number) = self.number_of_word(word) else { return };
                let rejected = self.number_of(self.terms[number as usize].rejected());
                self.uses.push(rejected);
            });
        }
        length
    }

    fn number_of_word(&mut self, word: &str) -> Option<u32> {
        let hash = vocabulary::hash(word);
        if let Some(&number) = self.by_word.get(&hash) {
            return number;
        }
        let term = self.known.get(word).unwrap_or_else(|| self.new_words.learn(word));
        let number = term.map(|term| self.number_of(term));
        self.by_word.insert(hash, number);
        number
    }

    fn number_of(&mut self, term: Term) -> u32 {
        *self.by_term.entry(term).or_insert_with(|| {
            self.terms.push(term);
            self.terms.len() as u32 - 1
        })
    }
}

/// The texts of an entry that a search looks at, the main one first.
pub fn searchable(entry: &Entry) -> impl Iterator<Item = &str> {
    let texts = entry.texts().map(|(role, text)| (role, text.as_str()));
    let searched = texts.filter(|&(role, text)| {
        !matches!(role, Role::Label | Role::Provenance) && !entry.repeats(role, text)
    });
    searched.map(|(_, text)| text)
}
