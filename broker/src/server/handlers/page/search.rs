//! The page's search: the ordinary one, which here also finds an id and a thought's conclusion.

use foldhash::HashSet;

use super::lists::{Item, Listed};
use crate::{
    memory::{
        Memory, Node, Refusal, Slot,
        entry::{Kind, Rel},
        fold,
        listing::Filter,
    },
    search::{Closeness, Hit, Search},
    server::context::RequestContext,
};

/// The length of a short id. A shorter query is likelier to be a word.
const SHORTEST_ID: usize = 10;
/// Conclusions are matched to their thoughts after ranking, so that list ends after this many hits.
const MOST_IDEAS_RANKED: usize = 1000;

/// The `most` best hits.
pub fn ranked(
    context: &RequestContext,
    memory: &Memory,
    query: &str,
    closeness: Option<&Closeness>,
    filter: &Filter,
    most: usize,
) -> Result<Listed, Refusal> {
    let admits = |&slot: &Slot| context.scope.sees(&memory[slot]) && filter.admits(&memory[slot]);
    let search = |filter, limit| {
        let search = Search { query, filter, limit, cursor: None, closeness };
        context.searcher().search(memory, &context.scope, &search)
    };
    let named = if query.trim().len() >= SHORTEST_ID { memory.named_by(query) } else { Vec::new() };
    let named = named.into_iter().filter(admits).map(|slot| Item { slot, excerpt: None });
    let mut items: Vec<Item> = named.collect();

    let is_idea = |kind: &Kind| matches!(kind, Kind::Thought | Kind::Reflection);
    let mut unseen = 0;
    if !filter.kinds.is_empty() && filter.kinds.iter().all(is_idea) {
        let kinds = [&filter.kinds[..], &[Kind::Resolution]].concat();
        let with_conclusions = Filter { kinds, ..Filter::default() };
        for Hit { slot, excerpt, .. } in search(&with_conclusions, MOST_IDEAS_RANKED)?.hits {
            let ideas = memory.targets(slot, Rel::Resolves).chain([slot]).filter(admits);
            items.extend(ideas.map(|slot| Item { slot, excerpt: Some(excerpt.clone()) }));
        }
    } else {
        let found = search(filter, most)?;
        unseen = found.total - found.hits.len();
        let item = |hit: Hit| Item { slot: hit.slot, excerpt: Some(hit.excerpt) };
        items.extend(found.hits.into_iter().map(item));
    }
    let mut listed = HashSet::default();
    items.retain(|item| listed.insert(item.slot));
    Ok(Listed { total: items.len() + unseen, items })
}

/// Whether the entry has every word of `query`, or that id. The index holds nothing forgotten.
pub fn holds(node: &Node, query: &str) -> bool {
    let query = fold(query);
    let texts: Vec<String> = node.entry().texts().map(|(_, text)| fold(text)).collect();
    (query.len() >= SHORTEST_ID && node.id.to_string().starts_with(&query))
        || query.split_whitespace().all(|word| texts.iter().any(|text| text.contains(word)))
}
