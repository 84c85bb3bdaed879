//! Talking to a person. Stored text passes through [`text::printable`] before it is styled, so
//! that it cannot steer the terminal.

use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
    time::Duration,
};

use anyhow::{Result, bail};
use console::{StyledObject, style};
use indicatif::{ProgressBar, ProgressFinish};
use protocol::{
    Precision, Time, text,
    wire::{EntryView, Mention, Status},
};
use serde_json::Value;

/// The longest heading, excerpt or origin line.
pub const MOST_LINE_BYTES: usize = 200;

/// Prints a command's whole output. Unlike `println!`, it survives a closed pipe.
pub fn print(text: &str) -> Result<ExitCode> {
    writeln!(io::stdout().lock(), "{text}")?;
    Ok(ExitCode::SUCCESS)
}

pub fn print_json(value: &Value) -> Result<ExitCode> {
    print(&text::printable_json(&serde_json::to_string_pretty(value)?))
}

pub fn print_error(message: &str) {
    let label = style("error:").for_stderr().red().bold();
    let _ = writeln!(io::stderr(), "{label} {}", text::printable(message));
}

/// Says on stderr what the broker added to its answers.
pub fn print_notes(notes: &[String]) {
    for note in notes {
        let _ = writeln!(io::stderr(), "{}", style(text::printable(note)).for_stderr().dim());
    }
}

/// Asks the person, and fails unless they agree.
pub fn confirm(question: &str) -> Result<()> {
    if !io::stdin().is_terminal() {
        bail!("{question} There is no terminal to ask on; add --yes to go ahead");
    }
    write!(io::stderr(), "{} [y/N] ", text::printable(question))?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    if !matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
        bail!("nothing was changed");
    }
    Ok(())
}

/// Spins on stderr until it is dropped, and only on a terminal.
pub fn spinner(doing: &'static str) -> ProgressBar {
    let spinner =
        ProgressBar::new_spinner().with_message(doing).with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

pub fn heading(text: &str) -> StyledObject<String> {
    style(text::one_line(text, MOST_LINE_BYTES)).bold()
}

pub fn status(status: Status) -> StyledObject<Status> {
    match status {
        Status::Standing => style(status).green(),
        Status::Challenged => style(status).red(),
        Status::Open => style(status).yellow(),
        Status::Superseded | Status::Retired | Status::Resolved => style(status).dim(),
    }
}

pub fn id(id: protocol::EntryId) -> StyledObject<String> {
    style(id.short()).cyan()
}

pub fn entries(number: u32) -> String {
    protocol::text::count(number as usize, "entry", "entries")
}

pub fn mention(entry: &Mention) -> String {
    let by = by_teammate(entry.person.as_deref());
    format!("{} {}{by}", id(entry.id), text::headline(&entry.headline))
}

/// What follows the headline of a teammate's entry. Empty for the user's own.
pub fn by_teammate(person: Option<&str>) -> String {
    person.map(|person| format!(" [by {}]", text::headline(person))).unwrap_or_default()
}

/// The day and time where the person is, as far as they are known.
pub fn local(time: Time) -> String {
    if time.precision() != Precision::Instant {
        return time.date();
    }
    let zoned = time.timestamp().to_zoned_datetime(jiff::tz::TimeZone::system());
    zoned.strftime("%Y-%m-%d %H:%M").to_string()
}

/// When and where an entry was written. Its project is named when that is not `shown_project`.
pub fn origin(entry: &EntryView, shown_project: Option<&str>) -> StyledObject<String> {
    let project = entry.project.as_deref();
    let project =
        (project != shown_project || project.is_none()).then(|| project.unwrap_or("unfiled"));
    let time = local(entry.time);
    let by = entry.person.as_ref().map(|person| format!("by {person}"));
    let parts = [
        Some(time.as_str()),
        by.as_deref(),
        Some(entry.client.as_str()),
        project,
        entry.topic.as_deref(),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().filter(|part| !part.is_empty()).collect();
    style(text::one_line(&parts.join(", "), MOST_LINE_BYTES)).dim()
}

/// Stored text with every line indented, so that none can pass for ours.
pub fn indented(text: &str, indent: usize) -> String {
    text::printable(&text::revealed(text.trim())).replace('\n', &format!("\n{:indent$}", ""))
}
