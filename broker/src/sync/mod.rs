//! The memory's copies: the journal on this machine, and a git branch that all machines share.
//! `docs/sync.md` says what users see, and `docs/formats.md` what is stored.
//!
//! Everything here blocks, and a write to the store never waits for any of it.

mod background;
mod git;
mod journal;
mod journal_writer;
mod lines;
mod old_server;
mod plan;
mod progress;
mod purge;
mod quotes;
mod recovery;
mod remote;
mod round;
mod schedule;
mod syncer;

pub use self::{
    background::SyncClient, recovery::has_lost_entries, remote::Remote, syncer::Syncer,
};
