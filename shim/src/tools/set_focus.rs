//! `set_focus`: what the work is about now.

use std::num::NonZeroU32;

use protocol::wire::Body;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    results::{
        budget::{self, Fitted},
        envelope::Receipt,
        record,
    },
    toolkit::{Effect, Group, Loading, Tool, ToolCall, ToolError, ToolInfo},
};

#[derive(Deserialize, JsonSchema)]
pub struct SetFocus {
    /// Name or path
    project: Option<String>,
    /// Your client, e.g. desktop or code
    tool: Option<String>,
    /// A few words
    topic: String,
    /// The goal and its constraints
    #[serde(default)]
    context: String,
}

#[derive(Serialize, JsonSchema)]
pub struct FocusSet {
    #[serde(flatten)]
    receipt: Receipt,
    #[serde(skip_serializing_if = "Option::is_none")]
    filed: Option<NonZeroU32>,
    focus: Fitted,
}

impl Tool for SetFocus {
    const INFO: ToolInfo = ToolInfo {
        name: "set_focus",
        title: "Set the focus",
        description: "Record what the work is about now. Call it unasked when work on a subject \
            starts or the subject changes; later entries take this topic. Outside a repository, \
            name the project.",
        group: Group::Memory,
        effect: Effect::Adds,
        loading: Loading::OnDemand,
    };
    type Output = FocusSet;

    async fn run(self, mut call: ToolCall<'_>) -> Result<Self::Output, ToolError> {
        call.set_project(self.project);
        call.set_client(self.tool);
        let body = Body::Focus { context: self.context };
        let (written, meta) = call.write(Some(self.topic), body).await?;
        let mut result = FocusSet {
            receipt: call.receipt("Focus set", &written, meta),
            filed: NonZeroU32::new(written.filed),
            focus: Fitted::default(),
        };
        result.focus = record::echo(&written.entry, budget::room(&result));
        Ok(result)
    }
}
