//! What others wrote since a reader last heard. It goes by arrival, so a late sync still counts.

use std::ops::Range;

use protocol::Time;

use super::{
    Caller, Memory, Slot,
    entry::{Kind, Rel},
    projects::Scope,
};

/// Where a reader's news starts.
pub struct Cursor {
    /// Whatever arrived after this arrival number is news.
    pub heard: u64,
    /// So is what was written in this period, in which the reader was running and this broker was
    /// not. When those entries arrived is not known.
    pub unobserved: Range<Time>,
}

impl Cursor {
    pub fn after(heard: u64) -> Self {
        Self { heard, unobserved: Range::default() }
    }
}

/// Latest arrival first. A handoff stands for the questions that it raises.
pub fn unheard(
    memory: &Memory,
    scope: &Scope,
    caller: &Caller,
    cursor: Cursor,
) -> impl Iterator<Item = Slot> {
    let Cursor { heard, unobserved } = cursor;
    let has_arrived_since = move |slot: &Slot| memory[*slot].arrival > heard;
    let earlier = if unobserved.is_empty() { 0 } else { usize::MAX };
    let earlier = memory.slots().rev().take(earlier).skip_while(has_arrived_since);
    let written_since = earlier.filter(move |&slot| unobserved.contains(&memory[slot].time));
    let new = memory.slots().rev().take_while(has_arrived_since).chain(written_since);
    let new = Vec::from_iter(new.filter(|&slot| scope.sees(&memory[slot])));
    memory.load(new.iter().copied());
    new.into_iter().filter(move |&slot| {
        let (node, conversation) = (&memory[slot], &caller.conversation);
        let is_own = !conversation.is_empty() && node.entry().author.conversation == *conversation;
        let is_raised =
            node.is(Kind::Question) && memory.sources(slot, Rel::Raises).next().is_some();
        !is_own && !is_raised
    })
}
