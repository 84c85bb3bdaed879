//! `broker resolve` and `broker forget`.

use std::process::ExitCode;

use anyhow::Result;
use protocol::{
    EntryId, text,
    wire::{Body, Call, Write, Written},
};
use serde_json::json;

use super::{
    args::{JsonArg, ProjectArg},
    client::BrokerClient,
    json, terminal,
};

#[derive(clap::Args)]
pub struct ResolveArgs {
    id: String,
    /// The answer, or the reason
    #[arg(required = true)]
    text: Vec<String>,
    /// Withdraw the decision or finding
    #[arg(long)]
    retire: bool,
    #[command(flatten)]
    project: ProjectArg,
    #[command(flatten)]
    format: JsonArg,
}

#[derive(clap::Args)]
pub struct ForgetArgs {
    id: String,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    project: ProjectArg,
    #[command(flatten)]
    format: JsonArg,
}

pub fn resolve(args: ResolveArgs) -> Result<ExitCode> {
    let mut broker = BrokerClient::open(&args.project)?;
    // A correction belongs with its entry, whichever directory the command runs in.
    if args.project.project.is_none() {
        broker.caller.directory = None;
    }
    let (resolution, retire) = (args.text.join(" "), args.retire);
    let written = write(&mut broker, Body::Resolution { of: args.id.clone(), resolution, retire })?;
    let resolved = broker.entry(&args.id)?;
    if args.format.json {
        let (resolution, entry) = (json::entry(&written.entry), json::entry(&resolved));
        return terminal::print_json(&json!({"resolution": resolution, "entry": entry}));
    }
    let (id, status) = (terminal::id(resolved.id), terminal::status(resolved.status));
    terminal::print(&format!(
        "The {} {id} is now {status}: {}",
        resolved.kind,
        text::headline(&resolved.text)
    ))
}

pub fn forget(args: ForgetArgs) -> Result<ExitCode> {
    let mut broker = BrokerClient::open(&args.project)?;
    if !args.yes {
        let entry = broker.entry(&args.id)?;
        terminal::confirm(&format!(
            "Forget the {} {:?}?",
            entry.kind,
            text::headline(&entry.text)
        ))?;
    }
    let entry = write(&mut broker, Body::Forgetting { of: args.id })?.entry;
    if args.format.json {
        return terminal::print_json(&json!({"forgotten": entry.id.short()}));
    }
    let id = entry.id.short();
    terminal::print(&format!(
        "The {} is hidden. `broker purge {id}` would destroy its text too.",
        entry.kind
    ))
}

fn write(broker: &mut BrokerClient, body: Body) -> Result<Written> {
    let written: Written =
        broker.call(Call::Write(Write { id: EntryId::random(), topic: None, body }))?;
    if !written.redacted.is_empty() {
        broker.notes.push(format!("Redacted before storing: {}.", written.redacted.join(", ")));
    }
    Ok(written)
}
