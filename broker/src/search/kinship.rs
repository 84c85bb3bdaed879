//! Which standing decisions are on the same matter as a new text. A false alarm costs trust, so
//! the index only proposes, and each proposal must then share enough of what it says.

use foldhash::HashMap;
use protocol::wire::Kind;

use super::{
    index::{Index, keep_best},
    profile::Profile,
    vocabulary::{Term, Vocabulary},
};
use crate::memory::{Memory, Node, Slot, entry::Entry, projects::Reach};

const MOST_RELATED: usize = 3;
pub const MOST_PROPOSED: usize = 8;
/// Bounds the work of a write, however large the project.
pub const BUDGET: usize = 2000;

struct Gist {
    /// The decision or finding itself.
    head: Profile,
    /// With its reasons and the options that it turned down.
    whole: Profile,
    is_decision: bool,
}

pub fn related(index: &mut Index, memory: &Memory, reach: &Reach, entry: &Entry) -> Vec<Slot> {
    let mut rarities = HashMap::default();
    let new = gist(index, reach, entry, &mut rarities);
    let is_standing = |node: &Node| node.is(Kind::Decision) && node.in_force();
    let mut proposed = index.score(memory, reach, new.whole.terms(), BUDGET, is_standing);
    keep_best(memory, &mut proposed, MOST_PROPOSED + 1 + entry.links.len());

    let is_known = |old: &Entry| old.id == entry.id || entry.links.iter().any(|it| it.to == old.id);
    proposed.retain(|&(slot, _)| !is_known(&memory[slot].entry));
    for (slot, score) in &mut proposed {
        *score = closeness(&new, &gist(index, reach, &memory[*slot].entry, &mut rarities));
    }
    proposed.retain(|&(_, closeness)| closeness >= 1.0);
    keep_best(memory, &mut proposed, MOST_RELATED);
    proposed.into_iter().map(|(slot, _)| slot).collect()
}

pub fn is_about(vocabulary: &Vocabulary, text: &str, entry: &Entry) -> bool {
    let [text, head, detail] =
        [text, &entry.text, &entry.detail].map(|it| Profile::of(vocabulary, [(it, 1.0)]));
    text.covered_by(&head) >= 0.26
        || text.shared_with(&head) + text.without(&head).shared_with(&detail) >= 1.7
}

/// At least 1 when the two are on the same matter.
fn closeness(new: &Gist, old: &Gist) -> f32 {
    let heads_agree = new.head.likeness(&old.head) / 0.42;
    // One shared word is chance, unless two decisions say little else.
    let evidence = old.head.shared_with(&new.whole).max(new.head.shared_with(&old.whole));
    if evidence < 1.3 {
        return if new.is_decision { heads_agree } else { 0.0 };
    }
    heads_agree.max(new.whole.likeness(&old.whole) / 0.24)
}

fn gist(index: &Index, reach: &Reach, entry: &Entry, rarities: &mut HashMap<Term, f32>) -> Gist {
    let entries = index.entries(reach) as f32;
    // What most of a project's entries say is its subject, and marks no matter within it.
    let mut rarity = |term| {
        *rarities.entry(term).or_insert_with(|| {
            let share = index.frequency(reach, term).max(1) as f32 / (entries + 40.0);
            (-share.ln() / 2.5).clamp(0.1, 1.0)
        })
    };
    let head = [(entry.text.as_str(), 1.0)];
    let options = entry.alternatives.iter().take(8).map(|option| (option.as_str(), 0.6));
    let whole = head.into_iter().chain([(entry.detail.as_str(), 0.45)]).chain(options);
    Gist {
        is_decision: entry.kind.shown() == Some(Kind::Decision),
        head: Profile::of(&index.vocabulary, head).scaled(&mut rarity),
        whole: Profile::of(&index.vocabulary, whole).scaled(&mut rarity),
    }
}
