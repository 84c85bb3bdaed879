//! `bridge_conversation`: a handoff to the next conversation.

use protocol::{
    text,
    wire::{Body, Mention},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    results::{
        budget::{self, Fitted},
        envelope::Receipt,
        record,
    },
    toolkit::{Effect, Group, Loading, Tool, ToolCall, ToolError, ToolInfo, client_name},
};

const QUESTIONS_BYTES: usize = 7000;
/// What the questions leave for the handoff itself.
const HANDOFF_BYTES: usize = 600;

#[derive(Deserialize, JsonSchema)]
pub struct BridgeConversation {
    /// Name or path
    project: Option<String>,
    from_tool: Option<String>,
    /// e.g. desktop or code
    to_tool: Option<String>,
    #[serde(default)]
    open_questions: Vec<String>,
    /// Where things stand, and the next step
    summary: String,
}

#[derive(Serialize, JsonSchema)]
pub struct HandoffLeft {
    #[serde(flatten)]
    receipt: Receipt,
    questions: Vec<Question>,
    bridge: Fitted,
}

#[derive(Serialize, JsonSchema)]
struct Question {
    id: String,
    question: String,
}

impl Tool for BridgeConversation {
    const INFO: ToolInfo = ToolInfo {
        name: "bridge_conversation",
        title: "Hand off",
        description: "Leave a handoff for the next conversation, in any client. Call it unasked \
            when a piece of work ends or the user is about to switch. It stays open until \
            resolved.",
        group: Group::Memory,
        effect: Effect::Adds,
        loading: Loading::OnDemand,
    };
    type Output = HandoffLeft;

    async fn run(self, mut call: ToolCall<'_>) -> Result<Self::Output, ToolError> {
        call.set_project(self.project);
        call.set_client(self.from_tool);
        let body = Body::Handoff {
            to: self.to_tool.map(client_name),
            summary: self.summary,
            questions: self.open_questions,
        };
        let (written, meta) = call.write(None, body).await?;
        let receipt = call.receipt("Handoff left", &written, meta);

        let questions = &written.entry.questions;
        let room = QUESTIONS_BYTES.min(budget::room(&receipt).saturating_sub(HANDOFF_BYTES));
        let each = room / questions.len().max(1);
        let questions = questions.iter().map(|question| Question::within(question, each)).collect();
        let mut result = HandoffLeft { receipt, questions, bridge: Fitted::default() };
        result.bridge = record::echo(&written.entry, budget::room(&result));
        Ok(result)
    }
}

impl Question {
    /// The id is given, however little of the text there is room for.
    fn within(question: &Mention, bytes: usize) -> Self {
        let cut_to = |limit| Self {
            id: question.id.short(),
            question: text::clip(&question.headline, limit).into_owned(),
        };
        let limits = budget::shrinking_limits(bytes, text::CUT.len(), |limit| limit * 3 / 4);
        limits.map(cut_to).find(|shown| budget::size(shown) < bytes).unwrap_or_else(|| cut_to(0))
    }
}
