//! `broker status`. It never starts the broker.

use std::{process::ExitCode, time::Duration};

use anyhow::Result;
use indicatif::{HumanBytes, HumanDuration};
use protocol::{
    ClientError, Time, text,
    wire::{Call, ClientReport, ModelReport, Report, SyncReport},
};
use serde_json::{Value, json};

use super::{args::JsonArg, client::BrokerClient, teams, terminal};

const NOT_RUNNING: u8 = 3;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    format: JsonArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut broker = BrokerClient::passive()?;
    broker.timeout = Duration::from_secs(10);
    let report = match broker.call::<Report>(Call::Status) {
        Err(ClientError::NotRunning) => None,
        report => Some(report?),
    };
    // The report has them as faults.
    broker.notes.clear();
    let home = broker.home.path().display().to_string();
    match (&report, args.format.json) {
        (Some(report), true) => terminal::print_json(&as_json(report, &home)),
        (Some(report), false) => terminal::print(&text::printable(&as_text(report, &home))),
        (None, true) => terminal::print_json(&json!({
            "running": false, "pid": null, "version": protocol::hello::version(), "home": home,
            "entries": null, "clients": [], "sync": null, "teams": [], "model": null,
        })),
        (None, false) => terminal::print(&text::printable(&format!(
            "The broker is not running. It starts when a client needs it.\nHome      {home}"
        ))),
    }?;
    Ok(if report.is_some() { ExitCode::SUCCESS } else { NOT_RUNNING.into() })
}

fn as_json(report: &Report, home: &str) -> Value {
    let Report { sync, model, .. } = report;
    let client = |client: &ClientReport| {
        let since = client.since.iso();
        json!({"name": client.name, "project": client.project, "since": since})
    };
    json!({
        "running": true,
        "pid": report.pid,
        "version": report.version,
        "home": home,
        "entries": report.entries,
        "clients": report.clients.iter().map(client).collect::<Vec<_>>(),
        "sync": {
            "remote": sync.remote,
            "auto": sync.auto,
            "lastSuccess": sync.last_success.map(Time::iso),
            "waiting": sync.waiting,
            "lastError": sync.last_error,
            "notes": sync.notes,
        },
        "teams": report.teams.iter().map(teams::as_json).collect::<Vec<_>>(),
        "model": {
            "name": model.name,
            "loaded": model.loaded,
            "embedded": model.embedded,
            "waiting": model.waiting,
            "problem": model.problem,
        },
        "uptimeSeconds": report.uptime_seconds,
        "storeBytes": report.store_bytes,
        "faults": report.faults,
        "recovery": report.recovery,
    })
}

fn as_text(report: &Report, home: &str) -> String {
    let Report { pid, version, sync, model, .. } = report;
    let uptime = HumanDuration(Duration::from_secs(report.uptime_seconds));
    let client = |client: &ClientReport| match &client.project {
        Some(project) => format!("{} in {}", client.name, text::headline(project)),
        None => client.name.clone(),
    };
    let clients: Vec<_> = report.clients.iter().map(client).collect();
    let mut rows = vec![
        ("Home", home.to_owned()),
        ("Entries", format!("{} in {}", report.entries, HumanBytes(report.store_bytes))),
        ("Clients", if clients.is_empty() { "none".into() } else { clients.join(", ") }),
        ("Sync", describe_sync(sync)),
    ];
    for team in &report.teams {
        let access = if team.is_read_only { "; read-only" } else { "" };
        let (project, state) = (text::headline(&team.project), describe_sync(&team.sync));
        rows.push(("Team", format!("{project} on {state}{access}")));
        rows.extend(team.sync.notes.iter().map(|note| ("Note", note.clone())));
        rows.extend(team.sync.last_error.iter().map(|fault| ("Fault", fault.clone())));
    }
    rows.push(("Model", describe_model(model)));
    rows.extend(sync.notes.iter().chain(&report.recovery).map(|note| ("Note", note.clone())));
    let faults = report.faults.iter().chain(&sync.last_error).chain(&model.problem);
    rows.extend(faults.map(|fault| ("Fault", fault.clone())));
    let rows: String = rows.iter().map(|(label, value)| format!("\n{label:10}{value}")).collect();
    format!("The broker is running: release {version}, process {pid}, for {uptime}.{rows}")
}

fn describe_sync(sync: &SyncReport) -> String {
    let Some(remote) = &sync.remote else { return "off (`broker sync --remote URL`)".into() };
    let last = sync.last_success.map_or("never".into(), terminal::local);
    let manner = if sync.auto { "" } else { ", by hand only" };
    format!("{remote}{manner}; last success {last}; {} waiting", sync.waiting)
}

fn describe_model(model: &ModelReport) -> String {
    let Some(name) = &model.name else { return "none, so search goes by words".into() };
    let state = if model.loaded { "loaded" } else { "not loaded" };
    format!("{name}, {state}; {} embedded, {} waiting", model.embedded, model.waiting)
}
