//! Asking the client's own model. MCP has deprecated sampling, and only this module uses it.
#![allow(deprecated)]

use std::time::{Duration, Instant};

use protocol::{
    text,
    wire::{AnswerSource, MAX_ENTRY_TEXT},
};
use rmcp::model::{
    CreateMessageRequest, CreateMessageRequestParams, InputRequest, InputRequiredResult,
    SamplingMessage, ServerRequest,
};
use serde_json::Value;

use super::prompt::{Answer, Prompt};
use crate::{
    peer::{Peer, PeerError},
    runtime,
};

const TIMEOUT_VARIABLE: &str = "THINKING_PARTNER_SAMPLING_TIMEOUT_MS";
/// Clients commonly give up on a call after a minute.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(45);
/// Names our one request among a round's requests and responses.
const REQUEST_KEY: &str = "answer";

#[derive(Debug, thiserror::Error)]
pub enum SamplingError {
    #[error("the client does not offer it")]
    NotOffered,
    #[error("the client declined")]
    Declined,
    #[error("the client's reply held no text")]
    NoText,
    #[error(transparent)]
    Peer(#[from] PeerError),
    /// Return this to a stateless client, and it repeats the call with its model's reply.
    #[error("the client has yet to ask its model")]
    NeedsAnotherRound(Box<InputRequiredResult>),
}

pub fn timeout() -> Duration {
    runtime::timeout_from_env(TIMEOUT_VARIABLE, DEFAULT_TIMEOUT)
}

pub async fn ask(peer: &Peer, prompt: &Prompt, deadline: Instant) -> Result<Answer, SamplingError> {
    if !peer.offers_sampling() {
        return Err(SamplingError::NotOffered);
    }
    if !peer.is_stateless() {
        let timeout = timeout().min(deadline.saturating_duration_since(Instant::now()));
        let request = ServerRequest::CreateMessageRequest(request(prompt));
        return read_reply(&peer.request(request, timeout).await?);
    }
    if peer.responses.is_some() || peer.state.is_some() {
        let reply = peer.responses.as_ref().and_then(|replies| replies.get(REQUEST_KEY));
        return read_reply(reply.ok_or(SamplingError::Declined)?);
    }
    let requests = [(REQUEST_KEY.to_owned(), InputRequest::CreateMessage(request(prompt)))];
    let round = InputRequiredResult::new(Some(requests.into()), Some(prompt.state.clone()));
    Err(SamplingError::NeedsAnotherRound(Box::new(round)))
}

fn request(prompt: &Prompt) -> CreateMessageRequest {
    let messages = vec![SamplingMessage::user_text(prompt.user.clone())];
    let mut params = CreateMessageRequestParams::new(messages, prompt.max_tokens);
    params.temperature = Some(prompt.temperature as f32);
    params.system_prompt = prompt.system.clone();
    CreateMessageRequest::new(params)
}

/// The reply is unchecked JSON, whose content is one block or a list of them.
fn read_reply(reply: &Value) -> Result<Answer, SamplingError> {
    let content = &reply["content"];
    let blocks = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
    let text_blocks = blocks.iter().filter(|block| block["type"] == "text");
    let texts: Vec<_> = text_blocks.filter_map(|block| block["text"].as_str()).collect();
    let text = texts.join("\n");
    if text.trim().is_empty() {
        return Err(SamplingError::NoText);
    }
    Ok(Answer {
        source: AnswerSource::Sampling,
        model: reply["model"].as_str().map(text::headline),
        is_cut_off: reply["stopReason"] == "maxTokens" || text.len() > MAX_ENTRY_TEXT,
        text: text::clip(&text, MAX_ENTRY_TEXT).into_owned(),
    })
}
