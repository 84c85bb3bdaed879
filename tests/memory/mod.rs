//! The rules of the memory: where an entry goes, what stands, and who is told.

mod across_clients;
mod briefing;
mod clocks;
mod corrections;
mod history;
mod joins;
mod news;
mod projects;
mod repeating;
mod status;
