//! One project's entries, in the lists that readers need, so that no read scans them all.

use foldhash::{HashMap, HashSet};

use super::{
    Node, Slot, Status, TopicKey,
    entry::{Kind, Rel},
    paths,
    subjects::Tie,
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
    /// The entries that were written on each git branch.
    branches: HashMap<String, Vec<Slot>>,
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
        self.tied_by(Tie::Path)
    }

    /// Each path or each branch, with its entries.
    pub fn tied_by(&self, tie: Tie) -> impl Iterator<Item = (&str, &[Slot])> {
        let by_name = match tie {
            Tie::Path => &self.files,
            Tie::Branch => &self.branches,
        };
        by_name.iter().map(|(name, slots)| (name.as_str(), slots.as_slice()))
    }

    pub fn with_globs(&self) -> &[Slot] {
        &self.with_globs
    }

    /// Whatever was visible here at some time. It only grows, so an index can follow it.
    pub fn members(&self) -> &[Slot] {
        &self.members
    }

    /// None of `slots` may be listed already.
    pub(super) fn insert(&mut self, nodes: &[Node], slots: &[Slot]) {
        let visible = slots.iter().filter(|slot| nodes[slot.0 as usize].is_visible());
        self.members.extend(visible.filter(|&&slot| self.ever_held.insert(slot)));
        self.edit(nodes, slots, |list, new| {
            let older = older_than(nodes, list, new[0]);
            list.extend(new);
            // The sort finds the two runs and merges them. Mostly there is only the new one.
            list[older..].sort_by(|a, b| nodes[a.0 as usize].compare(&nodes[b.0 as usize]));
        });
    }

    pub(super) fn remove(&mut self, nodes: &[Node], slots: &[Slot]) {
        self.edit(nodes, slots, |list, gone| {
            let older = older_than(nodes, list, gone[0]);
            let mut gone = gone.iter().peekable();
            list.extract_if(older.., |slot| gone.next_if_eq(&&*slot).is_some()).for_each(drop);
        });
    }

    /// Hands `change` each list that any of `slots` belongs in, with those that do, oldest first.
    /// Each list is changed once, so that many entries cost no more in one order than in another.
    fn edit(&mut self, nodes: &[Node], slots: &[Slot], change: impl Fn(&mut Vec<Slot>, &[Slot])) {
        let node = |slot: Slot| &nodes[slot.0 as usize];
        let mut slots: Vec<Slot> =
            slots.iter().copied().filter(|&at| node(at).is_visible()).collect();
        slots.sort_by(|&a, &b| node(a).compare(node(b)));
        let mut lists = HashMap::<List, Vec<Slot>>::default();
        let (mut files, mut with_globs) = (HashMap::<&str, Vec<Slot>>::default(), Vec::new());
        let mut branches = HashMap::<&str, Vec<Slot>>::default();
        for slot in slots {
            lists_of(node(slot)).for_each(|list| lists.entry(list).or_default().push(slot));
            let (paths, branch) = (node(slot).files(), &node(slot).row.head.branch);
            if !branch.is_empty() {
                branches.entry(branch).or_default().push(slot);
            }
            if paths.iter().any(|path| paths::is_glob(path)) {
                with_globs.push(slot);
            }
            for path in paths {
                let tied = files.entry(path).or_default();
                // An entry may name a path twice.
                if tied.last() != Some(&slot) {
                    tied.push(slot);
                }
            }
        }
        for (list, slots) in lists {
            change(self.lists.entry(list).or_default(), &slots);
        }
        for (path, slots) in files {
            change(self.files.entry(path.to_owned()).or_default(), &slots);
        }
        for (branch, slots) in branches {
            change(self.branches.entry(branch.to_owned()).or_default(), &slots);
        }
        if !with_globs.is_empty() {
            change(&mut self.with_globs, &with_globs);
        }
    }
}

/// How many entries of `list` come before `slot`.
fn older_than(nodes: &[Node], list: &[Slot], slot: Slot) -> usize {
    let is_older = |other: &Slot| nodes[other.0 as usize].compare(&nodes[slot.0 as usize]).is_lt();
    // Most entries are the newest of their list.
    if list.last().is_none_or(is_older) { list.len() } else { list.partition_point(is_older) }
}

fn lists_of(node: &Node) -> impl Iterator<Item = List> {
    let (kind, in_force) = (node.kind, node.status.in_force());
    let replaces = || node.linked(Rel::Supersedes).next().is_some();
    let is_amended = node.history().is_some_and(|history| !history.amendments.is_empty());
    let lists = [
        Some(List::Visible(kind)),
        in_force.then_some(List::InForce(kind)),
        node.topic.and_then(|topic| in_force.then_some(List::OnTopic(kind, topic))),
        (in_force && node.pin().is_some()).then_some(List::Pinned),
        is_amended.then_some(List::Amended),
        (node.status == Status::Challenged).then_some(List::UnderReview),
        (in_force && kind == Kind::Decision && replaces()).then_some(List::Replacements),
    ];
    lists.into_iter().flatten()
}
