//! However an index came about, it scores as one that took in each entry by itself.

use std::sync::Arc;

use protocol::{EntryId, Time};

use super::Index;
use crate::memory::{
    Catalog, Memory, Selection, Slot,
    catalog::Row,
    entry::{Entry, Field, Kind, Rel},
    projects::Scope,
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
fn scores(index: &mut Index, memory: &Memory, scope: &Scope) -> Vec<Vec<(Slot, f32)>> {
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

        let expected = scores(&mut Index::default(), &memory, &scope);
        assert_eq!(expected[10].len(), 1, "one entry says Kafka");
        assert_eq!(scores(&mut index, &memory, &scope), expected);
    }
}

/// As a new broker builds it, so that its slots and members may differ.
fn rebuilt(catalog: &mut Catalog) -> Memory {
    let mut memory = Memory::new(Selection::Everything, None);
    store(Vec::new(), catalog, &mut memory);
    memory
}

#[test]
fn a_restored_index_scores_as_a_fresh_one_whatever_happened_since_it_was_saved() {
    let mut rng = fastrand::Rng::with_seed(2);
    let (mut catalog, mut waiting) = (Catalog::default(), decisions());
    let ids = Vec::from_iter(waiting.iter().take(20).map(|entry| entry.id));
    store(
        waiting.drain(..20).collect(),
        &mut catalog,
        &mut Memory::new(Selection::Everything, None),
    );
    let mut change = || {
        let (blank, target) =
            (|kind| Entry::new(EntryId::random(), kind, Time::now()), ids[rng.usize(..20)]);
        match rng.u8(..4) {
            0 => Entry { links: vec![Rel::Forgets.to(target)], ..blank(Kind::Forgetting) },
            1 => waiting.pop().unwrap(),
            _ => Entry {
                text: rng.choice(["Kafka", "Kafka queue", "cache"]).unwrap().into(),
                changes: vec![Field::Text],
                links: vec![Rel::Amends.to(target)],
                ..blank(Kind::Amendment)
            },
        }
    };

    let mut saved = Vec::new();
    for start in 0..12 {
        let (mut memory, mut index) = (rebuilt(&mut catalog), Index::default());
        let scope = Scope::new(memory.projects(), None);
        index.restore(&memory, &scope, || Some(saved.as_slice()));
        assert_eq!(index.backlog(&memory, &scope) > 2, start == 0, "at start {start}");
        assert_eq!(
            scores(&mut index, &memory, &scope),
            scores(&mut Index::default(), &memory, &scope)
        );

        store(vec![change()], &mut catalog, &mut memory);
        saved.clear();
        index.follow(&memory);
        index.write(&memory, &mut saved).unwrap();
        store(vec![change()], &mut catalog, &mut memory);
    }
}
