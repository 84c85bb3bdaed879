//! What `broker import` says afterwards, to a person or in JSON.

use std::collections::BTreeMap;

use protocol::{
    EntryId, Word,
    text::{self, count},
    wire::{Followed, Imported},
};
use serde_json::{Value, json};

use super::terminal;
use crate::{import::Import, memory::entry::Kind};

/// Of each list, a person sees this many. JSON has them all.
const MOST_LISTED: usize = 20;
const REFUSED: &str =
    "Refused, because they differ from the stored entries, which stay as they are:";
const REDACTED_DIFFERENTLY: &str = "These are stored with other parts redacted, and stay as they \
    are. If `broker show ID` reveals a secret, purge it, and if it lacks words, amend it:";
const SOURCE_BYTES: usize = 200;

pub struct Summary {
    pub import: Import,
    pub kinds: BTreeMap<Kind, u32>,
    pub dry_run: bool,
    pub counts: Imported,
    pub project: Option<String>,
    /// Topics with their numbers of entries, largest first. Absent when nothing stays unfiled.
    pub unfiled: Option<Vec<(String, u32)>>,
}

fn heading(how: Followed) -> &'static str {
    match how {
        Followed::Amended => "Changed in their files, which the entries follow:",
        Followed::Hidden => {
            "Hidden as misread, no longer accepted or held twice. `broker restore ID` undoes that:"
        }
        Followed::Corrected => {
            "These differ from their files, because a correction made here wins:"
        }
        Followed::Outdated => {
            "Their files hold an earlier version, which is not applied. To go back, reword it:"
        }
        Followed::Missing => {
            "No longer in their files, and left as they are. `broker resolve --retire` ends one:"
        }
        Followed::Reworded => "These look like earlier wordings, which `broker forget ID` hides:",
    }
}

impl Summary {
    fn followed(&self, wanted: Followed) -> impl Iterator<Item = (EntryId, &str)> {
        let fitting = self.counts.followed.iter().filter(move |(how, ..)| *how == wanted);
        fitting.map(|(_, id, headline)| (*id, headline.as_str()))
    }

    /// How many records each file gave, and whether they are private.
    fn sources(&self) -> BTreeMap<(&str, bool), u32> {
        let mut counts = BTreeMap::new();
        for record in &self.import.found.records {
            *counts.entry((record.source.path.as_str(), record.private)).or_default() += 1;
        }
        counts
    }

    /// A folder of many files takes one line.
    fn source_lines(&self) -> Vec<String> {
        let mut by_folder = BTreeMap::<_, Vec<_>>::new();
        for ((path, private), records) in self.sources() {
            let folder = path.rsplit_once('/').map_or(path, |(folder, _)| folder);
            by_folder.entry((private, folder)).or_default().push((path, records));
        }
        let line = |(&(private, folder), files): (&(bool, &str), &Vec<(&str, u32)>)| {
            let name = if let [(only, _)] = files[..] { only.into() } else { format!("{folder}/") };
            let records: u32 = files.iter().map(|(_, records)| records).sum();
            let mark = if private { ", private" } else { "" };
            format!("  {} ({records}{mark})", text::one_line(&name, SOURCE_BYTES))
        };
        first_few(by_folder.iter().map(line))
    }

    pub fn json(&self) -> Value {
        let source = |((file, private), records)| json!({"file": file, "records": records, "private": private});
        let topics = self.unfiled.iter().flatten();
        let topics = topics.map(|(topic, entries)| json!({"topic": topic, "entries": entries}));
        let mut output = json!({
            "format": self.import.format,
            "dryRun": self.dry_run,
            "project": self.project,
            "added": self.counts.added,
            "known": self.counts.known,
            "refused": short_ids(&self.counts.refused),
            "redactedDifferently": short_ids(&self.counts.redacted_differently),
            "kinds": self.kinds,
            "redacted": self.import.redacted,
            "unfiledTopics": Value::from_iter(topics),
            "sources": Value::from_iter(self.sources().into_iter().map(source)),
            "problems": self.import.problems,
        });
        for &how in Followed::ALL {
            output[how.word()] = self.followed(how).map(|(id, _)| id.short()).collect();
        }
        output
    }

    pub fn lines(&self) -> Vec<String> {
        let Self { import, counts, .. } = self;
        let kinds = self.kinds.iter().map(|(&kind, &n)| {
            let plural = if kind == Kind::Focus { "foci".into() } else { format!("{kind}s") };
            count(n as usize, &kind.to_string(), &plural)
        });
        let kinds = kinds.reduce(|list, kind| format!("{list}, {kind}"));
        let verb = if self.dry_run { "Would add" } else { "Added" };
        let place = self.project.as_deref().map(|name| format!(" to {}", text::headline(name)));
        let known = (counts.known > 0).then(|| format!("; {} already known", counts.known));
        let kinds = kinds.as_deref().unwrap_or("no entries");
        let mut lines = vec![format!("Read {}: {kinds}.", import.format)];
        lines.extend(self.source_lines());
        lines.push(format!(
            "{verb} {}{}{}.",
            terminal::entries(counts.added),
            place.unwrap_or_default(),
            known.unwrap_or_default()
        ));
        for (ids, heading) in
            [(&counts.refused, REFUSED), (&counts.redacted_differently, REDACTED_DIFFERENTLY)]
        {
            if !ids.is_empty() {
                lines.push(heading.into());
                lines.extend(first_few(ids.iter().map(|&id| format!("  {}", terminal::id(id)))));
            }
        }
        if import.redacted.entries > 0 {
            lines.push(format!(
                "Secrets were redacted in {} ({}). The source still holds them.",
                count(import.redacted.entries, "entry", "entries"),
                Vec::from_iter(import.redacted.kinds.iter().copied()).join(", ")
            ));
        }
        for &how in Followed::ALL {
            let name =
                |(id, headline): (EntryId, &str)| format!("  {} {headline}", terminal::id(id));
            let entries: Vec<String> = self.followed(how).map(name).collect();
            if !entries.is_empty() {
                lines.push(heading(how).into());
                lines.extend(first_few(entries.into_iter()));
            }
        }
        if let Some(topics) = &self.unfiled {
            lines.push(
                "Some entries are unfiled. Import again with --project to file them all.".into(),
            );
            if !topics.is_empty() {
                lines.push(
                    "Or file each topic with `broker project file TOPIC --project NAME_OR_PATH`:"
                        .into(),
                );
            }
            lines.extend(first_few(
                topics.iter().map(|(topic, n)| format!("  {} ({n})", text::headline(topic))),
            ));
        }
        lines
    }

    /// What was left out comes first, so that it is shown even when the list is cut short.
    pub fn problems(&self) -> Vec<String> {
        let mut problems = Vec::from_iter(&self.import.problems);
        problems.sort_by_key(|problem| !problem.left_out);
        let label = |left_out| if left_out { "unreadable" } else { "note" };
        first_few(problems.iter().map(|problem| format!("{}: {problem}", label(problem.left_out))))
    }
}

fn first_few(lines: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = lines.len().saturating_sub(MOST_LISTED);
    let rest = (more > 0).then(|| format!("  and {more} more, which --json lists"));
    lines.take(MOST_LISTED).chain(rest).collect()
}

fn short_ids(ids: &[EntryId]) -> Vec<String> {
    ids.iter().map(|id| id.short()).collect()
}
