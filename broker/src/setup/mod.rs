//! Connecting clients to the memory, and checking that they stay connected.

pub mod probe;
