//! One line of the doctor's report.

use serde::Serialize;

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

/// Makes the checks of one subject.
#[derive(Clone, Copy)]
pub struct Subject<'a>(pub &'a str);

impl Subject<'_> {
    pub fn ok(self, finding: impl Into<String>) -> Check {
        Check { subject: self.0.into(), level: Level::Ok, finding: finding.into(), remedy: None }
    }

    pub fn note(self, finding: impl Into<String>, remedy: impl Into<String>) -> Check {
        Check { level: Level::Note, remedy: Some(remedy.into()), ..self.ok(finding) }
    }

    pub fn fault(self, finding: impl Into<String>, remedy: impl Into<String>) -> Check {
        Check { level: Level::Fault, ..self.note(finding, remedy) }
    }
}
