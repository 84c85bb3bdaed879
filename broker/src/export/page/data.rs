//! The JSON that the page reads, whether it is embedded or fetched.

use protocol::{
    EntryId,
    wire::{
        self, BranchState, EntryView, Kind, PatternKind, Pin, ReflectionView, Relation,
        ReviewReason, Status, ThoughtView,
    },
};
use serde::Serialize;

/// All that the static page knows.
#[derive(Serialize)]
pub struct Snapshot {
    pub written: i64,
    /// The key of the project to open at.
    pub selected: Option<String>,
    pub projects: Vec<Project>,
    /// Newest first.
    pub entries: Vec<Entry>,
    pub patterns: Vec<Pattern>,
}

#[derive(Serialize)]
pub struct Project {
    /// Its key.
    pub id: String,
    pub name: String,
}

/// What the page knows of an entry beyond its view.
pub struct Placement {
    /// Its project's key.
    pub project: String,
    pub links: Vec<(Relation, EntryId)>,
    /// How many links are not listed. Nothing else is told of them.
    pub outside: usize,
    /// What stands in a superseded entry's place, or the root of a thought's tree.
    pub lead: Option<EntryId>,
    pub forgotten: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    id: EntryId,
    kind: Kind,
    status: Status,
    time: i64,
    project: String,
    topic: String,
    client: String,
    device: String,
    branch: String,
    text: String,
    detail: String,
    alternatives: Vec<String>,
    files: Vec<String>,
    to: String,
    thought: Option<ThoughtView>,
    reflection: Option<ReflectionView>,
    links: Vec<(Relation, EntryId)>,
    outside: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    lead: Option<EntryId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    person: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    review: Option<ReviewReason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    branch_state: Option<BranchState>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files_gone: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gone_in: Option<String>,
    #[serde(skip_serializing_if = "is_false")]
    still_governs: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pin: Option<Pin>,
    #[serde(skip_serializing_if = "is_false")]
    private: bool,
    #[serde(skip_serializing_if = "is_false")]
    amended: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    earlier: Vec<Wording>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_file: Option<String>,
    #[serde(skip_serializing_if = "is_false")]
    forgotten: bool,
    #[serde(skip_serializing_if = "is_false")]
    clipped: bool,
}

#[derive(Serialize)]
struct Wording {
    until: i64,
    client: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    person: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    alternatives: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    topic: Option<String>,
}

#[derive(Serialize)]
pub struct Pattern {
    /// A key, or none when it was found across all projects.
    project: Option<String>,
    kind: PatternKind,
    summary: String,
    pub entries: Vec<EntryId>,
    total: u32,
}

impl Entry {
    pub fn new(view: EntryView, placement: Placement) -> Self {
        let Placement { project, links, outside, lead, forgotten } = placement;
        Self {
            id: view.id,
            kind: view.kind,
            status: view.status,
            time: view.time.millis(),
            project,
            topic: view.topic.unwrap_or_default(),
            client: view.client,
            device: view.device,
            branch: view.branch,
            text: view.text,
            detail: view.detail,
            alternatives: view.alternatives,
            files: view.files,
            to: view.to.unwrap_or_default(),
            thought: view.thought,
            reflection: view.reflection,
            links,
            outside,
            lead,
            person: view.person,
            review: view.review,
            branch_state: view.branch_state,
            files_gone: view.files_gone,
            gone_in: view.gone_in,
            still_governs: view.still_governs,
            pin: view.pin,
            private: view.private,
            amended: view.amended,
            earlier: view.earlier.into_iter().map(Wording::new).collect(),
            source_file: view.source_file,
            forgotten,
            clipped: view.clipped,
        }
    }

    /// Drops the older half of its earlier wordings. False when it has none.
    pub fn shorten_history(&mut self) -> bool {
        let had_any = !self.earlier.is_empty();
        self.earlier.truncate(self.earlier.len() / 2);
        had_any
    }
}

impl Wording {
    fn new(wording: wire::Wording) -> Self {
        let wire::Wording { until, client, person, text, detail, alternatives, files, topic } =
            wording;
        Self { until: until.millis(), client, person, text, detail, alternatives, files, topic }
    }
}

impl Pattern {
    pub fn new(project: Option<String>, pattern: wire::Pattern) -> Self {
        let wire::Pattern { kind, summary, entries, total } = pattern;
        let entries = entries.iter().map(|entry| entry.id).collect();
        Self { project, kind, summary, entries, total }
    }
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the page's data has only string keys")
}

fn is_false(flag: &bool) -> bool {
    !flag
}
