//! `broker sync`.

use std::{path::Path, process::ExitCode, time::Duration};

use anyhow::Result;
use protocol::{
    text::{self, count},
    wire::{Answer, Call, Report, Synced, WrongAnswer},
};
use serde_json::json;

use super::{
    args::{JsonArg, ProjectArg},
    client::BrokerClient,
    terminal,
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
    let Synced { received, sent } = call_with_sync(&mut broker, "Syncing", Call::Sync { remote })?;
    let sync = broker.call::<Report>(Call::Status)?.sync;
    if args.format.json {
        return terminal::print_json(&json!({
            "remote": sync.remote, "received": received, "sent": sent, "notes": sync.notes,
        }));
    }
    terminal::print_notes(&sync.notes);
    terminal::print(&format!(
        "Synced with {}: {} received, {sent} sent.",
        text::printable(&sync.remote.unwrap_or_default()),
        count(received as usize, "entry", "entries"),
    ))
}

/// Makes a call that may run a round, with a spinner.
pub fn call_with_sync<T>(broker: &mut BrokerClient, doing: &'static str, call: Call) -> Result<T>
where
    T: TryFrom<Answer, Error = WrongAnswer>,
{
    // Unreadable settings are refused before a purge changes anything.
    Settings::load(&broker.home)?;
    broker.timeout = ROUND_TIMEOUT;
    let _spinner = terminal::spinner(doing);
    Ok(broker.call(call)?)
}

/// The broker runs in another directory, so a relative path must be spelt out.
fn from_here(url: &str) -> Result<String> {
    let remote = Remote::parse(url)?;
    if !remote.is_path() {
        return Ok(remote.url().to_owned());
    }
    let path = std::path::absolute(protocol::expand_tilde(Path::new(remote.url())))?;
    Ok(dunce::canonicalize(&path).unwrap_or(path).to_string_lossy().into_owned())
}
