//! A large index is kept from one broker to the next, so that a start need not read every entry.
//!
//! It names each entry by its wording. Whatever was written, reworded, moved or hidden since it was
//! saved is told from that alone. So a restored index holds the same entries as a fresh one.

use std::{
    collections::BTreeMap,
    io::{Read, Write},
};

use anyhow::Result;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Index, packed::PackedPostings, shard::Shard};
use crate::{
    blocks,
    memory::{
        Memory, Slot,
        projects::{ProjectKey, Scope},
    },
    search::{batch::SMALLEST_SEGMENT, vocabulary::Vocabulary},
};

/// Indexing fewer entries is as quick as restoring them.
const FEWEST_SAVED: usize = if cfg!(test) { 1 } else { 3500 };
/// An index is saved again once the next start would have to index this many entries.
const MOST_UNSAVED: usize = 512;

#[derive(Serialize, Deserialize)]
struct SavedShard {
    project: ProjectKey,
    /// The wording and the length of each member that was indexed.
    entries: Vec<(u64, u16)>,
    postings: PackedPostings,
}

impl Index {
    pub fn is_worth_saving(&self) -> bool {
        let entries: usize = self.shards.values().map(|shard| shard.entries).sum();
        let restored = self.shards.values().flat_map(|shard| &shard.restored.entries).flatten();
        entries >= FEWEST_SAVED && entries - restored.count() >= MOST_UNSAVED
    }

    /// `None` when that would spare the next broker little, or when the memory has started over.
    pub fn saved(&mut self, memory: &Memory) -> Result<Option<Vec<u8>>> {
        self.follow(memory);
        if !self.is_worth_saving() {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        self.write(memory, &mut bytes).map(|()| Some(bytes))
    }

    pub(super) fn write(&self, memory: &Memory, file: &mut impl Write) -> Result<()> {
        blocks::write_value(file, &(&self.vocabulary, self.shards.len()))?;
        let mut positions = vec![0; memory.slots().len()];
        for (&project, shard) in &self.shards {
            let members = &memory.lists()[&project].members()[..shard.entries];
            (0..).zip(members).for_each(|(position, slot)| positions[slot.0 as usize] = position);
            let mut entries =
                Vec::from_iter(members.iter().map(|&slot| (memory[slot].row.wording(), 0)));
            let mut postings = PackedPostings::default();
            for (term, list) in shard.each_list() {
                let list = list.into_iter().map(|posting| {
                    let position = positions[posting.slot.0 as usize];
                    entries[position as usize].1 = posting.length;
                    (position, posting.count)
                });
                postings.push(term, list);
            }
            let saved = SavedShard { project, entries, postings };
            blocks::write_value(file, &saved)?;
            blocks::write(file, &saved.postings.bytes)?;
        }
        Ok(())
    }

    /// Takes in a saved index, the first time that much is waiting. One that is damaged is ignored.
    pub fn restore<R: Read>(
        &mut self,
        memory: &Memory,
        scope: &Scope,
        open: impl FnOnce() -> Option<R>,
    ) {
        if self.backlog(memory, scope) < FEWEST_SAVED
            || std::mem::replace(&mut self.has_tried_restoring, true)
        {
            return;
        }
        let Some((vocabulary, saved)) = open().and_then(read) else { return };
        (self.vocabulary, self.shards) = (vocabulary, BTreeMap::new());
        for saved in saved {
            let project = saved.project;
            let shard = saved.into_shard(&mut self.vocabulary, memory);
            self.shards.extend(shard.map(|shard| (project, shard)));
        }
    }
}

fn read(mut file: impl Read) -> Option<(Vocabulary, Vec<SavedShard>)> {
    let (vocabulary, shards): (Vocabulary, usize) = blocks::read_value(&mut file)?;
    let read_shard = |_| {
        let mut saved: SavedShard = blocks::read_value(&mut file)?;
        saved.postings.bytes = blocks::read(&mut file)?;
        Some(saved)
    };
    Some((vocabulary, (0..shards).map(read_shard).collect::<Option<_>>()?))
}

impl SavedShard {
    /// `None` when so much has changed that indexing anew is better.
    fn into_shard(self, vocabulary: &mut Vocabulary, memory: &Memory) -> Option<Shard> {
        let members = memory.lists().get(&self.project)?.members();
        let positions: HashMap<u64, usize> =
            self.entries.iter().enumerate().map(|(at, &(wording, _))| (wording, at)).collect();
        let mut shard = Shard::default();
        shard.restored = self.postings;
        shard.restored.entries = vec![None; self.entries.len()];
        let mut lacking: Vec<Slot> = Vec::new();
        for (count, &slot) in (1..).zip(members) {
            let Some(&position) = positions.get(&memory[slot].row.wording()) else {
                lacking.push(slot);
                continue;
            };
            let (_, length) = self.entries[position];
            shard.restored.entries[position] = Some((slot, length));
            (shard.entries, shard.total_length) = (count, shard.total_length + usize::from(length));
        }
        // Those after the last known member are the usual backlog.
        lacking.truncate(lacking.len() - (members.len() - shard.entries));
        if lacking.len() >= 2 * SMALLEST_SEGMENT {
            return None;
        }
        shard.add(vocabulary, memory, &lacking);
        Some(shard)
    }
}
