//! Finds the files in which a project keeps its decisions and notes.

mod claude_code;
mod usual;

pub use usual::likely_sources;
