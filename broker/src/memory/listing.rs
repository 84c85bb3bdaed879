//! Lists of entries by filter, newest first.

use protocol::{
    Time, Word,
    wire::{Caller, FocusHistory, Hit, Kind, Page, Search, Status},
};

use super::{
    Memory, Node, Refusal, Slot, focus, lookup, paths,
    projects::Scope,
    shelf::{List, TopicKey},
    views::Extent,
    writing,
};

/// A page of whole entries ends once it holds this many, or this much text.
const WHOLE_PAGE_ENTRIES: usize = 5000;
const WHOLE_PAGE_BYTES: usize = 4 << 20;

/// The filters of a search, ready to test entries.
pub struct Filter<'a> {
    search: &'a Search,
    topic: Option<TopicKey>,
    file: Option<String>,
}

impl<'a> Filter<'a> {
    pub fn new(search: &'a Search, caller: &Caller) -> Self {
        let normalise = |file| paths::normalise(file, writing::worktree(caller));
        let file = search.file.as_deref().and_then(normalise);
        Self { search, topic: search.topic.as_deref().map(TopicKey::of), file }
    }

    pub fn admits(&self, node: &Node) -> bool {
        let Search { kinds, statuses, since, branch, rebellion, challenges_assumption, .. } =
            self.search;
        let thought = || node.entry.thought.as_deref();
        let on_branch = |wanted: &String| {
            thought().is_some_and(|it| {
                it.branch.as_deref().unwrap_or("main").eq_ignore_ascii_case(wanted)
            })
        };
        (kinds.is_empty() || kinds.iter().any(|&kind| node.is(kind)))
            && (statuses.is_empty() || statuses.contains(&node.status))
            && self.topic.is_none_or(|topic| node.topic == Some(topic))
            && since.is_none_or(|since: Time| node.entry.time >= since)
            && self.file.as_ref().is_none_or(|wanted| {
                node.entry.files.iter().any(|stored| paths::matches(stored, wanted))
            })
            && branch.as_ref().is_none_or(on_branch)
            && rebellion.is_none_or(|wanted| thought().is_some_and(|it| it.rebellion == wanted))
            && challenges_assumption
                .is_none_or(|wanted| thought().is_some_and(|it| it.challenges_assumption == wanted))
    }

    /// Whether the kinds alone decide, so that a list's length is the count.
    fn is_by_kind_alone(&self) -> bool {
        let Search { statuses, since, branch, rebellion, challenges_assumption, .. } = self.search;
        let for_thoughts =
            branch.is_some() || rebellion.is_some() || challenges_assumption.is_some();
        statuses.is_empty()
            && since.is_none()
            && self.topic.is_none()
            && self.file.is_none()
            && !for_thoughts
    }
}

/// A search without a query.
pub fn newest(memory: &Memory, scope: &Scope, filter: &Filter) -> Result<Page, Refusal> {
    let search = filter.search;
    let place = search.cursor.as_deref().map(|it| lookup::place_of(memory, it)).transpose()?;
    let kinds = Kind::ALL.iter().filter(|it| search.kinds.is_empty() || search.kinds.contains(it));
    let listed =
        || scope.newest_of(memory, kinds.clone().map(|&it| List::Visible(it))).after(place);
    let admitted = || listed().filter(|&slot| filter.admits(&memory[slot]));
    let total = if filter.is_by_kind_alone() { listed().len() } else { admitted().count() };

    let mut bytes = 0;
    let has_room = |&slot: &Slot| {
        let had_room = bytes < WHOLE_PAGE_BYTES;
        bytes += memory[slot].entry.text.len() + memory[slot].entry.detail.len();
        had_room || !search.whole
    };
    let extent = if search.whole { Extent::WHOLE } else { Extent::GLANCE };
    let most = if search.whole { WHOLE_PAGE_ENTRIES } else { usize::MAX };
    let page = admitted().take(most.min(search.limit as usize)).take_while(has_room);
    Ok(Page { hits: page.map(|slot| hit(memory, slot, extent)).collect(), total: total as u32 })
}

/// Every focus but the current one is history, also when no later one of its project ended it.
pub fn focus_history(
    memory: &Memory,
    scope: &Scope,
    limit: u32,
    cursor: Option<&str>,
) -> Result<FocusHistory, Refusal> {
    let place = cursor.map(|cursor| lookup::place_of(memory, cursor)).transpose()?;
    let current = focus::current(memory, scope);
    let foci = scope.newest(memory, List::Visible(Kind::Focus)).after(place);
    let is_listed = |current: &Slot| place.is_none_or(|place| memory[*current].order() < place);
    let total = (foci.len() - usize::from(current.filter(is_listed).is_some())) as u32;
    let earlier = foci.filter(|&slot| Some(slot) != current).take(limit as usize);
    let mut hits: Vec<Hit> = earlier.map(|slot| hit(memory, slot, Extent::RESULT)).collect();
    hits.iter_mut().for_each(|hit| hit.entry.status = Status::Resolved);
    let current = current.map(|slot| memory.view(slot, Extent::RESULT));
    Ok(FocusHistory { current, earlier: Page { hits, total } })
}

/// An entry in a list that goes by time, with the start of its text as the excerpt.
pub fn hit(memory: &Memory, slot: Slot, extent: Extent) -> Hit {
    let entry = &memory[slot].entry;
    Hit {
        entry: memory.view(slot, extent),
        excerpt: protocol::text::one_line(&entry.text, EXCERPT_BYTES),
        successor: (memory[slot].status == Status::Superseded)
            .then(|| memory.successor(slot))
            .flatten()
            .map(|successor| memory[successor].entry.id),
        cursor: entry.id.short(),
    }
}

pub const EXCERPT_BYTES: usize = 140;
