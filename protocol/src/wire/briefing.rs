//! What a conversation is told at its start, and unasked afterwards.

use serde::{Deserialize, Serialize};

use super::{EntryView, Kind, Mention, Pattern};
use crate::{EntryId, Time};

/// More than will fit, most important first. The reader shows what it has room for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Briefing {
    pub focus: Option<EntryView>,
    /// The caller's own focus, when that is another.
    pub own_focus: Option<EntryView>,
    /// The person's own rules first. In `current`, they are in no other list.
    pub pinned: Vec<EntryView>,
    pub entries: Vec<EntryView>,
    /// Unfiled entries that do not bear on the project. They rank below `entries`.
    pub peripheral: Vec<EntryView>,
    pub index: Index,
    /// The most that `current`, or a hook's briefing, may take.
    pub bytes: u32,
    pub patterns: Vec<Pattern>,
    /// How many of each kind there are to show, from this page on.
    pub totals: Vec<(Kind, u32)>,
    /// How many of the decisions need review.
    pub under_review: u32,
    /// On the first page of `all`: earlier foci to show out of turn, newest first.
    pub earlier_foci: Vec<EntryView>,
    /// The decisions of abandoned branches. They are in no other list or count.
    pub abandoned: Vec<EntryView>,
    /// Present when they were asked for.
    pub changes: Option<Changes>,
    pub invitation: Option<Invitation>,
    pub nudge: Option<Nudge>,
}

/// The decisions in force. A reader skips those that it shows in full.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Index {
    /// Most important first.
    pub lines: Vec<IndexLine>,
    /// The topics that have most decisions beyond `lines`, and how many each has.
    pub topics_beyond: Vec<(String, u32)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IndexLine {
    pub id: EntryId,
    pub headline: String,
    /// The options that it turned down, without the reasons.
    pub rejected: Vec<String>,
    pub topic: Option<String>,
    /// Absent when unfiled.
    pub project: Option<String>,
    pub is_under_review: bool,
    /// Who made it, when that is a teammate.
    pub person: Option<String>,
    /// The branch that it was made on, when that is not merged.
    pub branch: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Changes {
    /// Newest first.
    pub latest: Vec<Change>,
    pub total: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub event: ChangeEvent,
    pub subject: Mention,
    /// The entry that did it, when that is another.
    pub by: Option<Mention>,
    pub time: Time,
}

words! {
    pub enum ChangeEvent {
        Decided = "decided",
        Superseded = "superseded",
        Retired = "retired",
        Challenged = "challenged",
        Reaffirmed = "reaffirmed",
        Answered = "answered",
    }
}

/// What a hook tells a conversation that has had its briefing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reminder {
    /// What others wrote, the weightiest first.
    pub news: Vec<EntryView>,
    /// What bears on the prompt or the file.
    pub relevant: Vec<EntryView>,
    pub left_out: u32,
    pub nudge: Option<Nudge>,
}

/// Why the model is asked to record.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Nudge {
    /// The prompt sounds like a decision.
    Settled,
    /// It commits, and has recorded nothing.
    Committed,
    /// The turn of such a prompt ends with nothing recorded.
    Unrecorded,
    Compacted,
}

/// An offer to fill an empty project from what its repository holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Invitation {
    /// Files and folders that may hold decisions.
    pub sources: Vec<String>,
}
