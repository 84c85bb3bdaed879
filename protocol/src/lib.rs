//! What the shim and the broker say to each other, and how they meet.
//! This crate knows nothing of MCP, redb or how entries are synced.

#[macro_use]
mod words;

mod bound;
mod client;
pub mod encoding;
pub mod frame;
pub mod git_variables;
pub mod hello;
mod home;
mod id;
pub mod launch;
pub mod limits;
pub mod os;
mod paths;
mod place;
mod private_dir;
mod remote;
pub mod text;
mod time;
pub mod wire;

pub use bound::{Bound, Edge, NotATime};
pub use client::{Client, ClientError, StartFailure, stop};
pub use home::{HOME_VARIABLE, Home, HomeError, expand_tilde, user_home};
pub use id::{EntryId, MalformedId, ProjectId};
pub use paths::with_slashes;
pub use place::{
    Checkout, GitDirs, Place, ProjectRef, UnreadablePath, is_object_name, is_same_stamp,
    stamp_without_inode,
};
pub use remote::{key_of_url, repository_key};
pub use time::{DAY, Precision, Time};
pub use words::Word;

/// The client's name in the calls of `broker`'s own commands.
pub const TERMINAL_CLIENT: &str = "terminal";
