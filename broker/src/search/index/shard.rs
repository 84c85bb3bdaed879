//! One project's part of the index.

use std::sync::Arc;

use foldhash::HashMap;

use super::packed::PackedPostings;
use crate::{
    memory::{Memory, Slot, entry::Entry},
    search::{
        segment::{Posting, Segment},
        vocabulary::{Term, Vocabulary},
    },
};

#[derive(Default)]
pub struct Shard {
    /// How many of the project's members are indexed.
    pub entries: usize,
    pub total_length: usize,
    /// What an earlier broker indexed.
    pub restored: PackedPostings,
    added: HashMap<Term, Vec<Posting>>,
}

impl Shard {
    /// The last `most` postings of `term`, in two parts.
    pub fn newest(&self, term: Term, most: usize) -> [&[Posting]; 2] {
        let (restored, added) = (self.restored.get(term), self.added(term));
        let older = most.saturating_sub(added.len());
        [
            &added[added.len().saturating_sub(most)..],
            &restored[restored.len().saturating_sub(older)..],
        ]
    }

    /// How many entries hold `term`.
    pub fn frequency(&self, term: Term) -> usize {
        self.restored.get(term).len() + self.added(term).len()
    }

    /// Every term with its postings. What was packed stays so.
    pub fn each_list(&self) -> impl Iterator<Item = (Term, Vec<Posting>)> {
        let new = self.added.keys().copied().filter(|&term| !self.restored.has(term));
        let list = |term| (term, [&self.restored.glance(term), self.added(term)].concat());
        self.restored.terms().chain(new).map(list)
    }

    fn added(&self, term: Term) -> &[Posting] {
        self.added.get(&term).map_or(&[], Vec::as_slice)
    }

    pub fn add(&mut self, vocabulary: &mut Vocabulary, memory: &Memory, slots: &[Slot]) {
        memory.load(slots.iter().copied());
        let entries = slots.iter().map(|&slot| (slot, &**memory[slot].entry()));
        let segment = Segment::of(vocabulary, entries);
        self.append(vocabulary, segment);
    }

    pub fn append(&mut self, vocabulary: &mut Vocabulary, segment: Segment) {
        vocabulary.extend(&segment.new_words);
        self.total_length += segment.total_length;
        for (term, new) in segment.postings {
            let postings = self.added.entry(term).or_default();
            if postings.is_empty() {
                *postings = new;
                continue;
            }
            // Doubling would leave a third of the index empty.
            if postings.len() + new.len() > postings.capacity() {
                postings.reserve_exact(new.len().max(postings.len() / 4));
            }
            postings.extend(new);
        }
    }

    /// Indexes anew those of `slots` that were reworded.
    pub fn reword(
        &mut self,
        vocabulary: &mut Vocabulary,
        memory: &Memory,
        slots: &[Slot],
        rewordings: &[&Rewording],
    ) {
        for of_one_entry in rewordings.chunk_by(|(one, _), (other, _)| one == other) {
            let slot = of_one_entry[0].0;
            if slots.contains(&slot) {
                // It was indexed in one of the wordings that it lost.
                of_one_entry.iter().for_each(|(_, lost)| self.remove(vocabulary, slot, lost));
                self.add(vocabulary, memory, &[slot]);
            }
        }
    }

    fn remove(&mut self, vocabulary: &Vocabulary, slot: Slot, entry: &Entry) {
        let mut length = 0;
        for (term, _) in Segment::of(vocabulary, [(slot, entry)].into_iter()).postings {
            for postings in
                [self.restored.get_mut(term), self.added.get_mut(&term)].into_iter().flatten()
            {
                if let Some(position) = postings.iter().rposition(|posting| posting.slot == slot) {
                    length = postings.remove(position).length;
                }
            }
        }
        self.total_length = self.total_length.saturating_sub(length.into());
    }
}

/// An entry's slot, and a wording that it lost.
type Rewording = (Slot, Arc<Entry>);

pub fn sorted(rewordings: &[Rewording]) -> Vec<&Rewording> {
    let mut sorted = Vec::from_iter(rewordings);
    sorted.sort_by_key(|(slot, _)| *slot);
    sorted
}
