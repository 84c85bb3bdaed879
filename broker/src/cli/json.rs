//! Entries as `--json` prints them. Scripts rely on these field names, so they never change.

use protocol::wire::{Change, EntryView, IndexLine, Mention, Pattern, Wording};
use serde_json::{Value, json};

pub fn entry(entry: &EntryView) -> Value {
    let link = |(relation, other): &(_, Mention)| {
        let mut link = mention(other);
        link["relation"] = json!(relation);
        link
    };
    let mut output = json!({
        "id": entry.id.short(),
        "fullId": entry.id,
        "kind": entry.kind,
        "status": entry.status,
        "time": entry.time.known().map(|time| time.iso()),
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
    });
    if entry.time.known().is_none() {
        output["undated"] = json!(true);
    }
    if !entry.files_gone.is_empty() {
        (output["filesGone"], output["goneIn"]) = (json!(entry.files_gone), json!(entry.gone_in));
    }
    if let Some(state) = entry.branch_state {
        (output["gitBranch"], output["branchState"]) = (json!(entry.branch), json!(state));
    }
    if entry.still_governs {
        output["wouldBeReplacedBy"] = entry.pending_successors().map(mention).collect();
    }
    if let Some(why) = entry.review {
        output["why"] = json!(why);
    }
    if !entry.cues.is_empty() {
        output["cues"] = json!(entry.cues);
    }
    if let Some(pin) = entry.pin {
        output["pin"] = json!(pin);
    }
    if let Some(file) = &entry.source_file {
        output["sourceFile"] = json!(file);
    }
    if entry.private {
        output["private"] = json!(true);
    }
    if let Some(provocation) =
        entry.thought.as_ref().and_then(|thought| thought.provocation.as_ref())
    {
        output["provocation"] = json!(provocation);
    }
    if entry.amended {
        output["amended"] = json!(true);
        output["earlierWordings"] = entry.earlier.iter().map(wording).collect();
    }
    with_person(output, entry.person.as_deref())
}

/// Only a teammate's entry has the field.
pub fn with_person(mut output: Value, person: Option<&str>) -> Value {
    if let Some(person) = person {
        output["person"] = json!(person);
    }
    output
}

/// A field that the correction left alone is null.
fn wording(wording: &Wording) -> Value {
    let output = json!({
        "until": wording.until.iso(),
        "client": wording.client,
        "text": wording.text,
        "detail": wording.detail,
        "alternatives": wording.alternatives,
        "files": wording.files,
        "topic": wording.topic,
    });
    with_person(output, wording.person.as_deref())
}

pub fn change(change: &Change) -> Value {
    json!({
        "change": change.event,
        "time": change.time.iso(),
        "entry": mention(&change.subject),
        "by": change.by.as_ref().map(mention),
    })
}

pub fn mention(entry: &Mention) -> Value {
    let output = json!({
        "id": entry.id.short(),
        "kind": entry.kind,
        "status": entry.status,
        "headline": entry.headline,
    });
    with_person(output, entry.person.as_deref())
}

pub fn index_line(line: &IndexLine) -> Value {
    let output =
        json!({"id": line.id.short(), "headline": line.headline, "rejected": line.rejected});
    with_person(output, line.person.as_deref())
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
