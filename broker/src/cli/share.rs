//! `broker share`.

use std::{path::Path, process::ExitCode};

use anyhow::{Result, bail};
use protocol::{
    EntryId, ProjectRef,
    text::{self, count},
    wire::{Call, Joining, Kind, Mention, Share, SharePreview, TeamReport},
};
use serde_json::{Value, json};

use super::{
    args::{JsonArg, ProjectArg},
    client::BrokerClient,
    sync::{call_with_sync, from_here},
    teams, terminal,
};
use crate::checkout::git::Git;

/// A question must fit on a screen. `--dry-run` lists them all.
const MOST_LISTED: usize = 15;

const WHO_CAN_READ: &str = "Whoever can read that remote can read all of this. If the repository \
    is public, so is this.";

#[derive(clap::Args)]
#[group(id = "action", required = true, multiple = false, args = ["remote", "confirm", "stop"])]
pub struct Args {
    /// A git repository that the team can reach: a URL, a path, or a name such as origin
    #[arg(long, value_name = "URL")]
    remote: Option<String>,
    /// The project's name on a remote that holds others: one to join, or a new one
    #[arg(long = "as", value_name = "NAME", requires = "remote")]
    name: Option<String>,
    /// Let the entries that were filed automatically go to the team
    #[arg(long)]
    confirm: bool,
    /// Stop sharing. Every entry stays, yours and the team's
    #[arg(long)]
    stop: bool,
    /// Show what would leave this machine, and change nothing
    #[arg(long, conflicts_with = "stop")]
    dry_run: bool,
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
    match &args.remote {
        Some(url) => share(&mut broker, &args, url),
        None if args.confirm => confirm(&mut broker, &args),
        None => stop(&mut broker, &args),
    }
}

fn share(broker: &mut BrokerClient, args: &Args, remote: &str) -> Result<ExitCode> {
    let joining = describe_checkout(broker, remote, args.name.clone())?;
    let preview: SharePreview =
        call_with_sync(broker, "Looking", Call::Share(Share::Preview(joining.clone())))?;
    let project = text::headline(broker.project.as_deref().unwrap_or_default());
    let most = if args.dry_run { usize::MAX } else { MOST_LISTED };
    let shown = describe(&preview, &project, joining.person.as_deref(), most);
    if !args.format.json {
        terminal::print(&text::printable(&shown))?;
    }
    let mut result = preview_json(&preview, broker, &joining);
    if args.dry_run {
        return if args.format.json {
            terminal::print_json(&result)
        } else {
            Ok(ExitCode::SUCCESS)
        };
    }
    if !args.yes {
        terminal::confirm(&if args.format.json { shown + "\nShare?" } else { "Share?".into() })?;
    }

    let start = Share::Start { id: EntryId::random(), joining };
    let team: TeamReport = call_with_sync(broker, "Sharing", Call::Share(start))?;
    if args.format.json {
        result["team"] = teams::as_json(&team);
        terminal::print_json(&result)?;
    } else if team.sync.last_error.is_none() {
        terminal::print(&text::printable(&teams::describe_round(&team)))?;
        terminal::print_notes(&team.sync.notes);
    }
    match team.sync.last_error {
        Some(cause) => bail!("{project} is shared now, but the first round failed: {cause}"),
        None => Ok(ExitCode::SUCCESS),
    }
}

/// Git is asked here, because only this terminal is sure to see the user's configuration.
fn describe_checkout(broker: &BrokerClient, remote: &str, name: Option<String>) -> Result<Joining> {
    let place = match &broker.caller.named {
        Some(ProjectRef::Place(place)) => Some(place),
        _ => broker.caller.directory.as_ref(),
    };
    let ask = |arguments: &[&str]| {
        let answer = Git::at(Path::new(&place?.root)).text(arguments).ok()?;
        answer.lines().next().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned)
    };
    let is_whole = ask(&["rev-parse", "--is-shallow-repository"]).as_deref() == Some("false");
    let root = ["rev-list", "--first-parent", "--max-parents=0", "HEAD"];
    let root_commit = if is_whole { ask(&root) } else { None };
    let url = ask(&["config", &format!("remote.{remote}.url")]);
    let remote = from_here(url.as_deref().unwrap_or(remote))?;
    Ok(Joining { remote, name, person: ask(&["config", "user.name"]), root_commit })
}

fn describe(preview: &SharePreview, project: &str, person: Option<&str>, most: usize) -> String {
    let SharePreview { remote, branch, is_join, replaces, neighbours, shared, kept, unconfirmed } =
        preview;
    let action = if *is_join { "joins the team of" } else { "starts sharing" };
    let mut lines = vec![format!("This {action} {project} on {remote}, branch {branch}.")];
    if !neighbours.is_empty() && !is_join {
        let others = neighbours.join(", ");
        lines.push(format!("That remote already holds {others}, whose members can read this."));
    }
    lines.extend(replaces.iter().map(|old| format!("It stops syncing {project} with {old}.")));

    let of_kind = |kind| (kind, shared.iter().filter(|entry| entry.kind == kind).count() as u32);
    let kinds = [Kind::Decision, Kind::Finding, Kind::Question, Kind::Resolution].map(of_kind);
    lines.push(format!("\nLeaves this machine: {}.", tally(&kinds)));
    lines.extend(list(shared, most));
    lines.push("So will your later decisions, findings and questions here, unless private.".into());
    lines.push(match person {
        Some(person) => format!("They carry your name, {}.", text::headline(person)),
        None => "They carry no name, because git's `user.name` is not set.".into(),
    });
    lines.push(format!(
        "\nStays behind, beside other projects and unfiled entries: {}.",
        tally(kept)
    ));
    if *unconfirmed > 0 {
        let entries = count(*unconfirmed as usize, "of these was", "of these were");
        lines.push(format!("{entries} filed automatically: see `broker share --confirm`."));
    }
    lines.push(format!("\n{WHO_CAN_READ}"));
    lines.join("\n")
}

fn tally(kinds: &[(Kind, u32)]) -> String {
    let describe = |&(kind, entries): &(Kind, u32)| {
        let plural = if kind == Kind::Focus { "foci".into() } else { format!("{kind}s") };
        count(entries as usize, &kind.to_string(), &plural)
    };
    let parts: Vec<_> = kinds.iter().filter(|(_, entries)| *entries > 0).map(describe).collect();
    if parts.is_empty() { "nothing yet".into() } else { parts.join(", ") }
}

fn list(entries: &[Mention], most: usize) -> Vec<String> {
    let line = |entry: &Mention| {
        format!("  {} {:10} {}", entry.id.short(), entry.kind.to_string(), entry.headline)
    };
    let mut lines: Vec<String> = entries.iter().take(most).map(line).collect();
    if entries.len() > most {
        lines.push(format!("  and {} more, which --dry-run lists", entries.len() - most));
    }
    lines
}

fn list_json(entries: &[Mention]) -> Value {
    let entry = |Mention { id, kind, headline, .. }: &Mention| json!({"id": id.short(), "kind": kind.to_string(), "headline": headline});
    entries.iter().map(entry).collect()
}

fn preview_json(preview: &SharePreview, broker: &BrokerClient, joining: &Joining) -> Value {
    let kept = preview.kept.iter().map(|(kind, entries)| (kind.to_string(), json!(entries)));
    json!({
        "project": broker.project,
        "remote": preview.remote,
        "branch": preview.branch,
        "joins": preview.is_join,
        "replaces": preview.replaces,
        "otherProjects": preview.neighbours,
        "person": joining.person,
        "shared": list_json(&preview.shared),
        "kept": Value::Object(kept.collect()),
        "unconfirmed": preview.unconfirmed,
        "note": WHO_CAN_READ,
    })
}

fn confirm(broker: &mut BrokerClient, args: &Args) -> Result<ExitCode> {
    let waiting: Vec<Mention> = broker.call(Call::Share(Share::Unconfirmed))?;
    if !args.format.json && waiting.is_empty() {
        terminal::print("No entry is waiting for a confirmation.")?;
    } else if !args.format.json {
        let entries = count(waiting.len(), "entry was", "entries were");
        let mut lines = vec![format!("{entries} filed automatically, and kept from the team.")];
        lines.extend(list(&waiting, usize::MAX));
        terminal::print(&text::printable(&lines.join("\n")))?;
    }
    let confirms = !args.dry_run && !waiting.is_empty();
    if confirms {
        if !args.yes {
            terminal::confirm("Share them all? `broker amend ID --private` keeps one back.")?;
        }
        let entries = waiting.iter().map(|entry| entry.id).collect();
        broker.call::<()>(Call::Share(Share::Confirm { id: EntryId::random(), entries }))?;
    }
    if args.format.json {
        terminal::print_json(&json!({"entries": list_json(&waiting), "confirmed": confirms}))?;
    } else if confirms {
        terminal::print("They go to the team at the next sync.")?;
    }
    Ok(ExitCode::SUCCESS)
}

fn stop(broker: &mut BrokerClient, args: &Args) -> Result<ExitCode> {
    let stop = Call::Share(Share::Stop { id: EntryId::random() });
    call_with_sync::<()>(broker, "Stopping", stop)?;
    if args.format.json {
        return terminal::print_json(&json!({"project": broker.project, "shared": false}));
    }
    terminal::print(&format!(
        "{} is no longer shared. You keep your teammates' entries, and the team keeps yours.",
        text::headline(broker.project.as_deref().unwrap_or_default())
    ))
}
