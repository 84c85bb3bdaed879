//! What tools return: one JSON object within a byte budget, honest about what it leaves out.

pub mod briefing;
pub mod budget;
pub mod records;
pub mod whole;

use protocol::text;
use serde_json::{Value, json};

use crate::link::Aside;

pub const RESULT_BYTES: usize = 10_000;
const MOST_NOTES: usize = 3;

/// The fields that every result has.
pub fn envelope(message: &str, aside: &Aside) -> Value {
    let mut result = json!({"success": true, "message": message, "project": aside.project});
    if let Some(news) = &aside.news {
        let headline = |entry: &protocol::wire::Mention| json!({"id": entry.id.short(), "kind": entry.kind, "source": entry.client, "headline": entry.headline});
        result["news"] = json!({"count": news.count, "headlines": news.latest.iter().map(headline).collect::<Value>()});
    }
    if !aside.notes.is_empty() {
        result["notes"] =
            aside.notes.iter().take(MOST_NOTES).map(|it| text::one_line(it, 300)).collect();
    }
    result
}

/// Adds the fields of `more` to `object`.
pub fn extend(object: &mut Value, more: Value) {
    if let (Value::Object(object), Value::Object(more)) = (object, more) {
        object.extend(more);
    }
}
