//! The part of an entry that shows why it matched.

use protocol::text::{CUT, floor_boundary, one_line};

use super::{
    segment::searchable,
    vocabulary::{Term, Vocabulary},
    words::{self, is_unspaced},
};
use crate::memory::entry::Entry;

pub const EXCERPT_BYTES: usize = 140;
/// When the match is further in, the entry's own start still gets this much.
const LEAD_BYTES: usize = 56;
const PASSAGE_BYTES: usize = EXCERPT_BYTES - LEAD_BYTES;
/// How far into a text a match is looked for.
const SEARCHED_BYTES: usize = 128 * 1024;

/// What a query looks for.
pub struct Query<'a> {
    vocabulary: &'a Vocabulary,
    terms: &'a [(Term, f32)],
    /// Every form of a word starts as the word does, which rules most others out at a glance.
    initials: Vec<u8>,
}

impl<'a> Query<'a> {
    pub fn new(vocabulary: &'a Vocabulary, query: &str, terms: &'a [(Term, f32)]) -> Self {
        let mut initials = Vec::new();
        words::split(query, |word, _| initials.extend(word.bytes().next()));
        Self { vocabulary, terms, initials }
    }

    fn is_in(&self, text: &str) -> bool {
        let may_match =
            |word: &str| word.bytes().next().is_some_and(|first| self.initials.contains(&first));
        if text.trim_end().bytes().all(|byte| byte.is_ascii_lowercase()) && !may_match(text) {
            return false;
        }
        let mut found = false;
        words::split(text, |word, _| {
            if !found && may_match(word) {
                let term = self.vocabulary.term(word);
                found = self.terms.iter().any(|&(wanted, _)| Some(wanted) == term);
            }
        });
        found
    }
}

pub fn excerpt(entry: &Entry, query: &Query) -> String {
    let matches = |text: &str| query.is_in(text);
    let start = one_line(&entry.text, EXCERPT_BYTES);
    if matches(&start) {
        return start;
    }
    let mut shown = searchable(entry).filter(|text| entry.cues.iter().all(|cue| cue != text));
    let Some(passage) = shown.find_map(|text| from_first_match(text, matches)) else {
        return start;
    };
    let lead = one_line(&entry.text, LEAD_BYTES);
    let lead = lead.strip_suffix(CUT).unwrap_or(&lead);
    format!("{lead} {CUT} {}", one_line(passage, PASSAGE_BYTES + LEAD_BYTES - lead.len()))
}

/// `text` from a little before its first piece that matches.
fn from_first_match(text: &str, matches: impl Fn(&str) -> bool) -> Option<&str> {
    let searched = &text[..floor_boundary(text, SEARCHED_BYTES)];
    let (mut starts, mut at) = ([0; 3], 0);
    for piece in searched.split_inclusive(|c: char| c.is_whitespace() || is_unspaced(c)) {
        starts = [starts[1], starts[2], at];
        // The next character completes a pair.
        let is_in_run = piece.ends_with(is_unspaced);
        let next = if is_in_run { searched[at + piece.len()..].chars().next() } else { None };
        if matches(piece)
            || next.is_some_and(|c| matches(&searched[at..at + piece.len() + c.len_utf8()]))
        {
            let near = starts.into_iter().find(|start| at - start < PASSAGE_BYTES / 3);
            return Some(&text[near.unwrap_or(at)..]);
        }
        at += piece.len();
    }
    None
}
