//! `log_design_decision`: a decision, its reason, and the options that it turned down.

use std::num::NonZeroU32;

use protocol::wire::{Body, Pin, References};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    results::{
        advice::{Nearby, RejectedBefore},
        budget::{self, Fitted},
        envelope::Receipt,
        record::{self, Headline, HeadlineWithStatus},
    },
    toolkit::{Choice, Effect, Group, Ids, Loading, Tool, ToolCall, ToolError, ToolInfo},
};

/// Search finds an entry in other words only through these, so the description insists on them.
const CUES: &str = "Always give 5-12 words or short phrases, NOT in the text, that someone about \
    to touch or contradict this would use: synonyms, rival product names, symptoms";
const LOGGED_BESIDE_RELATED: &str = "Decision logged. If it replaces a related one, call amend \
    with its id and `supersedes`.";
const MAY_ANSWER: &str = "If this answers a question in `mayAnswer`, call resolve with its id.";

#[derive(Deserialize, JsonSchema)]
pub struct LogDesignDecision {
    /// Name or path
    project: Option<String>,
    /// Default: the focus
    topic: Option<String>,
    /// Ids of decisions this replaces
    #[serde(default)]
    supersedes: Ids,
    /// Ids of questions this answers
    #[serde(default)]
    answers: Ids,
    /// Ids of thoughts it came from
    #[serde(default)]
    cites: Ids,
    /// Paths it concerns
    #[serde(default)]
    files: Vec<String>,
    /// Keep it in every briefing: a founding rule, or everywhere for the user's own
    pin: Option<Choice<Pin>>,
    /// Keep it from the team
    #[serde(default)]
    private: bool,
    #[schemars(description = CUES)]
    #[serde(default)]
    cues: Vec<String>,
    /// Options turned down
    #[serde(default)]
    alternatives: Vec<String>,
    /// One sentence
    decision: String,
    /// Why
    reasoning: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DecisionLogged {
    #[serde(flatten)]
    receipt: Receipt,
    #[serde(skip_serializing_if = "Option::is_none")]
    filed: Option<NonZeroU32>,
    related: Vec<HeadlineWithStatus>,
    rejected_before: Vec<RejectedBefore>,
    nearby: Vec<Nearby>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    may_answer: Vec<Headline>,
    decision: Fitted,
}

impl Tool for LogDesignDecision {
    const INFO: ToolInfo = ToolInfo {
        name: "log_design_decision",
        title: "Log a decision",
        description: "Record a decision, unasked, as soon as the user settles one, so that their \
            other clients know it. If `related` or `nearby` shows one that this replaces, \
            amend it with `supersedes`. Tell the user about `rejectedBefore`.",
        group: Group::Memory,
        effect: Effect::Adds,
        loading: Loading::UpFront,
    };
    type Output = DecisionLogged;

    async fn run(self, mut call: ToolCall<'_>) -> Result<Self::Output, ToolError> {
        call.set_project(self.project);
        let body = Body::Decision {
            decision: self.decision,
            reasoning: self.reasoning,
            alternatives: self.alternatives,
            pin: self.pin.map(|Choice(pin)| pin),
            private: self.private,
            references: References {
                supersedes: self.supersedes.0,
                challenges: Vec::new(),
                answers: self.answers.0,
                cites: self.cites.0,
                files: self.files,
                cues: self.cues,
            },
        };
        let (written, mut meta) = call.write(self.topic, body).await?;
        if !written.may_answer.is_empty() {
            meta.notes.push(MAY_ANSWER.into());
        }
        let message =
            if written.related.is_empty() { "Decision logged" } else { LOGGED_BESIDE_RELATED };
        let mut result = DecisionLogged {
            receipt: call.receipt(message, &written, meta),
            filed: NonZeroU32::new(written.filed),
            related: written.related.iter().map(HeadlineWithStatus::new).collect(),
            rejected_before: written.rejected_before.iter().map(RejectedBefore::new).collect(),
            nearby: written.nearby.iter().map(Nearby::new).collect(),
            may_answer: written.may_answer.iter().map(Headline::new).collect(),
            decision: Fitted::default(),
        };
        result.decision = record::echo(&written.entry, budget::room(&result));
        Ok(result)
    }
}
