//! `broker resolve` and `broker forget`.

use std::process::ExitCode;

use anyhow::Result;
use protocol::{
    EntryId, text,
    wire::{Body, Call, Write, Written},
};
use serde_json::json;

use super::{
    json,
    link::{JsonArg, Link, ProjectArg},
    terminal,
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
    let mut link = Link::open(&args.project)?;
    // A correction belongs with its entry, wherever the person happens to stand.
    link.caller.directory = link.caller.directory.filter(|_| args.project.project.is_some());
    let (resolution, retire) = (args.text.join(" "), args.retire);
    let written = write(&mut link, Body::Resolution { of: args.id.clone(), resolution, retire })?;
    let resolved = link.entry(&args.id)?;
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
    let mut link = Link::open(&args.project)?;
    if !args.yes {
        let entry = link.entry(&args.id)?;
        terminal::confirm(
            &format!("Forget the {} {:?}?", entry.kind, text::headline(&entry.text)),
            false,
        )?;
    }
    let entry = write(&mut link, Body::Forgetting { of: args.id })?.entry;
    if args.format.json {
        return terminal::print_json(&json!({"forgotten": entry.id.short()}));
    }
    let id = entry.id.short();
    terminal::print(&format!(
        "The {} is hidden. `broker purge {id}` would destroy its text too.",
        entry.kind
    ))
}

fn write(link: &mut Link, body: Body) -> Result<Written> {
    let written: Written =
        link.ask(Call::Write(Write { id: EntryId::random(), topic: None, body }))?;
    if !written.redacted.is_empty() {
        link.notes.push(format!("Redacted before storing: {}.", written.redacted.join(", ")));
    }
    terminal::mention_notes(&link.notes);
    Ok(written)
}
