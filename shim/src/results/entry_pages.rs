//! Whole entries, page by page. An entry that outgrows a page goes on in the next: joining each
//! field's parts gives the whole.

use protocol::{text::floor_boundary, wire::EntryView};
use serde_json::{Map, Value, json};

use super::{
    budget::{Fitted, Paging, size, to_json},
    record::WholeRecord,
};

/// Even with every character escaped, a piece fits a page.
const PIECE_BYTES: usize = 400;
/// Room for `truncated`, and for the names of the wordings that a page starts and ends in.
const MARK_BYTES: usize = 100;
/// The field that tells earlier wordings apart. One that is split has it on each page.
const WORDING_NAME: &str = "until";
/// The quotes, colon, comma and brackets around a piece.
const PUNCTUATION_BYTES: usize = 6;

#[derive(Debug, thiserror::Error)]
#[error("`cursor` does not fit these `ids`. Pass `nextCursor` as it came, with the same ids.")]
pub struct BadCursor;

/// A value that is not split further, or part of a text.
struct Piece<'a> {
    path: Vec<Step<'a>>,
    value: Value,
}

/// One step of the way from a record to a value in it.
#[derive(Clone, Copy, PartialEq)]
enum Step<'a> {
    Field(&'a str),
    Item(usize),
}

impl Step<'_> {
    /// The most that it adds to a page.
    fn bytes(&self) -> usize {
        match self {
            Self::Field(key) => key.len() + PUNCTUATION_BYTES,
            Self::Item(_) => 0,
        }
    }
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
    let (mut used, mut last_path) = (size(&part) + MARK_BYTES, Vec::new());
    for (number, piece) in pieces(record, &[]).into_iter().enumerate().skip(skipped) {
        used += size(&piece.value) + piece.path.iter().map(Step::bytes).sum::<usize>();
        if used > room && number > skipped {
            part["truncated"] = true.into();
            return (part, Some(number));
        }
        match (place(&mut part, record, &piece.path, &last_path), piece.value) {
            (Value::String(text), Value::String(more)) if piece.path == last_path => {
                text.push_str(&more);
            }
            (field, value) => *field = value,
        }
        last_path = piece.path;
    }
    (part, None)
}

/// Where `path` leads in `part`. A list gains an item unless the last piece went into the same one.
fn place<'a>(
    mut part: &'a mut Value,
    mut whole: &Value,
    path: &[Step],
    last_path: &[Step],
) -> &'a mut Value {
    for (depth, step) in path.iter().enumerate() {
        match *step {
            Step::Field(key) => (part, whole) = (&mut part[key], &whole[key]),
            Step::Item(index) => {
                whole = &whole[index];
                if !part.is_array() {
                    *part = Value::Array(Vec::new());
                }
                let list = part.as_array_mut().expect("it was just made a list");
                if !last_path.starts_with(&path[..=depth]) {
                    let name = whole.get(WORDING_NAME);
                    list.push(name.map_or(Value::Null, |name| json!({WORDING_NAME: name})));
                }
                part = list.last_mut().expect("the list has its item");
            }
        }
    }
    part
}

/// The pieces of `value`, which is at `path`. Short fields come first, so that the first page says
/// what the entry is.
fn pieces<'a>(value: &'a Value, path: &[Step<'a>]) -> Vec<Piece<'a>> {
    let inside = |step, value| pieces(value, &[path, &[step]].concat());
    let piece = |value| Piece { path: path.to_vec(), value };
    match value {
        Value::Object(fields) if path.is_empty() || fields.contains_key(WORDING_NAME) => {
            let mut fields = Vec::from_iter(fields);
            fields.sort_by_cached_key(|(_, value)| size(value) > PIECE_BYTES);
            fields.into_iter().flat_map(|(key, value)| inside(Step::Field(key), value)).collect()
        }
        Value::Array(items) if !items.is_empty() => {
            let items = items.iter().enumerate();
            items.flat_map(|(index, item)| inside(Step::Item(index), item)).collect()
        }
        Value::String(text) if !text.is_empty() => {
            let (mut rest, mut pieces) = (text.as_str(), Vec::new());
            while !rest.is_empty() {
                let start;
                (start, rest) = rest.split_at(floor_boundary(rest, PIECE_BYTES));
                pieces.push(piece(start.into()));
            }
            pieces
        }
        _ => vec![piece(value.clone())],
    }
}
