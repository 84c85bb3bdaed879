//! The links that a write asks for, checked against the kinds and the state of their targets.

use protocol::{
    text::count,
    wire::{Kind, References, Status},
};

use crate::memory::{
    Memory, Refusal, Slot,
    entry::{Link, Rel},
    lookup,
    projects::Scope,
};

const RESOLVABLE: [Kind; 6] =
    [Kind::Question, Kind::Handoff, Kind::Decision, Kind::Finding, Kind::Thought, Kind::Reflection];

pub struct Linker<'a> {
    pub memory: &'a Memory,
    pub scope: &'a Scope,
    pub links: Vec<Link>,
    pub notes: &'a mut Vec<String>,
}

impl Linker<'_> {
    /// Links a new decision or finding, of kind `own`.
    pub fn tie(&mut self, own: Kind, ties: &References) -> Result<(), Refusal> {
        let wanted = [
            ("supersedes", &ties.supersedes, Rel::Supersedes, own),
            ("challenges", &ties.challenges, Rel::Challenges, Kind::Decision),
            ("answers", &ties.answers, Rel::Answers, Kind::Question),
        ];
        for (field, ids, rel, kind) in wanted {
            for typed in ids {
                let target = lookup::find(self.memory, self.scope, field, typed, &[kind])?;
                if let Some(fate) = self.fate(target) {
                    self.notes.push(match (rel, self.memory[target].status, own) {
                        (Rel::Supersedes, Status::Superseded, Kind::Decision) => format!(
                            "{fate}. Its successors are rivals, and need review until one is \
                             superseded, retired or reaffirmed."
                        ),
                        (Rel::Challenges, ..) => format!("{fate}, so nothing is put under review."),
                        _ => format!("{fate}."),
                    });
                }
                self.link(rel, target);
            }
        }
        Ok(())
    }

    pub fn resolve(&mut self, typed: &str, retire: bool) -> Result<(), Refusal> {
        let kinds = if retire { &[Kind::Decision, Kind::Finding][..] } else { &RESOLVABLE };
        let target = lookup::find(self.memory, self.scope, "id", typed, kinds)?;
        let node = &self.memory[target];
        if let Some(fate) = self.fate(target) {
            return Err(format!("{fate}. Resolve what stands now, or log a new decision."));
        }
        if node.is(Kind::Finding) && !retire {
            let challenged = self.memory.targets(target, Rel::Challenges);
            let ids: Vec<_> = challenged.map(|it| self.memory[it].entry.id.short()).collect();
            return Err(format!(
                "{} is a finding, which stands until it is withdrawn: set `retire` for that. To \
                 keep a decision in spite of it, resolve the decision. {}",
                node.entry.id.short(),
                if ids.is_empty() {
                    String::new()
                } else {
                    format!("It challenges {}.", ids.join(", "))
                }
            ));
        }
        self.link(if retire { Rel::Retires } else { Rel::Resolves }, target);
        // Naming what was weighed lets a challenge that arrives later count, whatever its time.
        if node.is(Kind::Decision) && !retire {
            self.memory.challengers(target).into_iter().for_each(|it| self.link(Rel::Weighs, it));
        }
        self.note_open_questions(target);
        Ok(())
    }

    pub fn forget(&mut self, typed: &str) -> Result<(), Refusal> {
        let target = lookup::find_hidden_too(self.memory, self.scope, typed)?;
        self.link(Rel::Forgets, target);
        self.note_open_questions(target);
        Ok(())
    }

    fn link(&mut self, rel: Rel, target: Slot) {
        let link = rel.to(self.memory[target].entry.id);
        if !self.links.contains(&link) {
            self.links.push(link);
        }
    }

    /// Says so when a decision or finding is no longer in force.
    fn fate(&self, slot: Slot) -> Option<String> {
        let (id, status) = (self.memory[slot].entry.id.short(), self.memory[slot].status);
        let successor = self.memory.successor(slot).map(|it| self.memory[it].entry.id.short());
        let by = successor.map(|id| format!(" by {id}")).unwrap_or_default();
        matches!(status, Status::Superseded | Status::Retired)
            .then(|| format!("{id} was already {status}{by}"))
    }

    fn note_open_questions(&mut self, handoff: Slot) {
        let raised = self.memory.targets(handoff, Rel::Raises).map(|slot| &self.memory[slot]);
        let ids: Vec<_> = raised.filter(|it| it.in_force()).map(|it| it.entry.id.short()).collect();
        if !ids.is_empty() {
            let questions =
                count(ids.len(), "question that it raised stays", "questions that it raised stay");
            self.notes.push(format!("{questions} open: {}.", ids.join(", ")));
        }
    }
}
