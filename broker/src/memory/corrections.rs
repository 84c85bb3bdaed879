//! Amendments, read over the entry that they correct.
//!
//! An amendment names the fields that it changes, so edits to different fields never collide. Of
//! two edits to one field the later wins. A writer dates its amendment after those that it has
//! seen, so a wrong clock cannot make a correction lose to what it corrects.

use std::sync::Arc;

use protocol::EntryId;

use super::entry::{Entry, Field, Rel};

/// How an entry came to read as it does.
pub struct History {
    pub original: Arc<Entry>,
    /// Oldest first.
    pub amendments: Vec<Arc<Entry>>,
    /// The forgettings that no amendment has undone.
    pub forgettings: Vec<EntryId>,
}

impl History {
    /// Restoring names the forgettings that it undoes, so one that it had not seen still holds.
    pub fn new(
        original: Arc<Entry>,
        mut amendments: Vec<Arc<Entry>>,
        mut forgettings: Vec<EntryId>,
    ) -> Self {
        amendments.sort_by_key(|amendment| amendment.order());
        let undone = amendments.iter().flat_map(|amendment| amendment.linked(Rel::Undoes));
        undone.for_each(|undone| forgettings.retain(|&id| id != undone));
        Self { original, amendments, forgettings }
    }

    /// The entry as it reads now.
    pub fn current(&self) -> Entry {
        let mut entry = Entry::clone(&self.original);
        self.amendments.iter().for_each(|amendment| apply(amendment, &mut entry));
        entry
    }

    /// Each amendment that changed the wording, with the entry as it read just before. Oldest first.
    pub fn earlier_wordings(&self) -> Vec<(&Entry, Entry)> {
        let mut entry = Entry::clone(&self.original);
        let mut wordings = Vec::new();
        for amendment in &self.amendments {
            if rewords(amendment) {
                wordings.push((&**amendment, entry.clone()));
            }
            apply(amendment, &mut entry);
        }
        wordings
    }

    pub fn is_reworded(&self) -> bool {
        self.amendments.iter().any(|amendment| rewords(amendment))
    }
}

/// Cues and pins change where an entry turns up, and not what it says.
pub fn rewords(amendment: &Entry) -> bool {
    amendment
        .changes
        .iter()
        .any(|field| !matches!(field, Field::Cues | Field::Pin | Field::Unknown))
}

fn apply(amendment: &Entry, entry: &mut Entry) {
    // A purged entry keeps its links, and must get no text back.
    if !entry.purged {
        amendment.changes.iter().for_each(|field| field.copy(amendment, entry));
    }
    for old in amendment.linked(Rel::DropsSupersedes) {
        entry.links.retain(|&link| link != Rel::Supersedes.to(old));
    }
    for link in amendment.linked(Rel::AddsSupersedes).map(|old| Rel::Supersedes.to(old)) {
        if !entry.links.contains(&link) {
            entry.links.push(link);
        }
    }
}

impl Field {
    pub fn copy(self, from: &Entry, to: &mut Entry) {
        match self {
            Self::Text => to.text.clone_from(&from.text),
            Self::Detail => to.detail.clone_from(&from.detail),
            Self::Alternatives => to.alternatives.clone_from(&from.alternatives),
            Self::Files => to.files.clone_from(&from.files),
            Self::Topic => to.topic.clone_from(&from.topic),
            Self::Cues => to.cues.clone_from(&from.cues),
            Self::Pin => to.pin = from.pin,
            Self::Unknown => {}
        }
    }

    pub fn differs(self, one: &Entry, other: &Entry) -> bool {
        let mut changed = one.clone();
        self.copy(other, &mut changed);
        changed != *one
    }
}
