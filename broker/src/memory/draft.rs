//! The entries that one call will store together, or not at all.

use std::sync::Arc;

use protocol::{EntryId, ProjectId, Time};

use super::{
    Memory, Slot,
    catalog::Placement,
    entry::{Author, Entry, Kind, Rel},
};

/// Keeps one filing's line short enough to read and to sync.
const MOST_IDS_IN_A_FILING: usize = 1000;

pub struct Draft {
    pub entries: Vec<Entry>,
    /// What the caller should know besides, each a sentence.
    pub notes: Vec<String>,
    /// The time that the next entry gets.
    pub time: Time,
    author: Arc<Author>,
}

impl Draft {
    pub fn new(author: Author, time: Time) -> Self {
        Self { entries: Vec::new(), notes: Vec::new(), time, author: Arc::new(author) }
    }

    /// A blank entry, later than the one before.
    pub fn entry(&mut self, id: EntryId, kind: Kind) -> Entry {
        let mut entry = Entry::new(id, kind, self.time);
        self.stamp(&mut entry);
        entry
    }

    /// Gives `entry` its author and its time.
    pub fn stamp(&mut self, entry: &mut Entry) {
        (entry.author, entry.time) = (self.author.clone(), self.time);
        self.time = self.time.next();
    }

    /// Moves entries into `project`. The filings' ids follow from `cause`, so a retry adds none.
    pub fn file(&mut self, memory: &Memory, cause: EntryId, project: ProjectId, slots: &[Slot]) {
        self.add_filings(memory, cause, Some(project), slots, Some(false));
    }

    /// As [`Self::file`], to take entries out of any project.
    pub fn unfile(&mut self, memory: &Memory, cause: EntryId, slots: &[Slot]) {
        self.add_filings(memory, cause, None, slots, Some(false));
    }

    /// Puts entries back as they were, so that what waited for a confirmation waits again.
    pub fn put_back(&mut self, memory: &Memory, cause: EntryId, placements: &[Placement]) {
        // A move names the entry after its companions, and a retry looks for the first filing.
        for (part, placement) in placements.iter().rev().enumerate() {
            let cause = if part == 0 { cause } else { Self::filing_id(cause, part) };
            let slots = Vec::from_iter(memory.slot(placement.entry));
            self.add_filings(
                memory,
                cause,
                placement.project,
                &slots,
                Some(placement.is_automatic),
            );
        }
    }

    /// The id of one of the filings that `cause` makes, counted from 0.
    pub fn filing_id(cause: EntryId, part: usize) -> EntryId {
        EntryId::derive(&["filing", &cause.to_string(), &part.to_string()])
    }

    /// As [`Self::file`], when nobody asked for it. The entries are kept from a team until a
    /// person confirms them.
    pub fn claim(&mut self, memory: &Memory, cause: EntryId, project: ProjectId, slots: &[Slot]) {
        self.add_filings(memory, cause, Some(project), slots, Some(true));
    }

    /// As [`Self::claim`], for an entry that is being written now.
    pub fn claim_new(&mut self, entry: EntryId, project: ProjectId) {
        let mut filing = self.entry(EntryId::derive(&["claim", &entry.to_string()]), Kind::Filing);
        (filing.project, filing.automatic) = (Some(project), Some(true));
        filing.links = [Rel::Files.to(entry)].into_iter().collect();
        self.entries.push(filing);
    }

    fn add_filings(
        &mut self,
        memory: &Memory,
        cause: EntryId,
        project: Option<ProjectId>,
        slots: &[Slot],
        automatic: Option<bool>,
    ) {
        for (part, slots) in slots.chunks(MOST_IDS_IN_A_FILING).enumerate() {
            let mut filing = self.entry(Self::filing_id(cause, part), Kind::Filing);
            // The latest filing wins, so this one must follow those from a clock that ran ahead.
            let earlier = slots.iter().filter_map(|&slot| memory[slot].row.filed);
            filing.time = earlier.map(Time::next).fold(filing.time, Time::max);
            (filing.project, filing.automatic) = (project, automatic);
            filing.links = slots.iter().map(|&slot| Rel::Files.to(memory[slot].id)).collect();
            self.entries.push(filing);
        }
    }
}
