//! Sharing one project with a team.

use serde::{Deserialize, Serialize};

use super::{Kind, Mention, SyncReport, Synced};
use crate::EntryId;

/// Each is about the caller's project. The ids make a repeat harmless.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Share {
    /// Looks at the remote, and changes nothing there or here.
    Preview(Joining),
    /// Shares the project, or joins its team, and runs the first round.
    Start {
        id: EntryId,
        joining: Joining,
    },
    Stop {
        id: EntryId,
    },
    /// Lists the entries that were filed automatically, and wait for a person to confirm them.
    Unconfirmed,
    /// Lets these entries go to the team.
    Confirm {
        id: EntryId,
        entries: Vec<EntryId>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Joining {
    pub remote: String,
    /// The project's name on the remote, when a person has chosen it.
    pub name: Option<String>,
    /// Git's `user.name`.
    pub person: Option<String>,
    /// Absent in a shallow clone, and before the first commit.
    pub root_commit: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SharePreview {
    /// Without credentials.
    pub remote: String,
    pub branch: String,
    /// Whether somebody has shared the project there already.
    pub is_join: bool,
    /// The remote that the project is shared through now, if that is another.
    pub replaces: Option<String>,
    /// The other projects that the remote holds.
    pub neighbours: Vec<String>,
    /// The user's own entries that the team gets, newest first.
    pub shared: Vec<Mention>,
    /// How many of the project's entries of each kind stay behind.
    pub kept: Vec<(Kind, u32)>,
    /// How many of those wait for a person to confirm them.
    pub unconfirmed: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TeamReport {
    pub project: String,
    pub branch: String,
    pub sync: SyncReport,
    /// What the last round moved.
    pub last_round: Synced,
    /// Whether the remote can be read and refuses pushes.
    pub is_read_only: bool,
    /// Whether the branch's history holds withdrawn text, because it refuses force pushes.
    pub keeps_history: bool,
}
