//! Arguments that several commands share.

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use protocol::{Bound, Edge, Word, wire::ProjectRef};

#[derive(clap::Args, Default)]
pub struct ProjectArg {
    /// A project's name or path, or * for all [default: this directory's]
    #[arg(long, value_name = "NAME_OR_PATH", global = true)]
    pub project: Option<String>,
}

#[derive(clap::Args)]
pub struct JsonArg {
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

pub fn parse_project(text: &str) -> Result<ProjectRef> {
    let parsed = ProjectRef::parse(text).map_err(anyhow::Error::msg)?;
    parsed.ok_or_else(|| anyhow!("{text:?} is no project; give a project's name or directory"))
}

/// Reads an argument that is one of an enum's words.
pub fn word<W: Word + Send + Sync>() -> impl TypedValueParser<Value = W> {
    PossibleValuesParser::new(W::WORDS)
        .try_map(|word| W::from_word(&word).ok_or("not a known word"))
}

pub fn start_of_period(text: &str) -> Result<Bound> {
    Bound::parse(text, Edge::Start).map_err(|expected| anyhow!("give {expected}"))
}

pub fn end_of_period(text: &str) -> Result<Bound> {
    Bound::parse(text, Edge::End).map_err(|expected| anyhow!("give {expected}"))
}
