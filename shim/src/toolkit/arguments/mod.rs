//! Reads a tool's struct from arguments as models really send them.
//!
//! This is a serde deserializer. Serde tells it the struct's field names and each field's type, so
//! a value is coerced by its declared type alone, and a text that looks like JSON stays text.

mod coerce;
mod error;
mod ignored;
mod markup;
mod types;

use protocol::text;
use rmcp::model::JsonObject;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, MapAccess, Visitor};

use coerce::Argument;
pub use error::ArgumentError;
use error::{Problem, StructError};
pub use ignored::Ignored;
pub use types::{Between, Choice, End, Ids, Limit, Start};

const MOST_UNKNOWN_NAMED: usize = 10;
const NAME_BYTES: usize = 40;

pub fn read<T: DeserializeOwned>(given: JsonObject) -> Result<(T, Ignored), ArgumentError> {
    let mut reader = Reader { given, fields: &[], next: 0, texts: Vec::new() };
    loop {
        return match T::deserialize(&mut reader) {
            Ok(arguments) => Ok((arguments, reader.ignored())),
            // Only its type shows that a value such as `[]` stands for absence. Serde cannot take a
            // field back, so the reading starts again without it.
            Err(StructError::Refused(ArgumentError::Invalid { name, problem: Problem::Blank })) => {
                reader.given.shift_remove(name);
                continue;
            }
            Err(StructError::Refused(error)) => Err(error),
            Err(StructError::Missing(name)) => Err(reader.missing(name)),
            Err(StructError::Unsupported(cause)) => Err(ArgumentError::Unsupported(cause)),
        };
    }
}

struct Reader {
    given: JsonObject,
    /// The struct's field names, in their order.
    fields: &'static [&'static str],
    /// The index of the next field to read.
    next: usize,
    /// The fields that were read as text.
    texts: Vec<&'static str>,
}

impl Reader {
    fn has(&self, name: &str) -> bool {
        self.given.get(name).is_some_and(|value| !coerce::is_blank(value))
    }

    fn ignored(&self) -> Ignored {
        let unknown = self.given.keys().filter(|name| !self.fields.contains(&name.as_str()));
        let names = unknown.take(MOST_UNKNOWN_NAMED).map(|name| text::one_line(name, NAME_BYTES));
        Ignored { names: names.collect(), valid: self.fields }
    }

    fn missing(&self, name: &'static str) -> ArgumentError {
        ArgumentError::Missing { name, unknown: self.ignored().names, valid: self.fields }
    }

    fn check_for_swallowed_arguments(&self) -> Result<(), ArgumentError> {
        for &name in &self.texts {
            let text = coerce::unwrapped(&self.given[name]).as_str().unwrap_or_default();
            let mut absent = self.fields.iter().filter(|other| !self.has(other));
            if let Some(swallowed) = absent.find(|other| markup::swallows(name, text, other)) {
                return Err(ArgumentError::Swallowed { name, swallowed });
            }
        }
        Ok(())
    }
}

impl<'de> de::Deserializer<'de> for &mut Reader {
    type Error = StructError;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, StructError> {
        (self.fields, self.next) = (fields, 0);
        self.texts.clear();
        visitor.visit_map(self)
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, StructError> {
        Err(de::Error::custom("they must be a struct with no flattened field"))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'de> MapAccess<'de> for Reader {
    type Error = StructError;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, StructError> {
        while let Some(&name) = self.fields.get(self.next) {
            if self.has(name) {
                return seed.deserialize(name.into_deserializer()).map(Some);
            }
            self.next += 1;
        }
        // Checked before serde finds a field missing, because this tells why it is.
        self.check_for_swallowed_arguments()?;
        Ok(None)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<S::Value, StructError> {
        let name = self.fields[self.next];
        self.next += 1;
        let mut argument = Argument::new(&self.given[name]);
        let value = seed.deserialize(&mut argument);
        if argument.is_text {
            self.texts.push(name);
        }
        value.map_err(|problem| {
            let error = match problem {
                Problem::Expected(expected) => {
                    ArgumentError::WrongValue { name, expected, given: argument.excerpt() }
                }
                problem => ArgumentError::Invalid { name, problem },
            };
            error.into()
        })
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::{Value, json};

    use super::*;

    #[derive(Deserialize)]
    struct Sample {
        ids: Ids,
        note: Option<String>,
        files: Option<Vec<String>>,
    }

    fn sample(given: Value) -> Result<Sample, ArgumentError> {
        read(serde_json::from_value(given).unwrap()).map(|(sample, _)| sample)
    }

    #[test]
    fn a_required_list_with_no_items_is_missing() {
        for ids in [json!([]), json!("[]"), json!(" , "), json!([null, " "])] {
            let error = sample(json!({"ids": ids})).err();
            assert!(matches!(error, Some(ArgumentError::Missing { name: "ids", .. })), "{ids}");
        }
    }

    #[test]
    fn only_an_optional_list_tells_empty_from_absent() {
        let read = sample(json!({"ids": "a, b", "note": [" "], "files": []})).unwrap();
        assert_eq!(read.ids.0, ["a", "b"]);
        assert_eq!((read.note, read.files), (None, Some(Vec::new())));
        assert_eq!(sample(json!({"ids": "a", "files": ""})).unwrap().files, None);
    }
}
