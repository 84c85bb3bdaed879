//! Finds the files in which a project keeps its decisions and notes.

mod claude_code;
mod search;
mod usual;

pub(super) use claude_code::is_note;
pub(super) use search::{Depth, Discovered, search};
pub use usual::likely_sources;
