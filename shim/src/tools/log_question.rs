//! `log_question`: a question that cannot be settled now.

use protocol::wire::Body;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    results::{
        budget::{self, Fitted},
        envelope::Receipt,
        record,
    },
    toolkit::{Effect, Group, Ids, Loading, Tool, ToolCall, ToolError, ToolInfo},
};

#[derive(Deserialize, JsonSchema)]
pub struct LogQuestion {
    /// Name or path
    project: Option<String>,
    /// Default: the focus
    topic: Option<String>,
    /// Ids of thoughts it came from
    #[serde(default)]
    cites: Ids,
    /// Keep it from the team
    #[serde(default)]
    private: bool,
    question: String,
}

#[derive(Serialize, JsonSchema)]
pub struct QuestionLogged {
    #[serde(flatten)]
    receipt: Receipt,
    question: Fitted,
}

impl Tool for LogQuestion {
    const INFO: ToolInfo = ToolInfo {
        name: "log_question",
        title: "Log a question",
        description: "Record a question, unasked, when it matters and cannot be settled now. It \
            stays in briefings until answered.",
        group: Group::Memory,
        effect: Effect::Adds,
        loading: Loading::OnDemand,
    };
    type Output = QuestionLogged;

    async fn run(self, mut call: ToolCall<'_>) -> Result<Self::Output, ToolError> {
        call.set_project(self.project);
        let body =
            Body::Question { question: self.question, private: self.private, cites: self.cites.0 };
        let (written, meta) = call.write(self.topic, body).await?;
        let receipt = call.receipt("Question logged", &written, meta);
        let question = record::echo(&written.entry, budget::room(&receipt));
        Ok(QuestionLogged { receipt, question })
    }
}
