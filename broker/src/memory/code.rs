//! What has become of the code that entries are about.
//!
//! It is observed from one checkout at one moment, and laid over the record when that is read. It
//! changes no stored status, and an entry that it says nothing of reads as it was written.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use foldhash::{HashMap, HashSet};
use protocol::EntryId;

use super::{
    Memory, Node, Slot, Status,
    entry::{Entry, Kind, Pin, Rel},
    paths, status,
};

/// What one reader lays over the record.
#[derive(Clone, Default)]
pub struct Code {
    /// Of its own checkout, or of each project's.
    pub observations: Vec<Arc<Observation>>,
    pub conflicts: Arc<Conflicts>,
}

/// Pairs of decisions of which one chooses what the other turned down, in both directions. Like
/// an observation, they are found when the record is read, and never stored.
#[derive(Default)]
pub struct Conflicts(BTreeMap<EntryId, BTreeSet<EntryId>>);

impl Conflicts {
    pub fn insert(&mut self, one: EntryId, other: EntryId) {
        self.0.entry(one).or_default().insert(other);
        self.0.entry(other).or_default().insert(one);
    }
}

/// It holds only the entries to which something has happened.
#[derive(Default)]
pub struct Observation {
    pub files: HashMap<EntryId, Files>,
    pub branches: HashMap<EntryId, BranchState>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BranchState {
    Unmerged,
    Abandoned,
}

/// What has become of one entry's files.
pub struct Files {
    /// As they were when they were looked for. An amendment since makes the rest void.
    stored: Vec<String>,
    /// Under the names that they have now, or had last.
    pub now: Vec<String>,
    pub gone: Vec<String>,
    /// The last of the removals.
    pub removal: Option<Removal>,
}

/// A later one is greater.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Removal {
    Committed { seconds: i64, commit: String },
    Uncommitted,
}

/// Why a decision needs review.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Review {
    Challenged,
    Rivals,
    Conflict,
    FilesGone,
    Abandoned,
}

impl Files {
    pub fn of(entry: &Entry) -> Self {
        let (stored, now) = (entry.files.clone(), entry.files.clone());
        Self { stored, now, gone: Vec::new(), removal: None }
    }

    pub fn note_moved(&mut self, from: &str, to: String) {
        let is_named_already = self.now.contains(&to);
        match self.now.iter().position(|path| path == from) {
            Some(position) if is_named_already => drop(self.now.remove(position)),
            Some(position) => self.now[position] = to,
            None => {}
        }
    }

    pub fn note_gone(&mut self, path: &str, removal: Removal) {
        self.gone.push(path.to_owned());
        self.removal = self.removal.take().max(Some(removal));
    }

    pub fn has_changed(&self) -> bool {
        self.now != self.stored || !self.gone.is_empty()
    }
}

impl Code {
    /// Absent when nothing has happened to them.
    pub fn files(&self, node: &Node) -> Option<&Files> {
        let files =
            self.observations.iter().find_map(|observation| observation.files.get(&node.id))?;
        (files.stored == node.files()).then_some(files)
    }

    /// The entry's paths under the names that they have now.
    pub fn paths<'a>(&'a self, node: &'a Node) -> &'a [String] {
        self.files(node).map_or(node.files(), |files| &files.now)
    }

    /// Whether a search for the file or directory `wanted` finds the entry, by a new name or an old.
    pub fn is_tied_to(&self, node: &Node, wanted: &str) -> bool {
        let moved = self.files(node).into_iter().flat_map(|files| &files.now);
        node.files().iter().chain(moved).any(|stored| paths::matches(stored, wanted))
    }

    /// Absent when it is merged, the reader's own, unknown, or was kept on purpose.
    pub fn branch_state(&self, memory: &Memory, slot: Slot) -> Option<BranchState> {
        let id = memory[slot].id;
        let state =
            *self.observations.iter().find_map(|observation| observation.branches.get(&id))?;
        // A person's own rule holds whatever becomes of the branch that it was written on.
        let is_kept = memory[slot].pin() == Some(Pin::Everywhere)
            || memory.sources(slot, Rel::KeepsAbandoned).next().is_some();
        (!is_kept).then_some(state)
    }

    pub fn is_elsewhere(&self, memory: &Memory, slot: Slot) -> bool {
        self.branch_state(memory, slot).is_some()
    }

    /// Such a decision appears only under review. An abandoned finding is still knowledge.
    pub fn is_set_aside(&self, memory: &Memory, slot: Slot) -> bool {
        memory[slot].is(Kind::Decision)
            && self.branch_state(memory, slot) == Some(BranchState::Abandoned)
    }

    /// Whether the reader should go by the entry.
    pub fn governs(&self, memory: &Memory, slot: Slot) -> bool {
        if memory[slot].in_force() {
            !self.is_set_aside(memory, slot)
        } else {
            self.is_replaced_only_elsewhere(memory, slot)
        }
    }

    /// Whether it is superseded, but by nothing that has reached the reader's branch.
    pub fn is_replaced_only_elsewhere(&self, memory: &Memory, slot: Slot) -> bool {
        let node = &memory[slot];
        if node.status != Status::Superseded
            || !node.is_visible()
            || self.is_elsewhere(memory, slot)
            || memory.sources(slot, Rel::Retires).next().is_some()
        {
            return false;
        }
        let (mut unvisited, mut visited) = (vec![slot], HashSet::from_iter([slot]));
        while let Some(old) = unvisited.pop() {
            for new in memory.sources(old, Rel::Supersedes).filter(|&new| visited.insert(new)) {
                if !self.is_elsewhere(memory, new) {
                    return false;
                }
                unvisited.push(new);
            }
        }
        true
    }

    pub fn review(&self, memory: &Memory, slot: Slot) -> Option<Review> {
        let node = &memory[slot];
        if !node.is(Kind::Decision) || !node.in_force() {
            None
        } else if self.is_set_aside(memory, slot) {
            Some(Review::Abandoned)
        } else if node.status == Status::Challenged {
            let is_challenged = status::challenges(memory, slot).next().is_some();
            Some(if is_challenged { Review::Challenged } else { Review::Rivals })
        } else if self.in_conflict_with(memory, slot).next().is_some() {
            Some(Review::Conflict)
        } else {
            self.has_lost_its_files(memory, slot).then_some(Review::FilesGone)
        }
    }

    /// The decisions that go back on this one, or that it goes back on. A conflict lasts while both
    /// are in force on the reader's branch, until either is reaffirmed over the other.
    pub fn in_conflict_with(&self, memory: &Memory, slot: Slot) -> impl Iterator<Item = Slot> {
        let holds = move |slot: Slot| memory[slot].in_force() && !self.is_elsewhere(memory, slot);
        let others = self.conflicts.0.get(&memory[slot].id).into_iter().flatten();
        others.filter_map(|&id| memory.slot(id)).filter(move |&other| {
            holds(slot)
                && holds(other)
                && !status::has_weighed(memory, slot, other)
                && !status::has_weighed(memory, other, slot)
                && !status::rivals(memory, slot).any(|rival| rival == other)
        })
    }

    /// The decisions that need review although their links say that they stand, in no order.
    pub fn standing_under_review(&self, memory: &Memory) -> Vec<Slot> {
        let conflicting = self.conflicts.0.keys().filter_map(|&id| memory.slot(id));
        let mut slots: Vec<Slot> = self.with_changed_files(memory).chain(conflicting).collect();
        slots.sort();
        slots.dedup();
        slots.retain(|&slot| {
            matches!(self.review(memory, slot), Some(Review::FilesGone | Review::Conflict))
        });
        slots
    }

    /// Whether all of its files are gone, and nobody has reaffirmed it since.
    pub fn has_lost_its_files(&self, memory: &Memory, slot: Slot) -> bool {
        let Some(files) = self.files(&memory[slot]) else { return false };
        let is_since = |reaffirmation: Slot| match files.removal {
            Some(Removal::Committed { seconds, .. }) => {
                memory[reaffirmation].time.millis() / 1000 > seconds
            }
            _ => false,
        };
        files.gone.len() == files.stored.len()
            && !self.is_elsewhere(memory, slot)
            && memory.sources(slot, Rel::KeepsWithoutFiles).next().is_none()
            && !memory.sources(slot, Rel::Resolves).any(is_since)
    }

    /// The entries whose files have moved or gone, in no order.
    pub fn with_changed_files(&self, memory: &Memory) -> impl Iterator<Item = Slot> {
        let ids = self.observations.iter().flat_map(|observation| observation.files.keys());
        memory.visible(ids.filter_map(|&id| memory.slot(id)))
    }

    /// The entries that were written on a branch which is not merged, in no order.
    pub fn elsewhere(&self, memory: &Memory) -> impl Iterator<Item = Slot> {
        let ids = self.observations.iter().flat_map(|observation| observation.branches.keys());
        let slots = memory.visible(ids.filter_map(|&id| memory.slot(id)));
        slots.filter(|&slot| self.is_elsewhere(memory, slot))
    }

    /// The superseded entries that still govern the reader's branch, in no order.
    pub fn still_governing(&self, memory: &Memory) -> Vec<Slot> {
        let replaced =
            self.elsewhere(memory).flat_map(|slot| memory.targets(slot, Rel::Supersedes));
        let mut slots: Vec<Slot> =
            replaced.filter(|&old| self.is_replaced_only_elsewhere(memory, old)).collect();
        slots.sort();
        slots.dedup();
        slots
    }
}
