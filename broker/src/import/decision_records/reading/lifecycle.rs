//! What a record says of its status, its date and the records around it.
//!
//! Only an explicit status or link ends a decision. What merely sounds like one becomes a doubt.

use std::collections::BTreeSet;

use protocol::text::one_line;

use super::{
    fields::{self, Field},
    reference::{self, Reference},
    vocabulary::{Relation, Role, Stage, VOCABULARY, Word, is_blank, tails},
};
use crate::import::{
    dates,
    outline::{self, patterns},
};

#[derive(Default)]
pub struct Lifecycle {
    pub stage: Option<Stage>,
    /// The status in the record's own words.
    pub wording: Vec<String>,
    pub date: Option<String>,
    pub supersedes: Vec<Reference>,
    pub superseded_by: Vec<Reference>,
    /// Whether the status is a template's list of all that it could be.
    pub is_menu: bool,
    /// What was not acted on, such as words that only sound like an ending.
    pub remarks: Vec<String>,
    date_role: Option<Role>,
    stages: BTreeSet<Stage>,
}

patterns! {
    UNSAID = r"(?s)~~.*?~~|<!--.*?-->|\[ \][^\[\n]*|\[[xX]\]|:[a-z_]+:";
    LINK = r"\[[^\]]*\]\([^)]*\)";
    CLAUSE_END = r"\[[^\]]*\]\([^)]*\)|([.;,]\s|[(\[→（、，。；]|->|\s(?:-|–|—|and)\s)";
    SENTENCE_END = r"[.;]\s|。";
    DATED_BY = r"(?i)\s(?:on|in)\s+\d[\d/.-]+(\s+by)\b";
    BADGE = r"(?i)!\[[^\]]*\]\([^)]*status-(\w+)[^)]*\)";
}

/// A status that offers this many stages has chosen none.
const MENU_STAGES: usize = 3;
/// Enough of a doubtful statement to find it by.
const QUOTED_BYTES: usize = 160;

impl Lifecycle {
    /// Takes the statements of `body` that are fields or links, and returns the others.
    pub fn take_fields(&mut self, body: &str) -> String {
        let mut remains = Vec::new();
        let (earlier, mut is_past_status) = (self.wording.len(), false);
        for (statement, is_code) in fields::statements(&fields::unfold_tables(body, 1)) {
            // A second status, after prose, is that of whatever the prose is about.
            let field = Field::parse(&statement);
            is_past_status |=
                field.is_none() && !is_blank(&statement) && self.wording.len() > earlier;
            let is_text = is_code
                || is_past_status && field.is_some_and(|field| field.role == Some(Role::Status));
            let mut parts = fields::side_by_side(&statement);
            let all = parts.len();
            parts.retain(|part| is_text || !self.take_field(part));
            match parts.len() {
                0 => {}
                left if left == all => remains.push(statement),
                _ => remains.push(parts.join(" · ")),
            }
        }
        remains.join("\n").trim().to_owned()
    }

    /// Takes a statement such as `* Status: accepted` or `Supersedes ADR-3`. False for any other.
    pub fn take_field(&mut self, statement: &str) -> bool {
        match Field::parse(statement).map(|field| (field.role, field.value)) {
            Some((Some(Role::Status), value)) => self.take_status(value),
            Some((Some(role), value)) if role.is_date() => self.take_date(role, value),
            _ => return self.take_link(&UNSAID.replace_all(statement, "")),
        }
        true
    }

    /// Takes the body of a Status section.
    pub fn take_status_section(&mut self, body: &str) {
        for (statement, is_code) in fields::statements(&fields::unfold_tables(body, usize::MAX)) {
            for part in fields::side_by_side(&statement).into_iter().filter(|_| !is_code) {
                match Field::parse(part).and_then(|field| field.role) {
                    Some(role) if role.is_field() => {
                        self.take_field(part);
                    }
                    _ => self.take_status(part),
                }
            }
        }
    }

    /// Of several dates, the one with the most telling label counts.
    pub fn take_date(&mut self, role: Role, text: &str) {
        let text = UNSAID.replace_all(text, "");
        let text = text.trim_matches(|c: char| c.is_whitespace() || "-*_`".contains(c));
        let date = if dates::read(text).is_some() { Some(text) } else { dates::find(text) };
        let has_date = self.date.as_deref().and_then(dates::read).is_some();
        match date {
            Some(date) if !has_date || self.date_role.is_none_or(|held| role < held) => {
                (self.date, self.date_role) = (Some(date.to_owned()), Some(role));
            }
            // It is kept to be reported.
            None if self.date.is_none() && !text.is_empty() => self.date = Some(text.to_owned()),
            _ => {}
        }
    }

    pub fn take_status(&mut self, statement: &str) {
        let statement = BADGE.replace_all(statement, "$1");
        let statement = UNSAID.replace_all(&statement, "");
        if is_blank(&statement) {
            return;
        }
        let wording = outline::plain(statement.trim());
        let statement = DATED_BY.replace_all(&statement, "$1");
        let offered =
            statement.split(['|', '/']).filter_map(|part| VOCABULARY.stages.leading(part));
        if offered.map(|(stage, _)| stage).collect::<BTreeSet<_>>().len() >= MENU_STAGES {
            self.is_menu = true;
        } else {
            self.take_clauses(&statement, &wording);
        }
        self.wording.push(wording);
    }

    fn take_clauses(&mut self, statement: &str, wording: &str) {
        let (links, doubts) = (self.supersedes.len(), self.remarks.len());
        let is_first = self.stages.is_empty();
        let mut understood = false;
        for (position, (clause, onwards)) in clauses(statement).into_iter().enumerate() {
            if self.take_link(onwards) {
                understood = true;
                continue;
            }
            let Some((stage, rest)) = leading_stage(onwards) else { continue };
            let opens = position == 0 && (is_first || stage >= Stage::Accepted);
            let stands_alone = leading_stage(clause).is_some_and(|(_, rest)| is_only_date(rest));
            let counts = if stage > Stage::Accepted {
                is_explicit(rest)
                    && (stands_alone || opens && (is_first || stage != Stage::Rejected))
            } else {
                opens || stands_alone
            };
            if !counts {
                continue;
            }
            self.stages.insert(stage);
            if stage == Stage::Superseded {
                self.superseded_by.extend(reference::mentioned(rest));
            } else if let Some(date) = dates::find(wording).filter(|_| stage <= Stage::Rejected) {
                let role = if stage == Stage::Accepted { Role::Date } else { Role::Created };
                self.take_date(role, dates::find(rest).unwrap_or(date));
            }
        }
        self.settle();
        let ends = |tail| {
            VOCABULARY.stages.leading(tail).is_some_and(|(stage, _)| stage >= Stage::Withdrawn)
        };
        let links_up =
            |tail| VOCABULARY.links.leading(tail).is_some_and(|(link, _)| link != Relation::Amends);
        let was_acted_on =
            understood || self.supersedes.len() > links || self.remarks.len() > doubts;
        let stands = self.stage <= Some(Stage::Accepted);
        if stands && !was_acted_on && tails(wording).any(|tail| ends(tail) || links_up(tail)) {
            self.doubt(wording);
        }
    }

    fn settle(&mut self) {
        let contradicts =
            [Stage::Accepted, Stage::Rejected].iter().all(|stage| self.stages.contains(stage));
        self.is_menu |= contradicts && self.stages.len() > MENU_STAGES;
        self.stage = if self.is_menu { None } else { self.stages.last().copied() };
    }

    /// Takes a statement that starts with a link to another record, or says that there is none.
    fn take_link(&mut self, statement: &str) -> bool {
        let leading = |start| {
            let (relation, rest) = VOCABULARY.links.leading(start)?;
            Some((relation, reference::leading(rest)))
        };
        let trailing = |start| {
            let (named, rest) = reference::leading(start);
            let (relation, rest) = VOCABULARY.trailing_links.leading(rest)?;
            (!named.is_empty()).then_some((relation, (named, rest)))
        };
        let found = without_lead_ins(statement)
            .find_map(|start| leading(start).or_else(|| trailing(start)));
        let Some((relation, (named, rest))) = found else { return false };
        if named.is_empty() {
            let is_empty = is_blank(rest) || Word::Nothing.strip(rest).is_some();
            // Some languages have one word for `supersedes` and `superseded`.
            let is_status = VOCABULARY.stages.exact(statement).is_some();
            if relation == Relation::Supersedes && !is_empty && reference::mentioned(rest).is_some()
            {
                self.doubt(&outline::plain(statement.trim()));
            }
            return is_empty && !is_status;
        }
        match relation {
            Relation::Amends => {}
            _ if is_partial(rest) => self.doubt(&outline::plain(statement.trim())),
            // `Supersedes ADR-3 retry rules` leaves the rest of it standing.
            Relation::Supersedes if runs_on(rest) => self.doubt(&outline::plain(statement.trim())),
            Relation::Supersedes => self.supersedes.extend(named),
            Relation::SupersededBy => {
                self.superseded_by.extend(named);
                self.stages.insert(Stage::Superseded);
                self.settle();
            }
        }
        true
    }

    /// Takes a stage that the record has from where it stands, unless it states its own.
    pub fn default_to(&mut self, stage: Option<Stage>) {
        self.stage = self.stage.or(stage);
    }

    /// What a person or a model should check.
    pub fn doubts(&self) -> Vec<String> {
        let mut doubts = self.remarks.clone();
        let is_unknown = self.stage.is_none() && self.supersedes.is_empty();
        if is_unknown && doubts.is_empty() && !self.wording.is_empty() {
            let wording = self.wording.join(" ");
            doubts.push(format!("the status {wording:?} is unknown, and was taken as accepted"));
        }
        doubts
    }

    fn doubt(&mut self, words: &str) {
        let words = one_line(words, QUOTED_BYTES);
        self.remarks.push(format!("{words:?} ends no decision outright, so it ended none"));
    }
}

/// Each clause of `statement`, alone and with all that follows it.
fn clauses(statement: &str) -> Vec<(&str, &str)> {
    let mut clauses = Vec::new();
    let mut start = 0;
    for end in CLAUSE_END.captures_iter(statement).filter_map(|found| found.get(1)) {
        clauses.push((&statement[start..end.start()], &statement[start..]));
        start = end.end();
    }
    clauses.push((&statement[start..], &statement[start..]));
    clauses.retain(|(clause, _)| clause.chars().any(char::is_alphabetic));
    clauses
}

/// `text`, and then `text` without each further word of an opening such as `This ADR is now`.
fn without_lead_ins(text: &str) -> impl Iterator<Item = &str> {
    let undated = dates::leading(text.trim_start_matches(|c: char| !c.is_alphanumeric()));
    let start = undated.map_or(text, |(_, rest)| rest);
    std::iter::successors(Some(start), |text| Word::LeadIn.strip(text))
}

fn leading_stage(text: &str) -> Option<(Stage, &str)> {
    without_lead_ins(text).find_map(|start| VOCABULARY.stages.leading(start))
}

/// Whether the word before `rest` is a status, unlike that of `Deprecated calls will fail`.
fn is_explicit(rest: &str) -> bool {
    let next = rest.trim_start_matches([' ', '*', '_', '\n']);
    let stands_apart = !next.starts_with(char::is_alphabetic) || is_only_date(next);
    let is_denied = Word::Nothing.is(rest);
    (stands_apart || Word::Connective.strip(next).is_some()) && !is_denied && !is_partial(rest)
}

fn runs_on(rest: &str) -> bool {
    rest.trim_start_matches(' ').starts_with(|c: char| c.is_ascii_lowercase())
        && Word::Connective.strip(rest).is_none()
}

fn is_only_date(text: &str) -> bool {
    let text = Word::Connective.strip(text).unwrap_or(text);
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    is_blank(dates::leading(text).map_or(text, |(_, rest)| rest))
}

/// Whether the rest of a sentence limits it to a part of the record.
fn is_partial(rest: &str) -> bool {
    let rest = LINK.replace_all(rest, "");
    let sentence = SENTENCE_END.split(&rest).next().unwrap_or_default();
    sentence.starts_with("s ")
        || sentence.starts_with('’')
        || sentence.contains('§')
        || Word::Partial.is_in(sentence)
}
