//! Finding entries, when asked and at the moment of writing.

#[cfg(feature = "meaning")]
mod meaning;
mod related;
mod words;
