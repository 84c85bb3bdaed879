//! What one reader sees: its project and the unfiled entries, or everything.

use std::{collections::BTreeMap, time::Duration};

use protocol::{DAY, EntryId, Time};

use super::{Located, ProjectKey, Projects};
use crate::memory::{
    Memory, Node, Selection, Slot,
    code::Code,
    lists::{List, Lists},
};

/// How long an unfiled entry is offered to every project.
pub const RECENTLY: Duration = DAY.saturating_mul(14);

/// Machines whose clocks are right still differ by this much.
const CLOCK_SKEW: Duration = Duration::from_secs(5 * 60);

#[derive(Clone)]
pub struct Scope {
    /// Absent when the reader sees all projects, or only the unfiled entries.
    pub project: Option<Located>,
    /// Sorted. Empty when the reader sees all projects.
    keys: Vec<ProjectKey>,
    /// What the reader's checkouts say. Empty until they have been looked at.
    pub code: Code,
}

impl Scope {
    pub fn new(projects: &Projects, project: Option<Located>) -> Self {
        let mut keys = Vec::new();
        if let Some(project) = &project {
            keys.extend(project.identities().map(|id| Some(projects.root(id))).chain([None]));
        }
        keys.sort();
        keys.dedup();
        Self { project, keys, code: Code::default() }
    }

    pub fn unfiled() -> Self {
        Self { project: None, keys: vec![None], code: Code::default() }
    }

    /// Narrows a project's scope to its own entries. Any other scope stays as it is.
    pub fn leave_out_unfiled(&mut self) {
        if self.project.is_some() {
            self.keys.retain(Option::is_some);
        }
    }

    /// The least that a memory must hold to serve this scope.
    pub fn selection(&self, projects: &Projects) -> Selection {
        match &self.project {
            Some(project) => {
                let starter = project.starter.as_ref().map(|starter| starter.id);
                Selection::of(projects, project.identities().chain(starter))
            }
            None => Selection::Everything,
        }
    }

    pub fn includes(&self, project: ProjectKey) -> bool {
        self.keys.is_empty() || self.keys.contains(&project)
    }

    pub fn sees(&self, node: &Node) -> bool {
        node.is_visible() && self.includes(node.project)
    }

    /// Whether an entry is unfiled and too old to show in a project unless it is relevant.
    pub fn is_old_unfiled(&self, node: &Node, now: Time) -> bool {
        self.project.is_some() && node.project.is_none() && now.since(node.time) > RECENTLY
    }

    /// The values of the projects in scope.
    pub fn pick<'a, T>(
        &self,
        by_project: &'a BTreeMap<ProjectKey, T>,
    ) -> impl Iterator<Item = (&'a ProjectKey, &'a T)> {
        let all = self.keys.is_empty().then(|| by_project.iter()).into_iter().flatten();
        all.chain(self.keys.iter().filter_map(|key| by_project.get_key_value(key)))
    }

    pub fn lists<'a>(&self, memory: &'a Memory) -> impl Iterator<Item = &'a Lists> {
        self.pick(memory.lists()).map(|(_, lists)| lists)
    }

    pub fn newest<'a>(&self, memory: &'a Memory, list: List) -> Newest<'a> {
        self.newest_of(memory, [list])
    }

    /// Several lists as one.
    pub fn newest_of<'a>(
        &self,
        memory: &'a Memory,
        lists: impl IntoIterator<Item = List>,
    ) -> Newest<'a> {
        let in_each_project = |list| self.lists(memory).map(move |lists| lists.get(list));
        let lists = lists.into_iter().flat_map(in_each_project);
        Newest::new(memory, lists)
    }
}

/// Entries from several lists, newest first.
#[derive(Clone)]
pub struct Newest<'a> {
    memory: &'a Memory,
    /// None is empty.
    lists: Vec<&'a [Slot]>,
    /// The end by which `lists` form a heap, if they do. A reader of all projects merges thousands.
    heap: Option<End>,
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Newest,
    Oldest,
}

impl<'a> Newest<'a> {
    fn new(memory: &'a Memory, lists: impl Iterator<Item = &'a [Slot]>) -> Self {
        Self { memory, lists: lists.filter(|list| !list.is_empty()).collect(), heap: None }
    }

    /// Skips to what comes after this position in the order.
    pub fn after(self, position: Option<(Time, EntryId)>) -> Self {
        let Some(position) = position else { return self };
        let older =
            |list: &[Slot]| list.partition_point(|&slot| self.memory[slot].order() < position);
        Self::new(self.memory, self.lists.iter().map(|list| &list[..older(list)]))
    }

    /// Entries from a clock that ran ahead would lead for as long as it was wrong by. Here they
    /// only take turns with the others, so that neither hides the other.
    pub fn despite_wrong_clocks(self, now: Time) -> impl Iterator<Item = Slot> {
        let memory = self.memory;
        let is_ahead = move |slot: &Slot| memory[*slot].time.since(now) > CLOCK_SKEW;
        let (mut ahead, mut others) =
            (self.clone().take_while(is_ahead), self.skip_while(is_ahead));
        let turns = std::iter::repeat_with(move || [others.next(), ahead.next()]);
        turns.take_while(|turn| turn.iter().any(Option::is_some)).flatten().flatten()
    }

    pub fn unfiled(self) -> Self {
        self.of_projects(|project| project.is_none())
    }

    pub fn filed(self) -> Self {
        self.of_projects(|project| project.is_some())
    }

    fn of_projects(self, is_wanted: fn(ProjectKey) -> bool) -> Self {
        let memory = self.memory;
        Self::new(memory, self.lists.into_iter().filter(|list| is_wanted(memory[list[0]].project)))
    }

    /// Keeps only the newest `most` of each list of unfiled entries.
    pub fn with_few_unfiled(self, most: usize) -> Self {
        let memory = self.memory;
        let kept = |list: &'a [Slot]| match memory[list[0]].project {
            Some(_) => list,
            None => &list[list.len().saturating_sub(most)..],
        };
        Self::new(memory, self.lists.into_iter().map(kept))
    }

    pub fn without_old_unfiled(self, scope: &Scope, now: Time) -> Self {
        let is_old = |slot: &Slot| scope.is_old_unfiled(&self.memory[*slot], now);
        Self::new(self.memory, self.lists.iter().map(|list| &list[list.partition_point(is_old)..]))
    }

    fn take_from(&mut self, end: End) -> Option<Slot> {
        if self.heap.replace(end) != Some(end) {
            (0..self.lists.len() / 2).rev().for_each(|parent| self.sift_down(parent, end));
        }
        let top = self.lists.first_mut()?;
        let slot = match end {
            End::Newest => top.split_off_last(),
            End::Oldest => top.split_off_first(),
        };
        if top.is_empty() {
            self.lists.swap_remove(0);
        }
        self.sift_down(0, end);
        slot.copied()
    }

    fn sift_down(&mut self, mut parent: usize, end: End) {
        let memory = self.memory;
        let goes_before = |one: &[Slot], other: &[Slot]| match end {
            End::Newest => {
                memory[one[one.len() - 1]].compare(&memory[other[other.len() - 1]]).is_gt()
            }
            End::Oldest => memory[one[0]].compare(&memory[other[0]]).is_lt(),
        };
        loop {
            let mut first = parent;
            for child in 2 * parent + 1..self.lists.len().min(2 * parent + 3) {
                if goes_before(self.lists[child], self.lists[first]) {
                    first = child;
                }
            }
            if first == parent {
                return;
            }
            self.lists.swap(parent, first);
            parent = first;
        }
    }
}

impl Iterator for Newest<'_> {
    type Item = Slot;

    fn next(&mut self) -> Option<Slot> {
        self.take_from(End::Newest)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.lists.iter().map(|list| list.len()).sum();
        (left, Some(left))
    }
}

impl DoubleEndedIterator for Newest<'_> {
    fn next_back(&mut self) -> Option<Slot> {
        self.take_from(End::Oldest)
    }
}

impl ExactSizeIterator for Newest<'_> {}
