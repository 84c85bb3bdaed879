//! The lines that make a team's branch agree with the user's own entries.
//!
//! Nothing is remembered of what was sent. Each line lists the bookkeeping that it reflects, and
//! from that any of a person's machines can tell whether it is ahead of the branch or behind it.
//! One that is behind never sends text, so it cannot bring back what another has withdrawn.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use protocol::{EntryId, ProjectId, Time};

use super::{
    audience::{resolved, travels},
    line::{self, Line, Version},
    local_paths::LocalPaths,
    published::{Latest, Published},
};
use crate::memory::{
    Catalog,
    catalog::Row,
    corrections::History,
    entry::{Author, Entry, Link, Rel, Role},
    redaction,
};

/// Who sends, and for which project.
pub struct Sender<'a> {
    /// The identity under which the project was shared.
    project: ProjectId,
    person: &'a str,
    local_paths: LocalPaths,
}

/// One of the user's entries, copied out of the catalog.
pub struct Own {
    entry: Arc<Entry>,
    travels: bool,
    is_amended: bool,
    /// The bookkeeping that has shaped it.
    causes: Vec<EntryId>,
    /// Whether its line reflects bookkeeping that this store lacks. That is either on its way from
    /// another machine, or made up.
    is_behind: bool,
}

/// How far the user's entries prevail over lines that differ for no known reason.
pub enum Authority<'a> {
    /// But for these, which were restored a short while ago. Machines that honestly differ must
    /// not keep overwriting each other.
    Except(&'a HashSet<EntryId>),
    /// A person has said so.
    Full,
}

#[derive(Default)]
pub struct Outgoing {
    pub lines: Vec<Line>,
    /// Those whose lines somebody else had changed.
    pub restored: Vec<EntryId>,
    /// Those whose lines differ, and are left alone.
    pub contested: Vec<EntryId>,
}

impl Published {
    /// The user's entries that are in the project, or on its team's branch.
    pub fn candidates(&self, catalog: &Catalog, project: ProjectId) -> Vec<EntryId> {
        let in_project = catalog.own_in(project).map(|row| row.entry.id);
        let mut ids: Vec<EntryId> = in_project.chain(self.own.iter().copied()).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}

impl<'a> Sender<'a> {
    pub fn new(catalog: &Catalog, project: ProjectId, person: &'a str, home: Option<&str>) -> Self {
        Self { project, person, local_paths: LocalPaths::of(catalog.projects(), project, home) }
    }

    /// `None` when the entry is nothing to the team.
    pub fn own(&self, catalog: &Catalog, published: &Published, id: EntryId) -> Option<Own> {
        let row = catalog.row(id).filter(|row| !row.is_copy)?;
        let travels = self.sends(catalog, row);
        let latest = published.latest.get(&id);
        // Teammates who import one file all hold its original. It is left to the first of them.
        let is_anothers =
            |latest: &Latest| latest.importer.as_ref().is_some_and(|name| name != self.person);
        if latest.map_or(!travels, is_anothers) {
            return None;
        }
        let targets = resolved(&row.entry).filter_map(|id| catalog.row(id));
        let shaping = targets.filter(|target| !target.is_copy).chain([row]);
        let mut causes: Vec<_> = shaping.flat_map(|row| self.causes(catalog, row)).collect();
        causes.sort_unstable();
        causes.dedup();
        let is_unknown = |id: &EntryId| !causes.contains(id) && catalog.get(*id).is_none();
        Some(Own {
            entry: row.entry.clone(),
            travels,
            is_amended: row.history.as_deref().is_some_and(History::is_reworded),
            is_behind: latest.is_some_and(|latest| latest.version.seen.iter().any(is_unknown)),
            causes,
        })
    }

    fn sends(&self, catalog: &Catalog, row: &Row) -> bool {
        catalog.root_of(row) == Some(catalog.projects().root(self.project)) && travels(catalog, row)
    }

    fn causes(&self, catalog: &Catalog, row: &Row) -> Vec<EntryId> {
        let id = row.entry.id;
        let is_about_it = |rel| matches!(rel, Rel::Amends | Rel::Files | Rel::Forgets);
        let bookkeeping = catalog.linking_to(id).filter(|&(rel, _)| is_about_it(rel));
        let mut causes: Vec<EntryId> = bookkeeping.map(|(_, entry)| entry.id).collect();
        if let Some(project) = row.project.filter(|&project| project != self.project) {
            causes.extend(catalog.projects().joins_around([project, self.project]));
        }
        if row.entry.purged {
            causes.push(EntryId::derive(&["purge", &id.to_string()]));
        }
        causes
    }

    pub fn plan(&self, own: &[Own], published: &mut Published, authority: &Authority) -> Outgoing {
        let going: HashSet<EntryId> =
            own.iter().filter(|own| own.travels).map(|own| own.entry.id).collect();
        let mut outgoing = Outgoing::default();
        for own in own {
            let id = own.entry.id;
            let is_shared = |to: &EntryId| going.contains(to) || published.latest.contains_key(to);
            let mut links = own.entry.links.clone();
            links.retain(|link| {
                is_shared(&link.to) && !super::targets(own.entry.kind, link.rel).is_empty()
            });
            let Some(latest) = published.latest.get_mut(&id) else {
                outgoing.lines.push(self.line(own, links, None));
                continue;
            };
            published.own.insert(id);
            match (self.compare(own, &links, latest), authority) {
                (Standing::Agreed, _) => continue,
                (Standing::Ahead, _) => {}
                (Standing::Altered, Authority::Except(recent)) if !recent.contains(&id) => {
                    outgoing.restored.push(id);
                }
                (Standing::Altered | Standing::Behind, Authority::Full) => {}
                (Standing::Altered | Standing::Behind, Authority::Except(_)) => {
                    outgoing.contested.push(id);
                    continue;
                }
            }
            outgoing.lines.push(self.line(own, links, Some(latest)));
        }
        // A line that every reader would refuse, such as a huge one, would be sent again for ever.
        outgoing.lines.retain(|line| Line::parse(&line.bytes()).is_ok());
        outgoing.lines.sort_unstable_by_key(|line| line.entry.order());
        outgoing
    }

    fn compare(&self, own: &Own, links: &[Link], latest: &mut Latest) -> Standing {
        let has_news = own.causes.iter().any(|cause| !latest.version.seen.contains(cause));
        if !own.travels {
            // Withdrawing is safe even for a machine that is behind.
            return match (latest.has_text, has_news, own.is_behind) {
                (false, ..) => Standing::Agreed,
                (true, true, _) => Standing::Ahead,
                (true, false, true) => Standing::Behind,
                (true, false, false) => Standing::Altered,
            };
        }
        if has_news {
            return if own.is_behind { Standing::Behind } else { Standing::Ahead };
        }
        latest.is_confirmed =
            latest.is_confirmed || line::digest(&self.wording(own)) == latest.digest;
        let is_intact = latest.is_confirmed
            && !latest.is_disputed
            && latest.links.iter().all(|link| links.contains(link));
        let has_new_links = links.iter().any(|link| !latest.links.contains(link));
        match (is_intact, own.is_behind) {
            (true, false) if has_new_links => Standing::Ahead,
            (true, _) => Standing::Agreed,
            (false, true) => Standing::Behind,
            (false, false) => Standing::Altered,
        }
    }

    fn wording(&self, own: &Own) -> Entry {
        let author = Author { person: self.person.into(), ..Author::clone(&own.entry.author) };
        let entry = Entry::clone(&own.entry);
        let mut entry =
            line::projection(Entry { author: author.into(), amended: own.is_amended, ..entry });
        for (role, text) in entry.texts_mut() {
            if role != Role::Provenance {
                self.local_paths.remove_from(text);
            }
        }
        // The rules may have grown since it was stored.
        redaction::redact_entry(&mut entry);
        entry
    }

    fn line(&self, own: &Own, links: Vec<Link>, latest: Option<&Latest>) -> Line {
        let entry = match latest.filter(|_| !own.travels) {
            None => Entry { links, ..self.wording(own) },
            // A withdrawal says nothing that the branch did not. As in the author's own memory,
            // what a purged entry superseded stays superseded.
            Some(latest) => Entry {
                links: if own.entry.purged { latest.links.clone() } else { Vec::new() },
                purged: true,
                ..Entry::new(own.entry.id, latest.kind, latest.time)
            },
        };
        let mut seen = own.causes.clone();
        if let Some(latest) = latest.filter(|_| !own.is_behind) {
            seen.extend(latest.version.seen.iter().filter(|id| !own.causes.contains(id)));
        }
        // The time keeps revisions rising for teammates when the branch is reset or moves.
        let now = Time::now().millis().max(0) as u64;
        let revision = match latest {
            Some(latest) => now.max(latest.version.revision + 1),
            None if seen.is_empty() => 0,
            None => now,
        };
        Line { entry, version: Version { revision, seen } }
    }

    /// Takes away each topic that an entry may have inherited from a focus, or from anything else
    /// that stays behind. A topic goes only if the first entry that had it does.
    pub fn withhold_topics(&self, catalog: &Catalog, lines: &mut [Line]) {
        let topics = lines.iter().filter_map(|line| line.entry.topic.clone());
        let mut first: HashMap<String, Option<&Row>> = topics.map(|topic| (topic, None)).collect();
        if first.is_empty() {
            return;
        }
        for row in catalog.rows().iter().filter(|row| row.entry.kind.is_shown()) {
            let topics = [&row.entry, row.stored()].map(|entry| entry.topic.as_ref());
            for topic in topics.into_iter().flatten() {
                if let Some(first) = first.get_mut(topic)
                    && first.is_none_or(|first| row.entry.order() < first.entry.order())
                {
                    *first = Some(row);
                }
            }
        }
        for line in lines {
            let may_go = |topic: &String| first[topic].is_some_and(|row| self.sends(catalog, row));
            line.entry.topic.take_if(|topic| !may_go(topic));
        }
    }
}

/// How the user's entry stands to its line.
enum Standing {
    Agreed,
    /// It has changed since.
    Ahead,
    /// The line reflects changes that this store has not heard of.
    Behind,
    /// The line differs, and claims no change.
    Altered,
}
