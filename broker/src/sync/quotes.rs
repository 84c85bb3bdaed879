//! Finds the entries that repeat what a purged one said, and the questions that it raised.

use foldhash::HashSet;
use protocol::EntryId;

use super::needles::Needles;
use crate::memory::{
    catalog::Row,
    entry::{Entry, Rel, Role},
};

/// Anything shorter turns up by chance.
const SHORTEST_SENTENCE: usize = 24;
const SHORTEST_TOKEN: usize = 10;

/// Hidden entries count too, since their text is still stored.
pub fn find(purged: &[Entry], rows: &[Row]) -> Vec<EntryId> {
    let whole = purged.iter().map(|entry| entry.text.trim());
    let pieces = whole.chain(purged.iter().flat_map(prose).flat_map(telling_pieces));
    let pieces = Needles::new(pieces);
    let raised: Vec<_> = purged.iter().flat_map(|entry| entry.linked(Rel::Raises)).collect();
    let quotes = |entry: &Entry| {
        prose(entry)
            .chain(entry.texts_in(&[Role::Topic, Role::Cue]))
            .any(|text| pieces.are_in(text))
    };
    // An amendment cannot be purged by itself, so the entry that it corrects is named.
    let named = |entry: &Entry| {
        if entry.is_shown() { Some(entry.id) } else { entry.linked(Rel::Amends).next() }
    };
    let entries = rows.iter().map(Row::glance_stored);
    let quoting = entries.filter(|entry| quotes(entry) || raised.contains(&entry.id));
    let mut listed = HashSet::default();
    quoting.filter_map(|entry| named(&entry)).filter(|&id| listed.insert(id)).collect()
}

fn prose(entry: &Entry) -> impl Iterator<Item = &str> {
    entry.texts_in(&[Role::Statement, Role::Background])
}

/// Its sentences, and its words that look like keys or passwords.
fn telling_pieces(text: &str) -> impl Iterator<Item = &str> {
    let sentences = text.split(['\n', '。']).flat_map(|line| line.split(". "));
    let sentences = sentences.map(bare).filter(|sentence| sentence.len() >= SHORTEST_SENTENCE);
    let words = text.split(|c: char| !c.is_ascii_graphic() || "=\"'`".contains(c)).map(bare);
    sentences.chain(words.filter(|word| {
        word.len() >= SHORTEST_TOKEN
            && word.contains(|c: char| c.is_ascii_digit())
            && word.contains(|c: char| c.is_ascii_alphabetic())
    }))
}

fn bare(piece: &str) -> &str {
    piece.trim_matches(|c: char| !c.is_alphanumeric())
}
