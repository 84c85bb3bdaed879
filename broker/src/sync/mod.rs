//! The memory's copies: the journal on this machine, a git branch that a person's machines share,
//! and for each shared project its team's branch.
//! `docs/sync.md` says what users see, and `docs/formats.md` what is stored.
//!
//! Everything here blocks, and a write to the store never waits for any of it.

mod background;
mod branch;
mod environment;
mod git;
mod journal;
mod journal_writer;
mod lines;
mod needles;
mod old_server;
mod plan;
mod progress;
mod purge;
mod quotes;
mod recovery;
mod remote;
mod retries;
mod round;
mod schedule;
mod syncer;
mod team;
mod teamwork;
mod worker;

pub use self::{
    background::SyncClient,
    recovery::has_lost_entries,
    remote::Remote,
    syncer::Syncer,
    team::{Applicant, Offer},
    teamwork::Parting,
};
