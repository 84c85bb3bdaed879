//! Lists of entries by filter, newest first.

use protocol::Time;

use super::{
    Memory, Node, Refusal, Slot, Status, TopicKey,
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
    /// A path as entries store it.
    pub file: Option<String>,
    pub since: Option<Time>,
    pub thought: ThoughtFilter,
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
        let Self { kinds, statuses, topic, file, since, thought } = self;
        let is_tied_to =
            |wanted: &String| node.entry.files.iter().any(|stored| paths::matches(stored, wanted));
        (kinds.is_empty() || kinds.contains(&node.kind))
            && (statuses.is_empty() || statuses.contains(&node.status))
            && topic.is_none_or(|topic| node.topic == Some(topic))
            && since.is_none_or(|since| node.time >= since)
            && file.as_ref().is_none_or(is_tied_to)
            && (thought.is_empty()
                || node.entry.thought.as_ref().is_some_and(|own| thought.admits(own)))
    }

    /// Whether the kinds alone decide, so that a list's length is the count.
    fn is_by_kind_alone(&self) -> bool {
        let Self { kinds: _, statuses, topic, file, since, thought } = self;
        statuses.is_empty()
            && topic.is_none()
            && file.is_none()
            && since.is_none()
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
    let is_wanted = |kind: &Kind| filter.kinds.is_empty() || filter.kinds.contains(kind);
    let lists = Kind::SHOWN.into_iter().filter(is_wanted).map(List::Visible);
    let listed = || scope.newest_of(memory, lists.clone()).after(position);
    let admitted = || listed().filter(|&slot| filter.admits(&memory[slot]));
    let total = if filter.is_by_kind_alone() { listed().len() } else { admitted().count() };
    Ok(Page { slots: admitted().take(limit).collect(), total })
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
