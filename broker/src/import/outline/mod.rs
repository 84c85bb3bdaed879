//! A document as fields and sections, whatever its markup. Nothing here knows of decisions.
//!
//! Bodies are Markdown, which is what entries hold. The other readers translate into it.

mod asciidoc;
mod blocks;
mod front_matter;
mod markdown;
mod restructured;

use std::path::Path;

pub use self::blocks::{Item, Table, code_lines, items, plain, tables};

macro_rules! patterns {
    ($($name:ident = $pattern:expr;)*) => {
        $(static $name: std::sync::LazyLock<regex_lite::Regex> = std::sync::LazyLock::new(|| {
            regex_lite::Regex::new($pattern).expect("a tested pattern")
        });)*
    };
}
pub(super) use patterns;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Markup {
    Markdown,
    ReStructuredText,
    AsciiDoc,
}

pub struct Outline {
    /// The front matter. Keys are in lower case, and a list is its items, joined with commas.
    pub fields: Vec<(String, String)>,
    /// The first is what stands before any heading, at level 0.
    pub sections: Vec<Section>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    pub level: usize,
    /// Without markup, except for code and struck text.
    pub heading: String,
    /// Up to the next heading of any level.
    pub body: String,
}

impl Markup {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "md" | "markdown" | "mdx" | "mdc" => Some(Self::Markdown),
            "rst" => Some(Self::ReStructuredText),
            "adoc" | "asciidoc" => Some(Self::AsciiDoc),
            _ => None,
        }
    }
}

impl Outline {
    /// `text` has line feeds only.
    pub fn parse(text: &str, markup: Markup) -> Self {
        // Colour codes, pasted from a terminal, would hide the mark that starts a line.
        let text = console::strip_ansi_codes(text);
        let (fields, text) = front_matter::split(&text);
        let sections = match markup {
            Markup::Markdown => markdown::sections(text),
            Markup::ReStructuredText => markdown::sections(&restructured::to_markdown(text)),
            Markup::AsciiDoc => markdown::sections(&asciidoc::to_markdown(text)),
        };
        Self { fields, sections }
    }

    pub fn field(&self, key: &str) -> Option<&str> {
        let mut fields = self.fields.iter().filter(|(_, value)| !value.is_empty());
        fields.find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }
}

/// The first of `sections`, and those below it.
pub fn subtree(sections: &[Section]) -> &[Section] {
    let Some((first, rest)) = sections.split_first() else { return sections };
    &sections[..=rest.iter().take_while(|section| section.level > first.level).count()]
}

/// Each outermost section, with those below it.
pub fn subtrees(mut sections: &[Section]) -> impl Iterator<Item = &[Section]> {
    std::iter::from_fn(move || {
        let (tree, rest) = sections.split_at(subtree(sections).len());
        sections = rest;
        (!tree.is_empty()).then_some(tree)
    })
}

/// Rows of cells as a Markdown table, for the readers that translate.
fn table_markdown(rows: &[Vec<String>]) -> String {
    let mut lines: Vec<_> = rows.iter().map(|row| format!("| {} |", row.join(" | "))).collect();
    if let Some(header) = rows.first() {
        lines.insert(1, format!("|{}", "---|".repeat(header.len())));
    }
    format!("\n{}\n", lines.join("\n"))
}
