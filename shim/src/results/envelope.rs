//! The fields that results share.

use protocol::{
    Bound, Time, text,
    wire::{Kind, Mention, News, Written},
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::connection::ReplyMeta;

const MOST_NOTES: usize = 4;
const NOTE_BYTES: usize = 300;

/// What every result starts with.
#[derive(Serialize, JsonSchema)]
pub struct Envelope {
    success: bool,
    message: String,
    pub project: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    news: Option<NewsSummary>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    /// Arguments that the tool does not know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ignored: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct NewsSummary {
    count: u32,
    #[schemars(skip)]
    headlines: Vec<NewsItem>,
}

#[derive(Serialize)]
struct NewsItem {
    id: String,
    kind: Kind,
    source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    person: Option<String>,
    headline: String,
}

/// What every write's result starts with.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    #[serde(flatten)]
    envelope: Envelope,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    redacted: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    suggested_projects: Vec<String>,
}

impl Envelope {
    pub fn add_note(&mut self, note: String) {
        self.notes.push(note);
    }

    pub fn new(message: &str, meta: ReplyMeta, ignored: Vec<String>) -> Self {
        let notes = meta.notes.iter().take(MOST_NOTES).chain(&meta.page_notes);
        Self {
            success: true,
            message: message.to_owned(),
            project: meta.project,
            news: meta.news.map(NewsSummary::new),
            notes: notes.map(|note| text::one_line(note, NOTE_BYTES)).collect(),
            ignored,
        }
    }
}

/// A result about the past says so first, so that it cannot be taken for today's.
pub fn message_as_of(message: String, as_of: Option<Bound>) -> String {
    match as_of.filter(|end| end.time < Time::now()) {
        Some(end) => format!("{message} as of {}, not today", end.time.iso()),
        None => message,
    }
}

impl NewsSummary {
    fn new(news: News) -> Self {
        let item = |entry: Mention| NewsItem {
            id: entry.id.short(),
            kind: entry.kind,
            source: entry.client,
            person: entry.person,
            headline: entry.headline,
        };
        Self { count: news.count, headlines: news.latest.into_iter().map(item).collect() }
    }
}

impl Receipt {
    pub fn new(envelope: Envelope, written: &Written) -> Self {
        Self {
            envelope,
            redacted: written.redacted.clone(),
            suggested_projects: written.suggested_projects.clone(),
        }
    }
}
