//! The amendments and forgettings that an import writes.

use protocol::{EntryId, Time};

use super::{
    found::{Sourced, is_same_place},
    stored::Known,
};
use crate::{
    import::collector::author,
    memory::{
        entry::{Entry, Field, IMPORT_AUTHOR, Kind, Link, Rel},
        record::Record,
    },
};

pub const WORDING: [Field; 4] = [Field::Text, Field::Detail, Field::Alternatives, Field::Topic];

/// Says where a new entry came from.
pub fn introduction(entry: &Entry, record: &Sourced) -> Entry {
    sealed(changes(entry, entry, record))
}

/// What makes `known` read as `wanted`, show again, and gain the `relinks`. `None` if it does.
pub fn update(
    known: &Known,
    wanted: &Entry,
    record: &Sourced,
    relinks: Vec<Link>,
) -> Option<Entry> {
    let mut amendment = changes(&known.imported, wanted, record);
    let is_recorded = known.source().is_some_and(|now| now.version == record.source.version)
        && known.versions().any(|(_, source)| is_same_place(source, &record.source));
    let is_news = amendment.changes != [Field::Source] || !relinks.is_empty();
    if known.current.purged || (is_recorded && !is_news && known.hidden_by.is_empty()) {
        return None;
    }
    amendment.links.extend(relinks);
    amendment.links.extend(known.hidden_by.iter().map(|&id| Rel::Undoes.to(id)));
    amendment.time = amendment.time.max(after_imports(known));
    Some(sealed(amendment))
}

/// Changes what `known` supersedes, and nothing else.
pub fn relinking(known: &Known, relinks: Vec<Link>) -> Entry {
    let mut amendment = blank(Kind::Amendment, Rel::Amends.to(known.id()), after_imports(known));
    amendment.links.extend(relinks);
    sealed(amendment)
}

pub fn forgetting(known: &Known) -> Entry {
    sealed(blank(Kind::Forgetting, Rel::Forgets.to(known.id()), after_imports(known)))
}

fn changes(from: &Entry, to: &Entry, record: &Sourced) -> Entry {
    let mut amendment = blank(Kind::Amendment, Rel::Amends.to(from.id), record.changed);
    if from.kind != Kind::Resolution {
        amendment.links.push(Rel::Reads.to(record.words));
    }
    for field in WORDING.into_iter().filter(|field| field.differs(from, to)) {
        field.copy(to, &mut amendment);
        amendment.changes.push(field);
    }
    let mut source = record.source.clone();
    let is_stated = record.entry.time.known().is_some();
    // Git's date only fills a gap, because a squashed branch would give another later.
    if from.time.known().is_some() && !is_stated {
        source.date = Some(from.time);
    } else if from.kind == Kind::Resolution {
        source.date = source.date.map(Time::next);
    }
    if source.date.is_some_and(|date| date != from.time) {
        amendment.changes.push(Field::Time);
    }
    if from.private != record.private {
        amendment.changes.push(Field::Private);
    }
    amendment.changes.push(Field::Source);
    Entry { source: Some(Box::new(source)), private: record.private, ..amendment }
}

fn after_imports(known: &Known) -> Time {
    let imports = known.amendments.iter().filter(|amendment| amendment.is_by_import());
    imports.map(|amendment| amendment.time).max().unwrap_or(known.imported.time).next()
}

fn blank(kind: Kind, link: Link, time: Time) -> Entry {
    Entry { author: author(IMPORT_AUTHOR), links: vec![link], ..Entry::new(link.to, kind, time) }
}

/// Its id follows from its bytes, so two machines write the same entry or two that do not clash.
fn sealed(entry: Entry) -> Entry {
    let Record { entry, bytes } = Record::new(entry);
    Entry { id: EntryId::derive(&[IMPORT_AUTHOR, &String::from_utf8_lossy(&bytes)]), ..entry }
}
