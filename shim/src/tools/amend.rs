//! `amend`: corrects, moves, links or restores an entry.

use protocol::{
    ProjectRef,
    wire::{Amendment, Body, Pin},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    results::{
        budget::{self, Fitted},
        envelope::Receipt,
        record,
    },
    toolkit::{Choice, Effect, Group, Ids, Loading, Tool, ToolCall, ToolError, ToolInfo},
};

#[derive(Deserialize, JsonSchema)]
pub struct Amend {
    project: Option<String>,
    id: String,
    /// Undo forget
    #[serde(default)]
    restore: bool,
    /// Another project
    move_to: Option<String>,
    /// Ids it replaces
    supersedes: Option<Ids>,
    topic: Option<String>,
    files: Option<Vec<String>>,
    pin: Option<Choice<Pin>>,
    /// Keep it from the team; false shares it
    private: Option<bool>,
    /// Other words to find it by
    cues: Option<Vec<String>>,
    alternatives: Option<Vec<String>>,
    text: Option<String>,
    /// Or its context
    reasoning: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Amended {
    #[serde(flatten)]
    receipt: Receipt,
    entry: Fitted,
}

impl Tool for Amend {
    const INFO: ToolInfo = ToolInfo {
        name: "amend",
        title: "Correct an entry",
        description: "Correct a mistake in an entry, which keeps its id, date and status. Only \
            the fields given change; a list replaces the old one. For a change of mind, log a new \
            decision.",
        group: Group::Memory,
        effect: Effect::Adds,
        loading: Loading::OnDemand,
    };
    type Output = Amended;

    async fn run(self, mut call: ToolCall<'_>) -> Result<Self::Output, ToolError> {
        call.set_project(self.project);
        let amendment = Amendment {
            of: self.id,
            text: self.text,
            detail: self.reasoning,
            alternatives: self.alternatives,
            files: self.files,
            cues: self.cues,
            pin: self.pin.map(|Choice(pin)| pin),
            private: self.private,
            supersedes: self.supersedes.map(|Ids(ids)| ids),
            move_to: self.move_to.map(destination).transpose()?,
            restore: self.restore,
        };
        let (written, meta) = call.write(self.topic, Body::Amendment(Box::new(amendment))).await?;
        let message = if self.restore { "Restored" } else { "Amended" };
        let receipt = call.receipt_of_correction(message, &written, meta);
        let entry = record::echo_whole(&written.entry, budget::room(&receipt));
        Ok(Amended { receipt, entry })
    }
}

fn destination(given: String) -> Result<ProjectRef, ToolError> {
    ProjectRef::parse(&given).ok().flatten().ok_or(ToolError::NoDestination(given))
}
