//! What one reader sees: its project and the unfiled entries, or everything.

use std::time::Duration;

use protocol::{DAY, EntryId, Time};

use super::Located;
use crate::memory::{
    Memory, Node, Slot,
    shelf::{List, Shelf, ShelfId},
};

/// How long an unfiled entry is offered to every project.
pub const RECENTLY: Duration = DAY.saturating_mul(14);

#[derive(Clone, Debug)]
pub struct Scope {
    /// Absent when the reader sees all projects.
    pub project: Option<Located>,
    pub shelves: Vec<ShelfId>,
}

impl Scope {
    pub fn new(memory: &Memory, project: Option<Located>) -> Self {
        let mut shelves: Vec<ShelfId> = match &project {
            Some(project) => {
                let roots = project.identities().map(|id| Some(memory.projects().root(id)));
                roots.chain([None]).collect()
            }
            None => memory.shelf_ids().collect(),
        };
        shelves.sort();
        shelves.dedup();
        Self { project, shelves }
    }

    pub fn sees(&self, node: &Node) -> bool {
        node.is_visible() && (self.project.is_none() || self.shelves.contains(&node.shelf))
    }

    /// Whether an entry is unfiled and too old to show in a project unless it is relevant.
    pub fn is_stray(&self, node: &Node, now: Time) -> bool {
        self.project.is_some() && node.shelf.is_none() && now.since(node.entry.time) > RECENTLY
    }

    pub fn each_shelf<'a>(&self, memory: &'a Memory) -> impl Iterator<Item = &'a Shelf> {
        self.shelves.iter().filter_map(|&id| memory.shelf(id))
    }

    pub fn count(&self, memory: &Memory, list: List) -> usize {
        self.each_shelf(memory).map(|shelf| shelf.list(list).len()).sum()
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
        let on_each_shelf = |list| self.each_shelf(memory).map(move |shelf| shelf.list(list));
        let lists = lists.into_iter().flat_map(on_each_shelf).filter(|list| !list.is_empty());
        Newest { memory, lists: lists.collect() }
    }
}

/// Entries from several lists, newest first.
pub struct Newest<'a> {
    memory: &'a Memory,
    lists: Vec<&'a [Slot]>,
}

impl Newest<'_> {
    /// Skips to what comes after this place in the order.
    pub fn after(self, place: Option<(Time, EntryId)>) -> Self {
        let Some(place) = place else { return self };
        let older = |list: &[Slot]| list.partition_point(|&slot| self.memory[slot].order() < place);
        Self { lists: self.lists.iter().map(|list| &list[..older(list)]).collect(), ..self }
    }

    /// Leaves out what [`Scope::is_stray`] names.
    pub fn without_strays(self, scope: &Scope, now: Time) -> Self {
        let strays =
            |list: &[Slot]| list.partition_point(|&slot| scope.is_stray(&self.memory[slot], now));
        Self { lists: self.lists.iter().map(|list| &list[strays(list)..]).collect(), ..self }
    }
}

impl Iterator for Newest<'_> {
    type Item = Slot;

    fn next(&mut self) -> Option<Slot> {
        let last = |list: &[Slot]| &self.memory[list[list.len() - 1]];
        let lists = self.lists.iter_mut().filter(|list| !list.is_empty());
        lists.max_by(|one, other| last(one).compare(last(other)))?.split_off_last().copied()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.lists.iter().map(|list| list.len()).sum();
        (left, Some(left))
    }
}

impl DoubleEndedIterator for Newest<'_> {
    fn next_back(&mut self) -> Option<Slot> {
        let lists = self.lists.iter_mut().filter(|list| !list.is_empty());
        lists.min_by_key(|list| self.memory[list[0]].order())?.split_off_first().copied()
    }
}

impl ExactSizeIterator for Newest<'_> {}
