//! `broker purge`.

use std::process::ExitCode;

use anyhow::{Result, bail};
use protocol::{
    EntryId,
    text::{self, count},
    wire::{Call, Purged, Relation, TeamReport},
};
use serde_json::{Value, json};

use super::{
    args::{JsonArg, ProjectArg},
    client::BrokerClient,
    sync::call_with_sync,
    teams, terminal,
};

const OUT_OF_REACH: &str = "Out of reach: backups, exports, files that you imported, clients' \
    transcripts, earlier remotes, other clones of a remote, and a git host's own caches. If the \
    text was a secret, rotate it anyway.";

#[derive(clap::Args)]
pub struct Args {
    /// The entries whose text to destroy. Forgotten ones can be purged too
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// Spare the questions that a handoff raised
    #[arg(long)]
    keep_questions: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    project: ProjectArg,
    #[command(flatten)]
    format: JsonArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut broker = BrokerClient::open(&args.project)?;
    let (mut ids, mut listing) = (args.ids.clone(), String::new());
    for id in &args.ids {
        // A hidden entry cannot be read. The broker refuses an id that names nothing at all.
        let Ok(entry) = broker.entry(id) else {
            listing += &format!("\n  {}, if it is a hidden entry", text::headline(id));
            continue;
        };
        let headline = text::headline(&entry.text);
        listing += &format!("\n  the {} {} {headline:?}", entry.kind, entry.id.short());
        for (relation, question) in &entry.links {
            if *relation == Relation::Raises && !args.keep_questions {
                let headline = text::headline(&question.headline);
                listing += &format!("\n  its question {} {headline:?}", question.id.short());
                ids.push(question.id.to_string());
            }
        }
    }
    let question = format!("This destroys, on every machine and for good:{listing}\nPurge?");
    if !args.yes {
        terminal::confirm(&question)?;
    }

    let purged: Purged = call_with_sync(&mut broker, "Purging", Call::Purge { ids })?;
    if args.format.json {
        terminal::print_json(&as_json(&purged))
    } else {
        terminal::print(&text::printable(&as_text(&purged)))
    }?;
    if let Some(fault) = purged.teams.iter().find_map(team_fault) {
        bail!(fault);
    }
    if let Some(Err(cause)) = purged.remote {
        bail!("the remote may hold the text until a sync succeeds: {cause}");
    }
    Ok(ExitCode::SUCCESS)
}

fn as_json(purged: &Purged) -> Value {
    let remote = purged.remote.as_ref();
    json!({
        "purged": short(&purged.ids),
        "quotedBy": short(&purged.quoted_by),
        "remainingFiles": purged.remaining_files,
        "remote": remote.and_then(|remote| remote.as_ref().ok()),
        "remoteError": remote.and_then(|remote| remote.as_ref().err()),
        "teams": purged.teams.iter().map(teams::as_json).collect::<Value>(),
        "note": OUT_OF_REACH,
    })
}

fn as_text(purged: &Purged) -> String {
    let mut lines = vec![format!(
        "Purged {} from the store and the journal: {}",
        count(purged.ids.len(), "entry", "entries"),
        short(&purged.ids).join(" ")
    )];
    if let Some(Ok(remote)) = &purged.remote {
        lines.push(format!(
            "The text is gone from the branch on {remote}, history included. Other machines drop \
             it at their next sync."
        ));
    }
    for team in purged.teams.iter().filter(|team| team_fault(team).is_none()) {
        lines.push(format!(
            "The text is withdrawn from {}, history included. Teammates drop it at their next sync.",
            teams::name(team)
        ));
    }
    if !purged.quoted_by.is_empty() {
        lines.push(format!(
            "Other entries quote it or came with it. To purge them too: broker purge {}",
            short(&purged.quoted_by).join(" ")
        ));
    }
    lines.extend(purged.remaining_files.iter().map(|file| format!("It may remain in {file}")));
    lines.push(OUT_OF_REACH.into());
    lines.join("\n")
}

/// Why a team may still have the text.
fn team_fault(team: &TeamReport) -> Option<String> {
    let name = teams::name(team);
    match &team.sync.last_error {
        Some(cause) if team.sync.waiting > 0 => {
            Some(format!("{name} has the text until a sync succeeds: {cause}"))
        }
        _ if team.sync.waiting > 0 && team.is_read_only => {
            Some(format!("{name} keeps the text, because you may not push there"))
        }
        _ if team.sync.waiting > 0 => Some(format!("{name} has the text until the next sync")),
        _ if team.keeps_history => Some(format!(
            "the text is withdrawn from {name}, but stays in the branch's history. Allow force \
             pushes to `{}`, then run `broker sync`",
            team.branch
        )),
        _ => None,
    }
}

fn short(ids: &[EntryId]) -> Vec<String> {
    ids.iter().map(|id| id.short()).collect()
}
