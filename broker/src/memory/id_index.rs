//! Finds an entry's position by its id, the start of its id, or the id that it was imported with.

use std::collections::BTreeMap;

use foldhash::HashMap;
use protocol::EntryId;

pub struct IdIndex<T> {
    ids: BTreeMap<EntryId, T>,
    aliases: HashMap<String, Vec<T>>,
}

impl<T: Copy> IdIndex<T> {
    /// Takes new ids, each with its alias and its position.
    pub fn extend<'a>(&mut self, new: impl IntoIterator<Item = (EntryId, Option<&'a str>, T)>) {
        let ids = new.into_iter().map(|(id, alias, position)| {
            if let Some(alias) = alias {
                self.aliases.entry(alias.to_owned()).or_default().push(position);
            }
            (id, position)
        });
        if self.ids.is_empty() {
            // A whole tree is built several times faster than one that grows.
            let mut ids = Vec::from_iter(ids);
            ids.sort_unstable_by_key(|&(id, _)| id);
            self.ids = BTreeMap::from_iter(ids);
        } else {
            self.ids.extend(ids);
        }
    }

    pub fn get(&self, id: EntryId) -> Option<T> {
        self.ids.get(&id).copied()
    }

    /// Every entry that `typed` could name. It may be copied from a result, with its brackets.
    pub fn named_by(&self, typed: &str) -> Vec<T> {
        let bare = typed.trim().trim_matches(['[', ']', '#', '`', '"']);
        let uris = ["thought://", "thinking-partner://entry/"];
        let id = uris.iter().find_map(|start| bare.strip_prefix(start)).unwrap_or(bare);
        let by_alias = self.aliases.get(id).into_iter().flatten();
        let by_id = EntryId::starting_with(id).into_iter().flat_map(|ids| self.ids.range(ids));
        by_alias.chain(by_id.map(|(_, position)| position)).copied().collect()
    }
}

impl<T> Default for IdIndex<T> {
    fn default() -> Self {
        Self { ids: BTreeMap::new(), aliases: HashMap::default() }
    }
}
