//! Connecting clients to the memory, and checking that they stay connected.
//!
//! A client's files are the user's. We change our own entry and hooks in them and nothing else,
//! and never write a file that we could not parse.

mod bridge;
pub mod clients;
pub mod config;
pub mod doctor;
mod document;
pub mod hooks;
pub mod old_servers;
pub mod probe;
mod process;
pub mod program;
mod registration;
pub mod server;
pub mod shell;
#[cfg(test)]
mod tests;
mod wsl;

/// The name of the program that clients launch, and of its entry in their configuration.
pub const NAME: &str = "thinking-partner";
