//! `get_context`: the briefing.

use protocol::{
    text,
    wire::{Brief, Briefing, BriefingScope, Call},
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    nudges,
    results::{
        briefing::{self, BriefingRequest, BriefingResult},
        envelope::message_as_of,
    },
    toolkit::{Choice, Effect, End, Group, Loading, Start, Tool, ToolCall, ToolError, ToolInfo},
};

const TOPIC_BYTES: usize = 80;

#[derive(Deserialize, JsonSchema)]
pub struct GetContext {
    /// Name or path
    project: Option<String>,
    /// Your client, e.g. desktop or code
    tool: Option<String>,
    /// Default current: what matters now
    scope: Option<Choice<BriefingScope>>,
    /// A result's nextCursor
    cursor: Option<String>,
    /// List what changed since a date, or an age such as 7d
    since: Option<Start>,
    /// Show what stood then
    as_of: Option<End>,
    /// Only what governs these paths
    #[serde(default)]
    files: Vec<String>,
    /// Choose by this, not by the focus
    query: Option<String>,
}

impl Tool for GetContext {
    const INFO: ToolInfo = ToolInfo {
        name: "get_context",
        title: "Get the briefing",
        description: "Call this first in any conversation about a project, unasked, and when the \
            user refers to earlier work. Returns what their AI clients and teammates recorded: the \
            focus, decisions with reasons, what needs review, handoffs and open questions.",
        group: Group::Memory,
        effect: Effect::Reads,
        loading: Loading::UpFront,
    };
    type Output = BriefingResult;

    async fn run(self, mut call: ToolCall<'_>) -> Result<Self::Output, ToolError> {
        call.set_project(self.project);
        call.set_client(self.tool);
        // Whatever a briefing left out is in `all`, so every cursor leads there.
        let scope = if self.cursor.is_some() {
            BriefingScope::All
        } else {
            self.scope.map_or(BriefingScope::Current, |Choice(scope)| scope)
        };
        let cursor = self.cursor.filter(|cursor| cursor != briefing::FIRST_PAGE);
        let (as_of, since) = (self.as_of.map(|End(end)| end), self.since.map(|Start(start)| start));
        let (files, is_for_files) = (self.files.clone(), !self.files.is_empty());
        let brief = Brief { scope, query: self.query, cursor: cursor.clone(), files, as_of, since };
        let (candidates, mut meta) = call.request::<Briefing>(Call::Brief(brief)).await?;
        if meta.project.is_some() && as_of.is_none() {
            meta.notes.extend(note_on_unfiled(&candidates));
        }
        meta.notes.extend(note_on_abandoned(&candidates));
        let request = BriefingRequest {
            scope,
            cursor: cursor.as_deref(),
            client: call.client(),
            is_for_files,
        };
        let message = message_as_of("Context retrieved".into(), as_of);
        let mut envelope = call.envelope(&message, meta);
        if let Some(invitation) = &candidates.invitation {
            envelope.add_note(nudges::invitation(invitation));
        }
        Ok(briefing::pack(&candidates, envelope, &request))
    }
}

fn note_on_unfiled(briefing: &Briefing) -> Option<String> {
    let entries = briefing.focus.iter().chain(&briefing.entries).chain(&briefing.peripheral);
    let mut unfiled = entries.filter(|entry| entry.project.is_none());
    let topic = unfiled.find_map(|entry| entry.topic.as_deref())?;
    Some(format!(
        "Entries marked unfiled belong to no project yet. If {:?} is this project's work, \
         set_focus on that topic files them here.",
        text::one_line(topic, TOPIC_BYTES)
    ))
}

fn note_on_abandoned(briefing: &Briefing) -> Option<String> {
    (!briefing.abandoned.is_empty()).then(|| {
        "Some decisions under needsReview were made on a branch that was abandoned. One resolve \
         with all their ids keeps them, or with `retire` ends them."
            .into()
    })
}
