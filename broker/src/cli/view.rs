//! `broker view`: the memory as a web page.

use std::{path::PathBuf, process::ExitCode, time::Duration};

use anyhow::{Context, Result};
use protocol::{
    text,
    wire::{Call, Document, PageCall},
};

use super::{args::ProjectArg, client::BrokerClient, terminal};
use crate::{export::page, files};

/// The one call looks at every project's checkout in turn.
const SNAPSHOT_LIMIT: Duration = Duration::from_secs(10 * 60);

#[derive(clap::Args)]
pub struct Args {
    /// Write the page here, and do not open it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Put only this project in the page [default: all, opening at this directory's]
    #[arg(long, value_name = "NAME_OR_PATH")]
    project: Option<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut broker = BrokerClient::open(&ProjectArg { project: args.project })?;
    if args.out.is_some() {
        broker.ensure_exportable()?;
    }
    broker.timeout = SNAPSHOT_LIMIT;
    let Document(snapshot) = broker.call(Call::Page(PageCall::Snapshot))?;
    let html = page::render(Some(&snapshot));
    let path = args.out.clone().unwrap_or_else(|| broker.home.page());
    files::replace(&path, html.as_bytes()).with_context(|| {
        format!("cannot write {}; give --out a file that you can write", path.display())
    })?;
    if args.out.is_some() {
        return Ok(ExitCode::SUCCESS);
    }
    open::that_detached(&path).ok().with_context(|| {
        format!("no browser could be started; open {} in one yourself", path.display())
    })?;
    terminal::print(&format!("Opening {}", text::printable(&path.to_string_lossy())))
}
