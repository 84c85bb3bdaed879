//! The official memory server's `memory.jsonl`: a line for each entity and each relation. Its
//! forks and its `read_graph` tool write the same items as one list, or as a list of each kind.
//!
//! Every observation becomes a finding of its own, so an entity that has grown adds only what is
//! new. The file holds no times.

use anyhow::{Context, bail};
use serde_json::{Deserializer, Value};

use super::{
    collector::{Collector, author, derive_id},
    dates, json, json_lines,
};
use crate::memory::entry::{Entry, Kind};

pub fn read(text: &str, collector: &mut Collector) -> anyhow::Result<()> {
    let text = protocol::text::mend_surrogates(text);
    let opening = text.trim_start().lines().next().unwrap_or_default().trim_end();
    if !opening.starts_with('[') && !opening.ends_with(['{', '[']) {
        return json_lines::read_lines(&text, read_values, collector);
    }
    read_values(&text, collector)
}

fn read_values(text: &str, collector: &mut Collector) -> anyhow::Result<()> {
    // The server has ended its file with no line break, so joined files have two items on a line.
    for value in Deserializer::from_str(text).into_iter() {
        let value: Value = value.map_err(|error| json::Fault::of(&error))?;
        let lists = ["entities", "relations"].map(|key| value.get(key));
        if value.is_object() && lists == [None, None] {
            read_item(&value, collector)?;
            continue;
        }
        let lists = if value.is_object() { lists } else { [Some(&value), None] };
        let items: Vec<_> = lists.into_iter().flat_map(json::members).collect();
        if let [item] = items[..] {
            read_item(item, collector)?;
            continue;
        }
        for (number, item) in (1..).zip(items) {
            if let Err(cause) = read_item(item, collector) {
                collector.leave_out(format_args!("item {number}"), cause);
            }
        }
    }
    Ok(())
}

fn read_item(item: &Value, collector: &mut Collector) -> anyhow::Result<()> {
    let label = |key: &str| json::text(item.get(key)).trim().to_owned();
    let required = |key: &str| {
        Some(label(key))
            .filter(|text| !text.is_empty())
            .with_context(|| format!("it has no `{key}`"))
    };
    let kind = match label("type").to_lowercase() {
        kind if !kind.is_empty() => kind,
        _ if item.get("relationType").is_some() => "relation".to_owned(),
        _ if item.get("entityType").or(item.get("observations")).is_some() => "entity".to_owned(),
        none => none,
    };
    match kind.as_str() {
        "entity" => {
            let name = required("name")?;
            let subject = match label("entityType").as_str() {
                "" => name.clone(),
                class => format!("{name} ({class})"),
            };
            let observations = json::texts(item.get("observations"));
            if observations.is_empty() {
                collector.add(finding(&name, subject.clone()));
            }
            for observation in observations {
                collector.add(finding(&name, format!("{subject}: {observation}")));
            }
        }
        "relation" => {
            let (from, to) = (required("from")?, required("to")?);
            let relation = required("relationType")?.replace('_', " ");
            collector.add(finding(&from, format!("{from} {relation} {to}")));
        }
        _ => bail!("its `type` is neither `entity` nor `relation`"),
    }
    Ok(())
}

fn finding(entity: &str, text: String) -> Entry {
    let id = derive_id(&["memory.jsonl", entity, &text]);
    Entry {
        topic: Some(entity.to_owned()),
        author: author("memory"),
        text,
        ..Entry::new(id, Kind::Finding, dates::undated())
    }
}
