//! One project's entries, in the lists that readers need, so that no read scans the whole store.

use std::{cmp::Ordering, hash::BuildHasher};

use foldhash::{HashMap, HashSet};
use protocol::{
    ProjectId,
    wire::{Kind, Status},
};

use super::{Node, Slot, fold};

/// A project after merges, or `None` for the unfiled entries.
pub type ShelfId = Option<ProjectId>;

/// Stands for a topic in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TopicKey(u64);

impl TopicKey {
    pub fn of(topic: &str) -> Self {
        Self(foldhash::quality::FixedState::default().hash_one(fold(topic)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum List {
    Visible(Kind),
    InForce(Kind),
    /// In force, and on this topic.
    OnTopic(Kind, TopicKey),
    UnderReview,
    /// Decisions in force that replaced another.
    Replacements,
}

/// Every list is oldest first.
#[derive(Default)]
pub struct Shelf {
    lists: HashMap<List, Vec<Slot>>,
    /// The decisions and findings tied to each path, in force or not.
    files: HashMap<String, Vec<Slot>>,
    members: Vec<Slot>,
    ever_held: HashSet<Slot>,
}

impl Shelf {
    pub fn list(&self, list: List) -> &[Slot] {
        self.lists.get(&list).map_or(&[], Vec::as_slice)
    }

    pub fn tied_to(&self, path: &str) -> &[Slot] {
        self.files.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, &[Slot])> {
        self.files.iter().map(|(path, slots)| (path.as_str(), slots.as_slice()))
    }

    /// Whatever was visible here at some time. It only grows, so an index can follow it.
    pub fn members(&self) -> &[Slot] {
        &self.members
    }

    pub(super) fn put(&mut self, nodes: &[Node], slot: Slot) {
        if nodes[slot.0 as usize].is_visible() && self.ever_held.insert(slot) {
            self.members.push(slot);
        }
        self.edit(nodes, slot, |list, place| {
            if let Err(index) = place {
                list.insert(index, slot);
            }
        });
    }

    pub(super) fn take(&mut self, nodes: &[Node], slot: Slot) {
        self.edit(nodes, slot, |list, place| {
            if let Ok(index) = place {
                list.remove(index);
            }
        });
    }

    /// Hands `change` each list that the entry belongs in, with its place there.
    fn edit(
        &mut self,
        nodes: &[Node],
        slot: Slot,
        change: impl Fn(&mut Vec<Slot>, Result<usize, usize>),
    ) {
        let node = &nodes[slot.0 as usize];
        let compare = |other: &Slot| nodes[other.0 as usize].compare(node);
        let edit_one = |list: &mut Vec<Slot>| {
            let place = match list.last().map(compare) {
                Some(Ordering::Less) => Err(list.len()),
                _ => list.binary_search_by(compare),
            };
            change(list, place);
        };
        let Some(kind) = node.kind.filter(|_| node.is_visible()) else { return };
        for list in lists_of(node, kind) {
            edit_one(self.lists.entry(list).or_default());
        }
        for path in &node.entry.files {
            edit_one(self.files.entry(path.clone()).or_default());
        }
    }
}

fn lists_of(node: &Node, kind: Kind) -> impl Iterator<Item = List> {
    let in_force = node.status.in_force();
    let replaces = || node.entry.linked(super::entry::Rel::Supersedes).next().is_some();
    let lists = [
        Some(List::Visible(kind)),
        in_force.then_some(List::InForce(kind)),
        node.topic.filter(|_| in_force).map(|topic| List::OnTopic(kind, topic)),
        (node.status == Status::Challenged).then_some(List::UnderReview),
        (in_force && kind == Kind::Decision && replaces()).then_some(List::Replacements),
    ];
    lists.into_iter().flatten()
}
