//! What is on disk survives, and what is purged does not.

pub mod durability;
#[cfg(target_os = "linux")]
mod full_disk;
mod index;
mod large_project;
mod purge;
mod recovery;
mod wal;
