//! Coerces one argument to the type that its field asks for.

use protocol::{
    text,
    wire::{MAX_ENTRY_TEXT, MAX_LIST_ITEMS},
};
use serde::de::{self, IntoDeserializer, Visitor};
use serde_json::Value;

use super::error::Problem;
use crate::lenient_json;

/// How much of a value is looked at as a word or a number, or quoted in a refusal.
const EXCERPT_BYTES: usize = 60;
/// The name by which serde announces the type `Ids`.
const IDS: &str = "Ids";
const ID_SEPARATORS: &[char] = &[',', ' ', '\n'];

pub struct Argument<'a> {
    value: &'a Value,
    /// Whether the field turned out to be text.
    pub is_text: bool,
    /// Whether the field is an `Option`, which can tell an empty list from an absent one.
    is_option: bool,
    /// What divides a lone text into the items of a list.
    separators: &'static [char],
}

pub fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

/// A lone id often comes wrapped in a list.
pub fn unwrapped(value: &Value) -> &Value {
    match value.as_array().map(Vec::as_slice) {
        Some([only @ Value::String(_)]) => only,
        _ => value,
    }
}

impl<'a> Argument<'a> {
    pub fn new(value: &'a Value) -> Self {
        Self { value, is_text: false, is_option: false, separators: &[] }
    }

    /// The value as a refusal quotes it.
    pub fn excerpt(&self) -> String {
        text::one_line(&self.word().unwrap_or_else(|| self.value.to_string()), EXCERPT_BYTES)
    }

    fn word(&self) -> Option<String> {
        scalar_text(self.value).map(|text| text::clip(text.trim(), EXCERPT_BYTES).into_owned())
    }

    fn list(&self) -> Result<Vec<String>, Problem> {
        let items = match self.value {
            Value::Array(items) => items.clone(),
            Value::String(text) => match lenient_json::parse(text.as_bytes()) {
                Ok(Value::Array(items)) => items,
                _ => text.split(self.separators).map(Value::from).collect(),
            },
            other => vec![other.clone()],
        };
        let mut texts = Vec::new();
        for item in items.iter().filter(|item| !is_blank(item)) {
            texts.push(within_limit(scalar_text(item).ok_or(Problem::NestedList)?)?);
            if texts.len() > MAX_LIST_ITEMS {
                return Err(Problem::TooManyItems);
            }
        }
        Ok(texts)
    }
}

impl<'de> de::Deserializer<'de> for &mut Argument<'_> {
    type Error = Problem;

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        let value = unwrapped(self.value);
        if is_blank(value) {
            return Err(Problem::Blank);
        }
        self.is_text = true;
        visitor.visit_string(within_limit(scalar_text(value).ok_or_else(|| expected("text"))?)?)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.word().map(|word| word.to_lowercase()).as_deref() {
            Some("true" | "yes" | "1") => visitor.visit_bool(true),
            Some("false" | "no" | "0") => visitor.visit_bool(false),
            _ => Err(expected("true or false")),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.word().and_then(|word| word.parse::<f64>().ok()) {
            Some(number) if number.is_finite() => visitor.visit_f64(number),
            _ => Err(expected("a number")),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        let texts = self.list()?;
        if texts.is_empty() && !self.is_option {
            return Err(Problem::Blank);
        }
        visitor.visit_seq(texts.into_deserializer())
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        words: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Problem> {
        let given = self.word().unwrap_or_default().replace([' ', '-'], "_");
        match words.iter().find(|word| word.eq_ignore_ascii_case(&given)) {
            Some(&word) => visitor.visit_enum(word.into_deserializer()),
            None => Err(Problem::Expected(format!("one of {}", words.join(", ")))),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.is_option = true;
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Problem> {
        if name == IDS {
            self.separators = ID_SEPARATORS;
        }
        visitor.visit_newtype_struct(self)
    }

    /// Any other type is offered text, and says what it expects if that does not suit it.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.deserialize_string(visitor)
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 u64 f32 char str bytes byte_buf unit unit_struct tuple
        tuple_struct map struct identifier ignored_any
    }
}

fn expected(what: &str) -> Problem {
    Problem::Expected(what.to_owned())
}

fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn within_limit(text: String) -> Result<String, Problem> {
    if text.len() > MAX_ENTRY_TEXT {
        return Err(Problem::TooLong { bytes: text.len() });
    }
    Ok(text)
}
