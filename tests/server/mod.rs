//! The broker as a process: its life, its limits, and how it bears load and nonsense.

mod fuzz;
#[cfg(unix)]
mod lifecycle;
#[cfg(unix)]
mod limits;
#[cfg(unix)]
mod panics;
#[cfg(unix)]
mod soak;
