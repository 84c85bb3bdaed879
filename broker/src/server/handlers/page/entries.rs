//! How an entry stands among the others: what leads its lineage or tree, and which links matter.

use foldhash::{HashMap, HashSet};
use protocol::wire::Relation;

use super::navigator;
use crate::{
    export::page::data::Placement,
    memory::{Memory, Slot, entry::Rel, status::Successors},
};

/// It remembers its answers, so that asking for every entry, newest first, walks each link once.
#[derive(Default)]
pub struct Leads {
    successors: Successors,
    roots: HashMap<Slot, Slot>,
}

impl Leads {
    /// What stands in a superseded entry's place, or the root of the tree that a thought is in.
    pub fn of(&mut self, memory: &Memory, slot: Slot) -> Option<Slot> {
        let successor = self.successors.of(memory, slot);
        successor.or_else(|| Some(self.root(memory, slot)).filter(|&root| root != slot))
    }

    fn root(&mut self, memory: &Memory, slot: Slot) -> Slot {
        let (mut root, mut path) = (slot, HashSet::default());
        loop {
            if let Some(&known) = self.roots.get(&root) {
                root = known;
                break;
            }
            // Imported thoughts can follow one another in a circle.
            match memory.visible(memory.targets(root, Rel::Follows)).next() {
                Some(parent) if path.insert(root) => root = parent,
                _ => break,
            }
        }
        self.roots.extend(path.into_iter().map(|thought| (thought, root)));
        root
    }
}

/// `listed` are those of its `total` links that the page is told of.
pub fn placement(
    memory: &Memory,
    slot: Slot,
    listed: &[(Relation, Slot)],
    total: usize,
    lead: Option<Slot>,
) -> Placement {
    let id = |slot: Slot| memory[slot].id;
    Placement {
        project: navigator::key_of(memory[slot].project),
        links: listed.iter().map(|&(relation, other)| (relation, id(other))).collect(),
        outside: total - listed.len(),
        lead: lead.map(id),
        forgotten: memory[slot].forgotten,
    }
}

/// Whether the link says why the entry has its status, or needs review.
pub fn is_evidence(relation: Relation) -> bool {
    use Relation::*;
    matches!(
        relation,
        SupersededBy
            | ChallengedBy
            | Rival
            | ConflictsWith
            | AnsweredBy
            | EndedBy
            | ResolvedBy
            | RetiredBy
    )
}

/// Whether the link from `slot` to `other` is drawn in a lineage or a tree.
pub fn is_in_family(memory: &Memory, slot: Slot, relation: Relation, other: Slot) -> bool {
    use Relation::*;
    let came_from =
        |fact: Slot, idea: Slot| !memory[fact].is_speculative() && memory[idea].is_speculative();
    match relation {
        Supersedes | SupersededBy | Follows | FollowedBy | Retires | RetiredBy | Resolves
        | ResolvedBy | Challenges | ChallengedBy | OnceChallengedBy | Rival => true,
        Cites => came_from(slot, other),
        CitedBy => came_from(other, slot),
        ConflictsWith | Answers | AnsweredBy | Ends | EndedBy | Raises | RaisedBy | Weighs
        | WeighedBy => false,
    }
}
