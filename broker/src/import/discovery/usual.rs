//! The names and places that tools and custom have given to such files.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::claude_code;

/// Where a project keeps its own documents, from its root.
const DOCUMENT_FOLDERS: [&str; 6] =
    ["", "docs", "doc", "architecture", "docs/architecture", "doc/architecture"];

/// Folders of decision records, and memory banks.
const RECORD_FOLDERS: [&str; 11] = [
    "adr",
    "adrs",
    "decisions",
    "decision-records",
    "decision_records",
    "architecture-decisions",
    "architecture-decision-records",
    "design-decisions",
    "memory-bank",
    "memory_bank",
    "cline_docs",
];

/// Files of many decisions, in lower case and without their extension, hyphens and underscores.
const LOGS: [&str; 7] = [
    "decisions",
    "decisionlog",
    "decisionrecords",
    "designdecisions",
    "architecturedecisions",
    "adr",
    "adrs",
];

const MARKUP_EXTENSIONS: [&str; 6] = ["md", "markdown", "mdx", "rst", "adoc", "asciidoc"];

/// What assistants and editors read their instructions from. Some are folders of rules.
const INSTRUCTIONS: [&str; 16] = [
    "CLAUDE.md",
    "CLAUDE.local.md",
    "AGENTS.md",
    "GEMINI.md",
    ".claude/CLAUDE.md",
    ".claude/rules",
    ".cursorrules",
    ".cursor/rules",
    ".windsurfrules",
    ".windsurf/rules",
    ".clinerules",
    ".roo/rules",
    ".kiro/steering",
    ".junie/guidelines.md",
    ".github/copilot-instructions.md",
    ".github/instructions",
];

/// The memory server's knowledge graph, under its present name and its first.
const GRAPHS: [&str; 2] = ["memory.jsonl", "memory.json"];

/// The files and folders under `root` that probably hold decisions, and last the folder of Claude
/// Code's notes on it. It goes by names alone and lists a few folders, so a briefing can wait for it.
pub fn likely_sources(root: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for folder in DOCUMENT_FOLDERS {
        let children = fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
        let paths = children.map(|child| child.path());
        found.extend(paths.filter(|path| is_record_folder(path) || is_log(path)));
    }
    found.sort();
    found.extend(INSTRUCTIONS.iter().chain(&GRAPHS).map(|name| root.join(name)));
    found.extend(claude_code::notes_folder(root));
    found.retain(|path| holds_something(path));
    found
}

pub fn is_record_folder(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    RECORD_FOLDERS.iter().any(|usual| name.eq_ignore_ascii_case(usual))
}

pub fn is_log(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    is_markup(path) && LOGS.contains(&stem.to_lowercase().replace(['-', '_'], "").as_str())
}

fn is_markup(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    MARKUP_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

fn holds_something(path: &Path) -> bool {
    match path.metadata() {
        Ok(found) if found.is_dir() => path.read_dir().is_ok_and(|mut all| all.next().is_some()),
        Ok(found) => found.is_file() && found.len() > 0,
        Err(_) => false,
    }
}
