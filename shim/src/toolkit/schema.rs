//! JSON schemas from Rust types. They are flat, because one that a provider rejects can break a
//! whole conversation, and small, because every conversation pays for them.

use rmcp::model::JsonObject;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::Serialize;
use serde_json::Value;

use crate::results::budget::to_json;

/// The schema of a struct of arguments, with each field's doc comment as its description.
pub fn input<T: JsonSchema>() -> JsonObject {
    flatten::<T>(SchemaSettings::default().for_deserialize(), |field, _| FlatSchema {
        choices: field
            .get("enum")
            .and_then(Value::as_array)
            .map(|choices| choices.iter().filter(|choice| !choice.is_null()).cloned().collect()),
        description: field.get("description").cloned(),
        ..FlatSchema::type_of(field)
    })
}

/// The schema of a result: the types of its own fields, and nothing of what is inside them.
pub fn output<T: JsonSchema>() -> JsonObject {
    flatten::<T>(SchemaSettings::default().for_serialize(), |field, presence| {
        let flat = FlatSchema::type_of(field);
        // An `Option` that is never skipped is sent as null, and clients validate results.
        if presence == Presence::Required && types(field).any(|name| name == "null") {
            let null = FlatSchema { type_name: Some("null".into()), ..FlatSchema::default() };
            return FlatSchema { any_of: vec![flat, null], ..FlatSchema::default() };
        }
        flat
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Required,
    Optional,
}

/// The only keywords that a field's schema keeps.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct FlatSchema {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    type_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Box<FlatSchema>>,
    #[serde(rename = "enum", skip_serializing_if = "Option::is_none")]
    choices: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    any_of: Vec<FlatSchema>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<Value>,
}

impl FlatSchema {
    fn type_of(field: &Value) -> Self {
        Self {
            type_name: types(field).find(|&name| name != "null").map(str::to_owned),
            items: field.get("items").map(|items| Box::new(Self::type_of(items))),
            ..Self::default()
        }
    }
}

fn flatten<T: JsonSchema>(
    mut settings: SchemaSettings,
    flatten_field: fn(&Value, Presence) -> FlatSchema,
) -> JsonObject {
    settings.inline_subschemas = true;
    let full = settings.into_generator().subschema_for::<T>().to_value();
    let required = full["required"].as_array().map_or(&[][..], Vec::as_slice);
    let properties = full["properties"].as_object().into_iter().flatten().map(|(name, field)| {
        let is_required = required.iter().any(|required| required == name);
        let presence = if is_required { Presence::Required } else { Presence::Optional };
        (name.clone(), to_json(&flatten_field(field, presence)))
    });

    let mut schema = JsonObject::new();
    schema.insert("type".into(), "object".into());
    schema.insert("properties".into(), properties.collect());
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    schema
}

/// `type` is one name or a list of them.
fn types(field: &Value) -> impl Iterator<Item = &str> {
    let types = &field["type"];
    let types = types.as_array().map_or(std::slice::from_ref(types), Vec::as_slice);
    types.iter().filter_map(Value::as_str)
}
