//! The central property: the same entries give the same state, in whatever order they arrive.

use std::{collections::BTreeSet, sync::Arc};

use protocol::{EntryId, ProjectId, Time};

use super::{
    Caller, Catalog, Memory, Selection,
    briefing::{Briefer, Briefing, Relevance, Subject},
    catalog::{Archive, Head, Row},
    entry::{Entry, Field, Kind, Pin, Rel, Source, TeamCopy},
    graph::Update,
    lists::List,
    patterns::{self, Depth},
    projects::{Scope, manage},
};

const PROJECTS: u8 = 5;
const ENTRIES: usize = 40;
const COPIES: usize = 16;
/// How many ids only teammates' entries have.
const THEIR_IDS: usize = 6;
/// Each kind with the links that it makes. Targets are drawn at random, so some are of the wrong
/// kind, some form circles and some never arrive.
const KINDS: &[(Kind, &[Rel])] = &[
    (Kind::Decision, &[Rel::Supersedes, Rel::Answers]),
    (Kind::Decision, &[Rel::Supersedes]),
    (Kind::Decision, &[]),
    (Kind::Finding, &[Rel::Challenges, Rel::Challenges, Rel::Supersedes]),
    (Kind::Focus, &[Rel::Ends]),
    (Kind::Question, &[]),
    (Kind::Handoff, &[Rel::Raises]),
    (
        Kind::Resolution,
        &[
            Rel::Resolves,
            Rel::KeepsAbandoned,
            Rel::KeepsWithoutFiles,
            Rel::Weighs,
            Rel::Weighs,
            Rel::Weighs,
        ],
    ),
    (Kind::Resolution, &[Rel::Retires]),
    (Kind::Forgetting, &[Rel::Forgets]),
    (Kind::Filing, &[Rel::Files, Rel::Files]),
    (Kind::Amendment, &[Rel::Amends, Rel::AddsSupersedes, Rel::DropsSupersedes, Rel::Reads]),
    (Kind::Amendment, &[Rel::Amends, Rel::Undoes, Rel::Undoes, Rel::Undoes]),
    (Kind::Naming, &[]),
    (Kind::Merge, &[]),
    (Kind::Adoption, &[]),
    (Kind::Split, &[Rel::Undoes; 6]),
    (Kind::Sharing, &[]),
    (Kind::Sharing, &[Rel::Undoes]),
];

#[test]
fn any_arrival_order_gives_the_same_state_in_every_memory() {
    let (mut statuses_seen, mut shown_copies) = (BTreeSet::new(), 0);
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut entries: Vec<Entry> = (0..ENTRIES).map(|n| random_entry(&mut rng, n)).collect();
        entries.extend((0..COPIES).map(|n| random_copy(&mut rng, n)));
        let first = receive(&entries, entries.len());
        shown_copies += first.catalog.copies().len();
        statuses_seen.extend(first.whole.slots().map(|slot| first.whole[slot].status));
        let ways: [fn(&[Entry]) -> Store; 5] = [
            |entries| receive(entries, 1),
            |entries| receive(entries, 1),
            |entries| receive(entries, 7),
            |entries| restarted(entries, entries.len()),
            |entries| restarted(entries, entries.len() - 4),
        ];
        for way in ways {
            rng.shuffle(&mut entries);
            let other = way(&entries);
            assert_eq!(other.whole_state(), first.whole_state(), "seed {seed}");
            for (n, memory) in (0..).zip(&other.by_project) {
                let project = Some(project(n));
                assert_eq!(state(memory, project), state(&first.whole, project), "seed {seed}");
            }
        }
    }
    assert_eq!(statuses_seen.len(), 6, "the histories reach every status");
    assert!(shown_copies > 200, "teammates' entries take part");
}

#[test]
fn a_project_holds_nothing_of_another_but_what_it_is_linked_to() {
    let decision = |n, home, links| Entry {
        project: Some(project(home)),
        links,
        ..Entry::new(id(n), Kind::Decision, Time::default())
    };
    let across = vec![Rel::Supersedes.to(id(0))];
    let store =
        receive(&[decision(0, 0, vec![]), decision(1, 1, vec![]), decision(2, 1, across)], 1);
    let memory = &store.by_project[0];
    assert_eq!(memory.ids(memory.slots()), [id(0), id(2)]);
}

fn id(n: usize) -> EntryId {
    EntryId::derive(&[&n.to_string()])
}

fn project(n: u8) -> ProjectId {
    ProjectId::derive(&[&n.to_string()])
}

fn random_entry(rng: &mut fastrand::Rng, n: usize) -> Entry {
    let (kind, rels) = KINDS[rng.usize(..KINDS.len())];
    // Few times and few targets, so that ties and rivals are common.
    let time = Time::from_millis(rng.i64(..8).rem_euclid(8)).unwrap();
    let target = |rng: &mut fastrand::Rng| match rng.u8(..5) {
        0 => id(ENTRIES + rng.usize(..THEIR_IDS)),
        _ => id(rng.usize(..ENTRIES).min(rng.usize(..ENTRIES))),
    };
    Entry {
        project: rng.bool().then(|| project(rng.u8(..PROJECTS))),
        other: Some(project(rng.u8(..PROJECTS))),
        topic: Some(format!("topic {}", rng.u8(..3))),
        text: format!("text {n}"),
        files: vec![format!("file{}", rng.u8(..2))],
        links: rels.iter().map(|rel| rel.to(target(rng))).collect(),
        changes: [Field::Pin, Field::Time, Field::Text, Field::Files, Field::Topic]
            .into_iter()
            .take(rng.usize(..6))
            .collect(),
        pin: [Some(Pin::Everywhere), Some(Pin::Project)].get(rng.usize(..8)).copied().flatten(),
        source: (kind == Kind::Amendment).then(|| {
            Box::new(Source { date: Time::from_millis(rng.i64(0..8)), ..Source::default() })
        }),
        purged: kind.is_shown() && rng.u8(..12) == 0,
        ..Entry::new(id(n), kind, time)
    }
}

/// A version of a teammate's entry. Some have the id of one of the user's own.
fn random_copy(rng: &mut fastrand::Rng, n: usize) -> Entry {
    let inner = ENTRIES - 1 + rng.usize(..THEIR_IDS);
    let entry = Entry { project: None, ..random_entry(rng, inner) };
    let links = vec![Rel::Copies.to(entry.id)];
    let copy = TeamCopy { team: String::new(), revision: rng.u64(..3), entry: Arc::new(entry) };
    Entry {
        project: Some(project(rng.u8(..2))),
        links,
        copy: Some(Box::new(copy)),
        ..Entry::new(id(1000 + n), Kind::TeamCopy, Time::default())
    }
}

struct Store {
    catalog: Catalog,
    whole: Memory,
    by_project: Vec<Memory>,
}

/// Every memory catches up after each batch, as it would if it were being read.
fn receive(entries: &[Entry], batch: usize) -> Store {
    let of_project = |n| Memory::new(Selection::Projects(vec![project(n)]), None);
    let mut store = Store {
        catalog: Catalog::default(),
        whole: Memory::new(Selection::Everything, None),
        by_project: (0..PROJECTS).map(of_project).collect(),
    };
    // The first batch is what a broker finds in its store, and the others arrive while it runs.
    let archive = archive(entries);
    // One project's updates begin before a batch and end after it.
    let mut straddling = None;
    for entries in entries.chunks(batch) {
        let last = store.catalog.last_arrival();
        let row = |(arrival, entry): (u64, &Entry)| match last {
            0 => Row::archived(Head::of(entry), arrival, &archive),
            _ => Row::new(Arc::new(entry.clone()), arrival),
        };
        store.catalog.add((last + 1..).zip(entries).map(row).collect());
        if let Some(update) = straddling.take() {
            finish(update, &mut store.by_project[0], &store.catalog);
        }
        straddling = Some(store.by_project[0].update_from(&store.catalog));
        for memory in store.by_project[1..].iter_mut().chain([&mut store.whole]) {
            finish(memory.update_from(&store.catalog), memory, &store.catalog);
        }
    }
    if let Some(update) = straddling {
        finish(update, &mut store.by_project[0], &store.catalog);
    }
    store
}

fn archive(entries: &[Entry]) -> Arc<Archive> {
    let stored = entries.to_vec();
    let read = move |arrivals: &[u64]| {
        arrivals.iter().map(|&arrival| (arrival, stored[arrival as usize - 1].clone())).collect()
    };
    Archive::new(entries.len() as u64, Box::new(read))
}

/// As the next broker finds it, with the snapshot of one that had stored the first `stored` entries.
fn restarted(entries: &[Entry], stored: usize) -> Store {
    let mut store = receive(&[], 1);
    let snapshot = receive(&entries[..stored], 7).catalog.snapshot();
    store.catalog = Catalog::restore(snapshot, archive(entries));
    let keys = (0..stored).map(|position| store.catalog.rows().key(position));
    assert!(keys.eq((1..).zip(entries[..stored].iter().map(|entry| entry.id))));
    let row = |(arrival, entry): (u64, &Entry)| Row::new(Arc::new(entry.clone()), arrival);
    store.catalog.add((1..).zip(entries).skip(stored).map(row).collect());
    for memory in store.by_project.iter_mut().chain([&mut store.whole]) {
        finish(memory.update_from(&store.catalog), memory, &store.catalog);
    }
    store
}

fn finish(update: Update, memory: &mut Memory, catalog: &Catalog) {
    if let Some(update) = memory.complete(update, || catalog) {
        memory.apply(update);
    }
}

impl Store {
    fn whole_state(&self) -> String {
        let findings: Vec<_> = self.catalog.standing_findings().map(|row| row.head.id).collect();
        let everything = Scope::new(self.whole.projects(), None);
        let in_force = everything.newest(&self.whole, List::InForce(Kind::Finding));
        assert_eq!(findings, self.whole.ids(in_force));
        format!("{:#?}{}", manage::summaries(&self.whole), state(&self.whole, None))
    }
}

/// All that a reader in `project` can see.
fn state(memory: &Memory, project: Option<ProjectId>) -> String {
    let now = Time::from_millis(1000).unwrap();
    let scope = Scope::new(memory.projects(), project.map(|id| memory.projects().known(id)));
    let mut state = String::new();
    for slot in scope.newest_of(memory, Kind::SHOWN.map(List::Visible)) {
        let node = &memory[slot];
        let links = memory.links_to(node.id).map(|(rel, from)| (rel, memory[from].id));
        let around = (
            links.collect::<BTreeSet<_>>(),
            memory.ids(memory.successor(slot)),
            memory.ids(memory.challengers(slot)),
        );
        state += &format!("{:?}\n", (node.entry(), node.status, memory.project_name(slot), around));
    }

    let briefer = Briefer { memory, scope: &scope, caller: &Caller::default(), now };
    let current = briefer.current(&Relevance {
        scores: Vec::new(),
        to: Subject::Focus,
        in_package: Vec::new(),
    });
    for briefing in [current, briefer.recent(), briefer.all(None).unwrap()] {
        let Briefing { focus, entries, earlier_foci, totals, under_review, .. } = briefing;
        let shown = memory.ids(focus.into_iter().chain(entries).chain(earlier_foci));
        state += &format!("{:?}\n", (shown, totals, under_review));
    }
    for pattern in
        patterns::find(memory, &scope, &patterns::Recurring::default(), now, Depth::REPORT)
    {
        let cited: Vec<_> = pattern.cited.iter().map(|node| node.id).collect();
        state += &format!("{:?}\n", (pattern.summary, cited));
    }
    state
}
