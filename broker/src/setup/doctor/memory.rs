//! Checks of the broker, its store, sync and the embedding model.

use std::{
    io::{self, Write},
    iter,
};

use protocol::{
    ClientError, Home,
    text::count,
    wire::{ModelReport, Report, SyncReport, TeamReport},
};

use super::check::{Check, Subject};
use crate::settings::Settings;

/// About what a large entry needs in the store and the journal together.
const TRIAL_BYTES: usize = 256 << 10;

const SETTINGS: Subject = Subject("settings");
const STORE: Subject = Subject("store");
const SYNC: Subject = Subject("sync");
const TEAM: Subject = Subject("team");
const MODEL: Subject = Subject("model");

pub fn examine(home: &Home, status: &Result<Report, ClientError>) -> Vec<Check> {
    let report = match status {
        Ok(report) => report,
        Err(error) => return vec![unreachable(home, error)],
    };
    let bad_settings = Settings::load(home).err().map(|error| format!("{error:#}"));
    let mut checks = store(home, report, bad_settings.as_ref());
    checks.extend(match bad_settings {
        // Whether there is a remote cannot be known.
        Some(fault) => vec![SETTINGS.fault(fault, "correct the file; until then nothing syncs")],
        None => sync(&report.sync),
    });
    checks.extend(report.teams.iter().flat_map(team));
    checks.push(model(&report.model));
    checks
}

fn unreachable(home: &Home, error: &ClientError) -> Check {
    let broker = Subject("broker");
    match error {
        ClientError::CannotStart(reason) => broker.fault(
            format!("it cannot start: {reason}"),
            "put that right; `broker run` starts it in this terminal, where you can watch",
        ),
        ClientError::Home(_) | ClientError::Unreachable { .. } => broker.fault(
            error.to_string(),
            format!("make {} a directory that only you own", home.path().display()),
        ),
        ClientError::Outdated(version) => broker.fault(
            format!("the newer release {version} is running"),
            "use that release's `broker`, and uninstall this one",
        ),
        _ => broker.fault(
            error.to_string(),
            format!("run `broker stop`; if that does not help, see {}", home.log().display()),
        ),
    }
}

fn store(home: &Home, report: &Report, bad_settings: Option<&String>) -> Vec<Check> {
    let log = home.log();
    let remedy = format!("put that right and run `broker stop`; {} says more", log.display());
    let faults = report.faults.iter().filter(|&fault| Some(fault) != bad_settings);
    let mut checks: Vec<_> = faults.map(|fault| STORE.fault(fault, &remedy)).collect();
    if checks.is_empty()
        && let Err(cause) = try_writing(home)
    {
        let finding = format!("cannot write in {}: {cause}", home.path().display());
        checks.push(
            STORE.fault(finding, "free some space on that disk, and see that you may write there"),
        );
    }
    if checks.is_empty() {
        let entries = count(report.entries as usize, "entry", "entries");
        checks.push(STORE.ok(format!("{entries} in {}", home.path().display())));
    }
    checks.extend(report.recovery.iter().map(|recovery| {
        STORE.note(recovery, "see with `broker log` that your latest entries are there")
    }));
    checks
}

/// A broker that has had nothing to write does not know yet that the disk is full.
fn try_writing(home: &Home) -> io::Result<()> {
    let mut file = tempfile::tempfile_in(home.path())?;
    // Random, because a file system may store zeros in no space.
    let bytes: Vec<u8> = iter::repeat_with(|| fastrand::u8(..)).take(TRIAL_BYTES).collect();
    file.write_all(&bytes)?;
    file.sync_data()
}

fn sync(report: &SyncReport) -> Vec<Check> {
    let waiting = count(report.waiting as usize, "entry waits", "entries wait");
    let state = match (&report.remote, &report.last_error) {
        (None, Some(error)) => SYNC.fault(error, "run `broker sync --remote URL`"),
        (None, None) => {
            SYNC.ok("off; `broker sync --remote URL` shares the memory between machines")
        }
        (Some(remote), Some(error)) => SYNC.fault(
            format!("the last round with {remote} failed, and {waiting}: {error}"),
            "see that `git ls-remote` reaches the remote without asking anything, or name another \
             with `--remote`, then run `broker sync`",
        ),
        (Some(remote), None) if report.waiting > 0 => {
            SYNC.note(format!("{waiting} to be sent to {remote}"), "run `broker sync`")
        }
        (Some(remote), None) if report.last_success.is_none() => {
            SYNC.note(format!("no round with {remote} is on record"), "run `broker sync`")
        }
        (Some(remote), None) => SYNC.ok(format!("{remote} had everything at the last round")),
    };
    let notes =
        report.notes.iter().map(|note| SYNC.note(note, "put that right, then `broker sync`"));
    [state].into_iter().chain(notes).collect()
}

fn team(report: &TeamReport) -> Vec<Check> {
    let remote = report.sync.remote.as_deref().unwrap_or_default();
    let team = format!("{} on {remote}", report.project);
    let waiting = count(report.sync.waiting as usize, "change waits", "changes wait");
    let state = match &report.sync.last_error {
        Some(error) => TEAM.fault(
            format!("the last round for {team} failed, and {waiting}: {error}"),
            "put that right, then run `broker sync`",
        ),
        None if report.is_read_only => TEAM.ok(format!("{team}, read-only")),
        None if report.sync.waiting > 0 => {
            TEAM.note(format!("{waiting} to be sent to {team}"), "run `broker sync`")
        }
        None => TEAM.ok(format!("{team} had everything at the last round")),
    };
    let notes = report.sync.notes.iter().map(|note| TEAM.note(note, "see docs/team.md"));
    [state].into_iter().chain(notes).collect()
}

fn model(report: &ModelReport) -> Check {
    match (&report.name, &report.problem) {
        (_, Some(problem)) => MODEL.fault(
            problem,
            "run `broker model install` again, or `broker model remove` to search by words alone",
        ),
        (None, None) => MODEL.ok("none, so search goes by words alone"),
        (Some(name), None) => {
            MODEL.ok(format!("{name}: {} embedded, {} waiting", report.embedded, report.waiting))
        }
    }
}
