//! What earlier releases, and the servers that we replace, stored and offered.

mod format_1;
mod mixed_releases;
mod old_servers;
mod release_1;
