//! Everything that remembers, and the commands that people type.

mod blocks;
mod checkout;
pub mod cli;
pub mod export;
pub mod files;
pub mod import;
pub mod memory;
#[cfg(feature = "meaning")]
pub mod model;
mod parallel;
mod process;
pub mod search;
mod server;
pub mod settings;
pub mod setup;
pub mod store;
pub mod sync;
