//! The entries that a list or a table holds.

use super::{
    fields::Field,
    heading::{Heading, is_collection},
    log::Group,
    record::Draft,
    vocabulary::{Role, Stage, VOCABULARY, is_blank},
};
use crate::import::{
    dates,
    outline::{self, Item, Section, Table, patterns},
};

patterns! {
    BOLD_LEAD = r"^\*\*(.+?)\*\*";
    POINTER = r"^[\s*]*\[[^\]]*\]\((?:#[^)]*|[^):]*\.(?:md|rst|adoc)(?:#[^)]*)?)\)";
    CHECKBOX = r"^\[([ xX])\]\s+";
    LISTED_LINE = r"^(?:$|[ |]|[-*+] |\d+[.)] )";
}

/// The entries in the tables of `body`, or else in its lists. What only points elsewhere is none.
pub fn entries(body: &str, group: &Group) -> Vec<Draft> {
    let mut drafts =
        Vec::from_iter(outline::tables(body).iter().flat_map(|table| rows(table, group)));
    if !drafts.is_empty() {
        return drafts;
    }
    for item in outline::items(body).iter().filter(|item| !POINTER.is_match(&item.lead)) {
        let is_part = role(item).is_some_and(|role| role.is_field() || role >= Role::Options);
        match drafts.last_mut() {
            Some(above) if is_part => {
                above.sections[0].body.extend(["\n\n", &item.lead, "\n", &item.rest]);
            }
            None if is_part => {}
            _ => drafts.push(from_item(item, group)),
        }
    }
    drafts
}

/// Whether `body` opens with a list in which each item is a matter of its own, or with a table.
pub fn has_separate_items(body: &str) -> bool {
    let stands_alone = |item: &Item| {
        let is_dated = dates::leading(item.lead.trim_start_matches('[')).is_some();
        role(item).is_none() && (is_dated || BOLD_LEAD.is_match(&item.lead))
    };
    let opens_with_list = body.trim().lines().next().is_some_and(|line| LISTED_LINE.is_match(line));
    opens_with_list && outline::items(body).iter().all(stands_alone)
}

/// The list below a line such as `**Key decisions:**`.
pub fn below_label(body: &str) -> String {
    let is_label = |line| {
        Field::parse(line).is_some_and(|field| field.value.is_empty() && is_collection(field.label))
    };
    let lines = outline::code_lines(body).skip_while(|&(line, is_code)| is_code || !is_label(line));
    let list = lines.skip(1).map(|(line, _)| line).take_while(|line| LISTED_LINE.is_match(line));
    list.collect::<Vec<_>>().join("\n")
}

fn role(item: &Item) -> Option<Role> {
    Field::parse(&item.lead)?.role
}

fn from_item(item: &Item, group: &Group) -> Draft {
    let is_unchecked = CHECKBOX.captures(&item.lead).is_some_and(|found| &found[1] == " ");
    let lead = CHECKBOX.replace(&item.lead, "");
    // A bold opening that is set off from the rest is the item's title.
    let titled = BOLD_LEAD.captures(&lead).and_then(|found| {
        let after = &lead[found[0].len()..];
        let rest = after.trim_start_matches([' ', ':', '：', '-', '–', '—']);
        let is_set_off = found[1].ends_with([':', '：']) || rest.len() < after.trim_start().len();
        is_set_off.then(|| (outline::plain(&found[0]), rest))
    });
    let (heading, opening) = titled.unwrap_or_else(|| (outline::plain(&lead), ""));
    let body = format!("{opening}\n\n{}", item.rest);
    let mut draft = group.draft(&heading, vec![Section { body, ..Section::default() }]);
    if is_unchecked {
        draft.stage = Some(Stage::Proposed);
    }
    draft
}

/// The rows of a table that has a column of decisions.
fn rows(table: &Table, group: &Group) -> Vec<Draft> {
    let column = |wanted| table.header.iter().position(|cell| Role::of(cell) == Some(wanted));
    let Some(stating) = column(Role::Decision).or(column(Role::Title)) else { return Vec::new() };
    let rows = table
        .rows
        .iter()
        .filter(|row| !row.iter().take(stating + 1).any(|cell| POINTER.is_match(cell)));
    let draft = |row: &Vec<String>| {
        let (mut number, mut title) = (String::new(), Vec::new());
        let (mut fields, mut sections) = (Vec::new(), vec![Section::default()]);
        for (at, (label, cell)) in
            table.header.iter().zip(row).enumerate().filter(|(_, (_, cell))| !is_blank(cell))
        {
            let (label, words) = (outline::plain(label), outline::plain(cell));
            let role = Role::of(&label);
            let key = Heading::parse(&words);
            if at == 0 && key.number.is_some() && key.title.is_empty() {
                number = format!("{words}: ");
            } else if role.is_some_and(Role::is_field) || VOCABULARY.links.exact(&label).is_some() {
                fields.push((label, cell.clone()));
            } else if at == stating || at < stating && role.is_none_or(|role| role == Role::Title) {
                title.push(words);
            } else {
                sections.push(Section { level: 1, heading: label, body: cell.clone() });
            }
        }
        let heading = format!("{number}{}", title.join(": "));
        (!title.is_empty()).then(|| Draft { fields, ..group.draft(&heading, sections) })
    };
    rows.filter_map(draft).collect()
}
