//! The rules of the record, as plain functions over plain values. Nothing here does I/O.
//!
//! Two memories that hold the same entries show the same state, in whatever order they arrived.

pub mod arranging;
pub mod briefing;
mod draft;
pub mod entry;
pub mod focus;
mod graph;
pub mod listing;
pub mod lookup;
pub mod news;
pub mod paths;
pub mod patterns;
pub mod projects;
pub mod provoking;
pub mod record;
pub mod redaction;
pub mod shelf;
mod standing;
pub mod views;
pub mod writing;

#[cfg(test)]
mod order_tests;

pub use draft::Draft;
pub use graph::{Memory, Node, Slot};

/// Says why a call cannot be served and what to do instead. Nothing was stored.
pub type Refusal = String;

/// The form in which names and topics are compared.
pub fn fold(name: &str) -> String {
    use unicode_normalization::UnicodeNormalization;
    match name.is_ascii() {
        true => name.trim().to_ascii_lowercase(),
        false => name.trim().nfkc().collect::<String>().to_lowercase(),
    }
}
