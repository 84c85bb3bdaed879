//! `broker log` and `broker search`.

use std::process::ExitCode;

use anyhow::{Context, Result};
use console::style;
use protocol::{
    Time, text,
    wire::{Hit, Kind, Page, Search, Status},
};
use serde_json::{Value, json};

use super::{
    args::{JsonArg, ProjectArg, word},
    client::BrokerClient,
    json, terminal,
};

#[derive(clap::Args)]
pub struct LogArgs {
    #[arg(long, value_parser = word::<Kind>(), value_delimiter = ',', ignore_case = true)]
    kind: Vec<Kind>,
    #[arg(long, value_parser = word::<Status>(), value_delimiter = ',', ignore_case = true)]
    status: Vec<Status>,
    #[arg(long)]
    topic: Option<String>,
    /// Only entries tied to this file or directory
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// A date, a time, or an age such as 7d
    #[arg(long, value_parser = parse_since)]
    since: Option<Time>,
    #[arg(long, short = 'n', default_value_t = 20)]
    limit: u32,
    #[command(flatten)]
    project: ProjectArg,
    #[command(flatten)]
    format: JsonArg,
}

#[derive(clap::Args)]
pub struct SearchArgs {
    #[arg(required = true)]
    query: Vec<String>,
    #[command(flatten)]
    filters: LogArgs,
}

fn parse_since(text: &str) -> Result<Time> {
    Time::parse_since(text).context("give a date such as 2026-01-31, or an age such as 7d")
}

pub fn log(args: LogArgs) -> Result<ExitCode> {
    list(None, args)
}

pub fn search(args: SearchArgs) -> Result<ExitCode> {
    list(Some(args.query.join(" ")), args.filters)
}

fn list(query: Option<String>, args: LogArgs) -> Result<ExitCode> {
    let LogArgs { kind: kinds, status: statuses, topic, file, since, limit, project, format } =
        args;
    let mut broker = BrokerClient::open(&project)?;
    let whole = format.json;
    let search =
        Search { query, kinds, statuses, topic, file, since, limit, whole, ..Search::default() };
    let Page { hits, total } = broker.search(search)?;
    if format.json {
        let entries: Value = hits.iter().map(as_json).collect();
        return terminal::print_json(
            &json!({"project": broker.project, "total": total, "entries": entries}),
        );
    }
    let mut lines: Vec<String> =
        hits.iter().map(|hit| describe(hit, broker.project.as_deref())).collect();
    match (total as usize).saturating_sub(hits.len()) {
        0 if hits.is_empty() => lines.push("Nothing matches.".into()),
        0 => {}
        more => lines.push(format!("{more} more; raise --limit to see them.")),
    }
    terminal::print(&lines.join("\n"))
}

fn as_json(hit: &Hit) -> Value {
    let mut entry = json::entry(&hit.entry);
    entry["excerpt"] = json!(hit.excerpt);
    entry["supersededBy"] = json!(hit.successor.map(|id| id.short()));
    entry
}

fn describe(hit: &Hit, project: Option<&str>) -> String {
    let Hit { entry, excerpt, successor, .. } = hit;
    let successor = successor.map(|id| style(format!(" by {}", id.short())).dim().to_string());
    format!(
        "{} {}\n           {}, {}{}  {}",
        terminal::id(entry.id),
        text::one_line(excerpt, terminal::MOST_LINE_BYTES),
        entry.kind,
        terminal::status(entry.status),
        successor.unwrap_or_default(),
        terminal::origin(entry, project)
    )
}
