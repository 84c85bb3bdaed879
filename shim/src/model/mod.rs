//! Asking a model: the client's by sampling, else the user's command, else the caller itself.
//! A refusal, a timeout or a failure falls through to the next, and the result says why.

mod command;
mod prompt;
mod sampling;

use std::{
    fmt::Display,
    time::{Duration, Instant},
};

use protocol::{
    text,
    wire::{AnswerSource, ModelCommand},
};
use rmcp::model::InputRequiredResult;

use crate::peer::Peer;
pub use prompt::{Answer, Prompt, record_paragraph};
use sampling::SamplingError;

const FAILURE_BYTES: usize = 300;

pub struct Outcome {
    /// Absent when it is left to the calling model.
    pub answer: Option<Answer>,
    /// Why each earlier way did not serve.
    pub fallback: Vec<String>,
}

impl Outcome {
    pub fn source(&self) -> AnswerSource {
        self.answer.as_ref().map_or(AnswerSource::Caller, |answer| answer.source)
    }
}

/// All ways share one deadline, counted from when the call was `received`: the longer of their
/// limits, and not their sum, which would outlast the client's patience.
///
/// An error is the request that a stateless client must fulfil before it repeats the call.
pub async fn ask(
    peer: &Peer,
    prompt: &Prompt,
    command: Option<&ModelCommand>,
    received: Instant,
) -> Result<Outcome, Box<InputRequiredResult>> {
    let command_limit = match command {
        Some(ModelCommand::Ready { timeout_seconds, .. }) => Duration::from_secs(*timeout_seconds),
        _ => Duration::ZERO,
    };
    let deadline = received + sampling::timeout().max(command_limit);
    let mut fallback = Vec::new();
    match sampling::ask(peer, prompt, deadline).await {
        Ok(answer) => return Ok(Outcome { answer: Some(answer), fallback }),
        Err(SamplingError::NeedsAnotherRound(request)) => return Err(request),
        Err(error) => fallback.push(failure(AnswerSource::Sampling, error)),
    }
    match command::run(command, prompt, deadline).await {
        Ok(answer) => return Ok(Outcome { answer: Some(answer), fallback }),
        Err(error) => fallback.push(failure(AnswerSource::Command, error)),
    }
    Ok(Outcome { answer: None, fallback })
}

fn failure(source: AnswerSource, error: impl Display) -> String {
    format!("{source}: {}", text::one_line(&error.to_string(), FAILURE_BYTES))
}
