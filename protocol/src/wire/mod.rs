//! The messages between a client and the broker.
//!
//! Bincode is positional, so any change to these types needs a new [`crate::hello::WIRE`] number.

mod briefing;
mod page;
mod reply;
mod request;
mod team;
mod view;

pub use briefing::*;
pub use page::*;
pub use reply::*;
pub use request::*;
pub use team::*;
pub use view::*;

pub use crate::limits::*;

pub use crate::ProjectRef;
