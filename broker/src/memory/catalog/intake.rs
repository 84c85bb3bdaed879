//! Taking rows into the catalog.

use std::sync::Arc;

use foldhash::HashSet;
use protocol::EntryId;
use serde::{Deserialize, Serialize};

use super::{Catalog, Row, RowId};
use crate::memory::{
    entry::{Entry, Kind},
    projects::Projects,
};

/// Rows on their way in. A start brings all of them, so each is indexed as it comes, and only the
/// few that need more are visited again.
pub struct Intake<'a> {
    catalog: &'a mut Catalog,
    findings_before: usize,
    changes_before: usize,
    ids: Vec<(EntryId, RowId)>,
    unfinished: Unfinished,
}

/// The rows for which indexing is not all.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Unfinished {
    /// Shown rows that bookkeeping may apply to.
    touched: Vec<RowId>,
    wrappers: Vec<RowId>,
    bookkeeping: Vec<RowId>,
}

impl Catalog {
    /// Takes rows in, by rising arrival number. One whose id is known replaces the old.
    pub fn add(&mut self, mut arrivals: Vec<Row>) {
        let upsets =
            |row: &Row| self.lookups.ids.get(row.head.id).is_some() || self.upsets_copies(row);
        if !self.rows.is_empty() && arrivals.iter().any(upsets) {
            arrivals = self.start_over(arrivals);
        }
        let mut intake = self.intake(arrivals.len());
        arrivals.into_iter().for_each(|row| intake.push(row));
        intake.finish();
    }

    /// For about this many rows with new ids. The catalog is not whole until [`Intake::finish`].
    pub fn intake(&mut self, rows: usize) -> Intake<'_> {
        self.rows.reserve(rows);
        Intake {
            findings_before: self.lookups.findings.len(),
            changes_before: self.changes.len(),
            ids: Vec::with_capacity(rows),
            unfinished: Unfinished::default(),
            catalog: self,
        }
    }

    pub(super) fn settle(&mut self, unfinished: Unfinished, changes_before: usize) {
        let Unfinished { mut touched, wrappers, bookkeeping } = unfinished;
        let rows = bookkeeping.iter().map(|&row| &self[row]);
        let about_projects = rows.filter(|row| Projects::are_described_by(row.head.kind));
        let about_projects: Vec<Entry> =
            about_projects.map(|row| Entry::clone(row.entry())).collect();
        if !about_projects.is_empty() {
            Arc::make_mut(&mut self.projects).learn(about_projects);
        }
        let sorted_findings = self.lookups.findings.len();
        let copies = wrappers.into_iter().filter_map(|row| self.admit_copy(row)).collect();
        self.sort_findings(sorted_findings);

        // However much bookkeeping arrives for an entry, it is applied once.
        touched.extend(bookkeeping.into_iter().flat_map(|row| self.shown_targets(row)));
        touched.sort_unstable();
        touched.dedup();
        touched.into_iter().for_each(|row| self.apply_bookkeeping(row));
        self.refresh_copies(copies, changes_before);
        if std::mem::take(&mut self.has_redated_finding) {
            self.sort_findings(0);
        }
    }

    /// Empties the catalog, and returns what it held together with `arrivals`.
    fn start_over(&mut self, arrivals: Vec<Row>) -> Vec<Row> {
        let old = std::mem::replace(self, Self { epoch: self.epoch + 1, ..Self::default() });
        let replaced: HashSet<EntryId> = arrivals.iter().map(|row| row.head.id).collect();
        let kept = old.rows.untouched().filter(|row| !replaced.contains(&row.head.id));
        kept.chain(arrivals).collect()
    }

    pub(super) fn add_to_lookups(&mut self, id: RowId) {
        let position = id.position();
        let Row { head, project, .. } =
            if id.is_copy() { &*self.copies[position] } else { &self.rows[position] };
        self.lookups.incoming.replace(id, &[], &head.links);
        if head.kind.is_shown() {
            self.lookups.by_project.entry(*project).or_default().push(id);
        }
        if head.kind == Kind::Finding {
            self.lookups.findings.push(id);
        }
    }

    /// Sorts only from where the oldest of the new ones belongs.
    fn sort_findings(&mut self, already_sorted: usize) {
        let mut findings = std::mem::take(&mut self.lookups.findings);
        let order = |&row: &RowId| self[row].head.order();
        if !findings[already_sorted.saturating_sub(1)..].is_sorted_by_key(order) {
            let (old, new) = findings.split_at(already_sorted);
            let oldest = new.iter().map(order).min();
            let start = old.partition_point(|row| Some(order(row)) < oldest);
            findings[start..].sort_by_cached_key(order);
        }
        self.lookups.findings = findings;
    }
}

impl Intake<'_> {
    /// It reads no entry.
    pub fn push(&mut self, row: Row) {
        let (catalog, kind) = (&mut *self.catalog, row.head.kind);
        let id = RowId(catalog.rows.len() as u32);
        self.ids.push((row.head.id, id));
        catalog.lookups.ids.add_alias(row.head.alias.as_deref(), id);
        if row.head.purged || row.head.copy.as_ref().is_some_and(|copy| copy.head.purged) {
            catalog.lookups.purged.push(id);
        }
        catalog.rows.push(row);
        catalog.add_to_lookups(id);
        match kind {
            Kind::TeamCopy => self.unfinished.wrappers.push(id),
            _ if !kind.is_shown() => self.unfinished.bookkeeping.push(id),
            _ if catalog.needs_bookkeeping(id) => self.unfinished.touched.push(id),
            _ => catalog.changes.push(id),
        }
    }

    pub fn finish(mut self) {
        let unfinished = self.sort_lookups();
        self.catalog.settle(unfinished, self.changes_before);
    }

    /// Completes the lookups, and leaves the rest to [`Catalog::settle`].
    pub(super) fn sort_lookups(&mut self) -> Unfinished {
        self.catalog.lookups.ids.extend(std::mem::take(&mut self.ids));
        self.catalog.sort_findings(self.findings_before);
        std::mem::take(&mut self.unfinished)
    }
}
