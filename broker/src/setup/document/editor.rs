//! The edits that both syntaxes support.

use std::fmt::Display;

use anyhow::{Result, anyhow};
use serde_json::Value;

/// Whether a client accepts comments in its JSON.
#[derive(Clone, Copy, PartialEq)]
pub enum Comments {
    Allowed,
    Rejected,
}

pub trait Document: Display {
    /// Null when there is nothing at `path`.
    fn get(&self, path: &[&str]) -> Value;

    /// Creates the objects that lead to `path`. The position after a list's end appends.
    fn set(&mut self, path: &[&str], value: &Value) -> Result<()>;

    fn remove(&mut self, path: &[&str]) -> Result<()>;

    /// Whether `path` holds an object or a list with nothing in it, not even a comment.
    fn is_blank(&self, path: &[&str]) -> bool;

    /// Whether a parser that rejects trailing commas accepts the text.
    fn is_strict(&self, _comments: Comments) -> bool {
        true
    }

    /// Makes `path` hold `wanted`, and touches only the parts that differ.
    fn assign(&mut self, path: &[&str], wanted: &Value) -> Result<()> {
        match (self.get(path), wanted) {
            (found, _) if found == *wanted => Ok(()),
            (Value::Object(found), Value::Object(wanted)) => {
                for (key, value) in wanted {
                    self.assign(&[path, &[key]].concat(), value)?;
                }
                for key in found.keys().filter(|key| !wanted.contains_key(*key)) {
                    self.remove(&[path, &[key]].concat())?;
                }
                Ok(())
            }
            _ => self.set(path, wanted),
        }
    }
}

pub fn wrong_shape(path: &[&str]) -> anyhow::Error {
    anyhow!("`{}` is not the kind of value that the client expects there", path.join("."))
}
