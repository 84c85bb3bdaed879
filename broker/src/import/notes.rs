//! The notes that Claude Code keeps on a project. A model wrote them for itself, so they become
//! findings, and never decisions.
//!
//! A file with front matter is one note. In any other, each paragraph or item of a list is one,
//! unless it only points to a file beside it, as the lines of the index do.

use std::path::Path;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::{
    collector::{Collector, author, derive_id},
    dates, file,
    provenance::{Extent, Read, digest},
};
use crate::memory::entry::{Entry, Kind};

const AUTHOR: &str = "Claude Code's notes";

pub fn read(path: &Path, collector: &mut Collector) -> anyhow::Result<()> {
    let text = file::load_text(path)?;
    let mut add = |extent: Extent, topic: Option<String>, text: String| {
        let id = derive_id(&[AUTHOR, &text]);
        let blank = Entry::new(id, Kind::Finding, dates::undated());
        let entry = Entry { author: author(AUTHOR), topic, text, ..blank };
        collector.add_read(Read { file: path.to_owned(), extent, entry, words: id, ending: None });
    };
    if let Some((front, body)) = front_matter(&text) {
        let note = format!("{}\n\n{}", description(front), body.trim());
        if !note.trim().is_empty() {
            add(Extent::File(digest(&text)), None, note.trim().to_owned());
        }
        return Ok(());
    }
    for (heading, note) in blocks(&text) {
        if !points_to_a_note(note, path) {
            add(Extent::Part(note.to_owned()), heading, note.to_owned());
        }
    }
    Ok(())
}

fn front_matter(text: &str) -> Option<(&str, &str)> {
    text.trim_start().strip_prefix("---\n")?.split_once("\n---")
}

/// Its value may go on in indented lines.
fn description(front: &str) -> String {
    let mut lines = front.lines().skip_while(|line| !line.starts_with("description:"));
    let first = lines.next().and_then(|line| line.strip_prefix("description:")).unwrap_or_default();
    let first = first.trim().trim_start_matches(['>', '|']).trim_start_matches(['-', '+']);
    let rest = lines.take_while(|line| line.starts_with(' ')).map(str::trim);
    let value = Vec::from_iter([first].into_iter().chain(rest)).join(" ");
    value.trim().trim_matches(['"', '\'']).to_owned()
}

/// Each paragraph, block of code and outermost item, with the heading above it.
fn blocks(text: &str) -> Vec<(Option<String>, &str)> {
    let (mut blocks, mut heading, mut read_to) = (Vec::new(), None, 0);
    for (event, range) in Parser::new(text).into_offset_iter() {
        let Event::Start(tag) = event else { continue };
        if range.start < read_to || matches!(tag, Tag::List(_)) {
            continue;
        }
        read_to = range.end;
        let block = text[range].trim();
        match tag.to_end() {
            TagEnd::Heading(_) => {
                let title = block.lines().next().unwrap_or_default();
                heading = Some(title.trim_matches(['#', ' ']).to_owned());
            }
            TagEnd::Item => {
                let after_marker =
                    block.split_once(char::is_whitespace).map(|(_, rest)| rest.trim());
                blocks.extend(after_marker.map(|item| (heading.clone(), item)));
            }
            TagEnd::HtmlBlock => {}
            _ => blocks.push((heading.clone(), block)),
        }
    }
    blocks
}

fn points_to_a_note(item: &str, file: &Path) -> bool {
    let link = item.strip_prefix('[').and_then(|rest| rest.split_once("]("));
    let target = link.and_then(|(_, rest)| rest.split_once(')')).map(|(target, _)| target);
    target.is_some_and(|target| target.ends_with(".md") && file.with_file_name(target).is_file())
}
