//! Reads one record from its heading and sections.

use super::{
    Written,
    fields::{self, Field},
    heading::Heading,
    lifecycle::Lifecycle,
    options,
    vocabulary::{Role, Stage, VOCABULARY, Word, is_blank},
};
use crate::import::outline::{self, Section, patterns};

patterns! {
    CHOSEN_LABEL = r"(?i)^chosen option: *";
    COMMENT = r"(?s)<!--.*?-->";
    RULES = r"^(?:\s*(?:---+|\*\*\*+)\n)+|(?:\n\s*(?:- )?(?:---+|\*\*\*+)\s*)+$";
    BLANK = r"^[\s*_]*(?:<[^>]*>|\{+[^}]*\}+|\[[^\]]*\]|\([^)]*\)|…|\.\.\.)[\s*_.]*$";
}

/// A Decision section this short only introduces the subsections that follow it.
const INTRODUCTION_BYTES: usize = 160;

/// The part of a document that is one record.
#[derive(Default)]
pub struct Draft {
    pub heading: String,
    /// Front matter, or the cells of a table's row.
    pub fields: Vec<(String, String)>,
    /// The first is what stands above the others, and its heading is not read.
    pub sections: Vec<Section>,
    /// The status and date of the group that it stands in.
    pub stage: Option<Stage>,
    pub date: Option<String>,
}

/// How much of a document a record is.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    File,
    /// An entry of a log, whose first paragraph is its decision if nothing else is.
    Entry,
}

pub fn read(draft: &Draft, extent: Extent) -> Written {
    let heading = Heading::parse(&draft.heading);
    let mut lifecycle = Lifecycle::default();
    for (key, value) in &draft.fields {
        lifecycle.take_field(&format!("{key}: {value}"));
    }
    let mut sections = with_labels(&draft.sections);
    for (at, section) in sections.iter_mut().enumerate() {
        take_lifecycle(section, at == 0, &mut lifecycle);
    }
    if let Some(status) = &heading.status {
        lifecycle.take_status(status);
    }
    if let Some(date) = heading.date.as_ref().or(draft.date.as_ref()) {
        lifecycle.take_date(Role::Created, date);
    }
    lifecycle.default_to(heading.is_struck.then_some(Stage::Withdrawn).or(draft.stage));

    let roles: Vec<_> = sections.iter().map(role).collect();
    let weighed = (0..sections.len()).find_map(|at| match roles[at] {
        Some(role @ (Role::Options | Role::Alternatives)) => {
            Some((role, outline::subtree(&sections[at..]).to_vec()))
        }
        _ => None,
    });
    let (stated_by, mut decision) = take_decision(&mut sections, &roles).unzip();
    if decision.is_none() && extent == Extent::Entry {
        decision = sections.first_mut().map(|head| take_opening(&mut head.body));
    }
    let decision = decision.unwrap_or_default();
    let alternatives = weighed.map(|(role, tree)| options::turned_down(&tree, role, &decision));
    let is_template = is_placeholder(&heading.title)
        || Word::Placeholder.is_in(&draft.heading)
        || BLANK.is_match(&decision)
        || lifecycle.is_menu && lifecycle.date.as_deref().is_some_and(is_placeholder);
    let decision = CHOSEN_LABEL.replace(&decision, "");
    let text = match (heading.title.as_str(), decision.as_ref()) {
        (only, "") | ("", only) => only.to_owned(),
        (title, decision) => format!("{}: {decision}", title.trim_end_matches(':')),
    };
    Written {
        anchor: None,
        title: heading.title,
        number: heading.number,
        text,
        detail: detail(&sections),
        alternatives: alternatives.unwrap_or_default(),
        lifecycle,
        stated_by,
        has_reasoning: roles.contains(&Some(Role::Reasoning)),
        is_template,
    }
}

/// The role of a section, whose heading may go on, as in `Decision: use redb`.
pub fn role(section: &Section) -> Option<Role> {
    let heading = &section.heading;
    let rejected = || options::is_rejection(heading).then_some(Role::Alternatives);
    Role::of(heading).or_else(|| Field::parse(heading)?.role).or_else(rejected)
}

/// Where no heading announces the decision, labels do the work of headings.
fn with_labels(sections: &[Section]) -> Vec<Section> {
    let Some((head, rest)) = sections.split_first() else { return Vec::new() };
    let head = Section { level: 0, heading: String::new(), body: head.body.clone() };
    let has_heading = rest.iter().any(|section| role(section) == Some(Role::Decision));
    let mut all = if has_heading { vec![head] } else { fields::labels_as_sections(&head) };
    // A label has nothing below it.
    all.iter_mut().skip(1).for_each(|label| label.level = usize::MAX);
    all.extend_from_slice(rest);
    all
}

/// Leaves in `section` only what is neither status, date nor link.
fn take_lifecycle(section: &mut Section, is_head: bool, lifecycle: &mut Lifecycle) {
    let is_link = VOCABULARY.links.exact(&section.heading).is_some();
    let body = match Role::of(&section.heading) {
        Some(Role::Status) => {
            lifecycle.take_status_section(&section.body);
            String::new()
        }
        Some(role) if role.is_date() && crate::import::dates::find(&section.body).is_some() => {
            lifecycle.take_date(role, &section.body);
            String::new()
        }
        _ if is_link && lifecycle.take_field(&format!("{} {}", section.heading, section.body)) => {
            String::new()
        }
        Some(Role::Links | Role::Title) => lifecycle.take_fields(&section.body),
        _ if is_head => lifecycle.take_fields(&section.body),
        None if lifecycle.take_field(&section.heading) => {
            section.heading.clear();
            lifecycle.take_fields(&section.body)
        }
        _ => {
            // Options are told from prose by the line break that opens a section.
            section.body = section.body.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
            return;
        }
    };
    if body.is_empty() {
        section.heading.clear();
    }
    section.body = body;
}

/// Takes the text of the most telling section that has any, and says which kind that was.
fn take_decision(sections: &mut [Section], roles: &[Option<Role>]) -> Option<(Role, String)> {
    for wanted in [Role::Decision, Role::Outcome, Role::Summary] {
        for at in (0..sections.len()).filter(|&at| roles[at] == Some(wanted)) {
            let inline = Field::parse(&sections[at].heading).map_or("", |field| field.value);
            let mut text = tidy(&format!("{inline}\n\n{}", sections[at].body));
            let mut taken = vec![at];
            if text.len() < INTRODUCTION_BYTES && !CHOSEN_LABEL.is_match(&text)
                || text.ends_with(':')
            {
                let mut next = at + 1;
                for tree in outline::subtrees(&outline::subtree(&sections[at..])[1..]) {
                    if roles[next]
                        .is_none_or(|role| (Role::Decision..=Role::Summary).contains(&role))
                    {
                        text = tidy(&format!("{text}\n\n{}", detail(tree)));
                        taken.extend(next..next + tree.len());
                    }
                    next += tree.len();
                }
            }
            if !is_blank(&text) || BLANK.is_match(&text) {
                taken.into_iter().for_each(|at| sections[at] = Section::default());
                return Some((wanted, text));
            }
        }
    }
    None
}

/// Takes the first paragraph of `body`, with what it introduces if it ends in a colon.
fn take_opening(body: &mut String) -> String {
    let whole = tidy(body);
    let mut breaks = whole.match_indices("\n\n").map(|(at, _)| at);
    let is_outside_code = |at: usize| whole[..at].matches("```").count().is_multiple_of(2);
    let end = breaks.find(|&at| !whole[..at].ends_with(':') && is_outside_code(at));
    let (opening, rest) = whole.split_at(end.unwrap_or(whole.len()));
    *body = rest.to_owned();
    if is_blank(opening) { String::new() } else { opening.to_owned() }
}

fn detail(sections: &[Section]) -> String {
    let parts = sections.iter().map(|section| match section.heading.trim_end_matches(':') {
        "" => tidy(&section.body),
        heading => format!("{heading}:\n{}", tidy(&section.body)).trim_end().to_owned(),
    });
    parts.filter(|part| !is_blank(part)).collect::<Vec<_>>().join("\n\n")
}

/// Without comments, and without the rules that part one entry from the next.
fn tidy(text: &str) -> String {
    let text = if text.contains('`') { text.into() } else { COMMENT.replace_all(text, "") };
    RULES.replace_all(&format!("\n{}\n", text.trim()), "").trim().to_owned()
}

fn is_placeholder(text: &str) -> bool {
    BLANK.is_match(text)
        || Word::Placeholder.is_in(text)
        || Word::Template.is(text)
        || Role::of(text) == Some(Role::Title)
}
