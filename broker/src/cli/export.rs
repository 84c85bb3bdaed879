//! `broker export`.

use std::{
    fs::File,
    io::{self, IsTerminal, Seek, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, bail};
use protocol::{
    text,
    wire::{Call, Exported, Kind, ProjectRef, Search},
};

use super::{args::ProjectArg, client::BrokerClient, terminal};
use crate::{export::markdown, files, memory::Refusal, sync};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_enum, default_value = "jsonl")]
    format: Format,
    /// Where to write: a file [default: stdout], or for Markdown a folder
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// For Markdown, a project's name or path, or * for all [default: this directory's]
    #[arg(long, value_name = "NAME_OR_PATH")]
    project: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// The whole store, one entry a line, as `broker import` reads it
    Jsonl,
    /// A project's decisions, one record a file, with an index
    Markdown,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if matches!(args.format, Format::Jsonl) && args.project.is_some() {
        bail!("JSON Lines hold the whole store; --project goes with --format markdown");
    }
    let mut broker = BrokerClient::open(&ProjectArg { project: args.project })?;
    match (args.format, args.out) {
        (Format::Markdown, None) => {
            bail!("name a folder for the records, as in --out docs/decisions")
        }
        (Format::Markdown, Some(folder)) => return write_markdown(&mut broker, &folder),
        (Format::Jsonl, None) => print_lines(&mut broker)?,
        (Format::Jsonl, Some(path)) => write_lines(&mut broker, &path)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn print_lines(broker: &mut BrokerClient) -> Result<()> {
    let mut out = io::stdout().lock();
    // A file or a pipe must get each line's exact bytes.
    let is_terminal = out.is_terminal();
    each_page(broker, |page| {
        let page = if is_terminal { text::printable_json(page) } else { page.into() };
        Ok(out.write_all(page.as_bytes())?)
    })?;
    Ok(out.flush()?)
}

/// An earlier export stays as it is until this one is whole.
fn write_lines(broker: &mut BrokerClient, path: &Path) -> Result<()> {
    let cannot_write = || format!("cannot write {}", path.display());
    let is_special = files::is_special(path);
    let file = if is_special { File::create(path) } else { files::draft_for(path) };
    let mut file = file.with_context(cannot_write)?;
    each_page(broker, |page| file.write_all(page.as_bytes()).with_context(cannot_write))?;
    if is_special {
        return Ok(());
    }
    if path.is_file() && sync::has_lost_entries(&broker.home) {
        bail!(
            "{} was not replaced, because it may hold entries that the memory has lost. Import it \
             and dismiss the report in `broker status`, or name another file",
            path.display()
        );
    }
    file.rewind().and_then(|()| files::replace_from(path, file)).with_context(cannot_write)
}

/// Hands over the stored lines, a few megabytes at a time.
fn each_page(broker: &mut BrokerClient, mut take: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let (mut after, mut first_store) = (0, None);
    loop {
        let Exported { lines, through, store } = broker.call(Call::Export { after })?;
        if *first_store.get_or_insert_with(|| store.clone()) != store {
            bail!(
                "the store was rebuilt during the export, which is therefore not whole. Run it \
                 again; `broker status` says what happened"
            );
        }
        if lines.is_empty() {
            return Ok(());
        }
        take(&(lines.join("\n") + "\n"))?;
        after = through;
    }
}

fn write_markdown(broker: &mut BrokerClient, folder: &Path) -> Result<ExitCode> {
    broker.ensure_exportable()?;
    if !matches!(broker.caller.named, None | Some(ProjectRef::All)) {
        ensure_has_entries(broker)?;
    }
    let kinds = vec![Kind::Decision, Kind::Finding, Kind::Question, Kind::Resolution];
    let mut entries = broker.all_entries(Search { kinds, ..Search::default() })?;
    // A project also sees what is unfiled, which may not belong in its repository.
    let seen = entries.len();
    entries.retain(|entry| {
        entry.kind != Kind::Decision || broker.project.is_none() || entry.project.is_some()
    });
    let project = broker.project.as_deref().unwrap_or("all projects");
    let outcome = markdown::write(&entries, project, folder)?;

    let mut notes = std::mem::take(&mut broker.notes);
    if entries.len() < seen {
        let unfiled = text::count(seen - entries.len(), "unfiled decision", "unfiled decisions");
        notes.push(format!("Left out {unfiled}; `broker project file` moves entries here."));
    }
    if outcome.private > 0 {
        let private = text::count(outcome.private, "private entry", "private entries");
        notes.push(format!("The records hold {private}. Check them before you commit the folder."));
    }
    let about =
        |names: &[String], what| Vec::from_iter(names.iter().map(|name| format!("{name} {what}.")));
    notes.extend(about(&outcome.left_alone, "was left alone: it is edited, or no export wrote it"));
    notes.extend(about(&outcome.strays, "holds a decision that is not in this export"));
    terminal::print_notes(&notes);
    terminal::print(&text::printable(&format!(
        "Exported {} of {project} to {}: {} written, {} unchanged.",
        text::count(outcome.decisions, "decision", "decisions"),
        folder.display(),
        text::count(outcome.written, "file", "files"),
        outcome.unchanged
    )))
}

/// A named project without any is probably mistyped.
fn ensure_has_entries(broker: &mut BrokerClient) -> Result<()> {
    if broker.all_entries(Search::default())?.iter().all(|entry| entry.project.is_none()) {
        return Err(Refusal::EmptyProject(broker.project.clone().unwrap_or_default()).into());
    }
    Ok(())
}
