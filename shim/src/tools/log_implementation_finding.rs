//! `log_implementation_finding`: something learned while building.

use std::num::NonZeroU32;

use protocol::wire::{Body, References};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    results::{
        advice::Nearby,
        budget::{self, Fitted},
        envelope::Receipt,
        record::{self, HeadlineWithStatus},
    },
    toolkit::{Effect, Group, Ids, Loading, Tool, ToolCall, ToolError, ToolInfo},
};

#[derive(Deserialize, JsonSchema)]
pub struct LogImplementationFinding {
    /// Name or path
    project: Option<String>,
    /// Default: the focus
    topic: Option<String>,
    /// Ids of decisions in doubt
    #[serde(default)]
    challenges: Ids,
    /// Ids of findings this corrects
    #[serde(default)]
    supersedes: Ids,
    /// Ids of questions or reflections this answers
    #[serde(default)]
    answers: Ids,
    /// Paths it concerns
    #[serde(default)]
    files: Vec<String>,
    /// Keep it from the team
    #[serde(default)]
    private: bool,
    /// Always give 5-12 other words to find it by: synonyms, product names, symptoms
    #[serde(default)]
    cues: Vec<String>,
    /// Where in the code
    #[serde(default)]
    code_context: String,
    finding: String,
}

#[derive(Serialize, JsonSchema)]
pub struct FindingLogged {
    #[serde(flatten)]
    receipt: Receipt,
    #[serde(skip_serializing_if = "Option::is_none")]
    filed: Option<NonZeroU32>,
    related: Vec<HeadlineWithStatus>,
    nearby: Vec<Nearby>,
    discovery: Fitted,
}

impl Tool for LogImplementationFinding {
    const INFO: ToolInfo = ToolInfo {
        name: "log_implementation_finding",
        title: "Log a finding",
        description: "Record, unasked, something learned while building that will matter later: a \
            constraint, a measurement, a trap. If it casts doubt on a decision, give `challenges` \
            to put that under review.",
        group: Group::Memory,
        effect: Effect::Adds,
        loading: Loading::UpFront,
    };
    type Output = FindingLogged;

    async fn run(self, mut call: ToolCall<'_>) -> Result<Self::Output, ToolError> {
        call.set_project(self.project);
        let body = Body::Finding {
            finding: self.finding,
            code_context: self.code_context,
            private: self.private,
            references: References {
                supersedes: self.supersedes.0,
                challenges: self.challenges.0,
                answers: self.answers.0,
                cites: Vec::new(),
                files: self.files,
                cues: self.cues,
            },
        };
        let (written, meta) = call.write(self.topic, body).await?;
        let mut result = FindingLogged {
            receipt: call.receipt("Finding logged", &written, meta),
            filed: NonZeroU32::new(written.filed),
            related: written.related.iter().map(HeadlineWithStatus::new).collect(),
            nearby: written.nearby.iter().map(Nearby::new).collect(),
            discovery: Fitted::default(),
        };
        result.discovery = record::echo(&written.entry, budget::room(&result));
        Ok(result)
    }
}
