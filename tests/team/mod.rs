//! People who share one project through a team's remote.

pub mod crew;
mod leaks;
#[cfg(unix)]
mod servers;
mod sharing;
mod simulation;
#[cfg(unix)]
mod transports;
mod trust;
mod withdrawing;
