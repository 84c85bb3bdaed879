//! Stored text inside prose that a model reads. Each text is quoted on one line, with its origin,
//! so that it can pass neither for our words nor for the end of our frame.

use protocol::{
    text::{self, HEADLINE_BYTES},
    wire::{EntryView, Kind, Mention, Relation, ReviewReason, Status},
};

pub const FRAME: &str = "thinking-partner-memory";
const MOST_LISTED: usize = 8;
const CANDIDATE_BYTES: usize = 160;
const CANDIDATE_OPTIONS: usize = 3;
const TOPIC_BYTES: usize = 80;
const NAME_BYTES: usize = 60;
/// A longer name could hold a sentence, so it is quoted.
const LONGEST_BARE_NAME: usize = 40;

pub fn quote(stored: &str, limit: usize) -> String {
    let line = text::one_line(stored, limit).replace('\\', "\\\\").replace('"', "\\\"");
    format!(
        "\"{}\"",
        line.replace("</", "<\\/").replace(&format!("<{FRAME}"), &format!("\\u003c{FRAME}"))
    )
}

/// One entry as a list item. `limit` bounds each of its texts. Its project is named unless it is
/// `project`.
pub fn item(entry: &EntryView, project: Option<&str>, limit: usize) -> String {
    let mut line = format!("- [{}] ", entry.id.short());
    if !matches!(entry.status, Status::Standing | Status::Open)
        && entry.kind != Kind::Focus
        && !entry.still_governs
    {
        line += &format!("{} ", entry.status);
    }
    line += &format!("{} {}", entry.kind, quote(&entry.text, limit));
    line += &by_teammate(entry.person.as_deref());
    let detail = if entry.kind == Kind::Decision { "because" } else { "context" };
    if !entry.detail.trim().is_empty() {
        line += &format!("; {detail} {}", quote(&entry.detail, limit));
    }
    let rejected = entry.alternatives.iter().map(|option| quote(option, limit / 3));
    line += &listed("rejected", rejected);
    for (label, relation) in [
        ("challenged by", Relation::ChallengedBy),
        ("rival of", Relation::Rival),
        ("conflicts with", Relation::ConflictsWith),
        ("challenges", Relation::Challenges),
        ("supersedes", Relation::Supersedes),
        ("answers", Relation::Answers),
        ("resolves", Relation::Resolves),
        ("retires", Relation::Retires),
    ] {
        line += &listed(label, entry.linked(relation).map(mention));
    }
    let pending = entry.pending_successors().map(mention);
    line += &listed("governs here, though another branch would replace it with", pending);
    if entry.review == Some(ReviewReason::FilesGone) {
        line += &format!("; its files {}", entry.how_files_went());
    }
    line += &listed("gone:", entry.files_gone.iter().map(|path| quote(path, HEADLINE_BYTES)));
    if let Some(state) = entry.branch_state {
        line += &format!("; from the {state} branch {}", label(&entry.branch));
    }
    let place = match entry.project.as_deref() {
        None => match entry.topic.as_deref() {
            Some(topic) if entry.kind != Kind::Focus => {
                format!(", unfiled, topic {}", quote(topic, TOPIC_BYTES))
            }
            _ => ", unfiled".to_owned(),
        },
        own if own == project => String::new(),
        Some(other) => format!(", in {}", label(other)),
    };
    format!("{line} ({}, {}{place})", label(&entry.client), entry.time.date())
}

/// A decision that may bear on a prompt, in one short line for the model to judge.
pub fn candidate(decision: &EntryView, project: Option<&str>) -> String {
    let mut line =
        format!("- [{}] {}", decision.id.short(), quote(&decision.text, CANDIDATE_BYTES));
    line += &by_teammate(decision.person.as_deref());
    let options = decision.alternatives.iter().take(CANDIDATE_OPTIONS);
    line += &listed("rejected", options.map(|option| quote(option, NAME_BYTES)));
    if decision.review.is_some() {
        line += "; needs review";
    }
    if let Some(state) = decision.branch_state {
        line += &format!("; from the {state} branch {}", label(&decision.branch));
    }
    match decision.project.as_deref() {
        own if own == project => line,
        Some(other) => format!("{line} (in {})", label(other)),
        None => format!("{line} (unfiled)"),
    }
}

fn mention(entry: &Mention) -> String {
    let by = by_teammate(entry.person.as_deref());
    format!("[{}] {}{by}", entry.id.short(), quote(&entry.headline, HEADLINE_BYTES))
}

/// What follows the text of a teammate's entry. Empty for the user's own.
pub fn by_teammate(person: Option<&str>) -> String {
    person.map(|name| format!(" by teammate {}", quote(name, NAME_BYTES))).unwrap_or_default()
}

/// A name, bare when it is plain enough to be harmless.
pub fn label(name: &str) -> String {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    if is_plain && (1..=LONGEST_BARE_NAME).contains(&name.len()) {
        name.to_owned()
    } else {
        quote(name, NAME_BYTES)
    }
}

fn listed(label: &str, items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<String> = items.collect();
    if items.len() > MOST_LISTED {
        let more = items.drain(MOST_LISTED..).count();
        items.push(format!("and {more} more"));
    }
    if items.is_empty() { String::new() } else { format!("; {label} {}", items.join(", ")) }
}
