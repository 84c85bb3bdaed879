//! Fitting JSON into a number of bytes.

use std::{borrow::Cow, io};

use protocol::{text, wire::Page};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;
use serde_json::Value;

/// The most that one result may take.
pub const RESULT_BYTES: usize = 10_000;
/// Ids and times are shorter, so they are never cut.
const SHORTEST_TEXT: usize = 36;
/// Where the shortening of lists starts. No write gives a longer one.
const LONGEST_LIST: usize = 100;
/// Room for one more key, `omitted` and `nextCursor`.
const PAGING_BYTES: usize = 80;
/// Room for the key of a lone text.
const TEXT_FIELD_BYTES: usize = 12;

/// A JSON object that has been cut to fit. It is untyped, because cutting treats all fields alike.
#[derive(Default, Serialize)]
pub struct Fitted(pub(super) Value);

/// What a list left out, and how to get it.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Paging {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub omitted: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// The bytes that `value` takes as compact JSON.
pub fn size(value: &impl Serialize) -> usize {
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

pub fn to_json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("results have only text keys")
}

/// What a result that holds `so_far` can take in one more field.
pub fn room(so_far: &impl Serialize) -> usize {
    RESULT_BYTES.saturating_sub(size(so_far) + PAGING_BYTES)
}

/// `record` within `limit`, marked `truncated` if it had to be cut. The longest texts lose first,
/// and lists lose items only when no text is long.
pub fn fit(record: &impl Serialize, limit: usize) -> Fitted {
    let mut record = to_json(record);
    let (mut text_bytes, mut items, mut dropped) = (limit, LONGEST_LIST, 0);
    while size(&record) > limit && items > 0 {
        if text_bytes > SHORTEST_TEXT {
            text_bytes = (text_bytes * 7 / 8).max(SHORTEST_TEXT);
        } else {
            items = items * 3 / 4;
        }
        dropped += cut(&mut record, text_bytes, items);
        record["truncated"] = true.into();
        if dropped > 0 {
            record["omittedItems"] = dropped.into();
        }
    }
    Fitted(record)
}

/// Cuts `text` until it fits in `limit` as a field of a result. Returns whether it had to.
pub fn fit_text(text: &mut String, limit: usize) -> bool {
    let length = text.len();
    let mut text_bytes = limit;
    while size(text) + TEXT_FIELD_BYTES > limit && text_bytes > SHORTEST_TEXT {
        text_bytes = (text_bytes * 7 / 8).max(SHORTEST_TEXT);
        *text = text::clip(text, text_bytes).into_owned();
    }
    text.len() < length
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
        Value::Object(fields) => {
            fields.values_mut().map(|field| cut(field, text_bytes, items)).sum()
        }
        _ => 0,
    }
}

/// As many `items` as fit in `room`, one for each of the page's hits, and how to get the rest.
pub fn fill_page<T: Serialize>(
    mut room: usize,
    page: &Page,
    items: impl Iterator<Item = T>,
) -> (Vec<T>, Paging) {
    let mut shown = Vec::new();
    for item in items {
        let Some(left) = room.checked_sub(size(&item) + 1) else { break };
        room = left;
        shown.push(item);
    }
    let omitted = (page.total as usize).saturating_sub(shown.len());
    if omitted == 0 {
        return (shown, Paging::default());
    }
    let next_cursor = page.hits[..shown.len()].last().map(|last| last.cursor.clone());
    (shown, Paging { omitted: Some(omitted), next_cursor })
}

impl JsonSchema for Fitted {
    fn schema_name() -> Cow<'static, str> {
        "Fitted".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object"})
    }
}

/// `start`, then ever smaller by `shrink`, for as long as that is over `floor`.
pub fn shrinking_limits(
    start: usize,
    floor: usize,
    shrink: fn(usize) -> usize,
) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(start), move |&limit| {
        let next = shrink(limit);
        (next > floor).then_some(next)
    })
}
