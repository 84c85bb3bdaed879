//! What the page asks for and does, in a client's frame or as `broker view`.
//!
//! The page names a project by a key: its short id, `""` for the unfiled entries, or `"*"` for all.

use serde::{Deserialize, Serialize};

use super::{Body, EntryView, Kind, Mention, Status};
use crate::EntryId;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum PageCall {
    /// The live page's HTML, which holds no entries.
    Html,
    /// The data of the static page: of the project that the caller names, or else of all.
    Snapshot,
    /// Where the live page should open, and what a model is told in its place.
    Open { id: Option<String> },
    /// A value that changes when anything is stored.
    Version,
    /// Without a key, it reads the caller's own project.
    Read { project: Option<String>, query: PageQuery },
    /// A resolution, a forgetting or an amendment. `movement` goes with the last.
    Act { id: EntryId, body: Box<Body>, movement: Option<Movement> },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Movement {
    /// To the project with this key.
    To(String),
    /// Back to where the act with this id found it.
    Undo(EntryId),
}

/// `around` asks for that many entries of each lineage or tree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum PageQuery {
    Outline,
    List(PageList),
    Entry { id: String, around: u32 },
    Patterns,
}

/// Filters combine with AND.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageList {
    /// Empty for every kind.
    pub kinds: Vec<Kind>,
    pub status: Option<Status>,
    pub client: Option<String>,
    pub topic: Option<String>,
    pub query: Option<String>,
    pub set: Option<PageSet>,
    pub cursor: Option<String>,
    pub limit: u32,
    pub around: u32,
}

words! {
    pub enum PageSet {
        /// Decisions that need review.
        Review = "review",
        /// Pinned, and in force.
        Pinned = "pinned",
        /// Those that can be restored.
        Forgotten = "forgotten",
    }
}

/// JSON or HTML for the page, which the client passes on unread.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Document(pub String);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opening {
    /// The key of the project to open at.
    pub project: String,
    pub entry: Option<EntryId>,
    /// The first of them, as with the questions.
    pub needs_review: Vec<EntryView>,
    pub open_questions: Vec<Mention>,
    pub under_review: u32,
    pub in_force: Vec<(Kind, u32)>,
}
