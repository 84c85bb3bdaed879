//! How records are numbered, and how one names another.

use percent_encoding::percent_decode_str;

use super::vocabulary::{Word, normal};
use crate::import::{dates, outline::patterns};

/// The `LIB-ADR-0007` of a file's name or a heading.
#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    /// The prefix in lower case. It is empty when there is none, or only a word such as `ADR`.
    pub series: String,
    pub value: u32,
}

/// Another record, by its file's name without the extension, its number, or both.
#[derive(Debug, PartialEq)]
pub struct Reference {
    pub stem: Option<String>,
    pub number: Option<Number>,
}

patterns! {
    NUMBER = r"^\[?((?:[A-Za-z]+[_-]){0,4}[A-Za-z]+[ _#-]{0,2}|#)?(\d{1,5})\]?";
    LINK = r"^\[([^\]]*)\]\(<?([^)#>]*)[^)]*\)|^\[\[([^\]|#]+)[^\]]*\]\]";
    FILE = r"^[\w./-]+\.(?:md|rst|adoc)\b";
    GAP = r#"^(?:[\s:：*_,&"'`|>(→+-]|–|—|\s*(?:and|und|et|y|e)\s)*"#;
    QUANTITY = r"^(?:%|(?:-|–|/|,)\d{2,}\s+\w)";
    CLOSERS = r#"^[*_"'`\]]*"#;
}

/// Fewer digits after a word are as likely a version, as in `utf-8` or `oauth-2`.
const PADDED_DIGITS: usize = 3;
/// Longer prefixes in capitals are as likely a product's name.
const SHORT_PREFIX: usize = 3;

impl Number {
    /// The number that `text` starts with, and what follows it. A date is no number.
    pub fn leading(text: &str) -> Option<(Self, &str)> {
        let found = NUMBER.captures(text)?;
        let (digits, rest) = (found.get(2)?, &text[found[0].len()..]);
        let prefix = found.get(1).map_or("", |prefix| prefix.as_str());
        let series = normal(prefix);
        let is_named = series.split(' ').any(|word| Word::Series.is(word));
        let is_code = series.len() == 1 && !prefix.ends_with(' ') && "ad".contains(&series)
            || series.len() <= SHORT_PREFIX
                && prefix.ends_with('-')
                && prefix == prefix.to_uppercase();
        let is_padded = digits.len() >= PADDED_DIGITS && digits.as_str().starts_with('0');
        let mut after = rest.chars();
        let runs_on = match after.next() {
            Some('.') => after.next().is_some_and(|c| c.is_ascii_digit()),
            next => next.is_some_and(|c| c.is_ascii_alphanumeric()),
        };
        let is_date = dates::leading(&text[digits.start()..]).is_some();
        if runs_on || is_date || !(series.is_empty() || is_named || is_code || is_padded) {
            return None;
        }
        let series = if Word::Series.is(&series) { String::new() } else { series };
        Some((Self { series, value: digits.as_str().parse().ok()? }, rest))
    }

    /// Whether this, as a reference, may mean the record numbered `other`.
    pub fn names(&self, other: &Self) -> bool {
        let is_compatible = self.series.is_empty() || other.series.is_empty();
        self.value == other.value
            && (self.series == other.series || is_compatible && self.series.len() <= 1)
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", format!("{} {}", self.series, self.value).trim_start())
    }
}

/// The references that `text` starts with, and what follows them. One that is only mentioned
/// further on is not among them: `Nothing (builds on ADR-1)` names no record.
pub fn leading(mut text: &str) -> (Vec<Reference>, &str) {
    let mut references = Vec::new();
    loop {
        let gap = GAP.find(text).map_or("", |gap| gap.as_str());
        let start = &text[gap.len()..];
        // After a reference, a dash or a bracket opens a remark.
        let is_remark = !references.is_empty() && gap.contains(['(', '–', '—', ':']);
        let found =
            first(start).or_else(|| first(start.strip_prefix('[')?.trim_start_matches('"')));
        let Some((reference, rest)) = found.filter(|_| !is_remark) else {
            return (references, text);
        };
        references.push(reference);
        text = &rest[CLOSERS.find(rest).map_or(0, |closers| closers.end())..];
    }
}

/// The first reference anywhere in `text` that could be nothing else: a link, or a prefixed number.
pub fn mentioned(text: &str) -> Option<Reference> {
    let starts = text.match_indices([' ', '(', '*']).map(|(at, _)| &text[at + 1..]);
    let starts =
        starts.filter(|start| !start.starts_with(|c: char| c.is_ascii_digit() || c == '#'));
    starts.filter_map(first).map(|(reference, _)| reference).next()
}

fn first(text: &str) -> Option<(Reference, &str)> {
    if let Some(link) = LINK.captures(text) {
        let label = link.get(1).map_or("", |label| label.as_str());
        return Some((
            to_file(link.get(2).or(link.get(3))?.as_str(), label),
            &text[link[0].len()..],
        ));
    }
    if let Some(file) = FILE.find(text) {
        return Some((to_file(file.as_str(), ""), &text[file.end()..]));
    }
    let (number, rest) = Number::leading(text)?;
    // The `2` of `2 older scripts` counts something.
    let is_bare = text.starts_with(|c: char| ('1'..='9').contains(&c));
    let word = rest.strip_prefix(' ').filter(|word| word.starts_with(char::is_alphabetic));
    if is_bare && (word.is_some_and(|word| !word.starts_with("and ")) || QUANTITY.is_match(rest)) {
        return None;
    }
    // The slug of `0003-use-redb` belongs to the reference.
    let slug = rest.strip_prefix('-').map(|slug| slug.trim_start_matches(is_in_slug));
    Some((Reference { stem: None, number: Some(number) }, slug.unwrap_or(rest)))
}

fn is_in_slug(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-'
}

fn to_file(target: &str, label: &str) -> Reference {
    let file = target.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let stem = percent_decode_str(stem).decode_utf8_lossy();
    // A number behind a web address may be another project's, or a pull request's.
    let number = Number::leading(&stem).or_else(|| Number::leading(label));
    let number = if target.contains("://") { None } else { number.map(|(number, _)| number) };
    Reference { stem: (!stem.is_empty()).then(|| stem.to_lowercase()), number }
}

impl std::fmt::Display for Reference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.stem, &self.number) {
            (Some(stem), _) => f.write_str(stem),
            (None, Some(number)) => write!(f, "record {number}"),
            (None, None) => f.write_str("a record"),
        }
    }
}
