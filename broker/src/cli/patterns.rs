//! `broker patterns`.

use std::process::ExitCode;

use anyhow::Result;
use protocol::{
    text,
    wire::{Call, Pattern},
};
use serde_json::{Value, json};

use super::{
    args::{JsonArg, ProjectArg},
    client::BrokerClient,
    json, terminal,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: ProjectArg,
    #[command(flatten)]
    format: JsonArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut broker = BrokerClient::open(&args.project)?;
    let patterns: Vec<Pattern> = broker.call(Call::Patterns)?;
    if args.format.json {
        let patterns: Value = patterns.iter().map(json::pattern).collect();
        return terminal::print_json(&json!({"project": broker.project, "patterns": patterns}));
    }
    terminal::print(&if patterns.is_empty() {
        "No pattern shows yet.".into()
    } else {
        describe(&patterns)
    })
}

pub fn describe(patterns: &[Pattern]) -> String {
    let mut lines = Vec::new();
    for pattern in patterns {
        lines.push(text::one_line(&pattern.summary, 300));
        lines.extend(pattern.entries.iter().map(|entry| format!("  {}", terminal::mention(entry))));
        let more = (pattern.total as usize).saturating_sub(pattern.entries.len());
        lines.extend((more > 0).then(|| format!("  and {more} more")));
    }
    lines.join("\n")
}
