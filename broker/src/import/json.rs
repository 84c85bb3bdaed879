//! JSON as the old servers leave it: with conflict markers, cut short, overwritten in part, or
//! repaired by hand.

use std::{borrow::Cow, fmt};

use protocol::{
    encoding::{self, NotText},
    text::floor_boundary,
};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::collector::Collector;

pub type Object = Map<String, Value>;

/// What could be read of one version of a file.
pub enum Document {
    Whole(Value),
    /// The records that are intact in a damaged stretch, in order.
    Salvaged(Vec<Value>),
}

/// Gives `read` the text of a file of JSON. If some of it is not text, each U+FFFD becomes a NUL,
/// which JSON allows nowhere: only the records that hold one fail, and none comes in altered.
pub fn read_bytes<T>(
    bytes: &[u8],
    collector: &mut Collector,
    read: impl FnOnce(&str, &mut Collector) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let not_text = match encoding::decode(bytes) {
        Ok(text) => return read(&text, collector),
        Err(not_text) => not_text,
    };
    note_flaw(&not_text, collector);
    // When nothing can be read, the encoding is the cause to name.
    read(&work_around(&not_text), collector).map_err(|_| not_text.into())
}

pub fn work_around(not_text: &NotText) -> String {
    not_text.lossy.replace(char::REPLACEMENT_CHARACTER, "\0")
}

pub fn note_flaw(not_text: &NotText, collector: &mut Collector) {
    collector.note(format_args!("line {}", not_text.line), format_args!("it {}", not_text.flaw));
}

/// Every version in `text`. `is_record` tells a record from what merely holds records.
pub fn documents(
    text: &str,
    is_record: fn(&Object) -> bool,
    collector: &mut Collector,
) -> Vec<Document> {
    let text = protocol::text::mend_surrogates(text);
    let sides = match conflict_sides(&text) {
        Some((line, sides)) => {
            collector.note(format_args!("line {line}"), "a merge conflict; both sides were read");
            sides.map(Cow::Owned).into()
        }
        None => vec![text],
    };
    let mut documents = Vec::new();
    for side in &sides {
        let Ok((value, end)) = leading_value(side) else {
            let (records, faults) = salvage(side, is_record);
            for (line, cause) in faults {
                let cause = format_args!("{cause}; only the whole records around it were read");
                collector.leave_out(format_args!("line {line}"), cause);
            }
            documents.push(Document::Salvaged(records));
            continue;
        };
        documents.push(Document::Whole(value));
        if !side[end..].trim().is_empty() {
            collector.note(
                format_args!("line {}", line_breaks(&side[..end]) + 1),
                "the remains of an earlier version follow; only whole records were read from them",
            );
            documents.push(Document::Salvaged(salvage(&side[end..], is_record).0));
        }
    }
    documents
}

/// A field as text, whatever its type. Absent and null are empty.
pub fn text(value: Option<&Value>) -> String {
    match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    }
}

/// A field as a list of texts: from a list, a list within a string, or a single value.
pub fn texts(value: Option<&Value>) -> Vec<String> {
    let within = value.and_then(Value::as_str).and_then(|text| serde_json::from_str(text).ok());
    let within: Option<Vec<Value>> = within;
    let mut texts: Vec<_> = match within.as_ref().or(value.and_then(Value::as_array)) {
        Some(items) => items.iter().map(|item| text(Some(item))).collect(),
        None => vec![text(value)],
    };
    texts.retain(|text| !text.trim().is_empty());
    texts
}

/// The members of a list, through any nesting. Anything else but null is a list of itself.
pub fn members(value: Option<&Value>) -> Vec<&Value> {
    match value {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::Array(items)) => items.iter().flat_map(|item| members(Some(item))).collect(),
        Some(single) => vec![single],
    }
}

/// What is wrong, without serde's position, which counts from where parsing began.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Fault {
    #[error("malformed JSON ({0})")]
    Malformed(String),
    #[error("malformed JSON (recursion limit exceeded)")]
    TooDeep,
    #[error("the JSON is cut off")]
    CutOff,
}

impl Fault {
    pub fn of(error: &serde_json::Error) -> Self {
        if error.is_eof() {
            return Self::CutOff;
        }
        match error.to_string().split(" at line ").next().unwrap_or_default() {
            "recursion limit exceeded" => Self::TooDeep,
            message => Self::Malformed(message.to_owned()),
        }
    }
}

/// The line of the first conflict marker, and the file as each side had it. Lines keep their
/// numbers. Markers fall inside records, so neither side can be read with the other in place.
fn conflict_sides(text: &str) -> Option<(usize, [String; 2])> {
    let first = text.lines().position(|line| line.starts_with("<<<<<<<"))?;
    let mut sides = [String::new(), String::new()];
    // For each open conflict, the side that the lines now belong to. The common base is neither's.
    let mut open: Vec<Option<usize>> = Vec::new();
    for line in text.lines() {
        match (line.get(..7), open.last_mut()) {
            (Some("<<<<<<<"), _) => open.push(Some(0)),
            (Some("|||||||"), Some(owner)) => *owner = None,
            (Some("======="), Some(owner)) => *owner = Some(1),
            (Some(">>>>>>>"), Some(_)) => drop(open.pop()),
            (_, None) => sides.iter_mut().for_each(|side| side.push_str(line)),
            (_, Some(Some(owner))) => sides[*owner].push_str(line),
            (_, Some(None)) => {}
        }
        sides.iter_mut().for_each(|side| side.push('\n'));
    }
    Some((first + 1, sides))
}

/// The intact records in `text`, and the lines at which reading failed.
fn salvage(text: &str, is_record: fn(&Object) -> bool) -> (Vec<Value>, Vec<(usize, Fault)>) {
    let (mut records, mut faults) = (Vec::new(), Vec::new());
    let (mut at, mut line) = (0, 1);
    while at < text.len() {
        let rest = &text[at..];
        let mut read = rest.chars().next().map_or(1, char::len_utf8);
        match leading_value(rest) {
            Ok((Value::Object(object), end)) if is_record(&object) => {
                records.push(Value::Object(object));
                read = end;
            }
            Ok(_) => {}
            Err(error) => {
                let (lines_read, cause) = (error.line().saturating_sub(1), Fault::of(&error));
                // Each level of an endless nest would be read to the same depth again.
                if cause == Fault::TooDeep {
                    let above: usize =
                        rest.split_inclusive('\n').take(lines_read).map(str::len).sum();
                    read = read.max(floor_boundary(rest, above + error.column()));
                }
                faults.push((line + lines_read, cause));
            }
        }
        // Within a string a quote is escaped, so a brace and then a quote open an object.
        let mut braces = rest[read..].match_indices('{').map(|(brace, _)| read + brace);
        let next = braces.find(|brace| rest[brace + 1..].trim_start().starts_with('"'));
        let next = next.unwrap_or(rest.len());
        line += line_breaks(&rest[..next]);
        at += next;
    }
    faults.sort();
    faults.dedup_by_key(|(line, _)| *line);
    (records, faults)
}

fn line_breaks(text: &str) -> usize {
    text.bytes().filter(|&byte| byte == b'\n').count()
}

/// The value that `text` starts with, and where it ends.
fn leading_value(text: &str) -> serde_json::Result<(Value, usize)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let Unmerged(value) = values.next().unwrap_or(Ok(Unmerged(Value::Null)))?;
    Ok((value, values.byte_offset()))
}

/// A value in which an object that repeats keys is a list of two: one with the first of each key,
/// one with the last. That is what deleting conflict markers leaves of two records.
struct Unmerged(Value);

impl<'de> Deserialize<'de> for Unmerged {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Unmerge).map(Self)
    }
}

struct Unmerge;

macro_rules! visit_scalars {
    ($($method:ident($type:ty)),*) => {
        $(fn $method<E>(self, scalar: $type) -> Result<Value, E> {
            Ok(scalar.into())
        })*
    };
}

impl<'de> Visitor<'de> for Unmerge {
    type Value = Value;

    visit_scalars!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(Unmerged(item)) = list.next_element()? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Value, A::Error> {
        let (mut first, mut repeated) = (Object::new(), Object::new());
        while let Some((key, Unmerged(value))) = fields.next_entry::<String, _>()? {
            let object = if first.contains_key(&key) { &mut repeated } else { &mut first };
            object.insert(key, value);
        }
        if repeated.is_empty() {
            return Ok(first.into());
        }
        for (key, value) in &first {
            repeated.entry(key).or_insert_with(|| value.clone());
        }
        Ok(vec![first, repeated].into())
    }
}
