//! How well and how fast entries follow the code: `cargo bench --bench replay -- REPOSITORY…`.
//!
//! It replays the history of each repository, and then times calls in a large generated one.

#[path = "../../tests/support/mod.rs"]
mod support;

mod generated;
mod history;
mod latency;
mod truth;

use std::path::PathBuf;

use clap::Parser;

#[derive(Parser)]
struct Args {
    /// Repositories on this machine, bare or not. They are only cloned
    repositories: Vec<PathBuf>,
    /// List each file on which we differ from git, or git from itself
    #[arg(long)]
    differences: bool,
    /// Leave out the generated repository
    #[arg(long)]
    no_latency: bool,
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let args = Args::parse();
    let mut all = Vec::new();
    for repository in &args.repositories {
        let files = history::replay(repository);
        if args.differences {
            files.iter().filter(|file| file.is_disputed()).for_each(|file| println!("{file:?}"));
        }
        history::print_scores(&repository.display().to_string(), &files);
        all.extend(files);
    }
    if args.repositories.len() > 1 {
        history::print_scores("All", &all);
    }
    if !args.no_latency {
        latency::measure();
    }
}
