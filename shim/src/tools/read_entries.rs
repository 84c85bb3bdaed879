//! `read_entries`: whole entries, by their ids.

use protocol::wire::{Call, EntryView};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    results::{
        budget::{self, Fitted, Paging},
        entry_pages,
        envelope::Envelope,
    },
    toolkit::{Effect, Group, Ids, Loading, Tool, ToolCall, ToolError, ToolInfo},
};

#[derive(Deserialize, JsonSchema)]
pub struct ReadEntries {
    /// Name or path
    project: Option<String>,
    /// A result's nextCursor
    cursor: Option<String>,
    ids: Ids,
}

#[derive(Serialize, JsonSchema)]
pub struct EntriesRead {
    #[serde(flatten)]
    envelope: Envelope,
    #[serde(flatten)]
    paging: Paging,
    entries: Vec<Fitted>,
}

impl Tool for ReadEntries {
    const INFO: ToolInfo = ToolInfo {
        name: "read_entries",
        title: "Read entries",
        description: "Read entries whole, with their links. Call it when a headline, excerpt or \
            truncated record is not enough.",
        group: Group::Memory,
        effect: Effect::Reads,
        loading: Loading::OnDemand,
    };
    type Output = EntriesRead;

    async fn run(self, mut call: ToolCall<'_>) -> Result<Self::Output, ToolError> {
        call.set_project(self.project);
        let (entries, meta) =
            call.request::<Vec<EntryView>>(Call::Read { ids: self.ids.0 }).await?;
        let envelope = call.envelope("Entries read", meta);
        let (entries, paging) =
            entry_pages::page(&entries, self.cursor.as_deref(), budget::room(&envelope))?;
        Ok(EntriesRead { envelope, paging, entries })
    }
}
