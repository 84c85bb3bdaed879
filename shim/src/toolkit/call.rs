//! What a running tool can do: talk to the broker, ask a model, and start its result.

use std::time::{Duration, Instant};

use protocol::wire::{Answer, Body, Call, ModelCommand, Written, WrongAnswer};
use tokio::sync::MutexGuard;

use super::{arguments::Ignored, error::ToolError};
use crate::{
    connection::{Connection, ReplyMeta, RequestOptions},
    model::{self, Prompt},
    peer::Peer,
    results::envelope::{Envelope, Receipt},
};

/// A script may close our stdin as soon as it has sent its request.
const HANG_UP_GRACE: Duration = Duration::from_secs(2);
pub const REDACTED_NOTE: &str = "A secret was redacted before storage. If it was real, rotate it.";
const UNFILED_NOTE: &str =
    "This is unfiled. Pass `project` to file it; set_focus with one covers later entries.";

/// One call of a tool. Later calls wait for as long as it holds the connection.
pub struct ToolCall<'a> {
    connection: MutexGuard<'a, Connection>,
    peer: &'a Peer,
    options: RequestOptions,
    /// Whether this client is offered `resolve`.
    pub can_resolve: bool,
    /// The arguments that the tool does not know.
    pub(super) ignored: Ignored,
}

impl<'a> ToolCall<'a> {
    pub fn new(connection: MutexGuard<'a, Connection>, peer: &'a Peer, received: Instant) -> Self {
        let options = RequestOptions {
            client: peer.name(),
            project: None,
            wants_news: true,
            received,
            timeout: None,
        };
        Self { connection, peer, options, can_resolve: false, ignored: Ignored::default() }
    }

    /// Applies the tool's `project` argument.
    pub fn set_project(&mut self, project: Option<String>) {
        self.options.project = project;
    }

    /// Applies an argument by which the caller names its own client.
    pub fn set_client(&mut self, client: Option<String>) {
        if let Some(client) = client {
            self.options.client = client_name(client);
        }
    }

    pub fn client(&self) -> &str {
        &self.options.client
    }

    /// In a repeated call, the [`Prompt::state`] of the first round, as the client echoes it.
    pub fn state(&self) -> Option<&str> {
        self.peer.state.as_deref()
    }

    pub async fn request<T>(&mut self, call: Call) -> Result<(T, ReplyMeta), ToolError>
    where
        T: TryFrom<Answer, Error = WrongAnswer>,
    {
        Ok(self.connection.request(&self.options, call).await?)
    }

    /// For a step before the last, whose news would never be shown.
    pub async fn request_without_news<T>(&mut self, call: Call) -> Result<(T, ReplyMeta), ToolError>
    where
        T: TryFrom<Answer, Error = WrongAnswer>,
    {
        let options = RequestOptions { wants_news: false, ..self.options.clone() };
        Ok(self.connection.request(&options, call).await?)
    }

    pub async fn write(
        &mut self,
        topic: Option<String>,
        body: Body,
    ) -> Result<(Written, ReplyMeta), ToolError> {
        Ok(self.connection.write(&self.options, topic, body).await?)
    }

    /// Lets the client's other calls through while a model is at work, and then resumes this one.
    pub async fn ask_model(
        self,
        prompt: &Prompt,
        command: Option<&ModelCommand>,
    ) -> Result<(model::Outcome, Self), ToolError> {
        let asking = model::ask(self.peer, prompt, command, self.options.received);
        if !self.peer.offers_sampling() && command.is_none() {
            // There is nothing to wait for, so the call keeps its place in the queue.
            return Ok((asking.await.map_err(ToolError::InputRequired)?, self));
        }
        let queue = MutexGuard::mutex(&self.connection);
        drop(self.connection);
        let (outcome, connection) = tokio::select! {
            biased;
            () = self.peer.lost_interest(HANG_UP_GRACE) => return Err(ToolError::Cancelled),
            resumed = async { (asking.await, queue.lock().await) } => resumed,
        };
        Ok((outcome.map_err(ToolError::InputRequired)?, Self { connection, ..self }))
    }

    /// The start of a result. Every tool gets it here or from [`Self::receipt`].
    pub fn envelope(&self, message: &str, mut meta: ReplyMeta) -> Envelope {
        meta.notes.splice(..0, self.ignored.note());
        Envelope::new(message, meta, self.ignored.names.clone())
    }

    /// The start of the result of a write that adds an entry.
    pub fn receipt(&self, message: &str, written: &Written, mut meta: ReplyMeta) -> Receipt {
        if meta.project.is_none() {
            meta.notes.push(UNFILED_NOTE.into());
        }
        self.receipt_of_correction(message, written, meta)
    }

    pub fn receipt_of_correction(
        &self,
        message: &str,
        written: &Written,
        mut meta: ReplyMeta,
    ) -> Receipt {
        if !written.redacted.is_empty() {
            meta.notes.insert(0, REDACTED_NOTE.into());
        }
        Receipt::new(self.envelope(message, meta), written)
    }

    /// Whether the client has the memory's tools, with which it can keep the answer to a brief.
    pub fn can_resolve(&self) -> bool {
        self.can_resolve
    }
}

/// The two old names match in any letter case. Any other is a label, and stays as it is.
pub fn client_name(given: String) -> String {
    let old = ["desktop", "code"].into_iter().find(|old| given.trim().eq_ignore_ascii_case(old));
    old.map_or(given, str::to_owned)
}
