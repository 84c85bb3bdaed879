//! Decisions as Markdown records, one a file, with an index. `import` reads them back.
//!
//! The same memory gives the same bytes. Stored text is escaped, so it cannot become markup. Each
//! file ends in a checksum, and one without the right checksum is somebody's work and is left alone.

mod escape;

use std::{
    collections::{HashMap, HashSet},
    fs,
    io::{self, ErrorKind, Write},
    path::Path,
};

use anyhow::Context;
use protocol::{
    EntryId, text,
    wire::{EntryView, Kind, Mention, Relation, Status},
};
use unicode_normalization::UnicodeNormalization;

pub use self::escape::unescape;
use self::escape::{escape, inline};
use crate::files;

/// The words that the importer looks for.
pub mod label {
    pub const ID: &str = "thinking-partner-id";
    pub const STATUS: &str = "Status";
    pub const DECISION: &str = "Decision";
    pub const REASONING: &str = "Reasoning";
    pub const REJECTED: &str = "Rejected options";
    pub const FILES: &str = "Files";
    pub const TOPIC: &str = "Topic";
    pub const SOURCE: &str = "Source";
    pub const PERSON: &str = "Decided by";
    pub const SUPERSEDES: &str = "Supersedes";
    pub const SUPERSEDED_BY: &str = "Superseded by";
    /// By a record that the memory does not hold.
    pub const SUPERSEDED: &str = "Superseded";
    pub const CHALLENGED_BY: &str = "Challenged by";
    pub const RETIRED: &str = "Retired";
}

/// The second is for a folder whose `README.md` is somebody else's.
const INDEX_NAMES: [&str; 2] = ["README.md", "index.md"];
const CHECKSUM_LABEL: &str =
    "<!-- Exported by thinking-partner, and kept up to date unless edited. ";
const SLUG_BYTES: usize = 48;

/// What an export did. The lists hold file names.
#[derive(Debug, Default)]
pub struct Outcome {
    pub decisions: usize,
    /// The private entries among the decisions, and among what their records quote.
    pub private: usize,
    pub written: usize,
    pub unchanged: usize,
    /// Edited since, or never ours.
    pub left_alone: Vec<String>,
    /// Exported records whose decisions are not in this export: forgotten, moved, or a colleague's.
    pub strays: Vec<String>,
}

/// Writes the decisions among `entries`. The others lend their whole text to the records that
/// mention them.
pub fn write(entries: &[EntryView], project: &str, dir: &Path) -> anyhow::Result<Outcome> {
    let failed = |path: &Path| format!("cannot write {}", path.display());
    fs::create_dir_all(dir).with_context(|| failed(dir))?;
    let by_id = entries.iter().map(|entry| (entry.id, entry)).collect();
    let mut decisions: Vec<_> =
        entries.iter().filter(|entry| entry.kind == Kind::Decision).collect();
    decisions.sort_by_key(|decision| (decision.time, decision.id));

    let files = FileNames::in_folder(dir).with_context(|| failed(dir))?;
    let is_free = |name: &&str| !matches!(inspect(&dir.join(name)), Found::Foreign);
    let index_name = INDEX_NAMES.into_iter().find(is_free).unwrap_or(INDEX_NAMES[0]);
    let records =
        decisions.iter().map(|decision| (files.of(decision), record(decision, &by_id, &files)));
    let private = count_private(&decisions, &by_id);
    let mut outcome = Outcome { decisions: decisions.len(), private, ..Outcome::default() };
    let mut names = HashSet::from(INDEX_NAMES.map(String::from));
    for (name, page) in records.chain([(index_name.to_owned(), index(&decisions, project, &files))])
    {
        let (path, page) = (dir.join(&name), with_checksum(page));
        match inspect(&path) {
            Found::Foreign => outcome.left_alone.push(name.clone()),
            Found::Ours(old) if old == page => outcome.unchanged += 1,
            found => {
                save(&path, &page, &found).with_context(|| failed(&path))?;
                outcome.written += 1;
            }
        }
        names.insert(name);
    }
    for file in fs::read_dir(dir)? {
        let name = file?.file_name().to_string_lossy().into_owned();
        let is_stray = name.ends_with(".md") && !names.contains(&name);
        if is_stray && matches!(inspect(&dir.join(&name)), Found::Ours(_)) {
            outcome.strays.push(name);
        }
    }
    outcome.strays.sort();
    Ok(outcome)
}

fn count_private(decisions: &[&EntryView], by_id: &HashMap<EntryId, &EntryView>) -> usize {
    let links = decisions.iter().flat_map(|decision| &decision.links);
    let quoted = links.filter(|(relation, other)| relation_label(*relation, other).is_some());
    let mut exported: HashSet<EntryId> = quoted.map(|(_, other)| other.id).collect();
    exported.extend(decisions.iter().map(|decision| decision.id));
    exported.iter().filter(|id| by_id.get(id).is_some_and(|entry| entry.private)).count()
}

enum Found {
    Nothing,
    Ours(String),
    Foreign,
}

fn inspect(path: &Path) -> Found {
    match fs::symlink_metadata(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Found::Nothing,
        Ok(found) if found.is_file() => {
            // Git may have checked it out with CRLF.
            let page = fs::read_to_string(path).unwrap_or_default().replace("\r\n", "\n");
            let is_intact = page
                .rfind(CHECKSUM_LABEL)
                .is_some_and(|end| with_checksum(page[..end].to_owned()) == page);
            if is_intact { Found::Ours(page) } else { Found::Foreign }
        }
        _ => Found::Foreign,
    }
}

fn save(path: &Path, page: &str, found: &Found) -> io::Result<()> {
    if matches!(found, Found::Ours(_)) {
        return files::replace(path, page.as_bytes());
    }
    // Half a file has no checksum, and would be left alone for ever.
    let written = fs::File::create_new(path)?.write_all(page.as_bytes());
    written.inspect_err(|_| drop(fs::remove_file(path)))
}

fn with_checksum(page: String) -> String {
    let checksum = EntryId::derive(&[&page]).short();
    format!("{page}{CHECKSUM_LABEL}{checksum} -->\n")
}

/// The names that earlier exports gave. A corrected decision keeps its file, so that links to it
/// hold and no second file shows the mistake.
struct FileNames(HashMap<String, Vec<String>>);

impl FileNames {
    fn in_folder(dir: &Path) -> io::Result<Self> {
        let mut by_short_id = HashMap::<_, Vec<_>>::new();
        for file in fs::read_dir(dir)? {
            let name = file?.file_name().to_string_lossy().into_owned();
            if let Some(stem) = name.strip_suffix(".md")
                && stem.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
                && let Some((_, id)) = stem.rsplit_once('-')
                && is_record_of(&dir.join(&name), id)
            {
                by_short_id.entry(id.to_owned()).or_default().push(name);
            }
        }
        Ok(Self(by_short_id))
    }

    fn of(&self, decision: &EntryView) -> String {
        let new = new_file_name(decision);
        match self.0.get(&decision.id.short()) {
            Some(given) if !given.contains(&new) => given.iter().min().cloned().unwrap_or(new),
            _ => new,
        }
    }
}

fn is_record_of(path: &Path, short_id: &str) -> bool {
    let line = format!("{}: \"{short_id}", label::ID);
    path.is_file() && fs::read_to_string(path).is_ok_and(|page| page.contains(&line))
}

/// In characters that every file system takes alike.
fn new_file_name(decision: &EntryView) -> String {
    let letters = text::headline(&decision.text).nfkd().collect::<String>().to_ascii_lowercase();
    let letters = letters.replace(unicode_normalization::char::is_combining_mark, "");
    let mut slug = String::new();
    for word in letters.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
    {
        if slug.len() + word.len() > SLUG_BYTES {
            break;
        }
        slug.extend([word, "-"]);
    }
    format!("{}-{slug}{}.md", decision.time.date(), decision.id.short())
}

fn record(decision: &EntryView, by_id: &HashMap<EntryId, &EntryView>, files: &FileNames) -> String {
    let (status, sentence) = match decision.status {
        Status::Superseded => ("superseded", "Superseded."),
        Status::Retired => ("deprecated", "Retired."),
        Status::Challenged => ("accepted", "Accepted, and in need of review."),
        _ => ("accepted", "Accepted."),
    };
    let labels = [
        (label::TOPIC, decision.topic.as_deref()),
        (label::SOURCE, Some(&decision.client)),
        (label::PERSON, decision.person.as_deref()),
    ];
    let labels = labels.into_iter().filter_map(|(label, value)| {
        Some(format!("- {label}: {}\n", inline(value.filter(|value| !value.trim().is_empty())?)))
    });
    let mut links: Vec<_> = decision.links.iter().collect();
    links.sort_by_key(|(relation, other)| {
        (*relation, by_id.get(&other.id).map(|whole| whole.time), other.id)
    });
    let relations = links
        .into_iter()
        .filter_map(|(relation, other)| relation_line(*relation, other, by_id, files));
    let list =
        |items: &[String]| items.iter().map(|item| format!("- {}\n", inline(item))).collect();
    let sections = [
        (label::STATUS, format!("{sentence}\n\n{}", labels.chain(relations).collect::<String>())),
        (label::DECISION, escape(&decision.text)),
        (label::REASONING, escape(&decision.detail)),
        (label::REJECTED, list(&decision.alternatives)),
        (label::FILES, list(&decision.files)),
    ];
    let mut page = format!(
        "---\nstatus: {status}\ndate: {}\n{}: \"{}\"\n---\n\n# {}\n\n",
        decision.time.known().map_or_else(|| decision.time.date(), |time| time.to_string()),
        label::ID,
        decision.id,
        inline(&text::headline(&decision.text)),
    );
    for (heading, body) in sections.iter().filter(|(_, body)| !body.trim().is_empty()) {
        page.extend(["## ", heading, "\n\n", body.trim(), "\n\n"]);
    }
    page
}

/// A line on how `other` stands to the decision, with its id and time for the importer.
fn relation_line(
    relation: Relation,
    other: &Mention,
    by_id: &HashMap<EntryId, &EntryView>,
    files: &FileNames,
) -> Option<String> {
    let label = relation_label(relation, other)?;
    let (words, time) = match by_id.get(&other.id) {
        Some(whole) if whole.kind == Kind::Decision => {
            (link(whole, files), format!(" {}", whole.time))
        }
        Some(whole) => (inline(&whole.text), format!(" {}", whole.time)),
        None => (inline(&other.headline), String::new()),
    };
    Some(format!("- {label}: {words} <!-- {}{time} -->\n", other.id))
}

/// `None` for a link that records leave out.
fn relation_label(relation: Relation, other: &Mention) -> Option<&'static str> {
    Some(match relation {
        Relation::Supersedes => label::SUPERSEDES,
        Relation::SupersededBy if other.kind == Kind::Resolution => label::SUPERSEDED,
        Relation::SupersededBy => label::SUPERSEDED_BY,
        Relation::ChallengedBy => label::CHALLENGED_BY,
        Relation::OnceChallengedBy => "Once challenged by",
        Relation::Rival => "Rival",
        Relation::ConflictsWith => "Conflicts with",
        Relation::ResolvedBy => "Reaffirmed",
        Relation::RetiredBy => label::RETIRED,
        Relation::Answers => "Answers",
        _ => return None,
    })
}

fn index(decisions: &[&EntryView], project: &str, files: &FileNames) -> String {
    let mut page = format!("# Decisions of {}\n\n", inline(project));
    page.push_str("| Date | Decision | Topic | Status |\n|---|---|---|---|\n");
    for decision in decisions {
        let topic = inline(decision.topic.as_deref().unwrap_or_default());
        let (date, status) = (decision.time.date(), decision.status);
        page.push_str(&format!("| {date} | {} | {topic} | {status} |\n", link(decision, files)));
    }
    page + "\n"
}

fn link(decision: &EntryView, files: &FileNames) -> String {
    format!("[{}]({})", inline(&text::headline(&decision.text)), files.of(decision))
}

/// One line of text as code, in which nothing is markup.
pub fn code_span(line: &str) -> String {
    let longest_run = line.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 { " " } else { "" };
    format!("{fence}{padding}{line}{padding}{fence}")
}
