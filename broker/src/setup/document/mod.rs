//! A configuration's text, edited in place so that comments, order and layout survive.
//! Both syntaxes are read as JSON values and addressed by a path of keys and list positions.

mod editor;
mod json;
mod toml;

use anyhow::Result;

pub use self::editor::{Comments, Document};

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
