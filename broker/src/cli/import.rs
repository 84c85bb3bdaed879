//! `broker import`.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use protocol::{
    Place,
    text::count,
    wire::{Call, Imported, ProjectRef, ProjectSummary},
};

use super::{
    args::{JsonArg, ProjectArg},
    client::BrokerClient,
    import_summary::Summary,
    terminal,
};
use crate::{
    import::{self, Format},
    memory::{
        entry::{Entry, Kind},
        record::Record,
    },
};

/// Other clients' writes get their turn between batches.
const BATCH_BYTES: usize = 4 << 20;
/// A batch can be one entry as large as a file may be.
const BATCH_LIMIT: Duration = Duration::from_secs(600);
const STOPPED: &str = "the import is unfinished, and safe to repeat. Its last step failed";

#[derive(clap::Args)]
pub struct Args {
    /// A repository or folder to search, a file of decisions or notes, an old server's data, or an export
    path: PathBuf,
    /// Say what would be added, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// The project for entries that have none [default: for decisions and notes their repository or
    /// else this directory, and for the rest none]
    #[arg(long, value_name = "NAME_OR_PATH")]
    project: Option<String>,
    #[command(flatten)]
    format: JsonArg,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Store,
    DryRun,
}

/// Of the entries that the broker counts: bookkeeping and tombstones are not among them.
#[derive(Default)]
struct Tally {
    kinds: BTreeMap<Kind, u32>,
    /// Absent when every entry has a project.
    unfiled_topics: Option<BTreeMap<String, u32>>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut broker = BrokerClient::open(&ProjectArg { project: args.project })?;
    broker.timeout = BATCH_LIMIT;
    let mode = if args.dry_run { Mode::DryRun } else { Mode::Store };
    let path = protocol::expand_tilde(&args.path);
    let progress = terminal::spinner("Reading");
    let mut import = import::read(&path)?;

    let here = broker.caller.directory.take();
    let own_project = repository_of(&path).or(here).map(ProjectRef::Place);
    let named = broker.caller.named.clone();
    // The current directory says nothing about where a server's data belongs.
    let is_servers =
        |format: &Format| matches!(format, Format::Context | Format::Thoughts | Format::Entries);
    if import.formats.contains(&Format::DecisionRecords) && !import.formats.iter().any(is_servers) {
        broker.caller.named = named.clone().or(own_project.clone());
    }
    let (without_source, records) = import.take_without_source()?;
    let mut tally = Tally::default();
    import.records.iter().for_each(|record| tally.count(&record.entry));
    let records = records.map(|record| record.inspect(|record| tally.count(&record.entry)));
    let mut counts = send(records, without_source, mode, &mut broker, &progress)?;
    let mut is_all_filed = broker.project.is_some();
    if !import.found.records.is_empty() {
        let is_lone_graph = import.format == Format::MemoryGraph
            && !(path.is_dir() && repository_of(&path).is_some());
        if !is_lone_graph {
            broker.caller.named = named.or(own_project);
        }
        let found = serde_json::to_string(&import.found)?;
        add(&mut counts, broker.call(Call::ImportSources { found, dry_run: args.dry_run })?);
        is_all_filed |= broker.project.is_some() && without_source == 0;
    }
    let project = broker.project.clone();
    progress.finish_and_clear();

    let summary = Summary {
        unfiled: if is_all_filed { None } else { unfiled(&tally, mode, &mut broker)? },
        dry_run: args.dry_run,
        import,
        kinds: tally.kinds,
        counts,
        project,
    };
    let mut notes = std::mem::take(&mut broker.notes);
    notes.extend(summary.problems());
    terminal::print_notes(&notes);
    if args.format.json {
        terminal::print_json(&summary.json())?
    } else {
        terminal::print(&summary.lines().join("\n"))?
    };
    match summary.import.problems.iter().filter(|problem| problem.left_out).count() {
        // Other programs' files may change in ways that keep an entry's id. Our own never do.
        0 if summary.import.format == Format::Entries && !summary.counts.refused.is_empty() => {
            bail!("an edited line is not imported. `broker amend` corrects an entry")
        }
        0 => Ok(ExitCode::SUCCESS),
        faults => bail!(
            "the source cannot be read in {}. Mend it and import it again, which adds only what \
             is missing",
            count(faults, "place", "places")
        ),
    }
}

fn repository_of(path: &Path) -> Option<Place> {
    let path = dunce::canonicalize(path).ok()?;
    let folder = if path.is_dir() { &path } else { path.parent()? };
    Place::of(folder).filter(|place| place.checkout.is_some())
}

fn send(
    records: impl Iterator<Item = io::Result<Record>>,
    count: usize,
    mode: Mode,
    broker: &mut BrokerClient,
    bar: &ProgressBar,
) -> Result<Imported> {
    bar.set_style(ProgressStyle::with_template("Importing {wide_bar} {human_pos}/{human_len}")?);
    bar.set_length(count as u64);
    let mut records = records.peekable();
    let mut total = Imported::default();
    loop {
        let (mut lines, mut bytes) = (Vec::new(), 0);
        while let Some(record) = records.next_if(|_| bytes < BATCH_BYTES) {
            let line = String::from_utf8(record.context(STOPPED)?.bytes)?;
            bytes += line.len();
            lines.push(line);
        }
        let sent = lines.len() as u64;
        let batch: Imported =
            broker.call(Call::Import { lines, dry_run: mode == Mode::DryRun }).context(STOPPED)?;
        add(&mut total, batch);
        bar.inc(sent);
        if records.peek().is_none() {
            return Ok(total);
        }
    }
}

fn unfiled(
    tally: &Tally,
    mode: Mode,
    broker: &mut BrokerClient,
) -> Result<Option<Vec<(String, u32)>>> {
    let Some(topics) = &tally.unfiled_topics else { return Ok(None) };
    if mode == Mode::Store {
        // Some may have been filed since an earlier import, which only the broker knows.
        let projects: Vec<ProjectSummary> = broker.call(Call::Projects)?;
        return Ok(projects
            .into_iter()
            .find(|project| project.id.is_none())
            .map(|unfiled| unfiled.topics));
    }
    let mut topics = Vec::from_iter(topics.clone());
    topics.sort_by_key(|&(_, n)| std::cmp::Reverse(n));
    Ok(Some(topics))
}

fn add(total: &mut Imported, more: Imported) {
    total.added += more.added;
    total.known += more.known;
    total.refused.extend(more.refused);
    total.redacted_differently.extend(more.redacted_differently);
    total.followed.extend(more.followed);
}

impl Tally {
    fn count(&mut self, entry: &Entry) {
        if entry.purged || !entry.kind.is_shown() {
            return;
        }
        *self.kinds.entry(entry.kind).or_default() += 1;
        if entry.project.is_none() {
            let topics = self.unfiled_topics.get_or_insert_default();
            if let Some(topic) = &entry.topic {
                *topics.entry(topic.clone()).or_default() += 1;
            }
        }
    }
}
