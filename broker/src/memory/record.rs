//! An entry together with its exact bytes. The bytes are what is stored and synced, so that kinds
//! and fields from a later release pass through this one unharmed.

use protocol::{EntryId, Time};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::entry::{Entry, FORMAT, Kind};

/// What a tombstone keeps of its entry: enough for the links to go on working.
const TOMBSTONE_FIELDS: [&str; 6] = ["v", "id", "kind", "time", "project", "links"];

#[derive(Clone, Debug)]
pub struct Record {
    pub entry: Entry,
    /// One JSON object, with no line break.
    pub bytes: Vec<u8>,
}

/// Says where and why, and never quotes the entry, because it may be logged.
#[derive(Debug, thiserror::Error)]
#[error("not a valid entry: {cause} at column {column}")]
pub struct Unreadable {
    cause: &'static str,
    column: usize,
}

/// The fields that every format has.
#[derive(Deserialize)]
struct Envelope {
    v: u32,
    id: EntryId,
    kind: Kind,
    time: Time,
    #[serde(default)]
    purged: bool,
}

impl Record {
    pub fn new(entry: Entry) -> Self {
        let bytes = serde_json::to_vec(&entry).expect("an entry has only string keys");
        Self { entry, bytes }
    }

    /// Reads one line of JSON Lines. White space around it, such as a CR, is not part of it.
    pub fn parse(line: &[u8]) -> Result<Self, Unreadable> {
        let bytes = line.trim_ascii();
        if let Some(column) = bytes.iter().position(|byte| matches!(byte, b'\n' | b'\r')) {
            return Err(Unreadable { cause: "a line break", column: column + 1 });
        }
        Ok(Self { entry: read_entry(bytes)?, bytes: bytes.to_vec() })
    }

    /// What stands in this record's place once it is purged. Every machine makes the same one.
    pub fn tombstone(&self) -> Result<Self, Unreadable> {
        let mut fields: Map<String, Value> = serde_json::from_slice(&self.bytes)?;
        let mut kept: Map<String, Value> =
            TOMBSTONE_FIELDS.iter().filter_map(|&name| fields.remove_entry(name)).collect();
        kept.insert("purged".into(), true.into());
        Self::parse(Value::Object(kept).to_string().as_bytes())
    }

    /// Settles two contents under one id: a tombstone wins, and otherwise the lower bytes do.
    pub fn beats(&self, other: &Self) -> bool {
        (!self.entry.purged, &self.bytes) < (!other.entry.purged, &other.bytes)
    }
}

/// Reads the entry in `bytes`. One from a later format or of a later kind is [`Kind::Unknown`].
pub fn read_entry(bytes: &[u8]) -> Result<Entry, Unreadable> {
    if !bytes.starts_with(b"{") {
        return Err(Unreadable { cause: "no JSON object", column: 1 });
    }
    // Checked here because serde does not look inside the fields that it skips.
    let json = str::from_utf8(bytes)
        .map_err(|error| Unreadable { cause: "invalid UTF-8", column: error.valid_up_to() + 1 })?;
    let parsed = serde_json::from_str::<Entry>(json);
    if parsed.as_ref().is_ok_and(|entry| entry.v <= FORMAT && entry.kind != Kind::Unknown) {
        return Ok(parsed?);
    }
    let Envelope { v, id, kind, time, purged } = serde_json::from_str(json)?;
    if v <= FORMAT && kind != Kind::Unknown {
        return Ok(parsed?);
    }
    Ok(Entry { v, purged, ..Entry::new(id, Kind::Unknown, time) })
}

impl From<serde_json::Error> for Unreadable {
    fn from(error: serde_json::Error) -> Self {
        let cause = match error.classify() {
            serde_json::error::Category::Data => "a missing or mistyped field",
            serde_json::error::Category::Eof => "an early end",
            _ => "malformed JSON",
        };
        Self { cause, column: error.column() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEAD: &str = r#""id":"0123456789abcdefghjkmnpqr","time":"2026-01-31T09:08:16.834000Z""#;

    #[test]
    fn later_kinds_and_fields_keep_their_bytes() {
        for (rest, kind) in [
            (r#""v":1,"kind":"decision","text":"a", "mood":[1.50]"#, Kind::Decision),
            (r#""v":1,"kind":"sketch","text":{"lines":3}"#, Kind::Unknown),
            (r#""v":2,"kind":"decision","text":"a""#, Kind::Unknown),
        ] {
            let line = format!("{{{HEAD},{rest}}}");
            let record = Record::parse(format!("{line}\r\n").as_bytes()).unwrap();
            assert_eq!((record.entry.kind, record.bytes), (kind, line.into_bytes()));
        }
    }

    #[test]
    fn a_mistyped_field_is_refused_without_quoting_it() {
        let line = format!(r#"{{{HEAD},"v":1,"kind":"decision","links":"private"}}"#);
        let error = Record::parse(line.as_bytes()).unwrap_err().to_string();
        assert!(error.contains("mistyped") && !error.contains("private"), "{error}");
    }

    #[test]
    fn a_tombstone_keeps_links_loses_text_and_wins() {
        let links = r#""links":[{"rel":"supersedes","to":"1123456789abcdefghjkmnpqr"}]"#;
        let line =
            format!(r#"{{{HEAD},"v":1,"kind":"decision","text":"gone","x":"gone",{links}}}"#);
        let record = Record::parse(line.as_bytes()).unwrap();
        let tombstone = record.tombstone().unwrap();
        assert_eq!(tombstone.entry.links, record.entry.links);
        assert!(!String::from_utf8_lossy(&tombstone.bytes).contains("gone"));
        assert!(tombstone.beats(&record) && !record.beats(&tombstone));
    }
}
