//! The lists, tables, code and plain text of a section's body.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::import::collector::collapse_spaces;

/// An item of an outermost list. Both parts are Markdown.
pub struct Item {
    /// Its first paragraph, on one line.
    pub lead: String,
    /// What follows that, without its indentation.
    pub rest: String,
}

/// Its cells are Markdown.
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// Where it stands in the body.
    pub range: std::ops::Range<usize>,
}

/// What `markdown` says, on one line and without its markup. Code and struck text keep their marks.
pub fn plain(markdown: &str) -> String {
    let mut text = String::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Text(words) => text.push_str(&words),
            Event::Code(code) => text.extend(["`", &code, "`"]),
            // In a title, `Vec<T>` is more likely than HTML.
            Event::InlineHtml(html) | Event::Html(html) if !is_hidden(&html) => {
                text.push_str(&html)
            }
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Paragraph | TagEnd::Item) => {
                text.push(' ');
            }
            _ => {}
        }
    }
    collapse_spaces(&text)
}

fn is_hidden(html: &str) -> bool {
    ["<!--", "<a ", "</a>", "<br"].iter().any(|start| html.trim_start().starts_with(start))
}

pub fn items(markdown: &str) -> Vec<Item> {
    let (mut items, mut depth) = (Vec::new(), 0);
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                if tag == Tag::Item && depth == 1 {
                    items.push(item(&markdown[range]));
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    items.retain(|item| item.lead.chars().any(char::is_alphanumeric));
    items
}

super::patterns! {
    MARKER = r"^\s*(?:[-*+]|\d+[.)])(?:\s+|$)";
    BLOCK_START = r"^\s*(?:$|[-*+]\s|\d+[.)]\s|```|\||\*\*[^*]+(?::\*\*|\*\*:))";
}

fn item(source: &str) -> Item {
    let source = MARKER.replace(source, "");
    let lines: Vec<_> = source.lines().collect();
    let wrapped = lines.iter().skip(1).take_while(|line| !BLOCK_START.is_match(line)).count();
    let (lead, rest) = lines.split_at(lines.len().min(wrapped + 1));
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let filled = rest.iter().filter(|line| !line.trim().is_empty());
    let common = filled.map(|line| indent(line)).min().unwrap_or_default();
    let rest: Vec<_> = rest.iter().map(|line| &line[common.min(indent(line))..]).collect();
    Item { lead: collapse_spaces(&lead.join(" ")), rest: rest.join("\n").trim().to_owned() }
}

pub fn tables(markdown: &str) -> Vec<Table> {
    let mut tables: Vec<Table> = Vec::new();
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        match (event, tables.last_mut()) {
            (Event::Start(Tag::Table(_)), _) => {
                tables.push(Table { header: Vec::new(), rows: Vec::new(), range });
            }
            (Event::Start(Tag::TableRow), Some(table)) => table.rows.push(Vec::new()),
            (Event::Start(Tag::TableCell), Some(table)) => {
                let row = table.rows.last_mut().unwrap_or(&mut table.header);
                row.push(markdown[range].trim().to_owned());
            }
            _ => {}
        }
    }
    tables
}

/// Each line, and whether it belongs to a fenced block of code or to a comment of several lines.
pub fn code_lines(markdown: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut closer: Option<&str> = None;
    markdown.lines().map(move |line| {
        let start = line.trim_start();
        if let Some(mark) = closer {
            if start.contains(mark) {
                closer = None;
            }
            return (line, true);
        }
        let marks = [("```", "```"), ("~~~", "~~~"), ("<!--", "-->")];
        closer = marks.into_iter().find_map(|(open, close)| {
            (!start.strip_prefix(open)?.contains(close)).then_some(close)
        });
        (line, closer.is_some())
    })
}
