//! `broker view`: the memory as a web page.

use std::{collections::HashSet, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, bail};
use protocol::{
    text,
    wire::{Call, EntryView, Page, ProjectRef, ProjectSummary, Search},
};

use super::{args::ProjectArg, client::BrokerClient, terminal};
use crate::{
    export::page::{self, ProjectPatterns},
    files,
};

#[derive(clap::Args)]
pub struct Args {
    /// Write the page here, and do not open it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Put only this project in the page [default: all, opening at this directory's]
    #[arg(long, value_name = "NAME_OR_PATH")]
    project: Option<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut broker = BrokerClient::open(&ProjectArg { project: args.project })?;
    if args.out.is_some() {
        broker.ensure_exportable()?;
    }
    let html = match broker.caller.named {
        None | Some(ProjectRef::All) => every_project(&mut broker)?,
        Some(_) => one_project(&mut broker)?,
    };
    let path = args.out.clone().unwrap_or_else(|| broker.home.page());
    files::replace(&path, html.as_bytes()).with_context(|| {
        format!("cannot write {}; give --out a file that you can write", path.display())
    })?;
    if args.out.is_some() {
        return Ok(ExitCode::SUCCESS);
    }
    open::that_detached(&path).with_context(|| {
        format!("no browser could be started; open {} in one yourself", path.display())
    })?;
    terminal::print(&format!("Opening {}", text::printable(&path.to_string_lossy())))
}

/// This is the page that people pass on, so it leaves out even the unfiled entries.
fn one_project(broker: &mut BrokerClient) -> Result<String> {
    let entries = entries_of_named_project(broker)?;
    let project = broker.project.clone();
    let patterns = [ProjectPatterns { project, patterns: broker.call(Call::Patterns)? }];
    Ok(page::render(&entries, &patterns, patterns[0].project.as_deref()))
}

fn every_project(broker: &mut BrokerClient) -> Result<String> {
    // Any reply names the current project. The path tells it from another of the same name.
    let _: Page = broker.call(Call::Search(Search { limit: 1, ..Search::default() }))?;
    let mut selected = broker.project.take();
    let here = broker.caller.directory.take().map(|place| place.path);

    broker.caller.named = Some(ProjectRef::All);
    let mut entries = broker.all_entries(Search::default())?;
    let mut patterns =
        vec![ProjectPatterns { project: None, patterns: broker.call(Call::Patterns)? }];
    let mut projects: Vec<ProjectSummary> = broker.call(Call::Projects)?;
    projects.retain(|project| project.id.is_some() && project.entries > 0);
    for project in &projects {
        let id = project.id.map(|id| id.short()).unwrap_or_default();
        broker.caller.named = Some(ProjectRef::Name(id.clone()));
        let mut name = project.name.clone();
        // The page tells projects apart by name, and unrelated repositories can share one.
        if projects.iter().filter(|other| other.name == name).count() > 1 {
            name = format!("{name} ({id})");
            if project.places.iter().any(|place| Some(place) == here.as_ref()) {
                selected = Some(name.clone());
            }
            let own: HashSet<_> = filed_entries(broker)?.iter().map(|entry| entry.id).collect();
            let own = entries.iter_mut().filter(|entry| own.contains(&entry.id));
            own.for_each(|entry| entry.project = Some(name.clone()));
        }
        patterns
            .push(ProjectPatterns { project: Some(name), patterns: broker.call(Call::Patterns)? });
    }
    Ok(page::render(&entries, &patterns, selected.as_deref()))
}

/// Refuses a project without any, since its name is probably mistyped.
pub(super) fn entries_of_named_project(broker: &mut BrokerClient) -> Result<Vec<EntryView>> {
    let entries = filed_entries(broker)?;
    if entries.is_empty() {
        let name = broker.project.as_deref().unwrap_or_default();
        bail!("the project {name:?} has no entries; `broker project list` shows those that do");
    }
    Ok(entries)
}

fn filed_entries(broker: &mut BrokerClient) -> Result<Vec<EntryView>> {
    let mut entries = broker.all_entries(Search::default())?;
    entries.retain(|entry| entry.project.is_some());
    Ok(entries)
}
