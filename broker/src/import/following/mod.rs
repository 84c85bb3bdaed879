//! Makes stored entries follow the files that they were imported from.
//!
//! An entry's own bytes follow from the record's words alone, so machines never disagree on them.
//! All that depends on the checkout or on the store is in amendments: which file it came from,
//! whether it is private, git's date, and every later version. Their ids follow from their bytes.
//! Nothing is overwritten or destroyed: what must leave force is forgotten, which can be undone.

mod found;
mod matching;
mod planning;
mod stored;
mod writing;

pub use found::{Found, Release1Reading, Sourced};
pub use planning::{Plan, plan};
pub use stored::Stored;
