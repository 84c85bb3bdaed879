//! Gives each record that was read its source: the file's name, the version, a date where the
//! record has none, and whether it is private.

mod history;
mod repository;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use protocol::{EntryId, Place, Time, with_slashes};

use self::repository::Repository;
use super::{
    collector::{Collector, derive_id},
    following::{Found, Sourced},
};
use crate::memory::{
    entry::{Entry, Kind, Rel, Source},
    redaction,
};

/// A record as its reader leaves it.
pub struct Read {
    pub file: PathBuf,
    pub extent: Extent,
    pub entry: Entry,
    /// The id that follows from its words.
    pub words: EntryId,
    pub ending: Option<Entry>,
}

/// How much of its file a record is.
pub enum Extent {
    /// All of it. This is the [`digest`] of the file's text.
    File(EntryId),
    /// A part, with what tells it from the others.
    Part(String),
    /// A part that only its words tell from the others.
    Statement,
}

/// What is known of a file.
#[derive(Clone, Default)]
struct Facts {
    source: Source,
    is_tracked: bool,
    changed: Time,
}

/// The same for two texts that differ only in their spacing.
pub fn digest(text: &str) -> EntryId {
    derive_id(&["version", &text.replace('\u{feff}', "")])
}

/// Takes what the readers have left in `collector`. `searched` is what they were to read whole.
pub fn establish(collector: &mut Collector, searched: &[PathBuf]) -> Found {
    let reads = std::mem::take(&mut collector.reads);
    let mut release_1 = std::mem::take(&mut collector.release_1);
    // A file that could not be read now says nothing against what was read from it once.
    release_1.retain(|(file, _)| !collector.has_left_out(file));
    if reads.is_empty() && release_1.is_empty() {
        return Found::default();
    }
    let by_file = group(reads.iter().enumerate().map(|(at, read)| (read.file.as_path(), at)));
    let paths = by_file.keys().copied().chain(release_1.iter().map(|(file, _)| file.as_path()));
    let mut facts: BTreeMap<&Path, Facts> = BTreeMap::new();
    let mut dates = vec![None; reads.len()];
    let mut by_root: BTreeMap<PathBuf, BTreeMap<&Path, String>> = BTreeMap::new();
    for path in paths.chain(searched.iter().map(PathBuf::as_path)) {
        let (root, name) = locate(path);
        let modified = path.metadata().and_then(|file| file.modified()).ok();
        let modified = modified.and_then(|time| jiff::Timestamp::try_from(time).ok());
        let changed = modified.map(Time::from).unwrap_or_default();
        let source = Source { path: name.clone(), ..Source::default() };
        facts.insert(path, Facts { source, is_tracked: false, changed });
        if let Some(root) = root {
            by_root.entry(root).or_default().insert(path, name);
        }
    }
    for (root, names) in &by_root {
        let records = names.iter().filter_map(|(path, name)| Some((name, by_file.get(path)?)));
        let records =
            records.flat_map(|(name, all)| all.iter().map(move |&at| (name.as_str(), at)));
        let learnt = Repository::open(root).and_then(|repository| {
            repository.describe(names, &mut facts)?;
            let is_undated = |&(_, at): &(&str, usize)| {
                reads[at].entry.time.known().is_none() && reads[at].entry.kind != Kind::Finding
            };
            let undated = records.filter(is_undated).map(|(name, at)| (name, (at, &reads[at])));
            repository.date(group(undated), &mut dates)
        });
        if let Err(cause) = learnt {
            let effect = "its records may be marked private, or lack their dates";
            collector.at(root).note("", format_args!("{cause:#}; {effect}"));
        }
    }

    for (read, date) in reads.iter().zip(&dates) {
        // The items of a list seldom have dates.
        let is_record = matches!(read.extent, Extent::File(_)) && read.entry.kind != Kind::Finding;
        if is_record && read.entry.time.known().or(*date).is_none() {
            collector.at(&read.file).note("", "it gives no date");
        }
    }
    let sourced = |(read, date): (&Read, Option<Time>)| {
        let siblings = by_file[read.file.as_path()].iter().map(|&at| reads[at].words);
        sourced(read, version(read, siblings), date, &facts[read.file.as_path()])
    };
    let mut records: Vec<Sourced> = reads.iter().zip(dates).map(sourced).collect();
    // Of two copies, the first becomes the entry.
    records.sort_by_key(|record| record.private);
    let source_of = |path: &PathBuf| redacted(facts[path.as_path()].source.clone());
    let paths: Vec<String> = release_1.iter().map(|(file, _)| source_of(file).path).collect();
    let searched = searched.iter().map(source_of).collect();
    let release_1 = release_1.into_iter().zip(paths).map(|((_, mut reading), path)| {
        reading.path = path;
        reading
    });
    Found { records, release_1: release_1.collect(), searched }
}

fn sourced(read: &Read, version: EntryId, date: Option<Time>, facts: &Facts) -> Sourced {
    let source = Source {
        anchor: match &read.extent {
            Extent::File(_) => None,
            // An anchor may quote the record, and with it a secret that no rule would know there.
            Extent::Part(anchor) => Some(derive_id(&["anchor", anchor]).short()),
            Extent::Statement => Some(read.words.short()),
        },
        version: Some(version),
        date: read.entry.time.known().or(date),
        ..facts.source.clone()
    };
    Sourced {
        entry: read.entry.clone(),
        words: read.words,
        ending: read.ending.clone(),
        source: redacted(source),
        private: !facts.is_tracked,
        changed: facts.changed,
        can_be_reworded: !matches!(read.extent, Extent::Statement),
    }
}

/// It must not depend on which other files are imported along with the record's own.
fn version(read: &Read, in_file: impl Iterator<Item = EntryId> + Clone) -> EntryId {
    if let Extent::File(digest) = read.extent {
        return digest;
    }
    let entry = &read.entry;
    let superseded =
        entry.linked(Rel::Supersedes).filter(|&old| in_file.clone().any(|id| id == old));
    let mut parts = vec![read.words.to_string(), entry.kind.to_string(), entry.time.to_string()];
    parts.extend(entry.alternatives.iter().chain(&entry.topic).cloned());
    parts.extend(read.ending.iter().map(|ending| ending.text.clone()));
    parts.extend(superseded.map(|old| old.to_string()));
    digest(&parts.join("\0"))
}

/// The worktree that holds `path`, if any, and its name as a source.
fn locate(path: &Path) -> (Option<PathBuf>, String) {
    let path = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
    let place = Place::of(folder).filter(|place| place.checkout.is_some());
    if let Some(place) = place
        && let Ok(within) = path.strip_prefix(&place.root)
    {
        return (Some(place.root.into()), with_slashes(within));
    }
    let home = protocol::user_home().and_then(|home| dunce::canonicalize(home).ok());
    match home.and_then(|home| path.strip_prefix(home).ok()) {
        Some(within) => (None, format!("~/{}", with_slashes(within)).trim_end_matches('/').into()),
        None => (None, with_slashes(&path)),
    }
}

fn redacted(mut source: Source) -> Source {
    redaction::redact(&mut source.path);
    source
}

fn group<K: Ord, V>(pairs: impl Iterator<Item = (K, V)>) -> BTreeMap<K, Vec<V>> {
    let mut groups: BTreeMap<K, Vec<V>> = BTreeMap::new();
    pairs.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}
