//! One project's entries, in the lists that readers need, so that no read scans them all.

use std::cmp::Ordering;

use foldhash::{HashMap, HashSet};

use super::{
    Node, Slot, Status, TopicKey,
    entry::{Kind, Rel},
    paths,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum List {
    Visible(Kind),
    InForce(Kind),
    /// In force, and on this topic.
    OnTopic(Kind, TopicKey),
    UnderReview,
    /// In force, and pinned.
    Pinned,
    /// Decisions in force that replaced another.
    Replacements,
    /// Entries of any kind that have an amendment.
    Amended,
}

/// Every list is oldest first.
#[derive(Default)]
pub struct Lists {
    lists: HashMap<List, Vec<Slot>>,
    /// The decisions and findings tied to each path, in force or not.
    files: HashMap<String, Vec<Slot>>,
    /// Those of them that have a glob among their paths.
    with_globs: Vec<Slot>,
    members: Vec<Slot>,
    ever_held: HashSet<Slot>,
}

impl Lists {
    pub fn get(&self, list: List) -> &[Slot] {
        self.lists.get(&list).map_or(&[], Vec::as_slice)
    }

    pub fn visible(&self) -> impl Iterator<Item = Slot> {
        Kind::SHOWN.into_iter().flat_map(|kind| self.get(List::Visible(kind))).copied()
    }

    /// The entries of one kind that are in force on each topic. No list is empty.
    pub fn topics(&self, wanted: Kind) -> impl Iterator<Item = (TopicKey, &[Slot])> {
        self.lists.iter().filter_map(move |(list, slots)| match *list {
            List::OnTopic(kind, topic) if kind == wanted && !slots.is_empty() => {
                Some((topic, slots.as_slice()))
            }
            _ => None,
        })
    }

    pub fn tied_to(&self, path: &str) -> &[Slot] {
        self.files.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, &[Slot])> {
        self.files.iter().map(|(path, slots)| (path.as_str(), slots.as_slice()))
    }

    pub fn with_globs(&self) -> &[Slot] {
        &self.with_globs
    }

    /// Whatever was visible here at some time. It only grows, so an index can follow it.
    pub fn members(&self) -> &[Slot] {
        &self.members
    }

    pub(super) fn insert(&mut self, nodes: &[Node], slot: Slot) {
        if nodes[slot.0 as usize].is_visible() && self.ever_held.insert(slot) {
            self.members.push(slot);
        }
        self.edit(nodes, slot, |list, position| {
            if let Err(index) = position {
                list.insert(index, slot);
            }
        });
    }

    pub(super) fn remove(&mut self, nodes: &[Node], slot: Slot) {
        self.edit(nodes, slot, |list, position| {
            if let Ok(index) = position {
                list.remove(index);
            }
        });
    }

    /// Hands `change` each list that the entry belongs in, with its position there.
    fn edit(
        &mut self,
        nodes: &[Node],
        slot: Slot,
        change: impl Fn(&mut Vec<Slot>, Result<usize, usize>),
    ) {
        let node = &nodes[slot.0 as usize];
        if !node.is_visible() {
            return;
        }
        let compare = |other: &Slot| nodes[other.0 as usize].compare(node);
        let edit_one = |list: &mut Vec<Slot>| {
            // Most entries are the newest of their list.
            let position = match list.last().map(compare) {
                Some(Ordering::Less) => Err(list.len()),
                _ => list.binary_search_by(compare),
            };
            change(list, position);
        };
        for list in lists_of(node) {
            edit_one(self.lists.entry(list).or_default());
        }
        if node.entry.files.iter().any(|path| paths::is_glob(path)) {
            edit_one(&mut self.with_globs);
        }
        for path in &node.entry.files {
            edit_one(self.files.entry(path.clone()).or_default());
        }
    }
}

fn lists_of(node: &Node) -> impl Iterator<Item = List> {
    let (kind, in_force) = (node.kind, node.status.in_force());
    let replaces = || node.entry.linked(Rel::Supersedes).next().is_some();
    let is_amended = node.history.as_ref().is_some_and(|history| !history.amendments.is_empty());
    let lists = [
        Some(List::Visible(kind)),
        in_force.then_some(List::InForce(kind)),
        node.topic.and_then(|topic| in_force.then_some(List::OnTopic(kind, topic))),
        (in_force && node.entry.pin.is_some()).then_some(List::Pinned),
        is_amended.then_some(List::Amended),
        (node.status == Status::Challenged).then_some(List::UnderReview),
        (in_force && kind == Kind::Decision && replaces()).then_some(List::Replacements),
    ];
    lists.into_iter().flatten()
}
