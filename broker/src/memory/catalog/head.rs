//! What the catalog and a memory's lists need to know of an entry without reading it. A head holds
//! no wording: its only text is the entry's paths, its branch and the id that it was imported with.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use protocol::{EntryId, ProjectId, Time};
use serde::{Deserialize, Serialize};

use crate::memory::{
    TopicKey,
    entry::{Author, Entry, Kind, Link, Pin, Rel},
    team,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Head {
    /// It must come first, because `Rows::key` reads no further.
    pub id: EntryId,
    pub kind: Kind,
    pub time: Time,
    /// Where it was written.
    pub project: Option<ProjectId>,
    pub topic: Option<TopicKey>,
    pub links: Box<[Link]>,
    pub files: Box<[String]>,
    /// The git branch that it was written on, or nothing.
    pub branch: Box<str>,
    /// A hash of its branch, commit and device, or zero when it has no branch.
    pub whereabouts: u64,
    pub alias: Option<Box<str>>,
    /// The teammate's entry that it wraps.
    pub copy: Option<Box<CopyHead>>,
    pub purged: bool,
    pub pin: Option<Pin>,
    pub is_provocation: bool,
    pub is_automatic_filing: bool,
    pub is_imported: bool,
    pub is_private: bool,
    pub is_transcript: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CopyHead {
    pub revision: u64,
    pub head: Head,
}

impl Head {
    pub fn of(entry: &Entry) -> Self {
        let copy = team::unwrap(entry)
            .map(|copy| CopyHead { revision: copy.revision, head: Self::of(&copy.entry) });
        let Author { branch, commit, device, .. } = &*entry.author;
        // Zero packs smallest.
        let whereabouts = if branch.is_empty() {
            0
        } else {
            FixedState::default().hash_one((branch, commit, device))
        };
        Self {
            id: entry.id,
            kind: entry.kind,
            time: entry.time,
            project: entry.project,
            topic: entry.topic.as_deref().map(TopicKey::of),
            links: entry.links.as_slice().into(),
            files: entry.files.as_slice().into(),
            branch: branch.as_str().into(),
            whereabouts,
            alias: entry.alias.as_deref().map(Box::from),
            copy: copy.map(Box::new),
            purged: entry.purged,
            pin: entry.pin,
            is_provocation: entry.is_provocation(),
            is_automatic_filing: entry.is_automatic_filing(),
            is_imported: entry.is_imported(),
            is_private: entry.private,
            is_transcript: entry.transcript > 0,
        }
    }

    pub fn linked(&self, rel: Rel) -> impl Iterator<Item = EntryId> + '_ {
        self.links.iter().filter(move |link| link.rel == rel).map(|link| link.to)
    }

    /// Whether it is neither bookkeeping nor a tombstone.
    pub fn is_shown(&self) -> bool {
        self.kind.is_shown() && !self.purged
    }

    pub fn order(&self) -> (Time, EntryId) {
        (self.time, self.id)
    }
}
