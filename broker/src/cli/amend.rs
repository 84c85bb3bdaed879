//! `broker amend` and `broker restore`.

use std::process::ExitCode;

use anyhow::Result;
use protocol::wire::{Amendment, Body, Pin};
use serde_json::json;

use super::{
    args::{JsonArg, ProjectArg, parse_project, word},
    client::BrokerClient,
    json, show, terminal,
};

#[derive(clap::Args)]
#[command(after_help = "A list replaces the old one, and \"\" clears it, as in --file \"\".")]
pub struct AmendArgs {
    id: String,
    #[arg(long)]
    text: Option<String>,
    /// A decision's reason, or another entry's context
    #[arg(long, visible_alias = "reasoning", value_name = "TEXT")]
    because: Option<String>,
    /// An option that the decision turned down. Repeat it for more
    #[arg(long, visible_alias = "alternatives", value_name = "TEXT")]
    rejected: Option<Vec<String>>,
    /// A path that it concerns. Repeat it for more
    #[arg(long, visible_alias = "files", value_name = "PATH")]
    file: Option<Vec<String>>,
    /// Another word to find it by. Repeat it for more
    #[arg(long, visible_alias = "cues", value_name = "TEXT")]
    cue: Option<Vec<String>>,
    /// Keep the decision in every briefing
    #[arg(long, value_parser = word::<Pin>(), ignore_case = true)]
    pin: Option<Pin>,
    /// Keep it from a team. With false, share it, even if it was filed automatically
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    private: Option<bool>,
    /// An entry that it replaces. Repeat it for more
    #[arg(long, value_name = "ID")]
    supersedes: Option<Vec<String>>,
    #[arg(long)]
    topic: Option<String>,
    /// Move it to this project
    #[arg(long, value_name = "NAME_OR_PATH")]
    move_to: Option<String>,
    #[command(flatten)]
    project: ProjectArg,
    #[command(flatten)]
    format: JsonArg,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    /// `broker log --forgotten` lists them
    id: String,
    #[command(flatten)]
    project: ProjectArg,
    #[command(flatten)]
    format: JsonArg,
}

pub fn amend(args: AmendArgs) -> Result<ExitCode> {
    let without_blanks = |list: Vec<String>| {
        list.into_iter().filter(|item| !item.trim().is_empty()).collect::<Vec<_>>()
    };
    let amendment = Amendment {
        of: args.id,
        text: args.text,
        detail: args.because,
        alternatives: args.rejected.map(without_blanks),
        files: args.file.map(without_blanks),
        cues: args.cue.map(without_blanks),
        pin: args.pin,
        private: args.private,
        supersedes: args.supersedes.map(without_blanks),
        move_to: args.move_to.as_deref().map(parse_project).transpose()?,
        restore: false,
    };
    send(amendment, args.topic, &args.project, &args.format)
}

pub fn restore(args: RestoreArgs) -> Result<ExitCode> {
    let amendment = Amendment { of: args.id, restore: true, ..Amendment::default() };
    send(amendment, None, &args.project, &args.format)
}

fn send(
    amendment: Amendment,
    topic: Option<String>,
    project: &ProjectArg,
    format: &JsonArg,
) -> Result<ExitCode> {
    let mut broker = BrokerClient::open(project)?;
    let entry = broker.write(topic, Body::Amendment(Box::new(amendment)))?.entry;
    if format.json {
        return terminal::print_json(&json!({"entry": json::entry(&entry)}));
    }
    let heading = format!("The {} is {}, and reads:", entry.kind, terminal::status(entry.status));
    terminal::print(&format!("{heading}\n{}", show::card(&entry, None)))
}
