//! Takes a record's heading apart: `ADR-7: Use redb (superseded by ADR-9)`, `2024-05-01 — Use redb`.

use super::{
    reference::{self, Number},
    vocabulary::{Relation, Role, VOCABULARY, Word, is_blank},
};
use crate::import::{dates, outline::patterns};

patterns! {
    GAP = r"^(?:[\s.:)\]|-]|：|–|—|·)*";
    AFTER_NUMBER = r"^(?:\s*(?:[.:)-]|：|–|—|·)|\s*$)";
    REMARK = r"\s*(?:[(\[（]([^()\[\]（）]+)[)\]）]|\s(?:-|–|—)\s+([^—–]+))\s*$";
    TAG = r"^\[([^\]]+)\]\s*";
    STRUCK = r"^(?:\*\*)?~~(.+?)~~";
}

/// A longer heading that mentions decisions is a sentence about one.
const COLLECTION_WORDS: usize = 8;

#[derive(Default)]
pub struct Heading {
    pub title: String,
    pub number: Option<Number>,
    pub date: Option<String>,
    /// A status or a link that was set apart in it.
    pub status: Option<String>,
    pub is_struck: bool,
}

impl Heading {
    pub fn parse(text: &str) -> Self {
        let mut heading = Self::default();
        let mut rest = text.trim();
        // A number, a date and a status come in any order.
        while let Some(shorter) = heading.take_prefix(rest) {
            rest = &shorter[GAP.find(shorter).map_or(0, |gap| gap.end())..];
        }
        while let Some(shorter) = heading.take_suffix(rest) {
            rest = shorter;
        }
        let unstruck = STRUCK.replace(rest, "$1");
        // `~~Redis~~ Valkey` is a correction, and not an ending.
        heading.is_struck = STRUCK.find(rest).is_some_and(|struck| {
            let after = &rest[struck.end()..];
            !after.trim_start().starts_with(char::is_alphanumeric) && !after.contains('→')
        });
        heading.title = if heading.is_struck { unstruck.into_owned() } else { rest.to_owned() };
        if heading.is_struck && heading.number.is_none() {
            let inner = Self::parse(&heading.title.replace("~~", ""));
            return Self { is_struck: true, status: heading.status.or(inner.status), ..inner };
        }
        heading
    }

    fn take_prefix<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let bare = text.trim_start_matches(|c: char| !c.is_alphanumeric() && !"~`<{".contains(c));
        if let Some((date, rest)) = dates::leading(bare).filter(|_| self.date.is_none()) {
            self.date = Some(date.to_owned());
            return Some(rest);
        }
        if let Some((number, rest)) = Number::leading(bare).filter(|_| self.number.is_none()) {
            // The number of `3 replicas per shard` is part of the title.
            let is_bare = bare.starts_with(|c: char| ('1'..='9').contains(&c));
            let is_code =
                !number.series.is_empty() && !bare.contains("-0") && !bare.contains("ADR");
            if AFTER_NUMBER.is_match(rest) || !(is_bare || is_code && number.series.len() > 1) {
                self.number = Some(number);
                return Some(rest);
            }
        }
        if let Some(tag) = TAG.captures(text).filter(|tag| is_status(&tag[1])) {
            self.status = Some(tag[1].to_owned());
            return Some(&text[tag[0].len()..]);
        }
        let (label, rest) = bare.split_once([':', '：']).or_else(|| bare.split_once(" - "))?;
        let is_label =
            Word::Series.is(label) || matches!(Role::of(label), Some(Role::Title | Role::Decision));
        is_label.then_some(rest)
    }

    fn take_suffix<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let found = REMARK.captures(text)?;
        let remark = found.get(1).or(found.get(2))?.as_str();
        if dates::leading(remark).is_some_and(|(_, rest)| is_blank(rest)) {
            self.date.get_or_insert_with(|| remark.to_owned());
        } else if is_status(remark) {
            self.status = Some(remark.to_owned());
        } else {
            return None;
        }
        Some(&text[..found.get(0)?.start()])
    }
}

fn is_status(remark: &str) -> bool {
    let is_link = VOCABULARY.links.leading(remark).is_some_and(|(relation, rest)| {
        relation != Relation::Amends && !reference::leading(rest).0.is_empty()
    });
    let is_stage = VOCABULARY
        .stages
        .leading(remark)
        .is_some_and(|(_, rest)| !rest.contains(char::is_alphabetic));
    is_link || is_stage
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
pub fn is_numbered(heading: &str) -> bool {
    let start = heading.trim_start_matches(|c: char| !c.is_alphanumeric());
    Heading::parse(heading).number.is_some()
        && !start.starts_with(|c: char| ('1'..='9').contains(&c))
}
