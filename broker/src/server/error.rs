//! Why a call failed. The caller gets the message, and nothing was stored.

use crate::{
    memory::{Refusal, record::Unreadable},
    store::WriteError,
};

#[derive(Debug, thiserror::Error)]
pub enum CallError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("A line is {0}. Nothing was imported.")]
    BadLine(#[from] Unreadable),
    #[error("Nothing was exported.")]
    Incomplete,
    #[error("The entry was not stored. Try again.")]
    NotStored,
    /// A fault of the disk or of git, with what was being attempted.
    #[error("{0:#}")]
    Other(#[from] anyhow::Error),
}
