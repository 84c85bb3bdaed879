//! The commands that people type. Each file has one command's arguments and its `run`.

mod add;
mod amend;
mod args;
mod check;
mod client;
mod context;
mod correct;
mod daemon;
mod demo;
mod doctor;
mod export;
mod import;
mod import_summary;
mod json;
mod list;
#[cfg(feature = "meaning")]
mod model;
mod patterns;
mod project;
mod purge;
mod setup;
mod share;
mod show;
mod status;
mod sync;
mod teams;
mod terminal;
#[cfg(windows)]
mod unlock;
mod view;

use std::{io, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

/// One memory shared by your AI clients: set it up, read it and correct it.
#[derive(Parser)]
#[command(name = "broker", version = protocol::hello::version())]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Connect your AI clients to the memory, or disconnect them
    Setup(setup::Args),
    /// Try every client, the store, sync and the model, and say how to mend what fails
    Doctor(doctor::Args),
    /// Play a few days of work through two real clients, in a throwaway memory
    Demo,
    /// Show the briefing: the focus, what stands and what is open
    Context(context::Args),
    /// List entries, newest first
    Log(list::LogArgs),
    /// Find entries by a question or any words
    Search(list::SearchArgs),
    /// Show an entry whole, with its links or its tree of thoughts
    Show(show::Args),
    /// List the decisions that govern what has changed, and those that the code has left behind
    Check(check::Args),
    /// Show what keeps happening
    Patterns(patterns::Args),
    /// Open the memory as a web page that needs no server and no network
    View(view::Args),
    /// Record a decision, a finding or a question
    Add(add::Args),
    /// Correct an entry, move it, or say what it supersedes
    Amend(amend::AmendArgs),
    /// Answer a question, close a handoff, or reaffirm or retire a decision
    Resolve(correct::ResolveArgs),
    /// Hide an entry everywhere
    Forget(correct::ForgetArgs),
    /// Bring a forgotten entry back
    Restore(amend::RestoreArgs),
    /// Destroy entries' text, here and on every machine
    Purge(purge::Args),
    /// List, rename and merge projects, and move entries between them
    Project(project::Args),
    /// Bring in the old servers' data, an export, a memory graph or decision records
    Import(import::Args),
    /// Write the memory out
    Export(export::Args),
    /// Sync with your own remote and your teams' now, or set your own
    Sync(sync::Args),
    /// Share this project with a team, or join one
    Share(share::Args),
    /// Install or remove the model that lets search go by meaning
    #[cfg(feature = "meaning")]
    Model(model::Args),
    /// Say whether the broker runs, without starting it. Exits 3 when it does not
    Status(status::Args),
    /// Run the broker in the foreground. Clients start it themselves when they need it
    Run(daemon::RunArgs),
    /// Stop the broker, and wait until it has gone
    Stop,
    /// Let an installer replace both programs while clients are running them
    #[cfg(windows)]
    Unlock,
    /// Print a completion script for your shell
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    match run(Cli::parse().command) {
        Ok(code) => code,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::print_error(&format!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Setup(args) => setup::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Demo => demo::run(),
        Command::Context(args) => context::run(args),
        Command::Log(args) => list::log(args),
        Command::Search(args) => list::search(args),
        Command::Show(args) => show::run(args),
        Command::Check(args) => check::run(args),
        Command::Patterns(args) => patterns::run(args),
        Command::View(args) => view::run(args),
        Command::Add(args) => add::run(args),
        Command::Amend(args) => amend::amend(args),
        Command::Restore(args) => amend::restore(args),
        Command::Resolve(args) => correct::resolve(args),
        Command::Forget(args) => correct::forget(args),
        Command::Purge(args) => purge::run(args),
        Command::Project(args) => project::run(args),
        Command::Import(args) => import::run(args),
        Command::Export(args) => export::run(args),
        Command::Sync(args) => sync::run(args),
        Command::Share(args) => share::run(args),
        #[cfg(feature = "meaning")]
        Command::Model(args) => model::run(args),
        Command::Status(args) => status::run(args),
        Command::Run(args) => daemon::run(args),
        Command::Stop => daemon::stop(),
        #[cfg(windows)]
        Command::Unlock => unlock::run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "broker", &mut script);
            terminal::print(String::from_utf8_lossy(&script).trim_end())
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
