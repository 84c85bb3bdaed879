//! What tools return: one JSON object within a byte budget, honest about what it leaves out.
//! Fields are serialised in the order in which they are declared.

pub mod advice;
pub mod briefing;
pub mod budget;
pub mod entry_pages;
pub mod envelope;
pub mod index;
pub mod record;
