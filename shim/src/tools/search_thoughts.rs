//! `search_thoughts`: earlier thoughts, with short previews.

use protocol::{
    text,
    wire::{Call, Hit, Kind, Page, Search},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    results::{
        budget::{self, Fitted, Paging},
        envelope::Envelope,
        record::{Filing, ThoughtFlags},
    },
    toolkit::{Effect, Group, Limit, Loading, Tool, ToolCall, ToolError, ToolInfo},
};

const HIT_BYTES: usize = 300;
const PREVIEW_BYTES: usize = 90;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SearchThoughts {
    /// Name or path
    project: Option<String>,
    /// A branch's id, or main
    branch_id: Option<String>,
    is_rebellion: Option<bool>,
    challenges_assumption: Option<bool>,
    /// Default 10
    #[serde(default)]
    limit: Limit,
    /// A result's nextCursor
    cursor: Option<String>,
    query: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Thoughts {
    #[serde(flatten)]
    envelope: Envelope,
    count: usize,
    thoughts: Vec<Fitted>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
struct Preview {
    id: String,
    #[serde(flatten)]
    flags: ThoughtFlags,
    timestamp: Option<i64>,
    preview: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unanswered: bool,
    #[serde(flatten)]
    filing: Filing,
}

impl Tool for SearchThoughts {
    const INFO: ToolInfo = ToolInfo {
        name: "search_thoughts",
        title: "Search thoughts",
        description: "List earlier thoughts with short previews, when returning to a problem. \
            read_entries gives their full text.",
        group: Group::Thoughts,
        effect: Effect::Reads,
        loading: Loading::OnDemand,
    };
    type Output = Thoughts;

    async fn run(self, mut call: ToolCall<'_>) -> Result<Self::Output, ToolError> {
        call.set_project(self.project);
        let search = Search {
            query: self.query,
            kinds: vec![Kind::Thought],
            branch: self.branch_id,
            rebellion: self.is_rebellion,
            challenges_assumption: self.challenges_assumption,
            limit: self.limit.0,
            cursor: self.cursor,
            ..Search::default()
        };
        let (page, meta) = call.request::<Page>(Call::Search(search)).await?;
        let result = Thoughts {
            envelope: call.envelope(&text::count(page.total as usize, "match", "matches"), meta),
            count: page.hits.len(),
            thoughts: Vec::new(),
            paging: Paging::default(),
        };
        let previews = page.hits.iter().map(|hit| preview(hit, result.envelope.project.as_deref()));
        let (thoughts, paging) = budget::fill_page(budget::room(&result), &page, previews);
        Ok(Thoughts { count: thoughts.len(), thoughts, paging, ..result })
    }
}

fn preview(Hit { entry, excerpt, .. }: &Hit, project: Option<&str>) -> Fitted {
    let preview = Preview {
        id: entry.id.short(),
        flags: ThoughtFlags::new(entry),
        timestamp: entry.time.known().map(protocol::Time::millis),
        preview: text::one_line(excerpt, PREVIEW_BYTES),
        unanswered: entry.thought.as_ref().is_some_and(|thought| thought.unanswered),
        filing: Filing::new(entry, project),
    };
    budget::fit(&preview, HIT_BYTES)
}
