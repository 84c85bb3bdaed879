//! Entries as readers see them: with their status, their project's name and their links resolved.

use serde::{Deserialize, Serialize};

use crate::{EntryId, Time};

words! {
    pub enum Kind {
        Focus = "focus",
        Decision = "decision",
        Finding = "finding",
        Question = "question",
        Handoff = "handoff",
        Thought = "thought",
        Reflection = "reflection",
        Resolution = "resolution",
    }
}

words! {
    pub enum Status {
        Standing = "standing",
        Challenged = "challenged",
        Superseded = "superseded",
        Retired = "retired",
        Open = "open",
        Resolved = "resolved",
    }
}

words! {
    /// How another entry stands to the one in view.
    pub enum Relation {
        Supersedes = "supersedes",
        SupersededBy = "supersededBy",
        Challenges = "challenges",
        /// A finding that puts this decision under review now.
        ChallengedBy = "challengedBy",
        /// A finding whose challenge was weighed, or was itself withdrawn.
        OnceChallengedBy = "onceChallengedBy",
        /// A decision in force that supersedes the same one as this.
        Rival = "rival",
        /// One of the two chooses what the other turned down.
        ConflictsWith = "conflicts_with",
        Answers = "answers",
        AnsweredBy = "answeredBy",
        Ends = "ends",
        EndedBy = "endedBy",
        Raises = "raises",
        RaisedBy = "raisedBy",
        Resolves = "resolves",
        ResolvedBy = "resolvedBy",
        Retires = "retires",
        RetiredBy = "retiredBy",
        Weighs = "weighs",
        WeighedBy = "weighedBy",
        Follows = "follows",
        FollowedBy = "followedBy",
        Cites = "cites",
        CitedBy = "citedBy",
    }
}

words! {
    /// Which briefings a decision is always in.
    pub enum Pin {
        Project = "project",
        Everywhere = "everywhere",
        None = "none",
    }
}

words! {
    pub enum BranchState {
        Unmerged = "unmerged",
        Abandoned = "abandoned",
    }
}

words! {
    /// Why a decision needs review.
    pub enum ReviewReason {
        Challenged = "challenged",
        Rivals = "rivals",
        Conflict = "conflict",
        FilesGone = "files_gone",
        Abandoned = "abandoned",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EntryView {
    pub id: EntryId,
    pub kind: Kind,
    /// A focus is `open` until it ends, and a thought or reflection until it has a conclusion.
    pub status: Status,
    pub time: Time,
    /// Absent when unfiled.
    pub project: Option<String>,
    pub topic: Option<String>,
    pub client: String,
    /// Who wrote it, when that is a teammate.
    pub person: Option<String>,
    pub device: String,
    pub branch: String,
    pub text: String,
    /// A decision's reasoning, a finding's code context, a focus's context, a thought's problem
    /// or a reflection's question.
    pub detail: String,
    pub alternatives: Vec<String>,
    /// Under the names that they have now.
    pub files: Vec<String>,
    /// Those that the reader's checkout once had, and no longer has.
    pub files_gone: Vec<String>,
    /// The commit in which the last of them went. Absent while that is not committed.
    pub gone_in: Option<String>,
    /// Absent when its branch is merged, the reader's own, or unknown.
    pub branch_state: Option<BranchState>,
    /// Whether it is superseded only on another branch, and so still governs the reader's.
    pub still_governs: bool,
    pub review: Option<ReviewReason>,
    /// The client that a handoff is meant for.
    pub to: Option<String>,
    /// When a focus ended.
    pub ended: Option<Time>,
    /// A handoff's questions, each with its whole text.
    pub questions: Vec<Mention>,
    /// In both directions, leaving out hidden entries.
    pub links: Vec<(Relation, Mention)>,
    pub thought: Option<ThoughtView>,
    pub reflection: Option<ReflectionView>,
    /// Only when the entry is read whole.
    pub cues: Vec<String>,
    /// Never [`Pin::None`].
    pub pin: Option<Pin>,
    /// The file that it was imported from.
    pub source_file: Option<String>,
    pub private: bool,
    /// Whether its wording was corrected.
    pub amended: bool,
    /// Newest first, and only when the entry is read whole.
    pub earlier: Vec<Wording>,
    /// Whether any text or list was cut.
    pub clipped: bool,
}

/// What one correction replaced. A field that it left alone is absent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wording {
    pub until: Time,
    /// The client that corrected it.
    pub client: String,
    /// The teammate who made the correction.
    pub person: Option<String>,
    pub text: Option<String>,
    pub detail: Option<String>,
    pub alternatives: Option<Vec<String>>,
    pub files: Option<Vec<String>>,
    pub topic: Option<String>,
}

/// An entry by id and headline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    pub id: EntryId,
    pub kind: Kind,
    pub status: Status,
    pub client: String,
    /// Who wrote it, when that is a teammate.
    pub person: Option<String>,
    pub headline: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThoughtView {
    pub origin: String,
    pub rebellion: bool,
    pub challenges_assumption: bool,
    /// Absent on the main branch.
    pub branch: Option<String>,
    pub direction: Option<String>,
    pub technique: Option<String>,
    pub assumption: Option<String>,
    /// The question that the thought answers, when the calling model answered one.
    pub provocation: Option<String>,
    /// Whether the text is still that question, and no idea.
    pub unanswered: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReflectionView {
    pub source: String,
    pub model: Option<String>,
    pub truncated: bool,
    pub context: String,
}

words! {
    pub enum PatternKind {
        RecurringFinding = "recurring_finding",
        ReversedDecision = "reversed_decision",
        TroubledFile = "troubled_file",
        StaleQuestion = "stale_question",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    pub kind: PatternKind,
    pub summary: String,
    /// The evidence, or its newest part when `total` is larger.
    pub entries: Vec<Mention>,
    pub total: u32,
}

/// The parts of a briefing that is read as text, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    NeedsReview,
    Handoffs,
    Questions,
    Decisions,
    Findings,
    Resolutions,
    EarlierFoci,
}

impl Status {
    /// Whether the entry still counts: it stands, perhaps under review, or is open.
    pub fn in_force(self) -> bool {
        matches!(self, Self::Standing | Self::Challenged | Self::Open)
    }
}

impl EntryView {
    /// Whether a reader of `project` counts it. Only a person's own rule is shown outside that.
    pub fn is_in_scope_of(&self, project: Option<&str>) -> bool {
        project.is_none() || self.project.as_deref().is_none_or(|own| Some(own) == project)
    }

    pub fn section(&self) -> Section {
        match self.kind {
            _ if self.review.is_some() => Section::NeedsReview,
            Kind::Handoff => Section::Handoffs,
            Kind::Question => Section::Questions,
            Kind::Decision => Section::Decisions,
            Kind::Finding => Section::Findings,
            Kind::Resolution | Kind::Thought | Kind::Reflection => Section::Resolutions,
            Kind::Focus => Section::EarlierFoci,
        }
    }

    /// What supersedes it on another branch, while it still governs the reader's.
    pub fn pending_successors(&self) -> impl Iterator<Item = &Mention> {
        self.linked(Relation::SupersededBy).take(if self.still_governs { usize::MAX } else { 0 })
    }

    /// Goes on from "Its files".
    pub fn how_files_went(&self) -> String {
        match &self.gone_in {
            Some(commit) => format!("went in commit {commit}"),
            None => "are deleted, but that is not committed yet".into(),
        }
    }

    pub fn linked(&self, relation: Relation) -> impl Iterator<Item = &Mention> {
        self.links.iter().filter(move |(how, _)| *how == relation).map(|(_, other)| other)
    }

    /// The findings and decisions that put this decision under review.
    pub fn challengers(&self) -> impl Iterator<Item = &Mention> {
        let relations = [Relation::ChallengedBy, Relation::Rival, Relation::ConflictsWith];
        relations.into_iter().flat_map(|relation| self.linked(relation))
    }
}
