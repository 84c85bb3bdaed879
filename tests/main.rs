//! The real programs, driven as clients and people drive them, each test in a home of its own.

mod support;

mod arguments;
mod asking;
mod briefing;
mod commands;
mod compatibility;
mod doctor;
mod durability;
mod formats;
mod fuzz;
mod hooks;
mod import;
mod kinship;
#[cfg(unix)]
mod lifecycle;
#[cfg(unix)]
mod limits;
#[cfg(feature = "meaning")]
mod meaning;
mod news;
mod projects;
mod purge;
mod recovery;
mod release_1;
mod revisions;
mod search;
mod setup;
mod simulation;
// Help and paths read differently on Windows, and without the `model` command.
#[cfg(all(unix, feature = "meaning"))]
mod snapshots;
#[cfg(unix)]
mod soak;
mod standing;
mod story;
mod sync;
mod thoughts;
mod view;
