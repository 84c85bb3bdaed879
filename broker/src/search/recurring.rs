//! Findings that say the same thing. Each joins the group of the newest finding that it is like,
//! so that groups cannot drift from one subject to another.

use std::{cmp::Reverse, sync::Arc};

use foldhash::HashMap;
use protocol::text::clip;

use super::{
    profile::Profile,
    vocabulary::{Term, Vocabulary},
    words,
};
use crate::memory::{Node, entry::Entry};

/// Findings this similar share about half of their words.
const MIN_COSINE: f32 = 0.45;
/// Two plain words, since two short findings can be similar by one.
const MIN_SHARED_WEIGHT: f32 = 1.9;
/// The start of a finding says what was found.
const READ_BYTES: usize = 300;
const SMALLEST_GROUP: usize = 3;
/// How many groups a finding is compared with for each of its words.
const MOST_COMPARED: usize = 4;

#[derive(Default)]
pub struct Recurrences {
    vocabulary: Vocabulary,
    /// The findings last examined.
    examined: Vec<(Arc<Entry>, Profile)>,
    /// Their groups, as positions in `examined`.
    groups: Vec<Vec<usize>>,
}

impl Recurrences {
    /// The largest group first. `findings` and each group are newest first.
    pub fn groups(&mut self, findings: &[Node]) -> Vec<Vec<Node>> {
        // An amended or replaced entry is another allocation, so equal pointers mean equal text.
        let examined = self.examined.iter().map(|(entry, _)| Arc::as_ptr(entry));
        if !examined.eq(findings.iter().map(|node| Arc::as_ptr(node.entry()))) {
            let earlier = self.examined.drain(..);
            let mut earlier: HashMap<_, _> =
                earlier.map(|known| (Arc::as_ptr(&known.0), known)).collect();
            for entry in findings.iter().map(Node::entry) {
                let known = earlier.remove(&Arc::as_ptr(entry));
                let examined = known.unwrap_or_else(|| (entry.clone(), self.profile(entry)));
                self.examined.push(examined);
            }
            self.groups =
                group(&self.examined.iter().map(|(_, profile)| profile).collect::<Vec<_>>());
        }
        let nodes = |group: &Vec<usize>| group.iter().map(|&at| findings[at].clone()).collect();
        self.groups.iter().map(nodes).collect()
    }

    fn profile(&mut self, finding: &Entry) -> Profile {
        let text = clip(&finding.text, READ_BYTES);
        words::split(&text, |word, _| _ = self.vocabulary.learn(word));
        Profile::of(&self.vocabulary, [(&*text, 1.0)])
    }
}

fn group(profiles: &[&Profile]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut groups_with = HashMap::<Term, Vec<usize>>::default();
    let mut near = Vec::new();
    for (position, profile) in profiles.iter().enumerate() {
        let sharing = profile.terms().iter().filter_map(|(term, _)| groups_with.get(term));
        near.clear();
        near.extend(sharing.flat_map(|groups| groups.iter().rev().take(MOST_COMPARED).copied()));
        near.sort_unstable();
        let is_alike = |&group: &usize| {
            let first = profiles[groups[group][0]];
            profile.shared_with(first) >= MIN_SHARED_WEIGHT && profile.cosine(first) >= MIN_COSINE
        };
        let sharing_two = near.chunk_by(usize::eq).filter(|same| same.len() > 1);
        match sharing_two.map(|same| same[0]).find(is_alike) {
            Some(group) => groups[group].push(position),
            None => {
                for &(term, _) in profile.terms() {
                    groups_with.entry(term).or_default().push(groups.len());
                }
                groups.push(vec![position]);
            }
        }
    }
    groups.retain(|group| group.len() >= SMALLEST_GROUP);
    groups.sort_by_key(|group| Reverse(group.len()));
    groups
}
