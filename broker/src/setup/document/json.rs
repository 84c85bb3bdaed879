//! JSON as clients' settings files have it: comments and trailing commas, but nothing looser.

use std::{borrow::Cow, fmt, iter, ops::Range};

use anyhow::{Result, anyhow, ensure};
use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode},
};
use regex_lite::{Captures, Regex};
use serde_json::Value;

use super::editor::{Comments, Document, wrong_shape};

const DIALECT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Stands for the `\u` of half a surrogate pair. JavaScript writes those when it has cut an emoji
/// in two, and the parser refuses them. It is a noncharacter, meant for such private use.
const MASK: char = '\u{fdd0}';

pub struct Json {
    root: CstRootNode,
    is_masked: bool,
}

impl Json {
    pub fn parse(text: &str) -> Result<Self> {
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        let json = match parse(text) {
            Err(_) if !text.contains(MASK) => Self { root: parse(&mask(text))?, is_masked: true },
            root => Self { root: root?, is_masked: false },
        };
        ensure!(json.root.object_value_or_create().is_some(), "it does not hold a JSON object");
        Ok(json)
    }

    fn node(&self, path: &[&str]) -> Option<CstNode> {
        path.iter().try_fold(self.root.value()?, |node, step| match node.as_array() {
            Some(list) => list.elements().into_iter().nth(step.parse().ok()?),
            None => member(&node.as_object()?, step)?.value(),
        })
    }
}

impl Document for Json {
    fn get(&self, path: &[&str]) -> Value {
        self.node(path).and_then(|node| node.to_serde_value()).unwrap_or_default()
    }

    fn set(&mut self, path: &[&str], value: &Value) -> Result<()> {
        let (last, above) = path.split_last().expect("the root is never replaced");
        let position = last.parse::<usize>().ok();
        let Some(parent) = self.node(above).filter(|node| node.as_null_keyword().is_none()) else {
            let parent = match position {
                Some(_) => Value::from_iter([value.clone()]),
                None => Value::from_iter([(*last, value.clone())]),
            };
            return self.set(above, &parent);
        };
        match (parent.as_object(), parent.as_array(), position) {
            (Some(object), _, None) => match member(&object, last) {
                Some(member) => member.set_value(input(value)),
                None => drop(object.append(last, input(value))),
            },
            (_, Some(list), Some(position)) if position == list.elements().len() => {
                list.append(input(value));
            }
            _ => return Err(wrong_shape(above)),
        }
        Ok(())
    }

    /// The editor's own removal takes the comments on the same line along, so this cuts the text.
    fn remove(&mut self, path: &[&str]) -> Result<()> {
        let Some(node) = self.node(path) else { return Ok(()) };
        let node = node.parent().filter(|up| up.is_object_prop()).map_or(node, CstNode::from);
        let after = node.next_siblings().find(|next| !next.is_trivia()).filter(CstNode::is_comma);
        let comma = after.or_else(|| node.previous_siblings().find(CstNode::is_comma));

        let (mut text, whole) = (self.root.to_string(), span(&node));
        let ends_line = text[whole.end..].trim_start_matches(',').starts_with(['\r', '\n']);
        let start = if ends_line { text[..whole.start].trim_end().len() } else { whole.start };
        let mut cuts: Vec<_> = comma.iter().map(span).collect();
        cuts.push(start..whole.end);
        cuts.sort_by_key(|cut| cut.start);
        cuts.into_iter().rev().for_each(|cut| text.replace_range(cut, ""));
        self.root = parse(&text)?;
        Ok(())
    }

    fn is_strict(&self, comments: Comments) -> bool {
        let allow_comments = comments == Comments::Allowed;
        let dialect = ParseOptions { allow_comments, allow_trailing_commas: false, ..DIALECT };
        jsonc_parser::parse_to_value(&self.root.to_string(), &dialect).is_ok()
    }

    fn is_blank(&self, path: &[&str]) -> bool {
        self.node(path).is_some_and(|node| {
            let is_layout = |n: &CstNode| n.is_token() || n.is_whitespace() || n.is_newline();
            matches!(node, CstNode::Container(_)) && node.children().iter().all(is_layout)
        })
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_masked {
            f.write_str(&self.root.to_string().replace(MASK, r"\u"))
        } else {
            self.root.fmt(f)
        }
    }
}

fn parse(text: &str) -> Result<CstRootNode> {
    CstRootNode::parse(text, &DIALECT).map_err(|error| {
        let (line, column) = (error.line_display(), error.column_display());
        anyhow!("line {line}, column {column}: {}", error.kind())
    })
}

fn mask(text: &str) -> Cow<'_, str> {
    // An escaped backslash and a whole pair are matched only to step over them.
    let escapes = r"(?i)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|\\(?-i:u)(d[89a-f][0-9a-f]{2})";
    Regex::new(escapes).expect("the pattern is valid").replace_all(text, |found: &Captures| {
        found.get(1).map_or_else(|| found[0].to_owned(), |half| format!("{MASK}{}", half.as_str()))
    })
}

/// Of a repeated key, clients read the last.
fn member(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|member| member.decoded_name().as_deref() == Some(key))
}

fn span(node: &CstNode) -> Range<usize> {
    let lineage = iter::once(node.clone()).chain(node.ancestors().map(CstNode::from));
    let earlier = lineage.flat_map(|node| node.previous_siblings().collect::<Vec<_>>());
    let start = earlier.map(|node| node.to_string().len()).sum();
    start..start + node.to_string().len()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => CstInputValue::Object(
            members.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}
