//! Decides what to store, so that each record has one entry and that entry reads as the file does.

use foldhash::{HashMap, HashSet};
use protocol::{
    EntryId, text,
    wire::{Followed, Imported},
};

use super::{
    found::{Found, Sourced},
    matching::{Matches, group, has_title},
    stored::{Known, Stored},
    writing::{self, WORDING},
};
use crate::{
    import::decision_records::ending_id,
    memory::{
        corrections,
        entry::{Entry, Field, IMPORT_AUTHOR, Kind, Link, Rel},
    },
};

#[derive(Default)]
pub struct Plan {
    /// To be stored together.
    pub entries: Vec<Entry>,
    /// The entries that stand for the records, new or not.
    pub shown: Vec<EntryId>,
    pub report: Imported,
}

/// How the version that was read stands to those applied before.
#[derive(Clone, Copy, PartialEq)]
enum Age {
    New,
    Current,
    Outdated,
}

/// A record, and the entry that will stand for it.
struct Subject<'a> {
    record: &'a Sourced,
    id: EntryId,
    age: Age,
    /// Its stored entries, the one to prefer first.
    stored: Vec<&'a Known>,
}

struct Planner<'a> {
    plan: Plan,
    /// By the id of their words, and by that of each entry of theirs.
    subjects: HashMap<EntryId, &'a Subject<'a>>,
    /// By the decision that they end.
    endings: HashMap<EntryId, Vec<&'a Known>>,
    /// The words of the records that others supersede.
    replaced: HashSet<EntryId>,
    stored: &'a Stored,
}

pub fn plan(found: &Found, stored: &Stored) -> Plan {
    let matches = Matches::new(found, stored);
    let subjects = subjects(found, stored, &matches);
    let by_words = subjects.iter().rev().map(|subject| (subject.record.words, subject));
    let by_id = subjects.iter().flat_map(|subject| {
        subject
            .stored
            .iter()
            .map(|known| known.id())
            .chain([subject.id])
            .map(move |id| (id, subject))
    });
    let endings = stored.entries.iter().filter(|known| known.is(Kind::Resolution));
    let links = found.records.iter().flat_map(|record| record.entry.linked(Rel::Supersedes));
    let mut planner = Planner {
        plan: Plan::default(),
        subjects: by_id.chain(by_words).collect(),
        endings: group(endings.filter_map(|known| Some((known.current.links.first()?.to, known)))),
        replaced: links.collect(),
        stored,
    };
    subjects.iter().for_each(|subject| planner.follow(subject));
    matches.misread.iter().for_each(|known| planner.hide(known));
    for known in matches.left_over().filter(|known| known.is_visible() && !known.is(Kind::Question))
    {
        let mut titles = found.release_1.iter().map(|read| &read.title);
        match known.source() {
            Some(source) if found.covers(source) => planner.tell(Followed::Missing, &known.current),
            None if titles.any(|title| has_title(&known.imported, title)) => {
                planner.tell(Followed::Reworded, &known.current)
            }
            _ => {}
        }
    }
    let mut told = HashSet::default();
    planner.plan.report.followed.retain(|&(how, id, _)| told.insert((how, id)));
    planner.plan
}

fn subjects<'a>(found: &'a Found, stored: &Stored, matches: &Matches<'a>) -> Vec<Subject<'a>> {
    let gist = |record: &Sourced| (record.words, record.entry.kind, record.ending.is_some());
    let records = || found.records.iter().zip(&matches.of_record);
    let matched = records().filter(|(_, known)| !known.is_empty());
    let mut gists: HashSet<_> = matched.map(|(record, _)| gist(record)).collect();
    let mut taken = stored.ids.clone();
    let mut subjects = Vec::new();
    for (record, known) in records() {
        // Instructions are often copied for each assistant, and are one entry while they agree.
        if known.is_empty()
            && (!gists.insert(gist(record)) || matches.purged_files.contains(&*record.source.path))
        {
            continue;
        }
        let mut known = known.clone();
        known.sort_by_key(|known| std::cmp::Reverse(preference(known, record)));
        let own = known.iter().find(|known| known.is(record.entry.kind));
        let id = own.map_or_else(|| free_id(record, stored, &mut taken), |own| own.id());
        subjects.push(Subject { record, id, age: age(record, &known), stored: known });
    }
    subjects
}

/// Of several copies, the one that people have used stays, and else the one imported last.
fn preference(known: &Known, record: &Sourced) -> impl Ord + use<> {
    let shown = (known.is_visible(), known.is_unwanted);
    let latest = known.versions().map(|(time, _)| time).max();
    (shown, known.is_corrected(), known.is_referred_to, latest, known.id() == record.words)
}

/// The record's own id, unless another project or another record has the same words.
fn free_id(record: &Sourced, stored: &Stored, taken: &mut HashSet<EntryId>) -> EntryId {
    let project = stored.project.map(|project| project.to_string()).unwrap_or_default();
    let mut id = record.entry.id;
    while !taken.insert(id) {
        id = EntryId::derive(&[IMPORT_AUTHOR, &id.to_string(), &project, &record.source.path]);
    }
    id
}

fn age(record: &Sourced, stored: &[&Known]) -> Age {
    let versions = || stored.iter().flat_map(|known| known.versions());
    let Some((_, latest)) = versions().max_by_key(|&(time, _)| time) else { return Age::New };
    let commits = record.source.committed.zip(latest.committed);
    let is_as_release_1_had_it =
        stored.iter().any(|known| known.id() == record.words && known.source().is_some())
            && stored
                .iter()
                .flat_map(|known| known.later_wordings())
                .all(|words| words != record.words);
    if latest.version == record.source.version {
        Age::Current
    } else if versions().any(|(_, seen)| seen.version == record.source.version)
        || is_as_release_1_had_it
        || commits.is_some_and(|(read, applied)| read < applied)
    {
        Age::Outdated
    } else {
        Age::New
    }
}

impl<'a> Subject<'a> {
    fn first(&self, kind: Kind) -> Option<&'a Known> {
        self.stored.iter().copied().find(|known| known.is(kind))
    }
}

impl Planner<'_> {
    fn follow(&mut self, subject: &Subject) {
        let record = subject.record;
        let kind = record.entry.kind;
        let decision = subject.first(Kind::Decision);
        if subject.age == Age::Outdated {
            return self.leave_as_it_is(subject);
        }
        // What somebody made of the decision outweighs its being only proposed.
        if let Some(decision) = decision
            && kind == Kind::Question
            && (decision.is_corrected() || decision.is_unwanted)
        {
            self.plan.report.known += 1;
            return self.hide(decision);
        }

        let own = subject.first(kind);
        let entry = match own {
            Some(own) => {
                let relinks = self.relinks(subject, own);
                self.update(own, &record.entry, record, relinks);
                Entry::clone(&own.current)
            }
            None => {
                let links = self.new_links(subject);
                let entry = Entry { id: subject.id, links, ..record.entry.clone() };
                self.add(entry.clone(), record);
                entry
            }
        };
        for other in subject.stored.iter().filter(|known| known.id() != subject.id) {
            if !entry.links.contains(&Rel::Answers.to(other.id())) {
                self.hide(other);
            }
        }
        if own.is_none_or(|own| !own.is_unwanted) {
            self.follow_ending(subject, &entry);
        }
    }

    /// Only another record's new version can still say that this one replaces it.
    fn leave_as_it_is(&mut self, subject: &Subject) {
        self.plan.report.known += 1;
        let Some(own) = subject.first(Kind::Decision).or(subject.stored.first().copied()) else {
            return;
        };
        let relinks = self.relinks(subject, own);
        if !relinks.is_empty() {
            self.plan.entries.push(writing::relinking(own, relinks));
        }
        let copies = subject.stored.iter().filter(|known| known.is(own.current.kind));
        copies.filter(|copy| copy.id() != own.id()).for_each(|copy| self.hide(copy));
        if own.is_visible() {
            self.tell(Followed::Outdated, &own.current);
        }
    }

    /// The records that this one says it supersedes, as far as they have or will get an entry.
    fn predecessors(&self, subject: &Subject) -> Vec<(EntryId, Age)> {
        let named = subject.record.entry.linked(Rel::Supersedes);
        let named = named.filter_map(|words| self.subjects.get(&words));
        named.filter(|old| old.id != subject.id).map(|old| (old.id, old.age)).collect()
    }

    fn new_links(&self, subject: &Subject) -> Vec<Link> {
        let entry = &subject.record.entry;
        let is_free =
            |id: &EntryId| !self.stored.ids.contains(id) && !self.subjects.contains_key(id);
        let proposal = subject.first(Kind::Question).map(Known::id);
        let proposal = proposal.or_else(|| entry.linked(Rel::Answers).find(is_free));
        let superseded =
            self.predecessors(subject).into_iter().map(|(id, _)| Rel::Supersedes.to(id));
        proposal.map(|id| Rel::Answers.to(id)).into_iter().chain(superseded).collect()
    }

    /// Either of two records may state their link, so it is dropped only if both were read as they
    /// are now.
    fn relinks(&self, subject: &Subject, own: &Known) -> Vec<Link> {
        let wanted = self.predecessors(subject);
        let present: Vec<EntryId> = own.imported.linked(Rel::Supersedes).collect();
        let are_both_current = |old: Age| old != Age::Outdated && subject.age != Age::Outdated;
        let added = wanted.iter().filter(|&&(id, age)| {
            let is_news = age == Age::New || subject.age == Age::New;
            !present.contains(&id) && (is_news || are_both_current(age))
        });
        let dropped = present.iter().filter(|&id| {
            self.subjects.get(id).is_some_and(|old| are_both_current(old.age))
                && wanted.iter().all(|(wanted, _)| wanted != id)
        });
        let added = added.map(|&(id, _)| Rel::AddsSupersedes.to(id));
        added.chain(dropped.map(|&id| Rel::DropsSupersedes.to(id))).collect()
    }

    fn follow_ending(&mut self, subject: &Subject, entry: &Entry) {
        let record = subject.record;
        let rel_of = |ending: &Entry| ending.links.first().map(|link| link.rel);
        let wanted = record.ending.as_ref().and_then(|ending| Some((ending, rel_of(ending)?)));
        let mut is_stored = false;
        for known in self.endings.get(&entry.id).cloned().unwrap_or_default() {
            let rel = rel_of(&known.current);
            match wanted {
                Some((ending, wanted)) if rel == Some(wanted) => {
                    is_stored = true;
                    self.update(known, ending, record, Vec::new());
                }
                // It is still true, and release 1 knows no link that an amendment adds.
                _ if rel == Some(Rel::Supersedes) && self.replaced.contains(&record.words) => {}
                _ if known.is_visible() && !known.is_corrected() && !known.current.purged => {
                    self.plan.entries.push(writing::forgetting(known));
                    self.tell(Followed::Amended, entry);
                }
                _ => {}
            }
        }
        if let Some((ending, rel)) = wanted
            && !is_stored
        {
            let (id, links) = (ending_id(entry.id, rel), vec![rel.to(entry.id)]);
            self.add(Entry { id, links, ..ending.clone() }, record);
            if subject.first(entry.kind).is_some() {
                self.tell(Followed::Amended, entry);
            }
        }
    }

    fn add(&mut self, entry: Entry, record: &Sourced) {
        self.plan.report.added += 1;
        self.plan.shown.push(entry.id);
        let introduction = writing::introduction(&entry, record);
        self.plan.entries.extend([entry, introduction]);
    }

    fn update(&mut self, known: &Known, wanted: &Entry, record: &Sourced, relinks: Vec<Link>) {
        self.plan.report.known += 1;
        self.plan.shown.push(known.id());
        let is_relinked = !relinks.is_empty();
        let amendment = writing::update(known, wanted, record, relinks);
        if known.is_unwanted {
            return self.plan.entries.extend(amendment);
        }
        let is_overruled = |field: &Field| {
            field.differs(&known.imported, &known.current) && field.differs(wanted, &known.current)
        };
        if let Some(amendment) = amendment {
            if WORDING.iter().any(is_overruled) {
                self.tell(Followed::Corrected, &known.current);
            } else if corrections::rewords(&amendment)
                || amendment.changes.contains(&Field::Time)
                || is_relinked
                || !known.hidden_by.is_empty()
            {
                self.tell(Followed::Amended, &Entry { id: known.id(), ..wanted.clone() });
            }
            self.plan.entries.push(amendment);
        }
    }

    /// Forgets an entry with its endings, unless somebody has made it their own.
    fn hide(&mut self, known: &Known) {
        if !known.is_visible() {
            return;
        }
        if known.is_corrected() {
            return self.tell(Followed::Corrected, &known.current);
        }
        self.tell(Followed::Hidden, &known.current);
        let endings = self.endings.get(&known.id()).into_iter().flatten().copied();
        let hidden = endings.filter(|ending| ending.is_visible()).chain([known]);
        self.plan.entries.extend(hidden.map(writing::forgetting));
    }

    fn tell(&mut self, how: Followed, entry: &Entry) {
        self.plan.report.followed.push((how, entry.id, text::headline(&entry.text)));
    }
}
