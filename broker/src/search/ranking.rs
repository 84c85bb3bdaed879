//! From a query to a page of hits. Any word may match, and no query is a syntax error.

use foldhash::HashMap;
use protocol::{
    text,
    wire::{Hit, Page, Search, Status},
};

use super::{
    Closeness, Found,
    excerpt::{Sought, excerpt},
    index::{Index, keep_best, searchable},
    meaning::fusion,
    vocabulary::Term,
    words::{self, Shape},
};
use crate::memory::{
    Memory, Node, Refusal, Slot, fold,
    listing::{self, Filter},
    lookup,
    projects::Scope,
    views::Extent,
};

const LONGEST_QUERY: usize = 4096;
/// What a hit that no longer stands keeps of its score.
const OUTDATED: f32 = 0.7;
/// Bounds the work of a briefing, however large the project.
const RELEVANCE_BUDGET: usize = 6000;
const MOST_RELEVANT: usize = 48;
/// Below this share of the best score, a match is by chance.
const CHANCE: f32 = 0.3;

pub fn page(
    index: &mut Index,
    memory: &Memory,
    scope: &Scope,
    search: &Search,
    filter: &Filter,
    closeness: Option<&Closeness>,
) -> Result<Found, Refusal> {
    let query = text::clip(search.query.as_deref().unwrap_or_default(), LONGEST_QUERY);
    // The cursor leaves out later arrivals, which would shift the ranks.
    let (skipped, through) = match &search.cursor {
        Some(cursor) => parse_cursor(cursor).ok_or_else(lookup::bad_cursor)?,
        None => (0, memory.last_arrival()),
    };
    let admits = |node: &Node| node.arrival <= through && filter.admits(node);
    let terms = query_terms(index, scope, &query);
    let mut scored = match terms.is_empty() {
        true => containing(memory, scope, &query, admits),
        false => index.score(memory, scope, &terms, usize::MAX, admits),
    };
    let is_eligible = |node: &Node| scope.sees(node) && admits(node);
    let shares_no_word = scored.is_empty();
    if let Some(closeness) = closeness.filter(|_| !terms.is_empty()) {
        scored = fusion::fuse(memory, scored, closeness, is_eligible);
        fusion::lift_exact(index, memory, scope, &query, &mut scored);
    }
    rank_successors_first(memory, &mut scored, is_eligible);

    let total = scored.len().saturating_sub(skipped) as u32;
    keep_best(memory, &mut scored, skipped.saturating_add(search.limit as usize));
    let extent = if search.whole { Extent::WHOLE } else { Extent::GLANCE };
    let sought = Sought::new(&index.vocabulary, &query, &terms);
    let hit = |(rank, (slot, _)): (usize, (Slot, f32))| Hit {
        excerpt: excerpt(&memory[slot].entry, &sought),
        cursor: format!("{}-{through}", rank + 1),
        ..listing::hit(memory, slot, extent)
    };
    let hits = scored.into_iter().enumerate().skip(skipped).map(hit).collect();
    Ok(Found { page: Page { hits, total }, by_meaning_alone: shares_no_word && total > 0 })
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
    let is_fact = |node: &Node| {
        use protocol::wire::Kind::{Decision, Finding, Handoff, Question};
        matches!(node.kind, Some(Decision | Finding | Question | Handoff)) && node.in_force()
    };
    let mut scored = index.score(memory, scope, &terms, RELEVANCE_BUDGET, is_fact);
    if let Some(closeness) = closeness {
        scored = fusion::fuse(memory, scored, closeness, |node| scope.sees(node) && is_fact(node));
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
    let mut may_complete = 8;
    words::split(query, |word, shape| {
        let Some(term) = index.vocabulary.term(word).filter(|_| shape != Shape::Tail) else {
            return;
        };
        terms.push((term, 1.0));
        // One character is found inside pairs, and an unknown word may be the start of a known one.
        let is_lone = shape == Shape::Pair && word.chars().count() == 1;
        let is_unknown = word.len() >= 5
            && word.bytes().all(|byte| byte.is_ascii_lowercase())
            && index.frequency(scope, term) == 0;
        if (is_lone || is_unknown) && may_complete > 0 {
            may_complete -= 1;
            terms.extend(index.vocabulary.completions(word).into_iter().map(|term| (term, 0.5)));
        }
    });
    terms.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    terms.dedup_by_key(|&mut (term, _)| term);
    terms
}

/// A query of nothing but stop words or signs is looked for as it is.
fn containing(
    memory: &Memory,
    scope: &Scope,
    query: &str,
    admits: impl Fn(&Node) -> bool,
) -> Vec<(Slot, f32)> {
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
    let matching = memory.arrived_after(0).filter(|&slot| {
        let node = &memory[slot];
        scope.sees(node) && admits(node) && searchable(&node.entry).any(holds_query)
    });
    matching.map(|slot| (slot, 1.0)).collect()
}

/// Whoever finds a superseded entry should first see what stands in its place.
fn rank_successors_first(
    memory: &Memory,
    scored: &mut Vec<(Slot, f32)>,
    admits: impl Fn(&Node) -> bool,
) {
    let mut successors = HashMap::<Slot, f32>::default();
    for (slot, score) in scored.iter_mut() {
        if matches!(memory[*slot].status, Status::Superseded | Status::Retired) {
            *score *= OUTDATED;
            if let Some(successor) = memory.successor(*slot).filter(|&it| admits(&memory[it])) {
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
