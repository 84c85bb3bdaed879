//! Why a call cannot be served. Each message names the cause and the remedy, and nothing was stored.

use std::fmt;

use protocol::EntryId;

use super::{Status, entry::Kind};

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("The text is blank. Say what should be remembered.")]
    BlankText,
    #[error("`topic` is blank. Say what the work is about.")]
    BlankTopic,
    #[error(
        "An entry holds at most {} KiB ({most} bytes) of text, and this has {bytes} bytes. Shorten \
         it, or split it into several entries.",
        most / 1024
    )]
    TooLong { bytes: usize, most: usize },
    #[error(
        "`cursor` is not one that this tool gave. Pass `nextCursor` as it came, or leave it out to \
         start again."
    )]
    BadCursor,

    #[error("{problem}. {}", suggest(candidates))]
    BadId { problem: IdProblem, candidates: String },
    #[error("`{field}`: {typed} fits {count} entries: {candidates}. Give the whole id.")]
    AmbiguousId { field: &'static str, typed: String, count: usize, candidates: String },
    #[error("{0}. Resolve what stands now, or log a new decision.")]
    AlreadyEnded(Ended),
    #[error(
        "{} is a finding, which stands until it is withdrawn: set `retire` for that. To keep a \
         decision in spite of it, resolve the decision. {}",
        id.short(),
        name_challenged(challenged)
    )]
    FindingNotResolvable { id: EntryId, challenged: Vec<EntryId> },

    #[error("No project has the key {0:?}. Choose another from the page's menu.")]
    UnknownProjectKey(String),
    #[error("the project {0:?} has no entries; `broker project list` shows those that do")]
    EmptyProject(String),

    #[error("No id was given. Name the entry to resolve.")]
    NothingToResolve,
    #[error("Nothing was given to change. Give the fields that should read otherwise.")]
    NothingToAmend,
    #[error("A {kind} has no `{field}`. Leave that out.")]
    NoSuchField { kind: Kind, field: String },
    #[error("{} was purged, which destroyed its text for good. Log it anew.", .0.short())]
    Purged(EntryId),
    #[error(
        "{new} cannot supersede {old}, which is the same entry or already supersedes it. To turn \
         the link around, first amend the `supersedes` of {old}.",
        new = new.short(),
        old = old.short()
    )]
    Cycle { new: EntryId, old: EntryId },
    #[error(
        "{} is a teammate's, so it cannot be moved, made private or pinned everywhere. Log it \
         as your own for that.",
        .0.short()
    )]
    TeammatesEntry(EntryId),
    #[error("An entry cannot be moved to `*`. Name one project.")]
    MoveToAllProjects,

    #[error("`project` cannot be `*` in a write. Name one project, or leave it out.")]
    WriteToAllProjects,
    #[error("No project is given. Run this in a project's directory, or name one with --project.")]
    NoProject,
    #[error("No project is called {0:?}. `broker project list` shows them all.")]
    UnknownProject(String),
    #[error(
        "`project` {name:?} fits {count} projects: {candidates}. Give the path or the id of the \
         one that you mean."
    )]
    AmbiguousProject { name: String, count: usize, candidates: String },
    #[error("A project's name has 1 to {most} bytes. Give another.")]
    UnusableProjectName { most: usize },
    #[error("Name one project to merge.")]
    MergeOfAllProjects,
    #[error("Name one project to split off.")]
    SplitOfAllProjects,
    #[error(
        "No merge or join brought {0:?} in, so there is none to undo. `broker project file` moves \
         single topics or entries."
    )]
    NothingToSplit(String),
    #[error(
        "Both projects are shared, and their teams would get each other's entries. End one \
         sharing first, with `broker share --stop`."
    )]
    MergeOfSharedProjects,
    #[error("{0} is not shared. `broker share --remote URL` shares it.")]
    NotShared(String),
    #[error("Both are the project {0}. Name another.")]
    MergeWithItself(String),
    #[error("No topic is called {topic:?}. {as_id}")]
    UnknownTopic { topic: String, as_id: Box<Refusal> },
    #[error(
        "The topic {topic:?} is in several projects: {}. File its entries by id.",
        projects.join(", ")
    )]
    AmbiguousTopic { topic: String, projects: Vec<String> },
}

/// What is wrong with the id that was `typed` for the argument `field`.
#[derive(Debug, thiserror::Error)]
pub enum IdProblem {
    #[error("`{field}`: no entry has the id {typed:?}")]
    Unknown { field: &'static str, typed: String },
    #[error("`{field}`: the entry {typed} was forgotten or purged")]
    Hidden { field: &'static str, typed: String },
    #[error("`{field}` takes a {}, and {typed} is a {found}", either(wanted))]
    WrongKind { field: &'static str, typed: String, wanted: Vec<Kind>, found: Kind },
}

/// A decision or finding that is no longer in force.
#[derive(Debug)]
pub struct Ended {
    pub id: EntryId,
    pub status: Status,
    pub successor: Option<EntryId>,
}

impl fmt::Display for Ended {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} was already {}", self.id.short(), self.status)?;
        self.successor.map_or(Ok(()), |id| write!(formatter, " by {}", id.short()))
    }
}

/// Ids as a message lists them.
pub fn list_ids(ids: &[EntryId]) -> String {
    ids.iter().map(|id| id.short()).collect::<Vec<_>>().join(", ")
}

fn suggest(candidates: &str) -> String {
    if candidates.is_empty() {
        "There is no such entry here yet.".into()
    } else {
        format!("The newest candidates: {candidates}. Or search for it.")
    }
}

fn name_challenged(ids: &[EntryId]) -> String {
    if ids.is_empty() { String::new() } else { format!("It challenges {}.", list_ids(ids)) }
}

fn either(kinds: &[Kind]) -> String {
    kinds.iter().map(Kind::to_string).collect::<Vec<_>>().join(" or ")
}
