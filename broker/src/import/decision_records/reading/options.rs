//! The options that a record turned down. Calling the chosen one rejected would be worse than
//! naming none, and they are all in the reasoning.

use super::vocabulary::{Role, Stage, VOCABULARY, Word, is_blank, normal, tails};
use crate::import::{
    collector::collapse_spaces,
    outline::{self, Section, Table, patterns},
};

patterns! {
    CHOICE = r#"^(?:["“«„「]\s*([^"”“»」]+)["”“»」]|(.+?)(?:,? because|\.\s|\.?$))"#;
    LABEL = r"^ *(\w{1,2}) *(?:[.:)-]|：|–|—) *";
    NUMBERING = r"^(?:\d+|[A-Z])[.)] +";
    BOLD_LEAD = r"(?m)^\*\*([^*]+)\*\*";
    REMARK = r"[(\[]([^)\]]*)|（(.*)）|\s(?:-|–|—)\s+(\S+)\s*$";
}

pub fn is_rejection(label: &str) -> bool {
    VOCABULARY.stages.exact(label) == Some(Stage::Rejected)
}

/// The options in `tree`, a section with those below it, less the one that `decision` chose.
pub fn turned_down(tree: &[Section], role: Role, decision: &str) -> Vec<String> {
    let options = listed(tree);
    let decision = outline::plain(decision);
    let stated = stated_choice(&decision).map(words);
    let only = |fits: &dyn Fn(&str) -> bool| {
        let mut fitting = (0..options.len()).filter(|&at| fits(&options[at]));
        fitting.next().filter(|_| fitting.next().is_none())
    };
    let by_statement = stated.as_ref().and_then(|stated| {
        let overlaps = |name: String| name.contains(stated) || stated.contains(&name);
        only(&|option| words(option) == *stated).or_else(|| only(&|option| overlaps(words(option))))
    });
    let opening = decision.split(". ").next().unwrap_or_default();
    let by_mention = || {
        let is_named = |option: &str| {
            let (label, name) = split_label(option);
            let name = name.split([':', '(', '—', '–']).next().unwrap_or(name);
            let named_by = |part: &str| !is_blank(part) && words(opening).contains(&words(part));
            named_by(label) || (role == Role::Options || !label.is_empty()) && named_by(name)
        };
        if Word::Negation.is_in(opening) { None } else { only(&is_named) }
    };
    let chosen = by_statement.or_else(|| only(&is_marked_chosen)).or_else(by_mention);
    if chosen.is_none() && (role == Role::Options || stated.is_some()) {
        return Vec::new();
    }
    let others = options.iter().enumerate().filter(|(at, _)| Some(*at) != chosen);
    others.map(|(_, option)| split_label(option).1.to_owned()).collect()
}

/// What follows a label such as `Chosen option:`.
fn stated_choice(decision: &str) -> Option<&str> {
    let value = tails(decision).find_map(|tail| {
        let (role, rest) = Role::leading(tail)?;
        let is_about_option = Word::Option.is_in(&tail[..tail.len() - rest.len()]);
        let value = rest.trim_start().strip_prefix([':', '：'])?;
        (role == Role::Decision && is_about_option).then_some(value.trim_start())
    })?;
    let found = CHOICE.captures(value)?;
    Some(found.get(1).or(found.get(2))?.as_str())
}

/// Its subheadings, or else its table, its paragraphs' bold openings, its list, or its one line.
fn listed(tree: &[Section]) -> Vec<String> {
    let body = &tree[0].body;
    let headings = outline::subtrees(&tree[1..]).map(|tree| tree[0].heading.clone());
    let bold =
        BOLD_LEAD.captures_iter(body).map(|found| found[1].trim_end_matches([':', '.']).to_owned());
    let is_one_line = !body.starts_with('\n') && !body.trim().contains("\n\n");
    let line = if is_one_line { outline::plain(body) } else { String::new() };
    let items = Vec::from_iter(outline::items(body).iter().map(|item| outline::plain(&item.lead)));
    let opens_with_list =
        body.trim_start().starts_with(['-', '1']) || body.trim_start().starts_with("* ");
    let mut headings: Vec<_> = headings.collect();
    // Beside `Option 1` and `Option 2`, `Comparison` is none.
    if headings.iter().any(|heading| !split_label(heading).0.is_empty()) {
        headings.retain(|heading| !split_label(heading).0.is_empty());
    }
    let ways: [Vec<String>; 5] = [
        headings,
        outline::tables(body).first().map(tabled).unwrap_or_default(),
        if opens_with_list { Vec::new() } else { bold.collect() },
        items,
        line.split("; ").map(str::to_owned).collect(),
    ];
    let is_option =
        |name: &String| !is_blank(name) && Role::of(name).is_none() && !Word::Nothing.is(name);
    let mut found =
        ways.into_iter().map(|names| Vec::from_iter(names.into_iter().filter(is_option)));
    found.find(|names| !names.is_empty()).unwrap_or_default()
}

fn tabled(table: &Table) -> Vec<String> {
    let corner = table.header.first().map_or("", String::as_str);
    if Word::Criterion.is(corner) {
        return table.header[1..].iter().map(|cell| outline::plain(cell)).collect();
    }
    // A first column of `A`, `B` or `1`, `2` only counts the rows.
    let cell = |row: &Vec<String>, at: usize| row.get(at).map(|cell| outline::plain(cell));
    let is_counted = table.rows.iter().all(|row| cell(row, 0).is_some_and(|cell| cell.len() == 1));
    let name = |row| {
        let first = cell(row, 0)?;
        Some(if is_counted { format!("Option {first}: {}", cell(row, 1)?) } else { first })
    };
    table.rows.iter().filter_map(name).collect()
}

fn is_marked_chosen(option: &str) -> bool {
    let remarks =
        REMARK.captures_iter(option).filter_map(|found| found.iter().skip(1).flatten().next());
    let says_so = |remark: &str| {
        let is_accepted =
            VOCABULARY.stages.exact(remark) == Some(Stage::Accepted) && normal(remark) != "current";
        (Word::Chosen.is_in(remark) || is_accepted) && !Word::Negation.is_in(remark)
    };
    let ends_so = tails(option).last().is_some_and(|last| Word::Chosen.is(last))
        && !Word::Negation.is_in(option);
    option.contains(['✅', '✔', '✓'])
        || ends_so
        || remarks.into_iter().any(|remark| says_so(remark.as_str()))
}

/// The `Option B` of `Option B: Slate`, if there is one, and the rest.
fn split_label(option: &str) -> (&str, &str) {
    let option = option.trim_start_matches(['❌', '✗', ' ']);
    let labelled =
        Word::Option.strip(option).and_then(|rest| Some(&rest[LABEL.find(rest)?.end()..]));
    match labelled.filter(|name| !name.is_empty()) {
        Some(name) => (&option[..option.len() - name.len()], name),
        None => ("", &option[NUMBERING.find(option).map_or(0, |number| number.end())..]),
    }
}

/// In lower case and between single spaces, so that one text can be sought in another by words.
fn words(text: &str) -> String {
    let spaced =
        text.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !"+#".contains(c), " ");
    format!(" {} ", collapse_spaces(&spaced))
}
