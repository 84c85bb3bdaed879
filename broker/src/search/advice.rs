//! What the writer of a decision or a finding should know of: at most three decisions, the sure
//! ones first, and the questions that it may answer.

use super::{
    Closeness,
    index::Index,
    nearest::{self, Matter},
    profile::Profile,
    rejections::{self, Rejection},
    related::{self, MOST_PROPOSED},
};
use crate::memory::{
    Memory, Node, Slot, Status,
    entry::{Entry, Kind, Role},
    lists::List,
    projects::Scope,
    writing,
};

const MOST_DECISIONS: usize = 3;
const MOST_QUESTIONS: usize = 2;
/// Reading this many open questions is quicker than ranking them, and mostly none is answered.
const FEW_QUESTIONS: usize = 16;
/// A decision may answer a question when it holds this share of the question's words.
const QUESTION_COVERAGE: f32 = 0.6;
/// A long question is covered less. Three shared words are enough then.
const QUESTION_SHARED_WEIGHT: f32 = 2.7;

#[derive(Default)]
pub struct Advice {
    pub rejections: Vec<Rejection>,
    /// Surely on the same matter. One may be among the rejections too.
    pub related: Vec<Slot>,
    /// The nearest of the others, for the writer to judge.
    pub nearby: Vec<Slot>,
    pub questions: Vec<Slot>,
}

pub fn gather(
    index: &mut Index,
    memory: &Memory,
    scope: &Scope,
    entry: &Entry,
    closeness: Option<&Closeness>,
) -> Advice {
    // The copy that this write replaces may not be hidden yet.
    let copy = writing::first_copy(memory, scope, entry);
    let is_other_decision = |slot: Slot| {
        memory.kind(slot) == Kind::Decision
            && memory[slot].id != entry.id
            && Some(slot) != copy
            && !scope.code.is_set_aside(memory, slot)
    };
    let governs = |slot: Slot| scope.code.governs(memory, slot);
    // A superseded decision has its successor to speak for it, and a retired one has none.
    let is_candidate = |slot: Slot| {
        is_other_decision(slot)
            && (governs(slot) || memory[slot].status == Status::Retired)
            && !links_to(entry, &memory[slot])
    };
    let matter = Matter::of_entry(entry, closeness);
    let nearest = nearest::rank(index, memory, scope, &matter, MOST_PROPOSED, is_candidate);
    let nearest = nearest.into_iter().map(|(slot, _)| slot);

    let mut advice = Advice::default();
    if entry.kind == Kind::Decision {
        advice.rejections = rejections::find(index, memory, scope, entry, is_other_decision);
        advice.questions = answered_questions(index, memory, scope, entry);
    }
    let governing = nearest.clone().filter(|&slot| governs(slot));
    advice.related = related::among(index, memory, scope, entry, governing);

    let mut shown = Vec::new();
    let mut has_room = |slot: Slot| {
        if !shown.contains(&slot) && shown.len() < MOST_DECISIONS {
            shown.push(slot);
        }
        shown.contains(&slot)
    };
    advice.rejections.retain(|rejection| has_room(rejection.decision));
    advice.related.retain(|&slot| has_room(slot));
    let others = nearest.filter(|slot| !shown.contains(slot));
    advice.nearby = others.take(MOST_DECISIONS - shown.len()).collect();
    advice
}

fn links_to(entry: &Entry, other: &Node) -> bool {
    entry.links.iter().any(|link| link.to == other.id)
}

fn answered_questions(
    index: &mut Index,
    memory: &Memory,
    scope: &Scope,
    decision: &Entry,
) -> Vec<Slot> {
    let open = scope.newest(memory, List::InForce(Kind::Question));
    if open.len() == 0 {
        return Vec::new();
    }
    let texts = decision.texts_in(&[Role::Statement, Role::Cue]);
    let answer = Profile::of(&index.vocabulary, texts.map(|text| (text, 1.0)));
    let is_answered = |index: &Index, slot: Slot| {
        let question = Profile::of_text(&index.vocabulary, &memory[slot].entry().text);
        question.covered_by(&answer) >= QUESTION_COVERAGE
            || question.shared_with(&answer) >= QUESTION_SHARED_WEIGHT
    };
    if open.len() <= FEW_QUESTIONS && !open.into_iter().any(|slot| is_answered(index, slot)) {
        return Vec::new();
    }
    let is_open = |slot: Slot| {
        memory.kind(slot) == Kind::Question
            && memory[slot].in_force()
            && !links_to(decision, &memory[slot])
    };
    let matter = Matter::of_entry(decision, None);
    let nearest = nearest::rank(index, memory, scope, &matter, MOST_PROPOSED, is_open);
    let nearest = nearest.into_iter().map(|(slot, _)| slot);
    nearest.filter(|&slot| is_answered(index, slot)).take(MOST_QUESTIONS).collect()
}
