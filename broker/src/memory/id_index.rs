//! Finds an entry's position by its id, the start of its id, or the id that it was imported with.

use std::{collections::BTreeMap, ops::RangeInclusive};

use foldhash::HashMap;
use protocol::EntryId;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct IdIndex<T> {
    /// The first ones that came, by id. Sorting them is several times quicker than growing a tree.
    first: Vec<(EntryId, T)>,
    later: BTreeMap<EntryId, T>,
    aliases: HashMap<String, Vec<T>>,
}

impl<T: Copy> IdIndex<T> {
    pub fn extend(&mut self, mut ids: Vec<(EntryId, T)>) {
        if self.first.is_empty() {
            ids.sort_unstable_by_key(|&(id, _)| id);
            self.first = ids;
        } else {
            self.later.extend(ids);
        }
    }

    pub fn add_alias(&mut self, alias: Option<&str>, position: T) {
        if let Some(alias) = alias {
            self.aliases.entry(alias.to_owned()).or_default().push(position);
        }
    }

    pub fn get(&self, id: EntryId) -> Option<T> {
        match self.first.binary_search_by_key(&id, |&(id, _)| id) {
            Ok(found) => Some(self.first[found].1),
            Err(_) => self.later.get(&id).copied(),
        }
    }

    /// By id.
    fn within(&self, ids: RangeInclusive<EntryId>) -> Vec<(EntryId, T)> {
        let first = &self.first[self.first.partition_point(|(id, _)| id < ids.start())..];
        let mut found = first[..first.partition_point(|(id, _)| id <= ids.end())].to_vec();
        found.extend(self.later.range(ids).map(|(&id, &position)| (id, position)));
        found.sort_by_key(|&(id, _)| id);
        found
    }

    /// Every entry that `typed` could name. It may be copied from a result, with its brackets.
    pub fn named_by(&self, typed: &str) -> Vec<T> {
        let bare = typed.trim().trim_matches(['[', ']', '#', '`', '"']);
        let uris = ["thought://", "thinking-partner://entry/"];
        let id = uris.iter().find_map(|start| bare.strip_prefix(start)).unwrap_or(bare);
        let by_alias = self.aliases.get(id).into_iter().flatten();
        let by_id = EntryId::starting_with(id).into_iter().flat_map(|ids| self.within(ids));
        by_alias.copied().chain(by_id.map(|(_, position)| position)).collect()
    }
}

impl<T> Default for IdIndex<T> {
    fn default() -> Self {
        Self { first: Vec::new(), later: BTreeMap::new(), aliases: HashMap::default() }
    }
}
