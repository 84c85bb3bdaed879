//! Divides a document that holds many decisions into its entries: headed sections, dated lines,
//! the items of lists, and the rows of tables.

use super::{
    fields::{self, Field},
    heading::{Heading, is_collection, is_numbered},
    listed,
    record::{self, Draft},
    vocabulary::{Role, Stage, VOCABULARY, Word, is_blank, tails},
};
use crate::import::{
    dates,
    outline::{self, Section},
};

/// The level of a section that a dated line opens. No heading is as deep.
pub const DATED_LINE: usize = 7;

/// What the headings above an entry say of it.
#[derive(Clone, Default)]
pub struct Group {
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
    let listed = if is_alone { listed::entries(&introduction.body, &group) } else { Vec::new() };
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
        } else {
            drafts.extend(listed::entries(&listed::below_label(&first.body), &Group::default()));
        }
        sections = &sections[used..];
    }
    drafts
}

/// Whether the first section of `tree` is laid out as a record of its own.
pub fn is_record(tree: &[Section]) -> bool {
    // What follows a dated line belongs to that line.
    let labelled = fields::labels_as_sections(&split_at_dates(&tree[0]).0);
    let is_status = |line| Field::parse(line).is_some_and(|field| field.role == Some(Role::Status));
    let parts = labelled[1..].iter().chain(outline::subtrees(&tree[1..]).map(|tree| &tree[0]));
    let mut roles = parts.filter_map(|part| Role::of(&part.heading));
    is_numbered(&tree[0].heading)
        || roles.any(|role| matches!(role, Role::Status | Role::Decision | Role::Reasoning))
        || labelled[0].body.lines().any(is_status)
}

fn walk(sections: &[Section], group: &Group, drafts: &mut Vec<Draft>) {
    // An entry that a dated line or a bare `Decision` opens takes the sections beside it.
    let mut loose: Option<Draft> = None;
    let mut rest = sections;
    while let Some(first) = rest.first() {
        let tree = outline::subtree(rest);
        let role = Role::of(&first.heading).filter(|_| !is_collection(&first.heading));
        let is_part = role.is_some_and(|role| role != Role::Apparatus);
        let is_own_matter = || {
            let is_dated = Heading::parse(&first.heading).date.is_some();
            is_dated || is_record(tree) || is_collection(&first.heading)
        };
        let joins = loose.is_some() && (is_part || !is_own_matter());
        if first.level != DATED_LINE && role != Some(Role::Decision) && !joins {
            drafts.extend(loose.take());
            if role.is_none() && !is_template(&first.heading) {
                read_tree(tree, group, drafts);
            } else {
                walk_from_number(tree, group, drafts);
            }
            rest = &rest[tree.len()..];
            continue;
        }
        let (section, dated) = split_at_dates(first);
        if first.level == DATED_LINE {
            drafts.extend(loose.replace(group.draft(&first.heading, vec![section])));
        } else if role == Some(Role::Decision) && loose.as_ref().is_none_or(is_stated) {
            drafts.extend(loose.replace(group.draft("", vec![Section::default(), section])));
        } else if let Some(draft) = &mut loose {
            draft.sections.push(section);
        }
        for line in dated {
            drafts.extend(loose.replace(group.draft(&line.heading.clone(), vec![line])));
        }
        // What is below it may be the next entries.
        rest = &rest[1..];
    }
    drafts.extend(loose);
}

/// Whether a further `Decision` heading must be the next entry's.
fn is_stated(draft: &Draft) -> bool {
    let mut roles = draft.sections.iter().filter_map(record::role);
    roles.any(|role| matches!(role, Role::Decision | Role::Reasoning))
}

fn is_template(heading: &str) -> bool {
    Word::Template.strip(heading).is_some_and(|rest| is_blank(rest) || Word::Collection.is_in(rest))
}

/// People append entries below whatever heading came last. Returns what stands above the first.
fn walk_from_number<'a>(
    tree: &'a [Section],
    group: &Group,
    drafts: &mut Vec<Draft>,
) -> &'a [Section] {
    let own = Heading::parse(&tree[0].heading).number.filter(|_| is_numbered(&tree[0].heading));
    let is_entry = |section: &Section| {
        let number = Heading::parse(&section.heading).number;
        // `Decision 2` and `D2` below `ADR-7` are its parts.
        let is_alike = own.as_ref().is_none_or(|own| {
            number.is_some_and(|number| number.series == own.series && number.value > own.value)
                && section.heading.chars().next() == tree[0].heading.chars().next()
        });
        is_numbered(&section.heading) && is_alike
    };
    let above = 1 + tree[1..].iter().take_while(|section| !is_entry(section)).count();
    walk(&tree[above..], group, drafts);
    &tree[..above]
}

/// Reads a section that is one entry, or else a group of them.
fn read_tree(tree: &[Section], group: &Group, drafts: &mut Vec<Draft>) {
    let Section { heading: words, body, .. } = &tree[0];
    if is_numbered(words) {
        let at = drafts.len();
        let own = walk_from_number(tree, group, drafts);
        drafts.insert(at, group.draft(words, own.to_vec()));
        return;
    }
    let heading = Heading::parse(words);
    let inner = group.within(words);
    let rows = listed::entries(body, &inner);
    let is_untitled = is_blank(&heading.title) && heading.number.is_none();
    let names_group = is_untitled || is_collection(words) || stage_of(words).is_some();
    let is_list = !rows.is_empty() && (names_group || listed::has_separate_items(body));
    let is_keyed = heading.number.is_some() || heading.date.is_some();
    let holds_records = outline::subtrees(&tree[1..])
        .any(|tree| Role::of(&tree[0].heading).is_none() && is_record(tree));
    let is_entry = if holds_records || is_collection(words) && (is_list || tree.len() > 1) {
        false
    } else if is_record(tree) {
        true
    } else if names_group {
        !is_list && tree.len() == 1 && is_keyed
    } else {
        !is_list && (is_keyed || tree.len() == 1)
    };
    if is_entry {
        let is_filled = tree.iter().any(|section| !is_blank(&section.body));
        drafts.extend((is_filled || is_keyed).then(|| group.draft(words, tree.to_vec())));
    } else {
        drafts.extend(if is_list { rows } else { Vec::new() });
        walk(&tree[1..], &inner, drafts);
    }
}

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

    pub fn draft(&self, heading: &str, sections: Vec<Section>) -> Draft {
        let (stage, date) = (self.stage, self.date.clone());
        Draft { heading: heading.to_owned(), fields: Vec::new(), sections, stage, date }
    }
}
