//! The entries of one answer to the live page, within the size that a host passes on.

use foldhash::HashSet;
use protocol::wire::Relation;

use super::entries::{self, Leads};
use crate::{
    export::page::data,
    memory::{Memory, Slot},
    server::{
        context::RequestContext,
        convert::view::{Extent, Viewer},
    },
};

/// Hosts are reported to swap a result of about 150,000 characters for a file.
const ANSWER_BYTES: usize = 116_000;
const ROW_TEXT_BYTES: usize = 600;
const ROW_LIST_ITEMS: usize = 12;
const MOST_LINKS: usize = 40;
/// More than an answer has room for.
const LARGEST_FAMILY: usize = 400;

pub struct Batch<'a> {
    pub entries: Vec<data::Entry>,
    viewer: Viewer<'a>,
    /// The page names only other machines than this one.
    device: &'a str,
    leads: Leads,
    held: HashSet<Slot>,
    room: usize,
}

impl<'a> Batch<'a> {
    pub fn new(context: &'a RequestContext, memory: &'a Memory) -> Self {
        Self {
            entries: Vec::new(),
            viewer: Viewer::new(memory, &context.scope),
            device: &context.service.device,
            leads: Leads::default(),
            held: HashSet::default(),
            room: ANSWER_BYTES,
        }
    }

    /// Sets room aside for the rest of the answer.
    pub fn reserve(&mut self, bytes: usize) {
        self.room = self.room.saturating_sub(bytes);
    }

    /// Adds an entry with its long texts cut. False once the answer is full.
    pub fn add(&mut self, slot: Slot) -> bool {
        if self.held.contains(&slot) {
            return true;
        }
        if self.room == 0 {
            return false;
        }
        let entry = self.describe(slot, Extent::of_texts(ROW_TEXT_BYTES, ROW_LIST_ITEMS));
        if self.try_push(slot, entry).is_err() {
            if !self.entries.is_empty() {
                self.room = 0;
                return false;
            }
            self.add_cut_to_fit(slot, ROW_TEXT_BYTES);
        }
        true
    }

    /// An entry too large for any answer loses its oldest wordings first, and only then its texts.
    pub fn add_whole(&mut self, slot: Slot) {
        let mut entry = self.describe(slot, Extent::WITHOUT_LINKS);
        while let Err(mut too_large) = self.try_push(slot, entry) {
            if !too_large.shorten_history() {
                return self.add_cut_to_fit(slot, ANSWER_BYTES);
            }
            entry = *too_large;
        }
    }

    pub fn add_leads(&mut self, slots: &[Slot]) {
        for &slot in slots {
            if let Some(lead) = self.leads.of(self.viewer.memory, slot) {
                self.add(lead);
            }
        }
    }

    pub fn add_neighbours(&mut self, slots: &[Slot], is_wanted: fn(Relation) -> bool) {
        let neighbours = |&slot: &Slot| -> Vec<Slot> {
            let links = self.links(slot).0.into_iter();
            links.filter(|&(relation, _)| is_wanted(relation)).map(|(_, other)| other).collect()
        };
        self.add_in_turns(&Vec::from_iter(slots.iter().map(neighbours)));
    }

    /// Up to `most` entries of each one's lineage or tree, the nearest to its lead first.
    pub fn add_families(&mut self, slots: &[Slot], most: u32) {
        let (memory, most) = (self.viewer.memory, LARGEST_FAMILY.min(most as usize));
        let mut starts = HashSet::default();
        for &slot in slots {
            let start = self.leads.of(memory, slot).unwrap_or(slot);
            if starts.insert(start)
                && !self.family(start, most).into_iter().all(|one| self.add(one))
            {
                return;
            }
        }
    }

    /// The first of each list, then the second of each, and so on.
    pub fn add_in_turns(&mut self, lists: &[Vec<Slot>]) {
        for turn in 0..lists.iter().map(Vec::len).max().unwrap_or(0) {
            if !lists.iter().filter_map(|list| list.get(turn)).all(|&slot| self.add(slot)) {
                return;
            }
        }
    }

    /// `start` and up to `most` others, breadth first.
    fn family(&self, start: Slot, most: usize) -> Vec<Slot> {
        let (mut found, mut visited) = (vec![start], HashSet::from_iter([start]));
        let mut next = 0;
        while next < found.len() && found.len() <= most {
            let slot = found[next];
            for (relation, other) in self.links(slot).0 {
                let is_related = entries::is_in_family(self.viewer.memory, slot, relation, other);
                if is_related && visited.insert(other) {
                    found.push(other);
                }
            }
            next += 1;
        }
        found.truncate(most + 1);
        found
    }

    fn add_cut_to_fit(&mut self, slot: Slot, mut text_bytes: usize) {
        while text_bytes > 0 {
            text_bytes /= 2;
            let entry = self.describe(slot, Extent::of_texts(text_bytes, ROW_LIST_ITEMS));
            if self.try_push(slot, entry).is_ok() {
                return;
            }
        }
    }

    /// Gives the entry back if it does not fit.
    fn try_push(&mut self, slot: Slot, entry: data::Entry) -> Result<(), Box<data::Entry>> {
        let Some(left) = self.room.checked_sub(data::json(&entry).len() + 1) else {
            return Err(Box::new(entry));
        };
        self.room = left;
        self.held.insert(slot);
        self.entries.push(entry);
        Ok(())
    }

    fn describe(&mut self, slot: Slot, extent: Extent) -> data::Entry {
        let memory = self.viewer.memory;
        let mut view = self.viewer.entry(slot, extent);
        if view.device == self.device {
            view.device.clear();
        }
        let ((links, total), lead) = (self.links(slot), self.leads.of(memory, slot));
        data::Entry::new(view, entries::placement(memory, slot, &links, total, lead))
    }

    /// The links that the page is told of, and how many there are in all.
    fn links(&self, slot: Slot) -> (Vec<(Relation, Slot)>, usize) {
        let mut links = self.viewer.links(slot);
        let total = links.len();
        if total > MOST_LINKS {
            // A tree is drawn by its thoughts' parents, so that link is spared too.
            links.sort_by_key(|&(how, _)| (how != Relation::Follows, !entries::is_evidence(how)));
            links.truncate(MOST_LINKS);
        }
        (links, total)
    }
}
