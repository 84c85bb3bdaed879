//! Every stored entry, with the bookkeeping applied: how it reads after corrections, which project
//! it is in, and whether it is hidden. This is all that projects share, so the work for each entry
//! is a few lookups in heads. Only corrections, answers and what describes a project are read whole.

mod archive;
mod bookkeeping;
mod copies;
mod head;
mod intake;
mod loading;
mod row;
mod rows;
mod snapshot;

use std::{
    borrow::Cow,
    ops::{Index, IndexMut},
    sync::Arc,
};

use foldhash::{HashMap, HashSet};
use protocol::{EntryId, ProjectId};
use serde::{Deserialize, Serialize};

use super::{
    entry::{Entry, Rel},
    id_index::IdIndex,
    incoming::IncomingLinks,
    projects::{ProjectKey, Projects},
    status,
};
pub use archive::{Archive, Authors};
pub use head::Head;
pub use loading::{glance, load, load_quietly};
pub use row::Row;
use rows::Rows;
pub use snapshot::Snapshot;

#[derive(Default)]
pub struct Catalog {
    rows: Rows,
    /// Teammates' entries, unwrapped.
    copies: Vec<Arc<Row>>,
    lookups: Lookups,
    /// The copies that ask for a link to each id, whether or not it counts.
    wanted: HashMap<EntryId, Vec<RowId>>,
    /// Those that were pinned everywhere at some time.
    pinned_everywhere: HashSet<RowId>,
    /// Whether an amendment has just upset the order of the findings.
    has_redated_finding: bool,
    /// A shown entry is logged when it arrives, and again whenever bookkeeping touches it.
    changes: Vec<RowId>,
    projects: Arc<Projects>,
    epoch: u64,
}

/// The ways to find a row.
#[derive(Default, Serialize, Deserialize)]
struct Lookups {
    ids: IdIndex<RowId>,
    incoming: IncomingLinks<RowId>,
    /// The shown entries that were in each project at some time, before merges.
    by_project: HashMap<Option<ProjectId>, Vec<RowId>>,
    /// Oldest first.
    findings: Vec<RowId>,
    /// The stored rows that are tombstones, or that wrap one.
    purged: Vec<RowId>,
}

/// A row's position. Stored rows come first, in order of arrival, and then the copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RowId(u32);

impl RowId {
    const FIRST_COPY: u32 = 1 << 31;

    fn of_copy(position: usize) -> Self {
        Self(Self::FIRST_COPY + position as u32)
    }

    fn is_copy(self) -> bool {
        self.0 >= Self::FIRST_COPY
    }

    fn position(self) -> usize {
        (self.0 % Self::FIRST_COPY) as usize
    }
}

/// Where an entry was written or filed.
pub struct Placement {
    pub entry: EntryId,
    pub project: Option<ProjectId>,
    pub is_automatic: bool,
}

/// How far a follower of the catalog has read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    epoch: u64,
    changes: usize,
    pub last_arrival: u64,
}

impl Catalog {
    pub fn version(&self) -> Version {
        Version {
            epoch: self.epoch,
            changes: self.changes.len(),
            last_arrival: self.last_arrival(),
        }
    }

    /// The shown entries that arrived or changed since `version`. `None` when an entry was
    /// replaced meanwhile, after which a follower must start over.
    pub fn changes_since(&self, version: Version) -> Option<&[RowId]> {
        (version.epoch == self.epoch).then(|| &self.changes[version.changes..])
    }

    pub fn last_arrival(&self) -> u64 {
        self.rows.len().checked_sub(1).map_or(0, |last| self.rows.key(last).0)
    }

    pub fn count_arrived_after(&self, arrival: u64) -> usize {
        self.rows.len() - self.rows.count_through(arrival)
    }

    pub fn projects(&self) -> &Arc<Projects> {
        &self.projects
    }

    pub fn row(&self, id: EntryId) -> Option<&Row> {
        self.lookups.ids.get(id).map(|row| &self[row])
    }

    /// As [`Self::row`], but never a teammate's entry, which has no stored bytes of its own.
    pub fn stored_row(&self, id: EntryId) -> Option<&Row> {
        self.row(id).filter(|row| !row.is_copy)
    }

    /// The head of a stored entry, as it reads now.
    pub fn head(&self, id: EntryId) -> Option<&Head> {
        self.stored_row(id).map(|row| &row.head)
    }

    /// The entry as it is stored, without its corrections.
    pub fn get(&self, id: EntryId) -> Option<&Entry> {
        self.stored_row(id).map(|row| &**row.stored())
    }

    /// The project that a row is in, after merges.
    pub fn root_of(&self, row: &Row) -> ProjectKey {
        row.project.map(|project| self.projects.root(project))
    }

    /// The projects that hold an entry, forgotten or not. The one written to last comes first.
    pub fn projects_by_last_write(&self) -> Vec<ProjectKey> {
        let last_write = |(&project, rows): (&Option<ProjectId>, &Vec<RowId>)| {
            let mut rows = rows.iter().rev().map(|&row| &self[row]);
            let last = rows.find(|row| row.project == project && row.head.is_shown())?;
            Some((last.arrival, self.root_of(last)))
        };
        let mut writes: Vec<_> = self.lookups.by_project.iter().filter_map(last_write).collect();
        writes.sort_unstable();
        let mut listed = HashSet::default();
        let roots = writes.into_iter().rev().map(|(_, root)| root);
        roots.filter(|&root| listed.insert(root)).collect()
    }

    /// The user's own shown entries in a project. One may come twice.
    pub fn own_in(&self, project: ProjectId) -> impl Iterator<Item = &Row> {
        let root = Some(self.projects.root(project));
        let is_wanted = move |id: ProjectKey| id.map(|id| self.projects.root(id)) == root;
        self.in_projects(is_wanted).filter(|row| !row.is_copy()).map(|row| &self[row])
    }

    /// The stored rows, and then teammates' entries.
    pub fn rows_and_copies(&self) -> impl Iterator<Item = Cow<'_, Row>> {
        self.rows.glance().chain(self.copies.iter().map(|row| Cow::Borrowed(&**row)))
    }

    /// The stored rows in order of arrival, hidden entries and bookkeeping too.
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// The ids of the stored entries that were purged.
    pub fn tombstones(&self) -> impl Iterator<Item = EntryId> {
        self.purges().filter(|head| head.purged).map(|head| head.id)
    }

    /// The stored tombstones, and the wrappers of teammates' withdrawals.
    pub fn purges(&self) -> impl Iterator<Item = &Head> {
        self.lookups.purged.iter().map(|&row| &self[row].head)
    }

    /// The amendments of `id`, which itself may not have arrived.
    pub fn amendments_of(&self, id: EntryId) -> impl Iterator<Item = &Entry> {
        let amending = self.lookups.incoming.to(id).filter(|&(rel, _)| rel == Rel::Amends);
        amending.map(|(_, amendment)| &**self[amendment].entry())
    }

    /// Where each entry that a filing moved had been before.
    pub fn places_before(&self, filing: EntryId) -> Vec<Placement> {
        let Some(filing) = self.head(filing) else { return Vec::new() };
        let placement = |entry: EntryId| {
            let filings = self.linking_to(entry).filter(|&(rel, _)| rel == Rel::Files);
            let earlier = filings.map(|(_, other)| other).filter(|at| at.order() < filing.order());
            let last = earlier.max_by_key(|earlier| earlier.order());
            let project = last.or(self.head(entry))?.project;
            Some(Placement {
                entry,
                project,
                is_automatic: last.is_some_and(|last| last.is_automatic_filing),
            })
        };
        filing.linked(Rel::Files).filter_map(placement).collect()
    }

    /// The entries that link to `id`, as they read now.
    pub fn linking_to(&self, id: EntryId) -> impl Iterator<Item = (Rel, &Head)> {
        self.lookups.incoming.to(id).map(|(rel, source)| (rel, &self[source].head))
    }

    /// The entries that `typed` could name: by id, the start of an id, or an imported id.
    pub fn named_by(&self, typed: &str) -> impl Iterator<Item = &Row> + use<'_> {
        self.lookups.ids.named_by(typed).into_iter().map(|row| &self[row])
    }

    /// The shown entries of the projects that `wanted` accepts. One may come twice.
    pub(super) fn in_projects(
        &self,
        wanted: impl Fn(Option<ProjectId>) -> bool,
    ) -> impl Iterator<Item = RowId> {
        let projects = self.lookups.by_project.iter().filter(move |(project, _)| wanted(**project));
        projects.flat_map(move |(&project, rows)| {
            rows.iter().copied().filter(move |&row| {
                let is_packed = !row.is_copy() && self.rows.unpacked(row.position()).is_none();
                is_packed || self[row].project == project
            })
        })
    }

    pub(super) fn pinned_everywhere(&self) -> impl Iterator<Item = RowId> {
        self.pinned_everywhere.iter().copied().filter(|&row| self[row].is_pinned_everywhere())
    }

    /// The shown entries that link to `row` or that it links to. Two that link to an entry which
    /// has not arrived are neighbours too, since they may be its rival successors. Those are given
    /// only for an absent entry that `is_new` accepts.
    pub(super) fn neighbours(
        &self,
        row: RowId,
        mut is_new: impl FnMut(EntryId) -> bool,
    ) -> impl Iterator<Item = RowId> {
        let head = &self[row].head;
        let is_absent = |id: &EntryId| self.row(*id).is_none_or(|to| !to.head.kind.is_shown());
        let absent = head.links.iter().map(|link| link.to).filter(is_absent);
        let ids = absent.filter(move |&id| is_new(id)).chain([head.id]);
        let sources = ids.flat_map(|id| self.lookups.incoming.to(id)).map(|(_, source)| source);
        sources.filter(|&source| self[source].head.kind.is_shown()).chain(self.shown_targets(row))
    }

    /// The findings of all projects that nothing has superseded or retired, newest first.
    pub fn standing_findings(&self) -> impl Iterator<Item = &Arc<Row>> {
        let has_ended = |row| {
            let links = self.links_to(row).map(|(rel, source)| (rel, &self[source]));
            let mut links = links.filter(|(_, source)| !source.forgotten);
            links.any(|(rel, source)| status::ends(rel, source.head.id, &self[row].head.links))
        };
        let standing = self.lookups.findings.iter().rev().filter(move |&&row| !has_ended(row));
        standing.map(|&row| self.shared(row)).filter(|row| row.is_visible())
    }

    /// For a memory to keep. Bookkeeping then changes a copy, and never this one.
    pub(super) fn shared(&self, row: RowId) -> &Arc<Row> {
        if row.is_copy() { &self.copies[row.position()] } else { self.rows.shared(row.position()) }
    }

    fn links_to(&self, row: RowId) -> impl Iterator<Item = (Rel, RowId)> {
        self.lookups.incoming.to(self[row].head.id)
    }

    fn shown_targets(&self, row: RowId) -> impl Iterator<Item = RowId> {
        let targets = self[row].head.links.iter().filter_map(|link| self.lookups.ids.get(link.to));
        targets.filter(|&target| self[target].head.kind.is_shown())
    }
}

impl Index<RowId> for Catalog {
    type Output = Row;

    fn index(&self, row: RowId) -> &Row {
        self.shared(row)
    }
}

impl IndexMut<RowId> for Catalog {
    fn index_mut(&mut self, row: RowId) -> &mut Row {
        let position = row.position();
        if row.is_copy() {
            Arc::make_mut(&mut self.copies[position])
        } else {
            &mut self.rows[position]
        }
    }
}
