//! The tools. One table declares them, and both their schemas and the reading of their arguments
//! follow from it.

mod arguments;
mod catalogue;
mod reading;
mod reflecting;
mod schema;
mod thinking;
mod writing;

use std::time::Instant;

use futures_util::future::BoxFuture;
use protocol::text;
use rmcp::model::{InputRequiredResult, JsonObject};
use serde_json::{Value, json};
use tokio::sync::MutexGuard;

use crate::{
    link::{Link, Origin, Refusal},
    mcp::peer::Peer,
};
use arguments::Arguments;
use schema::Param;

const REFUSAL_BYTES: usize = 4000;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Group {
    Memory,
    Thoughts,
    Reflect,
}

pub struct Tool {
    pub name: &'static str,
    title: &'static str,
    description: &'static str,
    group: Group,
    effect: Effect,
    /// Whether clients that defer tools should load this one up front.
    is_essential: bool,
    params: &'static [Param],
    /// The result's own fields, as `name:type`. A `?` marks one that may be absent.
    returns: &'static str,
    run: for<'a> fn(ToolCall<'a>) -> BoxFuture<'a, Result<Outcome, Refusal>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Reads,
    Adds,
    Hides,
}

pub enum Outcome {
    Done(Value),
    /// The client is to ask its model, and call again.
    NextRound(InputRequiredResult),
}

/// One call of a tool. Later calls wait for as long as it holds the link.
pub struct ToolCall<'a> {
    link: MutexGuard<'a, Link>,
    peer: &'a Peer,
    origin: Origin,
    arguments: Arguments,
    /// Whether this client is offered `resolve`.
    can_resolve: bool,
}

pub fn offered(groups: &[Group]) -> impl Iterator<Item = &'static Tool> {
    catalogue::TOOLS.iter().filter(|tool| groups.contains(&tool.group))
}

impl Tool {
    pub async fn call(
        &self,
        link: MutexGuard<'_, Link>,
        peer: &Peer,
        groups: &[Group],
        given: JsonObject,
        received: Instant,
    ) -> Result<Outcome, Refusal> {
        let mut arguments = Arguments::read(self.params, given)?;
        let named = arguments.take("tool").or_else(|| arguments.take("from_tool"));
        let client = named.map_or_else(|| peer.name(), client_name);
        let origin = Origin {
            client,
            project: arguments.take("project"),
            wants_news: true,
            received,
            limit: None,
        };
        let can_resolve = groups.contains(&Group::Memory);
        (self.run)(ToolCall { link, peer, origin, arguments, can_resolve }).await
    }

    /// A refusal in the form that the server we replace gave it.
    pub fn explain(&self, refusal: &str) -> String {
        let refusal = text::clip(refusal, REFUSAL_BYTES);
        match self.group {
            Group::Reflect => json!({"error": "Reflection failed", "details": refusal}).to_string(),
            _ => format!("Error: {refusal}"),
        }
    }
}

/// The end of a brief, for a caller that can keep its conclusion.
fn how_to_conclude(id: &str, can_resolve: bool) -> String {
    match can_resolve {
        true => format!("\n\nThen keep your conclusion: call resolve with id \"{id}\"."),
        false => String::new(),
    }
}

/// The two old names match in any letter case. Any other is a label, and stays as it is.
fn client_name(given: String) -> String {
    let old = ["desktop", "code"].into_iter().find(|old| given.trim().eq_ignore_ascii_case(old));
    old.map_or(given, str::to_owned)
}
