//! Lists of entries by filter, newest first.

use protocol::{Bound, EntryId, Precision, Time};

use super::{
    Memory, Node, Refusal, Slot, Status, TopicKey,
    code::Code,
    entry::{Kind, Thought},
    focus,
    lists::List,
    lookup, paths,
    projects::Scope,
};

/// The conditions combine with AND. One that is empty or absent admits everything.
#[derive(Default)]
pub struct Filter {
    pub kinds: Vec<Kind>,
    pub statuses: Vec<Status>,
    pub topic: Option<TopicKey>,
    pub client: Option<String>,
    /// A path as entries store it.
    pub file: Option<String>,
    /// What has become of entries' files, so that `file` finds them by their new names too.
    pub code: Code,
    pub since: Option<Bound>,
    pub until: Option<Bound>,
    pub thought: ThoughtFilter,
    pub without_scaffolding: bool,
}

#[derive(Default, PartialEq)]
pub struct ThoughtFilter {
    pub branch: Option<String>,
    pub rebellion: Option<bool>,
    pub challenges_assumption: Option<bool>,
}

pub struct Page {
    pub slots: Vec<Slot>,
    /// How many match from this page on, those in `slots` included.
    pub total: usize,
}

impl Filter {
    pub fn admits(&self, node: &Node) -> bool {
        let Self {
            kinds,
            statuses,
            topic,
            client,
            file,
            code,
            since,
            until,
            thought,
            without_scaffolding,
        } = self;
        let is_dated = || node.time.precision() != Precision::Undated;
        (kinds.is_empty() || kinds.contains(&node.kind))
            && !(*without_scaffolding && node.is_scaffolding())
            && (statuses.is_empty() || statuses.contains(&node.status))
            && topic.is_none_or(|topic| node.topic == Some(topic))
            && client.as_ref().is_none_or(|client| node.entry().author.client == *client)
            && since.is_none_or(|start| start.is_reached_by(node.time))
            && until.is_none_or(|end| is_dated() && !end.is_passed_by(node.time))
            && file.as_ref().is_none_or(|wanted| code.is_tied_to(node, wanted))
            && (thought.is_empty()
                || node.entry().thought.as_ref().is_some_and(|own| thought.admits(own)))
    }

    /// Reads ahead the entries that [`Self::admits`] would read one at a time.
    pub fn load(&self, memory: &Memory, scope: &Scope) {
        if self.client.is_some() || !self.thought.is_empty() {
            memory.load(scope.newest_of(memory, self.wanted_kinds().map(List::Visible)));
        }
    }

    pub fn wanted_kinds(&self) -> impl Iterator<Item = Kind> + Clone {
        Kind::SHOWN.into_iter().filter(|kind| self.kinds.is_empty() || self.kinds.contains(kind))
    }

    /// With a `file`, the only entries in scope that can be admitted, sorted. Each path is compared
    /// once, however many entries name it, and no entry is read.
    pub fn candidates(&self, memory: &Memory, scope: &Scope) -> Option<Vec<Slot>> {
        let wanted = self.file.as_ref()?;
        let by_path = scope.lists(memory).flat_map(|lists| lists.files());
        let tied = by_path.filter(|(path, _)| paths::matches(path, wanted));
        let moved = self.code.with_changed_files(memory).filter(|&slot| scope.sees(&memory[slot]));
        let mut slots: Vec<Slot> =
            tied.flat_map(|(_, slots)| slots).copied().chain(moved).collect();
        slots.sort_unstable();
        slots.dedup();
        Some(slots)
    }

    /// Whether the kinds alone decide, scaffolding aside, so that a list's length gives the count.
    pub fn is_by_kind_alone(&self) -> bool {
        let Self {
            kinds: _,
            code: _,
            without_scaffolding: _,
            statuses,
            topic,
            client,
            file,
            since,
            until,
            thought,
        } = self;
        statuses.is_empty()
            && topic.is_none()
            && client.is_none()
            && file.is_none()
            && since.is_none()
            && until.is_none()
            && thought.is_empty()
    }
}

impl ThoughtFilter {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn admits(&self, thought: &Thought) -> bool {
        let branch = thought.branch.as_deref().unwrap_or("main");
        self.branch.as_ref().is_none_or(|wanted| branch.eq_ignore_ascii_case(wanted))
            && self.rebellion.is_none_or(|wanted| thought.rebellion == wanted)
            && self
                .challenges_assumption
                .is_none_or(|wanted| thought.challenges_assumption == wanted)
    }
}

/// A search without a query. The cursor is the id of the last entry shown.
pub fn newest(
    memory: &Memory,
    scope: &Scope,
    filter: &Filter,
    limit: usize,
    cursor: Option<&str>,
) -> Result<Page, Refusal> {
    let position = lookup::position(memory, cursor)?;
    if let Some(slots) = filter.candidates(memory, scope) {
        return Ok(page_of(memory, slots.into_iter(), filter, limit, position));
    }
    filter.load(memory, scope);
    let lists = filter.wanted_kinds().map(List::Visible);
    let listed = || scope.newest_of(memory, lists.clone()).after(position);
    let admitted = || listed().filter(|&slot| filter.admits(&memory[slot]));
    let total = if !filter.is_by_kind_alone() {
        admitted().count()
    } else if filter.without_scaffolding {
        let kinds =
            filter.wanted_kinds().filter(|kind| matches!(kind, Kind::Thought | Kind::Resolution));
        let suspects = scope.newest_of(memory, kinds.map(List::Visible)).after(position);
        listed().len() - suspects.filter(|&slot| memory[slot].is_scaffolding()).count()
    } else {
        listed().len()
    };
    Ok(Page { slots: admitted().take(limit).collect(), total })
}

/// As [`newest`], for the entries that can be restored.
pub fn forgotten(
    memory: &Memory,
    scope: &Scope,
    filter: &Filter,
    limit: usize,
    cursor: Option<&str>,
) -> Result<Page, Refusal> {
    let position = lookup::position(memory, cursor)?;
    let is_restorable = |&slot: &Slot| {
        let node = &memory[slot];
        node.forgotten && !node.purged && scope.includes(node.project)
    };
    Ok(page_of(memory, memory.slots().filter(is_restorable), filter, limit, position))
}

/// The newest of `slots` that are admitted, and older than `position`.
fn page_of(
    memory: &Memory,
    slots: impl Iterator<Item = Slot>,
    filter: &Filter,
    limit: usize,
    position: Option<(Time, EntryId)>,
) -> Page {
    let is_listed = |node: &Node| {
        position.is_none_or(|position| node.order() < position) && filter.admits(node)
    };
    let mut slots: Vec<Slot> = slots.filter(|&slot| is_listed(&memory[slot])).collect();
    let total = slots.len();
    slots.sort_by(|&one, &other| memory[other].compare(&memory[one]));
    slots.truncate(limit);
    Page { slots, total }
}

/// Every focus but the current one, also those that no later one of their project ended.
pub fn earlier_foci(
    memory: &Memory,
    scope: &Scope,
    limit: usize,
    cursor: Option<&str>,
) -> Result<Page, Refusal> {
    let position = lookup::position(memory, cursor)?;
    let current = focus::current(memory, scope);
    let foci = scope.newest(memory, List::Visible(Kind::Focus)).after(position);
    let is_listed = |slot: Slot| position.is_none_or(|position| memory[slot].order() < position);
    let total = foci.len() - usize::from(current.is_some_and(is_listed));
    Ok(Page { slots: foci.filter(|&slot| Some(slot) != current).take(limit).collect(), total })
}
