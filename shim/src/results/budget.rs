//! Fitting JSON into a number of bytes.

use std::io;

use protocol::{text, wire::Page};
use serde_json::{Value, json};

use super::RESULT_BYTES;

/// Ids and times are shorter, so they are never cut.
const SHORTEST_TEXT: usize = 36;
/// Room for `omitted` and `nextCursor`.
const PAGING_BYTES: usize = 80;

pub fn size(value: &Value) -> usize {
    struct Counter(usize);

    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut counter = Counter(0);
    let _ = serde_json::to_writer(&mut counter, value);
    counter.0
}

/// What a result can still take, beside a key.
pub fn room(result: &Value) -> usize {
    RESULT_BYTES.saturating_sub(size(result) + PAGING_BYTES)
}

/// A record within `limit`, marked `truncated` if it had to be cut. The longest texts lose first,
/// and lists lose items only when no text is long.
pub fn shrunk(mut record: Value, limit: usize) -> Value {
    let (mut text_bytes, mut items, mut dropped) = (limit, 100, 0);
    while size(&record) > limit && items > 0 {
        match text_bytes > SHORTEST_TEXT {
            true => text_bytes = (text_bytes * 7 / 8).max(SHORTEST_TEXT),
            false => items = items * 3 / 4,
        }
        dropped += cut(&mut record, text_bytes, items);
        record["truncated"] = json!(true);
        if dropped > 0 {
            record["omittedItems"] = json!(dropped);
        }
    }
    record
}

/// Returns how many list items it dropped.
fn cut(value: &mut Value, text_bytes: usize, items: usize) -> usize {
    match value {
        Value::String(text) if text.len() > text_bytes => {
            *text = text::clip(text, text_bytes).into_owned();
            0
        }
        Value::Array(list) => {
            let dropped = list.drain(items.min(list.len())..).count();
            dropped + list.iter_mut().map(|item| cut(item, text_bytes, items)).sum::<usize>()
        }
        Value::Object(fields) => fields.values_mut().map(|it| cut(it, text_bytes, items)).sum(),
        _ => 0,
    }
}

/// Puts as many of the page's `items` under `key` as fit, and says how to get the rest.
pub fn fill_page(result: &mut Value, key: &str, page: &Page, items: impl Iterator<Item = Value>) {
    let mut room = room(result);
    let fits = |item: &Value| room.checked_sub(size(item) + 1).map(|left| room = left).is_some();
    let items: Vec<Value> = items.take_while(fits).collect();
    let (shown, omitted) = (items.len(), (page.total as usize).saturating_sub(items.len()));
    result[key] = Value::Array(items);
    if omitted > 0 {
        result["omitted"] = json!(omitted);
        if let Some(last) = page.hits[..shown].last() {
            result["nextCursor"] = json!(last.cursor);
        }
    }
}
