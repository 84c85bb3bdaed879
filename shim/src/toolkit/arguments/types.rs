//! The types that an argument may have, besides `String`, `Vec<String>` and `bool`.

use std::borrow::Cow;

use protocol::{Bound, Edge, Word};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de::Error};

const DEFAULT_LIMIT: u32 = 10;
/// No page has room for more items than this, so no more are fetched.
const LARGEST_LIMIT: f64 = 120.0;

// Some have no doc comments, because schemars would show those to models.

// A list of ids, which may also come as one text divided by spaces or commas.
#[derive(Default, Deserialize, JsonSchema)]
pub struct Ids(pub Vec<String>);

// How many items to list.
#[derive(JsonSchema)]
pub struct Limit(#[schemars(with = "f64")] pub u32);

/// A number from `MIN` to `MAX`.
pub struct Between<const MIN: u32, const MAX: u32>(pub f64);

// The start and the end of a period. A bare date is the start or the end of that day.
#[derive(JsonSchema)]
pub struct Start(#[schemars(with = "String")] pub Bound);
#[derive(JsonSchema)]
pub struct End(#[schemars(with = "String")] pub Bound);

/// One of the words of an enum from `protocol`.
#[derive(Deserialize)]
pub struct Choice<W>(pub W);

impl<'de> Deserialize<'de> for Start {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        bound(deserializer, Edge::Start).map(Self)
    }
}

impl<'de> Deserialize<'de> for End {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        bound(deserializer, Edge::End).map(Self)
    }
}

fn bound<'de, D: Deserializer<'de>>(deserializer: D, edge: Edge) -> Result<Bound, D::Error> {
    Bound::parse(&String::deserialize(deserializer)?, edge).map_err(D::Error::custom)
}

impl Default for Limit {
    fn default() -> Self {
        Self(DEFAULT_LIMIT)
    }
}

impl<'de> Deserialize<'de> for Limit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match f64::deserialize(deserializer) {
            Ok(number) if number >= 0.0 => Ok(Self(number.min(LARGEST_LIMIT) as u32)),
            _ => Err(D::Error::custom("a number, 0 or more")),
        }
    }
}

impl<'de, const MIN: u32, const MAX: u32> Deserialize<'de> for Between<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match f64::deserialize(deserializer) {
            Ok(number) if (f64::from(MIN)..=f64::from(MAX)).contains(&number) => Ok(Self(number)),
            _ => Err(D::Error::custom(format_args!("a number from {MIN} to {MAX}"))),
        }
    }
}

impl<const MIN: u32, const MAX: u32> JsonSchema for Between<MIN, MAX> {
    fn schema_name() -> Cow<'static, str> {
        "Between".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "number"})
    }
}

impl<W: Word> JsonSchema for Choice<W> {
    fn schema_name() -> Cow<'static, str> {
        std::any::type_name::<W>().into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "enum": W::WORDS})
    }
}
