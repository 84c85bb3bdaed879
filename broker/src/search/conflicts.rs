//! Pairs of decisions in force, of which one surely chooses what the other turned down.
//!
//! A pair follows from the two texts alone, and not from the index or from which came first. So
//! every machine finds the same pairs, in whatever order the entries arrived.

use std::sync::Arc;

use foldhash::HashMap;
use protocol::EntryId;

use super::{
    choice,
    profile::Profile,
    vocabulary::{Term, Vocabulary},
};
use crate::memory::{
    Memory, Slot,
    code::Conflicts,
    entry::{Entry, Kind},
    lists::List,
    projects::{ProjectKey, Scope},
};

/// Bounds the work of a briefing, however large the project.
const NEWEST_DECISIONS: usize = 500;
const OPTIONS_READ: usize = 8;
/// Beside the option, more than this share of a statement's words must be about the other's matter.
const SAME_MATTER: f32 = 0.5;

/// Remembers its work, since most calls see the same decisions as the last.
#[derive(Default)]
pub struct ConflictFinder {
    readings: HashMap<EntryId, Reading>,
    last: Option<(Inputs, Arc<Conflicts>)>,
}

/// The memory's epoch and last arrival, and the projects in scope.
type Inputs = (u64, u64, Vec<ProjectKey>);

struct Reading {
    entry: Arc<Entry>,
    chosen: Profile,
    /// For each option, what sets it apart from the choice.
    options: Vec<Profile>,
}

impl ConflictFinder {
    pub fn find(&mut self, memory: &Memory, scope: &Scope) -> Arc<Conflicts> {
        let projects = scope.pick(memory.lists()).map(|(&project, _)| project).collect();
        let inputs = (memory.epoch(), memory.last_arrival(), projects);
        if let Some((known, conflicts)) = &self.last
            && *known == inputs
        {
            return conflicts.clone();
        }
        let newest = scope.newest(memory, List::InForce(Kind::Decision)).take(NEWEST_DECISIONS);
        let slots: Vec<Slot> = newest.collect();
        memory.load(slots.iter().copied());
        let (mut known, vocabulary) = (std::mem::take(&mut self.readings), Vocabulary::default());
        let read = |&slot: &Slot| {
            let entry = memory[slot].entry();
            let current = known.remove(&entry.id).filter(|old| Arc::ptr_eq(&old.entry, entry));
            current.unwrap_or_else(|| Reading::of(&vocabulary, entry))
        };
        let readings: Vec<Reading> = slots.iter().map(read).collect();

        let mut conflicts = Conflicts::default();
        for (chooser, rejecter) in pairs(&readings) {
            let (one, other) = (&memory[slots[chooser]], &memory[slots[rejecter]]);
            // A reader in no project sees projects that have nothing to do with each other.
            if scope.project.is_some() || one.project == other.project {
                conflicts.insert(one.id, other.id);
            }
        }
        self.readings = readings.into_iter().map(|reading| (reading.entry.id, reading)).collect();
        self.last.insert((inputs, Arc::new(conflicts))).1.clone()
    }
}

/// The positions of each decision that chooses an option, and of one that turned it down.
fn pairs(readings: &[Reading]) -> Vec<(usize, usize)> {
    // A choice must hold all of an option's terms, so any one of them finds it.
    let mut by_term = HashMap::<Term, Vec<(usize, &Profile)>>::default();
    for (rejecter, reading) in readings.iter().enumerate() {
        for option in &reading.options {
            if let Some(&(term, _)) = option.terms().first() {
                by_term.entry(term).or_default().push((rejecter, option));
            }
        }
    }
    let mut pairs = Vec::new();
    for (chooser, reading) in readings.iter().enumerate() {
        let terms = reading.chosen.terms().iter();
        for &(rejecter, option) in terms.filter_map(|(term, _)| by_term.get(term)).flatten() {
            if reading.goes_back_on(&readings[rejecter], option) {
                pairs.push((chooser, rejecter));
            }
        }
    }
    pairs
}

impl Reading {
    fn of(vocabulary: &Vocabulary, entry: &Arc<Entry>) -> Self {
        let chosen = choice::chosen(vocabulary, &entry.text);
        let options = entry.alternatives.iter().take(OPTIONS_READ);
        let options = options.map(|text| choice::option(vocabulary, text).without(&chosen));
        Self { entry: entry.clone(), options: options.collect(), chosen }
    }

    /// Stricter than `rejectedBefore`, because this stays in every briefing until someone acts.
    fn goes_back_on(&self, other: &Self, option: &Profile) -> bool {
        if !option.terms().iter().all(|&(term, _)| self.chosen.has(term)) {
            return false;
        }
        let matter = self.chosen.without(option);
        let has_same_topic = self.entry.topic.is_some() && self.entry.topic == other.entry.topic;
        let is_same_matter = if matter.terms().is_empty() {
            has_same_topic || other.chosen.terms().len() == 1
        } else {
            // "Load tests for the backend" holds all of "the backend", and is another matter.
            matter.covered_by(&other.chosen) > SAME_MATTER
                || (has_same_topic && other.chosen.covered_by(&matter) > SAME_MATTER)
        };
        // "Postgres, with Redis in front" adds to the other's choice.
        let keeps_choice = other.chosen.without(&self.chosen).terms().is_empty();
        let options = other.entry.alternatives.iter().map(|text| choice::without_reason(text));
        is_same_matter
            && !keeps_choice
            && !choice::may_forbid(
                &self.entry.text,
                &Vec::from_iter(options.chain([other.entry.text.as_str()])),
            )
    }
}
