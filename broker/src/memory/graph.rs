//! Every entry with its links and its derived state, kept current as entries arrive.

use std::{cmp::Ordering, collections::BTreeMap, ops::Index, sync::Arc};

use foldhash::{HashMap, HashSet};
use protocol::{
    EntryId, ProjectId, Time,
    wire::{self, Status},
};

use super::{
    entry::{Author, Entry, Kind, Rel},
    projects::Projects,
    shelf::{Shelf, ShelfId, TopicKey},
    standing,
};

/// An entry's place in one memory. It holds for as long as [`Memory::epoch`] stays the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub u32);

pub struct Node {
    pub entry: Box<Entry>,
    pub arrival: u64,
    /// The entry's own, kept at hand for sorting.
    pub time: Time,
    /// Absent for bookkeeping.
    pub kind: Option<wire::Kind>,
    pub topic: Option<TopicKey>,
    pub status: Status,
    pub forgotten: bool,
    /// The project that it is in now, after filings and merges.
    pub shelf: ShelfId,
    purged: bool,
}

#[derive(Default)]
pub struct Memory {
    /// In order of arrival.
    nodes: Vec<Node>,
    slots: BTreeMap<EntryId, Slot>,
    aliases: HashMap<String, Vec<Slot>>,
    /// Keyed by id, so that a link to an entry that has not arrived waits here.
    incoming: HashMap<EntryId, Vec<(Rel, Slot)>>,
    authors: HashSet<Arc<Author>>,
    projects: Projects,
    shelves: HashMap<ShelfId, Shelf>,
    epoch: u64,
}

impl Memory {
    /// Takes entries in, by rising arrival number. One whose id is known replaces the old.
    pub fn add(&mut self, mut arrivals: Vec<(u64, Box<Entry>)>) {
        let regroups = |entry: &Entry| matches!(entry.kind, Kind::Merge | Kind::Adoption);
        if arrivals.iter().any(|(_, new)| regroups(new) || self.slots.contains_key(&new.id)) {
            arrivals = self.start_over(arrivals);
        }
        self.projects.learn(arrivals.iter().map(|(_, entry)| &**entry));
        self.nodes.reserve(arrivals.len());
        let new: Vec<Slot> = arrivals.into_iter().map(|(at, entry)| self.push(at, entry)).collect();
        // With all links in place first, few entries are shelved twice.
        for &slot in &new {
            self.nodes[slot.0 as usize].forgotten = standing::is_forgotten(self, slot);
        }
        new.iter().for_each(|&slot| self.shelve(slot));
        self.settle(new.iter().flat_map(|&slot| standing::dependents(self, slot)).collect());
    }

    /// Empties the memory, and returns what it held together with `arrivals`.
    fn start_over(&mut self, arrivals: Vec<(u64, Box<Entry>)>) -> Vec<(u64, Box<Entry>)> {
        let old = std::mem::replace(self, Self { epoch: self.epoch + 1, ..Self::default() });
        let replaced: HashSet<EntryId> = arrivals.iter().map(|(_, entry)| entry.id).collect();
        let kept = old.nodes.into_iter().filter(|node| !replaced.contains(&node.entry.id));
        kept.map(|node| (node.arrival, node.entry)).chain(arrivals).collect()
    }

    fn push(&mut self, arrival: u64, mut entry: Box<Entry>) -> Slot {
        let slot = Slot(self.nodes.len() as u32);
        let last =
            self.nodes.last().map(|node| &node.entry.author).filter(|it| **it == entry.author);
        match last.or_else(|| self.authors.get(&entry.author)) {
            Some(shared) => entry.author = shared.clone(),
            None => drop(self.authors.insert(entry.author.clone())),
        }
        self.slots.insert(entry.id, slot);
        if let Some(alias) = &entry.alias {
            self.aliases.entry(alias.clone()).or_default().push(slot);
        }
        for link in &entry.links {
            let sources = self.incoming.entry(link.to).or_insert_with(|| Vec::with_capacity(1));
            sources.push((link.rel, slot));
        }
        self.nodes.push(Node {
            arrival,
            time: entry.time,
            kind: entry.kind.shown(),
            topic: entry.topic.as_deref().map(TopicKey::of),
            status: Status::Standing,
            forgotten: false,
            shelf: None,
            purged: entry.purged,
            entry,
        });
        slot
    }

    /// Derives these entries' state again, and then that of whatever depends on one that changed.
    fn settle(&mut self, mut unsettled: Vec<Slot>) {
        unsettled.sort_unstable();
        unsettled.dedup();
        while let Some(slot) = unsettled.pop() {
            let node = &self[slot];
            let forgotten = standing::is_forgotten(self, slot);
            let changed =
                (forgotten, standing::status(self, slot)) != (node.forgotten, node.status);
            if changed || self.shelf_for(slot) != node.shelf {
                self.shelves.entry(node.shelf).or_default().take(&self.nodes, slot);
                self.nodes[slot.0 as usize].forgotten = forgotten;
                self.shelve(slot);
            }
            if changed {
                unsettled.extend(standing::dependents(self, slot));
            }
        }
    }

    fn shelve(&mut self, slot: Slot) {
        let (status, shelf) = (standing::status(self, slot), self.shelf_for(slot));
        let node = &mut self.nodes[slot.0 as usize];
        (node.status, node.shelf) = (status, shelf);
        self.shelves.entry(shelf).or_default().put(&self.nodes, slot);
    }

    fn shelf_for(&self, slot: Slot) -> ShelfId {
        let placed_by = self.latest_filing(slot).unwrap_or(&self[slot].entry);
        placed_by.project.map(|project| self.projects.root(project))
    }

    pub fn latest_filing(&self, slot: Slot) -> Option<&Entry> {
        let filings = self.sources(slot, Rel::Files).map(|filing| &*self[filing].entry);
        filings.max_by_key(|filing| filing.order())
    }

    pub fn get(&self, id: EntryId) -> Option<&Entry> {
        self.slot(id).map(|slot| &*self[slot].entry)
    }

    pub fn slot(&self, id: EntryId) -> Option<Slot> {
        self.slots.get(&id).copied()
    }

    /// Every entry, hidden ones and bookkeeping too, in order of arrival.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Entry> + ExactSizeIterator {
        self.nodes.iter().map(|node| &*node.entry)
    }

    /// What arrived after this arrival number, oldest first.
    pub fn arrived_after(&self, arrival: u64) -> impl DoubleEndedIterator<Item = Slot> + use<> {
        let first = self.nodes.partition_point(|node| node.arrival <= arrival);
        (first as u32..self.nodes.len() as u32).map(Slot)
    }

    pub fn last_arrival(&self) -> u64 {
        self.nodes.last().map_or(0, |node| node.arrival)
    }

    /// Changes when slots are renumbered or regrouped, or a text is destroyed.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    pub fn projects(&self) -> &Projects {
        &self.projects
    }

    pub fn shelf(&self, id: ShelfId) -> Option<&Shelf> {
        self.shelves.get(&id)
    }

    pub fn shelf_ids(&self) -> impl Iterator<Item = ShelfId> {
        self.shelves.keys().copied()
    }

    /// The name of the project that an entry is in.
    pub fn project_name(&self, slot: Slot) -> Option<String> {
        self[slot].shelf.map(|project: ProjectId| self.projects.name(project))
    }

    /// The entries that `text` could name: by its id, the start of its id, or an imported id.
    pub fn named_by(&self, text: &str) -> Vec<Slot> {
        let by_alias = self.aliases.get(text).into_iter().flatten();
        let by_id = EntryId::starting_with(text).into_iter().flat_map(|ids| self.slots.range(ids));
        by_alias.chain(by_id.map(|(_, slot)| slot)).copied().collect()
    }

    /// The links to `id` that count: forgetting an entry voids its own.
    pub fn links_to(&self, id: EntryId) -> impl Iterator<Item = (Rel, Slot)> {
        let links = self.incoming.get(&id).into_iter().flatten().copied();
        links.filter(|&(_, source)| !self[source].forgotten)
    }

    /// The entries that point to `slot` with `rel`.
    pub fn sources(&self, slot: Slot, rel: Rel) -> impl Iterator<Item = Slot> {
        let links = self.links_to(self[slot].entry.id);
        links.filter(move |&(how, _)| how == rel).map(|(_, source)| source)
    }

    /// The entries that `slot` points to with `rel`, as far as they have arrived.
    pub fn targets(&self, slot: Slot, rel: Rel) -> impl Iterator<Item = Slot> {
        self[slot].entry.linked(rel).filter_map(|id| self.slot(id))
    }
}

impl Index<Slot> for Memory {
    type Output = Node;

    #[inline]
    fn index(&self, slot: Slot) -> &Node {
        &self.nodes[slot.0 as usize]
    }
}

impl Node {
    #[inline]
    pub fn is_visible(&self) -> bool {
        self.kind.is_some() && !self.forgotten && !self.purged
    }

    /// Whether it is visible and still counts.
    pub fn in_force(&self) -> bool {
        self.is_visible() && self.status.in_force()
    }

    pub fn is(&self, kind: wire::Kind) -> bool {
        self.kind == Some(kind)
    }

    /// Thoughts and reflections are no facts, and are never told unasked.
    pub fn is_speculative(&self) -> bool {
        self.is(wire::Kind::Thought) || self.is(wire::Kind::Reflection)
    }

    /// Lists go by time, then id.
    pub fn order(&self) -> (Time, EntryId) {
        self.entry.order()
    }

    /// As comparing [`Self::order`], without reaching for the entries unless their times are equal.
    #[inline]
    pub fn compare(&self, other: &Self) -> Ordering {
        self.time.cmp(&other.time).then_with(|| self.entry.id.cmp(&other.entry.id))
    }
}
