//! `broker project`.

use std::{io::IsTerminal, process::ExitCode};

use anyhow::Result;
use console::style;
use protocol::{
    EntryId, Time, text,
    wire::{Call, ProjectChange, ProjectChanged, ProjectSummary},
};
use serde_json::{Value, json};

use super::{
    args::{JsonArg, ProjectArg, parse_project},
    client::BrokerClient,
    terminal,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    project: ProjectArg,
    #[command(flatten)]
    format: JsonArg,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the projects, and the topics of unfiled entries
    List,
    /// Give this project a new name, or with two names, the first
    Rename { name: String, new_name: Option<String> },
    /// Join a project to another, which keeps its name
    Merge {
        from: String,
        /// [default: this project]
        into: Option<String>,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Undo the merge or automatic join that brought a project in
    Split {
        /// What it was called, or its path, remote or id
        name: String,
    },
    /// Move topics or single entries into this project
    File {
        #[arg(required = true, value_name = "TOPIC_OR_ID")]
        topics_or_ids: Vec<String>,
    },
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut broker = BrokerClient::open(&args.project)?;
    let change = match args.action {
        Action::List => return list(&mut broker, &args.format),
        Action::Rename { name, new_name: None } => ProjectChange::Rename { name },
        Action::Rename { name: old, new_name: Some(name) } => {
            broker.caller.named = Some(parse_project(&old)?);
            ProjectChange::Rename { name }
        }
        Action::Merge { from, into, yes } => {
            if let Some(into) = &into {
                broker.caller.named = Some(parse_project(into)?);
            }
            let into = into.or(args.project.project).unwrap_or("this project".into());
            // A merge destroys nothing, so a script is not asked.
            if !yes && std::io::stdin().is_terminal() {
                let warning = warn_of_teams(&mut broker)?;
                terminal::confirm(&format!("{warning}Merge {from} into {into}?"))?;
            }
            ProjectChange::Merge { from: parse_project(&from)? }
        }
        Action::Split { name } => ProjectChange::Split { project: parse_project(&name)? },
        Action::File { topics_or_ids } => ProjectChange::File { topics_or_ids },
    };
    let is_rename = matches!(change, ProjectChange::Rename { .. });
    let is_split = matches!(change, ProjectChange::Split { .. });
    let ProjectChanged { moved } =
        broker.call(Call::ChangeProject { id: EntryId::random(), change })?;
    let project = text::headline(broker.project.as_deref().unwrap_or_default());
    if args.format.json {
        terminal::print_json(&json!({"project": broker.project, "moved": moved}))
    } else if is_rename {
        terminal::print(&format!("The project is now called {project}."))
    } else if is_split {
        let entries = text::count(moved as usize, "entry", "entries");
        terminal::print(&format!("{project} is a project of its own again, with {entries}."))
    } else {
        let moved = text::count(moved as usize, "entry", "entries");
        terminal::print(&format!("Moved {moved} into {project}."))
    }
}

/// A team gets what a merge brings into its project within seconds, so it is said beforehand.
fn warn_of_teams(broker: &mut BrokerClient) -> Result<String> {
    let summaries: Vec<ProjectSummary> = broker.call(Call::Projects)?;
    let shared = summaries.iter().filter(|summary| summary.is_shared);
    let names: Vec<String> = shared.map(|summary| text::headline(&summary.name)).collect();
    Ok(if names.is_empty() {
        String::new()
    } else {
        format!("Whatever is merged with {} is shared with its team. ", names.join(" or "))
    })
}

fn list(broker: &mut BrokerClient, format: &JsonArg) -> Result<ExitCode> {
    let summaries: Vec<ProjectSummary> = broker.call(Call::Projects)?;
    if format.json {
        let unfiled = summaries.iter().find(|summary| summary.id.is_none()).map(summary_json);
        let projects: Value =
            summaries.iter().filter(|summary| summary.id.is_some()).map(summary_json).collect();
        return terminal::print_json(&json!({"projects": projects, "unfiled": unfiled}));
    }
    let blocks: Vec<String> = summaries.iter().map(describe).collect();
    terminal::print(&if blocks.is_empty() {
        "There is no project yet.".into()
    } else {
        blocks.join("\n")
    })
}

fn summary_json(summary: &ProjectSummary) -> Value {
    let topics = summary.topics.iter().map(|(topic, n)| json!({"topic": topic, "entries": n}));
    json!({
        "id": summary.id.map(|id| id.short()),
        "name": summary.name,
        "places": summary.places,
        "entries": summary.entries,
        "latest": summary.latest.map(Time::iso),
        "shared": summary.is_shared,
        "topics": topics.collect::<Value>(),
    })
}

fn describe(summary: &ProjectSummary) -> String {
    let mut facts = vec![text::count(summary.entries as usize, "entry", "entries")];
    facts.extend(summary.latest.map(|time| format!("last {}", terminal::local(time))));
    facts.extend(summary.id.map(|id| format!("id {}", id.short())));
    facts.extend(summary.is_shared.then(|| "shared with a team".to_owned()));
    let mut lines =
        vec![format!("{}  {}", terminal::heading(&summary.name), style(facts.join(", ")).dim())];
    lines.extend(summary.places.iter().map(|place| text::one_line(place, 300)));
    if summary.id.is_none() {
        lines.extend(
            summary.topics.iter().map(|(topic, n)| format!("{} ({n})", text::headline(topic))),
        );
        lines.push(
            "`broker project file TOPIC` moves a topic into the project that you are in.".into(),
        );
    }
    lines.join("\n  ")
}
