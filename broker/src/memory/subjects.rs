//! What a look at a checkout is about. Each path and branch is considered once, and an entry is
//! read only if something may have happened to one of its own.

use std::sync::Arc;

use foldhash::HashMap;
use protocol::{EntryId, Time};

use super::{
    Memory, Slot,
    catalog::{self, Row},
    entry::{Author, Entry, Field},
    projects::ProjectKey,
};

/// An entry whose files are looked for.
pub struct Subject {
    pub entry: Arc<Entry>,
    pub anchor: Anchor,
}

/// When an entry's files were named. The commit is empty where it is not known.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Anchor {
    pub commit: String,
    pub time: Time,
}

/// An entry whose branch is looked for.
pub struct OnBranch {
    pub id: EntryId,
    pub time: Time,
    pub whereabouts: Arc<Whereabouts>,
}

/// Where an entry was written.
pub struct Whereabouts {
    pub branch: String,
    pub commit: String,
    pub device: String,
}

/// What ties an entry to the code.
#[derive(Clone, Copy)]
pub enum Tie {
    Path,
    Branch,
}

/// The paths or branches that the entries of these projects name. One may come twice.
pub fn names(memory: &Memory, projects: &[ProjectKey], tie: Tie) -> Vec<String> {
    let is_in_use = |(_, slots): &(&str, &[Slot])| facts(memory, slots).next().is_some();
    tied(memory, projects, tie).filter(is_in_use).map(|(name, _)| name.to_owned()).collect()
}

/// The entries of these projects that name a path or a branch which `is_wanted`.
pub fn rows(
    memory: &Memory,
    projects: &[ProjectKey],
    tie: Tie,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<Arc<Row>> {
    let wanted = tied(memory, projects, tie).filter(|(name, _)| is_wanted(name));
    let mut slots = Vec::from_iter(wanted.flat_map(|(_, slots)| facts(memory, slots)));
    slots.sort_unstable();
    slots.dedup();
    slots.into_iter().map(|slot| memory[slot].row.clone()).collect()
}

fn tied<'a>(
    memory: &'a Memory,
    projects: &[ProjectKey],
    tie: Tie,
) -> impl Iterator<Item = (&'a str, &'a [Slot])> {
    let lists = projects.iter().filter_map(|project| memory.lists().get(project));
    lists.flat_map(move |lists| lists.tied_by(tie))
}

fn facts(memory: &Memory, slots: &[Slot]) -> impl Iterator<Item = Slot> {
    slots.iter().copied().filter(|&slot| !memory[slot].is_speculative())
}

impl Subject {
    /// It may read many entries, so the caller should not hold their memory.
    pub fn of_each(rows: &[Arc<Row>]) -> Vec<Self> {
        catalog::load(rows.iter().map(Arc::as_ref));
        rows.iter().map(|row| Self::of(row)).collect()
    }

    fn of(row: &Row) -> Self {
        let mut amendments = row.history.iter().flat_map(|history| &history.amendments);
        let naming = amendments.rfind(|amendment| amendment.changes.contains(&Field::Files));
        let naming = naming.unwrap_or(row.entry());
        let anchor = Anchor { commit: naming.author.commit.clone(), time: naming.time };
        Self { entry: row.entry().clone(), anchor }
    }
}

impl OnBranch {
    /// Many entries share their whereabouts, so only one of each such group is read.
    pub fn of_each(rows: &[Arc<Row>]) -> Vec<Self> {
        let samples: HashMap<u64, &Row> =
            rows.iter().map(|row| (row.head.whereabouts, &**row)).collect();
        catalog::load(samples.values().copied());
        let read = |(hash, sample): (u64, &Row)| {
            let Author { branch, commit, device, .. } = Author::clone(&sample.entry().author);
            (hash, Arc::new(Whereabouts { branch, commit, device }))
        };
        let known: HashMap<u64, Arc<Whereabouts>> = samples.into_iter().map(read).collect();
        let describe = |row: &Arc<Row>| {
            let whereabouts = known[&row.head.whereabouts].clone();
            Self { id: row.head.id, time: row.head.time, whereabouts }
        };
        rows.iter().map(describe).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::entry::Kind;

    #[test]
    fn each_entry_keeps_its_own_branch_commit_and_device() {
        let written =
            [["a", "1", "mine"], ["b", "1", "mine"], ["a", "2", "mine"], ["a", "1", "theirs"]];
        let row = |names: [&str; 3]| {
            let [branch, commit, device] = names.map(str::to_owned);
            let author = Arc::new(Author { branch, commit, device, ..Author::default() });
            let entry =
                Entry { author, ..Entry::new(EntryId::random(), Kind::Decision, Time::now()) };
            Arc::new(Row::new(entry.into(), 1))
        };
        let subjects = OnBranch::of_each(&written.map(row));
        let found = subjects.iter().map(|subject| &subject.whereabouts);
        assert_eq!(Vec::from_iter(found.map(|at| [&at.branch, &at.commit, &at.device])), written);
    }
}
