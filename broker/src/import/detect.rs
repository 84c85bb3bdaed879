//! Finds what there is to import at a path, and tells its format by its contents.

use std::path::{Path, PathBuf};

use super::{
    collector::Collector, context, decision_records, history::Repository, outcome::Format,
    outline::Markup,
};

pub const CONTEXT_FILE: &str = "context.json";

/// Where the other programs keep their files, from a folder that a person might name.
const KNOWN_FILES: [&str; 5] =
    [CONTEXT_FILE, "data/context.json", "thoughts.json", ".thoughts/thoughts.json", "memory.jsonl"];

/// Where repositories keep decision records by custom.
const RECORD_FOLDERS: [&str; 7] = [
    "docs/adr",
    "docs/adrs",
    "docs/decisions",
    "docs/architecture/decisions",
    "doc/adr",
    "doc/decisions",
    "doc/architecture/decisions",
];

pub enum Source {
    /// One of the JSON formats.
    File(PathBuf),
    /// A repository whose `context.json` is in its commits alone.
    History(PathBuf),
    /// A folder of decision records, or a single one.
    DecisionRecords(PathBuf),
}

pub fn sources(path: &Path, collector: &mut Collector) -> Vec<Source> {
    if !path.is_dir() {
        let source = if is_document(path) { Source::DecisionRecords } else { Source::File };
        return vec![source(path.to_owned())];
    }
    let files = KNOWN_FILES.iter().map(|name| path.join(name)).filter(|file| file.is_file());
    let folders = RECORD_FOLDERS.iter().map(|name| path.join(name)).filter(|dir| dir.is_dir());
    let mut found: Vec<_> = files.map(Source::File).collect();
    if found.is_empty() {
        found.extend(folders.map(Source::DecisionRecords));
    } else {
        // They go to a project, and the servers' files to none.
        folders.for_each(|folder| collector.at(&folder).note("", "import this folder by itself"));
    }
    if found.is_empty() {
        found.extend(journal_files(path).into_iter().map(Source::File));
    }
    if !found.is_empty() {
        return found;
    }
    let is_old = Repository::at(path).is_some_and(|repository| repository.holds(CONTEXT_FILE));
    vec![if is_old { Source::History } else { Source::DecisionRecords }(path.to_owned())]
}

/// A journal is known by its manifest, or by its name when that is lost.
fn journal_files(folder: &Path) -> Vec<PathBuf> {
    if !folder.join("manifest.json").is_file() && !folder.ends_with("journal") {
        return Vec::new();
    }
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|file| file.path());
    let mut files: Vec<_> =
        paths.filter(|path| path.extension() == Some("jsonl".as_ref())).collect();
    files.sort();
    files
}

/// Whether the file is in a markup that decision records are read from, going by its name.
pub fn is_document(path: &Path) -> bool {
    Markup::of(path).is_some() || decision_records::is_instruction_file(path)
}

/// Goes by the first key that only one format has, which works on a damaged file too. The name
/// decides only when there is none, as in an empty file.
pub fn format(text: &str, file_name: &str) -> Option<Format> {
    let before_colons = text.split(':').map(str::trim_end);
    let mut keys = before_colons.filter_map(|before| before.strip_suffix('"')?.rsplit('"').next());
    let by_key = keys.find_map(|key| match key {
        "kind" => Some(Format::Entries),
        "entityType" | "observations" | "relationType" => Some(Format::MemoryGraph),
        "isRebellion" | "challengesAssumption" => Some(Format::Thoughts),
        _ if key.starts_with("thought_") => Some(Format::Thoughts),
        _ => context::KEYS.contains(&key).then_some(Format::Context),
    });
    by_key.or(match file_name {
        CONTEXT_FILE => Some(Format::Context),
        "thoughts.json" => Some(Format::Thoughts),
        _ => None,
    })
}
