//! What a decision record says of its status, its date and the records around it. These lines
//! change over a record's life, so they are kept apart from the text that its id follows from.

use super::page;

/// Later stages win, because a record often keeps the lines of its earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Proposed,
    Accepted,
    Rejected,
    Withdrawn,
    Superseded,
}

#[derive(Default)]
pub struct Lifecycle {
    pub stage: Option<Stage>,
    /// The status in the record's own words.
    pub wording: Vec<String>,
    pub date: Option<String>,
    pub supersedes: Vec<Reference>,
    pub superseded_by: Vec<Reference>,
}

/// Another record, by its file's name without the extension, its number, or both.
#[derive(Debug, PartialEq)]
pub struct Reference {
    pub stem: Option<String>,
    pub number: Option<u32>,
}

macro_rules! patterns {
    ($($name:ident = $pattern:expr;)*) => {
        $(static $name: std::sync::LazyLock<regex_lite::Regex> = std::sync::LazyLock::new(|| {
            regex_lite::Regex::new($pattern).expect("a tested pattern")
        });)*
    };
}
pub(super) use patterns;

patterns! {
    LABELLED = concat!(
        r"(?i)^[-*+>|_\s]*(status|date|created|decided|(?:last[ _-])?(?:updated|modified))",
        r"[*_\s]*[:|][*_\s]*(.*?)[*_|\s]*$",
    );
    LINEAGE_LINE = concat!(
        r"(?i)^[-*+>|_\[\s]*",
        r"(?:super[sc]ede[sd]|replaces|(?:replaced|amended|refined)[ _-]by)(?:\b|_)",
    );
    LINEAGE = concat!(
        r"(?i)\b(partially |partly )?",
        r"(?:((?:super[sc]eded|replaced)[*_]*(?: on \S+)?[ _-]?by)|super[sc]edes|replaces)\b",
    );
    LINK = r"\[([^\]]*)\]\(<?([^)#>]*)[^)]*\)|([\w.-]+\.md)\b";
    NUMBERED = r"(?i)\badr[ _#-]*(\d+)";
    LEADING_NUMBERS = r#"^(?:[\s:#*,&"'\[\]|]|and\b|\d+\b)*"#;
    FILE_NUMBER = r"(?i)^(?:adr[ _#-]*)?(\d{1,5})(?:\D|$)";
    ISO_DATE = r"\b\d{4}-\d\d-\d\d";
    NEGATED = r"(?i)^\W*(?:not|never|non)\W+(?:accepted|approved|adopted|active|chosen|pursued)\b";
    NOT_YET = concat!(
        r"(?i)^\W*not\W+(?:(?:yet\W+)?(?:decided|final)",
        r"|yet\W+(?:accepted|approved|adopted)|(?:accepted|approved|adopted)\W+yet)\b",
    );
    STRUCK = r"~~.*?~~|<!--.*?-->";
}

impl Lifecycle {
    /// Takes a line such as `* Status: accepted` or `Supersedes ADR-3`. False for any other.
    pub fn take_labelled(&mut self, line: &str) -> bool {
        let is_lineage = LINEAGE_LINE.is_match(line);
        if is_lineage {
            self.take_lineage(line);
        }
        is_lineage || self.take_field(line)
    }

    /// Takes a labelled status or date. False for any other line.
    pub fn take_field(&mut self, line: &str) -> bool {
        let Some(labelled) = LABELLED.captures(line) else { return false };
        match labelled[1].to_lowercase().as_str() {
            "status" => self.take_status(&labelled[2]),
            "date" => self.take_date(&labelled[2]),
            _ if self.date.is_none() => self.take_date(&labelled[2]),
            _ => {}
        }
        true
    }

    pub fn take_date(&mut self, text: &str) {
        let text = STRUCK.replace_all(text, "");
        let date = text.trim_matches(|c: char| c.is_whitespace() || "-*_`".contains(c));
        if !date.is_empty() {
            self.date = Some(date.to_owned());
        }
    }

    pub fn take_status(&mut self, line: &str) {
        let line = STRUCK.replace_all(line, "");
        let wording = page::plain(line.trim());
        let mut words = wording.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        let Some(first) = words.next() else { return };
        let stage = match first.to_lowercase().as_str() {
            "proposed" | "proposal" | "draft" | "pending" | "rfc" | "open" => Some(Stage::Proposed),
            "accepted" | "approved" | "adopted" | "active" | "decided" | "implemented" | "done"
            | "final" | "amended" => Some(Stage::Accepted),
            "rejected" | "declined" | "abandoned" | "denied" | "refused" | "unaccepted"
            | "unapproved" | "disapproved" => Some(Stage::Rejected),
            "not" if NOT_YET.is_match(&wording) => Some(Stage::Proposed),
            "not" | "never" | "non" if NEGATED.is_match(&wording) => Some(Stage::Rejected),
            "deprecated" | "withdrawn" | "obsolete" | "retired" | "reverted" => {
                Some(Stage::Withdrawn)
            }
            "superseded" | "superceded" | "replaced" => Some(Stage::Superseded),
            _ => None,
        };
        self.stage = self.stage.max(stage);
        self.take_lineage(&line);
        self.wording.push(wording);
    }

    fn take_lineage(&mut self, line: &str) {
        let phrases = LINEAGE.captures_iter(line);
        for (phrase, named) in phrases.zip(LINEAGE.split(line).skip(1)) {
            let others = references(named);
            match (phrase.get(1), phrase.get(2)) {
                // What is replaced in part still stands.
                (Some(_), _) => {}
                (None, None) => self.supersedes.extend(others),
                // Templates have `Superseded by: none`.
                (None, Some(_)) if others.is_empty() => {}
                (None, Some(_)) => {
                    self.stage = Some(Stage::Superseded);
                    self.superseded_by.extend(others);
                }
            }
        }
    }
}

/// The 7 of `0007-use-redb` or `ADR 7: Use redb`. A date is no number.
pub fn number(name: &str) -> Option<u32> {
    let is_dated = ISO_DATE.find(name).is_some_and(|date| date.start() == 0);
    if is_dated {
        return None;
    }
    FILE_NUMBER.captures(name)?[1].parse().ok()
}

fn references(text: &str) -> Vec<Reference> {
    let linked = LINK.captures_iter(text).filter_map(|link| {
        let file =
            link.get(2).or(link.get(3))?.as_str().trim_end_matches('/').rsplit('/').next()?;
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem).replace("%20", " ");
        let number = number(&stem).or_else(|| number(link.get(1)?.as_str()));
        Some(Reference { stem: Some(stem.to_lowercase()), number })
    });
    let mut references: Vec<_> = linked.collect();
    let text = LINK.replace_all(text, ";");
    let text = ISO_DATE.replace_all(&text, ";");
    let bare = LEADING_NUMBERS.find(&text).map_or("", |numbers| numbers.as_str());
    let numbers =
        bare.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
    let numbers =
        numbers.chain(NUMBERED.captures_iter(&text).filter_map(|found| found[1].parse().ok()));
    references.extend(numbers.map(|number| Reference { stem: None, number: Some(number) }));
    references
}

#[cfg(test)]
mod tests {
    use super::{Stage::*, *};

    #[test]
    fn status_lines_give_their_stage_and_neighbours() {
        let rows: [(_, _, &[u32], &[u32]); _] = [
            ("* Status: accepted <!-- optional -->", Some(Accepted), &[], &[]),
            ("**Status:** ~~Accepted~~ Deprecated", Some(Withdrawn), &[], &[]),
            ("Status: Not accepted", Some(Rejected), &[], &[]),
            ("Status: **never** adopted", Some(Rejected), &[], &[]),
            ("Status: Unapproved", Some(Rejected), &[], &[]),
            ("Status: not yet approved", Some(Proposed), &[], &[]),
            ("Status: Accepted, not implemented", Some(Accepted), &[], &[]),
            ("| Status | 🟡 Proposed |", Some(Proposed), &[], &[]),
            ("Status: Accepted. We rejected the rest", Some(Accepted), &[], &[]),
            ("Status: accepted, supersedes ADR-0002 and ADR-3", Some(Accepted), &[2, 3], &[]),
            ("Status: accepted, partially superseded by ADR-9", Some(Accepted), &[], &[]),
            ("Status: superseded on 2024-05-01 by 0012", Some(Superseded), &[], &[12]),
            ("Superceded by [5. Keep 3 copies](0005-keep.md)", Some(Superseded), &[], &[5]),
            ("superseded_by: [7, 8]", Some(Superseded), &[], &[7, 8]),
            ("**Superseded by:** none", None, &[], &[]),
            ("- Supersedes: 4. Keep 3 copies", None, &[4], &[]),
        ];
        for (line, stage, earlier, later) in rows {
            let mut lifecycle = Lifecycle::default();
            assert!(lifecycle.take_labelled(line), "{line}");
            let numbers = |all: &[Reference]| {
                all.iter().filter_map(|reference| reference.number).collect::<Vec<_>>()
            };
            assert_eq!(lifecycle.stage, stage, "{line}");
            assert_eq!(numbers(&lifecycle.supersedes), earlier, "{line}");
            assert_eq!(numbers(&lifecycle.superseded_by), later, "{line}");
        }
    }
}
