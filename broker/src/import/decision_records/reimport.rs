//! How the decisions in force differ from records that were edited between two imports.

use foldhash::HashSet;
use protocol::wire::EntryView;

use super::{AUTHOR, ending};
use crate::{
    import::outcome::Import,
    memory::{entry::Rel, record::Record},
};

impl Import {
    /// Those that came from a record which now reads differently.
    pub fn earlier_wordings<'a>(&self, in_force: &'a [EntryView]) -> Vec<&'a EntryView> {
        let ids: HashSet<_> = self.records.iter().map(|record| record.entry.id).collect();
        let is_titled = |text: &str| {
            let mut rests = self.titles.iter().filter_map(|title| text.strip_prefix(title));
            rests.any(|rest| rest.is_empty() || rest.starts_with(": "))
        };
        written(in_force)
            .filter(|entry| !ids.contains(&entry.id) && is_titled(&entry.text))
            .collect()
    }

    /// An ending for each that the records supersede all the same. That happens when the store has
    /// kept its successor as an earlier import had it, without the link.
    pub fn missing_endings(&self, in_force: &[EntryView]) -> Vec<Record> {
        let links = self.records.iter().flat_map(|record| record.entry.linked(Rel::Supersedes));
        let superseded: HashSet<_> = links.collect();
        let missed = written(in_force).filter(|entry| superseded.contains(&entry.id));
        missed.map(|entry| Record::new(ending(entry.id, entry.time, Rel::Supersedes, ""))).collect()
    }
}

fn written(entries: &[EntryView]) -> impl Iterator<Item = &EntryView> {
    entries.iter().filter(|entry| entry.client == AUTHOR)
}
