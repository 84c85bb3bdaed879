//! The thorough search of a folder, for `broker import`.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use protocol::GitDirs;

use super::{claude_code, usual};
use crate::{
    checkout::git::{self, Git},
    import::{
        collector::Collector,
        decision_records::{self, Prospect},
        detect,
        file::load_text,
        outcome::Format,
    },
};

/// Folders of other people's files.
const FOREIGN: [&str; 5] = ["node_modules", "target", "vendor", "third_party", "third-party"];
/// What looks like a record in a folder whose name ends in one of these is not the project's own.
const SAMPLES: [&str; 8] =
    ["test", "tests", "testdata", "fixtures", "example", "examples", "samples", "templates"];
/// A larger file is generated or is data, unless its name or place says otherwise.
const LARGEST_UNEXPECTED_BYTES: u64 = 2 << 20;

#[derive(Default)]
pub struct Discovered {
    /// Decision records, logs of decisions and instructions.
    pub documents: Vec<PathBuf>,
    pub graphs: Vec<PathBuf>,
    /// Claude Code's notes.
    pub notes: Vec<PathBuf>,
    /// The folders that were searched.
    pub folders: Vec<PathBuf>,
}

/// How far to look in a folder that git cannot list.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    UsualPlaces,
    Everywhere,
}

pub fn search(root: &Path, depth: Depth, collector: &mut Collector) -> Discovered {
    let is_repository = GitDirs::of(root).is_some();
    let likely = usual::likely_sources(root);
    let mut found = Discovered::default();
    if is_repository || depth == Depth::Everywhere {
        found.folders.push(root.to_owned());
    }
    let mut expected = BTreeSet::new();
    for path in &likely {
        if path.is_dir() {
            walk(path, &mut expected, collector);
            found.folders.push(path.clone());
        } else {
            expected.insert(path.clone());
        }
    }
    let listed = if is_repository { listed_by_git(root) } else { None };
    let mut others = listed.unwrap_or_else(|| {
        let mut all = BTreeSet::new();
        if depth == Depth::Everywhere {
            walk(root, &mut all, collector);
        }
        all
    });
    // A folder that was named for its own sake holds records, and whatever is none is reported.
    if !is_repository && !likely.iter().any(|path| path.is_dir() && path.starts_with(root)) {
        expected.extend(others.iter().filter(|path| detect::is_document(path)).cloned());
    }
    others.retain(|path| is_own(within(root, path)));
    let promising = others.iter().filter(|path| is_expected(within(root, path)) && path.is_file());
    expected.extend(promising.cloned());

    // `CLAUDE.md` is often a link to `AGENTS.md`.
    let mut seen = BTreeSet::new();
    let mut informal = Vec::new();
    for path in expected.union(&others) {
        let name = within(root, path);
        let is_expected = expected.contains(path);
        let list = if claude_code::is_note(path) {
            &mut found.notes
        } else if is_graph(path) {
            &mut found.graphs
        } else if is_index_or_template(path) || !detect::is_document(path) {
            continue;
        } else if is_expected {
            &mut found.documents
        } else {
            match small_text(path).map(|text| decision_records::prospect(name, &text)) {
                Some(Prospect::Records | Prospect::Misread) => &mut found.documents,
                Some(Prospect::Informal) => &mut informal,
                Some(Prospect::Nothing) | None => continue,
            }
        };
        // A pipe would never end.
        if !path.is_file() {
            collector.at(path).leave_out("", "it is not a file");
        } else if seen.insert(dunce::canonicalize(path).unwrap_or_else(|_| path.clone())) {
            list.push(path.clone());
        }
    }
    // Beside proper records, a page with a Decision section is more likely a plan.
    let has_records = |path: &PathBuf| {
        small_text(path)
            .is_some_and(|text| decision_records::holds_records(within(root, path), &text))
    };
    if !informal.is_empty() && !found.documents.iter().any(has_records) {
        found.documents.append(&mut informal);
    }
    found
}

/// Tracked files, and new ones that are not ignored.
fn listed_by_git(root: &Path) -> Option<BTreeSet<PathBuf>> {
    let git = Git::at(&dunce::canonicalize(root).ok()?);
    let listed =
        git.text(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).ok()?;
    Some(git::items(&listed).map(|name| root.join(name)).collect())
}

fn walk(folder: &Path, found: &mut BTreeSet<PathBuf>, collector: &mut Collector) {
    let children = match fs::read_dir(folder) {
        Ok(children) => children,
        Err(cause) => return collector.at(folder).leave_out("", cause),
    };
    for child in children.flatten() {
        let name = child.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') || FOREIGN.contains(&name.as_str()) {
            continue;
        }
        if child.file_type().is_ok_and(|kind| kind.is_dir()) {
            walk(&child.path(), found, collector);
        } else {
            found.insert(child.path());
        }
    }
}

fn within<'a>(root: &Path, path: &'a Path) -> &'a Path {
    path.strip_prefix(root).unwrap_or(path)
}

fn is_own(name: &Path) -> bool {
    !name.parent().into_iter().flatten().any(|folder| {
        let folder = folder.to_string_lossy();
        let last_word = folder.trim_matches('_').rsplit(['-', '_']).next().unwrap_or_default();
        FOREIGN.contains(&&*folder) || SAMPLES.contains(&last_word)
    })
}

/// Whether its name or its place promises decisions, so that finding none is worth a note.
fn is_expected(name: &Path) -> bool {
    name.ancestors().skip(1).any(usual::is_record_folder) || usual::is_log(name)
}

fn is_graph(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_named_so = ["memory", "knowledge", "graph"].iter().any(|word| name.contains(word))
        && (name.ends_with(".json") || name.ends_with(".jsonl"));
    let is_one = |text: String| detect::format(&text, &name) == Some(Format::MemoryGraph);
    name == "memory.jsonl" || (is_named_so && small_text(path).is_some_and(is_one))
}

fn small_text(path: &Path) -> Option<String> {
    let file = path.metadata().ok()?;
    if !file.is_file() || file.len() > LARGEST_UNEXPECTED_BYTES {
        return None;
    }
    load_text(path).ok()
}

/// An index or a template, unlike `0012-email-template`.
fn is_index_or_template(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = stem.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let words: Vec<_> =
        words.filter(|word| !["adr", "madr", "nnnn", "xxxx"].contains(word)).collect();
    matches!(
        words[..],
        ["readme" | "index" | "toc"] | ["template"] | ["template", "bare" | "minimal", ..]
    )
}
