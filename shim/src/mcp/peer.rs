//! The client at the other end: who it is, what its revision knows, and what we may ask of it.
//! MCP has deprecated sampling and roots, and only this module uses them.
#![allow(deprecated)]

use std::{path::PathBuf, time::Duration};

use protocol::Place;
use rmcp::{
    RoleServer,
    model::{InputRequiredResult, InputResponses, ProtocolVersion, ServerRequest},
    service::{PeerRequestOptions, RequestContext},
};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::asking::Prompt;

const ROOTS_LIMIT: Duration = Duration::from_secs(1);
const SAMPLING_KEY: &str = "answer";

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
pub struct Peer {
    pub context: RequestContext<RoleServer>,
    pub input_ended: watch::Receiver<bool>,
    /// In a repeated call of the stateless era: the client's replies, and the state that we sent.
    pub responses: Option<InputResponses>,
    pub state: Option<String>,
}

/// What came of asking the client's model.
pub enum Sampled {
    /// Unchecked.
    Reply(Value),
    Failed(String),
    /// Return this, and the client repeats the call with its model's reply.
    NextRound(InputRequiredResult),
}

impl Peer {
    pub fn name(&self) -> String {
        let own = self.context.client_info().map(|client| client.name).unwrap_or("unknown".into());
        let known = KNOWN_CLIENTS.iter().find(|(start, _)| own.starts_with(start));
        known.map_or(own, |(_, short)| (*short).to_owned())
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

    /// The directory that the client has open, when its roots agree on one project.
    pub async fn root(&self) -> Option<PathBuf> {
        let offers_roots = self.context.client_capabilities()?.roots.is_some();
        if !offers_roots || self.knows(&ProtocolVersion::V_2026_07_28) {
            return None;
        }
        let listed = self.request(json!({"method": "roots/list"}), ROOTS_LIMIT).await.ok()?;
        let paths =
            listed["roots"].as_array()?.iter().filter_map(|it| file_path(it["uri"].as_str()?));
        let mut places = paths.filter_map(|path| Some((Place::of(&path)?.path, path)));
        let (project, first) = places.next()?;
        places.all(|(other, _)| other == project).then_some(first)
    }

    pub fn offers_sampling(&self) -> bool {
        self.context.client_capabilities().is_some_and(|offers| offers.sampling.is_some())
    }

    pub async fn sample(&self, prompt: &Prompt, limit: Duration) -> Sampled {
        let mut params = json!({
            "messages": [{"role": "user", "content": {"type": "text", "text": prompt.user}}],
            "maxTokens": prompt.max_tokens,
            "temperature": prompt.temperature,
        });
        if let Some(system) = &prompt.system {
            params["systemPrompt"] = json!(system);
        }
        let request = json!({"method": "sampling/createMessage", "params": params});
        if !self.knows(&ProtocolVersion::V_2026_07_28) {
            return self.request(request, limit).await.map_or_else(Sampled::Failed, Sampled::Reply);
        }
        if self.responses.is_some() || self.state.is_some() {
            let reply = self.responses.as_ref().and_then(|replies| replies.get(SAMPLING_KEY));
            return reply
                .cloned()
                .map_or(Sampled::Failed("the client declined".into()), Sampled::Reply);
        }
        match serde_json::from_value(json!({SAMPLING_KEY: request})) {
            Ok(requests) => Sampled::NextRound(InputRequiredResult::new(
                Some(requests),
                Some(prompt.state.clone()),
            )),
            Err(error) => Sampled::Failed(error.to_string()),
        }
    }

    async fn request(&self, request: Value, limit: Duration) -> Result<Value, String> {
        let request: ServerRequest =
            serde_json::from_value(request).map_err(|it| it.to_string())?;
        let options = PeerRequestOptions::with_timeout(limit);
        let exchange = async {
            self.context
                .peer
                .send_request_with_option(request, options)
                .await?
                .await_response()
                .await
        };
        let reply = exchange.await.map_err(|error| error.to_string())?;
        serde_json::to_value(reply).map_err(|error| error.to_string())
    }
}

fn file_path(uri: &str) -> Option<PathBuf> {
    let path = uri.strip_prefix("file://")?;
    let path = path.strip_prefix("localhost").unwrap_or(path);
    let path = percent_encoding::percent_decode_str(path).decode_utf8().ok()?;
    // On Windows a drive follows the slash, as in `/C:/code`.
    Some(path.strip_prefix('/').filter(|_| cfg!(windows)).unwrap_or(&path).into())
}
