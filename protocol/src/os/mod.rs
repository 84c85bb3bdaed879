//! What differs between Unix and Windows. Both modules offer the same functions, but for
//! the signal that only Unix has and the jobs that only Windows has.

mod scheduling;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use scheduling::prefer_short_turns;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;
