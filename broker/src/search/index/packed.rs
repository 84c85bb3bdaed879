//! A shard's postings in the form in which they are saved. A term's list is unpacked when it is
//! first needed, so restoring an index costs little more than reading its bytes.

use std::{borrow::Cow, cell::OnceCell, ops::Range};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::{
    memory::Slot,
    search::{segment::Posting, vocabulary::Term},
};

/// A posting names its entry by a position in the shard's members, as a step from the one before.
type PackedPosting = (i32, u16);

#[derive(Default, Serialize, Deserialize)]
pub struct PackedPostings {
    lists: HashMap<Term, List>,
    /// Saved apart, because serde would copy them one by one.
    #[serde(skip)]
    pub bytes: Vec<u8>,
    /// By position, each entry's slot in this memory and its length. It is absent when the entry
    /// has left the shard or reads differently now.
    #[serde(skip)]
    pub entries: Vec<Option<(Slot, u16)>>,
}

#[derive(Serialize, Deserialize)]
struct List {
    bytes: Range<usize>,
    #[serde(skip)]
    postings: OnceCell<Vec<Posting>>,
}

impl PackedPostings {
    /// `postings` gives each entry's position, and how often it holds the term.
    pub fn push(&mut self, term: Term, postings: impl Iterator<Item = (u32, u16)>) {
        let mut previous = 0;
        let step = |(position, count): (u32, u16)| {
            (position as i32 - std::mem::replace(&mut previous, position as i32), count)
        };
        let (postings, start): (Vec<PackedPosting>, _) =
            (postings.map(step).collect(), self.bytes.len());
        bincode::encode_into_std_write(postings, &mut self.bytes, bincode::config::standard())
            .expect("postings are plain numbers");
        self.lists.insert(term, List { bytes: start..self.bytes.len(), postings: OnceCell::new() });
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.lists.keys().copied()
    }

    pub fn has(&self, term: Term) -> bool {
        self.lists.contains_key(&term)
    }

    pub fn get(&self, term: Term) -> &[Posting] {
        self.lists.get(&term).map_or(&[], |list| list.postings.get_or_init(|| self.unpack(list)))
    }

    pub fn get_mut(&mut self, term: Term) -> Option<&mut Vec<Posting>> {
        self.get(term);
        self.lists.get_mut(&term)?.postings.get_mut()
    }

    /// As [`Self::get`], for a walk over all terms, which must not fill the memory.
    pub fn glance(&self, term: Term) -> Cow<'_, [Posting]> {
        let Some(list) = self.lists.get(&term) else { return Cow::default() };
        list.postings.get().map_or_else(|| self.unpack(list).into(), Cow::from)
    }

    fn unpack(&self, list: &List) -> Vec<Posting> {
        let bytes = &self.bytes[list.bytes.clone()];
        let (packed, _): (Vec<PackedPosting>, _) =
            bincode::decode_from_slice(bytes, bincode::config::standard())
                .expect("this program packed it");
        let mut position = 0;
        let unpack = |(step, count)| {
            position += step;
            let (slot, length) = self.entries[position as usize]?;
            Some(Posting { slot, count, length })
        };
        packed.into_iter().filter_map(unpack).collect()
    }
}
