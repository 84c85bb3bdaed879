//! The stored form of an entry: format 1, described in `docs/formats.md`.
//!
//! Imported entries must get the same bytes from every release, so existing fields keep their
//! names, order and defaults. A new field is optional and left out when empty.

mod text;

use std::{fmt, sync::Arc};

use protocol::{EntryId, ProjectId, TERMINAL_CLIENT, Time};
use serde::{Deserialize, Serialize};
pub use text::Role;

pub const FORMAT: u32 = 1;
/// The client that an entry names as its author when it was imported from a decision record.
pub const DECISION_RECORD_AUTHOR: &str = "decision record";
/// The client that bookkeeping names as its author when an import wrote it to follow a file.
pub const IMPORT_AUTHOR: &str = "import";

/// One immutable fact. Everything that the memory shows is derived from a set of these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub v: u32,
    pub id: EntryId,
    pub kind: Kind,
    pub time: Time,
    /// Where it was written. A filing can move it, and a merge can join that project to another.
    #[serde(default, skip_serializing_if = "is_default")]
    pub project: Option<ProjectId>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub topic: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub author: Arc<Author>,
    /// The decision, finding, question, summary, thought, reflection or resolution itself.
    /// A focus repeats its topic here, and a project or naming holds the project's name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: String,
    /// A decision's reasoning, a finding's code context, a focus's context, a thought's problem
    /// or a reflection's question.
    #[serde(default, skip_serializing_if = "is_default")]
    pub detail: String,
    /// The options that a decision turned down.
    #[serde(default, skip_serializing_if = "is_default")]
    pub alternatives: Vec<String>,
    /// Paths relative to the worktree's root, with forward slashes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub links: Vec<Link>,
    /// The client that a handoff is meant for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub to: Option<String>,
    /// The id that another program gave this entry, which keeps resolving.
    #[serde(default, skip_serializing_if = "is_default")]
    pub alias: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub thought: Option<Box<Thought>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reflection: Option<Box<Reflection>>,
    /// Where a project was seen. A project without one was created by name alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub place: Option<Box<Location>>,
    /// The second project of a merge, an adoption or a split.
    #[serde(default, skip_serializing_if = "is_default")]
    pub other: Option<ProjectId>,
    /// Words that are not in the text, and that someone might look for it by.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cues: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pin: Option<Pin>,
    /// The file that it was imported from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Option<Box<Source>>,
    /// Whether it is to be kept from a team.
    #[serde(default, skip_serializing_if = "is_default")]
    pub private: bool,
    /// The fields that an amendment replaces. Its own hold the new values, and an empty one clears.
    #[serde(default, skip_serializing_if = "is_default")]
    pub changes: Vec<Field>,
    /// Whether a filing was made without being asked for. Earlier releases did not say.
    #[serde(default, skip_serializing_if = "is_default")]
    pub automatic: Option<bool>,
    /// The teammate's entry that this one wraps.
    #[serde(default, skip_serializing_if = "is_default")]
    pub copy: Option<Box<TeamCopy>>,
    /// Whether a teammate corrected it before it was sent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub amended: bool,
    /// Above 0 when it was read back from our Markdown export, which writes this key itself.
    #[serde(default, skip_serializing)]
    pub transcript: u8,
    /// Marks a tombstone: what remains of an entry whose text was destroyed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub purged: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Focus,
    Decision,
    Finding,
    Question,
    Handoff,
    Thought,
    Reflection,
    Resolution,
    /// Hides the entries that it `forgets`.
    Forgetting,
    /// Moves the entries that it `files` into its project.
    Filing,
    /// Introduces a project, or a further place where it was seen.
    Project,
    Naming,
    /// Joins its project and `other`.
    Merge,
    /// Joins its project and `other`, a project created by name, unless an earlier adoption did.
    Adoption,
    /// Voids the joins that it `undoes`, and keeps its project and `other` from joining by themselves.
    Split,
    /// Corrects the entry that it `amends`, or restores it.
    Amendment,
    /// Says that its project is shared with a team, or ends the sharings that it `undoes`.
    Sharing,
    /// Holds one version of a teammate's entry, which it `copies`.
    TeamCopy,
    /// From a later release: kept and synced, never shown.
    #[serde(other)]
    Unknown,
}

/// Which briefings a decision is always in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pin {
    /// Those of every project.
    Everywhere,
    /// Those of its own. A pin from a later release counts as this.
    #[serde(other)]
    Project,
}

/// A field that an amendment can replace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Text,
    Detail,
    Alternatives,
    Files,
    Topic,
    Cues,
    Pin,
    Source,
    Private,
    /// The new value is the `date` of the amendment's source.
    Time,
    /// From a later release: it has no effect here.
    #[serde(other)]
    Unknown,
}

/// Who wrote an entry. These are labels, and prove nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Author {
    /// What results show as `source` or `tool`: `desktop`, `code` or any other client's name.
    #[serde(skip_serializing_if = "is_default")]
    pub client: String,
    #[serde(skip_serializing_if = "is_default")]
    pub conversation: String,
    #[serde(skip_serializing_if = "is_default")]
    pub device: String,
    #[serde(skip_serializing_if = "is_default")]
    pub branch: String,
    /// The commit that the worktree stood at.
    #[serde(skip_serializing_if = "is_default")]
    pub commit: String,
    /// Tells the clones of one remote apart, in case they become repositories of their own.
    #[serde(skip_serializing_if = "is_default")]
    pub checkout: String,
    /// The writer's worktree and home directory, when the text names them. Another machine could
    /// not know to take them out of what it sends to a team.
    #[serde(skip_serializing_if = "is_default")]
    pub worktree: String,
    #[serde(skip_serializing_if = "is_default")]
    pub home: String,
    /// Git's `user.name`. Only what a team gets has it, so it marks a teammate's entry.
    #[serde(skip_serializing_if = "is_default")]
    pub person: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub rel: Rel,
    pub to: EntryId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rel {
    /// From a decision or finding to the one that it replaces.
    Supersedes,
    /// From a finding to the decision that it puts under review.
    Challenges,
    /// From a decision or finding to a question, or to a reflection that it concludes.
    Answers,
    /// From a focus to an earlier focus.
    Ends,
    /// From a handoff to each of its questions, in order.
    Raises,
    /// From a resolution to what it answers, closes, reaffirms or concludes.
    Resolves,
    /// From a resolution to the decision or finding that it withdraws.
    Retires,
    /// From a reaffirming resolution to each challenge or rival that it has weighed.
    Weighs,
    /// From a thought to its parent.
    Follows,
    /// From a thought or reflection to an entry that it is about, and from a decision or question
    /// to the thought or reflection that it came from. It changes no status.
    Cites,
    Forgets,
    Files,
    /// From a split to a merge or an adoption, from an amendment to a forgetting, and from one
    /// sharing to another.
    Undoes,
    /// From a reaffirming resolution to a decision that is to stand although its branch was abandoned.
    KeepsAbandoned,
    /// From a reaffirming resolution to a decision that is to stand although its files are gone.
    KeepsWithoutFiles,
    Amends,
    /// From an amendment to an entry that the amended one supersedes from now on.
    AddsSupersedes,
    /// From an amendment to an entry that the amended one no longer supersedes.
    DropsSupersedes,
    /// From an import's amendment to the id that follows from the record's words. A tombstone keeps
    /// it, so that a purged wording is not imported again.
    Reads,
    Copies,
    /// From a later release: it has no effect here.
    #[serde(other)]
    Unknown,
}

/// Its closed sets are stored as words, so that one from a later release is still shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Thought {
    /// `caller`, `model`, `technique` or `imported`.
    pub origin: String,
    pub rebellion: bool,
    pub challenges_assumption: bool,
    /// Absent on the main branch.
    #[serde(skip_serializing_if = "is_default")]
    pub branch: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub direction: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub technique: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub assumption: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reflection {
    /// `sampling`, `command` or `self`. With `self` no model has answered yet, and the text is
    /// the question.
    pub source: String,
    #[serde(skip_serializing_if = "is_default")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub truncated: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub context: String,
}

/// One version of an entry, as a team's remote gave it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TeamCopy {
    /// The branch that it came from, for whoever reads the journal.
    pub team: String,
    pub revision: u64,
    /// A tombstone when it was withdrawn.
    pub entry: Arc<Entry>,
}

/// One version of a record in a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    /// From the repository's root, with forward slashes. Outside any it is absolute, or from `~`.
    pub path: String,
    /// What tells the record from the file's others. Absent when the file is one record.
    #[serde(skip_serializing_if = "is_default")]
    pub anchor: Option<String>,
    /// The repository's remote and its first commit, as far as they are known. A project may hold
    /// several repositories, and each has its own `AGENTS.md`.
    #[serde(skip_serializing_if = "is_default")]
    pub repository: Vec<String>,
    /// A digest of what the record said.
    #[serde(skip_serializing_if = "is_default")]
    pub version: Option<EntryId>,
    /// When the file was committed as it was read. Absent if it was not.
    #[serde(skip_serializing_if = "is_default")]
    pub committed: Option<Time>,
    /// The record's own date, or else the day on which git first saw it.
    #[serde(skip_serializing_if = "is_default")]
    pub date: Option<Time>,
}

/// A directory or a checkout, as one machine saw it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Location {
    pub path: String,
    /// Normalised, as in `github.com/owner/name`.
    #[serde(skip_serializing_if = "is_default")]
    pub remote: Option<String>,
    /// Tells this checkout from a later one at the same path. Absent for a plain directory.
    #[serde(skip_serializing_if = "is_default")]
    pub stamp: Option<String>,
    /// The oldest commit in the checkout's reflog, which survives a restore from a backup.
    #[serde(skip_serializing_if = "is_default")]
    pub first_commit: Option<String>,
    /// Where `remote` leads after `url.insteadOf` and ssh's aliases, if that is elsewhere.
    #[serde(skip_serializing_if = "is_default")]
    pub resolved_remote: Option<String>,
}

impl Entry {
    /// An entry with nothing in it, to fill with struct update syntax.
    pub fn new(id: EntryId, kind: Kind, time: Time) -> Self {
        Self {
            v: FORMAT,
            id,
            kind,
            time,
            project: None,
            topic: None,
            author: Arc::default(),
            text: String::new(),
            detail: String::new(),
            alternatives: Vec::new(),
            files: Vec::new(),
            links: Vec::new(),
            to: None,
            alias: None,
            thought: None,
            reflection: None,
            place: None,
            other: None,
            cues: Vec::new(),
            pin: None,
            source: None,
            private: false,
            changes: Vec::new(),
            automatic: None,
            copy: None,
            amended: false,
            transcript: 0,
            purged: false,
        }
    }

    /// The entries that this one points to with `rel`.
    pub fn linked(&self, rel: Rel) -> impl Iterator<Item = EntryId> + '_ {
        self.links.iter().filter(move |link| link.rel == rel).map(|link| link.to)
    }

    /// Whether it is neither bookkeeping nor a tombstone.
    pub fn is_shown(&self) -> bool {
        self.kind.is_shown() && !self.purged
    }

    /// Whether it was read from a decision record or another file that an import follows.
    pub fn is_imported(&self) -> bool {
        self.source.is_some() || self.author.client == DECISION_RECORD_AUTHOR
    }

    /// Whether it is bookkeeping that follows a file, and so nobody's own correction.
    pub fn is_by_import(&self) -> bool {
        self.author.client == IMPORT_AUTHOR
    }

    /// Whether it is a filing that nobody asked for. Of those that do not say, only a command's
    /// is taken as chosen, which errs towards keeping entries from a team.
    pub fn is_automatic_filing(&self) -> bool {
        self.automatic.unwrap_or(self.author.client != TERMINAL_CLIENT)
    }

    /// Whether it was written as a technique's question, for the calling model to answer.
    pub fn is_provocation(&self) -> bool {
        self.thought.as_ref().is_some_and(|thought| thought.origin == "technique")
    }

    /// Lists go by time, then id.
    pub fn order(&self) -> (Time, EntryId) {
        (self.time, self.id)
    }
}

impl Kind {
    /// The kinds that users see. The others are bookkeeping.
    pub const SHOWN: [Self; 8] = [
        Self::Focus,
        Self::Decision,
        Self::Finding,
        Self::Question,
        Self::Handoff,
        Self::Thought,
        Self::Reflection,
        Self::Resolution,
    ];

    pub fn is_shown(self) -> bool {
        Self::SHOWN.contains(&self)
    }
}

/// The word under which it is stored.
impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl Rel {
    pub fn to(self, to: EntryId) -> Link {
        Link { rel: self, to }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
