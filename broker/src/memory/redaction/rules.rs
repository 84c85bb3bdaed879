//! Runs the rules of `rules.toml`, whose head explains their fields.
//!
//! One pass finds every rule's hints. A pattern is compiled only once it is hinted at, and then
//! reads each hinted line once, so the work is linear in the text.

use std::{
    ops::Range,
    sync::{LazyLock, OnceLock},
};

use aho_corasick::AhoCorasick;
use regex_lite::Regex;
use serde::Deserialize;

use super::check::Check;

/// Where a word starts, also after an escape (`\n`, `\u003d`, `%3D`) or a colour code.
const WORD_START: &str =
    r"(?:\b|_|\\[nrt]|\\u[[:xdigit:]]{4}|(?:\\x|%|%25)[[:xdigit:]]{2}|\[[\d;]*[mK])";
/// The most that may stand between a hint and its `followed_by`. It fits a host's name.
const LONGEST_NAME: usize = 100;

pub static RULES: LazyLock<Rules> = LazyLock::new(Rules::load);

pub struct Rules {
    pub rules: Vec<Rule>,
    hints: AhoCorasick,
    /// For each hint, its rule's position.
    hinted_rules: Vec<usize>,
}

#[derive(Deserialize)]
pub struct Rule {
    pub kind: String,
    hints: Vec<String>,
    followed_by: Option<String>,
    #[serde(default)]
    multiline: bool,
    pattern: String,
    #[serde(default)]
    check: Check,
    #[cfg(test)]
    pub catches: String,
    #[cfg(test)]
    pub spares: String,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

pub struct Secret {
    pub range: Range<usize>,
    pub kind: &'static str,
    /// Its rule's position.
    rank: usize,
}

/// The secrets in `text`, in order. Those that overlap are one, named by the earliest rule.
pub fn find(text: &str) -> Vec<Secret> {
    let mut secrets = Vec::new();
    let mut searched_to = Vec::new();
    for hint in RULES.hints.find_overlapping_iter(text) {
        searched_to.resize(RULES.rules.len(), 0);
        let rank = RULES.hinted_rules[hint.pattern().as_usize()];
        let rule = &RULES.rules[rank];
        if hint.start() < searched_to[rank] || !rule.can_go_on_with(&text[hint.end()..]) {
            continue;
        }
        let region = if rule.multiline { 0..text.len() } else { line_at(text, hint.start()) };
        searched_to[rank] = region.end;
        secrets.extend(rule.find(text, region).map(|range| Secret {
            range,
            kind: &rule.kind,
            rank,
        }));
    }
    secrets.sort_unstable_by_key(|secret| secret.range.start);
    secrets.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
            if next.rank < kept.rank {
                (kept.rank, kept.kind) = (next.rank, next.kind);
            }
        }
        overlaps
    });
    secrets
}

fn line_at(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].rfind('\n').map_or(0, |feed| feed + 1);
    start..text[at..].find('\n').map_or(text.len(), |feed| at + feed)
}

impl Rules {
    fn load() -> Self {
        #[derive(Deserialize)]
        struct File {
            parts: std::collections::BTreeMap<String, String>,
            rule: Vec<Rule>,
        }

        let File { mut parts, rule: mut rules } =
            toml_edit::de::from_str(include_str!("rules.toml")).expect("the rules are tested");
        parts.insert("start".into(), WORD_START.into());
        for (name, part) in parts {
            let name = format!("{{{name}}}");
            rules.iter_mut().for_each(|rule| rule.pattern = rule.pattern.replace(&name, &part));
        }
        let (hinted_rules, hints): (_, Vec<_>) = (0..)
            .zip(&rules)
            .flat_map(|(rank, rule)| rule.hints.iter().map(move |hint| (rank, hint)))
            .unzip();
        let hints = AhoCorasick::builder().ascii_case_insensitive(true).build(hints);
        Self { hints: hints.expect("the hints are tested"), hinted_rules, rules }
    }
}

impl Rule {
    /// Spares the pattern prose that only mentions a password or a token.
    fn can_go_on_with(&self, after_hint: &str) -> bool {
        let Some(wanted) = &self.followed_by else { return true };
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.\"'`*\\".contains(byte);
        let after_name = after_hint.bytes().take(LONGEST_NAME).skip_while(is_in_name);
        let mut signs = after_name.filter(|byte| !matches!(byte, b' ' | b'\t'));
        signs.next().is_some_and(|sign| wanted.as_bytes().contains(&sign))
    }

    fn find(&self, text: &str, region: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let compile = || Regex::new(&self.pattern).expect("the patterns are tested");
        let (offset, text) = (region.start, &text[region]);
        self.compiled.get_or_init(compile).captures_iter(text).filter_map(move |groups| {
            let value = groups.iter().skip(1).flatten().next()?;
            let is_secret = self.check.passes(value.as_str(), &text[value.end()..]);
            is_secret.then(|| offset + value.start()..offset + value.end())
        })
    }
}
