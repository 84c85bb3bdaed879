//! Why arguments are refused.

use std::fmt::Display;

use protocol::wire::{MAX_ENTRY_TEXT, MAX_LIST_ITEMS};
use serde::de;

#[derive(Debug, thiserror::Error)]
pub enum ArgumentError {
    #[error("`{name}` must be {expected}, and was {given:?}.")]
    WrongValue { name: &'static str, expected: String, given: String },
    #[error("`{name}` {problem}")]
    Invalid { name: &'static str, problem: Problem },
    #[error(
        "`{name}` is required, and was missing or blank. Nothing was stored.{} \
         Valid arguments: {}.",
        unknown_sentence(.unknown),
        .valid.join(", ")
    )]
    Missing { name: &'static str, unknown: Vec<String>, valid: &'static [&'static str] },
    #[error(
        "`{name}` ends in tool-call markup that holds `{swallowed}`, so `{swallowed}` did not \
         arrive as an argument. Nothing was stored. Send the call again with each apart."
    )]
    Swallowed { name: &'static str, swallowed: &'static str },
    #[error("This tool cannot read its arguments, which is a bug in thinking-partner: {0}.")]
    Unsupported(String),
}

/// What is wrong with one value. Its message goes on from the argument's name.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// The value stands for absence.
    #[error("is blank.")]
    Blank,
    #[error("must be {0}.")]
    Expected(String),
    #[error("must be a list of texts, and holds a list or an object.")]
    NestedList,
    #[error("holds too much: a list has at most {MAX_LIST_ITEMS} items. Send fewer.")]
    TooManyItems,
    #[error(
        "has {bytes} bytes, and an entry holds at most 64 KiB ({MAX_ENTRY_TEXT} bytes) of text. \
         Shorten it, or split it into several entries."
    )]
    TooLong { bytes: usize },
}

/// What serde reports about the struct as a whole.
#[derive(Debug, thiserror::Error)]
pub enum StructError {
    #[error(transparent)]
    Refused(#[from] ArgumentError),
    #[error("`{0}` is missing")]
    Missing(&'static str),
    #[error("{0}")]
    Unsupported(String),
}

/// An argument's own type refuses a value by saying what it expects, such as "a number".
impl de::Error for Problem {
    fn custom<T: Display>(expected: T) -> Self {
        Self::Expected(expected.to_string())
    }
}

impl de::Error for StructError {
    fn custom<T: Display>(cause: T) -> Self {
        Self::Unsupported(cause.to_string())
    }

    fn missing_field(name: &'static str) -> Self {
        Self::Missing(name)
    }
}

fn unknown_sentence(names: &[String]) -> String {
    if names.is_empty() {
        return String::new();
    }
    format!(" Unknown arguments: {}.", names.join(", "))
}
