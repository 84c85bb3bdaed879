//! The rules of the record, as plain functions over plain values. Nothing here does I/O or knows
//! a wire message.
//!
//! The [`Catalog`] knows every entry. A [`Memory`] holds what one project's readers need, and
//! derives its state. The same entries give the same state, in whatever order they arrived.

pub mod briefing;
mod caller;
pub mod catalog;
pub mod changes;
pub mod code;
pub mod corrections;
mod draft;
pub mod entry;
pub mod focus;
pub mod governing;
mod graph;
mod id_index;
mod incoming;
pub mod listing;
pub mod lists;
pub mod lookup;
pub mod news;
mod node;
pub mod paths;
pub mod patterns;
pub mod projects;
pub mod provocation;
pub mod reading_order;
pub mod record;
pub mod redaction;
mod refusal;
mod selection;
pub mod settling;
pub mod status;
pub mod subjects;
pub mod team;
pub mod unfiled;
pub mod writing;

#[cfg(test)]
mod order_tests;

pub use caller::Caller;
pub use catalog::Catalog;
pub use draft::Draft;
pub use graph::Memory;
pub use node::{Node, Slot, Status, TopicKey};
pub use refusal::Refusal;
pub use selection::Selection;

/// The form in which names and topics are compared.
pub fn fold(name: &str) -> String {
    use unicode_normalization::UnicodeNormalization;
    if name.is_ascii() {
        name.trim().to_ascii_lowercase()
    } else {
        name.trim().nfkc().collect::<String>().to_lowercase()
    }
}
