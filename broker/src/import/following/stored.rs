//! The entries that earlier imports stored, copied out so that the catalog's lock is soon free.

use std::sync::Arc;

use foldhash::HashSet;
use protocol::{EntryId, ProjectId, Time};

use super::found::{Found, is_outside};
use crate::memory::{
    Catalog,
    catalog::Row,
    entry::{Entry, Kind, Rel, Source},
    projects::Scope,
};

pub struct Stored {
    /// Those that are the importing project's, in order of id.
    pub entries: Vec<Known>,
    /// The ids of all, whatever their project.
    pub ids: HashSet<EntryId>,
    pub project: Option<ProjectId>,
}

pub struct Known {
    /// As it reads now.
    pub current: Arc<Entry>,
    /// As it would read without anybody's corrections.
    pub imported: Entry,
    /// Oldest first.
    pub amendments: Vec<Arc<Entry>>,
    /// The forgettings by an import that still hold.
    pub hidden_by: Vec<EntryId>,
    /// Whether somebody forgot or purged it.
    pub is_unwanted: bool,
    /// Whether somebody's own entry links to it.
    pub is_referred_to: bool,
}

impl Stored {
    pub fn copy_from(catalog: &Catalog, scope: &Scope, found: &Found) -> Self {
        let arriving: HashSet<_> = found.records.iter().map(|record| record.entry.id).collect();
        let may_be_imported = |row: &&Row| {
            let head = &row.head;
            head.kind.is_shown() && (head.purged || head.is_imported || arriving.contains(&head.id))
        };
        let is_in_scope = |project: Option<ProjectId>| {
            scope.includes(project.map(|project| catalog.projects().root(project)))
        };
        // One that was moved to another project still follows its file.
        let is_ours = |row: &&Row| {
            let mut links = catalog.linking_to(row.head.id);
            is_in_scope(row.project)
                || row.head.purged
                || source_of(&row.glance()).is_some_and(|at| is_outside(at) && found.covers(at))
                || links.any(|(rel, filing)| rel == Rel::Files && is_in_scope(filing.project))
        };
        let rows: Vec<&Row> = catalog.rows().iter().filter(may_be_imported).collect();
        let ids = rows.iter().map(|row| row.head.id).collect();
        let mut entries: Vec<_> =
            rows.into_iter().filter(is_ours).map(|row| Known::of(row, catalog)).collect();
        entries.sort_by_key(Known::id);
        Self { entries, ids, project: scope.project.as_ref().map(|project| project.id) }
    }
}

impl Known {
    fn of(row: &Row, catalog: &Catalog) -> Self {
        let history = row.history.as_deref();
        let forgettings = history.iter().flat_map(|history| &history.forgettings);
        let (hidden_by, forgotten_by): (Vec<EntryId>, Vec<EntryId>) =
            forgettings.partition(|&&id| catalog.get(id).is_some_and(Entry::is_by_import));
        let mut linking = catalog.linking_to(row.head.id).map(|(_, entry)| entry);
        Self {
            current: row.entry().clone(),
            imported: history.map_or_else(|| Entry::clone(row.entry()), |past| past.as_imported()),
            amendments: history.map(|history| history.amendments.clone()).unwrap_or_default(),
            hidden_by,
            is_unwanted: row.head.purged || !forgotten_by.is_empty(),
            is_referred_to: linking.any(|entry| entry.is_shown() && !entry.is_imported),
        }
    }

    pub fn id(&self) -> EntryId {
        self.current.id
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.current.kind == kind
    }

    pub fn is_visible(&self) -> bool {
        !self.is_unwanted && self.hidden_by.is_empty()
    }

    /// Whether somebody has amended or restored it.
    pub fn is_corrected(&self) -> bool {
        self.amendments.iter().any(|amendment| !amendment.is_by_import())
    }

    /// Absent when release 1 imported it.
    pub fn source(&self) -> Option<&Source> {
        source_of(&self.current)
    }

    /// Each version that an import has applied, with its amendment's time. Oldest first.
    pub fn versions(&self) -> impl Iterator<Item = (Time, &Source)> {
        self.amendments.iter().filter_map(|amendment| Some((amendment.time, source_of(amendment)?)))
    }

    /// The ids that follow from each wording that it has had.
    pub fn wordings(&self) -> impl Iterator<Item = EntryId> {
        self.later_wordings().chain([self.id()])
    }

    /// Those that were imported with a source.
    pub fn later_wordings(&self) -> impl Iterator<Item = EntryId> {
        self.amendments.iter().flat_map(|amendment| amendment.linked(Rel::Reads))
    }
}

fn source_of(entry: &Entry) -> Option<&Source> {
    entry.source.as_deref()
}
