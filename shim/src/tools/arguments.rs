//! Arguments as models really send them. Each is coerced by its declared shape alone, so a text
//! that looks like JSON stays text.

use protocol::{
    Word, text,
    wire::{MAX_ENTRY_TEXT, MAX_LIST_ITEMS},
};
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use super::schema::{Param, Shape};
use crate::{link::Refusal, repair};

/// Those that were given, each in its declared shape.
pub struct Arguments(JsonObject);

impl Arguments {
    pub fn read(params: &[Param], mut given: JsonObject) -> Result<Self, Refusal> {
        let mut read = JsonObject::new();
        for param in params {
            let value = given.shift_remove(param.name).unwrap_or_default();
            let coerced =
                coerce(param.shape, value).map_err(|why| format!("`{}` {why}", param.name))?;
            read.extend(coerced.map(|value| (param.name.to_owned(), value)));
        }
        let absent = || params.iter().filter(|param| !read.contains_key(param.name));
        for (name, text) in read.iter().filter_map(|(name, value)| Some((name, value.as_str()?))) {
            if let Some(swallowed) = absent().find(|other| swallows(name, text, other.name)) {
                return Err(format!(
                    "`{name}` ends in tool-call markup that holds `{0}`, so `{0}` did not arrive \
                     as an argument. Nothing was stored. Send the call again with each apart.",
                    swallowed.name
                ));
            }
        }
        match absent().find(|param| param.is_required) {
            Some(missing) => Err(refuse_missing(missing.name, params, &given)),
            None => Ok(Self(read)),
        }
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        serde_json::from_value(self.0.swap_remove(name)?).ok()
    }

    /// Empty when it is absent.
    pub fn text(&mut self, name: &str) -> String {
        self.take(name).unwrap_or_default()
    }

    pub fn list(&mut self, name: &str) -> Vec<String> {
        self.0.swap_remove(name).and_then(|it| serde_json::from_value(it).ok()).unwrap_or_default()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.0.get(name)?.as_bool()
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.0.get(name)?.as_f64()
    }

    pub fn word<W: Word>(&self, name: &str) -> Option<W> {
        W::from_word(self.0.get(name)?.as_str()?)
    }

    /// No page has room for more than this many items, so no more are fetched.
    pub fn limit(&self) -> u32 {
        self.number("limit").map_or(10, |limit| limit.min(120.0) as u32)
    }
}

/// `None` for a value that stands for absence. An error goes on from the argument's name.
fn coerce(shape: Shape, value: Value) -> Result<Option<Value>, String> {
    if value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty()) {
        return Ok(None);
    }
    let scalar = scalar_text(&value).map(|text| text::clip(text.trim(), 60).into_owned());
    let wrong = |wanted: String| {
        let got = text::one_line(&scalar.clone().unwrap_or_else(|| value.to_string()), 60);
        format!("must be {wanted}, and was {got:?}.")
    };
    let number = || scalar.as_deref()?.parse::<f64>().ok().filter(|number| number.is_finite());
    let coerced = match shape {
        Shape::Text => match &value {
            Value::String(_) => within_limit(value)?,
            // A lone id often comes wrapped in a list.
            Value::Array(items) if items.len() == 1 && items[0].is_string() => {
                return coerce(shape, items[0].clone());
            }
            _ => json!(scalar.clone().ok_or_else(|| wrong("text".into()))?),
        },
        Shape::Texts | Shape::Ids => return list(shape, value),
        Shape::Flag => match scalar.as_deref().map(str::to_lowercase).as_deref() {
            Some("true" | "yes" | "1") => json!(true),
            Some("false" | "no" | "0") => json!(false),
            _ => return Err(wrong("true or false".into())),
        },
        Shape::Count => json!(
            number().filter(|&it| it >= 0.0).ok_or_else(|| wrong("a number, 0 or more".into()))?
        ),
        Shape::Between(least, most) => {
            let number = number().filter(|number| (least..=most).contains(number));
            json!(number.ok_or_else(|| wrong(format!("a number from {least} to {most}")))?)
        }
        Shape::OneOf(words) => {
            let given = scalar.as_deref().unwrap_or_default().replace([' ', '-'], "_");
            let word = words.iter().find(|word| word.eq_ignore_ascii_case(&given));
            json!(word.ok_or_else(|| wrong(format!("one of {}", words.join(", "))))?)
        }
    };
    Ok(Some(coerced))
}

fn list(shape: Shape, value: Value) -> Result<Option<Value>, String> {
    let items = match value {
        Value::Array(items) => items,
        Value::String(text) => match repair::parse(text.as_bytes()) {
            Ok(Value::Array(items)) => items,
            _ if shape == Shape::Ids => text.split([',', ' ', '\n']).map(Value::from).collect(),
            _ => vec![Value::String(text)],
        },
        other => vec![other],
    };
    let mut texts = Vec::new();
    for item in items.into_iter().filter(|item| !item.is_null()) {
        let text =
            scalar_text(&item).ok_or("must be a list of texts, and holds a list or an object.")?;
        texts.extend((!text.trim().is_empty()).then(|| within_limit(json!(text))).transpose()?);
        if texts.len() > MAX_LIST_ITEMS {
            return Err(format!(
                "holds too much: a list has at most {MAX_LIST_ITEMS} items. Send fewer."
            ));
        }
    }
    Ok((!texts.is_empty()).then_some(Value::Array(texts)))
}

fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn within_limit(text: Value) -> Result<Value, String> {
    match text.as_str().map_or(0, str::len) {
        0..=MAX_ENTRY_TEXT => Ok(text),
        bytes => Err(format!(
            "has {bytes} bytes, and an entry holds at most 64 KiB ({MAX_ENTRY_TEXT} bytes) of \
             text. Shorten it, or split it into several entries."
        )),
    }
}

/// Whether the text of the argument `own` runs on into the markup for the argument `other`.
/// Ordinary XML opens the tags that it closes, and closes those that it opens.
fn swallows(own: &str, text: &str, other: &str) -> bool {
    if !text.contains('<') {
        return false;
    }
    let openers = [format!("<parameter name=\"{other}\">"), format!("<{other}>")];
    let Some(at) = openers.iter().find_map(|opener| text.rfind(opener)) else { return false };
    let (before, after) = text.split_at(at);
    let closes_unopened = |tag: &str| {
        before.matches(&format!("</{tag}>")).count() > before.matches(&format!("<{tag}")).count()
    };
    let is_tail = after.starts_with(&openers[0])
        && (!after.contains("</parameter>")
            || (!before.contains('<') && after.trim_end().ends_with('>')));
    closes_unopened(own) || closes_unopened("parameter") || is_tail
}

fn refuse_missing(name: &str, params: &[Param], unknown: &JsonObject) -> Refusal {
    let mut refusal =
        format!("`{name}` is required, and was missing or blank. Nothing was stored.");
    if !unknown.is_empty() {
        let names: Vec<_> = unknown.keys().take(10).map(|name| text::one_line(name, 40)).collect();
        refusal += &format!(" Unknown arguments: {}.", names.join(", "));
    }
    let valid: Vec<_> = params.iter().map(|param| param.name).collect();
    format!("{refusal} Valid arguments: {}.", valid.join(", "))
}
