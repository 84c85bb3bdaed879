//! The MCP server and the hook that clients launch.
