//! `broker run` and `broker stop`.

use std::{process::ExitCode, time::Duration};

use anyhow::{Result, bail};
use protocol::{ClientError, Home, launch};

use super::{client::BrokerClient, terminal};
use crate::server::{self, Mode};

/// Long enough for a last push to a slow remote.
const STOP_LIMIT: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct RunArgs {
    /// Started by a client: log only to the file, and leave quietly if another broker runs
    #[arg(long, hide = true)]
    detached: bool,
}

pub fn run(args: RunArgs) -> Result<ExitCode> {
    let mode = if args.detached { Mode::Detached } else { Mode::Foreground };
    server::run(&Home::locate()?, mode)?;
    Ok(ExitCode::SUCCESS)
}

pub fn stop() -> Result<ExitCode> {
    let mut broker = BrokerClient::passive()?;
    broker.timeout = STOP_LIMIT;
    match broker.stop() {
        Ok(true) => terminal::print("The broker has stopped."),
        Ok(false) => terminal::print("The broker was not running."),
        Err(ClientError::TimedOut(limit)) => bail!(
            "the broker did not stop within {limit:?}. Kill process {}: every write that it \
             acknowledged is on disk",
            launch::holder(&broker.home).map_or("`broker`".into(), |pid| pid.to_string())
        ),
        Err(error) => Err(error.into()),
    }
}
