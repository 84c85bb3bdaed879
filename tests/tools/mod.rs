//! The MCP server and its tools.

mod arguments;
mod grounding;
mod ideas;
mod mcp;
mod page;
mod reflection;
mod secrets;
mod thoughts;
