//! Teammates' entries. The store holds each version wrapped as bookkeeping, and the catalog shows
//! the latest as a row of its own, with no more power than a team may have.

use std::sync::Arc;

use foldhash::HashSet;
use protocol::{EntryId, ProjectId};

use super::{Catalog, Head, Row, RowId};
use crate::memory::{
    entry::{Kind, Link, Rel},
    team,
};

/// One stored version of a teammate's entry.
#[derive(Clone, Copy)]
pub struct Held<'a> {
    pub wrapper: EntryId,
    /// The project that its team shares, after merges.
    pub project: ProjectId,
    pub revision: u64,
    /// That of a tombstone when it was withdrawn.
    pub head: &'a Head,
}

impl Catalog {
    /// The versions of `id` that teams have sent.
    pub fn copies_of(&self, id: EntryId) -> impl Iterator<Item = Held<'_>> {
        let wrappers = self.lookups.incoming.to(id).filter(|&(rel, _)| rel == Rel::Copies);
        wrappers.filter_map(|(_, wrapper)| self.held(&self[wrapper].head))
    }

    pub fn held<'a>(&self, wrapper: &'a Head) -> Option<Held<'a>> {
        let (copy, project) = (wrapper.copy.as_ref()?, self.projects.root(wrapper.project?));
        Some(Held { wrapper: wrapper.id, project, revision: copy.revision, head: &copy.head })
    }

    /// The latest version of `id` from the team of `project`.
    pub fn latest_copy(&self, id: EntryId, project: ProjectId) -> Option<Held<'_>> {
        let copies = self.copies_of(id).filter(|held| held.project == project);
        copies.max_by_key(|held| (held.revision, held.head.purged, held.wrapper))
    }

    /// Teammates' entries as they are shown, withdrawn ones too.
    pub fn copies(&self) -> &[Arc<Row>] {
        &self.copies
    }

    /// An entry that has moved between two teams is withdrawn from one, and stands in the other.
    fn shown_copy(&self, id: EntryId) -> Option<Held<'_>> {
        let latest = self.copies_of(id).filter_map(|held| self.latest_copy(id, held.project));
        latest.min_by_key(|held| (held.head.purged, held.project))
    }

    /// Whether `arriving` changes copies in a way that their rows cannot follow.
    pub(super) fn upsets_copies(&self, arriving: &Row) -> bool {
        if matches!(arriving.head.kind, Kind::Merge | Kind::Adoption | Kind::Split) {
            return !self.copies.is_empty();
        }
        let Some(new) = self.held(&arriving.head) else { return false };
        let fixed = |held: Held| (held.project, held.head.kind, held.head.time, held.head.purged);
        self.shown_copy(new.head.id).is_some_and(|old| fixed(old) != fixed(new))
    }

    /// Gives the entry in this wrapper a row, unless its original is stored. Returns that row.
    pub(super) fn admit_copy(&mut self, wrapper: RowId) -> Option<RowId> {
        let id = self[wrapper].head.copy.as_ref()?.head.id;
        let shown = self.shown_copy(id)?;
        let links = shown.head.links.clone();
        let row = match self.lookups.ids.get(id) {
            Some(row) if row.is_copy() => row,
            Some(_) => return None,
            None => {
                let row = RowId::of_copy(self.copies.len());
                // No link counts before it has been checked.
                let blank = self.row_of_copy(shown, self[wrapper].arrival, |_| false)?;
                self.lookups.ids.extend(vec![(id, row)]);
                self.lookups.ids.add_alias(blank.head.alias.as_deref(), row);
                self.copies.push(blank.into());
                self.add_to_lookups(row);
                row
            }
        };
        for link in &links {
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
        let linking = changed.filter_map(|&row| self.wanted.get(&self[row].head.id));
        let linking: HashSet<RowId> = linking.flatten().copied().collect();
        copies.extend(linking);
        copies.sort_unstable();
        copies.dedup();
        copies.into_iter().for_each(|row| self.refresh_copy(row));
    }

    fn refresh_copy(&mut self, id: RowId) {
        let Some(shown) = self.shown_copy(self[id].head.id) else { return };
        let counts = |link: &Link| {
            let may_link = |to| self.may_link(shown.project, shown.head.kind, link.rel, to);
            self.row(link.to).is_some_and(may_link)
        };
        let Some(new) = self.row_of_copy(shown, self[id].arrival, counts) else { return };
        let old = std::mem::replace(&mut self[id], new);
        self.lookups.incoming.replace(id, &old.head.links, &self.copies[id.position()].head.links);
        self.apply_bookkeeping(id);
    }

    /// A row for `shown`, with those of its links that `counts` accepts.
    fn row_of_copy(
        &self,
        shown: Held,
        arrival: u64,
        counts: impl Fn(&Link) -> bool,
    ) -> Option<Row> {
        let links = shown.head.links.iter().copied().filter(counts).collect();
        let mut row = self.row(shown.wrapper)?.unwrapped(links)?;
        (row.project, row.arrival) = (Some(shown.project), arrival);
        Some(row)
    }

    /// Whether a link counts that comes from the team of `project`. It must stay in that project.
    pub fn may_link(&self, project: ProjectId, from: Kind, rel: Rel, to: &Row) -> bool {
        self.root_of(to) == Some(project)
            && !to.is_pinned_everywhere()
            && team::targets(from, rel).contains(&to.head.kind)
    }
}
