//! What a client asks.

use serde::{Deserialize, Serialize};

use super::{Kind, PageCall, Pin, Share, Status};
use crate::{Bound, EntryId, Place, ProjectRef, Time};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub caller: Caller,
    pub call: Call,
}

/// All that the broker knows of a client. It travels with each request, so a restart loses none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Caller {
    pub client: String,
    pub conversation: String,
    /// The project that the call names, or else the one that the client is pinned to.
    pub named: Option<ProjectRef>,
    /// The client's directory, when that is a project.
    pub directory: Option<Place>,
    /// The foci that this connection set, newest first.
    pub own_foci: Vec<EntryId>,
    /// Absent when the client wants no news.
    pub heard: Option<NewsCursor>,
    pub sync: SyncOptions,
}

/// Where news starts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum NewsCursor {
    /// The client has had no answer yet, and started at this time.
    Since(Time),
    /// Everything up to this arrival number.
    Through(u64),
}

/// What a client's environment says about sync.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SyncOptions {
    /// `THINKING_PARTNER_GIT_SYNC=false`: this client's calls start no git.
    pub disabled: bool,
    /// `THINKING_PARTNER_AUTO_SYNC=false`: this client's writes start no push.
    pub no_push: bool,
    /// `THINKING_PARTNER_GIT_REMOTE`.
    pub remote: Option<String>,
    /// Those that git may need to reach a remote. They can be secret.
    pub variables: Vec<(String, String)>,
    /// The whole environment of a command that runs a round.
    pub terminal: Option<Vec<(String, String)>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Call {
    /// Stores an entry. Repeating it with the same id stores nothing more.
    Write(Write),
    Brief(Brief),
    /// The current focus and the earlier ones, newest first.
    FocusHistory {
        limit: u32,
        cursor: Option<String>,
    },
    Search(Search),
    /// Whole entries, by any form of their ids.
    Read {
        ids: Vec<String>,
    },
    /// Gathers what a thought should aim at. Stores nothing.
    Provoke(Provoke),
    /// Gathers what a reflection should know. Stores nothing.
    Ground {
        question: String,
        /// The start of the caller's reasoning so far.
        context: String,
    },
    Hook(HookEvent),
    /// Answers once anything has arrived after this arrival number.
    Watch {
        after: u64,
    },
    /// The decisions that govern these stored paths, and those that the code has left behind.
    Check {
        files: Vec<String>,
    },
    Patterns,
    Projects,
    /// Renames, merges or files. The id makes a repeat harmless.
    ChangeProject {
        id: EntryId,
        change: ProjectChange,
    },
    /// Stored lines to add, as they are.
    Import {
        lines: Vec<String>,
        dry_run: bool,
    },
    /// Records that were read from files, as JSON, for the stored entries to follow.
    ImportSources {
        found: String,
        dry_run: bool,
    },
    /// Stored lines after this arrival number.
    Export {
        after: u64,
    },
    Purge {
        ids: Vec<String>,
    },
    /// Sets the user's own remote if given, and runs one round with it and with each team's.
    Sync {
        remote: Option<String>,
    },
    Share(Share),
    /// Looks again at which embedding model is installed.
    ReloadModel,
    Status,
    Page(PageCall),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Write {
    pub id: EntryId,
    pub topic: Option<String>,
    pub body: Body,
}

/// Ids are as the caller typed them, and paths may be absolute.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Body {
    Focus {
        context: String,
    },
    Decision {
        decision: String,
        reasoning: String,
        alternatives: Vec<String>,
        /// When absent, it is that of the decision which this supersedes.
        pin: Option<Pin>,
        private: bool,
        references: References,
    },
    Finding {
        finding: String,
        code_context: String,
        private: bool,
        references: References,
    },
    Question {
        question: String,
        private: bool,
        cites: Vec<String>,
    },
    Handoff {
        to: Option<String>,
        summary: String,
        questions: Vec<String>,
    },
    Resolution {
        of: Vec<String>,
        resolution: String,
        retire: bool,
    },
    Thought(NewThought),
    Reflection(NewReflection),
    Forgetting {
        of: String,
    },
    Amendment(Box<Amendment>),
}

/// What is absent stays as it is. A new topic goes in [`Write::topic`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Amendment {
    pub of: String,
    pub text: Option<String>,
    pub detail: Option<String>,
    pub alternatives: Option<Vec<String>>,
    pub files: Option<Vec<String>>,
    pub cues: Option<Vec<String>>,
    pub pin: Option<Pin>,
    /// `false` also confirms for the team an entry that was filed automatically.
    pub private: Option<bool>,
    pub supersedes: Option<Vec<String>>,
    pub move_to: Option<ProjectRef>,
    pub restore: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct References {
    pub supersedes: Vec<String>,
    pub challenges: Vec<String>,
    pub answers: Vec<String>,
    pub cites: Vec<String>,
    pub files: Vec<String>,
    pub cues: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewThought {
    pub text: String,
    /// Empty when it is the parent's.
    pub problem: String,
    pub parent: Option<String>,
    /// Given when the thought starts a branch.
    pub direction: Option<Direction>,
    pub origin: ThoughtOrigin,
    pub technique: Option<String>,
    pub assumption: Option<String>,
    pub rebellion: bool,
    pub cites: Vec<EntryId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewReflection {
    pub question: String,
    pub context: String,
    /// Absent when the calling model is to answer.
    pub answer: Option<String>,
    pub source: AnswerSource,
    pub model: Option<String>,
    pub truncated: bool,
    pub cites: Vec<EntryId>,
}

words! {
    /// Who wrote a thought.
    pub enum ThoughtOrigin {
        Caller = "caller",
        Model = "model",
        /// A technique, applied without a model.
        Technique = "technique",
    }
}

words! {
    /// Which model answers a prompt.
    pub enum AnswerSource {
        /// The client's model, through MCP sampling.
        Sampling = "sampling",
        /// The user's `[reflect] command`.
        Command = "command",
        /// The model that called the tool.
        Caller = "self",
    }
}

words! {
    pub enum Direction {
        MoreExtreme = "more_extreme",
        Opposite = "opposite",
        Tangential = "tangential",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Provoke {
    /// Empty when it is the parent's.
    pub problem: String,
    pub parent: Option<String>,
    pub direction: Option<Direction>,
    pub assumption: Option<String>,
    pub force_rebellion: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Brief {
    pub scope: BriefingScope,
    pub query: Option<String>,
    pub cursor: Option<String>,
    /// Shows only what governs these paths.
    pub files: Vec<String>,
    /// Shows what stood then.
    pub as_of: Option<Bound>,
    /// Adds what changed from then on.
    pub since: Option<Bound>,
}

impl Default for Brief {
    fn default() -> Self {
        Self {
            scope: BriefingScope::Current,
            query: None,
            cursor: None,
            files: Vec::new(),
            as_of: None,
            since: None,
        }
    }
}

words! {
    pub enum BriefingScope {
        Current = "current",
        Recent = "recent",
        All = "all",
    }
}

/// Filters combine with AND. Without a query the newest comes first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Search {
    pub query: Option<String>,
    /// Empty for every kind.
    pub kinds: Vec<Kind>,
    /// Empty for every status.
    pub statuses: Vec<Status>,
    pub topic: Option<String>,
    pub file: Option<String>,
    pub since: Option<Bound>,
    pub until: Option<Bound>,
    /// Searches what stood then.
    pub as_of: Option<Bound>,
    /// Lists the forgotten entries in place of the others. It takes no query.
    pub forgotten: bool,
    /// Leaves out provocations that nobody answered, and the answers that their thoughts repeat.
    pub without_scaffolding: bool,
    pub branch: Option<String>,
    pub rebellion: Option<bool>,
    pub challenges_assumption: Option<bool>,
    pub limit: u32,
    pub cursor: Option<String>,
    /// Whole texts and links, and not only an excerpt. A page may then hold fewer than `limit`.
    pub whole: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum HookEvent {
    /// The conversation starts, or has lost what it was told.
    Start {
        /// Why, in the client's word.
        source: String,
        /// A plugin and `setup` may each have installed the hook.
        via_plugin: bool,
        /// Whether the client may run another client's copy of the hook beside its own.
        borrows_hooks: bool,
        /// The conversation that started this one, if it is a subagent.
        parent: Option<String>,
    },
    /// Briefs again if the conversation last started by being cleared, and otherwise does nothing.
    BriefIfCleared,
    /// The prompt is matched against the record and never stored.
    Prompt(String),
    /// The conversation reads or edits these absolute paths.
    Files { files: Vec<String> },
    /// The conversation has these entries in front of it.
    Saw { ids: Vec<String> },
    /// As `Saw`, and the first focus among them is one that the conversation set.
    SetFocus { ids: Vec<String> },
    /// One of our tools has stored an entry, and its result has these ids.
    Wrote { ids: Vec<String> },
    /// A subagent has ended whose events could not be told from the conversation's own.
    SubagentReturned,
    /// The conversation runs `git commit`.
    Commit,
    /// The model has answered, and can still be asked for one more thing.
    TurnEnd,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ProjectChange {
    /// Renames the caller's project.
    Rename { name: String },
    /// Joins `from` to the caller's project, which keeps its name.
    Merge { from: ProjectRef },
    /// Moves topics or entries into the caller's project.
    File { topics_or_ids: Vec<String> },
    /// Undoes the join that brought this project in. The reply is about the project that left.
    Split { project: ProjectRef },
}

impl SyncOptions {
    pub fn from_env() -> Self {
        let var = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
        let is_false = |name| var(name).is_some_and(|v| v.trim().eq_ignore_ascii_case("false"));
        Self {
            disabled: is_false("THINKING_PARTNER_GIT_SYNC"),
            no_push: is_false("THINKING_PARTNER_AUTO_SYNC"),
            remote: var("THINKING_PARTNER_GIT_REMOTE"),
            variables: crate::git_variables::for_git(),
            terminal: None,
        }
    }
}
