//! Observes what has become of entries' files and branches in a user's checkout.
//!
//! It only reads: it takes none of git's locks, fetches nothing, and runs no program that the
//! repository's configuration names. Whatever cannot be told is left out of the observation, and
//! the entry then reads as if nothing had happened to it.

mod branches;
mod cache;
mod departures;
pub mod diff;
pub mod git;
mod graph;
mod look;
mod observer;
mod repository;
mod session;
pub mod spelling;
mod uncommitted;

pub use look::Subjects;
pub use observer::{Observer, Pending, Request};
