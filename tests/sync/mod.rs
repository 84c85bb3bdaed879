//! Machines that share one memory through a git remote.

mod background;
mod conflicts;
#[cfg(unix)]
mod corrections;
mod git;
pub mod hub;
mod remote;
mod rounds;
mod simulation;
