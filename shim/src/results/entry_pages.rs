//! Whole entries, page by page. An entry that outgrows a page goes on in the next: joining each
//! field's parts gives the whole.

use protocol::{text::floor_boundary, wire::EntryView};
use serde_json::{Map, Value};

use super::{
    budget::{Fitted, Paging, size, to_json},
    record::WholeRecord,
};

/// Even with every character escaped, a piece fits a page.
const PIECE_BYTES: usize = 400;
/// Room for `truncated`, which is added last.
const MARK_BYTES: usize = 20;
/// The quotes, colon, comma and brackets around a piece.
const PUNCTUATION_BYTES: usize = 6;

#[derive(Debug, thiserror::Error)]
#[error("`cursor` does not fit these `ids`. Pass `nextCursor` as it came, with the same ids.")]
pub struct BadCursor;

/// A field's value, one item of its list, or part of either's text.
struct Piece<'a> {
    key: &'a str,
    /// Its place in the field's list, if that is one.
    item: Option<usize>,
    value: Value,
}

/// The page that starts at `cursor`, which is `entry.piece`: where the last page stopped.
pub fn page(
    entries: &[EntryView],
    cursor: Option<&str>,
    mut room: usize,
) -> Result<(Vec<Fitted>, Paging), BadCursor> {
    let (first, mut skipped) = match cursor {
        Some(cursor) => parse_cursor(cursor, entries.len()).ok_or(BadCursor)?,
        None => (0, 0),
    };
    let mut page = Vec::new();
    for (index, entry) in entries.iter().enumerate().skip(first) {
        let record = to_json(&WholeRecord::new(entry));
        let stopped_at = if skipped == 0 && size(&record) < room {
            page.push(Fitted(record));
            None
        } else if page.is_empty() {
            let (part, stopped_at) = part(&record, std::mem::take(&mut skipped), room);
            page.push(Fitted(part));
            stopped_at
        } else {
            Some(0)
        };
        if let Some(piece) = stopped_at {
            let omitted = Some(entries.len() - index - usize::from(piece > 0));
            return Ok((page, Paging { omitted, next_cursor: Some(format!("{index}.{piece}")) }));
        }
        room = room.saturating_sub(page.last().map_or(0, size) + 1);
    }
    Ok((page, Paging::default()))
}

fn parse_cursor(cursor: &str, entries: usize) -> Option<(usize, usize)> {
    let (entry, piece) = cursor.split_once('.')?;
    let (entry, piece) = (entry.parse().ok()?, piece.parse().ok()?);
    (entry < entries).then_some((entry, piece))
}

/// The pieces of `record` from `skipped` on that fit, and the number of the first that did not.
fn part(record: &Value, skipped: usize, room: usize) -> (Value, Option<usize>) {
    let mut part = Value::Object(Map::new());
    for key in ["id", "kind"] {
        part[key] = record[key].clone();
    }
    if skipped > 0 {
        part["continued"] = true.into();
    }
    let (mut used, mut last) = (size(&part) + MARK_BYTES, None);
    for (number, piece) in pieces(record).into_iter().enumerate().skip(skipped) {
        used += size(&piece.value) + piece.key.len() + PUNCTUATION_BYTES;
        if used > room && number > skipped {
            part["truncated"] = true.into();
            return (part, Some(number));
        }
        let goes_on = last.replace((piece.key, piece.item)) == Some((piece.key, piece.item));
        let mut field = &mut part[piece.key];
        if piece.item.is_some() {
            if !field.is_array() {
                *field = Value::Array(Vec::new());
            }
            let list = field.as_array_mut().expect("it was just made a list");
            if !goes_on {
                list.push(Value::Null);
            }
            field = list.last_mut().expect("the list has its item");
        }
        match (field, piece.value) {
            (Value::String(text), Value::String(more)) if goes_on => text.push_str(&more),
            (field, value) => *field = value,
        }
    }
    (part, None)
}

/// Short fields come first, so that the first page says what the entry is.
fn pieces(record: &Value) -> Vec<Piece<'_>> {
    let mut fields: Vec<_> = record.as_object().into_iter().flatten().collect();
    fields.sort_by_cached_key(|(_, value)| size(value) > PIECE_BYTES);
    let mut pieces = Vec::new();
    for (key, value) in fields {
        let items: Vec<_> = match value.as_array().filter(|list| !list.is_empty()) {
            Some(list) => (0..).map(Some).zip(list).collect(),
            None => vec![(None, value)],
        };
        for (item, value) in items {
            let Some(mut text) = value.as_str().filter(|text| !text.is_empty()) else {
                pieces.push(Piece { key, item, value: value.clone() });
                continue;
            };
            while !text.is_empty() {
                let start;
                (start, text) = text.split_at(floor_boundary(text, PIECE_BYTES));
                pieces.push(Piece { key, item, value: start.into() });
            }
        }
    }
    pieces
}
