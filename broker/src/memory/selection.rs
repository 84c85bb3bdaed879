//! Which entries a [`Memory`](super::Memory) holds: those of its projects, the unfiled ones,
//! those pinned everywhere, and whatever links connect to them. An entry's status depends on
//! nothing else, so it is the same in every memory that holds the entry.

use foldhash::HashSet;
use protocol::ProjectId;

use super::{
    catalog::{Catalog, RowId},
    projects::Projects,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    Everything,
    /// Sorted, so that equal selections compare equal.
    Projects(Vec<ProjectId>),
}

impl Selection {
    pub fn of(projects: &Projects, ids: impl IntoIterator<Item = ProjectId>) -> Self {
        let mut roots: Vec<ProjectId> = ids.into_iter().map(|id| projects.root(id)).collect();
        roots.sort();
        roots.dedup();
        Self::Projects(roots)
    }

    pub fn with(&self, projects: &Projects, more: impl IntoIterator<Item = ProjectId>) -> Self {
        match self {
            Self::Everything => Self::Everything,
            Self::Projects(own) => Self::of(projects, own.iter().copied().chain(more)),
        }
    }

    pub(super) fn includes(&self, projects: &Projects, project: Option<ProjectId>) -> bool {
        match (self, project) {
            (Self::Projects(own), Some(id)) => {
                own.iter().any(|&own| projects.root(own) == projects.root(id))
            }
            _ => true,
        }
    }
}

/// `rows` and all that links connect to them, in the catalog's order. The search does not go on
/// through an entry that `is_held`, whose neighbours are held too.
pub(super) fn connected(
    catalog: &Catalog,
    rows: impl Iterator<Item = RowId>,
    is_held: impl Fn(RowId) -> bool,
) -> Vec<RowId> {
    let mut found: Vec<RowId> = rows.collect();
    found.sort_unstable();
    found.dedup();
    let (given, mut added) = (found.len(), HashSet::default());
    let (mut next, mut absent) = (0, HashSet::default());
    while let Some(&row) = found.get(next) {
        for neighbour in catalog.neighbours(row, |id| absent.insert(id)) {
            let is_given = found[..given].binary_search(&neighbour).is_ok();
            if !is_given && !is_held(neighbour) && added.insert(neighbour) {
                found.push(neighbour);
            }
        }
        next += 1;
    }
    found.sort_unstable();
    found
}
