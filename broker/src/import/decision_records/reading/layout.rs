//! Finds a document's title, and tells whether it is one record or a log of them.

use super::{
    fields::{self, Field},
    heading::{Heading, is_collection},
    log,
    place::Place,
    record::Draft,
    vocabulary::{Role, Word, is_blank, normal},
};
use crate::import::outline::{self, Outline, Section};

/// The document as one record: its title, and its sections with the title's first.
pub fn whole(outline: &Outline, place: &Place) -> Draft {
    let mut sections = outline.sections.clone();
    let stated = outline.field("title").map(str::trim).filter(|title| !is_generic(title));
    let title_of = |heading: &str| normal(&Heading::parse(heading).title);
    let is_stated = |section: &Section| {
        stated.is_some_and(|stated| title_of(stated) == title_of(&section.heading))
    };
    let opens = sections.get(1).is_some_and(|first| {
        let is_top =
            first.level == 1 && sections.iter().filter(|other| other.level == 1).count() == 1;
        Role::of(&first.heading).is_none_or(|_| is_top && is_collection(&first.heading))
            && (stated.is_none() || is_top)
    });
    let mut heading = String::new();
    if let Some(at) =
        sections.iter().position(is_stated).or(opens.then_some(1)).filter(|&at| at > 0)
    {
        let titled = sections.remove(at);
        sections[0].body.extend(["\n", &titled.body]);
        (sections[0].level, heading) = (titled.level, titled.heading);
        sections[0].heading = heading.clone();
    }
    if heading.is_empty() || is_generic(&heading) && !place.is_log {
        let title = stated.map(str::to_owned).or_else(|| take_title(&mut sections));
        let from_name = || Heading::parse(&place.stem).title.replace(['-', '_'], " ");
        let number = Heading::parse(&heading).number.map(|number| format!("{}. ", number.value));
        heading = format!("{}{}", number.unwrap_or_default(), title.unwrap_or_else(from_name));
    }
    Draft { heading, fields: outline.fields.clone(), sections, ..Draft::default() }
}

/// Whether a heading says only that this is a record, as `ADR-7` does.
fn is_generic(heading: &str) -> bool {
    // A project's name may stand before it.
    let title = Heading::parse(heading).title;
    let title = normal(title.rsplit(" - ").next().unwrap_or(&title));
    let title = title.trim_start_matches("architecture ").trim_start_matches("architectural ");
    let rest = Word::Collection.strip(title);
    is_blank(title) || rest.is_some_and(|rest| is_blank(rest) || Word::Template.is(rest))
}

/// The title of a record that gives it in a section, a field or a second heading.
fn take_title(sections: &mut Vec<Section>) -> Option<String> {
    let is_title = |field: &Field| field.role == Some(Role::Title);
    if let Some(field) = sections[0].body.lines().filter_map(Field::parse).find(is_title) {
        return Some(outline::plain(field.value));
    }
    let second = sections.get(1)?;
    let (title, rest) = match Role::of(&second.heading) {
        Some(Role::Title) => {
            let body = second.body.trim();
            let (title, rest) = body.split_once('\n').unwrap_or((body, ""));
            (outline::plain(title), rest.to_owned())
        }
        // A heading that all the rest stands under.
        None if outline::subtree(&sections[1..]).len() + 1 == sections.len()
            && sections.len() > 2 =>
        {
            (second.heading.clone(), second.body.clone())
        }
        _ => return None,
    };
    sections.remove(1);
    sections[0].body.extend(["\n", &rest]);
    Some(title)
}

/// Whether the sections of a whole document are records, and not the parts of one.
pub fn is_log(draft: &Draft, place: &Place) -> bool {
    let Some((top, rest)) = draft.sections.split_first() else { return false };
    let (parts, others): (Vec<_>, Vec<_>) = outline::subtrees(rest)
        .partition(|tree| Role::of(&tree[0].heading).is_some() && !is_collection(&tree[0].heading));
    let count = |role| parts.iter().filter(|tree| Role::of(&tree[0].heading) == Some(role)).count();
    let decisions = count(Role::Decision);
    let is_argued = count(Role::Reasoning) > 0 || labelled_decisions(std::slice::from_ref(top)) > 0;
    let is_announced = place.is_log || is_collection(&top.heading) && !place.is_in_series;
    if count(Role::Status) > 0 && decisions <= 1 {
        false
    } else if place.is_in_series {
        // `09-decisions.md` is a chapter, and `0001-record-decisions.md` a record.
        is_announced && decisions == 0 && !is_argued
    } else if is_announced {
        place.is_log || decisions != 1
    } else {
        let records = others.iter().filter(|tree| log::is_record(tree)).count();
        decisions > 1 || decisions == 0 && !is_argued && records > 1 && labelled_decisions(rest) > 1
    }
}

/// How many headings and labels announce a decision.
fn labelled_decisions(sections: &[Section]) -> usize {
    let parts = sections.iter().flat_map(fields::labels_as_sections);
    parts
        .filter(|part| {
            Role::of(&part.heading) == Some(Role::Decision) && !is_collection(&part.heading)
        })
        .count()
}
