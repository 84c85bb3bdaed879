//! What stands. An entry's status follows from the links to it, and never from clocks.

use super::{
    Memory, Slot, Status,
    entry::{Kind, Rel},
};

/// A chain of successors is followed this far, so that a circle in imported data ends.
const LONGEST_LINEAGE: usize = 1000;

pub fn derive(memory: &Memory, slot: Slot) -> Status {
    let bit = |rel: Rel| 1u32 << rel as u32;
    let incoming = memory.links_to(memory[slot].entry.id).fold(0, |set, (rel, _)| set | bit(rel));
    let has = |rel: Rel| incoming & bit(rel) != 0;
    let under_review = || {
        (has(Rel::Challenges) && challenges(memory, slot).next().is_some())
            || rivals(memory, slot).next().is_some()
    };
    match memory[slot].kind {
        Kind::Decision | Kind::Finding if has(Rel::Supersedes) => Status::Superseded,
        Kind::Decision | Kind::Finding if has(Rel::Retires) => Status::Retired,
        Kind::Decision if under_review() => Status::Challenged,
        Kind::Decision | Kind::Finding | Kind::Resolution => Status::Standing,
        _ if has(Rel::Resolves) || has(Rel::Answers) || has(Rel::Ends) => Status::Resolved,
        _ => Status::Open,
    }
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
    other_successors(memory, decision).filter(move |&other| {
        memory[other].is(Kind::Decision)
            && memory[other].in_force()
            && !has_weighed(memory, decision, other)
            && !has_weighed(memory, other, decision)
    })
}

fn has_weighed(memory: &Memory, decision: Slot, challenger: Slot) -> bool {
    let challenger = memory[challenger].entry.id;
    let mut reaffirmations = memory.sources(decision, Rel::Resolves);
    reaffirmations
        .any(|resolution| memory[resolution].entry.linked(Rel::Weighs).any(|id| id == challenger))
}

fn other_successors(memory: &Memory, slot: Slot) -> impl Iterator<Item = Slot> {
    let links = memory[slot].entry.linked(Rel::Supersedes).flat_map(|old| memory.links_to(old));
    links
        .filter(move |&(rel, other)| rel == Rel::Supersedes && other != slot)
        .map(|(_, other)| other)
}

/// The entries whose state may change when that of `slot` does.
pub fn dependents(memory: &Memory, slot: Slot) -> impl Iterator<Item = Slot> {
    let targets = memory[slot].entry.links.iter().filter_map(|link| memory.slot(link.to));
    targets.chain(other_successors(memory, slot))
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
