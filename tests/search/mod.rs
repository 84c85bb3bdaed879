//! Finding entries, when asked and at the moment of writing.

mod advice;
mod conflicts;
#[cfg(feature = "meaning")]
mod meaning;
mod prompts;
mod related;
mod words;
