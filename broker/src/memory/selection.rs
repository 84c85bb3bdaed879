//! Which entries a [`Memory`](super::Memory) holds: those of its projects, the unfiled ones,
//! those pinned everywhere, and whatever links connect to them. An entry's status depends on
//! nothing else, so it is the same in every memory that holds the entry.

use std::sync::Arc;

use foldhash::HashSet;
use protocol::{EntryId, ProjectId};

use super::{
    catalog::{Catalog, Row, RowId},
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

/// Takes some rows out of the catalog, and all that links connect to them. It goes in steps, so
/// that the catalog's lock can be free in between.
pub(super) struct Walk {
    /// The given rows in the catalog's order, and then those that links led to.
    found: Vec<RowId>,
    given: usize,
    added: HashSet<RowId>,
    absent: HashSet<EntryId>,
    /// Those of `found` that are taken so far.
    rows: Vec<Arc<Row>>,
}

impl Walk {
    pub fn from(rows: impl Iterator<Item = RowId>) -> Self {
        let mut found: Vec<RowId> = rows.collect();
        found.sort_unstable();
        found.dedup();
        let (given, (added, absent)) = (found.len(), Default::default());
        Self { found, given, added, absent, rows: Vec::with_capacity(given) }
    }

    pub fn is_done(&self) -> bool {
        self.rows.len() == self.found.len()
    }

    /// It does not go on through an entry that `is_held`, whose neighbours are held too.
    pub fn step(&mut self, catalog: &Catalog, most: usize, is_held: impl Fn(&Row) -> bool) {
        for _ in 0..most {
            let Some(&row) = self.found.get(self.rows.len()) else { return };
            self.rows.push(catalog.shared(row).clone());
            for neighbour in catalog.neighbours(row, |id| self.absent.insert(id)) {
                let is_given = self.found[..self.given].binary_search(&neighbour).is_ok();
                if !is_given && !is_held(&catalog[neighbour]) && self.added.insert(neighbour) {
                    self.found.push(neighbour);
                }
            }
        }
    }

    /// In the catalog's order.
    pub fn into_rows(mut self) -> Vec<Arc<Row>> {
        if !self.added.is_empty() {
            self.rows.sort_by_cached_key(|row| (row.is_copy, row.arrival));
        }
        self.rows
    }
}
