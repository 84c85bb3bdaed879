//! Tools as clients see them. Schemas are flat, because one that a provider rejects can break a
//! whole conversation.

use rmcp::model::ProtocolVersion;
use serde_json::{Map, Value, json};

use super::{Effect, Tool};
use crate::{mcp::peer::Peer, results::extend};

#[derive(Clone, Copy)]
pub struct Param {
    pub name: &'static str,
    pub shape: Shape,
    pub is_required: bool,
    about: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Text,
    Texts,
    /// A list whose items hold no space or comma.
    Ids,
    Flag,
    Count,
    Between(f64, f64),
    OneOf(&'static [&'static str]),
}

pub const fn optional(name: &'static str, shape: Shape, about: &'static str) -> Param {
    Param { name, shape, is_required: false, about }
}

pub const fn required(name: &'static str, shape: Shape, about: &'static str) -> Param {
    Param { name, shape, is_required: true, about }
}

impl Tool {
    /// With only what the client's revision knows.
    pub fn describe(&self, peer: &Peer) -> Value {
        let mut tool = json!({"name": self.name, "description": self.description, "inputSchema": self.input_schema()});
        if peer.knows(&ProtocolVersion::V_2025_03_26) {
            tool["annotations"] = json!({
                "title": self.title,
                "readOnlyHint": self.effect == Effect::Reads,
                "destructiveHint": self.effect == Effect::Hides,
                "idempotentHint": self.effect != Effect::Adds,
                "openWorldHint": false,
            });
        }
        if peer.knows_structure() {
            extend(&mut tool, json!({"title": self.title, "outputSchema": self.output_schema()}));
            if self.is_essential {
                tool["_meta"] = json!({"anthropic/alwaysLoad": true});
            }
        }
        tool
    }

    fn input_schema(&self) -> Value {
        let properties: Map<_, _> =
            self.params.iter().map(|it| (it.name.into(), it.schema())).collect();
        let required: Vec<_> =
            self.params.iter().filter(|it| it.is_required).map(|it| it.name).collect();
        let mut schema = json!({"type": "object", "properties": properties});
        if !required.is_empty() {
            schema["required"] = json!(required);
        }
        schema
    }

    fn output_schema(&self) -> Value {
        let shared = "success:boolean message:string project:string? news:object? notes:strings?";
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for (name, kind) in shared
            .split(' ')
            .chain(self.returns.split_whitespace())
            .filter_map(|it| it.split_once(':'))
        {
            let schema = match kind.trim_end_matches('?') {
                "strings" => json!({"type": "array", "items": {"type": "string"}}),
                "objects" => json!({"type": "array", "items": {"type": "object"}}),
                kind => json!({"type": kind}),
            };
            let may_be_null = matches!(name, "project" | "currentFocus");
            properties.insert(
                name.into(),
                if may_be_null { json!({"anyOf": [schema, {"type": "null"}]}) } else { schema },
            );
            required.extend((may_be_null || !kind.ends_with('?')).then_some(name));
        }
        json!({"type": "object", "properties": properties, "required": required})
    }
}

impl Param {
    fn schema(&self) -> Value {
        let mut schema = match self.shape {
            Shape::Text => json!({"type": "string"}),
            Shape::Texts | Shape::Ids => json!({"type": "array", "items": {"type": "string"}}),
            Shape::Flag => json!({"type": "boolean"}),
            Shape::Count | Shape::Between(..) => json!({"type": "number"}),
            Shape::OneOf(words) => json!({"type": "string", "enum": words}),
        };
        if !self.about.is_empty() {
            schema["description"] = json!(self.about);
        }
        schema
    }
}
