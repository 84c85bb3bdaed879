//! What to do with a record whose id is stored already. Entries never change, so other content
//! under a known id is a tombstone, a transcript, an edit or damage.

use protocol::EntryId;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::memory::{
    entry::{DECISION_RECORD_AUTHOR, Kind},
    record::Record,
    redaction,
};

/// Redaction leaves `[REDACTED kind of secret]` in a secret's place.
const REDACTION_START: &str = "[REDACTED ";

/// Where records come from, which decides whether they may replace stored ones.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// Written here. A known id is a retry.
    Local,
    /// An import, a file that does not match its hash, or a damaged store.
    Unverified,
    /// A file that matches its hash. [`Record::beats`] decides, so that all machines agree.
    Verified,
    /// A verified copy of an entry that was stored from an unverified one.
    Correction,
}

/// Two contents under one id, which the user should hear about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Difference {
    Content,
    /// They differ only where one of them is redacted, as when two releases import one source.
    Redaction,
}

#[derive(Clone, Copy, Debug)]
pub struct Conflict {
    pub id: EntryId,
    pub difference: Difference,
}

pub struct Verdict {
    pub replaces: bool,
    pub difference: Option<Difference>,
}

pub fn resolve(new: &Record, stored: &Record, source: Source) -> Verdict {
    if source == Source::Local || new.bytes == stored.bytes {
        return Verdict { replaces: false, difference: None };
    }
    let (new_rank, stored_rank) = (rank(new), rank(stored));
    if new_rank != stored_rank {
        return Verdict { replaces: new_rank < stored_rank, difference: None };
    }
    let difference = difference(new, stored);
    let replaces = match source {
        Source::Local | Source::Unverified => difference.is_none() && is_fuller(new, stored),
        Source::Verified => new.beats(stored),
        Source::Correction => true,
    };
    Verdict { replaces, difference }
}

/// Of two honest copies, whether `new` loses no link and is the one that sync would keep.
fn is_fuller(new: &Record, stored: &Record) -> bool {
    let keeps_links = stored.entry.links.iter().all(|link| new.entry.links.contains(link));
    keeps_links && new.entry != stored.entry && new.beats(stored)
}

/// The lowest rank always wins: a tombstone, then an original, then the transcripts of it.
fn rank(record: &Record) -> (bool, u8) {
    (!record.entry.purged, record.entry.transcript)
}

fn difference(one: &Record, other: &Record) -> Option<Difference> {
    let (one, other) = (comparable(one), comparable(other));
    if one == other {
        None
    } else if is_same_but_for_redaction(&one, &other) {
        Some(Difference::Redaction)
    } else {
        Some(Difference::Content)
    }
}

/// The record's fields, without those in which honest copies differ.
fn comparable(record: &Record) -> Value {
    let varying: &[&str] =
        if matches!(record.entry.kind, Kind::Project | Kind::Merge | Kind::Adoption) {
            // Each machine that meets a project writes its bookkeeping, under the same derived id.
            &["time", "author"]
        } else if record.entry.transcript > 0 {
            // An export names only the links that existed when it was made.
            &["links", "topic"]
        } else if record.entry.author.client == DECISION_RECORD_AUTHOR {
            // A record gains a link when another file comes to say that it was superseded by this one.
            &["links"]
        } else {
            &[]
        };
    let mut fields: Value = serde_json::from_slice(&record.bytes).unwrap_or_default();
    if let Some(fields) = fields.as_object_mut() {
        fields.retain(|name, _| !varying.contains(&name.as_str()));
    }
    fields
}

fn is_same_but_for_redaction(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::String(one), Value::String(other)) => {
            let fit = |one: &str, other: &str| {
                one == other || may_be_redacted_from(one, other) || may_be_redacted_from(other, one)
            };
            // Each may hide a part that the other shows. Today's rules level that.
            fit(one, other) || fit(&redaction::redacted(one), &redaction::redacted(other))
        }
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len()
                && one.iter().zip(other).all(|(one, other)| is_same_but_for_redaction(one, other))
        }
        (Value::Object(one), Value::Object(other)) => {
            one.len() == other.len()
                && one.iter().all(|(name, value)| {
                    other.get(name).is_some_and(|other| is_same_but_for_redaction(value, other))
                })
        }
        _ => one == other,
    }
}

/// Whether `text` fits `redacted` when each of its redaction marks may stand for anything.
fn may_be_redacted_from(redacted: &str, text: &str) -> bool {
    let mut pieces = redacted.split(REDACTION_START);
    let first = pieces.next().unwrap_or_default();
    let mut after_marks: Vec<&str> =
        pieces.map(|piece| piece.split_once(']').map_or(piece, |(_, rest)| rest)).collect();
    let Some(last) = after_marks.pop() else { return false };
    let middle = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle
        .and_then(|middle| {
            after_marks.iter().try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1))
        })
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redaction_mark_stands_for_any_text_and_the_rest_must_match() {
        for (redacted, text, expected) in [
            ("key [REDACTED token] for 90 days", "key abc for 90 days", true),
            ("key [REDACTED token] for 90 days", "key [REDACTED key] for 90 days", true),
            ("[REDACTED a] and [REDACTED b].", "x and y.", true),
            ("key [REDACTED token] for 90 days", "key abc for 10 days", false),
            ("[REDACTED a] and [REDACTED b].", "x or y.", false),
            ("90 days", "90 days or so", false),
        ] {
            assert_eq!(may_be_redacted_from(redacted, text), expected, "{redacted} / {text}");
        }
    }
}
