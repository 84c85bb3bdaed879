//! A purge destroys an entry's amendments too, whichever of them reaches this store first. An older
//! release cannot do that for us, because it does not know what an amendment is.

use foldhash::HashSet;
use protocol::EntryId;

use crate::memory::{
    Catalog,
    entry::{Entry, Kind, Rel},
};

/// The amendments, stored or `arriving`, whose text must go once `arriving` is stored.
pub fn doomed_by(catalog: &Catalog, arriving: &[&Entry]) -> Vec<EntryId> {
    let purged: HashSet<EntryId> =
        arriving.iter().filter(|entry| entry.purged).map(|entry| entry.id).collect();
    let is_purged = |id| purged.contains(&id) || catalog.get(id).is_some_and(|entry| entry.purged);
    let stored = purged.iter().flat_map(|&id| catalog.amendments_of(id));
    let amendments = stored.chain(arriving.iter().copied());
    let doomed =
        amendments.filter(|entry| !purged.contains(&entry.id) && outlives(entry, is_purged));
    doomed.map(|amendment| amendment.id).collect()
}

/// The amendments that an older release left behind in this store.
pub fn left_behind(catalog: &Catalog) -> Vec<EntryId> {
    let is_purged = |id| catalog.get(id).is_some_and(|entry| entry.purged);
    catalog.entries().filter(|entry| outlives(entry, is_purged)).map(|entry| entry.id).collect()
}

fn outlives(entry: &Entry, is_purged: impl Fn(EntryId) -> bool) -> bool {
    entry.kind == Kind::Amendment && !entry.purged && entry.linked(Rel::Amends).any(is_purged)
}
