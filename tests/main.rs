//! The real programs, driven as clients and people drive them, each test in a home of its own.
//! The folders mirror the product's parts.

mod support;

mod cli;
mod code;
mod compatibility;
mod export;
mod hooks;
mod import;
mod memory;
mod search;
mod server;
// Windows ignores `HOME`, so these would edit the real user's settings.
#[cfg(unix)]
mod setup;
// Help and paths read differently on Windows, and without the `model` command.
#[cfg(all(unix, feature = "meaning"))]
mod snapshots;
mod store;
mod sync;
mod team;
mod tools;
#[cfg(windows)]
mod windows;
