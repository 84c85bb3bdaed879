//! `resolve`: answers, closes, reaffirms or retires an entry.

use std::num::NonZeroU32;

use protocol::wire::{Body, Kind, Relation};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    results::{
        budget::{self, Fitted},
        envelope::Receipt,
        record::{self, HeadlineWithStatus},
    },
    toolkit::{Effect, Group, Ids, Loading, Tool, ToolCall, ToolError, ToolInfo},
};

const AFTER_AN_IDEA: &str = "branch_thought takes a thought further. If the user adopts it or it \
    needs looking into, give its id as `cites` to log_design_decision or log_question.";

#[derive(Deserialize, JsonSchema)]
pub struct Resolve {
    /// Name or path
    project: Option<String>,
    /// One or several
    #[schemars(with = "String")]
    id: Ids,
    /// Withdraw a decision or finding
    #[serde(default)]
    retire: bool,
    /// The answer or the reason
    resolution: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Resolved {
    #[serde(flatten)]
    receipt: Receipt,
    #[serde(skip_serializing_if = "Option::is_none")]
    filed: Option<NonZeroU32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resolved: Option<HeadlineWithStatus>,
    /// The others, when several ids were given.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    also_resolved: Vec<HeadlineWithStatus>,
    resolution: Fitted,
}

impl Tool for Resolve {
    const INFO: ToolInfo = ToolInfo {
        name: "resolve",
        title: "Resolve an entry",
        description: "Call this unasked to answer a question, close a handoff that you took up, \
            reaffirm a challenged decision, or keep a brief's answer.",
        group: Group::Memory,
        effect: Effect::Adds,
        loading: Loading::OnDemand,
    };
    type Output = Resolved;

    async fn run(self, mut call: ToolCall<'_>) -> Result<Self::Output, ToolError> {
        call.set_project(self.project);
        let body =
            Body::Resolution { of: self.id.0, resolution: self.resolution, retire: self.retire };
        let (written, mut meta) = call.write(None, body).await?;
        let relation = if self.retire { Relation::Retires } else { Relation::Resolves };
        let targets = || written.entry.linked(relation);
        let message = if self.retire {
            "Retired"
        } else if targets().all(|target| target.kind == Kind::Decision) {
            "Reaffirmed"
        } else {
            "Resolved"
        };
        if targets().map(|target| target.kind).eq([Kind::Thought]) {
            meta.notes.push(AFTER_AN_IDEA.into());
        }
        let mut result = Resolved {
            receipt: call.receipt(message, &written, meta),
            filed: NonZeroU32::new(written.filed),
            resolved: targets().next().map(HeadlineWithStatus::new),
            also_resolved: targets().skip(1).map(HeadlineWithStatus::new).collect(),
            resolution: Fitted::default(),
        };
        result.resolution = record::echo(&written.entry, budget::room(&result));
        Ok(result)
    }
}
