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
    files,
    import::{collector::Collector, decision_records, detect, outcome::Format},
};

/// Folders of other people's files.
const FOREIGN: [&str; 5] = ["node_modules", "target", "vendor", "third_party", "third-party"];
/// What looks like a record in these is not the project's own.
const SAMPLES: [&str; 10] = [
    "test",
    "tests",
    "__tests__",
    "testdata",
    "fixtures",
    "__fixtures__",
    "example",
    "examples",
    "samples",
    "templates",
];
/// A larger file is generated or is data, unless its name or place says otherwise.
const LARGEST_UNEXPECTED_BYTES: u64 = 2 << 20;

/// Each list is in order of paths.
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

pub fn search(root: &Path, collector: &mut Collector) -> Discovered {
    let is_repository = GitDirs::of(root).is_some();
    let likely = usual::likely_sources(root);
    let mut found = Discovered { folders: vec![root.to_owned()], ..Discovered::default() };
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
        walk(root, &mut all, collector);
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
    for path in expected.union(&others) {
        let name = within(root, path);
        let is_expected = expected.contains(path);
        let list = if claude_code::is_note(path) {
            &mut found.notes
        } else if is_graph(path) {
            &mut found.graphs
        } else if is_index_or_template(path) || !detect::is_document(path) {
            continue;
        } else if is_expected || small_text(path).is_some_and(|text| holds_records(name, &text)) {
            &mut found.documents
        } else {
            continue;
        };
        // A pipe would never end.
        if !path.is_file() {
            collector.at(path).leave_out("", "it is not a file");
        } else if seen.insert(dunce::canonicalize(path).unwrap_or_else(|_| path.clone())) {
            list.push(path.clone());
        }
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
    let mut folders = name.parent().into_iter().flatten();
    !folders.any(|folder| FOREIGN.iter().chain(&SAMPLES).any(|other| folder == *other))
}

/// Whether its name or its place promises decisions, so that finding none is worth a note.
fn is_expected(name: &Path) -> bool {
    name.ancestors().skip(1).any(usual::is_record_folder) || usual::is_log(name)
}

fn holds_records(name: &Path, text: &str) -> bool {
    decision_records::holds_records(name, &text.replace("\r\n", "\n"))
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
    files::decode(fs::read(path).ok()?).ok()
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
