//! A Markdown file as front matter and sections.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::import::collector::collapse_spaces;

pub struct Page<'a> {
    /// Keys in lower case. A list is its items, joined with commas.
    pub front: Vec<(String, String)>,
    /// The first is what stands before any heading.
    pub sections: Vec<Section<'a>>,
}

pub struct Section<'a> {
    pub level: HeadingLevel,
    pub heading: String,
    /// Up to the next heading of any level.
    pub body: &'a str,
}

impl<'a> Page<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (front, text) = split_front_matter(text.trim_start());
        let mut sections = Vec::new();
        let (mut level, mut heading, mut start) = (HeadingLevel::H1, String::new(), 0);
        let mut depth = 0;
        for (event, range) in Parser::new(text).into_offset_iter() {
            match event {
                Event::Start(Tag::Heading { level: next, .. }) if depth == 0 => {
                    let body = text.get(start..range.start).unwrap_or_default();
                    sections.push(Section { level, heading, body });
                    (level, heading, start) = (next, plain(&text[range.clone()]), range.end);
                    depth += 1;
                }
                Event::Start(_) => depth += 1,
                Event::End(_) => depth -= 1,
                _ => {}
            }
        }
        sections.push(Section { level, heading, body: &text[start..] });
        Self { front, sections }
    }

    pub fn front(&self, key: &str) -> Option<&str> {
        self.front.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }
}

/// What `markdown` says, on one line and without its markup. Code keeps its backticks.
pub fn plain(markdown: &str) -> String {
    let mut text = String::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_STRIKETHROUGH) {
        push_text(&event, &mut text);
    }
    collapse_spaces(&text)
}

fn push_text(event: &Event, text: &mut String) {
    match event {
        Event::Text(words) => text.push_str(words),
        Event::Code(code) => text.extend(["`", code, "`"]),
        // In a title, `Vec<T>` is more likely than HTML.
        Event::InlineHtml(html) if !html.starts_with("<!--") => text.push_str(html),
        Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Paragraph) => text.push(' '),
        _ => {}
    }
}

/// Read line by line, because real records hold what no YAML parser accepts, such as a bare link.
fn split_front_matter(text: &str) -> (Vec<(String, String)>, &str) {
    let block = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    let Some((block, rest)) = block else { return (Vec::new(), text) };
    let unquote = |value: &str| value.trim().trim_matches(['"', '\'']).to_owned();
    let mut front: Vec<(String, String)> = Vec::new();
    for line in block.lines().filter(|line| !line.starts_with('#')) {
        match (line.trim_start().strip_prefix("- "), line.split_once(':'), front.last_mut()) {
            (Some(item), _, Some((_, list))) => list.extend([", ", &unquote(item)]),
            (_, Some((key, value)), _) => front.push((key.trim().to_lowercase(), unquote(value))),
            _ => {}
        }
    }
    (front, rest)
}
