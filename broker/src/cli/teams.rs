//! How commands show a team's remote.

use protocol::{
    Time,
    text::{self, count},
    wire::TeamReport,
};
use serde_json::{Value, json};

pub fn as_json(team: &TeamReport) -> Value {
    json!({
        "project": team.project,
        "remote": team.sync.remote,
        "branch": team.branch,
        "lastSuccess": team.sync.last_success.map(Time::iso),
        "waiting": team.sync.waiting,
        "lastError": team.sync.last_error,
        "readOnly": team.is_read_only,
        "notes": team.sync.notes,
        "received": team.last_round.received,
        "sent": team.last_round.sent,
    })
}

/// "the team of PROJECT on REMOTE"
pub fn name(team: &TeamReport) -> String {
    let remote = team.sync.remote.as_deref().unwrap_or_default();
    format!("the team of {} on {remote}", text::headline(&team.project))
}

pub fn describe_round(team: &TeamReport) -> String {
    let received = count(team.last_round.received as usize, "entry", "entries");
    let access = if team.is_read_only { ", read-only" } else { "" };
    format!(
        "Synced with {}{access}: {received} received, {} sent.",
        name(team),
        team.last_round.sent
    )
}
