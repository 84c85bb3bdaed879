//! From what a client sent to the values that the rules take.

use protocol::{
    Time,
    wire::{self, Body, NewReflection, NewThought, NewsCursor, References, SyncOptions},
};

use super::{KINDS, STATUSES, from_wire};
use crate::memory::{
    Caller, TopicKey,
    code::Code,
    entry::{Entry, Field, Kind, Pin, Reflection, Rel, Thought},
    listing::{Filter, ThoughtFilter},
    projects::manage::Change,
    provocation::Direction,
    writing::{
        Action, NewEntry,
        amending::{Correction, Destination},
    },
};

pub fn caller(caller: wire::Caller) -> (Caller, SyncOptions, Option<NewsCursor>) {
    let wire::Caller { client, conversation, named, directory, own_foci, heard, sync } = caller;
    (Caller { client, conversation, named, directory, own_foci, is_away: false }, sync, heard)
}

pub enum Writing {
    New(Box<NewEntry>),
    Correction(Box<Correction>),
}

pub fn writing(write: wire::Write) -> Writing {
    let blank =
        Entry { topic: write.topic, ..Entry::new(write.id, Kind::Unknown, Time::default()) };
    let mut new = NewEntry {
        entry: blank.clone(),
        references: Vec::new(),
        questions: Vec::new(),
        inherits_pin: false,
        is_from_page: false,
    };
    new.entry = match write.body {
        Body::Focus { context } => Entry { kind: Kind::Focus, detail: context, ..blank },
        Body::Decision {
            decision: text,
            reasoning: detail,
            alternatives,
            pin,
            private,
            references,
        } => {
            new.inherits_pin = pin.is_none();
            let (pin, blank) = (pin.and_then(stored_pin), refer(&mut new, references, blank));
            Entry { kind: Kind::Decision, text, detail, alternatives, pin, private, ..blank }
        }
        Body::Finding { finding: text, code_context: detail, private, references } => Entry {
            kind: Kind::Finding,
            text,
            detail,
            private,
            ..refer(&mut new, references, blank)
        },
        Body::Question { question: text, private, cites } => {
            new.references.extend(cites.into_iter().map(|typed| (Action::Cite, typed)));
            Entry { kind: Kind::Question, text, private, ..blank }
        }
        Body::Handoff { to, summary: text, questions } => {
            new.questions = questions;
            Entry { kind: Kind::Handoff, text, to, ..blank }
        }
        Body::Resolution { of, resolution: text, retire } => {
            let action = if retire { Action::Retire } else { Action::Resolve };
            new.references.extend(of.into_iter().map(|typed| (action, typed)));
            Entry { kind: Kind::Resolution, text, ..blank }
        }
        Body::Thought(mut given) => {
            new.references.extend(given.parent.take().map(|parent| (Action::Follow, parent)));
            thought(given, blank)
        }
        Body::Reflection(given) => reflection(given, blank),
        Body::Forgetting { of } => {
            new.references.push((Action::Forget, of));
            Entry { kind: Kind::Forgetting, ..blank }
        }
        Body::Amendment(given) => return Writing::Correction(Box::new(correction(*given, blank))),
    };
    Writing::New(Box::new(new))
}

fn correction(given: wire::Amendment, blank: Entry) -> Correction {
    let wire::Amendment {
        of,
        text,
        detail,
        alternatives,
        files,
        cues,
        pin,
        private,
        supersedes,
        move_to,
        restore,
    } = given;
    let changes = [
        text.is_some().then_some(Field::Text),
        detail.is_some().then_some(Field::Detail),
        alternatives.is_some().then_some(Field::Alternatives),
        files.is_some().then_some(Field::Files),
        cues.is_some().then_some(Field::Cues),
        pin.is_some().then_some(Field::Pin),
        private.is_some().then_some(Field::Private),
        blank.topic.is_some().then_some(Field::Topic),
    ];
    let amendment = Entry {
        kind: Kind::Amendment,
        changes: changes.into_iter().flatten().collect(),
        text: text.unwrap_or_default(),
        detail: detail.unwrap_or_default(),
        alternatives: alternatives.unwrap_or_default(),
        files: files.unwrap_or_default(),
        cues: cues.unwrap_or_default(),
        pin: pin.and_then(stored_pin),
        private: private.unwrap_or_default(),
        ..blank
    };
    let move_to = move_to.map(Destination::Named);
    Correction { target: of, amendment, supersedes, move_to, restore }
}

fn stored_pin(pin: wire::Pin) -> Option<Pin> {
    match pin {
        wire::Pin::Project => Some(Pin::Project),
        wire::Pin::Everywhere => Some(Pin::Everywhere),
        wire::Pin::None => None,
    }
}

/// Adds the references to entries to `new`, and returns `blank` with the files and the cues.
fn refer(new: &mut NewEntry, references: References, blank: Entry) -> Entry {
    let References { supersedes, challenges, answers, cites, files, cues } = references;
    for (action, ids) in [
        (Action::Supersede, supersedes),
        (Action::Challenge, challenges),
        (Action::Answer, answers),
        (Action::Cite, cites),
    ] {
        new.references.extend(ids.into_iter().map(|typed| (action, typed)));
    }
    Entry { files, cues, ..blank }
}

fn thought(given: NewThought, blank: Entry) -> Entry {
    let thought = Thought {
        origin: given.origin.to_string(),
        rebellion: given.rebellion,
        challenges_assumption: given.assumption.is_some(),
        branch: None,
        direction: given.direction.map(|direction| direction.to_string()),
        technique: given.technique,
        assumption: given.assumption,
    };
    Entry {
        kind: Kind::Thought,
        text: given.text,
        detail: given.problem,
        links: given.cites.into_iter().map(|cited| Rel::Cites.to(cited)).collect(),
        thought: Some(Box::new(thought)),
        ..blank
    }
}

fn reflection(given: NewReflection, blank: Entry) -> Entry {
    let NewReflection { question, context, answer, source, model, truncated, cites } = given;
    let (text, detail) = match answer {
        Some(answer) => (answer, question),
        None => (question, String::new()),
    };
    let reflection = Reflection { source: source.to_string(), model, truncated, context };
    Entry {
        kind: Kind::Reflection,
        text,
        detail,
        links: cites.into_iter().map(|cited| Rel::Cites.to(cited)).collect(),
        reflection: Some(Box::new(reflection)),
        ..blank
    }
}

/// `file` is the search's, as entries store it.
pub fn filter(search: &wire::Search, file: Option<String>, code: Code) -> Filter {
    Filter {
        kinds: search.kinds.iter().map(|&kind| from_wire(&KINDS, kind)).collect(),
        statuses: search.statuses.iter().map(|&status| from_wire(&STATUSES, status)).collect(),
        topic: search.topic.as_deref().map(TopicKey::of),
        client: None,
        file,
        code,
        since: search.since,
        until: search.until,
        without_scaffolding: search.without_scaffolding,
        thought: ThoughtFilter {
            branch: search.branch.clone(),
            rebellion: search.rebellion,
            challenges_assumption: search.challenges_assumption,
        },
    }
}

pub fn direction(direction: wire::Direction) -> Direction {
    match direction {
        wire::Direction::MoreExtreme => Direction::MoreExtreme,
        wire::Direction::Opposite => Direction::Opposite,
        wire::Direction::Tangential => Direction::Tangential,
    }
}

pub fn project_change(change: wire::ProjectChange) -> Change {
    match change {
        wire::ProjectChange::Rename { name } => Change::Rename(name),
        wire::ProjectChange::Merge { from } => Change::Merge(from),
        wire::ProjectChange::Split { project } => Change::Split(project),
        wire::ProjectChange::File { topics_or_ids } => Change::File(topics_or_ids),
    }
}
