//! A purge destroys every copy of an entry's text, whichever reaches this store first: its
//! amendments, and the versions of it that came from a team. An older release cannot do that for
//! us, because it knows neither. A teammate's withdrawal destroys the versions before it.

use foldhash::{HashMap, HashSet};
use protocol::{EntryId, ProjectId};

use crate::memory::{
    Catalog,
    catalog::Head,
    entry::{Kind, Rel},
    team::PURGED_HERE,
};

/// The entries, stored or `arriving`, whose text must go once `arriving` is stored.
pub fn doomed_by(catalog: &Catalog, arriving: &[Head]) -> Vec<EntryId> {
    let mut purges = Purges {
        catalog,
        arriving: arriving.iter().filter(|entry| entry.purged).map(|entry| entry.id).collect(),
        arriving_as_copies: HashSet::default(),
        withdrawals: HashMap::default(),
    };
    let withdrawals = arriving.iter().filter_map(|entry| catalog.held(entry));
    for held in withdrawals.filter(|held| held.head.purged) {
        let highest = purges.withdrawals.entry((held.head.id, held.project)).or_default();
        *highest = held.revision.max(*highest);
        if held.revision == PURGED_HERE {
            purges.arriving_as_copies.insert(held.head.id);
        }
    }
    let targets = purges.arriving.iter().chain(purges.withdrawals.keys().map(|(id, _)| id));
    let stored = targets.flat_map(|&id| catalog.linking_to(id)).map(|(_, entry)| entry);
    let originals = purges.arriving_as_copies.iter().filter_map(|&id| catalog.head(id));
    let doomed = stored.chain(originals).chain(arriving.iter()).filter(|entry| purges.doom(entry));
    doomed.map(|entry| entry.id).collect()
}

/// What an older release left behind in this store.
pub fn left_behind(catalog: &Catalog) -> Vec<EntryId> {
    doomed_by(catalog, &Vec::from_iter(catalog.purges().cloned()))
}

struct Purges<'a> {
    catalog: &'a Catalog,
    arriving: HashSet<EntryId>,
    /// The entries whose purge is arriving from a machine that had only a team's copy.
    arriving_as_copies: HashSet<EntryId>,
    /// The highest revision that is arriving of each entry's withdrawal from a project's team.
    withdrawals: HashMap<(EntryId, ProjectId), u64>,
}

impl Purges<'_> {
    fn doom(&self, entry: &Head) -> bool {
        match entry.kind {
            _ if entry.purged || self.arriving.contains(&entry.id) => false,
            Kind::Amendment => entry.linked(Rel::Amends).any(|id| self.is_purged(id)),
            Kind::TeamCopy => self.catalog.held(entry).is_some_and(|held| {
                let (id, revision) = (held.head.id, held.revision);
                let is_withdrawn = || self.withdrawn_at(id, held.project) > Some(revision);
                !held.head.purged && (self.is_purged(id) || is_withdrawn())
            }),
            kind => kind.is_shown() && self.is_purged_as_copy(entry.id),
        }
    }

    fn is_purged(&self, id: EntryId) -> bool {
        self.arriving.contains(&id)
            || self.catalog.head(id).is_some_and(|entry| entry.purged)
            || self.is_purged_as_copy(id)
    }

    /// The user's own entry may reach another machine of theirs through the team first, and be
    /// purged there before its original arrives.
    fn is_purged_as_copy(&self, id: EntryId) -> bool {
        self.arriving_as_copies.contains(&id)
            || self.catalog.copies_of(id).any(|held| held.revision == PURGED_HERE)
    }

    fn withdrawn_at(&self, id: EntryId, project: ProjectId) -> Option<u64> {
        let stored = self.catalog.copies_of(id);
        let stored = stored.filter(|held| held.project == project && held.head.purged);
        let arriving = self.withdrawals.get(&(id, project)).copied();
        stored.map(|held| held.revision).chain(arriving).max()
    }
}
