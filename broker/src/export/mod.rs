//! The memory in forms for people to read.

pub mod markdown;
pub mod page;
