//! Findings that say the same thing. Each joins the group of the newest finding that it is like,
//! so that groups cannot drift from one subject to another.

use std::cmp::Reverse;

use foldhash::HashMap;
use protocol::{text::clip, wire::Kind};

use super::{
    profile::Profile,
    vocabulary::{Term, Vocabulary},
};
use crate::memory::{Memory, Slot, projects::Scope, shelf::List};

const LEAST_LIKENESS: f32 = 0.45;
const LEAST_SHARED: f32 = 1.9;
const SMALLEST_GROUP: usize = 3;
/// How many groups a finding is compared with for each of its words.
const MOST_COMPARED: usize = 4;

#[derive(Default)]
pub struct Recurrences {
    epoch: u64,
    vocabulary: Vocabulary,
    profiles: HashMap<Slot, Profile>,
    /// The findings last examined, and their groups.
    last: (Vec<Slot>, Vec<Vec<Slot>>),
}

impl Recurrences {
    /// The largest group first, and in each the newest finding.
    pub fn groups(&mut self, memory: &Memory, examined: usize) -> Vec<Vec<Slot>> {
        if self.epoch != memory.epoch() {
            *self = Self { epoch: memory.epoch(), ..Self::default() };
        }
        let everywhere = Scope::new(memory, None);
        let findings: Vec<Slot> =
            everywhere.newest(memory, List::InForce(Kind::Finding)).take(examined).collect();
        if findings != self.last.0 {
            let mut earlier = std::mem::take(&mut self.profiles);
            for &slot in &findings {
                let profile = earlier.remove(&slot).unwrap_or_else(|| self.profile(memory, slot));
                self.profiles.insert(slot, profile);
            }
            let groups = self.group(&findings);
            self.last = (findings, groups);
        }
        self.last.1.clone()
    }

    fn profile(&mut self, memory: &Memory, slot: Slot) -> Profile {
        let text = clip(&memory[slot].entry.text, 300);
        self.vocabulary.learn(&text, |_, _| {});
        Profile::of(&self.vocabulary, [(&*text, 1.0)])
    }

    fn group(&self, findings: &[Slot]) -> Vec<Vec<Slot>> {
        let mut groups: Vec<Vec<Slot>> = Vec::new();
        let mut groups_with = HashMap::<Term, Vec<usize>>::default();
        let mut near = Vec::new();
        for &slot in findings {
            let profile = &self.profiles[&slot];
            let sharing = profile.terms().iter().filter_map(|(term, _)| groups_with.get(term));
            near.clear();
            near.extend(
                sharing.flat_map(|groups| groups.iter().rev().take(MOST_COMPARED).copied()),
            );
            near.sort_unstable();
            let is_alike = |&group: &usize| {
                let first = &self.profiles[&groups[group][0]];
                profile.shared_with(first) >= LEAST_SHARED
                    && profile.likeness(first) >= LEAST_LIKENESS
            };
            let sharing_two = near.chunk_by(usize::eq).filter(|same| same.len() > 1);
            match sharing_two.map(|same| same[0]).find(is_alike) {
                Some(group) => groups[group].push(slot),
                None => {
                    for &(term, _) in profile.terms() {
                        groups_with.entry(term).or_default().push(groups.len());
                    }
                    groups.push(vec![slot]);
                }
            }
        }
        groups.retain(|group| group.len() >= SMALLEST_GROUP);
        groups.sort_by_key(|group| Reverse(group.len()));
        groups
    }
}
