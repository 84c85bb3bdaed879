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
    EntryId, Place, Word,
    text::{self, count},
    wire::{Call, Followed, Imported, ProjectRef, ProjectSummary},
};
use serde_json::{Value, json};

use super::{
    args::{JsonArg, ProjectArg},
    client::BrokerClient,
    terminal,
};
use crate::{
    import::{self, Format, Import},
    memory::{
        entry::{Entry, Kind},
        record::Record,
    },
};

/// Other clients' writes get their turn between batches.
const BATCH_BYTES: usize = 4 << 20;
/// A batch can be one entry as large as a file may be.
const BATCH_LIMIT: Duration = Duration::from_secs(600);
/// Of each list, a person sees this many. JSON has them all.
const MOST_LISTED: usize = 20;
const REFUSED: &str =
    "Refused, because they differ from the stored entries, which stay as they are:";
const REDACTED_DIFFERENTLY: &str = "These are stored with other parts redacted, and stay as they \
    are. If `broker show ID` reveals a secret, purge it, and if it lacks words, amend it:";
const SOURCE_BYTES: usize = 200;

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

struct Summary {
    import: Import,
    kinds: BTreeMap<Kind, u32>,
    dry_run: bool,
    counts: Imported,
    project: Option<String>,
    /// Topics with their numbers of entries, largest first. Absent when nothing stays unfiled.
    unfiled: Option<Vec<(String, u32)>>,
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
    let stopped = |total: &Imported| {
        format!("the import stopped after {}, and is safe to repeat", entries(total.added))
    };
    loop {
        let (mut lines, mut bytes) = (Vec::new(), 0);
        while let Some(record) = records.next_if(|_| bytes < BATCH_BYTES) {
            let line = String::from_utf8(record.with_context(|| stopped(&total))?.bytes)?;
            bytes += line.len();
            lines.push(line);
        }
        let sent = lines.len() as u64;
        let batch: Imported = broker
            .call(Call::Import { lines, dry_run: mode == Mode::DryRun })
            .with_context(|| stopped(&total))?;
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

fn heading(how: Followed) -> &'static str {
    match how {
        Followed::Amended => "Changed in their files, which the entries follow:",
        Followed::Hidden => {
            "Hidden as misread, no longer accepted or held twice. `broker restore ID` undoes that:"
        }
        Followed::Corrected => {
            "These differ from their files, because a correction made here wins:"
        }
        Followed::Outdated => {
            "Their files hold an earlier version, which is not applied. To go back, reword it:"
        }
        Followed::Missing => {
            "No longer in their files, and left as they are. `broker resolve --retire` ends one:"
        }
        Followed::Reworded => "These look like earlier wordings, which `broker forget ID` hides:",
    }
}

impl Summary {
    fn followed(&self, wanted: Followed) -> impl Iterator<Item = (EntryId, &str)> {
        let fitting = self.counts.followed.iter().filter(move |(how, ..)| *how == wanted);
        fitting.map(|(_, id, headline)| (*id, headline.as_str()))
    }

    /// How many records each file gave, and whether they are private.
    fn sources(&self) -> BTreeMap<(&str, bool), u32> {
        let mut counts = BTreeMap::new();
        for record in &self.import.found.records {
            *counts.entry((record.source.path.as_str(), record.private)).or_default() += 1;
        }
        counts
    }

    /// A folder of many files takes one line.
    fn source_lines(&self) -> Vec<String> {
        let mut by_folder = BTreeMap::<_, Vec<_>>::new();
        for ((path, private), records) in self.sources() {
            let folder = path.rsplit_once('/').map_or(path, |(folder, _)| folder);
            by_folder.entry((private, folder)).or_default().push((path, records));
        }
        let line = |(&(private, folder), files): (&(bool, &str), &Vec<(&str, u32)>)| {
            let name = if let [(only, _)] = files[..] { only.into() } else { format!("{folder}/") };
            let records: u32 = files.iter().map(|(_, records)| records).sum();
            let mark = if private { ", private" } else { "" };
            format!("  {} ({records}{mark})", text::one_line(&name, SOURCE_BYTES))
        };
        first_few(by_folder.iter().map(line))
    }

    fn json(&self) -> Value {
        let source = |((file, private), records)| json!({"file": file, "records": records, "private": private});
        let topics = self.unfiled.iter().flatten();
        let topics = topics.map(|(topic, entries)| json!({"topic": topic, "entries": entries}));
        let mut output = json!({
            "format": self.import.format,
            "dryRun": self.dry_run,
            "project": self.project,
            "added": self.counts.added,
            "known": self.counts.known,
            "refused": short_ids(&self.counts.refused),
            "redactedDifferently": short_ids(&self.counts.redacted_differently),
            "kinds": self.kinds,
            "redacted": self.import.redacted,
            "unfiledTopics": Value::from_iter(topics),
            "sources": Value::from_iter(self.sources().into_iter().map(source)),
            "problems": self.import.problems,
        });
        for &how in Followed::ALL {
            output[how.word()] = self.followed(how).map(|(id, _)| id.short()).collect();
        }
        output
    }

    fn lines(&self) -> Vec<String> {
        let Self { import, counts, .. } = self;
        let kinds = self.kinds.iter().map(|(&kind, &n)| {
            let plural = if kind == Kind::Focus { "foci".into() } else { format!("{kind}s") };
            count(n as usize, &kind.to_string(), &plural)
        });
        let kinds = kinds.reduce(|list, kind| format!("{list}, {kind}"));
        let verb = if self.dry_run { "Would add" } else { "Added" };
        let place = self.project.as_deref().map(|name| format!(" to {}", text::headline(name)));
        let known = (counts.known > 0).then(|| format!("; {} already known", counts.known));
        let kinds = kinds.as_deref().unwrap_or("no entries");
        let mut lines = vec![format!("Read {}: {kinds}.", import.format)];
        lines.extend(self.source_lines());
        lines.push(format!(
            "{verb} {}{}{}.",
            entries(counts.added),
            place.unwrap_or_default(),
            known.unwrap_or_default()
        ));
        for (ids, heading) in
            [(&counts.refused, REFUSED), (&counts.redacted_differently, REDACTED_DIFFERENTLY)]
        {
            if !ids.is_empty() {
                lines.push(heading.into());
                lines.extend(first_few(ids.iter().map(|&id| format!("  {}", terminal::id(id)))));
            }
        }
        if import.redacted.entries > 0 {
            lines.push(format!(
                "Secrets were redacted in {} ({}). The source still holds them.",
                count(import.redacted.entries, "entry", "entries"),
                Vec::from_iter(import.redacted.kinds.iter().copied()).join(", ")
            ));
        }
        for &how in Followed::ALL {
            let name =
                |(id, headline): (EntryId, &str)| format!("  {} {headline}", terminal::id(id));
            let entries: Vec<String> = self.followed(how).map(name).collect();
            if !entries.is_empty() {
                lines.push(heading(how).into());
                lines.extend(first_few(entries.into_iter()));
            }
        }
        if let Some(topics) = &self.unfiled {
            lines.push(
                "Some entries are unfiled. Import again with --project to file them all.".into(),
            );
            if !topics.is_empty() {
                lines.push(
                    "Or file each topic with `broker project file TOPIC --project NAME_OR_PATH`:"
                        .into(),
                );
            }
            lines.extend(first_few(
                topics.iter().map(|(topic, n)| format!("  {} ({n})", text::headline(topic))),
            ));
        }
        lines
    }

    /// What was left out comes first, so that it is shown even when the list is cut short.
    fn problems(&self) -> Vec<String> {
        let mut problems = Vec::from_iter(&self.import.problems);
        problems.sort_by_key(|problem| !problem.left_out);
        let label = |left_out| if left_out { "unreadable" } else { "note" };
        first_few(problems.iter().map(|problem| format!("{}: {problem}", label(problem.left_out))))
    }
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

fn first_few(lines: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = lines.len().saturating_sub(MOST_LISTED);
    let rest = (more > 0).then(|| format!("  and {more} more, which --json lists"));
    lines.take(MOST_LISTED).chain(rest).collect()
}

fn short_ids(ids: &[EntryId]) -> Vec<String> {
    ids.iter().map(|id| id.short()).collect()
}

fn entries(n: u32) -> String {
    count(n as usize, "entry", "entries")
}
