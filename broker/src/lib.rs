//! Everything that remembers, and the commands that people type.

pub mod files;
pub mod memory;
pub mod settings;
pub mod store;
