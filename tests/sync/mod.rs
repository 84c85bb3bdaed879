//! Machines that share one memory through a git remote.

mod background;
#[cfg(unix)]
mod git;
pub mod hub;
mod remote;
mod rounds;
mod simulation;
