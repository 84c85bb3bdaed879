//! The unconventional-thinking server's `.thoughts/thoughts.json`: an object of thoughts by id.

use anyhow::ensure;
use foldhash::{HashMap, HashSet};
use protocol::{EntryId, Time};
use serde_json::Value;

use super::{
    collector::{Collector, author, derive_id},
    dates,
    json::{self, Document, Object},
};
use crate::memory::entry::{Entry, Kind, Rel, Thought};

struct OldThought {
    entry: Entry,
    old_id: String,
    parent: String,
    branch: String,
    rebellion: bool,
    challenges_assumption: bool,
}

pub fn read(text: &str, collector: &mut Collector) -> anyhow::Result<()> {
    let mut thoughts = Vec::new();
    let mut any_whole = false;
    for document in json::documents(text, |object| object.contains_key("content"), collector) {
        any_whole |= matches!(document, Document::Whole(_));
        for (key, record) in keyed(&document) {
            match record.as_object() {
                Some(record) => thoughts.extend(OldThought::read(key, record, collector)),
                None => collector.leave_out(key, "it is not a JSON object"),
            }
        }
    }
    ensure!(any_whole || !thoughts.is_empty(), "it is damaged, and holds no whole thought");
    thoughts.sort_by_key(|thought| thought.entry.order());
    thoughts.dedup_by_key(|thought| thought.entry.id);

    let ids: HashMap<&str, EntryId> =
        thoughts.iter().map(|old| (&*old.old_id, old.entry.id)).collect();
    let mut branches = Branches::default();
    for old in &thoughts {
        let parent =
            ids.get(&*old.parent).filter(|&&id| !old.parent.is_empty() && id != old.entry.id);
        if parent.is_none() && !old.parent.is_empty() {
            collector
                .note(&old.old_id, format_args!("its parent {} is not in the file", old.parent));
        }
        let thought = Thought {
            origin: "imported".into(),
            rebellion: old.rebellion,
            challenges_assumption: old.challenges_assumption,
            branch: branches.name(old),
            ..Thought::default()
        };
        collector.add(Entry {
            links: parent.map(|&id| Rel::Follows.to(id)).into_iter().collect(),
            thought: Some(Box::new(thought)),
            ..old.entry.clone()
        });
    }
    Ok(())
}

fn keyed(document: &Document) -> Vec<(&str, &Value)> {
    match document {
        Document::Salvaged(records) => records.iter().map(|record| ("", record)).collect(),
        Document::Whole(root) => json::members(Some(root))
            .into_iter()
            .flat_map(|holder| match holder.as_object() {
                Some(by_id) if !by_id.contains_key("content") => {
                    by_id.iter().map(|(key, record)| (key.as_str(), record)).collect()
                }
                _ => vec![("", holder)],
            })
            .flat_map(|(key, held)| {
                json::members(Some(held)).into_iter().map(move |record| (key, record))
            })
            .collect(),
    }
}

impl OldThought {
    fn read(key: &str, record: &Object, collector: &mut Collector) -> Option<Self> {
        let label = |key: &str| json::text(record.get(key)).trim().to_owned();
        let flag = |key: &str| label(key).eq_ignore_ascii_case("true");
        let old_id = Some(label("id")).filter(|id| !id.is_empty()).unwrap_or_else(|| key.into());
        let text = json::text(record.get("content"));
        if text.trim().is_empty() {
            collector.note(&old_id, "it has no `content` to keep");
            return None;
        }
        let read_time = |text: &str| dates::read(text)?.certain();
        let time: Option<Time> = read_time(&label("timestamp")).or_else(|| {
            let created = read_time(old_id.trim_start_matches("thought_"));
            collector.note(&old_id, dates::unclear("timestamp", created));
            created
        });
        let id = derive_id(&["thoughts.json", &old_id, &text]);
        let entry = Entry {
            author: author("unconventional-thinking"),
            text,
            alias: Some(old_id.clone()).filter(|id| !id.is_empty()),
            ..Entry::new(id, Kind::Thought, time.unwrap_or_else(dates::undated))
        };
        Some(Self {
            entry,
            old_id,
            parent: label("branchFromThought"),
            branch: label("branchId"),
            rebellion: flag("isRebellion"),
            challenges_assumption: flag("challengesAssumption"),
        })
    }
}

/// The old server counted branches from 1 at every start, so unrelated ones share an id. The first
/// keeps it, and each later one gets the start of its first thought's id as well.
#[derive(Default)]
struct Branches<'a> {
    taken: HashSet<&'a str>,
    /// By a thought's old id and its old branch.
    names: HashMap<(&'a str, &'a str), String>,
}

impl<'a> Branches<'a> {
    /// Thoughts must come oldest first.
    fn name(&mut self, thought: &'a OldThought) -> Option<String> {
        let branch = Some(&*thought.branch).filter(|branch| !["", "main"].contains(branch))?;
        let name = match self.names.get(&(&thought.parent, branch)) {
            Some(parents) => parents.clone(),
            None if self.taken.insert(branch) => branch.to_owned(),
            None => format!("{branch}_{}", thought.entry.id.short()),
        };
        self.names.insert((&thought.old_id, branch), name.clone());
        Some(name)
    }
}
