//! Entries as `--json` prints them. Scripts rely on these field names, so they never change.

use protocol::wire::{EntryView, Mention, Pattern};
use serde_json::{Value, json};

pub fn entry(entry: &EntryView) -> Value {
    let link = |(relation, other): &(_, Mention)| {
        let mut link = mention(other);
        link["relation"] = json!(relation);
        link
    };
    json!({
        "id": entry.id.short(),
        "fullId": entry.id,
        "kind": entry.kind,
        "status": entry.status,
        "time": entry.time.iso(),
        "project": entry.project,
        "topic": entry.topic,
        "client": entry.client,
        "device": entry.device,
        "branch": entry.branch,
        "text": entry.text,
        "detail": entry.detail,
        "alternatives": entry.alternatives,
        "files": entry.files,
        "links": entry.links.iter().map(link).collect::<Value>(),
    })
}

pub fn mention(entry: &Mention) -> Value {
    json!({
        "id": entry.id.short(),
        "kind": entry.kind,
        "status": entry.status,
        "headline": entry.headline,
    })
}

pub fn pattern(pattern: &Pattern) -> Value {
    let entries: Value = pattern.entries.iter().map(mention).collect();
    json!({
        "kind": pattern.kind,
        "summary": pattern.summary,
        "entries": entries,
        "total": pattern.total,
    })
}
