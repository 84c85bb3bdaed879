//! Entries as results show them. The field names are those of the servers that we replace.

use protocol::wire::{EntryView, Kind, Mention, Relation, Status};
use serde_json::{Value, json};

use super::extend;

/// An entry in full. Its project is named unless it is `project`, that of the whole result.
pub fn record(entry: &EntryView, project: Option<&str>) -> Value {
    let mut record = json!({"id": entry.id.short()});
    extend(&mut record, texts(entry));
    if let Some(topic) = &entry.topic {
        record[if entry.kind == Kind::Handoff { "focus_topic" } else { "topic" }] = json!(topic);
    }
    if !entry.files.is_empty() {
        record["files"] = json!(entry.files);
    }
    let (client, time, status) = (&entry.client, entry.time.iso(), entry.status);
    let origin = match entry.kind {
        Kind::Focus => {
            let status = if status == Status::Open { "active" } else { "completed" };
            json!({"tool": client, "status": status, "startedAt": time})
        }
        Kind::Handoff => {
            json!({"from_tool": client, "to_tool": entry.to.as_deref().unwrap_or("any"), "timestamp": time, "status": status})
        }
        Kind::Thought => {
            json!({"source": client, "timestamp": entry.time.millis(), "status": status})
        }
        _ => json!({"source": client, "timestamp": time, "status": status}),
    };
    extend(&mut record, origin);
    if let Some(ended) = entry.ended {
        record["endedAt"] = json!(ended.iso());
    }
    label(&mut record, entry, project);
    if entry.clipped {
        record["truncated"] = json!(true);
    }
    record
}

fn texts(entry: &EntryView) -> Value {
    let EntryView { text, detail, alternatives, .. } = entry;
    match entry.kind {
        Kind::Focus => json!({"topic": text, "context": detail}),
        Kind::Decision => {
            json!({"decision": text, "reasoning": detail, "alternatives": alternatives})
        }
        Kind::Finding => json!({"finding": text, "code_context": detail}),
        Kind::Question => json!({"question": text}),
        Kind::Handoff => {
            let open = entry.questions.iter().filter(|question| question.status == Status::Open);
            json!({"summary": text, "open_questions": open.map(|it| it.headline.as_str()).collect::<Value>()})
        }
        Kind::Resolution => {
            let of = entry.linked(Relation::Resolves).chain(entry.linked(Relation::Retires)).next();
            json!({"resolution": text, "of": of.map(headline)})
        }
        Kind::Thought => thought(entry),
        Kind::Reflection => match &entry.reflection {
            Some(it) if it.source == "self" => {
                json!({"question": text, "context": it.context, "answeredBy": it.source})
            }
            Some(it) => {
                json!({"reflection": text, "question": detail, "context": it.context, "answeredBy": it.source, "model": it.model, "cutOff": it.truncated})
            }
            None => json!({"reflection": text, "question": detail}),
        },
    }
}

fn thought(entry: &EntryView) -> Value {
    let mut fields = json!({"content": entry.text, "problem": entry.detail});
    extend(&mut fields, thought_flags(entry));
    let parent = entry.linked(Relation::Follows).next().map(|parent| parent.id.short());
    if let Some(thought) = &entry.thought {
        let optional = json!({
            "origin": thought.origin,
            "branchId": thought.branch,
            "branchFromThought": parent,
            "direction": thought.direction,
            "technique": thought.technique,
            "assumption": thought.assumption,
        });
        extend(&mut fields, optional);
    }
    fields.as_object_mut().expect("it is an object").retain(|_, value| !value.is_null());
    fields
}

pub fn thought_flags(entry: &EntryView) -> Value {
    let thought = entry.thought.as_ref();
    json!({
        "isRebellion": thought.is_some_and(|it| it.rebellion),
        "challengesAssumption": thought.is_some_and(|it| it.challenges_assumption),
        "branchId": thought.and_then(|it| it.branch.as_deref()).unwrap_or("main"),
    })
}

/// With everything that is known of it, its links in both directions included.
pub fn whole(entry: &EntryView) -> Value {
    let mut whole = json!({"id": null, "kind": entry.kind});
    extend(&mut whole, record(entry, None));
    let link = |(relation, other): &(Relation, Mention)| json!({"relation": relation, "id": other.id.short(), "kind": other.kind, "status": other.status, "headline": other.headline});
    for (name, label) in [("device", &entry.device), ("gitBranch", &entry.branch)] {
        if !label.is_empty() {
            whole[name] = json!(label);
        }
    }
    whole["links"] = entry.links.iter().map(link).collect();
    whole
}

/// An entry that is shown in full elsewhere, or can be read by its id.
pub fn headline(entry: &Mention) -> Value {
    json!({"id": entry.id.short(), "headline": entry.headline})
}

/// Says where an entry is filed, unless the whole result is about that project.
pub fn label(shown: &mut Value, entry: &EntryView, project: Option<&str>) {
    if entry.project.as_deref() != project || project.is_none() {
        shown["project"] = json!(entry.project);
    }
    if entry.project.is_none() && project.is_some() {
        shown["unfiled"] = json!(true);
    }
}
