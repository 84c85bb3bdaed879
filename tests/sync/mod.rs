//! Machines that share one memory through a git remote.

mod background;
mod conflicts;
mod corrections;
#[cfg(unix)]
mod environment;
#[cfg(unix)]
mod git;
mod hashes;
pub mod hub;
mod remote;
mod rounds;
mod simulation;
