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
    link::{JsonArg, Link, ProjectArg, parse_project},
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
    /// Join a project to another, which keeps its name. This cannot be undone
    Merge {
        from: String,
        /// [default: this project]
        into: Option<String>,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Move topics or single entries into this project
    File {
        #[arg(required = true, value_name = "TOPIC_OR_ID")]
        topics_or_ids: Vec<String>,
    },
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut link = Link::open(&args.project)?;
    let change = match args.action {
        Action::List => return list(&mut link, args.format.json),
        Action::Rename { name, new_name: None } => ProjectChange::Rename { name },
        Action::Rename { name: old, new_name: Some(name) } => {
            link.caller.named = Some(parse_project(&old)?);
            ProjectChange::Rename { name }
        }
        Action::Merge { from, into, yes } => {
            if let Some(into) = &into {
                link.caller.named = Some(parse_project(into)?);
            }
            let into = into.or(args.project.project).unwrap_or("this project".into());
            // A merge destroys nothing, so a script is not asked.
            let is_agreed = yes || !std::io::stdin().is_terminal();
            terminal::confirm(&format!("Merge {from} into {into} for good?"), is_agreed)?;
            ProjectChange::Merge { from: parse_project(&from)? }
        }
        Action::File { topics_or_ids } => ProjectChange::File { topics_or_ids },
    };
    let is_rename = matches!(change, ProjectChange::Rename { .. });
    let ProjectChanged { moved } =
        link.ask(Call::ChangeProject { id: EntryId::random(), change })?;
    let project = text::headline(link.project.as_deref().unwrap_or_default());
    match (args.format.json, is_rename) {
        (true, _) => terminal::print_json(&json!({"project": link.project, "moved": moved})),
        (false, true) => terminal::print(&format!("The project is now called {project}.")),
        (false, false) => terminal::print(&format!(
            "Moved {} into {project}.",
            text::count(moved as usize, "entry", "entries")
        )),
    }
}

fn list(link: &mut Link, as_json: bool) -> Result<ExitCode> {
    let summaries: Vec<ProjectSummary> = link.ask(Call::Projects)?;
    if as_json {
        let unfiled = summaries.iter().find(|summary| summary.id.is_none()).map(summary_json);
        let projects: Value =
            summaries.iter().filter(|it| it.id.is_some()).map(summary_json).collect();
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
        "topics": topics.collect::<Value>(),
    })
}

fn describe(summary: &ProjectSummary) -> String {
    let mut facts = vec![text::count(summary.entries as usize, "entry", "entries")];
    facts.extend(summary.latest.map(|time| format!("last {}", terminal::local(time))));
    facts.extend(summary.id.map(|id| format!("id {}", id.short())));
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
