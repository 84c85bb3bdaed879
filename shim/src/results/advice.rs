//! The earlier decisions that a write brings up.

use protocol::wire::{self, Status};
use schemars::JsonSchema;
use serde::Serialize;

use super::record::{Headline, HeadlineWithStatus};

/// An earlier decision that turned down what this one chooses, or that chose it and has ended.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RejectedBefore {
    #[serde(flatten)]
    decision: HeadlineWithStatus,
    alternative: String,
    /// Why it was turned down, or why it ended.
    reasoning: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    ended_by: Option<Headline>,
}

/// A decision that may be on the same matter.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Nearby {
    #[serde(flatten)]
    decision: Headline,
    rejected: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    why_retired: Option<String>,
}

impl RejectedBefore {
    pub fn new(rejection: &wire::Rejection) -> Self {
        Self {
            decision: HeadlineWithStatus::new(&rejection.decision),
            alternative: rejection.alternative.clone(),
            reasoning: rejection.reasoning.clone(),
            ended_by: rejection.ended_by.as_ref().map(Headline::new),
        }
    }
}

impl Nearby {
    pub fn new(nearby: &wire::Nearby) -> Self {
        let status = nearby.decision.status;
        Self {
            decision: Headline::new(&nearby.decision),
            rejected: nearby.rejected.clone(),
            status: (status != Status::Standing).then_some(status),
            why_retired: nearby.why_retired.clone(),
        }
    }
}
