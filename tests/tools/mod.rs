//! The MCP server and its tools.

mod arguments;
mod mcp;
mod reflection;
mod secrets;
mod thoughts;
