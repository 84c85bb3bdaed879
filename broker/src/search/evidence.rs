//! Whether a text that nobody wrote as a query shares enough with an entry to interrupt for.

use foldhash::{HashMap, HashSet};
use protocol::text::floor_boundary;

use super::{
    index::Index, nearest::READ_BYTES, related::ASSUMED_ENTRIES, segment::searchable,
    vocabulary::Term, words::Shape,
};
use crate::memory::{entry::Entry, projects::Scope};

/// A word that one entry alone holds weighs 1. Any chore shares one, so it takes two fairly rare.
/// A long text passes more easily. A bar that rose with length lost one right entry in eight.
const LEAST_WEIGHT: f32 = 1.4;
/// "Switch to Redis" is enough where Redis was turned down.
const REJECTED_NAME: f32 = 2.0;

/// The telling words of one text.
pub struct Evidence {
    words: HashMap<Term, Shape>,
}

impl Evidence {
    pub fn of(index: &Index, text: &str) -> Self {
        let mut words = HashMap::default();
        index.vocabulary.read(&text[..floor_boundary(text, READ_BYTES)], |term, shape| {
            if shape == Shape::Name || !term.is_filler() {
                words.entry(term).or_insert(shape);
            }
        });
        Self { words }
    }

    pub fn points_to(&self, index: &Index, scope: &Scope, entry: &Entry) -> bool {
        let held = terms(index, searchable(entry));
        let rejected = terms(index, entry.alternatives.iter().map(String::as_str));
        let entries = index.entries(scope).max(ASSUMED_ENTRIES) as f32;
        let rarity = |holders: usize| ((entries + 1.0) / (holders as f32 + 0.5)).ln();
        let weigh = |(term, shape): (&Term, &Shape)| {
            let worth = match shape {
                Shape::Name if rejected.contains(term) => REJECTED_NAME,
                Shape::Plain | Shape::Name => 1.0,
                // These overlap with other terms of the same word.
                Shape::Whole | Shape::Hump | Shape::Pair | Shape::Tail => 0.5,
            };
            worth * rarity(index.frequency(scope, *term)) / rarity(1)
        };
        let shared: f32 =
            self.words.iter().filter(|(term, _)| held.contains(*term)).map(weigh).sum();
        shared >= LEAST_WEIGHT
    }
}

fn terms<'a>(index: &Index, texts: impl Iterator<Item = &'a str>) -> HashSet<Term> {
    let mut terms = HashSet::default();
    for text in texts {
        index.vocabulary.read(text, |term, _| terms.extend([term]));
    }
    terms
}
