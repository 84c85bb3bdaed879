//! Every stored entry, with the bookkeeping applied: how it reads after corrections, which project
//! it is in, and whether it is hidden. This is all that projects share, so the work for each entry
//! is a few lookups in heads. Only corrections, answers and what describes a project are read whole.

mod archive;
mod copies;
mod head;
mod row;

use std::{
    ops::{Index, IndexMut},
    sync::Arc,
};

use foldhash::{HashMap, HashSet};
use protocol::{EntryId, ProjectId};

use super::{
    corrections::History,
    entry::{Entry, Kind, Rel},
    id_index::IdIndex,
    incoming::IncomingLinks,
    projects::{ProjectKey, Projects},
    status,
};
pub use archive::{Archive, Authors};
pub use head::Head;
pub use row::{Row, load};

#[derive(Default)]
pub struct Catalog {
    /// In order of arrival.
    rows: Vec<Row>,
    /// Teammates' entries, unwrapped.
    copies: Vec<Row>,
    /// The copies that ask for a link to each id, whether or not it counts.
    wanted: HashMap<EntryId, Vec<RowId>>,
    ids: IdIndex<RowId>,
    incoming: IncomingLinks<RowId>,
    /// The shown entries that were in each project at some time, before merges.
    by_project: HashMap<Option<ProjectId>, Vec<RowId>>,
    /// Those that were pinned everywhere at some time.
    pinned_everywhere: HashSet<RowId>,
    /// Oldest first.
    findings: Vec<RowId>,
    /// A shown entry is logged when it arrives, and again whenever bookkeeping touches it.
    changes: Vec<RowId>,
    projects: Arc<Projects>,
    epoch: u64,
}

/// A row's position. Stored rows come first, in order of arrival, and then the copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// Takes rows in, by rising arrival number. One whose id is known replaces the old.
    pub fn add(&mut self, mut arrivals: Vec<Row>) {
        let upsets = |row: &Row| self.ids.get(row.head.id).is_some() || self.upsets_copies(row);
        if !self.rows.is_empty() && arrivals.iter().any(upsets) {
            arrivals = self.start_over(arrivals);
        }
        let about_projects =
            arrivals.iter().filter(|row| Projects::are_described_by(row.head.kind));
        let about_projects: Vec<Entry> =
            about_projects.map(|row| Entry::clone(row.entry())).collect();
        if !about_projects.is_empty() {
            Arc::make_mut(&mut self.projects).learn(about_projects);
        }

        let (first, sorted_findings) = (self.rows.len(), self.findings.len());
        if self.rows.is_empty() {
            self.rows = arrivals;
        } else {
            self.rows.append(&mut arrivals);
        }
        let new = (first as u32..self.rows.len() as u32).map(RowId);
        let heads = self.rows[first..].iter().map(|row| &row.head);
        self.ids.extend(heads.zip(new.clone()).map(|(at, row)| (at.id, at.alias.as_deref(), row)));
        new.clone().for_each(|row| self.index(row));
        let copies: Vec<RowId> = new.clone().filter_map(|row| self.admit_copy(row)).collect();
        self.sort_findings(sorted_findings);

        // However much bookkeeping arrives for an entry, it is applied once.
        let is_bookkeeping = |row: &RowId| {
            let kind = self[*row].head.kind;
            !kind.is_shown() && kind != Kind::TeamCopy
        };
        let targets = new.clone().filter(is_bookkeeping).flat_map(|row| self.shown_targets(row));
        let mut touched: Vec<RowId> =
            targets.filter(|row| row.is_copy() || row.position() < first).collect();
        touched.sort_unstable();
        touched.dedup();
        touched.extend(new.filter(|&row| self[row].head.kind.is_shown()));
        let changes_before = self.changes.len();
        touched.into_iter().for_each(|row| self.apply_bookkeeping(row));
        self.refresh_copies(copies, changes_before);
    }

    /// Empties the catalog, and returns what it held together with `arrivals`.
    fn start_over(&mut self, arrivals: Vec<Row>) -> Vec<Row> {
        let old = std::mem::replace(self, Self { epoch: self.epoch + 1, ..Self::default() });
        let replaced: HashSet<EntryId> = arrivals.iter().map(|row| row.head.id).collect();
        let kept = old.rows.into_iter().filter(|row| !replaced.contains(&row.head.id));
        kept.map(Row::untouched).chain(arrivals).collect()
    }

    fn index(&mut self, id: RowId) {
        let rows = if id.is_copy() { &self.copies } else { &self.rows };
        let Row { head, project, .. } = &rows[id.position()];
        self.incoming.replace(id, &[], &head.links);
        if head.kind.is_shown() {
            self.by_project.entry(*project).or_default().push(id);
        }
        if head.kind == Kind::Finding {
            self.findings.push(id);
        }
    }

    fn sort_findings(&mut self, already_sorted: usize) {
        let mut findings = std::mem::take(&mut self.findings);
        let order = |&row: &RowId| self[row].head.order();
        if !findings[already_sorted.saturating_sub(1)..].is_sorted_by_key(order) {
            findings.sort_by_key(order);
        }
        self.findings = findings;
    }

    /// Of several filings the latest wins. None moves a copy out of its team's project.
    fn apply_bookkeeping(&mut self, id: RowId) {
        let (mut filing, mut amendments, mut forgettings) = (None::<&Head>, Vec::new(), Vec::new());
        for (rel, source) in self.links_to(id) {
            let (source, head) = (&self[source], &self[source].head);
            let is_later = || filing.is_none_or(|filing| filing.order() < head.order());
            match rel {
                _ if head.kind.is_shown() => {}
                Rel::Files if !id.is_copy() && is_later() => filing = Some(head),
                Rel::Amends => amendments.push(source.entry().clone()),
                Rel::Forgets => forgettings.push(head.id),
                _ => {}
            }
        }
        let project = filing.map_or(self[id].project, |filing| filing.project);
        let filed = filing.map(|filing| filing.time);
        let is_filed_automatically = filing.is_some_and(|filing| filing.is_automatic_filing);

        let rows = if id.is_copy() { &mut self.copies } else { &mut self.rows };
        let row = &mut rows[id.position()];
        if row.project != project {
            self.by_project.entry(project).or_default().push(id);
        }
        (row.project, row.filed) = (project, filed);
        row.is_filed_automatically = is_filed_automatically;
        if !amendments.is_empty() || !forgettings.is_empty() {
            let history = History::new(row.stored().clone(), amendments, forgettings);
            if !history.amendments.is_empty() {
                let current = history.current();
                self.incoming.replace(id, &row.head.links, &current.links);
                row.set_entry(current);
            }
            row.forgotten = !history.forgettings.is_empty();
            row.history = Some(Arc::new(history));
        }
        if row.is_pinned_everywhere() {
            self.pinned_everywhere.insert(id);
        }
        self.changes.push(id);

        let provocation = match self[id].head.kind {
            Kind::Thought => Some(id),
            Kind::Resolution => self.shown_targets(id).next(),
            _ => None,
        };
        if let Some(provocation) = provocation.filter(|&row| self[row].head.is_provocation) {
            self.apply_answer(provocation);
        }
    }

    /// A provocation's first resolution is its idea, and is hidden with it. One that closes several
    /// entries at once dismisses them, and is no idea.
    fn apply_answer(&mut self, provocation: RowId) {
        let resolutions: Vec<RowId> = self
            .links_to(provocation)
            .filter(|&(rel, source)| {
                let head = &self[source].head;
                (rel, head.kind, head.links.len()) == (Rel::Resolves, Kind::Resolution, 1)
            })
            .map(|(_, source)| source)
            .collect();
        if resolutions.is_empty() {
            return;
        }
        let is_usable = |row: &RowId| !self[*row].head.purged && !self[*row].has_forgetting();
        let usable = resolutions.iter().copied().filter(is_usable);
        let answer = usable.min_by_key(|&row| self[row].head.order());
        let entry = answer.map(|row| self[row].entry().clone());
        self[provocation].set_answer(entry);
        self.changes.push(provocation);

        let is_hidden = self[provocation].forgotten;
        for id in resolutions {
            let row = &mut self[id];
            row.is_answer = Some(id) == answer;
            row.forgotten = row.has_forgetting() || (row.is_answer && is_hidden);
            self.changes.push(id);
        }
    }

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
        self.rows.last().map_or(0, |row| row.arrival)
    }

    pub fn count_arrived_after(&self, arrival: u64) -> usize {
        self.rows.len() - self.rows.partition_point(|row| row.arrival <= arrival)
    }

    pub fn projects(&self) -> &Arc<Projects> {
        &self.projects
    }

    pub fn row(&self, id: EntryId) -> Option<&Row> {
        self.ids.get(id).map(|row| &self[row])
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
        let mut writes: Vec<_> = self.by_project.iter().filter_map(last_write).collect();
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
    pub fn rows_and_copies(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().chain(&self.copies)
    }

    /// The stored rows in order of arrival, hidden entries and bookkeeping too.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The ids of the stored entries that were purged.
    pub fn tombstones(&self) -> impl Iterator<Item = EntryId> {
        self.rows.iter().filter(|row| row.head.purged).map(|row| row.head.id)
    }

    /// The amendments of `id`, which itself may not have arrived.
    pub fn amendments_of(&self, id: EntryId) -> impl Iterator<Item = &Entry> {
        let amending = self.incoming.to(id).filter(|&(rel, _)| rel == Rel::Amends);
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
        self.incoming.to(id).map(|(rel, source)| (rel, &self[source].head))
    }

    /// The entries that `typed` could name: by id, the start of an id, or an imported id.
    pub fn named_by(&self, typed: &str) -> impl Iterator<Item = &Row> + use<'_> {
        self.ids.named_by(typed).into_iter().map(|row| &self[row])
    }

    pub(super) fn shown(&self) -> impl Iterator<Item = RowId> {
        let stored = (0..self.rows.len() as u32).map(RowId);
        let copies = (0..self.copies.len()).map(RowId::of_copy);
        stored.filter(|&row| self[row].head.kind.is_shown()).chain(copies)
    }

    /// The shown entries of the projects that `wanted` accepts. One may come twice.
    pub(super) fn in_projects(
        &self,
        wanted: impl Fn(Option<ProjectId>) -> bool,
    ) -> impl Iterator<Item = RowId> {
        let projects = self.by_project.iter().filter(move |(project, _)| wanted(**project));
        projects.flat_map(move |(&project, rows)| {
            rows.iter().copied().filter(move |&row| self[row].project == project)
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
        let sources = ids.flat_map(|id| self.incoming.to(id)).map(|(_, source)| source);
        sources.filter(|&source| self[source].head.kind.is_shown()).chain(self.shown_targets(row))
    }

    /// The findings of all projects that nothing has superseded or retired, newest first.
    pub fn standing_findings(&self) -> impl Iterator<Item = &Row> {
        let has_ended = |row| {
            let links = self.links_to(row).map(|(rel, source)| (rel, &self[source]));
            let mut links = links.filter(|(_, source)| !source.forgotten);
            links.any(|(rel, source)| status::ends(rel, source.head.id, &self[row].head.links))
        };
        let standing = self.findings.iter().rev().filter(move |&&row| !has_ended(row));
        standing.map(|&row| &self[row]).filter(|row| row.is_visible())
    }

    fn links_to(&self, row: RowId) -> impl Iterator<Item = (Rel, RowId)> {
        self.incoming.to(self[row].head.id)
    }

    fn shown_targets(&self, row: RowId) -> impl Iterator<Item = RowId> {
        let targets = self[row].head.links.iter().filter_map(|link| self.ids.get(link.to));
        targets.filter(|&target| self[target].head.kind.is_shown())
    }
}

impl Index<RowId> for Catalog {
    type Output = Row;

    fn index(&self, row: RowId) -> &Row {
        let rows = if row.is_copy() { &self.copies } else { &self.rows };
        &rows[row.position()]
    }
}

impl IndexMut<RowId> for Catalog {
    fn index_mut(&mut self, row: RowId) -> &mut Row {
        let rows = if row.is_copy() { &mut self.copies } else { &mut self.rows };
        &mut rows[row.position()]
    }
}
