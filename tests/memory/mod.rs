//! The rules of the memory: where an entry goes, what stands, and who is told.

mod across_clients;
mod briefing;
mod clocks;
mod corrections;
mod history;
mod index;
mod joins;
mod news;
mod pins;
mod private;
mod projects;
mod repeating;
mod roots;
mod status;
mod teammates;
mod unfiled;
