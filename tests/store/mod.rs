//! What is on disk survives, and what is purged does not.

pub mod durability;
mod purge;
mod recovery;
