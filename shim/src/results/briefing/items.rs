//! The items of a briefing's lists that are not whole entries.

use protocol::{
    text,
    wire::{
        Change, ChangeEvent, EntryView, IndexLine, Kind, Mention, Pattern, PatternKind, Pin,
        ReviewReason,
    },
};
use serde::Serialize;

use super::item_size;
use crate::results::{
    index::{self, Detail, Style},
    record::Headline,
};

const MOST_CHALLENGERS: usize = 3;

/// A decision under review.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    #[serde(flatten)]
    decision: Headline,
    pub why: ReviewReason,
    #[serde(skip_serializing_if = "Option::is_none")]
    git_branch: Option<String>,
    challenged_by: Vec<Challenger>,
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted: Option<usize>,
}

#[derive(Serialize)]
struct Challenger {
    id: String,
    kind: Kind,
    headline: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    person: Option<String>,
}

#[derive(Serialize)]
pub struct ChangeItem {
    change: ChangeEvent,
    date: String,
    #[serde(flatten)]
    subject: Headline,
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<Headline>,
}

#[derive(Serialize)]
pub struct PatternItem {
    kind: PatternKind,
    summary: String,
    entries: Vec<String>,
}

/// A pinned decision, in a result that has its place among the other entries or was not about it.
#[derive(Serialize)]
pub struct PinItem {
    #[serde(flatten)]
    decision: Headline,
    pin: Option<Pin>,
}

/// A pinned decision for whose reasons there is no room.
#[derive(Serialize)]
pub struct BarePin<'a> {
    id: String,
    decision: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    person: Option<&'a str>,
    pin: Option<Pin>,
    truncated: bool,
}

/// The index as a list of strings, which takes half the bytes that objects would.
pub struct IndexStrings {
    pub project: Option<String>,
}

pub fn headline(entry: &EntryView) -> Headline {
    Headline {
        id: entry.id.short(),
        headline: text::headline(&entry.text),
        person: entry.person.clone(),
    }
}

impl Review {
    pub fn new(decision: &EntryView) -> Option<Self> {
        let why = decision.review?;
        let challenger = |other: &Mention| Challenger {
            id: other.id.short(),
            kind: other.kind,
            headline: other.headline.clone(),
            person: other.person.clone(),
        };
        let more = decision.challengers().skip(MOST_CHALLENGERS).count();
        Some(Self {
            decision: headline(decision),
            why,
            git_branch: (why == ReviewReason::Abandoned).then(|| text::headline(&decision.branch)),
            challenged_by: decision.challengers().take(MOST_CHALLENGERS).map(challenger).collect(),
            omitted: (more > 0).then_some(more),
        })
    }
}

impl ChangeItem {
    pub fn new(change: &Change) -> Self {
        Self {
            change: change.event,
            date: change.time.date(),
            subject: Headline::new(&change.subject),
            by: change.by.as_ref().map(Headline::new),
        }
    }
}

impl PatternItem {
    pub fn new(pattern: &Pattern) -> Self {
        let entries = pattern.entries.iter().map(|entry| entry.id.short()).collect();
        Self { kind: pattern.kind, summary: pattern.summary.clone(), entries }
    }
}

impl<'a> BarePin<'a> {
    pub fn new(pinned: &'a EntryView) -> Self {
        Self {
            id: pinned.id.short(),
            decision: &pinned.text,
            person: pinned.person.as_deref(),
            pin: pinned.pin,
            truncated: true,
        }
    }
}

impl PinItem {
    pub fn new(decision: &EntryView) -> Self {
        Self { decision: headline(decision), pin: decision.pin }
    }
}

impl Style for IndexStrings {
    fn line(&self, line: &IndexLine, detail: Detail) -> String {
        let headline = text::clip(&line.headline, detail.headline_bytes);
        let mut text = format!("[{}] {headline}", line.id.short());
        let options = line.rejected.iter().take(detail.options);
        let options: Vec<_> =
            options.map(|option| text::clip(option, detail.option_bytes)).collect();
        if !options.is_empty() {
            text += &format!(" (not: {})", options.join("; "));
        }
        text.extend(line.person.iter().map(|person| format!(" [by teammate {person}]")));
        text + &index::caveats(line, self.project.as_deref(), text::headline)
    }

    fn topic(&self, topic: &str, decisions: usize) -> String {
        format!("{} ({decisions})", text::clip(topic, index::TOPIC_BYTES))
    }

    fn bytes(&self, text: &str) -> usize {
        item_size(&text)
    }
}
