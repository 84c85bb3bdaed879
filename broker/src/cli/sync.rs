//! `broker sync`.

use std::{path::Path, process::ExitCode, time::Duration};

use anyhow::{Result, bail};
use protocol::{
    git_variables, text,
    wire::{Answer, Call, Report, Synced, WrongAnswer},
};
use serde_json::{Value, json};

use super::{
    args::{JsonArg, ProjectArg},
    client::BrokerClient,
    teams, terminal,
};
use crate::{settings::Settings, sync::Remote};

/// A round on a slow link may take any time. The broker ends one that makes no progress.
const ROUND_TIMEOUT: Duration = protocol::DAY;

#[derive(clap::Args)]
pub struct Args {
    /// A git repository to sync with from now on: a URL or a path
    #[arg(long, value_name = "URL")]
    remote: Option<String>,
    #[command(flatten)]
    format: JsonArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let remote = args.remote.as_deref().map(from_here).transpose()?;
    let mut broker = BrokerClient::open(&ProjectArg::default())?;
    let own = call_with_sync::<Synced>(&mut broker, "Syncing", Call::Sync { remote });
    let (own, Report { sync, teams, .. }) = match (own, broker.call(Call::Status)) {
        (Err(error), Err(_)) => return Err(error),
        (own, report) => (own, report?),
    };
    if !args.format.json {
        if let (Ok(Synced { received, sent }), Some(remote)) = (&own, &sync.remote) {
            terminal::print_notes(&sync.notes);
            let (remote, received) = (text::printable(remote), terminal::entries(*received));
            terminal::print(&format!("Synced with {remote}: {received} received, {sent} sent."))?;
        }
        for team in teams.iter().filter(|team| team.sync.last_error.is_none()) {
            terminal::print_notes(&team.sync.notes);
            terminal::print(&text::printable(&teams::describe_round(team)))?;
        }
    } else if let Ok(Synced { received, sent }) = own {
        terminal::print_json(&json!({
            "remote": sync.remote, "received": received, "sent": sent, "notes": sync.notes,
            "teams": teams.iter().map(teams::as_json).collect::<Value>(),
        }))?;
    }
    let mut failures = Vec::from_iter(own.err().map(|error| format!("{error:#}")));
    failures.extend(teams.iter().filter_map(|team| {
        Some(format!("cannot sync with {}: {}", teams::name(team), team.sync.last_error.as_ref()?))
    }));
    if !failures.is_empty() {
        bail!(failures.join("\n"));
    }
    Ok(ExitCode::SUCCESS)
}

/// Makes a call that may run a round, with a spinner.
pub fn call_with_sync<T>(broker: &mut BrokerClient, doing: &'static str, call: Call) -> Result<T>
where
    T: TryFrom<Answer, Error = WrongAnswer>,
{
    // Unreadable settings are refused before a purge changes anything.
    Settings::load(&broker.home)?;
    broker.timeout = ROUND_TIMEOUT;
    let here = std::env::current_dir().map(|here| ("PWD".into(), here.display().to_string()));
    broker.caller.sync.terminal = Some(git_variables::all().into_iter().chain(here).collect());
    let _spinner = terminal::spinner(doing);
    let answer = broker.call(call);
    broker.caller.sync.terminal = None;
    Ok(answer?)
}

/// The broker runs in another directory, so a relative path must be spelt out.
pub fn from_here(url: &str) -> Result<String> {
    let remote = Remote::parse(url)?;
    if !remote.is_path() {
        return Ok(remote.url().to_owned());
    }
    let path = std::path::absolute(protocol::expand_tilde(Path::new(remote.url())))?;
    Ok(dunce::canonicalize(&path).unwrap_or(path).to_string_lossy().into_owned())
}
