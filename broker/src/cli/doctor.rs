//! `broker doctor`: tries everything between a client and the memory, and says how to mend it.

use std::{process::ExitCode, time::Duration};

use anyhow::Result;
use console::style;
use protocol::{text::count, wire::Call};
use serde_json::json;

use super::{
    args::{JsonArg, ProjectArg},
    client::BrokerClient,
    terminal,
};
use crate::setup::{
    clients,
    doctor::{self, Check, Level},
};

/// Where the findings start.
const COLUMN: usize = 23;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    format: JsonArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut broker = BrokerClient::open(&ProjectArg::default())?;
    broker.timeout = Duration::from_secs(20);
    let status = broker.call(Call::Status);
    // The report has them as faults.
    broker.notes.clear();
    let checks = doctor::examine(&broker.home, &status, &clients::survey()?);
    let faults = checks.iter().filter(|check| check.level == Level::Fault).count();
    if args.format.json {
        terminal::print_json(&json!({"healthy": faults == 0, "checks": checks}))?;
    } else {
        let lines: String = checks.iter().map(describe).collect();
        terminal::print(&format!("{lines}\n{} found.", count(faults, "fault", "faults")))?;
    }
    Ok(if faults == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn describe(check: &Check) -> String {
    let level = match check.level {
        Level::Ok => style("ok").green(),
        Level::Note => style("note").yellow(),
        Level::Fault => style("fault").red().bold(),
    };
    let remedy = check.remedy.as_ref().map(|remedy| format!("\nremedy: {remedy}"));
    let text = format!("{}{}", check.finding, remedy.unwrap_or_default());
    format!("{level:7}{:16}{}\n", check.subject, terminal::indented(&text, COLUMN))
}
