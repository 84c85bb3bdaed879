//! Entries as results show them. The field names are those of the servers that we replace.

use protocol::{
    Time, Word,
    wire::{AnswerSource, BranchState, EntryView, Kind, Mention, Pin, Relation, Status, Wording},
};
use schemars::JsonSchema;
use serde::Serialize;

use super::budget::{self, Fitted};

/// The caller knows what it wrote, so a long entry is not echoed at length.
const ECHO_BYTES: usize = 6000;
const MAIN_BRANCH: &str = "main";

/// An entry in full. A field added here appears in briefings, echoes, resources and `read_entries`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Record<'a> {
    id: String,
    /// Only where the list that holds the entry does not tell its kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<Kind>,
    #[serde(flatten)]
    pub texts: Texts<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    topic: Option<&'a str>,
    /// A handoff's topic.
    #[serde(rename = "focus_topic", skip_serializing_if = "Option::is_none")]
    focus_topic: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    files: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    files_gone: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    gone_in: Option<&'a str>,
    /// Only beside a branch state, or in a whole record.
    #[serde(skip_serializing_if = "str::is_empty")]
    git_branch: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    branch_state: Option<BranchState>,
    /// What supersedes it on another branch, while it still governs the reader's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    would_be_replaced_by: Vec<Headline>,
    #[serde(flatten)]
    provenance: Provenance<'a>,
    /// The teammate who wrote it.
    #[serde(skip_serializing_if = "Option::is_none")]
    person: Option<&'a str>,
    /// Absent for a focus, which has words of its own for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ended_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pin: Option<Pin>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    private: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    undated: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    amended: bool,
    #[serde(flatten)]
    filing: Filing,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

/// What each kind calls its texts.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Texts<'a> {
    Focus {
        topic: &'a str,
        context: &'a str,
    },
    Decision {
        decision: &'a str,
        reasoning: &'a str,
        alternatives: &'a [String],
    },
    Finding {
        finding: &'a str,
        code_context: &'a str,
    },
    Question {
        question: &'a str,
    },
    Handoff {
        summary: &'a str,
        open_questions: Vec<String>,
    },
    Resolution {
        resolution: &'a str,
        of: Option<Headline>,
    },
    #[serde(rename_all = "camelCase")]
    Thought {
        content: &'a str,
        problem: &'a str,
        is_rebellion: bool,
        challenges_assumption: bool,
        #[serde(flatten)]
        lineage: Lineage<'a>,
    },
    /// A reflection that was left to the calling model.
    #[serde(rename_all = "camelCase")]
    UnansweredReflection {
        question: &'a str,
        context: &'a str,
        answered_by: &'a str,
    },
    #[serde(rename_all = "camelCase")]
    Reflection {
        reflection: &'a str,
        question: &'a str,
        context: &'a str,
        answered_by: &'a str,
        model: Option<&'a str>,
        cut_off: bool,
    },
    /// A reflection that was stored without its details.
    BareReflection {
        reflection: &'a str,
        question: &'a str,
    },
}

/// Where a thought came from.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Lineage<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    branch_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    branch_from_thought: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    direction: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    technique: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    assumption: Option<&'a str>,
    /// The question that `content` answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    provocation: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unanswered: bool,
}

/// Which client wrote an entry and when, in each kind's words. An undated entry's time is null.
#[derive(Serialize)]
#[serde(untagged)]
enum Provenance<'a> {
    #[serde(rename_all = "camelCase")]
    Focus {
        tool: &'a str,
        status: FocusStatus,
        started_at: Option<String>,
    },
    Handoff {
        from_tool: &'a str,
        to_tool: &'a str,
        timestamp: Option<String>,
    },
    Thought {
        source: &'a str,
        timestamp: Option<i64>,
    },
    Other {
        source: &'a str,
        timestamp: Option<String>,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum FocusStatus {
    Active,
    Completed,
}

/// Where an entry is filed. It says nothing when the whole result is about that project.
#[derive(Default, Serialize, JsonSchema)]
pub struct Filing {
    /// `Some(None)` shows as null: the entry has no project.
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<Option<String>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unfiled: bool,
}

/// An entry with everything that is known of it, its links in both directions included.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WholeRecord<'a> {
    #[serde(flatten)]
    record: Record<'a>,
    #[serde(skip_serializing_if = "str::is_empty")]
    device: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_file: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    cues: &'a [String],
    links: Vec<Link<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    earlier_wordings: Vec<EarlierWording<'a>>,
}

/// What one correction replaced, under the names that `amend` takes.
#[derive(Serialize)]
struct EarlierWording<'a> {
    until: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    alternatives: Option<&'a [String]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<&'a [String]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    topic: Option<&'a str>,
}

#[derive(Serialize)]
struct Link<'a> {
    relation: Relation,
    id: String,
    kind: Kind,
    status: Status,
    headline: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    person: Option<&'a str>,
}

/// An entry that is shown in full elsewhere, or can be read by its id.
#[derive(Serialize, JsonSchema)]
pub struct Headline {
    pub id: String,
    pub headline: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub person: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct HeadlineWithStatus {
    #[serde(flatten)]
    headline: Headline,
    #[schemars(with = "String")]
    status: Status,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ThoughtFlags {
    is_rebellion: bool,
    challenges_assumption: bool,
    branch_id: String,
}

/// The entry just written, within `room`. The result names its project already.
pub fn echo(entry: &EntryView, room: usize) -> Fitted {
    let record = Record { filing: Filing::default(), ..Record::new(entry, None) };
    budget::fit(&record, room.min(ECHO_BYTES))
}

/// The entry just corrected, with its links, within `room`.
pub fn echo_whole(entry: &EntryView, room: usize) -> Fitted {
    budget::fit(&WholeRecord::new(entry), room.min(ECHO_BYTES))
}

impl<'a> Record<'a> {
    /// `project` is that of the whole result.
    pub fn new(entry: &'a EntryView, project: Option<&str>) -> Self {
        let (topic, focus_topic) = match entry.kind {
            Kind::Focus => (None, None),
            Kind::Handoff => (None, entry.topic.as_deref()),
            _ => (entry.topic.as_deref(), None),
        };
        Self {
            id: entry.id.short(),
            kind: None,
            texts: Texts::new(entry),
            topic,
            focus_topic,
            files: &entry.files,
            files_gone: &entry.files_gone,
            gone_in: entry.gone_in.as_deref(),
            git_branch: if entry.branch_state.is_some() { &entry.branch } else { "" },
            branch_state: entry.branch_state,
            would_be_replaced_by: entry.pending_successors().map(Headline::new).collect(),
            provenance: Provenance::new(entry),
            person: entry.person.as_deref(),
            status: (entry.kind != Kind::Focus).then_some(entry.status),
            ended_at: entry.ended.map(|ended| ended.iso()),
            pin: entry.pin,
            private: entry.private,
            undated: entry.time.known().is_none(),
            amended: entry.amended,
            filing: Filing::new(entry, project),
            truncated: entry.clipped,
        }
    }
}

impl<'a> Texts<'a> {
    fn new(entry: &'a EntryView) -> Self {
        let EntryView { text, detail, alternatives, .. } = entry;
        match entry.kind {
            Kind::Focus => {
                Self::Focus { topic: entry.topic.as_ref().unwrap_or(text), context: detail }
            }
            Kind::Decision => Self::Decision { decision: text, reasoning: detail, alternatives },
            Kind::Finding => Self::Finding { finding: text, code_context: detail },
            Kind::Question => Self::Question { question: text },
            Kind::Handoff => {
                let questions = entry.questions.iter();
                let open = questions.filter(|question| question.status == Status::Open);
                let open_questions = open.map(|question| question.headline.clone()).collect();
                Self::Handoff { summary: text, open_questions }
            }
            Kind::Resolution => {
                let mut closed =
                    entry.linked(Relation::Resolves).chain(entry.linked(Relation::Retires));
                Self::Resolution { resolution: text, of: closed.next().map(Headline::new) }
            }
            Kind::Thought => {
                let ThoughtFlags { is_rebellion, challenges_assumption, .. } =
                    ThoughtFlags::new(entry);
                Self::Thought {
                    content: text,
                    problem: detail,
                    is_rebellion,
                    challenges_assumption,
                    lineage: Lineage::new(entry),
                }
            }
            Kind::Reflection => match &entry.reflection {
                Some(reflection) if reflection.source == AnswerSource::Caller.word() => {
                    Self::UnansweredReflection {
                        question: text,
                        context: &reflection.context,
                        answered_by: &reflection.source,
                    }
                }
                Some(reflection) => Self::Reflection {
                    reflection: text,
                    question: detail,
                    context: &reflection.context,
                    answered_by: &reflection.source,
                    model: reflection.model.as_deref(),
                    cut_off: reflection.truncated,
                },
                None => Self::BareReflection { reflection: text, question: detail },
            },
        }
    }
}

impl<'a> Lineage<'a> {
    fn new(entry: &'a EntryView) -> Self {
        let Some(thought) = &entry.thought else {
            return Self { branch_id: Some(MAIN_BRANCH), ..Self::default() };
        };
        let parent = entry.linked(Relation::Follows).next();
        Self {
            branch_id: thought.branch.as_deref(),
            origin: Some(&thought.origin),
            branch_from_thought: parent.map(|parent| parent.id.short()),
            direction: thought.direction.as_deref(),
            technique: thought.technique.as_deref(),
            assumption: thought.assumption.as_deref(),
            provocation: thought.provocation.as_deref(),
            unanswered: thought.unanswered,
        }
    }
}

impl<'a> Provenance<'a> {
    fn new(entry: &'a EntryView) -> Self {
        let (client, time) = (&entry.client, entry.time.known());
        match entry.kind {
            Kind::Focus => {
                let status = match entry.status {
                    Status::Open => FocusStatus::Active,
                    _ => FocusStatus::Completed,
                };
                Self::Focus { tool: client, status, started_at: time.map(Time::iso) }
            }
            Kind::Handoff => {
                let to_tool = entry.to.as_deref().unwrap_or("any");
                Self::Handoff { from_tool: client, to_tool, timestamp: time.map(Time::iso) }
            }
            Kind::Thought => Self::Thought { source: client, timestamp: time.map(Time::millis) },
            _ => Self::Other { source: client, timestamp: time.map(Time::iso) },
        }
    }
}

impl Filing {
    /// `project` is that of the whole result.
    pub fn new(entry: &EntryView, project: Option<&str>) -> Self {
        let own = entry.project.as_deref();
        Self {
            project: (own != project || project.is_none()).then(|| entry.project.clone()),
            unfiled: own.is_none() && project.is_some(),
        }
    }
}

impl<'a> WholeRecord<'a> {
    pub fn new(entry: &'a EntryView) -> Self {
        let links = entry.links.iter().map(|(relation, other)| Link {
            relation: *relation,
            id: other.id.short(),
            kind: other.kind,
            status: other.status,
            headline: &other.headline,
            person: other.person.as_deref(),
        });
        Self {
            record: Record {
                kind: Some(entry.kind),
                git_branch: &entry.branch,
                ..Record::new(entry, None)
            },
            device: &entry.device,
            source_file: entry.source_file.as_deref(),
            cues: &entry.cues,
            links: links.collect(),
            earlier_wordings: entry.earlier.iter().map(EarlierWording::new).collect(),
        }
    }
}

impl<'a> EarlierWording<'a> {
    fn new(wording: &'a Wording) -> Self {
        Self {
            until: wording.until.iso(),
            text: wording.text.as_deref(),
            reasoning: wording.detail.as_deref(),
            alternatives: wording.alternatives.as_deref(),
            files: wording.files.as_deref(),
            topic: wording.topic.as_deref(),
        }
    }
}

impl Headline {
    pub fn new(entry: &Mention) -> Self {
        Self {
            id: entry.id.short(),
            headline: entry.headline.clone(),
            person: entry.person.clone(),
        }
    }
}

impl HeadlineWithStatus {
    pub fn new(entry: &Mention) -> Self {
        Self { headline: Headline::new(entry), status: entry.status }
    }
}

impl ThoughtFlags {
    pub fn new(entry: &EntryView) -> Self {
        let thought = entry.thought.as_ref();
        let branch = thought.and_then(|thought| thought.branch.as_deref());
        Self {
            is_rebellion: thought.is_some_and(|thought| thought.rebellion),
            challenges_assumption: thought.is_some_and(|thought| thought.challenges_assumption),
            branch_id: branch.unwrap_or(MAIN_BRANCH).to_owned(),
        }
    }
}
