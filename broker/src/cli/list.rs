//! `broker log` and `broker search`.

use std::process::ExitCode;

use anyhow::Result;
use console::style;
use protocol::{
    Bound, text,
    wire::{Hit, Kind, Page, Search, Status},
};
use serde_json::{Value, json};

use super::{
    args::{JsonArg, ProjectArg, end_of_period, start_of_period, word},
    client::BrokerClient,
    json, terminal,
};

#[derive(clap::Args)]
pub struct LogArgs {
    /// List the forgotten entries, which `broker restore` brings back
    #[arg(long)]
    forgotten: bool,
    #[command(flatten)]
    filters: Filters,
}

#[derive(clap::Args)]
struct Filters {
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
    #[arg(long, value_parser = start_of_period)]
    since: Option<Bound>,
    /// Only entries written by then
    #[arg(long, value_parser = end_of_period)]
    until: Option<Bound>,
    /// Show what stood then, with the status that each entry had
    #[arg(long, value_parser = end_of_period)]
    as_of: Option<Bound>,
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
    filters: Filters,
}

pub fn log(args: LogArgs) -> Result<ExitCode> {
    list(Search { forgotten: args.forgotten, ..Search::default() }, args.filters)
}

pub fn search(args: SearchArgs) -> Result<ExitCode> {
    let (query, without_scaffolding) = (Some(args.query.join(" ")), args.filters.kind.is_empty());
    list(Search { query, without_scaffolding, ..Search::default() }, args.filters)
}

fn list(search: Search, filters: Filters) -> Result<ExitCode> {
    let Filters { kind, status, topic, file, since, until, as_of, limit, project, format } =
        filters;
    let mut broker = BrokerClient::open(&project)?;
    let (kinds, statuses, whole) = (kind, status, format.json);
    let search =
        Search { kinds, statuses, topic, file, since, until, as_of, limit, whole, ..search };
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
