//! What filings, amendments, forgettings and answers make of a row.

use std::sync::Arc;

use super::{Catalog, Head, RowId};
use crate::memory::{
    corrections::History,
    entry::{Kind, Rel},
};

impl Catalog {
    /// Whether [`Self::apply_bookkeeping`] could change anything, by what has arrived so far.
    pub(super) fn needs_bookkeeping(&self, id: RowId) -> bool {
        self[id].is_pinned_everywhere()
            || self[id].head.kind == Kind::Resolution
            || self.links_to(id).next().is_some()
    }

    /// Of several filings the latest wins. None moves a copy out of its team's project.
    pub(super) fn apply_bookkeeping(&mut self, id: RowId) {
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

        let position = id.position();
        let row = if id.is_copy() {
            Arc::make_mut(&mut self.copies[position])
        } else {
            &mut self.rows[position]
        };
        if row.project != project {
            self.lookups.by_project.entry(project).or_default().push(id);
        }
        (row.project, row.filed) = (project, filed);
        row.is_filed_automatically = is_filed_automatically;
        if !amendments.is_empty() || !forgettings.is_empty() {
            let history = History::new(row.stored().clone(), amendments, forgettings);
            if !history.amendments.is_empty() {
                let current = history.current();
                self.lookups.incoming.replace(id, &row.head.links, &current.links);
                self.has_redated_finding |=
                    current.kind == Kind::Finding && current.time != row.head.time;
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
}
