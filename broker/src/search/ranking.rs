//! From a query to a page of hits. Any word may match, and no query is a syntax error.

use foldhash::HashMap;
use protocol::text;

use super::{
    Closeness,
    excerpt::{self, excerpt},
    index::{Index, keep_best},
    meaning::fusion,
    segment::searchable,
    vocabulary::Term,
    words::{self, Shape},
};
use crate::memory::{
    Memory, Refusal, Slot, Status, briefing::BRIEFED, fold, listing::Filter, projects::Scope,
    status::Successors,
};

const LONGEST_QUERY: usize = 4096;
/// What a hit that no longer stands keeps of its score.
const OUTDATED: f32 = 0.7;
/// Bounds the work of a briefing, however large the project.
const RELEVANCE_BUDGET: usize = 6000;
const MOST_RELEVANT: usize = 48;
/// Below this share of the best score, a match is by chance.
const CHANCE: f32 = 0.3;
/// Each word that is completed costs a scan of the vocabulary.
const MOST_COMPLETED_WORDS: usize = 8;
/// Anything shorter starts too many other words.
const SHORTEST_COMPLETED_WORD: usize = 5;
/// What a longer word counts for, when its start was typed.
const COMPLETION_WEIGHT: f32 = 0.5;

pub struct Search<'a> {
    pub query: &'a str,
    pub filter: &'a Filter,
    pub limit: usize,
    pub cursor: Option<&'a str>,
    pub closeness: Option<&'a Closeness>,
}

pub struct Found {
    pub hits: Vec<Hit>,
    /// How many match from this page on, those in `hits` included.
    pub total: usize,
    /// Whether there are hits, and none shares a word with the query.
    pub by_meaning_alone: bool,
}

pub struct Hit {
    pub slot: Slot,
    pub excerpt: String,
    /// Continues the list after this hit.
    pub cursor: String,
}

pub fn page(
    index: &mut Index,
    memory: &Memory,
    scope: &Scope,
    search: &Search,
) -> Result<Found, Refusal> {
    let query = text::clip(search.query, LONGEST_QUERY);
    // The cursor leaves out later arrivals, which would shift the ranks.
    let (skipped, through) = match search.cursor {
        Some(cursor) => parse_cursor(cursor).ok_or(Refusal::BadCursor)?,
        None => (0, memory.last_arrival()),
    };
    search.filter.load(memory, scope);
    let candidates = search.filter.candidates(memory, scope);
    let admits = |slot: Slot| {
        candidates.as_ref().is_none_or(|slots| slots.binary_search(&slot).is_ok())
            && memory[slot].arrival <= through
            && search.filter.admits(&memory[slot])
    };
    let is_eligible = |slot: Slot| admits(slot) && scope.sees(&memory[slot]);
    let terms = query_terms(index, scope, &query);
    let mut scored = if terms.is_empty() {
        containing(memory, &query, is_eligible)
    } else {
        index.score(memory, scope, &terms, usize::MAX, admits)
    };
    let shares_no_word = scored.is_empty();
    if let Some(closeness) = search.closeness
        && !terms.is_empty()
    {
        scored = fusion::fuse(memory, scored, closeness, is_eligible);
        fusion::lift_exact(index, memory, scope, &query, &mut scored);
    }
    rank_successors_first(memory, &mut scored, is_eligible);

    let total = scored.len().saturating_sub(skipped);
    keep_best(memory, &mut scored, skipped.saturating_add(search.limit));
    let query = excerpt::Query::new(&index.vocabulary, &query, &terms);
    let hit = |(rank, (slot, _)): (usize, (Slot, f32))| Hit {
        slot,
        excerpt: excerpt(memory[slot].entry(), &query),
        cursor: format!("{rank}-{through}"),
    };
    let hits = (1..).zip(scored).skip(skipped).map(hit).collect();
    Ok(Found { hits, total, by_meaning_alone: shares_no_word && total > 0 })
}

pub fn relevant(
    index: &mut Index,
    memory: &Memory,
    scope: &Scope,
    text: &str,
    closeness: Option<&Closeness>,
) -> Vec<(Slot, f32)> {
    let mut terms = query_terms(index, scope, &text::clip(text, LONGEST_QUERY));
    terms.retain(|(term, _)| !term.is_filler());
    let is_fact = |slot: Slot| BRIEFED.contains(&memory[slot].kind) && memory[slot].in_force();
    let mut scored = index.score(memory, scope, &terms, RELEVANCE_BUDGET, is_fact);
    if let Some(closeness) = closeness {
        scored = fusion::fuse(memory, scored, closeness, |slot| {
            scope.sees(&memory[slot]) && is_fact(slot)
        });
    }
    keep_best(memory, &mut scored, MOST_RELEVANT);
    let best = scored.first().map_or(1.0, |&(_, score)| score);
    let shares = scored.into_iter().map(|(slot, score)| (slot, score / best));
    shares.filter(|&(_, share)| share >= CHANCE).collect()
}

fn parse_cursor(cursor: &str) -> Option<(usize, u64)> {
    let (rank, through) = cursor.split_once('-')?;
    Some((rank.parse().ok()?, through.parse().ok()?))
}

fn query_terms(index: &Index, scope: &Scope, query: &str) -> Vec<(Term, f32)> {
    let mut terms: Vec<(Term, f32)> = Vec::new();
    let mut may_complete = MOST_COMPLETED_WORDS;
    words::split(query, |word, shape| {
        if shape == Shape::Tail {
            return;
        }
        let Some(term) = index.vocabulary.term(word) else { return };
        terms.push((term, 1.0));
        // One character is found inside pairs, and an unknown word may be the start of a known one.
        let is_lone = shape == Shape::Pair && word.chars().count() == 1;
        let is_unknown = word.len() >= SHORTEST_COMPLETED_WORD
            && word.bytes().all(|byte| byte.is_ascii_lowercase())
            && index.frequency(scope, term) == 0;
        if (is_lone || is_unknown) && may_complete > 0 {
            may_complete -= 1;
            let completions = index.vocabulary.completions(word);
            terms.extend(completions.into_iter().map(|term| (term, COMPLETION_WEIGHT)));
        }
    });
    terms.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    terms.dedup_by_key(|&mut (term, _)| term);
    terms
}

/// A query of nothing but stop words or signs is looked for as it is.
fn containing(memory: &Memory, query: &str, admits: impl Fn(Slot) -> bool) -> Vec<(Slot, f32)> {
    let plain = |text: &str| fold(text).replace('\u{2019}', "'");
    let query = plain(query);
    let holds_query = |text: &str| {
        let text = plain(text);
        let is_inside_word = |at: usize| {
            (query.starts_with(char::is_alphanumeric)
                && text[..at].ends_with(char::is_alphanumeric))
                || (query.ends_with(char::is_alphanumeric)
                    && text[at + query.len()..].starts_with(char::is_alphanumeric))
        };
        text.match_indices(&query).any(|(at, _)| !is_inside_word(at))
    };
    let admitted = || memory.slots().filter(|&slot| admits(slot));
    memory.load(admitted());
    let matching = admitted().filter(|&slot| searchable(memory[slot].entry()).any(holds_query));
    matching.map(|slot| (slot, 1.0)).collect()
}

/// Whoever finds a superseded entry should first see what stands in its place.
fn rank_successors_first(
    memory: &Memory,
    scored: &mut Vec<(Slot, f32)>,
    admits: impl Fn(Slot) -> bool,
) {
    let mut finder = Successors::default();
    let mut successors = HashMap::<Slot, f32>::default();
    for (slot, score) in scored.iter_mut() {
        if matches!(memory[*slot].status, Status::Superseded | Status::Retired) {
            *score *= OUTDATED;
            if let Some(successor) = finder.of(memory, *slot).filter(|&new| admits(new)) {
                let least = successors.entry(successor).or_default();
                *least = least.max(score.next_up());
            }
        }
    }
    if !successors.is_empty() {
        for (slot, score) in scored.iter_mut() {
            *score = score.max(successors.remove(slot).unwrap_or_default());
        }
        scored.extend(successors);
    }
}
