//! Everything that a model or a script sees, as transcripts in `recorded/`.
//!
//! After a deliberate change, run `INSTA_UPDATE=always cargo test --test programs snapshots::`
//! and read the diff. To cover something new, add a step or a test: see [`transcript::Transcript`].

mod commands;
mod hooks;
mod mcp;
mod normalize;
mod refusals;
mod shop;
mod thoughts;
mod tools;
mod transcript;
