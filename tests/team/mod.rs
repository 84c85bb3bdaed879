//! People who share one project through a team's remote.

pub mod crew;
mod sharing;
mod trust;
