//! Divides Markdown at its headings.

use pulldown_cmark::{Event, Parser, Tag};

use super::{Section, plain};

pub fn sections(text: &str) -> Vec<Section> {
    let mut sections = Vec::new();
    let (mut open, mut start, mut depth) = (Section::default(), 0, 0);
    for (event, range) in Parser::new(text).into_offset_iter() {
        if let (Event::Start(Tag::Heading { level, .. }), 0) = (&event, depth)
            && !is_text_above_rule(&text[range.clone()])
        {
            let body = text.get(start..range.start).unwrap_or_default().to_owned();
            sections.push(Section { body, ..open });
            let heading = plain(&text[range.clone()]);
            open = Section { level: *level as usize, heading, body: String::new() };
            start = range.end;
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    sections.push(Section { body: text[start..].to_owned(), ..open });
    sections
}

/// A paragraph with `---` right below it is a heading to Markdown, and seldom to its writer.
fn is_text_above_rule(heading: &str) -> bool {
    let Some((text, underline)) = heading.trim_end().rsplit_once('\n') else { return false };
    let is_prose = text.contains('\n') || text.contains(":*") || text.ends_with('.');
    underline.trim() == "---" && is_prose
}
