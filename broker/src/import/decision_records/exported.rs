//! A decision record that `broker export --format markdown` wrote.
//!
//! Its entries come back under their own ids, so a store that holds, forgot or purged them gains
//! nothing. They are only transcripts, and must never take the place of an original.

use std::collections::BTreeMap;

use protocol::{EntryId, Time};

use super::release_1::page::{self, Page};
use crate::{
    export::markdown::{self, label},
    import::collector::{Collector, author},
    import::dates,
    memory::{
        entry::{Entry, Kind, Rel},
        record::Record,
    },
};

/// The entries that records quote. One may be quoted in several, each time with another link.
#[derive(Default)]
pub struct Quotes(BTreeMap<EntryId, Entry>);

/// The decision, and whether a quoted entry ends it. `None` when the page is not one of ours.
pub fn read(page: &Page, quotes: &mut Quotes) -> Option<(Entry, bool)> {
    let id: EntryId = page.front(label::ID)?.parse().ok()?;
    let (date, undated) = (page.front("date")?, dates::undated());
    let time: Time = if date == undated.date() { undated } else { date.parse().ok()? };
    let lines = |heading: &'static str| {
        let sections =
            page.sections.iter().skip(2).filter(move |section| section.heading == heading);
        sections.flat_map(|section| section.body.lines()).filter(|line| !line.starts_with("<!--"))
    };
    let text = |heading| markdown::unescape(lines(heading).collect::<Vec<_>>().join("\n").trim());
    let items = |heading| lines(heading).filter_map(|line| line.strip_prefix("- "));
    let mut decision = Entry {
        text: text(label::DECISION),
        detail: text(label::REASONING),
        alternatives: items(label::REJECTED).map(markdown::unescape).collect(),
        files: items(label::FILES).map(markdown::unescape).collect(),
        ..Entry::new(id, Kind::Decision, time)
    };
    if decision.text.is_empty() {
        return None;
    }
    let mut says_why_it_ended = false;
    for (label, value) in items(label::STATUS).filter_map(|item| item.split_once(": ")) {
        let (value, comment) = value.split_once("<!--").unwrap_or((value, ""));
        let mut stamp = comment.split_whitespace();
        let other = stamp.next().and_then(|id| id.parse::<EntryId>().ok());
        let time = stamp.next().and_then(|time| time.parse().ok()).unwrap_or(time);
        let (kind, rel, other) = match (label, other) {
            (label::TOPIC, _) => {
                decision.topic = Some(markdown::unescape(value));
                continue;
            }
            (label::SOURCE, _) => {
                decision.author = author(&markdown::unescape(value));
                continue;
            }
            (label::SUPERSEDES, Some(other)) => {
                decision.links.push(Rel::Supersedes.to(other));
                continue;
            }
            (label::SUPERSEDED_BY, Some(other)) => (Kind::Decision, Rel::Supersedes, other),
            (label::SUPERSEDED, Some(other)) => (Kind::Resolution, Rel::Supersedes, other),
            (label::CHALLENGED_BY, Some(other)) => (Kind::Finding, Rel::Challenges, other),
            (label::RETIRED, Some(other)) => (Kind::Resolution, Rel::Retires, other),
            _ => continue,
        };
        says_why_it_ended |= rel != Rel::Challenges;
        let text = if value.starts_with('[') {
            page::plain(value)
        } else {
            markdown::unescape(value.trim())
        };
        let quote = Entry { text, topic: decision.topic.clone(), ..Entry::new(other, kind, time) };
        quotes.0.entry(other).or_insert(quote).links.push(rel.to(id));
    }
    Some((decision, says_why_it_ended))
}

impl Quotes {
    pub fn add_to(self, collector: &mut Collector) {
        self.0.into_values().for_each(|entry| transcribe(entry, Fidelity::Quote, collector));
    }
}

#[derive(Clone, Copy)]
pub enum Fidelity {
    Record = 1,
    Quote = 2,
}

/// Of two contents under one id the lower bytes win. An original starts `{"v":1,"id"`, and a key
/// before `id` that sorts after it makes a transcript lose to it, and a quote lose to both.
pub fn transcribe(mut entry: Entry, fidelity: Fidelity, collector: &mut Collector) {
    collector.redact(&mut entry);
    let mut record = Record::new(Entry { transcript: fidelity as u8, ..entry });
    let second_key = record.bytes.iter().position(|&byte| byte == b',').unwrap_or_default() + 1;
    let mark = format!(r#""transcript":{},"#, fidelity as u8);
    record.bytes.splice(second_key..second_key, mark.bytes());
    collector.keep(record);
}
