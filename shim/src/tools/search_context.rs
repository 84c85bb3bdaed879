//! `search_context`: entries of any kind, by words and filters.

use protocol::{
    text,
    wire::{BranchState, Call, Hit, Kind, Page, Search, Status},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    results::{
        budget::{self, Paging},
        envelope::{Envelope, message_as_of},
        record::Filing,
    },
    toolkit::{
        Choice, Effect, End, Group, Limit, Loading, Start, Tool, ToolCall, ToolError, ToolInfo,
    },
};

#[derive(Deserialize, JsonSchema)]
pub struct SearchContext {
    /// Name, path, or * for all
    project: Option<String>,
    kind: Option<Choice<Kind>>,
    status: Option<Choice<Status>>,
    topic: Option<String>,
    file: Option<String>,
    /// A date, or an age such as 7d
    since: Option<Start>,
    until: Option<End>,
    /// Search what stood then
    as_of: Option<End>,
    /// Default 10
    #[serde(default)]
    limit: Limit,
    /// A result's nextCursor
    cursor: Option<String>,
    query: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Matches {
    #[serde(flatten)]
    envelope: Envelope,
    hits: Vec<Match>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Match {
    id: String,
    #[schemars(with = "String")]
    kind: Kind,
    #[schemars(with = "String")]
    status: Status,
    date: String,
    excerpt: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    person: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    superseded_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    branch_state: Option<BranchState>,
    #[serde(flatten)]
    filing: Filing,
}

impl Tool for SearchContext {
    const INFO: ToolInfo = ToolInfo {
        name: "search_context",
        title: "Search the memory",
        description: "Search everything recorded, by a question or any words. Call it unasked \
            before proposing a design, to see whether it was decided or rejected already. With no \
            query, lists the newest.",
        group: Group::Memory,
        effect: Effect::Reads,
        loading: Loading::UpFront,
    };
    type Output = Matches;

    async fn run(self, mut call: ToolCall<'_>) -> Result<Self::Output, ToolError> {
        call.set_project(self.project);
        let as_of = self.as_of.map(|End(end)| end);
        let search = Search {
            query: self.query,
            without_scaffolding: self.kind.is_none(),
            kinds: Vec::from_iter(self.kind.map(|Choice(kind)| kind)),
            statuses: Vec::from_iter(self.status.map(|Choice(status)| status)),
            topic: self.topic,
            file: self.file,
            since: self.since.map(|Start(start)| start),
            until: self.until.map(|End(end)| end),
            as_of,
            limit: self.limit.0,
            cursor: self.cursor,
            ..Search::default()
        };
        let (page, meta) = call.request::<Page>(Call::Search(search)).await?;
        let matches = text::count(page.total as usize, "match", "matches");
        let envelope = call.envelope(&message_as_of(matches, as_of), meta);
        let hits = page.hits.iter().map(|hit| Match::new(hit, envelope.project.as_deref()));
        let (hits, paging) = budget::fill_page(budget::room(&envelope), &page, hits);
        Ok(Matches { envelope, hits, paging })
    }
}

impl Match {
    fn new(Hit { entry, excerpt, successor, .. }: &Hit, project: Option<&str>) -> Self {
        Self {
            id: entry.id.short(),
            kind: entry.kind,
            status: entry.status,
            date: entry.time.date(),
            excerpt: excerpt.clone(),
            person: entry.person.clone(),
            superseded_by: successor.map(|successor| successor.short()),
            branch_state: entry.branch_state,
            filing: Filing::new(entry, project),
        }
    }
}
