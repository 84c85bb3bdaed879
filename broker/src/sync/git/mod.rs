//! The user's own `git`, run on a bare repository of ours that is only a cache of the remote.
//!
//! Nothing from the remote is ever checked out, so its names never become paths. Whatever the
//! environment and the global configuration say, git asks nothing and sees no other repository.

mod command;
mod commit;
mod failure;
mod read;
mod repository;
mod transport;

pub use self::{
    command::{Git, Oid},
    commit::{Draft, History},
    failure::{Failure, unquoted},
    read::Blob,
    repository::{BRANCH, discard},
    transport::Pushed,
};
