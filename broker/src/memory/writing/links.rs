//! The links that a write asks for, checked against the kinds and the state of their targets.

use protocol::text::count;

use crate::memory::{
    Memory, Refusal, Slot, Status,
    entry::{Kind, Link, Rel},
    lookup,
    projects::Scope,
    refusal::{Ended, list_ids},
};

const RETIRABLE: [Kind; 2] = [Kind::Decision, Kind::Finding];
const RESOLVABLE: [Kind; 6] =
    [Kind::Question, Kind::Handoff, Kind::Decision, Kind::Finding, Kind::Thought, Kind::Reflection];

/// What a new entry does to the entry that an id names.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Supersede,
    Challenge,
    Answer,
    Resolve,
    Retire,
    Forget,
    Follow,
    Cite,
}

pub struct Linker<'a> {
    pub memory: &'a Memory,
    pub scope: &'a Scope,
    /// The kind of the entry that is being written.
    pub kind: Kind,
    pub links: Vec<Link>,
    pub notes: &'a mut Vec<String>,
}

impl Linker<'_> {
    pub fn add(&mut self, action: Action, typed: &str) -> Result<(), Refusal> {
        let (memory, scope) = (self.memory, self.scope);
        let find = |field, kinds: &[Kind]| lookup::find(memory, scope, field, typed, kinds);
        match action {
            Action::Supersede => self.supersede(find("supersedes", &[self.kind])?),
            Action::Challenge => self.challenge(find("challenges", &[Kind::Decision])?),
            Action::Answer => {
                // A mistaken id is offered the questions, which is nearly always what was meant.
                let reflection = find("answers", &[Kind::Reflection]);
                let target = reflection.or_else(|_| find("answers", &[Kind::Question]))?;
                self.link(Rel::Answers, target);
            }
            Action::Cite => {
                self.link(Rel::Cites, find("cites", &[Kind::Thought, Kind::Reflection])?)
            }
            Action::Resolve => self.resolve(find("id", &RESOLVABLE)?)?,
            Action::Retire => self.retire(find("id", &RETIRABLE)?)?,
            Action::Forget => self.forget(lookup::find_hidden_too(memory, scope, typed)?),
            Action::Follow => self.link(Rel::Follows, find("thoughtId", &[Kind::Thought])?),
        }
        Ok(())
    }

    fn supersede(&mut self, target: Slot) {
        match self.ended(target) {
            Some(ended) if ended.status == Status::Superseded && self.kind == Kind::Decision => {
                self.notes.push(format!(
                    "{ended}. Its successors are rivals, and need review until one is superseded, \
                     retired or reaffirmed."
                ));
            }
            Some(ended) => self.notes.push(format!("{ended}.")),
            None => {}
        }
        self.link(Rel::Supersedes, target);
    }

    fn challenge(&mut self, target: Slot) {
        if let Some(ended) = self.ended(target) {
            self.notes.push(format!("{ended}, so nothing is put under review."));
        }
        self.link(Rel::Challenges, target);
    }

    fn resolve(&mut self, target: Slot) -> Result<(), Refusal> {
        self.must_not_have_ended(target)?;
        let (memory, node) = (self.memory, &self.memory[target]);
        if node.is(Kind::Finding) {
            let challenged = memory.ids(memory.targets(target, Rel::Challenges));
            return Err(Refusal::FindingNotResolvable { id: node.id, challenged });
        }
        self.link(Rel::Resolves, target);
        // Naming what was weighed lets a challenge that arrives later count, whatever its time.
        if node.is(Kind::Decision) {
            let mut challengers = memory.challengers(target);
            challengers.extend(self.scope.code.in_conflict_with(memory, target));
            for challenger in challengers {
                self.link(Rel::Weighs, challenger);
            }
            if self.scope.code.is_set_aside(memory, target) {
                self.link(Rel::KeepsAbandoned, target);
            }
            if self.scope.code.has_lost_its_files(memory, target) {
                self.link(Rel::KeepsWithoutFiles, target);
            }
        }
        self.note_open_questions(target);
        Ok(())
    }

    fn retire(&mut self, target: Slot) -> Result<(), Refusal> {
        self.must_not_have_ended(target)?;
        self.link(Rel::Retires, target);
        Ok(())
    }

    fn forget(&mut self, target: Slot) {
        self.link(Rel::Forgets, target);
        self.note_open_questions(target);
    }

    fn link(&mut self, rel: Rel, target: Slot) {
        let link = rel.to(self.memory[target].id);
        if !self.links.contains(&link) {
            self.links.push(link);
        }
    }

    fn must_not_have_ended(&self, slot: Slot) -> Result<(), Refusal> {
        self.ended(slot).map_or(Ok(()), |ended| Err(Refusal::AlreadyEnded(ended)))
    }

    fn ended(&self, slot: Slot) -> Option<Ended> {
        let (memory, node) = (self.memory, &self.memory[slot]);
        matches!(node.status, Status::Superseded | Status::Retired).then(|| Ended {
            id: node.id,
            status: node.status,
            successor: memory.successor(slot).map(|successor| memory[successor].id),
        })
    }

    fn note_open_questions(&mut self, handoff: Slot) {
        let memory = self.memory;
        let raised = memory.targets(handoff, Rel::Raises);
        let open = memory.ids(raised.filter(|&question| memory[question].in_force()));
        if !open.is_empty() {
            let questions =
                count(open.len(), "question that it raised stays", "questions that it raised stay");
            self.notes.push(format!("{questions} open: {}.", list_ids(&open)));
        }
    }
}
