//! A large backlog of one project, which is indexed on every core and under no lock.

use std::{panic::resume_unwind, sync::Arc, thread};

use super::{segment::Segment, vocabulary::Vocabulary};
use crate::memory::{Memory, Slot, entry::Entry};

/// Each segment stems its words anew, which fewer entries would not repay.
pub const SMALLEST_SEGMENT: usize = if cfg!(test) { 2 } else { 2048 };
/// Bounds the memory that a batch needs beside the index.
const LARGEST_SEGMENT: usize = 1 << 16;

pub struct Batch(Vec<(Slot, Arc<Entry>)>);

impl Batch {
    /// It may hold only the first of `slots`.
    pub fn of(memory: &Memory, slots: &[Slot]) -> Self {
        let slots = slots.iter().take(cores() * LARGEST_SEGMENT);
        Self(slots.map(|&slot| (slot, memory[slot].entry.clone())).collect())
    }

    /// In the order of the entries.
    pub fn segments(&self) -> Vec<Segment> {
        let segment = |part: &[(Slot, Arc<Entry>)]| {
            Segment::of(&Vocabulary::default(), part.iter().map(|(slot, entry)| (*slot, &**entry)))
        };
        let parts = self.0.chunks(self.0.len().div_ceil(cores()).max(SMALLEST_SEGMENT));
        thread::scope(|scope| {
            let start = |part| {
                let helper = thread::Builder::new().name("indexer".into());
                (part, helper.spawn_scoped(scope, move || segment(part)))
            };
            let started: Vec<_> = parts.map(start).collect();
            let finish = |(part, helper): (_, std::io::Result<thread::ScopedJoinHandle<_>>)| {
                // Without a helper it only takes longer.
                let Ok(helper) = helper else { return segment(part) };
                helper.join().unwrap_or_else(|panic| resume_unwind(panic))
            };
            started.into_iter().map(finish).collect()
        })
    }
}

fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

#[cfg(test)]
mod tests {
    use protocol::{EntryId, Time};

    use super::*;
    use crate::{
        memory::{
            Catalog, Selection,
            catalog::Row,
            entry::{Field, Kind, Rel},
            projects::Scope,
        },
        search::index::Index,
    };

    const WORDS: [&str; 7] = ["queue", "queues", "the", "src/db.rs", "Redis", "缓存层", "cache"];

    fn decisions() -> Vec<Entry> {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut text = || Vec::from_iter((0..rng.usize(1..9)).filter_map(|_| rng.choice(WORDS)));
        let decision = |_| Entry {
            text: text().join(" "),
            alternatives: vec![text().join(" ")],
            ..Entry::new(EntryId::random(), Kind::Decision, Time::now())
        };
        (0..40).map(decision).collect()
    }

    fn store(entries: Vec<Entry>, catalog: &mut Catalog, memory: &mut Memory) {
        let rows = (catalog.last_arrival() + 1..).zip(entries);
        catalog.add(rows.map(|(arrival, entry)| Row::new(Arc::new(entry), arrival)).collect());
        let update = memory.complete(memory.update_from(catalog), || &*catalog);
        memory.apply(update.unwrap());
    }

    /// The scores for each word, as chosen and as turned down, once all is indexed.
    fn scores(mut index: Index, memory: &Memory, scope: &Scope) -> Vec<Vec<(Slot, f32)>> {
        while index.backlog(memory, scope) > 0 {
            index.catch_up(memory, scope, 1);
        }
        let terms = ["queue", "db", "redis", "缓存", "cache", "kafka"];
        let terms = terms.map(|word| index.vocabulary.term(word).unwrap());
        let score = |term| {
            let mut scored = index.score(memory, scope, &[(term, 1.0)], usize::MAX, |_| true);
            scored.sort_by_key(|&(slot, _)| slot);
            scored
        };
        terms.into_iter().flat_map(|term| [term, term.rejected()]).map(score).collect()
    }

    #[test]
    fn a_batch_scores_as_single_entries_do_even_if_one_is_reworded_meanwhile() {
        for is_noticed_before_the_batch_ends in [false, true] {
            let (mut catalog, entries) = (Catalog::default(), decisions());
            let mut memory = Memory::new(Selection::Everything, None);
            let amendment = Entry {
                text: "Kafka".into(),
                changes: vec![Field::Text],
                links: vec![Rel::Amends.to(entries[7].id)],
                ..Entry::new(EntryId::random(), Kind::Amendment, Time::now())
            };
            store(entries, &mut catalog, &mut memory);
            let (scope, mut index) = (Scope::new(memory.projects(), None), Index::default());

            let (mark, batch) = index.large_backlog(&memory, &scope).unwrap();
            store(vec![amendment], &mut catalog, &mut memory);
            if is_noticed_before_the_batch_ends {
                index.backlog(&memory, &scope);
            }
            index.append(&memory, &mark, batch.segments());
            assert_eq!(index.entries(&scope), 40);

            let expected = scores(Index::default(), &memory, &scope);
            assert_eq!(expected[10].len(), 1, "one entry says Kafka");
            assert_eq!(scores(index, &memory, &scope), expected);
        }
    }
}
