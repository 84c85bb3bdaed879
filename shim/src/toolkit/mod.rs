//! What tools are built from. This module knows no particular tool; those are in `crate::tools`.

mod arguments;
mod call;
mod error;
mod schema;
mod tool;

pub use arguments::{Between, Choice, End, Ids, Limit, Start};
pub use call::{REDACTED_NOTE, ToolCall, client_name};
pub use error::ToolError;
pub use schema::input as input_schema;
pub use tool::{AnyTool, Completed, Effect, Group, Loading, ThoughtLink, Tool, ToolInfo};
