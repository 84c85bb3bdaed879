//! Reads one record from its heading and sections.

use super::{
    Written,
    fields::{self, Field},
    heading::Heading,
    lifecycle::Lifecycle,
    options,
    vocabulary::{Role, Stage, VOCABULARY, Word, is_blank},
};
use crate::import::{
    dates,
    outline::{self, Section, patterns},
};

patterns! {
    CHOSEN_LABEL = r"(?i)^chosen option: *";
    FIELD_LINE = r"^(?:\||<!--|(?:[-*] )?\*\*[\w ]{1,20}(?::\*\*|\*\*:) .{1,140}$)";
    UNCHOSEN = r#"^[^:\n]{1,30}: *"[\[{<][^"]*[\]}>]", \w+ [\[{<]"#;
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

pub fn read(draft: &Draft) -> Written {
    let heading = Heading::parse(&draft.heading);
    let mut lifecycle = Lifecycle::default();
    for (key, value) in &draft.fields {
        lifecycle.take_field(&format!("{key}: {value}"));
    }
    let mut sections = with_labels(&draft.sections);
    take_lifecycle(&mut sections, &mut lifecycle);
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
    if decision.is_none() {
        decision = sections.first_mut().map(|head| take_opening(&mut head.body));
    }
    let decision = decision.unwrap_or_default();
    let alternatives = weighed.map(|(role, tree)| options::turned_down(&tree, role, &decision));
    let is_template = heading.title.split(" - ").all(is_placeholder)
        || Word::Series
            .strip(&draft.heading)
            .is_some_and(|rest| Word::Placeholder.strip(rest).is_some())
        || BLANK.is_match(&decision)
        || UNCHOSEN.is_match(&decision)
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

/// Leaves in `sections` only what is neither status, date nor link.
fn take_lifecycle(sections: &mut [Section], lifecycle: &mut Lifecycle) {
    let Some((head, rest)) = sections.split_first_mut() else { return };
    head.body = lifecycle.take_fields(&head.body);
    // The status of an option, or of anything else that the record discusses, is not its own.
    let mut discussing: Option<usize> = None;
    for (at, section) in rest.iter_mut().enumerate() {
        section.body = section.body.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
        discussing = discussing.filter(|&level| section.level > level);
        let role = role(section);
        if discussing.is_none() {
            take_section(section, lifecycle);
        }
        // Some put their fields below the first heading, whatever it says.
        if (at == 0 && role.is_none() || role == Some(Role::Decision))
            && lifecycle.wording.is_empty()
        {
            take_opening_fields(section, lifecycle);
        }
        let is_wrapper = at == 0 && role.is_none() || role == Some(Role::Decision);
        if !is_wrapper && role.is_none_or(|role| role >= Role::Options && role != Role::Links) {
            discussing.get_or_insert(section.level);
        }
    }
    if let Some(last) = rest.last_mut().filter(|_| lifecycle.wording.is_empty())
        && let Some((above, footer)) = last.body.rsplit_once("\n---\n")
    {
        last.body = format!("{above}\n{}", lifecycle.take_fields(footer));
    }
}

fn take_opening_fields(section: &mut Section, lifecycle: &mut Lifecycle) {
    let body = section.body.trim_start();
    let (opening, rest) = body.split_once("\n\n").unwrap_or((body, ""));
    let is_status = |line| Field::parse(line).is_some_and(|field| field.role == Some(Role::Status));
    if opening.lines().any(is_status) {
        section.body = format!("{}\n\n{rest}", lifecycle.take_fields(opening));
    }
}

fn take_section(section: &mut Section, lifecycle: &mut Lifecycle) {
    let Section { heading, body, .. } = section;
    let is_link = VOCABULARY.links.exact(heading).is_some();
    match Role::of(heading).filter(|&role| fields::suits(heading, role, body)) {
        Some(Role::Status) => lifecycle.take_status_section(&std::mem::take(body)),
        Some(role) if role.is_date() && dates::find(body).is_some() => {
            lifecycle.take_date(role, &std::mem::take(body));
        }
        Some(Role::History) if dates::find(body).is_some() => {
            lifecycle.take_date(Role::Updated, body);
        }
        Some(Role::Links | Role::Title) => *body = lifecycle.take_fields(body),
        None if is_link && lifecycle.take_field(&format!("{heading} {body}")) => body.clear(),
        None if !is_link && lifecycle.take_field(heading) => {
            heading.clear();
            *body = lifecycle.take_fields(body);
        }
        _ => return,
    }
    if body.is_empty() {
        heading.clear();
    }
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

/// Takes the first paragraph of `body` that is more than fields, with what it introduces.
fn take_opening(body: &mut String) -> String {
    let whole = tidy(body);
    let paragraphs: Vec<_> = whole.split("\n\n").collect();
    let is_fields = |paragraph: &str| {
        let is_credit = Field::parse(paragraph).is_some_and(|field| Word::Credit.is(field.label));
        is_credit || paragraph.lines().all(|line| FIELD_LINE.is_match(line))
    };
    let prose = paragraphs.iter().position(|text| !is_blank(text) && !is_fields(text));
    let labelled = || paragraphs.iter().position(|text| text.starts_with("- **"));
    let Some(start) = prose.or_else(labelled) else { return String::new() };
    let mut fences = 0;
    let is_unfinished = |paragraph: &&&str| {
        fences += paragraph.matches("```").count();
        fences % 2 == 1 || paragraph.trim_end_matches('*').ends_with(':')
    };
    let unfinished = paragraphs[start..].iter().take_while(is_unfinished).count();
    let end = paragraphs.len().min(start + unfinished + 1);
    *body = [&paragraphs[..start], &paragraphs[end..]].concat().join("\n\n");
    paragraphs[start..end].join("\n\n").trim().to_owned()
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
        || Word::Placeholder.strip(text).is_some()
        || Word::Template.is(text)
        || Role::of(text) == Some(Role::Title)
}
