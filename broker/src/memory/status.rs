//! What stands. An entry's status follows from the links to it, and never from clocks.

use foldhash::{HashMap, HashSet};
use protocol::EntryId;

use super::{
    Memory, Slot, Status,
    entry::{Kind, Link, Rel},
};

pub fn derive(memory: &Memory, slot: Slot) -> Status {
    let bit = |rel: Rel| 1u32 << rel as u32;
    let incoming = memory.links_to(memory[slot].id).fold(0, |set, (rel, _)| set | bit(rel));
    let has = |rel: Rel| incoming & bit(rel) != 0;
    let is_ended_by = |rel| {
        let ends_it = |source: Slot| ends(rel, memory[source].id, memory[slot].links());
        has(rel) && memory.sources(slot, rel).any(ends_it)
    };
    let under_review = || {
        (has(Rel::Challenges) && challenges(memory, slot).next().is_some())
            || rivals(memory, slot).next().is_some()
    };
    match memory[slot].kind {
        Kind::Decision | Kind::Finding if is_ended_by(Rel::Supersedes) => Status::Superseded,
        Kind::Decision | Kind::Finding if is_ended_by(Rel::Retires) => Status::Retired,
        Kind::Decision if under_review() => Status::Challenged,
        Kind::Decision | Kind::Finding | Kind::Resolution => Status::Standing,
        _ if has(Rel::Resolves) || has(Rel::Answers) || has(Rel::Ends) => Status::Resolved,
        _ => Status::Open,
    }
}

/// Whether a link from `source` ends a decision or a finding. Two machines that are apart can make
/// two entries supersede each other. Neither ends then, or both would vanish: they are rivals.
pub(super) fn ends(rel: Rel, source: EntryId, links_of_target: &[Link]) -> bool {
    let is_mutual = || links_of_target.contains(&Rel::Supersedes.to(source));
    rel == Rel::Retires || (rel == Rel::Supersedes && !is_mutual())
}

/// The findings that challenge `decision` and that nobody has weighed or withdrawn.
pub fn challenges(memory: &Memory, decision: Slot) -> impl Iterator<Item = Slot> {
    memory.sources(decision, Rel::Challenges).filter(move |&finding| {
        let node = &memory[finding];
        node.is(Kind::Finding) && node.status.in_force() && !has_weighed(memory, decision, finding)
    })
}

/// The decisions in force that supersede the same one as `decision`, or that it and they supersede
/// each other. It lasts until either is reaffirmed over the other.
pub fn rivals(memory: &Memory, decision: Slot) -> impl Iterator<Item = Slot> {
    let mutual = memory.targets(decision, Rel::Supersedes).filter(move |&other| {
        other != decision && !ends(Rel::Supersedes, memory[decision].id, memory[other].links())
    });
    other_successors(memory, decision).chain(mutual).filter(move |&other| {
        memory[other].is(Kind::Decision)
            && memory[other].in_force()
            && !has_weighed(memory, decision, other)
            && !has_weighed(memory, other, decision)
    })
}

pub(super) fn has_weighed(memory: &Memory, decision: Slot, challenger: Slot) -> bool {
    let challenger = memory[challenger].id;
    let mut reaffirmations = memory.sources(decision, Rel::Resolves);
    reaffirmations
        .any(|resolution| memory[resolution].linked(Rel::Weighs).any(|id| id == challenger))
}

fn other_successors(memory: &Memory, slot: Slot) -> impl Iterator<Item = Slot> {
    let all = memory[slot].linked(Rel::Supersedes).flat_map(|old| successors(memory, old));
    all.filter(move |&other| other != slot)
}

fn successors(memory: &Memory, old: EntryId) -> impl Iterator<Item = Slot> {
    memory.links_to(old).filter(|&(rel, _)| rel == Rel::Supersedes).map(|(_, new)| new)
}

/// The entries whose state may change when that of any of `slots` does. Many may supersede one
/// entry, and its successors are listed once for all of them.
pub fn dependents(memory: &Memory, slots: &[Slot]) -> Vec<Slot> {
    let links = || slots.iter().flat_map(|&slot| memory[slot].links());
    let superseded: HashSet<EntryId> =
        links().filter(|link| link.rel == Rel::Supersedes).map(|link| link.to).collect();
    let rivals = superseded.into_iter().flat_map(|old| successors(memory, old));
    links().filter_map(|link| memory.slot(link.to)).chain(rivals).collect()
}

/// Finds what stands in the place of superseded entries. It remembers its answers, so that asking
/// for every entry of a long chain walks it once.
#[derive(Default)]
pub struct Successors(HashMap<Slot, Option<Slot>>);

impl Successors {
    /// The last in the line of an entry's successors. Of several, one in force, and then the newest.
    pub fn of(&mut self, memory: &Memory, slot: Slot) -> Option<Slot> {
        let is_last = |slot: Slot| memory[slot].status != Status::Superseded;
        if is_last(slot) {
            return None;
        }
        let (mut ends, mut is_one_line) = (Vec::new(), true);
        // Imported entries can supersede one another in a circle.
        let (mut unvisited, mut visited) = (vec![slot], HashSet::from_iter([slot]));
        while let Some(old) = unvisited.pop() {
            if let Some(known) = self.0.get(&old) {
                ends.extend(*known);
                continue;
            }
            for new in memory.sources(old, Rel::Supersedes).filter(|&new| visited.insert(new)) {
                if is_last(new) { ends.push(new) } else { unvisited.push(new) }
            }
            is_one_line &= ends.len() + unvisited.len() <= 1;
        }
        let best = memory
            .visible(ends.into_iter())
            .max_by_key(|&end| (memory[end].in_force(), memory[end].order()));
        if is_one_line {
            self.0.extend(visited.into_iter().filter(|&old| !is_last(old)).map(|old| (old, best)));
        } else {
            self.0.insert(slot, best);
        }
        best
    }
}

impl Memory {
    pub fn successor(&self, slot: Slot) -> Option<Slot> {
        Successors::default().of(self, slot)
    }

    /// The first entry that superseded or retired this one.
    pub fn ending(&self, slot: Slot) -> Option<Slot> {
        let endings = self.sources(slot, Rel::Supersedes).chain(self.sources(slot, Rel::Retires));
        self.visible(endings).min_by_key(|&ending| self[ending].order())
    }

    /// The findings and rivals that put a decision under review.
    pub fn challengers(&self, decision: Slot) -> Vec<Slot> {
        let mut all: Vec<Slot> = challenges(self, decision).chain(rivals(self, decision)).collect();
        all.sort_by_key(|&slot| self[slot].order());
        all.dedup();
        all
    }
}
