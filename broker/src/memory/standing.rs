//! What stands. An entry's status follows from the links to it, and never from clocks.

use protocol::wire::{Kind, Status};

use super::{Memory, Slot, entry::Rel};

/// A chain of successors is followed this far, so that a circle in imported data ends.
const LONGEST_LINEAGE: usize = 1000;

pub fn status(memory: &Memory, slot: Slot) -> Status {
    let incoming =
        memory.links_to(memory[slot].entry.id).fold(0u32, |set, (rel, _)| set | 1 << rel as u32);
    let has = |rel: Rel| incoming & 1 << rel as u32 != 0;
    let under_review = || {
        (has(Rel::Challenges) && challenges(memory, slot).next().is_some())
            || rivals(memory, slot).next().is_some()
    };
    match memory[slot].kind {
        Some(Kind::Decision | Kind::Finding) if has(Rel::Supersedes) => Status::Superseded,
        Some(Kind::Decision | Kind::Finding) if has(Rel::Retires) => Status::Retired,
        Some(Kind::Decision) if under_review() => Status::Challenged,
        Some(Kind::Decision | Kind::Finding | Kind::Resolution) | None => Status::Standing,
        Some(_) if has(Rel::Resolves) || has(Rel::Answers) || has(Rel::Ends) => Status::Resolved,
        Some(_) => Status::Open,
    }
}

/// Bookkeeping cannot be forgotten, so a forgetting is final and needs no ordering.
pub fn is_forgotten(memory: &Memory, slot: Slot) -> bool {
    let is_bookkeeping = |slot: Slot| memory[slot].kind.is_none();
    !is_bookkeeping(slot) && memory.sources(slot, Rel::Forgets).any(is_bookkeeping)
}

/// The findings that challenge `decision` and that nobody has weighed or withdrawn.
pub fn challenges(memory: &Memory, decision: Slot) -> impl Iterator<Item = Slot> {
    memory.sources(decision, Rel::Challenges).filter(move |&finding| {
        let node = &memory[finding];
        node.is(Kind::Finding) && node.status.in_force() && !has_weighed(memory, decision, finding)
    })
}

/// The decisions in force that supersede the same one, until either is reaffirmed over the other.
pub fn rivals(memory: &Memory, decision: Slot) -> impl Iterator<Item = Slot> {
    fellow_successors(memory, decision).filter(move |&other| {
        memory[other].is(Kind::Decision)
            && memory[other].in_force()
            && !has_weighed(memory, decision, other)
            && !has_weighed(memory, other, decision)
    })
}

fn has_weighed(memory: &Memory, decision: Slot, challenger: Slot) -> bool {
    let challenger = memory[challenger].entry.id;
    let mut reaffirmations = memory.sources(decision, Rel::Resolves);
    reaffirmations.any(|by| memory[by].entry.linked(Rel::Weighs).any(|id| id == challenger))
}

fn fellow_successors(memory: &Memory, slot: Slot) -> impl Iterator<Item = Slot> {
    let links = memory[slot].entry.linked(Rel::Supersedes).flat_map(|old| memory.links_to(old));
    links.filter(move |&(rel, other)| rel == Rel::Supersedes && other != slot).map(|link| link.1)
}

/// The entries whose state may change when that of `slot` does.
pub fn dependents(memory: &Memory, slot: Slot) -> impl Iterator<Item = Slot> {
    let targets = memory[slot].entry.links.iter().filter_map(|link| memory.slot(link.to));
    targets.chain(fellow_successors(memory, slot))
}

impl Memory {
    /// What stands in a superseded entry's place now, however many came between.
    pub fn successor(&self, slot: Slot) -> Option<Slot> {
        let next = |&old: &Slot| {
            self.sources(old, Rel::Supersedes)
                .max_by_key(|&new| (self[new].in_force(), self[new].order()))
        };
        let lineage = std::iter::successors(next(&slot), next).take(LONGEST_LINEAGE);
        lineage.filter(|&later| self[later].is_visible()).last()
    }

    /// The findings and rivals that put a decision under review.
    pub fn challengers(&self, decision: Slot) -> Vec<Slot> {
        let mut all: Vec<Slot> = challenges(self, decision).chain(rivals(self, decision)).collect();
        all.sort_by_key(|&slot| self[slot].order());
        all.dedup();
        all
    }
}
