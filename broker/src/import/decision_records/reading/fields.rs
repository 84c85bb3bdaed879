//! Divides a body into statements, and finds the labelled ones: `**Status:** Accepted`, or a row of
//! a table.

use super::{
    reference,
    vocabulary::{Role, VOCABULARY, Word, is_blank, tails},
};
use crate::import::{
    dates,
    outline::{self, Section, patterns},
};

patterns! {
    LABELLED = r"^[-*+>|_\s]*([^:：|*\n]{1,40}?)[*_\s]*[:：|](?:[*_]+(?:\s|$)|\*\*)?\s*((?s:.*))";
    BOLD_LINE = r"^(?:[-*+]\s+)?\*\*([^*]{1,40})\*\*\s*(?:$|(?:-|–|—)\s+(.*))";
    ITEM = r"^\s*(?:[-*+]|\d+[.)])\s";
    SEPARATOR = r"\s(?:\||·|•)\s|<br\s*/?>|[.,;]?\s+(\*\*[^*]{1,40}(?::\*\*|\*\*:))";
}

pub struct Field<'a> {
    pub label: &'a str,
    pub role: Option<Role>,
    pub value: &'a str,
}

impl<'a> Field<'a> {
    pub fn parse(statement: &'a str) -> Option<Self> {
        if let Some(found) = BOLD_LINE.captures(statement).or_else(|| LABELLED.captures(statement))
        {
            let label = found.get(1)?.as_str().trim_end_matches([':', '.']);
            let value = found.get(2).map_or("", |value| value.as_str());
            let value = value.trim_matches(|c: char| c == '|' || c.is_whitespace());
            // `Decided: 2024-05-01` is a date, and `Decided: Postgres` a decision.
            let is_day = dates::leading(value).is_some_and(|(_, rest)| is_blank(rest));
            let role = match Role::of(label) {
                Some(Role::Decision) if is_day => Some(Role::Decided),
                Some(role) if !suits(label, role, value) => None,
                role => role,
            };
            if role.is_some() || Self::unpunctuated_date(statement).is_none() {
                return Some(Self { label, role, value });
            }
        }
        Self::unpunctuated_date(statement)
    }

    fn unpunctuated_date(statement: &'a str) -> Option<Self> {
        let (role, rest) = Role::leading(statement).filter(|(role, _)| role.is_date())?;
        let value = rest.trim_start_matches([' ', '*', '_', '-']);
        dates::leading(value).map(|_| Self { label: "", role: Some(role), value })
    }
}

/// False where a word such as `State` or `Data` has its everyday meaning.
pub fn suits(label: &str, role: Role, value: &str) -> bool {
    let is_stage = || role == Role::Status && VOCABULARY.stages.leading(value).is_some();
    let is_day =
        || role.is_date() && dates::leading(value.trim_start_matches(['\n', ' ', '*'])).is_some();
    !Word::Ambiguous.is(label) || is_stage() || is_day()
}

/// The lines of `body`, each together with those that continue it. Joined by line feeds, they are
/// the body again. Code is marked `true`.
pub fn statements(body: &str) -> Vec<(String, bool)> {
    let mut statements: Vec<(String, bool)> = Vec::new();
    let mut blanks = 0;
    for (line, is_code) in outline::code_lines(body) {
        let line = line.trim_end();
        if line.is_empty() {
            blanks += 1;
            continue;
        }
        match statements.last_mut() {
            Some((above, false)) if !is_code && continues(above, line, blanks) => {
                above.extend([&"\n".repeat(blanks + 1), line]);
            }
            _ => {
                statements.extend(std::iter::repeat_n((String::new(), false), blanks));
                statements.push((line.to_owned(), is_code));
            }
        }
        blanks = 0;
    }
    statements
}

fn continues(above: &str, line: &str, blanks: usize) -> bool {
    let label = Field::parse(line).map(|field| field.label);
    let names_record = !reference::leading(line).0.is_empty();
    let last = above.rsplit('\n').next().unwrap_or(above);
    let ends_in_link = tails(last).any(|tail| VOCABULARY.links.exact(tail).is_some());
    if names_record && (ends_in_link || is_list_of_links(above, line)) {
        return true;
    }
    if label
        .is_some_and(|label| Role::of(label).is_some() || VOCABULARY.links.exact(label).is_some())
    {
        return false;
    }
    let awaits_value = Field::parse(last).is_some_and(|field| {
        field.value.is_empty() && field.role.is_some_and(|role| role.is_field())
    });
    let is_wrapped = line.trim_start_matches(['>', ' ']).starts_with(char::is_lowercase);
    label.is_none() && awaits_value || blanks == 0 && is_wrapped
}

/// Whether `line` is a further item of the list that follows a phrase such as `Supersedes:`.
fn is_list_of_links(above: &str, line: &str) -> bool {
    let Some((first, items)) = above.split_once('\n') else { return false };
    VOCABULARY.links.exact(first).is_some() && ITEM.is_match(items) && ITEM.is_match(line)
}

/// The fields of a line that holds several, as in `Date: 2024-05-01 · Status: Accepted`.
pub fn side_by_side(statement: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    for found in SEPARATOR.captures_iter(statement) {
        let Some(whole) = found.get(0) else { continue };
        let next = found.get(1).map_or(whole.end(), |label| label.start());
        let follows = Field::parse(&statement[next..]);
        let is_field =
            follows.is_some_and(|field| !statement[next..].contains(&format!("{} |", field.label)));
        if is_field && !statement.starts_with('|') && !is_blank(&statement[start..whole.start()]) {
            parts.push(&statement[start..whole.start()]);
            start = next;
        }
    }
    parts.push(&statement[start..]);
    parts
}

/// `body` with each table whose columns are fields turned into one line for each field. A table
/// with more rows than `most_rows` is about other things.
pub fn unfold_tables(body: &str, most_rows: usize) -> String {
    let mut unfolded = body.to_owned();
    for table in outline::tables(body).iter().rev().filter(|table| table.rows.len() <= most_rows) {
        let roles: Vec<_> = table.header.iter().filter_map(|cell| Role::of(cell)).collect();
        let has_columns = roles.len() > 1 || table.header.len() > 2;
        if has_columns && roles.iter().any(|&role| role.is_field()) {
            let cells = table.rows.iter().flat_map(|row| table.header.iter().zip(row));
            let lines = cells.map(|(label, value)| format!("{label}: {value}\n"));
            unfolded.replace_range(table.range.clone(), &lines.collect::<String>());
        }
    }
    unfolded
}

/// `section`, and below it a section for each paragraph with a label such as `**Decision:**`.
pub fn labels_as_sections(section: &Section) -> Vec<Section> {
    let mut sections = vec![Section { body: String::new(), ..section.clone() }];
    let mut open = 0;
    for (line, is_code) in outline::code_lines(&section.body) {
        let is_label = |part: &&str| Field::parse(part).is_some_and(|field| field.role.is_some());
        let parts = if is_code || line.starts_with("  ") { Vec::new() } else { side_by_side(line) };
        let parts = if parts.iter().any(is_label) { parts } else { vec![line] };
        for part in parts {
            let field = Field::parse(part).filter(|_| !is_code && !line.starts_with("  "));
            let mut text = part;
            match field.map(|field| (label_role(&field), field)) {
                Some((Some(role), field)) if role >= Role::Decision => {
                    let heading = field.label.to_owned();
                    sections.push(Section {
                        level: section.level + 1,
                        heading,
                        body: String::new(),
                    });
                    (open, text) = (sections.len() - 1, field.value);
                }
                // The record's own fields may stand anywhere among the paragraphs.
                Some((Some(_), _)) => open = 0,
                Some((None, field)) if VOCABULARY.links.exact(field.label).is_some() => open = 0,
                _ => {}
            }
            sections[open].body.extend([text, "\n"]);
        }
    }
    sections
}

/// As a label, `Rejected:` introduces the options that were.
fn label_role(field: &Field) -> Option<Role> {
    field.role.or_else(|| super::options::is_rejection(field.label).then_some(Role::Alternatives))
}
