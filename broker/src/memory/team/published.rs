//! What a team's branch says of each entry, and which of its lines this store lacks.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use protocol::{EntryId, ProjectId, Time};

use super::line::{self, Line, Objection, Version};
use crate::memory::{
    Catalog,
    entry::{Kind, Link},
};

#[derive(Default)]
pub struct Published {
    pub(super) latest: HashMap<EntryId, Latest>,
    /// The ids whose originals this store holds.
    pub(super) own: HashSet<EntryId>,
    /// Latest lines that have not been compared with the store, or that must wait.
    unsettled: HashMap<EntryId, Line>,
    objections: BTreeMap<Objection, usize>,
}

/// An entry's line with the highest revision, without its text.
pub(super) struct Latest {
    pub version: Version,
    pub kind: Kind,
    pub time: Time,
    pub person: String,
    pub links: Vec<Link>,
    pub digest: u64,
    /// Whether this or any earlier line of the entry has text.
    pub has_text: bool,
    /// Whether another line claims the same revision.
    pub is_disputed: bool,
    /// Whether its wording was found to be the user's own.
    pub is_confirmed: bool,
    /// Of two lines, the one that ranks higher counts.
    rank: (u64, bool, bool),
}

impl Published {
    /// How many entries the branch holds.
    pub fn count(&self) -> usize {
        self.latest.len()
    }

    /// Whether the branch has a line of `id`, and if so whether any has text.
    pub fn has_text(&self, id: EntryId) -> Option<bool> {
        self.latest.get(&id).map(|latest| latest.has_text)
    }

    /// `is_verified` says whether the line's file matches its hash, as it does until it is edited.
    pub fn read(&mut self, bytes: &[u8], is_verified: bool) {
        match Line::parse(bytes) {
            Ok(line) => self.take(line, is_verified),
            Err(objection) => self.object(objection),
        }
    }

    fn take(&mut self, line: Line, is_verified: bool) {
        let entry = &line.entry;
        let mut new = Latest {
            version: line.version.clone(),
            kind: entry.kind,
            time: entry.time,
            person: entry.author.person.clone(),
            links: entry.links.clone(),
            digest: line::digest(entry),
            has_text: !entry.purged,
            is_disputed: false,
            is_confirmed: false,
            rank: (line.version.revision, is_verified, !entry.purged),
        };
        if let Some(old) = self.latest.get_mut(&entry.id) {
            let is_rival = old.version.revision == new.version.revision
                && (old.digest, &old.links) != (new.digest, &new.links);
            old.has_text |= new.has_text;
            old.is_disputed |= is_rival;
            new.has_text = old.has_text;
            new.is_disputed = is_rival;
            let is_later = new.rank > old.rank;
            if is_rival {
                self.object(Objection::SecondVersion);
            }
            if !is_later {
                return;
            }
        }
        self.latest.insert(entry.id, new);
        self.unsettled.insert(entry.id, line);
    }

    /// The ids of the lines that [`Self::settle`] has yet to see, oldest entry first.
    pub fn unsettled(&self) -> Vec<EntryId> {
        let mut lines: Vec<_> = self.unsettled.values().map(|line| line.entry.order()).collect();
        lines.sort_unstable();
        lines.into_iter().map(|(_, id)| id).collect()
    }

    /// Gives the line of `id` if the store should have it. `project` is the team's, after merges.
    pub fn settle(&mut self, id: EntryId, catalog: &Catalog, project: ProjectId) -> Option<Line> {
        let row = catalog.row(id);
        // It waits, because its author may be moving it here from another team's project.
        let is_elsewhere = row.is_some_and(|row| {
            row.is_copy && !row.head.purged && catalog.root_of(row) != Some(project)
        });
        if is_elsewhere && !self.unsettled.get(&id)?.entry.purged {
            return None;
        }
        let line = self.unsettled.remove(&id)?;
        if let Some(row) = row.filter(|row| !row.is_copy) {
            if row.head.kind.is_shown() {
                self.own.insert(id);
            } else {
                self.object(Objection::ForeignId);
            }
            return None;
        }
        // A link to something that was shared once may have been made in good faith.
        let reaches_out = |link: &Link| {
            let target = catalog.row(link.to).filter(|_| !self.latest.contains_key(&link.to));
            target.is_some_and(|to| !catalog.may_link(project, line.entry.kind, link.rel, to))
        };
        if line.entry.links.iter().any(reaches_out) {
            self.object(Objection::WrongLink);
        }
        let held = catalog.latest_copy(id, project).map(|held| held.revision);
        (held < Some(line.version.revision)).then_some(line)
    }

    /// How many lines were refused for each reason.
    pub fn objections(&self) -> BTreeMap<Objection, usize> {
        let mut objections = self.objections.clone();
        if !self.unsettled.is_empty() {
            *objections.entry(Objection::ForeignId).or_default() += self.unsettled.len();
        }
        objections
    }

    fn object(&mut self, objection: Objection) {
        *self.objections.entry(objection).or_default() += 1;
    }
}
