//! Which identities are one project. An identity is the id that one remote, checkout, directory or
//! name gives. Merges and adoptions join identities, and splits undo that.

use foldhash::{HashMap, HashSet};
use protocol::{EntryId, ProjectId};

use crate::memory::entry::{Entry, Kind, Rel};

/// Disjoint sets of identities, each known by its least id.
#[derive(Clone, Default)]
pub(super) struct Groups {
    /// For an identity that was joined to others, a lesser one among them.
    joined_to: HashMap<ProjectId, ProjectId>,
}

#[derive(Clone, Default)]
pub(super) struct Joins {
    pub groups: Groups,
    /// The entries that join, and are in force.
    pub in_force: HashSet<EntryId>,
    /// The identities that had only a name, and that a repository has adopted.
    pub adopted: HashSet<ProjectId>,
    /// The pairs that a person has split. Only a person joins them again.
    kept_apart: Vec<[ProjectId; 2]>,
}

impl Joins {
    /// `entries` are in their order, so the result does not depend on how they arrived.
    pub fn of(entries: &[Entry]) -> Self {
        let splits = || entries.iter().filter(|entry| entry.kind == Kind::Split);
        let undone: HashSet<EntryId> =
            splits().flat_map(|split| split.linked(Rel::Undoes)).collect();
        let mut joins = Self { kept_apart: splits().filter_map(ends).collect(), ..Self::default() };

        let standing = entries.iter().filter(|entry| {
            matches!(entry.kind, Kind::Merge | Kind::Adoption) && !undone.contains(&entry.id)
        });
        let (automatic, by_hand): (Vec<_>, Vec<_>) = standing.partition(|join| is_automatic(join));
        for join in by_hand.into_iter().chain(automatic) {
            let Some([one, other]) = ends(join) else { continue };
            // A machine that had not heard of the split may have joined the two in another way.
            if joins.are_kept_apart(one, other) && is_automatic(join) {
                continue;
            }
            if join.kind == Kind::Merge || joins.adopted.insert(other) {
                joins.groups.join(one, other);
                joins.in_force.insert(join.id);
            }
        }
        joins
    }

    pub fn are_kept_apart(&self, one: ProjectId, other: ProjectId) -> bool {
        let (one, other) = (self.groups.root(one), self.groups.root(other));
        let mut pairs = self.kept_apart.iter().map(|pair| pair.map(|id| self.groups.root(id)));
        one != other && pairs.any(|pair| pair == [one, other] || pair == [other, one])
    }
}

impl Groups {
    pub fn root(&self, mut id: ProjectId) -> ProjectId {
        while let Some(&lesser) = self.joined_to.get(&id) {
            id = lesser;
        }
        id
    }

    pub fn are_joined(&self, [one, other]: [ProjectId; 2]) -> bool {
        self.root(one) == self.root(other)
    }

    pub fn join(&mut self, one: ProjectId, other: ProjectId) {
        let (one, other) = (self.root(one), self.root(other));
        if one != other {
            self.joined_to.insert(one.max(other), one.min(other));
        }
    }

    /// Every identity that is not its group's root.
    pub fn joined(&self) -> impl Iterator<Item = ProjectId> {
        self.joined_to.keys().copied()
    }
}

/// The two identities of a join or a split.
pub(super) fn ends(entry: &Entry) -> Option<[ProjectId; 2]> {
    Some([entry.project?, entry.other?])
}

/// The id of a join that nobody asked for. It is derived, so writers who race store one copy.
pub fn automatic_join_id(own: ProjectId, other: ProjectId) -> EntryId {
    EntryId::derive(&["join", &own.to_string(), &other.to_string()])
}

pub(super) fn is_automatic(join: &Entry) -> bool {
    join.kind == Kind::Adoption
        || ends(join).is_some_and(|[own, other]| join.id == automatic_join_id(own, other))
}
