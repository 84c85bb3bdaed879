//! `get_focus_history`: the current focus and the earlier ones.

use protocol::wire::{Call, EntryView, FocusHistory};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    results::{
        budget::{self, Fitted, Paging},
        envelope::Envelope,
        record::Record,
    },
    toolkit::{Effect, Group, Limit, Loading, Tool, ToolCall, ToolError, ToolInfo},
};

const FOCUS_BYTES: usize = 2000;

#[derive(Deserialize, JsonSchema)]
pub struct GetFocusHistory {
    /// Name or path
    project: Option<String>,
    /// Default 10
    #[serde(default)]
    limit: Limit,
    /// A result's nextCursor
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Foci {
    #[serde(flatten)]
    envelope: Envelope,
    current_focus: Option<Fitted>,
    history: Vec<Fitted>,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for GetFocusHistory {
    const INFO: ToolInfo = ToolInfo {
        name: "get_focus_history",
        title: "Get the focus history",
        description: "List earlier foci, newest first, when the user asks what they worked on.",
        group: Group::Memory,
        effect: Effect::Reads,
        loading: Loading::OnDemand,
    };
    type Output = Foci;

    async fn run(self, mut call: ToolCall<'_>) -> Result<Self::Output, ToolError> {
        call.set_project(self.project);
        let request = Call::FocusHistory { limit: self.limit.0, cursor: self.cursor };
        let (foci, meta) = call.request::<FocusHistory>(request).await?;
        let project = meta.project.clone();
        let show =
            |focus: &EntryView| budget::fit(&Record::new(focus, project.as_deref()), FOCUS_BYTES);
        let mut result = Foci {
            envelope: call.envelope("Focus history retrieved", meta),
            current_focus: foci.current.as_ref().map(show),
            history: Vec::new(),
            paging: Paging::default(),
        };
        let earlier = foci.earlier.hits.iter().map(|hit| show(&hit.entry));
        (result.history, result.paging) =
            budget::fill_page(budget::room(&result), &foci.earlier, earlier);
        Ok(result)
    }
}
