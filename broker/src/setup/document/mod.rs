//! A configuration's text, edited in place so that comments, order and layout survive.
//! Both syntaxes are read as JSON values and addressed by a path of keys and list positions.

mod json;
mod toml;

use std::fmt::Display;

use anyhow::{Result, anyhow};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    /// With comments and trailing commas.
    Json,
    Toml,
}

impl Syntax {
    pub fn parse(self, text: &str) -> Result<Box<dyn Document>> {
        Ok(match self {
            Self::Json => Box::new(json::Json::parse(text)?),
            Self::Toml => Box::new(toml::Toml::parse(text)?),
        })
    }
}

pub trait Document: Display {
    /// Null when there is nothing at `path`.
    fn get(&self, path: &[&str]) -> Value;

    /// Creates the objects that lead to `path`. The position after a list's end appends.
    fn set(&mut self, path: &[&str], value: &Value) -> Result<()>;

    fn remove(&mut self, path: &[&str]) -> Result<()>;

    /// Whether `path` holds an object or a list with nothing in it, not even a comment.
    fn is_blank(&self, path: &[&str]) -> bool;

    /// Whether a parser that takes no liberties with the syntax accepts the text.
    fn is_strict(&self, _allow_comments: bool) -> bool {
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

fn wrong_shape(path: &[&str]) -> anyhow::Error {
    anyhow!("`{}` is not the kind of value that the client expects there", path.join("."))
}
