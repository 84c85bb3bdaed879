//! The client at the other end: who it is, what its revision knows, and what we may ask of it.

use std::time::Duration;

use rmcp::{
    RoleServer, ServiceError,
    model::{InputResponses, ProtocolVersion, ServerRequest},
    service::{PeerRequestOptions, RequestContext},
};
use serde_json::Value;
use tokio::sync::watch;

/// What a client that shows MCP Apps declares.
const APP_EXTENSION: &str = "io.modelcontextprotocol/ui";
pub const APP_MIME_TYPE: &str = "text/html;profile=mcp-app";

/// The short names that results show, by how the client's own name starts.
const KNOWN_CLIENTS: [(&str, &str); 8] = [
    ("claude-ai", "desktop"),
    ("local-agent-mode", "desktop"),
    ("claude-code", "code"),
    ("codex", "codex"),
    ("gemini-cli", "gemini"),
    ("cursor", "cursor"),
    ("Visual Studio Code", "vscode"),
    ("thinking-partner-raycast", "raycast"),
];

/// The client, as one request shows it.
#[derive(Clone)]
pub struct Peer {
    pub context: RequestContext<RoleServer>,
    pub input_ended: watch::Receiver<bool>,
    /// In a repeated call of the stateless era: the client's replies, and the state that we sent.
    pub responses: Option<InputResponses>,
    pub state: Option<String>,
}

/// Why a request to the client got no reply.
#[derive(Debug, thiserror::Error)]
pub enum PeerError {
    #[error(transparent)]
    Service(#[from] ServiceError),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

impl Peer {
    pub fn name(&self) -> String {
        let own = self.context.client_info().map(|client| client.name).unwrap_or("unknown".into());
        let known = KNOWN_CLIENTS.iter().find(|(start, _)| own.starts_with(start));
        known.map_or(own, |(_, short)| (*short).to_owned())
    }

    /// Desktop's chats and Code sessions share one server, so its roots say nothing about a call.
    pub fn serves_many_folders(&self) -> bool {
        self.context.client_info().is_some_and(|client| client.name.starts_with("claude-ai"))
    }

    /// Codex names its conversation in each call.
    pub fn conversation(&self) -> Option<String> {
        Some(self.context.meta.get("sessionId")?.as_str()?.to_owned())
    }

    pub fn knows(&self, revision: &ProtocolVersion) -> bool {
        self.context.protocol_version().is_none_or(|own| own.as_str() >= revision.as_str())
    }

    /// Titles, output schemas, structured results and resource links came together.
    pub fn knows_structure(&self) -> bool {
        self.knows(&ProtocolVersion::V_2025_06_18)
    }

    /// A stateless client takes no requests. A call returns them, and the client calls again.
    pub fn is_stateless(&self) -> bool {
        self.knows(&ProtocolVersion::V_2026_07_28)
    }

    /// Ends when the client has cancelled the call, or has been gone for `grace`.
    pub async fn lost_interest(&self, grace: Duration) {
        let mut input_ended = self.input_ended.clone();
        let gone = async {
            let _ = input_ended.wait_for(|ended| *ended).await;
            tokio::time::sleep(grace).await;
        };
        tokio::select! {
            () = self.context.ct.cancelled() => {}
            () = gone => {}
        }
    }

    pub fn offers_sampling(&self) -> bool {
        self.context.client_capabilities().is_some_and(|offers| offers.sampling.is_some())
    }

    pub fn shows_apps(&self) -> bool {
        let extensions = self.context.client_capabilities().and_then(|offers| offers.extensions);
        let types = extensions.as_ref().and_then(|all| all.get(APP_EXTENSION)?.get("mimeTypes"));
        types.and_then(Value::as_array).is_some_and(|types| types.contains(&APP_MIME_TYPE.into()))
    }

    /// Returns the reply unchecked, as a stateless client's replies are.
    pub async fn request(
        &self,
        request: ServerRequest,
        timeout: Duration,
    ) -> Result<Value, PeerError> {
        let options = PeerRequestOptions::with_timeout(timeout);
        let sent = self.context.peer.send_request_with_option(request, options).await?;
        Ok(serde_json::to_value(sent.await_response().await?)?)
    }
}
