//! Installing into clients, and checking that it works.

pub mod probe;
