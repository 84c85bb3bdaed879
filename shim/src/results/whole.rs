//! Whole entries, page by page. An entry that outgrows a page goes on in the next: joining each
//! field's parts gives the whole.

use protocol::text::floor_boundary;
use serde_json::{Value, json};

use super::budget::{room, size};
use crate::link::Refusal;

/// Even with every character escaped, a piece fits a page.
const PIECE_BYTES: usize = 400;

/// A field's value, one item of its list, or part of either's text.
struct Piece<'a> {
    key: &'a str,
    /// Its place in the field's list, if that is one.
    item: Option<usize>,
    value: Value,
}

/// Adds `entries` to `result`. The cursor is `entry.piece`: where the last page stopped.
pub fn fill(result: &mut Value, records: &[Value], cursor: Option<&str>) -> Result<(), Refusal> {
    let parse = |cursor: &str| {
        let (entry, piece) = cursor.split_once('.')?;
        Some((entry.parse().ok().filter(|&at: &usize| at < records.len())?, piece.parse().ok()?))
    };
    let (first, mut skipped) = cursor.map_or(Some((0, 0)), parse).ok_or(
        "`cursor` does not fit these `ids`. Pass `nextCursor` as it came, with the same ids.",
    )?;
    let (mut room, mut page) = (room(result), Vec::new());
    for (index, record) in records.iter().enumerate().skip(first) {
        let stopped_at = if skipped == 0 && size(record) < room {
            page.push(record.clone());
            None
        } else if page.is_empty() {
            let (part, stopped_at) = part(record, std::mem::take(&mut skipped), room);
            page.push(part);
            stopped_at
        } else {
            Some(0)
        };
        if let Some(piece) = stopped_at {
            result["omitted"] = json!(records.len() - index - usize::from(piece > 0));
            result["nextCursor"] = json!(format!("{index}.{piece}"));
            break;
        }
        room = room.saturating_sub(page.last().map_or(0, size) + 1);
    }
    result["entries"] = Value::Array(page);
    Ok(())
}

/// The pieces of `record` from `skipped` on that fit, and the number of the first that did not.
fn part(record: &Value, skipped: usize, room: usize) -> (Value, Option<usize>) {
    let mut part = json!({"id": record["id"], "kind": record["kind"]});
    if skipped > 0 {
        part["continued"] = json!(true);
    }
    let (mut used, mut last) = (size(&part) + 20, None);
    for (number, piece) in pieces(record).into_iter().enumerate().skip(skipped) {
        used += size(&piece.value) + piece.key.len() + 6;
        if used > room && number > skipped {
            part["truncated"] = json!(true);
            return (part, Some(number));
        }
        let goes_on = last.replace((piece.key, piece.item)) == Some((piece.key, piece.item));
        let mut field = &mut part[piece.key];
        if piece.item.is_some() {
            *field = Some(field.take()).filter(Value::is_array).unwrap_or(json!([]));
            let list = field.as_array_mut().expect("it was just made a list");
            list.extend((!goes_on).then_some(Value::Null));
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
                pieces.push(Piece { key, item, value: json!(start) });
            }
        }
    }
    pieces
}
