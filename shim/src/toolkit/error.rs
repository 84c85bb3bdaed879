//! Why a call of a tool ends without a result.

use protocol::wire::MAX_ENTRY_TEXT;
use rmcp::model::InputRequiredResult;

use super::arguments::ArgumentError;
use crate::{connection::RequestError, results::entry_pages::BadCursor};

/// Each message names the cause and the remedy, for a model to read.
#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    #[error(transparent)]
    Arguments(#[from] ArgumentError),
    #[error(transparent)]
    Request(#[from] RequestError),
    #[error(transparent)]
    Cursor(#[from] BadCursor),
    #[error("`move_to` is {:?}, which is no project. Give a project's name or directory.", protocol::text::headline(.0))]
    NoDestination(String),
    #[error(
        "`question` and `context` together hold at most 64 KiB ({MAX_ENTRY_TEXT} bytes). Shorten \
         `context`."
    )]
    ReflectionTooLong,
    #[error("The call was cancelled, and nothing was stored.")]
    Cancelled,
    #[error(
        "This call failed inside thinking-partner, which is a bug. Other calls still work. If it \
         was a write, it may have been stored: search before you repeat it."
    )]
    Panicked,
    /// No refusal: the client is to ask its model, and call again.
    #[error("The client must ask its model, and call again.")]
    InputRequired(Box<InputRequiredResult>),
}
