//! Finding out what keeps the memory from a client. No fault is reported without its remedy.

mod connections;
mod memory;

use protocol::{ClientError, Home, wire::Report};
use serde::Serialize;

use super::clients::Installation;

#[derive(Debug, Serialize)]
pub struct Check {
    pub subject: String,
    pub level: Level,
    pub finding: String,
    pub remedy: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    /// Worth knowing, and perhaps meant.
    Note,
    Fault,
}

/// `status` is the broker's answer, or why there was none.
pub fn examine(
    home: &Home,
    status: &Result<Report, ClientError>,
    clients: &[Installation],
) -> Vec<Check> {
    let mut checks = memory::examine(home, status);
    checks.extend(connections::examine(home, clients, status.is_ok()));
    checks
}

/// Makes the checks of one subject.
#[derive(Clone, Copy)]
struct Subject<'a>(&'a str);

impl Subject<'_> {
    fn ok(self, finding: impl Into<String>) -> Check {
        Check { subject: self.0.into(), level: Level::Ok, finding: finding.into(), remedy: None }
    }

    fn note(self, finding: impl Into<String>, remedy: impl Into<String>) -> Check {
        Check { level: Level::Note, remedy: Some(remedy.into()), ..self.ok(finding) }
    }

    fn fault(self, finding: impl Into<String>, remedy: impl Into<String>) -> Check {
        Check { level: Level::Fault, ..self.note(finding, remedy) }
    }
}
