//! The live page, for clients that declare MCP Apps: its resource, and the two tools that only it
//! calls. No model writes their arguments or reads their results, so they are not lenient, an
//! empty text is a value, and they use up no news.

mod act;
mod read;

use protocol::{
    text,
    wire::{Call, Document, MAX_LIST_ITEMS, PageCall},
};
use rmcp::model::{
    JsonObject, MetaObject, ReadResourceResult, ResourceContents, Tool, ToolAnnotations,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    connection::{Connection, RequestError, RequestOptions},
    peer::APP_MIME_TYPE,
    toolkit,
};

/// Every URI that starts like this is the page, so that one from an earlier release still opens.
pub const URI_START: &str = "ui://thinking-partner/";
/// The arguments in which an empty text means something. In the others it stands for absence.
const MAY_BE_EMPTY: [&str; 4] = ["project", "move_to", "text", "reasoning"];
const CAUSE_BYTES: usize = 300;

#[derive(Clone, Copy)]
pub enum PageTool {
    Read,
    Act,
}

#[derive(Debug, thiserror::Error)]
pub enum PageError {
    #[error("The page sent what this server cannot read ({0}). Open the page again.")]
    Unreadable(String),
    #[error("`{0}` is missing. Open the page again.")]
    Missing(&'static str),
    #[error("`{0}` takes one id. Send a call for each.")]
    SeveralIds(&'static str),
    #[error("A list holds at most {MAX_LIST_ITEMS} items. Shorten it.")]
    TooManyItems,
    #[error(transparent)]
    Request(#[from] RequestError),
}

impl PageTool {
    pub const ALL: [Self; 2] = [Self::Read, Self::Act];

    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "page_read",
            Self::Act => "page_act",
        }
    }

    pub fn describe(self) -> Tool {
        let (title, schema) = match self {
            Self::Read => ("Read the memory for its page", toolkit::input_schema::<read::Read>()),
            Self::Act => ("Change the memory from its page", toolkit::input_schema::<act::Act>()),
        };
        let mut tool = Tool::new(self.name(), title, schema);
        let annotations = ToolAnnotations::with_title(title).read_only(matches!(self, Self::Read));
        tool.annotations = Some(annotations.destructive(false).idempotent(true).open_world(false));
        tool.meta = Some(meta([("ui", json!({"visibility": ["app"]}))]));
        tool
    }

    /// The result, as JSON.
    pub async fn run(
        self,
        arguments: JsonObject,
        connection: &mut Connection,
        options: &RequestOptions,
    ) -> Result<String, PageError> {
        match self {
            Self::Read => parse::<read::Read>(arguments)?.run(connection, options).await,
            Self::Act => parse::<act::Act>(arguments)?.run(connection, options).await,
        }
    }
}

/// Makes a host show the page when `tool` is called. Hosts cache it, so its URI has our version.
pub fn attach_to(mut tool: Tool) -> Tool {
    let uri = format!("{URI_START}memory-{}.html", protocol::hello::version());
    tool.meta = Some(meta([("ui", json!({"resourceUri": uri})), ("ui/resourceUri", uri.into())]));
    tool
}

pub async fn resource(
    connection: &mut Connection,
    options: &RequestOptions,
    uri: &str,
) -> Result<ReadResourceResult, RequestError> {
    let (Document(html), _) = connection.request(options, Call::Page(PageCall::Html)).await?;
    let page = ResourceContents::text(html, uri).with_mime_type(APP_MIME_TYPE);
    let page = page.with_meta(meta([("ui", json!({"prefersBorder": true}))]));
    Ok(ReadResourceResult::new(vec![page]))
}

fn meta<const N: usize>(fields: [(&str, Value); N]) -> MetaObject {
    MetaObject(fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
}

fn parse<T: DeserializeOwned>(mut arguments: JsonObject) -> Result<T, PageError> {
    let is_blank = |value: &Value| value.as_str().is_some_and(|text| text.trim().is_empty());
    arguments.retain(|name, value| {
        !value.is_null() && (!is_blank(value) || MAY_BE_EMPTY.contains(&name.as_str()))
    });
    let is_too_long =
        |value: &Value| value.as_array().is_some_and(|list| list.len() > MAX_LIST_ITEMS);
    if arguments.values().any(is_too_long) {
        return Err(PageError::TooManyItems);
    }
    serde_json::from_value(arguments.into())
        .map_err(|cause| PageError::Unreadable(text::one_line(&cause.to_string(), CAUSE_BYTES)))
}
