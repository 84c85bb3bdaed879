//! Which standing decisions are on the same matter as a new text. A false alarm costs trust, so
//! the index only proposes, and each proposal must then share enough of what it says.

use std::cell::LazyCell;

use protocol::wire::Kind;

use super::{
    index::{Index, keep_best},
    profile::Profile,
    vocabulary::Vocabulary,
};
use crate::memory::{Memory, Node, Slot, entry::Entry, projects::Scope};

const MOST_RELATED: usize = 3;
pub const MOST_PROPOSED: usize = 6;
/// Weighing words by rarity seldom does more than double two entries' closeness.
const WORTH_WEIGHING: f32 = 0.5;

#[derive(Clone)]
struct Gist {
    /// The decision or finding itself.
    head: Profile,
    /// With its reasons and the options that it turned down.
    whole: Profile,
    is_decision: bool,
}

pub fn related(index: &mut Index, memory: &Memory, scope: &Scope, entry: &Entry) -> Vec<Slot> {
    let new = Gist::of(&index.vocabulary, entry);
    let is_candidate = |node: &Node| {
        let is_known = |id| id == entry.id || entry.links.iter().any(|link| link.to == id);
        node.is(Kind::Decision) && node.in_force() && !is_known(node.entry.id)
    };
    let proposed = index.propose(memory, scope, new.whole.terms(), MOST_PROPOSED, is_candidate);

    let weighed = LazyCell::new(|| new.clone().by_rarity(index, scope));
    let judge = |slot: Slot| {
        let old = Some(Gist::of(&index.vocabulary, &memory[slot].entry));
        let old = old.filter(|old| closeness(&new, old) >= WORTH_WEIGHING)?;
        Some((slot, closeness(&weighed, &old.by_rarity(index, scope)))).filter(|it| it.1 >= 1.0)
    };
    let mut related = proposed.into_iter().filter_map(judge).collect();
    keep_best(memory, &mut related, MOST_RELATED);
    related.into_iter().map(|(slot, _)| slot).collect()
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

impl Gist {
    fn of(vocabulary: &Vocabulary, entry: &Entry) -> Self {
        let head = Profile::of(vocabulary, [(entry.text.as_str(), 1.0)]);
        let options = entry.alternatives.iter().take(8).map(|option| (option.as_str(), 0.6));
        let whole = head.clone().and(vocabulary, options.chain([(entry.detail.as_str(), 0.45)]));
        Self { head, whole, is_decision: entry.kind.shown() == Some(Kind::Decision) }
    }

    /// What most of a project's entries say is its subject, and marks no matter within it.
    fn by_rarity(self, index: &Index, scope: &Scope) -> Self {
        let entries = index.entries(scope) as f32;
        let rarity = |term| {
            let share = index.frequency(scope, term).max(1) as f32 / (entries + 40.0);
            (-share.ln() / 2.5).clamp(0.1, 1.0)
        };
        Self { head: self.head.scaled(rarity), whole: self.whole.scaled(rarity), ..self }
    }
}
