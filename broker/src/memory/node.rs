//! An entry with its derived state.

use std::{cmp::Ordering, fmt, hash::BuildHasher, num::NonZeroU64, sync::Arc};

use protocol::{EntryId, Time};
use serde::{Deserialize, Serialize};

use super::{
    catalog::Row,
    corrections::History,
    entry::{Entry, Kind, Link, Pin, Rel},
    fold,
    projects::{ProjectKey, Projects},
};

/// A node's position in one memory. It holds for as long as that memory's epoch stays the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub u32);

/// What sorting and filtering go by is repeated here, so that they read only nodes.
#[derive(Clone)]
pub struct Node {
    pub row: Arc<Row>,
    pub id: EntryId,
    pub arrival: u64,
    pub time: Time,
    pub kind: Kind,
    pub topic: Option<TopicKey>,
    pub status: Status,
    /// The project that it is in now, after filings and merges.
    pub project: ProjectKey,
    pub forgotten: bool,
    /// Whether it is a teammate's.
    pub is_copy: bool,
    pub purged: bool,
    is_answer: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Standing,
    Challenged,
    Superseded,
    Retired,
    Open,
    Resolved,
}

/// Stands for a topic in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TopicKey(NonZeroU64);

impl Node {
    /// It is standing until its links are looked at.
    pub fn new(row: Arc<Row>, projects: &Projects) -> Self {
        Self {
            id: row.head.id,
            arrival: row.arrival,
            time: row.head.time,
            kind: row.head.kind,
            topic: row.head.topic,
            status: Status::Standing,
            project: row.project.map(|project| projects.root(project)),
            forgotten: row.forgotten,
            is_copy: row.is_copy,
            purged: row.head.purged,
            is_answer: row.is_answer,
            row,
        }
    }

    /// As it reads now. In a large project it may still be on disk, so a walk over many nodes goes
    /// by their other methods, or calls [`Memory::load`](super::Memory::load) first.
    pub fn entry(&self) -> &Arc<Entry> {
        self.row.entry()
    }

    /// Absent unless it was amended, answered or forgotten.
    pub fn history(&self) -> Option<&History> {
        self.row.history.as_deref()
    }

    pub fn links(&self) -> &[Link] {
        &self.row.head.links
    }

    /// The entries that this one points to with `rel`.
    pub fn linked(&self, rel: Rel) -> impl Iterator<Item = EntryId> + '_ {
        self.row.head.linked(rel)
    }

    /// Its paths as they are stored.
    pub fn files(&self) -> &[String] {
        &self.row.head.files
    }

    pub fn pin(&self) -> Option<Pin> {
        self.row.head.pin
    }

    pub fn is_private(&self) -> bool {
        self.row.head.is_private
    }

    #[inline]
    pub fn is_visible(&self) -> bool {
        !self.forgotten && !self.purged
    }

    /// Whether it is visible and still counts.
    pub fn in_force(&self) -> bool {
        self.is_visible() && self.status.in_force()
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.kind == kind
    }

    /// Thoughts and reflections are no facts, and are never told unasked.
    pub fn is_speculative(&self) -> bool {
        matches!(self.kind, Kind::Thought | Kind::Reflection)
    }

    /// The question that a thought answers, once its own text is the idea.
    pub fn provocation(&self) -> Option<&str> {
        let history = self.history().filter(|history| history.answer.is_some())?;
        Some(&history.original.text)
    }

    /// Whether it is a provocation that holds no idea yet.
    pub fn is_unanswered(&self) -> bool {
        self.is(Kind::Thought) && self.row.head.is_provocation && self.provocation().is_none()
    }

    /// Whether it only leads to an idea: a bare provocation, or the answer that a thought repeats.
    pub fn is_scaffolding(&self) -> bool {
        self.is_answer || self.is_unanswered()
    }

    /// When one of its links was made: as it was written, or by an amendment.
    pub fn linked_at(&self, link: Link) -> Time {
        let mut amendments = self.history().into_iter().flat_map(|history| &history.amendments);
        let added = Rel::AddsSupersedes.to(link.to);
        let adding = amendments.rfind(|amendment| amendment.links.contains(&added));
        adding.map_or(self.time, |amendment| amendment.time)
    }

    /// Lists go by time, then id.
    pub fn order(&self) -> (Time, EntryId) {
        (self.time, self.id)
    }

    /// By [`Self::order`].
    #[inline]
    pub fn compare(&self, other: &Self) -> Ordering {
        self.order().cmp(&other.order())
    }
}

impl Status {
    /// Whether the entry still counts: it stands, perhaps under review, or is open.
    pub fn in_force(self) -> bool {
        matches!(self, Self::Standing | Self::Challenged | Self::Open)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl TopicKey {
    pub fn of(topic: &str) -> Self {
        Self(NonZeroU64::MIN | foldhash::quality::FixedState::default().hash_one(fold(topic)))
    }
}
