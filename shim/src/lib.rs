//! The program that clients launch: MCP on stdio, and hook input and output.
//! It stores and ranks nothing, and writes no file.
//!
//! Imports run downwards:
//!
//! - `mcp` and `hook` speak the clients' protocols.
//! - `tools` holds each tool, and `toolkit` what tools are built from. `page` serves the live page.
//! - `results` shapes what tools return, and `model` asks a model for an answer.
//! - `connection` talks to the broker, and `peer` to the MCP client.
//! - `quoting`, `lenient_json` and `runtime` are plain helpers.

mod connection;
mod hook;
mod lenient_json;
mod mcp;
mod model;
mod nudges;
mod page;
mod peer;
mod quoting;
mod results;
mod runtime;
mod toolkit;
mod tools;

use std::{io::IsTerminal, process::ExitCode};

use clap::{Parser, Subcommand};

use toolkit::Group;

/// The MCP server of thinking-partner, one memory shared by your AI clients.
/// Clients launch it; people use `broker`.
#[derive(Parser)]
#[command(name = "thinking-partner", version = protocol::hello::version())]
struct Cli {
    /// Pin the project [default: the directory's]
    #[arg(long, value_name = "NAME_OR_PATH", global = true)]
    project: Option<String>,
    /// Offer only these groups of tools
    #[arg(
        long,
        value_delimiter = ',',
        ignore_case = true,
        default_value = "memory,thoughts,reflect"
    )]
    tools: Vec<Group>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Read a client's hook event on stdin, and print what its model should know
    Hook,
}

pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // To a client, a hook's exit code 2 means "block the user's prompt".
        Err(error) if error.use_stderr() && std::env::args_os().any(|arg| arg == "hook") => {
            return ExitCode::SUCCESS;
        }
        Err(error) => error.exit(),
    };
    if let Some(Command::Hook) = cli.command {
        hook::run(cli.project);
        return ExitCode::SUCCESS;
    }
    if std::io::stdin().is_terminal() {
        eprintln!(
            "This is thinking-partner's MCP server, which AI clients launch and talk to on stdio.\n\
             Run `broker setup` to add it to your clients, or `broker demo` to see it work. \
             Ctrl-C leaves."
        );
    }
    match mcp::serve(cli.project, cli.tools) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("thinking-partner: {error}");
            ExitCode::FAILURE
        }
    }
}
