//! The old thinking-partner server's `context.json`.
//!
//! That server checked no argument, so any field may be missing or of any type, and its ids repeat.
//! An entry's id therefore follows from all that its record says, but for `endedAt`, which is added
//! later.

use anyhow::ensure;
use protocol::Time;
use serde_json::Value;

use super::{
    collector::{Collector, author, derive_id},
    dates,
    json::{self, Document, Object},
};
use crate::memory::entry::{Entry, Kind, Rel};

/// The keys at the top of the file.
pub const KEYS: [&str; 6] =
    ["currentFocus", "focusHistory", "conversations", "decisions", "discoveries", "patterns"];

/// The old server could not close a handoff, and showed only this many. The rest come in closed,
/// or months of them would bury a briefing. Their questions stay open.
const OPEN_HANDOFFS: usize = 5;
const CLOSING: &str = "Closed on import: later handoffs had taken its place.";
/// An id below this, a day in 1973, is a counter and not a time.
const EARLIEST_ID_MILLIS: i64 = 100_000_000_000;

/// What one kind of record calls its fields.
struct Shape {
    kind: Kind,
    /// Where the file keeps them, newest first.
    lists: &'static [&'static [&'static str]],
    /// Keys that no other kind has, by which a record is known outside its list.
    marks: &'static [&'static str],
    text: &'static str,
    detail: Option<&'static str>,
    list: Option<&'static str>,
    topic: &'static str,
    client: &'static str,
    time: &'static str,
}

const SHAPES: [Shape; 4] = [
    Shape {
        kind: Kind::Focus,
        lists: &[&["currentFocus"], &["focusHistory"]],
        marks: &["startedAt"],
        text: "topic",
        detail: Some("context"),
        list: None,
        topic: "topic",
        client: "tool",
        time: "startedAt",
    },
    Shape {
        kind: Kind::Decision,
        lists: &[&["decisions"]],
        marks: &["decision", "reasoning", "alternatives"],
        text: "decision",
        detail: Some("reasoning"),
        list: Some("alternatives"),
        topic: "topic",
        client: "source",
        time: "timestamp",
    },
    Shape {
        kind: Kind::Finding,
        lists: &[&["discoveries"]],
        marks: &["finding", "code_context"],
        text: "finding",
        detail: Some("code_context"),
        list: None,
        topic: "topic",
        client: "source",
        time: "timestamp",
    },
    Shape {
        kind: Kind::Handoff,
        lists: &[&["conversations", "bridges"]],
        marks: &["summary", "open_questions"],
        text: "summary",
        detail: None,
        list: Some("open_questions"),
        topic: "focus_topic",
        client: "from_tool",
        time: "timestamp",
    },
];

pub fn read(text: &str, collector: &mut Collector) -> anyhow::Result<()> {
    ensure!(!text.trim().is_empty(), "it is empty, as the old server leaves it when killed");
    let is_record = |object: &Object| SHAPES.iter().any(|shape| shape.fits(object));
    let mut recognised = false;
    for document in json::documents(text, is_record, collector) {
        recognised |= match &document {
            Document::Whole(root) => check_keys(root, collector),
            Document::Salvaged(records) => !records.is_empty(),
        };
        for shape in &SHAPES {
            let mut entries = shape.entries(&document, collector);
            match shape.kind {
                Kind::Focus => end_earlier_foci(&mut entries),
                Kind::Handoff => close_old_handoffs(&entries, collector),
                _ => {}
            }
            entries.into_iter().rev().for_each(|entry| collector.add(entry));
        }
    }
    ensure!(recognised, "it holds nothing in the shape of the old server's records");
    Ok(())
}

/// Reports what the old server never wrote. False when `root` is not its file at all.
fn check_keys(root: &Value, collector: &mut Collector) -> bool {
    let fields = || json::members(Some(root)).into_iter().filter_map(Value::as_object).flatten();
    let strange = fields().filter(|(key, _)| !KEYS.contains(&key.as_str()));
    for (key, _) in strange {
        collector.note(key, "the old server had no such key, and it was passed over");
    }
    for path in [&["patterns"][..], &["conversations", "desktop"], &["conversations", "code"]] {
        if !members_at(root, path).is_empty() {
            collector.leave_out(path.join("."), "the old server never filled this list");
        }
    }
    fields().any(|(key, _)| KEYS.contains(&key.as_str()))
}

fn members_at<'a>(root: &'a Value, path: &[&str]) -> Vec<&'a Value> {
    path.iter().fold(json::members(Some(root)), |holders, key| {
        holders.into_iter().flat_map(|holder| json::members(holder.get(key))).collect()
    })
}

impl Shape {
    fn fits(&self, record: &Object) -> bool {
        self.marks.iter().any(|mark| record.contains_key(*mark))
    }

    fn entries(&self, document: &Document, collector: &mut Collector) -> Vec<Entry> {
        let lists: Vec<(String, Vec<&Value>)> = match document {
            Document::Whole(root) => {
                self.lists.iter().map(|path| (path.join("."), members_at(root, path))).collect()
            }
            Document::Salvaged(records) => {
                let fitting = records
                    .iter()
                    .filter(|record| record.as_object().is_some_and(|record| self.fits(record)));
                vec![(format!("salvaged `{}` records", self.text), fitting.collect())]
            }
        };
        let mut entries = Vec::new();
        for (name, records) in lists {
            for (index, record) in records.into_iter().enumerate() {
                let place = format!("{name}[{index}]");
                match record.as_object() {
                    Some(record) => entries.extend(self.entry(record, &place, collector)),
                    None => collector.leave_out(place, "it is not a JSON object"),
                }
            }
        }
        entries
    }

    fn entry(&self, record: &Object, place: &str, collector: &mut Collector) -> Option<Entry> {
        let field = |key: &str| json::text(record.get(key));
        let filled = |key: &str| Some(field(key)).filter(|text| !text.trim().is_empty());
        let (mut text, mut detail) = (field(self.text), self.detail.map(field).unwrap_or_default());
        let list = json::texts(self.list.and_then(|key| record.get(key)));
        let (topic, to) = (filled(self.topic), filled("to_tool"));
        let client = field(self.client).trim().to_lowercase();

        // The old id is the time once more, in a form that no editor respells.
        let created = field("id").parse().ok().filter(|&millis| millis > EARLIEST_ID_MILLIS);
        let created = created.and_then(Time::from_millis);
        let written = dates::read(&field(self.time)).and_then(dates::Reading::certain);
        let time = written.or(created).unwrap_or_else(dates::undated);
        let stamp = created.unwrap_or(time).millis().to_string();
        let mut parts = vec!["context.json", self.text, &stamp, &text, &detail, &client];
        parts.extend([&topic, &to].map(|label| label.as_deref().unwrap_or_default()));
        parts.extend(list.iter().map(String::as_str));
        let id = derive_id(&parts);

        if text.trim().is_empty() {
            if detail.trim().is_empty() && list.is_empty() {
                collector
                    .note(place, format_args!("it has no `{}` or other text to keep", self.text));
                return None;
            }
            collector.note(place, format_args!("it has no `{}`; the rest was kept", self.text));
            text = if detail.trim().is_empty() {
                format!("(no {} was recorded)", self.text)
            } else {
                std::mem::take(&mut detail)
            };
        }
        if written.is_none() {
            collector.note(place, dates::unclear(self.time, created));
        }
        let author = author(&client);
        let mut entry =
            Entry { topic, author, text, detail, to, ..Entry::new(id, self.kind, time) };
        match self.kind {
            Kind::Handoff => raise(&mut entry, list, collector),
            _ => entry.alternatives = list,
        }
        Some(entry)
    }
}

/// A question that one handoff after another carried along is one question, dated by the first:
/// of two entries under one id, the earlier has the lower bytes.
fn raise(handoff: &mut Entry, questions: Vec<String>, collector: &mut Collector) {
    let mut raised = foldhash::HashSet::default();
    for text in questions {
        let topic = handoff.topic.clone();
        let id = derive_id(&["context.json", "question", topic.as_deref().unwrap_or(""), &text]);
        if raised.insert(id) {
            handoff.links.push(Rel::Raises.to(id));
            let author = handoff.author.clone();
            collector.add(Entry {
                topic,
                author,
                text,
                ..Entry::new(id, Kind::Question, handoff.time)
            });
        }
    }
}

/// Each focus ends the one before it, which was settled when it was set and never changes.
fn end_earlier_foci(newest_first: &mut Vec<Entry>) {
    newest_first.dedup_by_key(|focus| focus.id);
    for earlier in 1..newest_first.len() {
        let link = Rel::Ends.to(newest_first[earlier].id);
        newest_first[earlier - 1].links.push(link);
    }
}

fn close_old_handoffs(handoffs: &[Entry], collector: &mut Collector) {
    let mut newest_first: Vec<_> = handoffs.iter().collect();
    newest_first.sort_by_key(|handoff| std::cmp::Reverse(handoff.order()));
    for handoff in newest_first.into_iter().skip(OPEN_HANDOFFS) {
        let id = derive_id(&["context.json", "closing", &handoff.id.to_string()]);
        collector.add(Entry {
            topic: handoff.topic.clone(),
            author: author("import"),
            text: CLOSING.into(),
            links: vec![Rel::Resolves.to(handoff.id)],
            ..Entry::new(id, Kind::Resolution, handoff.time.next())
        });
    }
}
