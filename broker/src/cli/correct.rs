//! `broker resolve` and `broker forget`.

use std::process::ExitCode;

use anyhow::Result;
use protocol::{text, wire::Body};
use serde_json::{Value, json};

use super::{
    args::{JsonArg, ProjectArg},
    client::BrokerClient,
    json, terminal,
};

#[derive(clap::Args)]
pub struct ResolveArgs {
    /// One id, or several with commas between them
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
    let ids = args.id.split([',', ' ']).filter(|id| !id.is_empty());
    let ids: Vec<String> = ids.map(str::to_owned).collect();
    // A resolution belongs with its entry, whichever directory the command runs in. In the entry's
    // own project the directory counts, since that worktree shows what the code has left behind.
    let first = ids.first().and_then(|id| broker.entry(id).ok());
    if args.project.project.is_none() && first.is_none_or(|entry| entry.project != broker.project) {
        broker.caller.directory = None;
    }
    let (resolution, retire) = (args.text.join(" "), args.retire);
    let written = broker.write(None, Body::Resolution { of: ids.clone(), resolution, retire })?;
    let resolved = ids.iter().map(|id| broker.entry(id)).collect::<Result<Vec<_>>>()?;
    if args.format.json {
        return terminal::print_json(&json!({
            "resolution": json::entry(&written.entry),
            "entry": resolved.first().map(json::entry),
            "alsoResolved": resolved.iter().skip(1).map(json::entry).collect::<Value>(),
        }));
    }
    let lines = resolved.iter().map(|entry| {
        let (id, status) = (terminal::id(entry.id), terminal::status(entry.status));
        format!("The {} {id} is now {status}: {}", entry.kind, text::headline(&entry.text))
    });
    terminal::print(&lines.collect::<Vec<_>>().join("\n"))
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
    let entry = broker.write(None, Body::Forgetting { of: args.id })?.entry;
    if args.format.json {
        return terminal::print_json(&json!({"forgotten": entry.id.short()}));
    }
    let id = entry.id.short();
    terminal::print(&format!(
        "The {} is hidden. `broker restore {id}` brings it back, and `broker purge {id}` would \
         destroy its text.",
        entry.kind
    ))
}
