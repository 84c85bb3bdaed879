//! Tells a file's format by its name and its contents.

use std::path::Path;

use super::{context, decision_records, outcome::Format, outline::Markup};

pub const CONTEXT_FILE: &str = "context.json";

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
