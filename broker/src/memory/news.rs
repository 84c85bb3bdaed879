//! What others wrote since a reader last heard. It goes by arrival, so a late sync still counts.

use protocol::Time;

use super::{
    Caller, Memory, Slot,
    entry::{Kind, Rel},
    projects::Scope,
};

/// Where a reader's news starts.
#[derive(Clone, Copy)]
pub enum Cursor {
    /// The reader has heard nothing yet, and started at this time.
    Since(Time),
    /// The reader has heard everything up to this arrival number.
    Through(u64),
}

/// Latest arrival first. A handoff stands for the questions that it raises.
pub fn unheard(
    memory: &Memory,
    scope: &Scope,
    caller: &Caller,
    cursor: Cursor,
) -> impl Iterator<Item = Slot> {
    let is_unheard = move |&slot: &Slot| match cursor {
        Cursor::Through(arrival) => memory[slot].arrival > arrival,
        Cursor::Since(time) => memory[slot].time >= time,
    };
    memory.slots().rev().take_while(is_unheard).filter(move |&slot| {
        let (node, conversation) = (&memory[slot], &caller.conversation);
        let is_own = !conversation.is_empty() && node.entry.author.conversation == *conversation;
        let is_raised =
            node.is(Kind::Question) && memory.sources(slot, Rel::Raises).next().is_some();
        scope.sees(node) && !is_own && !is_raised
    })
}
