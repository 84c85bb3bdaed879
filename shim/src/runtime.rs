//! The async runtime, and the time limits that run on it.

use std::{io, time::Duration};

/// One thread is enough, and starts fastest.
pub fn build() -> io::Result<tokio::runtime::Runtime> {
    protocol::os::prefer_short_turns();
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}

/// A time limit that the user may set in milliseconds.
pub fn timeout_from_env(variable: &str, default: Duration) -> Duration {
    let millis = std::env::var(variable).ok().and_then(|millis| millis.parse().ok());
    millis.map_or(default, Duration::from_millis)
}
