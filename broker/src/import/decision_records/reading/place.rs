//! What a file's name and folder say of it.

use std::path::Path;

use super::{
    heading::{is_collection, is_numbered},
    reference::Number,
    vocabulary::{Word, normal},
};

/// The files in which people instruct their coding agents, by name in lower case.
const INSTRUCTION_FILES: [&str; 13] = [
    "agents.md",
    "agent.md",
    "agents.override.md",
    "claude.md",
    "claude.local.md",
    "gemini.md",
    "memory.md",
    "conventions.md",
    "copilot-instructions.md",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".rules",
];

/// The folders in which editors and agents keep rules and notes.
const INSTRUCTION_FOLDERS: [&str; 6] =
    ["rules", ".clinerules", "instructions", "steering", "memory", "memory-bank"];

pub struct Place {
    /// The file's name without its extension.
    pub stem: String,
    pub number: Option<Number>,
    /// Whether its name starts with a number or a date, as those of a series of records do.
    pub is_in_series: bool,
    /// Whether its name announces decisions, as `DECISIONS.md` does.
    pub is_log: bool,
    pub is_instructions: bool,
    /// Whether it is in or just below a folder such as `adr` or `decisions`.
    pub is_among_records: bool,
    pub is_named_template: bool,
}

impl Place {
    pub fn of(path: &Path) -> Self {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let folders = || path.ancestors().skip(1).filter_map(|folder| folder.file_name()?.to_str());
        let number = Number::leading(&stem).map(|(number, _)| number);
        let is_in_series = number.is_some() || stem.starts_with(|c: char| c.is_ascii_digit());
        let is_in_rules = folders().next().is_some_and(|name| INSTRUCTION_FOLDERS.contains(&name));
        let is_log = is_collection(&normal(&stem)) && !is_numbered(&stem);
        Self {
            is_in_series,
            is_log,
            is_instructions: is_instruction_file(path) || is_in_rules && !is_log && !is_in_series,
            is_among_records: folders().take(2).any(|name| is_collection(&normal(name))),
            is_named_template: Word::Template.is_in(&stem),
            number,
            stem,
        }
    }
}

pub fn is_instruction_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    INSTRUCTION_FILES.contains(&name.as_str()) || name.ends_with(".mdc")
}
