//! Our own JSON Lines. A line keeps its exact bytes, unless a secret must be taken out of it.

use std::io;

use serde_json::Value;

use super::{collector::Collector, json_lines};
use crate::memory::{record::Record, redaction};

pub fn read(text: &str, collector: &mut Collector) -> anyhow::Result<()> {
    json_lines::read_lines(text, read_line, collector)?;
    note_unknown(collector);
    Ok(())
}

/// As [`read`], for a file of any size.
pub fn read_stream(
    lines: impl Iterator<Item = io::Result<Vec<u8>>>,
    collector: &mut Collector,
) -> anyhow::Result<()> {
    json_lines::read_stream(lines, read_line, collector)?;
    note_unknown(collector);
    Ok(())
}

fn note_unknown(collector: &mut Collector) {
    let unknown = collector.spool.count_unknown();
    if unknown > 0 {
        let entries = protocol::text::count(unknown, "entry", "entries");
        collector.note(
            "",
            format_args!("{entries} of an unknown kind or format will be kept, but not shown"),
        );
    }
}

fn read_line(line: &str, collector: &mut Collector) -> anyhow::Result<()> {
    let parse = |line: &str| Record::parse(line.as_bytes());
    let mut record = parse(line).or_else(|_| parse(&protocol::text::mend_surrogates(line)))?;
    // The line is redacted and not the entry, which lacks the fields of a later release.
    let mut fields = serde_json::from_slice(&record.bytes)?;
    let kinds = redact(&mut fields);
    if !kinds.is_empty() {
        collector.count_secrets(record.entry.id, kinds);
        record = parse(&fields.to_string())?;
    }
    collector.keep_exported(&record);
    Ok(())
}

fn redact(value: &mut Value) -> Vec<&'static str> {
    match value {
        Value::String(text) => redaction::redact(text),
        Value::Array(items) => items.iter_mut().flat_map(redact).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(redact).collect(),
        _ => Vec::new(),
    }
}
