//! Aims a lateral-thinking technique at a problem, and at a reason that a real decision gave.

use std::{hash::BuildHasher, sync::LazyLock};

use protocol::{EntryId, text::one_line};
use serde::Deserialize;

use super::{
    Memory,
    entry::{Entry, Kind},
    fold,
    lists::List,
    projects::Scope,
};

const REASON_BYTES: usize = 240;
const SUBJECT_BYTES: usize = 200;
const DECISION_BYTES: usize = 120;
const PARENT_BYTES: usize = 90;

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("techniques.toml")).expect("the catalogue is well formed")
});

#[derive(Deserialize)]
struct Catalogue {
    technique: Vec<Technique>,
}

#[derive(Deserialize)]
pub struct Technique {
    pub name: String,
    /// How it works, for whoever writes the thought.
    pub method: String,
    /// The direction that it suits. Those that go `opposite` are the rebellious ones.
    goes: Direction,
    on_problem: String,
    on_assumption: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    MoreExtreme,
    Opposite,
    Tangential,
}

pub struct Aim<'a> {
    pub problem: &'a str,
    /// The caller's, which is attacked in place of the target's reason.
    pub assumption: Option<String>,
    /// A decision that bears on the problem.
    pub target: Option<&'a Entry>,
    pub parent: Option<&'a Entry>,
    pub direction: Option<Direction>,
    pub force_rebellion: bool,
}

pub struct Provocation {
    pub technique: &'static Technique,
    /// The technique applied without a model.
    pub text: String,
    /// Whether it goes against what is settled, and does not merely look elsewhere.
    pub rebellion: bool,
    /// The assumption under attack: the caller's, or the reason that `target` gives.
    pub assumption: Option<String>,
    pub target: Option<EntryId>,
}

pub fn provoke(memory: &Memory, scope: &Scope, aim: Aim) -> Provocation {
    let wanted = if aim.force_rebellion { Some(Direction::Opposite) } else { aim.direction };
    let technique = least_used(memory, scope, aim.problem, wanted);
    let (assumption, target) = match (aim.assumption, aim.target) {
        (None, Some(decision)) if !decision.detail.trim().is_empty() => {
            (Some(one_line(&decision.detail, REASON_BYTES)), Some(decision))
        }
        (given, _) => (given, None),
    };

    let mut sentences = vec![format!("{}:", technique.name)];
    let mut say = |template: &str, subject: &str, bytes| {
        let subject = one_line(subject.trim().trim_end_matches('.'), bytes);
        sentences.push(template.replace("{}", &format!("\"{subject}\"")));
    };
    say(&technique.on_problem, aim.problem, SUBJECT_BYTES);
    if let Some(decision) = target {
        say("It was decided: {}.", &decision.text, DECISION_BYTES);
    }
    if let Some(assumption) = &assumption {
        say(&technique.on_assumption, assumption, SUBJECT_BYTES);
    }
    if wanted == Some(Direction::Opposite) && technique.goes != Direction::Opposite {
        say("Accept only an answer that breaks with what is settled.", "", 0);
    }
    // The parent is quoted last and briefly, so a child that quotes this one never reaches it.
    if let Some(parent) = aim.parent {
        say(from_parent(aim.direction), &parent.text, PARENT_BYTES);
    }
    Provocation {
        technique,
        text: sentences.join(" "),
        rebellion: [wanted, Some(technique.goes)].contains(&Some(Direction::Opposite)),
        assumption,
        target: target.map(|decision| decision.id),
    }
}

fn from_parent(direction: Option<Direction>) -> &'static str {
    match direction {
        Some(Direction::MoreExtreme) => "Go ten times further than {}.",
        Some(Direction::Opposite) => "End up contradicting {}.",
        Some(Direction::Tangential) => "Keep one detail of {}, and take it somewhere else.",
        None => "Start from where {} left off.",
    }
}

/// No technique repeats for a problem until all are used. Among the rest, one that suits goes first.
fn least_used(
    memory: &Memory,
    scope: &Scope,
    problem: &str,
    wanted: Option<Direction>,
) -> &'static Technique {
    let problem = fold(problem);
    let used: Vec<&String> = scope
        .newest(memory, List::Visible(Kind::Thought))
        .map(|slot| &memory[slot].entry)
        .filter(|entry| fold(&entry.detail) == problem)
        .filter_map(|entry| entry.thought.as_ref()?.technique.as_ref())
        .collect();
    let rank = |technique: &&Technique| {
        let uses = used.iter().filter(|name| ***name == technique.name).count();
        let shuffled =
            foldhash::quality::FixedState::default().hash_one((&problem, &technique.name));
        (uses, wanted.is_some_and(|wanted| wanted != technique.goes), shuffled)
    };
    CATALOGUE.technique.iter().min_by_key(rank).expect("the catalogue is not empty")
}
