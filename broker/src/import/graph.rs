//! The official memory server's `memory.jsonl`: a line for each entity and each relation.
//!
//! Every observation becomes a finding of its own, so an entity that has grown adds only what is
//! new. The file holds no times.

use anyhow::{Context, bail};

use super::{
    collector::{Collector, author, derive_id},
    dates,
    json::{self, Object},
};
use crate::memory::entry::{Entry, Kind};

pub fn read_line(line: &str, collector: &mut Collector) -> anyhow::Result<()> {
    let line = protocol::text::mend_surrogates(line);
    // The server has ended its file with no line break, so joined files have two items on a line.
    for item in serde_json::Deserializer::from_str(&line).into_iter() {
        read_item(&item.map_err(|error| json::Fault::of(&error))?, collector)?;
    }
    Ok(())
}

fn read_item(item: &Object, collector: &mut Collector) -> anyhow::Result<()> {
    let label = |key: &str| json::text(item.get(key)).trim().to_owned();
    let required = |key: &str| {
        Some(label(key))
            .filter(|text| !text.is_empty())
            .with_context(|| format!("it has no `{key}`"))
    };
    match label("type").to_lowercase().as_str() {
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
