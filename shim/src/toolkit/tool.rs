//! The trait that each tool implements, and the form in which tools of all types share a list.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use protocol::text;
use rmcp::model::{self, JsonObject, MetaObject, ProtocolVersion, ToolAnnotations};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{arguments, call::ToolCall, error::ToolError, schema};
use crate::{peer::Peer, results::budget};

const REFUSAL_BYTES: usize = 4000;

/// A tool is the struct of its arguments.
///
/// Each field is one argument, and its doc comment is the description that models read. A field is
/// required unless it is an `Option` or has `#[serde(default)]`. Put long texts last, so that they
/// cannot swallow the arguments after them. `#[serde(flatten)]` works in results only.
pub trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const INFO: ToolInfo;
    type Output: Serialize + JsonSchema;

    fn run(
        self,
        call: ToolCall<'_>,
    ) -> impl Future<Output = Result<Self::Output, ToolError>> + Send;

    /// The thought that the result should link to as a resource.
    fn thought_link(_: &Self::Output) -> Option<ThoughtLink> {
        None
    }
}

pub struct ToolInfo {
    pub name: &'static str,
    pub title: &'static str,
    /// Says when to call the tool unasked, because Claude Desktop shows the model nothing else.
    pub description: &'static str,
    pub group: Group,
    pub effect: Effect,
    pub loading: Loading,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Group {
    Memory,
    Thoughts,
    Reflect,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Reads,
    Adds,
    Hides,
}

/// When a client that defers tools should load this one.
#[derive(Clone, Copy, PartialEq)]
pub enum Loading {
    UpFront,
    OnDemand,
}

pub struct ThoughtLink {
    pub id: String,
    pub preview: String,
}

pub struct Completed {
    pub result: Value,
    pub thought: Option<ThoughtLink>,
}

/// A [`Tool`] without its type. It is a constant, so no schema is built until tools are listed.
pub struct AnyTool {
    pub info: ToolInfo,
    input_schema: fn() -> JsonObject,
    output_schema: fn() -> JsonObject,
    run: for<'a> fn(JsonObject, ToolCall<'a>) -> BoxFuture<'a, Result<Completed, ToolError>>,
}

impl AnyTool {
    pub const fn of<T: Tool>() -> Self {
        Self {
            info: T::INFO,
            input_schema: schema::input::<T>,
            output_schema: schema::output::<T::Output>,
            run: run::<T>,
        }
    }

    pub async fn run(&self, given: JsonObject, call: ToolCall<'_>) -> Result<Completed, ToolError> {
        (self.run)(given, call).await
    }

    /// With only what the client's revision knows.
    pub fn describe(&self, peer: &Peer) -> model::Tool {
        let ToolInfo { name, title, description, effect, loading, .. } = self.info;
        let mut tool = model::Tool::new(name, description, (self.input_schema)());
        if peer.knows(&ProtocolVersion::V_2025_03_26) {
            let annotations = ToolAnnotations::with_title(title)
                .read_only(effect == Effect::Reads)
                .destructive(effect == Effect::Hides)
                .idempotent(effect != Effect::Adds)
                .open_world(false);
            tool.annotations = Some(annotations);
        }
        if peer.knows_structure() {
            tool.title = Some(title.into());
            tool.output_schema = Some(Arc::new((self.output_schema)()));
            if loading == Loading::UpFront {
                let always_load = ("anthropic/alwaysLoad".to_owned(), true.into());
                tool.meta = Some(MetaObject(JsonObject::from_iter([always_load])));
            }
        }
        tool
    }

    /// A refusal in the form that the server we replace gave it.
    pub fn refusal(&self, error: &ToolError) -> String {
        #[derive(Serialize)]
        struct ReflectionFailure<'a> {
            error: &'a str,
            details: &'a str,
        }

        let message = error.to_string();
        let details = &text::clip(&message, REFUSAL_BYTES);
        match self.info.group {
            Group::Memory | Group::Thoughts => format!("Error: {details}"),
            Group::Reflect => {
                let failure = ReflectionFailure { error: "Reflection failed", details };
                budget::to_json(&failure).to_string()
            }
        }
    }
}

fn run<T: Tool>(
    given: JsonObject,
    mut call: ToolCall<'_>,
) -> BoxFuture<'_, Result<Completed, ToolError>> {
    Box::pin(async move {
        let tool: T;
        (tool, call.ignored) = arguments::read(given)?;
        let output = tool.run(call).await?;
        Ok(Completed { thought: T::thought_link(&output), result: budget::to_json(&output) })
    })
}
