//! Release 1's reader of decision records, misreadings included. The ids that it stored follow from
//! what it read, so what it reads must never change.

pub(super) mod lifecycle;
pub(super) mod page;
pub(super) mod written;

use protocol::EntryId;

use super::AUTHOR;
use crate::import::collector::derive_id;

/// The ids under which release 1 stored a file.
#[derive(Clone, Copy)]
pub struct Ids {
    pub decision: EntryId,
    /// The question that stood for it while it was proposed.
    pub proposal: EntryId,
}

/// `None` when release 1 saw no record in the text. It never saw more than one.
pub fn ids(text: &str, stem: &str) -> Option<Ids> {
    let record = written::read(&page::Page::parse(text), stem)?;
    let number = record.number.map(|number| number.to_string()).unwrap_or_default();
    Some(Ids {
        decision: derive_id(&[AUTHOR, &record.text, &record.detail]),
        proposal: derive_id(&[AUTHOR, "proposal", &number, &record.title]),
    })
}
