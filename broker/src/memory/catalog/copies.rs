//! Teammates' entries. The store holds each version wrapped as bookkeeping, and the catalog shows
//! the latest as a row of its own, with no more power than a team may have.

use std::sync::Arc;

use foldhash::HashSet;
use protocol::{EntryId, ProjectId};

use super::{Catalog, Row, RowId};
use crate::memory::{
    entry::{Entry, Kind, Link, Rel, TeamCopy},
    team,
};

/// One stored version of a teammate's entry.
#[derive(Clone, Copy)]
pub struct Held<'a> {
    pub wrapper: EntryId,
    /// The project that its team shares, after merges.
    pub project: ProjectId,
    pub copy: &'a TeamCopy,
}

impl Catalog {
    /// The versions of `id` that teams have sent.
    pub fn copies_of(&self, id: EntryId) -> impl Iterator<Item = Held<'_>> {
        let wrappers = self.incoming.to(id).filter(|&(rel, _)| rel == Rel::Copies);
        wrappers.filter_map(|(_, wrapper)| self.held(&self[wrapper].entry))
    }

    pub fn held<'a>(&self, wrapper: &'a Entry) -> Option<Held<'a>> {
        let project = self.projects.root(wrapper.project?);
        Some(Held { wrapper: wrapper.id, project, copy: team::unwrap(wrapper)? })
    }

    /// The latest version of `id` from the team of `project`.
    pub fn latest_copy(&self, id: EntryId, project: ProjectId) -> Option<Held<'_>> {
        let copies = self.copies_of(id).filter(|held| held.project == project);
        copies.max_by_key(|held| (held.copy.revision, held.copy.entry.purged, held.wrapper))
    }

    /// Teammates' entries as they are shown, withdrawn ones too.
    pub fn copies(&self) -> &[Row] {
        &self.copies
    }

    /// An entry that has moved between two teams is withdrawn from one, and stands in the other.
    fn shown_copy(&self, id: EntryId) -> Option<Held<'_>> {
        let latest = self.copies_of(id).filter_map(|held| self.latest_copy(id, held.project));
        latest.min_by_key(|held| (held.copy.entry.purged, held.project))
    }

    /// Whether `arriving` changes copies in a way that their rows cannot follow.
    pub(super) fn upsets_copies(&self, arriving: &Entry) -> bool {
        if matches!(arriving.kind, Kind::Merge | Kind::Adoption | Kind::Split) {
            return !self.copies.is_empty();
        }
        let Some(new) = self.held(arriving) else { return false };
        let fixed = |held: Held| {
            let entry = &held.copy.entry;
            (held.project, entry.kind, entry.time, entry.purged)
        };
        self.shown_copy(new.copy.entry.id).is_some_and(|old| fixed(old) != fixed(new))
    }

    /// Gives the entry in this wrapper a row, unless its original is stored. Returns that row.
    pub(super) fn admit_copy(&mut self, wrapper: RowId) -> Option<RowId> {
        let id = team::unwrap(&self[wrapper].entry)?.entry.id;
        let shown = self.shown_copy(id)?;
        let (entry, project) = (shown.copy.entry.clone(), shown.project);
        let row = match self.ids.get(id) {
            Some(row) if row.is_copy() => row,
            Some(_) => return None,
            None => {
                let row = RowId::of_copy(self.copies.len());
                let arrival = self[wrapper].arrival;
                // No link counts before it has been checked.
                let blank = Row::new(with_links(&entry, |_| false), arrival);
                self.copies.push(Row { project: Some(project), is_copy: true, ..blank });
                self.index(row);
                row
            }
        };
        for link in &entry.links {
            self.wanted.entry(link.to).or_default().push(row);
        }
        Some(row)
    }

    /// Brings these copies up to date, and those that link to a row which has changed.
    pub(super) fn refresh_copies(&mut self, mut copies: Vec<RowId>, changes_before: usize) {
        if self.copies.is_empty() {
            return;
        }
        let changed = copies.iter().chain(&self.changes[changes_before..]);
        let linking = changed.filter_map(|&row| self.wanted.get(&self[row].entry.id));
        let linking: HashSet<RowId> = linking.flatten().copied().collect();
        copies.extend(linking);
        copies.sort_unstable();
        copies.dedup();
        copies.into_iter().for_each(|row| self.refresh_copy(row));
    }

    fn refresh_copy(&mut self, id: RowId) {
        let Some(shown) = self.shown_copy(self[id].entry.id) else { return };
        let sent = &shown.copy.entry;
        let entry = with_links(sent, |link| {
            self.row(link.to).is_some_and(|to| self.may_link(shown.project, sent, link.rel, to))
        });
        let row = &mut self[id];
        row.history = None;
        let old = std::mem::replace(&mut row.entry, entry.clone());
        self.incoming.replace(id, &old.links, &entry.links);
        self.apply_bookkeeping(id);
    }

    /// Whether a link counts that comes from the team of `project`. It must stay in that project.
    pub fn may_link(&self, project: ProjectId, from: &Entry, rel: Rel, to: &Row) -> bool {
        self.root_of(to) == Some(project)
            && !to.is_pinned_everywhere()
            && team::targets(from.kind, rel).contains(&to.entry.kind)
    }
}

fn with_links(entry: &Arc<Entry>, counts: impl Fn(&Link) -> bool) -> Arc<Entry> {
    if entry.links.iter().all(&counts) {
        return entry.clone();
    }
    let links = entry.links.iter().copied().filter(counts).collect();
    Arc::new(Entry { links, ..Entry::clone(entry) })
}
