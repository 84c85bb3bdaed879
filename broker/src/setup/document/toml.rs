//! TOML, in which Codex keeps its servers. Paths hold keys only.

use std::fmt;

use anyhow::{Result, anyhow};
use serde::Serialize;
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, ser::ValueSerializer};

use super::editor::{Document, wrong_shape};

pub struct Toml {
    document: DocumentMut,
    /// The editor writes line feeds whatever it read.
    crlf: bool,
}

impl Toml {
    pub fn parse(text: &str) -> Result<Self> {
        // The error's own text quotes the line, which may hold a token.
        let document = text.parse::<DocumentMut>().map_err(|error| {
            let before = error.span().map_or(0, |span| span.start);
            let line = text.bytes().take(before).filter(|&byte| byte == b'\n').count() + 1;
            anyhow!("line {line}: {}", error.message().trim())
        })?;
        let crlf = text.contains('\n') && !text.replace("\r\n", "").contains('\n');
        Ok(Self { document, crlf })
    }

    fn item(&self, path: &[&str]) -> Option<&Item> {
        path.iter().try_fold(self.document.as_item(), |item, key| item.as_table_like()?.get(key))
    }

    fn item_mut(&mut self, path: &[&str]) -> Option<&mut Item> {
        let root = self.document.as_item_mut();
        path.iter().try_fold(root, |item, key| item.as_table_like_mut()?.get_mut(key))
    }

    fn insert(&mut self, path: &[&str], item: Item) -> Result<()> {
        let (key, above) = path.split_last().expect("the root is never replaced");
        if self.item(above).is_none() {
            let mut headless = Table::new();
            headless.set_implicit(true);
            self.insert(above, Item::Table(headless))?;
        }
        let parent = self.item_mut(above).ok_or_else(|| wrong_shape(above))?;
        let is_inline = parent.is_inline_table();
        let parent = parent.as_table_like_mut().ok_or_else(|| wrong_shape(above))?;
        match (parent.get_mut(key), item) {
            (Some(Item::Value(old)), Item::Value(mut new)) => {
                *new.decor_mut() = old.decor().clone();
                *old = new;
            }
            (_, item) if is_inline => drop(parent.insert(key, item)),
            (_, item) => {
                parent.insert(key, item.into_table().map_or_else(|value| value, Item::Table));
            }
        }
        Ok(())
    }
}

impl Document for Toml {
    fn get(&self, path: &[&str]) -> Value {
        let whole: Value = toml_edit::de::from_document(self.document.clone()).unwrap_or_default();
        path.iter().fold(&whole, |value, key| &value[key]).clone()
    }

    fn set(&mut self, path: &[&str], value: &Value) -> Result<()> {
        self.insert(path, Item::Value(value.serialize(ValueSerializer::new())?))
    }

    fn remove(&mut self, path: &[&str]) -> Result<()> {
        let (key, above) = path.split_last().expect("the root is never removed");
        let parent = self.item_mut(above).and_then(Item::as_table_like_mut);
        // Comments above a header count as that table's, but may well be about the one before.
        if let Some(Item::Table(table)) = parent.and_then(|parent| parent.remove(key))
            && let Some(comments) = table.decor().prefix().and_then(|prefix| prefix.as_str())
            && comments.contains('#')
        {
            let end = self.document.trailing().as_str().unwrap_or_default();
            self.document.set_trailing(format!("{comments}{end}"));
        }
        Ok(())
    }

    fn is_blank(&self, path: &[&str]) -> bool {
        self.item(path).and_then(Item::as_table_like).is_some_and(|table| table.is_empty())
    }
}

impl fmt::Display for Toml {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.document.to_string() {
            text if self.crlf => f.write_str(&text.replace("\r\n", "\n").replace('\n', "\r\n")),
            text => f.write_str(&text),
        }
    }
}
