//! The lines that make a team's branch agree with the user's own entries.
//!
//! Each line lists, as `seen`, the bookkeeping that it reflects. Say the laptop makes an entry
//! private by the amendment `a`, and sends a withdrawal that has seen `a`. The desktop has not
//! synced with it, and finds a line that differs from its entry. It does not know `a`, so it is
//! behind, and leaves the line alone. Had the line seen nothing new, somebody else would have
//! altered it, and the desktop would send its own version again.

use std::{collections::BTreeSet, sync::Arc};

use foldhash::HashSet;
use protocol::{EntryId, ProjectId, Time};

use super::{
    audience::{resolved, travels_to},
    line::{self, Line, Version},
    local_paths::LocalPaths,
    published::{Latest, Published},
};
use crate::memory::{
    Catalog,
    catalog::Row,
    corrections::History,
    entry::{Author, DECISION_RECORD_AUTHOR, Entry, Kind, Link, Rel, Role},
    redaction,
};

/// Who sends, and for which project.
pub struct Sender<'a> {
    /// The identity under which the project was shared.
    project: ProjectId,
    person: &'a str,
    /// The entries that this team has had from the user, on any branch.
    ever_sent: &'a BTreeSet<EntryId>,
    local_paths: LocalPaths,
}

/// One of the user's entries, copied out of the catalog.
pub struct Own {
    entry: Arc<Entry>,
    travels: bool,
    is_amended: bool,
    /// Its own, and those of its amendments.
    authors: Vec<Arc<Author>>,
    /// The bookkeeping that has shaped it, which its next line will have seen.
    causes: Vec<EntryId>,
    /// Whether its line has seen bookkeeping that this store lacks. That is either on its way from
    /// another machine, or made up.
    is_behind: bool,
}

/// When to send an entry again whose line differs for no reason that this store knows.
pub enum Resending<'a> {
    /// Unless this machine is behind, or has lately sent it again. Two machines that honestly
    /// differ must not keep overwriting each other.
    Cautiously { lately: &'a HashSet<EntryId> },
    /// A person has said so.
    Always,
}

#[derive(Default)]
pub struct Outgoing {
    pub lines: Vec<Line>,
    /// Those among them whose lines somebody else had altered.
    pub resent: Vec<EntryId>,
    /// Those whose lines differ, and are left alone.
    pub contested: Vec<EntryId>,
    /// Those that every reader would refuse, such as a huge one.
    pub unsendable: Vec<EntryId>,
}

/// How the user's entry compares with its line.
enum Comparison {
    Agreed,
    /// It has changed since.
    Ahead,
    /// The line reflects changes that this store has not heard of.
    Behind,
    /// The line differs, and claims no change.
    Altered,
}

impl<'a> Sender<'a> {
    pub fn new(
        catalog: &Catalog,
        project: ProjectId,
        person: &'a str,
        ever_sent: &'a BTreeSet<EntryId>,
        home: Option<&str>,
    ) -> Self {
        let local_paths = LocalPaths::of(catalog.projects(), project, home);
        Self { project, person, ever_sent, local_paths }
    }

    /// The user's entries that are in the project, or that its team has had.
    pub fn candidates(&self, catalog: &Catalog, published: &Published) -> Vec<EntryId> {
        let in_project = catalog.own_in(self.project).map(|row| row.head.id);
        let elsewhere = published.own.iter().chain(self.ever_sent).copied();
        let mut ids: Vec<EntryId> = in_project.chain(elsewhere).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// `None` when the entry is nothing to the team, or is somebody else's to send.
    pub fn own(&self, catalog: &Catalog, published: &Published, id: EntryId) -> Option<Own> {
        let row = catalog.stored_row(id)?;
        let travels = travels_to(catalog, row, self.project);
        let latest = published.latest.get(&id);
        let is_ours = self.ever_sent.contains(&id)
            || latest.map_or(travels, |latest| !self.is_anothers(catalog, row, latest));
        if !is_ours {
            return None;
        }
        let targets = resolved(&row.head).filter_map(|id| catalog.stored_row(id));
        let shaping = targets.chain([row]);
        let mut causes: Vec<_> = shaping.flat_map(|row| self.causes(catalog, row)).collect();
        causes.sort_unstable();
        causes.dedup();
        let is_unknown = |id: &EntryId| !causes.contains(id) && catalog.head(*id).is_none();
        let versions = catalog.amendments_of(id).chain([&**row.entry()]);
        Some(Own {
            authors: versions.map(|version| version.author.clone()).collect(),
            entry: row.entry().clone(),
            travels,
            is_amended: row.history.as_deref().is_some_and(History::is_reworded),
            is_behind: latest.is_some_and(|latest| latest.version.seen.iter().any(is_unknown)),
            causes,
        })
    }

    /// Teammates who import one file all hold its original, and it is left to the first who sends
    /// it. A transcript is left to its author.
    fn is_anothers(&self, catalog: &Catalog, row: &Row, latest: &Latest) -> bool {
        let reads_a_file = |amendment: &Entry| amendment.linked(Rel::Reads).next().is_some();
        let is_imported = row.entry().author.client == DECISION_RECORD_AUTHOR
            || catalog.amendments_of(row.head.id).any(reads_a_file);
        // Each import files under an id of its own, which tells who sent it whatever their name.
        let is_our_filing =
            |&id: &EntryId| catalog.head(id).is_some_and(|entry| entry.kind == Kind::Filing);
        let is_from_us =
            latest.person == self.person || latest.version.seen.iter().any(is_our_filing);
        row.head.is_transcript || ((is_imported || row.head.purged) && !is_from_us)
    }

    fn causes(&self, catalog: &Catalog, row: &Row) -> Vec<EntryId> {
        let id = row.head.id;
        let is_about_it = |rel| matches!(rel, Rel::Amends | Rel::Files | Rel::Forgets);
        let bookkeeping = catalog.linking_to(id).filter(|&(rel, _)| is_about_it(rel));
        let mut causes: Vec<EntryId> = bookkeeping.map(|(_, entry)| entry.id).collect();
        if let Some(project) = row.project.filter(|&project| project != self.project) {
            causes.extend(catalog.projects().joins_around([project, self.project]));
        }
        if row.head.purged {
            causes.push(EntryId::derive(&["purge", &id.to_string()]));
        }
        causes
    }

    pub fn plan(&self, own: &[Own], published: &mut Published, resending: &Resending) -> Outgoing {
        let going: HashSet<EntryId> =
            own.iter().filter(|own| own.travels).map(|own| own.entry.id).collect();
        let mut outgoing = Outgoing::default();
        for own in own {
            let id = own.entry.id;
            let mut links = own.entry.links.clone();
            links.retain(|link| {
                (going.contains(&link.to) || published.latest.contains_key(&link.to))
                    && line::may_have(&own.entry, link)
            });
            let latest = published.latest.get_mut(&id);
            let comparison =
                latest.map_or(Comparison::Ahead, |line| self.compare(own, &links, line));
            match (comparison, resending) {
                (Comparison::Agreed, _) => continue,
                (Comparison::Ahead, _) | (_, Resending::Always) => {}
                (Comparison::Altered, Resending::Cautiously { lately })
                    if !lately.contains(&id) =>
                {
                    outgoing.resent.push(id);
                }
                (Comparison::Altered | Comparison::Behind, Resending::Cautiously { .. }) => {
                    outgoing.contested.push(id);
                    continue;
                }
            }
            let line = self.line(own, links, published.latest.get(&id));
            match line.objection() {
                None => outgoing.lines.push(line),
                Some(_) => outgoing.unsendable.push(id),
            }
        }
        outgoing.lines.sort_unstable_by_key(|line| line.entry.order());
        outgoing
    }

    fn compare(&self, own: &Own, links: &[Link], latest: &mut Latest) -> Comparison {
        if !own.travels && !latest.has_text {
            return Comparison::Agreed;
        }
        if own.causes.iter().any(|cause| !latest.version.seen.contains(cause)) {
            // Withdrawing is safe even for a machine that is behind.
            return if own.is_behind && own.travels {
                Comparison::Behind
            } else {
                Comparison::Ahead
            };
        }
        if own.travels && !latest.is_confirmed {
            latest.is_confirmed = line::digest(&self.wording(own)) == latest.digest;
        }
        let is_intact = own.travels
            && latest.is_confirmed
            && !latest.is_disputed
            && latest.links.iter().all(|link| links.contains(link));
        if !is_intact {
            return if own.is_behind { Comparison::Behind } else { Comparison::Altered };
        }
        let has_new_links = links.iter().any(|link| !latest.links.contains(link));
        if has_new_links && !own.is_behind { Comparison::Ahead } else { Comparison::Agreed }
    }

    fn wording(&self, own: &Own) -> Entry {
        let author = Author { person: self.person.into(), ..Author::clone(&own.entry.author) };
        let entry = Entry::clone(&own.entry);
        let mut entry =
            line::projection(Entry { author: author.into(), amended: own.is_amended, ..entry });
        let local_paths = self.local_paths.clone().with_those_of(&own.authors);
        for (role, text) in entry.texts_mut() {
            if role != Role::Provenance {
                local_paths.remove_from(text);
            }
        }
        // The rules may have grown since it was stored.
        redaction::redact_entry(&mut entry);
        entry
    }

    fn line(&self, own: &Own, links: Vec<Link>, latest: Option<&Latest>) -> Line {
        let entry = if own.travels {
            Entry { links, ..self.wording(own) }
        } else {
            withdrawal(own, latest)
        };
        let mut seen = own.causes.clone();
        if let Some(latest) = latest.filter(|_| !own.is_behind) {
            seen.extend(latest.version.seen.iter().filter(|id| !own.causes.contains(id)));
        }
        // The time keeps revisions rising for teammates when the branch is reset or moves.
        let now = Time::now().millis().max(0) as u64;
        let revision = match latest {
            Some(latest) => now.max(latest.version.revision + 1),
            None if seen.is_empty() && own.travels => 0,
            None => now,
        };
        Line { entry, version: Version { revision, seen } }
    }
}

/// It says nothing that the team has not been told.
fn withdrawal(own: &Own, latest: Option<&Latest>) -> Entry {
    let (kind, time) =
        latest.map_or((own.entry.kind, own.entry.time), |line| (line.kind, line.time));
    // As in the author's own memory, what a purged entry superseded stays superseded.
    let links = latest.filter(|_| own.entry.purged).map(|line| line.links.clone());
    Entry { links: links.unwrap_or_default(), purged: true, ..Entry::new(own.entry.id, kind, time) }
}

impl Own {
    pub fn id(&self) -> EntryId {
        self.entry.id
    }
}
