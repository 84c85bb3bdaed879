//! `page_act`: what a person does to an entry in the page.

use protocol::{
    EntryId,
    wire::{Amendment, Body, Call, Movement, PageCall, Pin, Written},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::PageError;
use crate::{
    connection::{Connection, RequestOptions},
    toolkit::{Choice, REDACTED_NOTE},
};

#[derive(Deserialize, JsonSchema)]
pub struct Act {
    /// Random. A call that is repeated with the same key is stored once
    key: String,
    action: Action,
    ids: Vec<String>,
    text: Option<String>,
    reasoning: Option<String>,
    alternatives: Option<Vec<String>>,
    pin: Option<Choice<Pin>>,
    #[serde(default)]
    restore: bool,
    /// A project's short id, or "" to make it unfiled
    move_to: Option<String>,
    /// The key of a move to take back
    undoes: Option<String>,
    /// A sentence for the model's next tool result
    tell: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Resolve,
    Retire,
    Forget,
    Amend,
}

impl Act {
    pub async fn run(
        mut self,
        connection: &mut Connection,
        options: &RequestOptions,
    ) -> Result<String, PageError> {
        let id_of = |key: &str| EntryId::derive(&["page", key]);
        let (id, tell) = (id_of(&self.key), self.tell.take());
        let undo = self.undoes.as_deref().map(id_of).map(Movement::Undo);
        let movement = undo.or(self.move_to.take().map(Movement::To));
        let call = Call::Page(PageCall::Act { id, body: Box::new(self.body()?), movement });
        let (written, mut meta) = connection.request::<Written>(options, call).await?;
        if let Some(sentence) = tell {
            connection.page_notes.add(id, &sentence);
        }
        if !written.redacted.is_empty() {
            meta.notes.insert(0, REDACTED_NOTE.into());
        }
        Ok(json!({"id": written.entry.id, "notes": meta.notes}).to_string())
    }

    fn body(self) -> Result<Body, PageError> {
        let only_id = |action| match &self.ids[..] {
            [] => Err(PageError::Missing("ids")),
            [id] => Ok(id.clone()),
            _ => Err(PageError::SeveralIds(action)),
        };
        let without_blanks =
            |items: Vec<String>| items.into_iter().filter(|item| !item.trim().is_empty()).collect();
        Ok(match self.action {
            Action::Resolve | Action::Retire => Body::Resolution {
                of: self.ids,
                resolution: self.text.unwrap_or_default(),
                retire: self.action == Action::Retire,
            },
            Action::Forget => Body::Forgetting { of: only_id("forget")? },
            Action::Amend => Body::Amendment(Box::new(Amendment {
                of: only_id("amend")?,
                text: self.text,
                detail: self.reasoning,
                alternatives: self.alternatives.map(without_blanks),
                pin: self.pin.map(|Choice(pin)| pin),
                restore: self.restore,
                ..Amendment::default()
            })),
        })
    }
}
