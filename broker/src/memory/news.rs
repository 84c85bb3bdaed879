//! What others wrote since a reader last heard. It goes by arrival, so a late sync still counts.

use protocol::wire::{Kind, News, NewsCursor};

use super::{Memory, Slot, entry::Rel, projects::Scope};

const HEADLINES: usize = 3;

pub fn tell(memory: &Memory, scope: &Scope, heard: NewsCursor, conversation: &str) -> Option<News> {
    let mut unheard = unheard(memory, scope, heard, conversation);
    let latest: Vec<_> = unheard.by_ref().take(HEADLINES).map(|it| memory.mention(it)).collect();
    let count = (latest.len() + unheard.count()) as u32;
    (count > 0).then_some(News { count, latest })
}

/// Latest arrival first. A handoff stands for the questions that it raises.
pub fn unheard(
    memory: &Memory,
    scope: &Scope,
    heard: NewsCursor,
    conversation: &str,
) -> impl Iterator<Item = Slot> {
    let is_unheard = move |&slot: &Slot| match heard {
        NewsCursor::Through(arrival) => memory[slot].arrival > arrival,
        NewsCursor::Since(time) => memory[slot].entry.time >= time,
    };
    memory.arrived_after(0).rev().take_while(is_unheard).filter(move |&slot| {
        let node = &memory[slot];
        let is_own = !conversation.is_empty() && node.entry.author.conversation == conversation;
        let is_raised =
            node.is(Kind::Question) && memory.sources(slot, Rel::Raises).next().is_some();
        scope.sees(node) && !is_own && !is_raised
    })
}
