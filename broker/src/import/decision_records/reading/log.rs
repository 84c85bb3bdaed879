//! Divides a document that holds many decisions into its entries: headed sections, dated lines,
//! the items of lists, and the rows of tables.

use super::{
    fields::{self, Field},
    heading::Heading,
    record::{self, Draft},
    vocabulary::{Role, Stage, VOCABULARY, Word, is_blank, tails},
};
use crate::import::{
    dates,
    outline::{self, Item, Section, Table, patterns},
};

patterns! {
    BOLD_LEAD = r"^\*\*(.+?)\*\*";
    POINTER = r"^[\s*]*\[[^\]]*\]\((?:#[^)]*|[^):]*\.(?:md|rst|adoc)(?:#[^)]*)?)\)";
    CHECKBOX = r"^\[([ xX])\]\s+";
}

/// A longer heading that mentions decisions is a sentence about one.
const COLLECTION_WORDS: usize = 8;

/// What the headings above an entry say of it.
#[derive(Clone, Default)]
struct Group {
    stage: Option<Stage>,
    date: Option<String>,
}

/// The entries of a log. `sections` starts with its title and introduction.
pub fn entries(sections: &[Section]) -> Vec<Draft> {
    let Some((top, rest)) = sections.split_first() else { return Vec::new() };
    let group = Group::default().within(&top.heading);
    let mut drafts = Vec::new();
    let (introduction, dated) = split_at_dates(top);
    walk(&[&dated, rest].concat(), &group, &mut drafts);
    // Above other entries, a list or a table is their index or the log's own rules.
    let is_alone = drafts.is_empty() || is_collection(&top.heading) && top.level > 1;
    let listed = if is_alone { listed(&introduction.body, &group) } else { Vec::new() };
    listed.into_iter().chain(drafts).collect()
}

/// The entries under each heading that announces decisions.
pub fn collected(mut sections: &[Section]) -> Vec<Draft> {
    let mut drafts = Vec::new();
    while let Some(first) = sections.first() {
        let mut used = 1;
        if is_collection(&first.heading) {
            let tree = outline::subtree(sections);
            drafts.extend(entries(tree));
            used = tree.len();
        } else if let Some(list) = labelled_list(&first.body) {
            drafts.extend(listed(&list, &Group::default()));
        }
        sections = &sections[used..];
    }
    drafts
}

/// The list below a line such as `**Key decisions:**`.
fn labelled_list(body: &str) -> Option<String> {
    let is_label = |line| {
        Field::parse(line).is_some_and(|field| field.value.is_empty() && is_collection(field.label))
    };
    let lines = outline::code_lines(body).skip_while(|&(line, is_code)| is_code || !is_label(line));
    let is_listed = |line: &&str| {
        line.is_empty()
            || line.starts_with(['-', ' '])
            || line.starts_with("* ")
            || line.starts_with(|c: char| c.is_ascii_digit())
    };
    let list: Vec<_> = lines.skip(1).map(|(line, _)| line).take_while(is_listed).collect();
    (!list.is_empty()).then(|| list.join("\n"))
}

/// Whether a heading or a file's name announces several decisions.
pub fn is_collection(heading: &str) -> bool {
    let name = heading.split(['(', '（']).next().unwrap_or(heading);
    let is_short = name.split_whitespace().count() <= COLLECTION_WORDS;
    is_short
        && Word::Collection.is_in(name)
        && !Word::Unsettled.is_in(name)
        && !is_numbered(heading)
}

/// Whether `heading` starts like `ADR-7`, and not merely like `7.`
fn is_numbered(heading: &str) -> bool {
    let start = heading.trim_start_matches(|c: char| !c.is_alphanumeric());
    Heading::parse(heading).number.is_some()
        && !start.starts_with(|c: char| ('1'..='9').contains(&c))
}

/// Whether the first section of `tree` is laid out as a record of its own.
pub fn is_record(tree: &[Section]) -> bool {
    let labelled = fields::labels_as_sections(&tree[0]);
    let is_status = |line| Field::parse(line).is_some_and(|field| field.role == Some(Role::Status));
    let parts = labelled[1..].iter().chain(outline::subtrees(&tree[1..]).map(|tree| &tree[0]));
    let mut roles = parts.filter_map(|part| {
        Role::of(&part.heading)
            .or_else(|| (part.level > tree[0].level + 1).then(|| record::role(part))?)
    });
    let has_parts =
        roles.any(|role| matches!(role, Role::Status | Role::Decision | Role::Reasoning));
    is_numbered(&tree[0].heading) || has_parts || labelled[0].body.lines().any(is_status)
}

fn walk(sections: &[Section], group: &Group, drafts: &mut Vec<Draft>) {
    // An entry with no heading of its own takes the sections beside it.
    let mut loose: Option<Draft> = None;
    let mut pending: Vec<Vec<Section>> = outline::subtrees(sections).map(<[_]>::to_vec).collect();
    pending.reverse();
    while let Some(mut tree) = pending.pop() {
        let role = Role::of(&tree[0].heading);
        let heading = Heading::parse(&tree[0].heading);
        let is_dated_line = tree[0].level == DATED_LINE;
        let is_part =
            role.is_some_and(|role| role != Role::Apparatus) && !is_collection(&tree[0].heading);
        let joins = loose.is_some()
            && heading.date.is_none()
            && !is_record(&tree)
            && !is_collection(&tree[0].heading);
        if !(is_dated_line || is_part || joins) {
            drafts.extend(loose.take());
            if role != Some(Role::Apparatus) && !Word::Template.is(&tree[0].heading) {
                read_tree(&tree, &heading, group, drafts);
            }
            continue;
        }
        // What is below it may be the next entries.
        let below = tree.split_off(1);
        let (section, dated) = split_at_dates(&tree[0]);
        let later = outline::subtrees(&below).map(<[_]>::to_vec);
        let later: Vec<_> = dated.into_iter().map(|line| vec![line]).chain(later).collect();
        pending.extend(later.into_iter().rev());
        let has_role = |draft: &Draft| {
            draft.sections.iter().any(|part| {
                Role::of(&part.heading) == Some(Role::Decision)
                    || Role::of(&part.heading) == Some(Role::Reasoning)
            })
        };
        if is_dated_line {
            drafts.extend(loose.replace(group.draft(&section.heading, vec![section.clone()])));
        } else if role == Some(Role::Decision) && loose.as_ref().is_none_or(has_role) {
            drafts.extend(loose.replace(group.draft("", vec![Section::default(), section])));
        } else if let Some(draft) = &mut loose {
            draft.sections.push(section);
        }
    }
    drafts.extend(loose);
}

/// Reads a section that is one entry, or else a group of them.
fn read_tree(tree: &[Section], heading: &Heading, group: &Group, drafts: &mut Vec<Draft>) {
    let Section { heading: words, body, .. } = &tree[0];
    let names_group = is_blank(&heading.title) && heading.number.is_none()
        || is_collection(words)
        || stage_of(words).is_some();
    let holds_records = outline::subtrees(&tree[1..])
        .any(|tree| Role::of(&tree[0].heading).is_none() && is_record(tree));
    let is_keyed = heading.number.is_some() || heading.date.is_some();
    let rows = listed(body, &group.within(words));
    let items = outline::items(body);
    let stands_alone = |item: &Item| {
        let is_part = Field::parse(&item.lead).is_some_and(|field| field.role.is_some());
        !is_part
            && (BOLD_LEAD.is_match(&item.lead)
                || dates::leading(item.lead.trim_start_matches('[')).is_some())
    };
    let opens_with_list =
        body.trim_start().starts_with(['-', '|', '1']) || body.trim_start().starts_with("* ");
    let is_list = !rows.is_empty() && opens_with_list && items.iter().all(stands_alone);
    let is_entry = if names_group {
        !is_collection(words) && is_record(tree) && !holds_records
            || rows.is_empty() && tree.len() == 1 && heading.date.is_some()
    } else {
        is_record(tree) && (is_numbered(words) || !holds_records)
            || !holds_records && !is_list && (is_keyed || tree.len() == 1)
    };
    if is_entry {
        let is_filled = tree.iter().any(|section| !is_blank(&section.body));
        drafts.extend((is_filled || is_keyed).then(|| group.draft(words, tree.to_vec())));
    } else {
        if names_group || is_list {
            drafts.extend(rows);
        }
        walk(&tree[1..], &group.within(words), drafts);
    }
}

/// The level of a section that a dated line opens. No heading is as deep.
const DATED_LINE: usize = 7;

/// `section` up to its first line that opens with a date, and a section for each such line.
fn split_at_dates(section: &Section) -> (Section, Vec<Section>) {
    let mut first = Section { body: String::new(), ..section.clone() };
    let mut dated: Vec<Section> = Vec::new();
    let mut is_wrapping = false;
    for (line, is_code) in outline::code_lines(&section.body) {
        let start = line.trim_start_matches(['-', '*', ' ']);
        let is_stamped = start.strip_prefix('[').and_then(dates::leading).is_some();
        let is_item =
            line.starts_with("- ") || line.starts_with("* ") || !is_wrapping && section.level > 1;
        let is_dated = is_stamped || is_item && dates::leading(start).is_some();
        if is_dated && !is_code && !line.starts_with(' ') {
            dated.push(Section {
                level: DATED_LINE,
                heading: outline::plain(line),
                body: String::new(),
            });
        } else if let Some(open) = dated.last_mut().filter(|open| {
            open.body.is_empty() && line.trim_start().starts_with(char::is_lowercase)
        }) {
            open.heading.extend([" ", &outline::plain(line.trim())]);
        } else {
            dated.last_mut().unwrap_or(&mut first).body.extend([line, "\n"]);
        }
        is_wrapping = !line.trim().is_empty();
    }
    (first, dated)
}

/// The entries in the tables of `body`, or else in its lists.
fn listed(body: &str, group: &Group) -> Vec<Draft> {
    let rows: Vec<_> = outline::tables(body).iter().flat_map(|table| rows(table, group)).collect();
    if !rows.is_empty() {
        return rows;
    }
    let items = outline::items(body).into_iter().filter(|item| !POINTER.is_match(&item.lead));
    items.filter_map(|item| from_item(&item, group)).collect()
}

fn from_item(item: &Item, group: &Group) -> Option<Draft> {
    let is_unchecked = CHECKBOX.captures(&item.lead).is_some_and(|found| &found[1] == " ");
    let lead = CHECKBOX.replace(&item.lead, "");
    if Field::parse(&lead)
        .and_then(|field| field.role)
        .is_some_and(|role| role == Role::Status || role.is_date())
    {
        return None;
    }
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
    Some(draft)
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
            } else if role.is_some_and(|role| role == Role::Status || role.is_date())
                || VOCABULARY.links.exact(&label).is_some()
            {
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

/// The status of a heading such as `Superseded` or `Open decisions`.
fn stage_of(heading: &str) -> Option<Stage> {
    let name = heading.trim_start_matches(|c: char| !c.is_alphabetic());
    let (stage, rest) = VOCABULARY.stages.leading(name)?;
    let is_status = |tail| VOCABULARY.stages.exact(tail).is_some();
    (is_blank(rest) || Word::Collection.is(rest) || tails(rest).take(2).any(is_status))
        .then_some(stage)
}

impl Group {
    fn within(&self, heading: &str) -> Self {
        let date = dates::find(heading).map(str::to_owned);
        Self { stage: stage_of(heading).or(self.stage), date: date.or_else(|| self.date.clone()) }
    }

    fn draft(&self, heading: &str, sections: Vec<Section>) -> Draft {
        let (stage, date) = (self.stage, self.date.clone());
        Draft { heading: heading.to_owned(), fields: Vec::new(), sections, stage, date }
    }
}
