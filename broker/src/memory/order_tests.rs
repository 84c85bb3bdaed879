//! The central property: the same entries give the same state, in whatever order they arrive.

use protocol::{EntryId, ProjectId, Time, Word, wire};

use super::{
    Memory, arranging,
    briefing::{Briefer, Relevance},
    entry::{Entry, Kind, Rel},
    patterns::{self, Depth},
    projects::Scope,
    shelf::List,
    views::Extent,
};

const ENTRIES: usize = 40;
/// Each kind with the links that it makes. Targets are drawn at random, so some are of the wrong
/// kind, some form circles and some never arrive.
const KINDS: [(Kind, &[Rel]); 14] = [
    (Kind::Decision, &[Rel::Supersedes, Rel::Answers]),
    (Kind::Decision, &[Rel::Supersedes]),
    (Kind::Decision, &[]),
    (Kind::Finding, &[Rel::Challenges, Rel::Challenges, Rel::Supersedes]),
    (Kind::Focus, &[Rel::Ends]),
    (Kind::Question, &[]),
    (Kind::Handoff, &[Rel::Raises]),
    (Kind::Resolution, &[Rel::Resolves, Rel::Weighs, Rel::Weighs, Rel::Weighs]),
    (Kind::Resolution, &[Rel::Retires]),
    (Kind::Forgetting, &[Rel::Forgets]),
    (Kind::Filing, &[Rel::Files, Rel::Files]),
    (Kind::Naming, &[]),
    (Kind::Merge, &[]),
    (Kind::Adoption, &[]),
];

#[test]
fn any_arrival_order_gives_the_same_state() {
    let mut statuses_seen = std::collections::BTreeSet::new();
    for seed in 0..100 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut entries: Vec<Entry> = (0..ENTRIES).map(|n| random_entry(&mut rng, n)).collect();
        let first = receive(&entries, ENTRIES);
        statuses_seen.extend(first.arrived_after(0).map(|slot| first[slot].status));
        for batch in [1, 1, 7] {
            rng.shuffle(&mut entries);
            assert_eq!(state(&receive(&entries, batch)), state(&first), "seed {seed}");
        }
    }
    assert_eq!(statuses_seen.len(), wire::Status::ALL.len(), "the histories reach every status");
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
    let target =
        |rng: &mut fastrand::Rng| id(rng.usize(..ENTRIES + 2).min(rng.usize(..ENTRIES + 2)));
    Entry {
        project: rng.bool().then(|| project(rng.u8(..5))),
        other: Some(project(rng.u8(..5))),
        topic: Some(format!("topic {}", rng.u8(..3))),
        text: format!("text {n}"),
        files: vec![format!("file{}", rng.u8(..2))],
        links: rels.iter().map(|rel| rel.to(target(rng))).collect(),
        purged: kind.is_shown() && rng.u8(..12) == 0,
        ..Entry::new(id(n), kind, time)
    }
}

fn receive(entries: &[Entry], batch: usize) -> Memory {
    let mut memory = Memory::default();
    for entries in entries.chunks(batch) {
        let arrivals = memory.last_arrival() + 1..;
        memory.add(arrivals.zip(entries.iter().cloned().map(Box::new)).collect());
    }
    memory
}

/// All that any reader can see.
fn state(memory: &Memory) -> String {
    let now = Time::from_millis(1000).unwrap();
    let projects = (0..5).map(|n| Some(memory.projects().known(project(n))));
    let mut state = format!("{:#?}", arranging::summaries(memory));
    for scope in projects.chain([None]).map(|project| Scope::new(memory, project)) {
        let visible = scope.newest_of(memory, wire::Kind::ALL.iter().map(|&it| List::Visible(it)));
        let views: Vec<_> = visible.map(|slot| memory.view(slot, Extent::WHOLE)).collect();
        let briefer = Briefer { memory, scope: &scope, caller: &Default::default(), now };
        let current = briefer.current(&Relevance { scores: Vec::new(), is_query: false });
        let patterns = patterns::find(memory, &scope, &[], now, Depth::REPORT);
        state += &format!(
            "{views:?}{current:?}{:?}{:?}{patterns:?}",
            briefer.recent(),
            briefer.all(None)
        );
    }
    state
}
