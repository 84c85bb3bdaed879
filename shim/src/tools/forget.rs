//! `forget`: hides an entry everywhere.

use protocol::wire::{Body, Kind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    results::envelope::Envelope,
    toolkit::{Effect, Group, Loading, Tool, ToolCall, ToolError, ToolInfo},
};

const HIDDEN: &str = "Hidden everywhere; amend with `restore` brings it back. To destroy its text, \
    the user can run `broker purge ID`.";

#[derive(Deserialize, JsonSchema)]
pub struct Forget {
    /// Name or path
    project: Option<String>,
    id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Forgotten {
    #[serde(flatten)]
    envelope: Envelope,
    forgotten: HiddenEntry,
}

#[derive(Serialize, JsonSchema)]
struct HiddenEntry {
    id: String,
    #[schemars(with = "String")]
    kind: Kind,
}

impl Tool for Forget {
    const INFO: ToolInfo = ToolInfo {
        name: "forget",
        title: "Forget an entry",
        description: "Hide an entry everywhere. Only when the user asks, or it was \
            logged by mistake. For what is outdated, supersede or retire.",
        group: Group::Memory,
        effect: Effect::Hides,
        loading: Loading::OnDemand,
    };
    type Output = Forgotten;

    async fn run(self, mut call: ToolCall<'_>) -> Result<Self::Output, ToolError> {
        call.set_project(self.project);
        let (written, meta) = call.write(None, Body::Forgetting { of: self.id }).await?;
        let forgotten = HiddenEntry { id: written.entry.id.short(), kind: written.entry.kind };
        Ok(Forgotten { envelope: call.envelope(HIDDEN, meta), forgotten })
    }
}
