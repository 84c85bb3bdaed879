//! What the broker answers.

use serde::{Deserialize, Serialize};

use super::{
    Briefing, Document, EntryView, Mention, Opening, Pattern, Reminder, SharePreview, TeamReport,
};
use crate::{EntryId, ProjectId, Time};

pub type Response = Result<Reply, Failure>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Failure {
    /// Nothing was stored. The text names the cause and the remedy.
    Refused(String),
    /// The handler panicked, perhaps after it had queued a write.
    Panicked,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply {
    /// The project that the call was about. Absent when unfiled, or about all projects.
    pub project: Option<String>,
    /// The arrival number through which the caller has now heard.
    pub heard: u64,
    pub news: Option<News>,
    /// What the caller should know besides, each a sentence.
    pub notes: Vec<String>,
    pub answer: Answer,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct News {
    pub count: u32,
    /// Newest first.
    pub latest: Vec<Mention>,
}

/// Declares [`Answer`], with a conversion from it to each variant's payload.
macro_rules! answers {
    ($($variant:ident($payload:ty),)*) => {
        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub enum Answer {
            $($variant(Box<$payload>),)*
        }

        $(
            impl From<$payload> for Answer {
                fn from(payload: $payload) -> Self {
                    Self::$variant(Box::new(payload))
                }
            }

            impl TryFrom<Answer> for $payload {
                type Error = WrongAnswer;

                fn try_from(answer: Answer) -> Result<Self, WrongAnswer> {
                    match answer {
                        Answer::$variant(payload) => Ok(*payload),
                        _ => Err(WrongAnswer),
                    }
                }
            }
        )*
    };
}

answers! {
    Done(()),
    Written(Written),
    Briefing(Briefing),
    FocusHistory(FocusHistory),
    Page(Page),
    Entries(Vec<EntryView>),
    Provocation(Provocation),
    Grounding(Grounding),
    Reminder(Reminder),
    Governing(Vec<Governing>),
    Patterns(Vec<Pattern>),
    Projects(Vec<ProjectSummary>),
    ProjectChanged(ProjectChanged),
    Imported(Imported),
    Exported(Exported),
    Purged(Purged),
    Synced(Synced),
    SharePreview(SharePreview),
    Team(TeamReport),
    Mentions(Vec<Mention>),
    Report(Report),
    Document(Document),
    Opening(Opening),
}

#[derive(Debug, thiserror::Error)]
#[error("the broker answered another question; run `broker stop` and try again")]
pub struct WrongAnswer;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Written {
    /// For a forgetting or an amendment, the entry that it is about.
    pub entry: EntryView,
    /// Standing decisions on the same matter.
    pub related: Vec<Mention>,
    pub rejected_before: Vec<Rejection>,
    /// The nearest other decisions. With the two lists above, they make three at most.
    pub nearby: Vec<Nearby>,
    /// Open questions that the decision seems to answer.
    pub may_answer: Vec<Mention>,
    /// What kinds of secret were removed.
    pub redacted: Vec<String>,
    /// How many unfiled entries this write moved into its project.
    pub filed: u32,
    /// Likely projects, when the entry is unfiled.
    pub suggested_projects: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Governing {
    pub decision: EntryView,
    /// Those of the files that it governs. Empty when the code has merely left it behind.
    pub files: Vec<String>,
}

/// A decision that turned an option down, or that chose it and has ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rejection {
    pub decision: Mention,
    pub alternative: String,
    pub reasoning: String,
    /// What retired or superseded it. The reasoning is then that entry's.
    pub ended_by: Option<Mention>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Nearby {
    pub decision: Mention,
    pub rejected: Vec<String>,
    pub why_retired: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FocusHistory {
    pub current: Option<EntryView>,
    pub earlier: Page,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Page {
    pub hits: Vec<Hit>,
    /// How many match from this page on, those in `hits` included.
    pub total: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hit {
    pub entry: EntryView,
    pub excerpt: String,
    /// What stands in a superseded entry's place now.
    pub successor: Option<EntryId>,
    /// Continues the list after this hit.
    pub cursor: String,
}

/// A technique applied to a problem, and the material for a model to do better.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Provocation {
    pub problem: String,
    /// The idea that it builds on. A provocation that nobody answered is none.
    pub parent: Option<EntryView>,
    pub technique: String,
    /// How the technique works, for whoever writes the thought.
    pub method: String,
    /// The technique applied without a model.
    pub text: String,
    /// Whether the technique goes against what is settled, and does not merely look elsewhere.
    pub rebellion: bool,
    /// The assumption under attack: the caller's, or the reason that `target` gives.
    pub assumption: Option<String>,
    pub target: Option<EntryId>,
    pub grounding: Grounding,
}

/// The part of the record that bears on a question.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Grounding {
    /// For a reflection only.
    pub pinned: Vec<EntryView>,
    /// The nearest decisions in force, those that surely bear first, and then findings.
    pub entries: Vec<EntryView>,
    /// Decisions that were superseded, retired or left on an abandoned branch.
    pub abandoned: Vec<Precedent>,
    /// Earlier reflections on the question. For a reflection only.
    pub concluded: Vec<Precedent>,
    pub command: Option<ModelCommand>,
}

/// An earlier entry, and how it turned out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Precedent {
    pub entry: EntryView,
    /// What ended or concluded it.
    pub outcome: Option<EntryView>,
}

/// The user's `[reflect] command`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ModelCommand {
    Ready {
        argv: Vec<String>,
        timeout_seconds: u64,
    },
    /// Why it must not run now.
    Withheld(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProjectSummary {
    /// Absent for the unfiled entries.
    pub id: Option<ProjectId>,
    pub name: String,
    /// Its remotes and paths.
    pub places: Vec<String>,
    pub entries: u32,
    pub latest: Option<Time>,
    /// Its topics with their numbers of entries, largest first.
    pub topics: Vec<(String, u32)>,
    /// Whether it is shared with a team.
    pub is_shared: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProjectChanged {
    pub moved: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Imported {
    /// New entries of the kinds that users see.
    pub added: u32,
    /// Those already held, or purged.
    pub known: u32,
    /// Entries that are stored with other content, which stays.
    pub refused: Vec<EntryId>,
    /// Known entries that differ from the stored ones only in what is redacted.
    pub redacted_differently: Vec<EntryId>,
    /// What else there is to tell of entries that follow a file, each with its headline.
    pub followed: Vec<(Followed, EntryId, String)>,
}

words! {
    /// How an entry fared when its file was imported again.
    pub enum Followed {
        /// Its wording, date, status or links are now those of the file.
        Amended = "amended",
        /// It was a misreading or a second copy, and is now forgotten.
        Hidden = "hidden",
        /// It differs from the file because somebody corrected it.
        Corrected = "corrected",
        /// The file holds an earlier version of it.
        Outdated = "outdated",
        /// No file holds it any more.
        Missing = "missing",
        /// Release 1 imported it, perhaps from a record that has been reworded since.
        Reworded = "reworded",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exported {
    /// Empty at the end.
    pub lines: Vec<String>,
    pub through: u64,
    /// The store's identity. When it changes, `through` no longer means what it did.
    pub store: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Purged {
    pub ids: Vec<EntryId>,
    /// Entries that quote the purged text.
    pub quoted_by: Vec<EntryId>,
    /// Files that may still hold it.
    pub remaining_files: Vec<String>,
    /// Absent without a remote. An error means that the remote holds the text until a sync succeeds.
    pub remote: Option<Result<String, String>>,
    /// The teams that had the text, each after a round.
    pub teams: Vec<TeamReport>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Synced {
    pub received: u32,
    pub sent: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub pid: u32,
    pub version: String,
    pub uptime_seconds: u64,
    /// Visible entries of the kinds that users see.
    pub entries: u64,
    pub store_bytes: u64,
    pub clients: Vec<ClientReport>,
    /// What is wrong with the store or the settings now.
    pub faults: Vec<String>,
    /// What happened when the store was last rebuilt.
    pub recovery: Option<String>,
    pub sync: SyncReport,
    pub teams: Vec<TeamReport>,
    pub model: ModelReport,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClientReport {
    pub name: String,
    pub project: Option<String>,
    pub since: Time,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SyncReport {
    /// Without credentials.
    pub remote: Option<String>,
    pub auto: bool,
    pub last_success: Option<Time>,
    /// Entries that the remote lacks.
    pub waiting: u64,
    pub last_error: Option<String>,
    /// Files set aside, a remote that was not followed, and the like.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelReport {
    /// Absent when none is installed.
    pub name: Option<String>,
    pub loaded: bool,
    pub embedded: u64,
    pub waiting: u64,
    pub problem: Option<String>,
}
