//! What only Windows asks of the programs. `run` runs these, and most other tests, under Wine.

mod files;
mod lifecycle;
mod paths;
mod reflection;
mod setup;
mod upgrading;
