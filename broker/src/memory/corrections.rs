//! Amendments, read over the entry that they correct.
//!
//! An amendment names the fields that it changes, so edits to different fields never collide. Of
//! two edits to one field the later wins. A writer dates its amendment after those that it has
//! seen, so a wrong clock cannot make a correction lose to what it corrects.
//!
//! An import amends an entry to follow its file. It never overrides a field or a link that somebody
//! has corrected, whichever came first.
//!
//! The answer to a provocation is read over it in the same way, so that the thought is the idea.

use std::sync::Arc;

use protocol::EntryId;

use super::entry::{Entry, Field, Kind, Rel};

/// How an entry came to read as it does.
#[derive(Clone)]
pub struct History {
    pub original: Arc<Entry>,
    /// Oldest first.
    pub amendments: Vec<Arc<Entry>>,
    /// The forgettings that no amendment has undone.
    pub forgettings: Vec<EntryId>,
    /// For a provocation, the resolution that holds the idea.
    pub answer: Option<Arc<Entry>>,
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
        Self { original, amendments, forgettings, answer: None }
    }

    /// The entry as it reads now.
    pub fn current(&self) -> Entry {
        self.read_over(self.steps().into_iter())
    }

    /// The entry as it would read if nobody had corrected what imports brought.
    pub fn as_imported(&self) -> Entry {
        self.read_over(self.steps().into_iter().filter(|step| step.is_by_import()))
    }

    fn read_over<'a>(&self, amendments: impl Iterator<Item = &'a Entry>) -> Entry {
        let mut reading = Reading::of(&self.original);
        amendments.for_each(|amendment| reading.apply(amendment));
        reading.entry
    }

    /// Each amendment that changed the wording, with the entry as it read just before. Oldest first.
    pub fn earlier_wordings(&self) -> Vec<(&Entry, Entry)> {
        let mut reading = Reading::of(&self.original);
        let mut wordings = Vec::new();
        for amendment in self.steps() {
            let mut fields = amendment.changes.iter();
            if fields.any(|&field| field.is_wording() && reading.may_change(amendment, field)) {
                wordings.push((amendment, reading.entry.clone()));
            }
            reading.apply(amendment);
        }
        wordings
    }

    pub fn is_reworded(&self) -> bool {
        self.amendments.iter().any(|amendment| rewords(amendment))
    }

    /// The amendments and the answer, oldest first.
    pub fn steps(&self) -> Vec<&Entry> {
        let mut steps: Vec<&Entry> =
            self.amendments.iter().chain(&self.answer).map(Arc::as_ref).collect();
        steps.sort_by_key(|step| step.order());
        steps
    }
}

pub fn rewords(amendment: &Entry) -> bool {
    amendment.changes.iter().any(|field| field.is_wording())
}

/// An entry while its amendments are applied.
struct Reading {
    entry: Entry,
    corrected_fields: Vec<Field>,
    /// The targets of the links that corrections have added or dropped.
    corrected_links: Vec<EntryId>,
}

impl Reading {
    fn of(original: &Entry) -> Self {
        Self { entry: original.clone(), corrected_fields: Vec::new(), corrected_links: Vec::new() }
    }

    fn may_change(&self, amendment: &Entry, field: Field) -> bool {
        !amendment.is_by_import() || !self.corrected_fields.contains(&field)
    }

    fn apply(&mut self, amendment: &Entry) {
        if amendment.kind == Kind::Resolution {
            return Field::Text.copy(amendment, &mut self.entry);
        }
        let is_correction = !amendment.is_by_import();
        for &field in &amendment.changes {
            // A purged entry keeps its links, and must get no text back.
            if !self.entry.purged && self.may_change(amendment, field) {
                field.copy(amendment, &mut self.entry);
            }
        }
        let may_relink = |old: &EntryId| is_correction || !self.corrected_links.contains(old);
        for old in amendment.linked(Rel::DropsSupersedes).filter(may_relink) {
            self.entry.links.retain(|&link| link != Rel::Supersedes.to(old));
        }
        for old in amendment.linked(Rel::AddsSupersedes).filter(may_relink) {
            if !self.entry.links.contains(&Rel::Supersedes.to(old)) {
                self.entry.links.push(Rel::Supersedes.to(old));
            }
        }
        if is_correction {
            self.corrected_fields.extend(&amendment.changes);
            self.corrected_links.extend(amendment.linked(Rel::DropsSupersedes));
            self.corrected_links.extend(amendment.linked(Rel::AddsSupersedes));
        }
    }
}

impl Field {
    /// The others change where an entry turns up, and not what it says.
    pub fn is_wording(self) -> bool {
        matches!(self, Self::Text | Self::Detail | Self::Alternatives | Self::Files | Self::Topic)
    }

    pub fn copy(self, from: &Entry, to: &mut Entry) {
        match self {
            Self::Text => to.text.clone_from(&from.text),
            Self::Detail => to.detail.clone_from(&from.detail),
            Self::Alternatives => to.alternatives.clone_from(&from.alternatives),
            Self::Files => to.files.clone_from(&from.files),
            Self::Topic => to.topic.clone_from(&from.topic),
            Self::Cues => to.cues.clone_from(&from.cues),
            Self::Pin => to.pin = from.pin,
            Self::Source => to.source.clone_from(&from.source),
            Self::Private => to.private = from.private,
            Self::Time => {
                to.time = from.source.as_ref().and_then(|source| source.date).unwrap_or(to.time)
            }
            Self::Unknown => {}
        }
    }

    pub fn differs(self, one: &Entry, other: &Entry) -> bool {
        let mut changed = one.clone();
        self.copy(other, &mut changed);
        changed != *one
    }
}
