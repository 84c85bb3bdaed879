//! Aims a lateral-thinking technique at a problem, and at a reason that a real decision gave.

use std::{hash::BuildHasher, sync::LazyLock};

use protocol::{
    text::one_line,
    wire::{Direction, Grounding, Kind, Provocation, Provoke},
};
use serde::Deserialize;

use super::{Memory, Slot, fold, projects::Scope, shelf::List, views::Extent};

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("techniques.toml")).expect("the catalogue is well formed")
});

#[derive(Deserialize)]
struct Catalogue {
    technique: Vec<Technique>,
}

#[derive(Deserialize)]
struct Technique {
    name: String,
    /// The direction that it suits. Those that go `opposite` are the rebellious ones.
    goes: Direction,
    method: String,
    on_problem: String,
    on_assumption: String,
}

/// `ask` states its problem. `target` is a decision that bears on it.
pub fn provoke(
    memory: &Memory,
    scope: &Scope,
    ask: Provoke,
    parent: Option<Slot>,
    target: Option<Slot>,
    grounding: Grounding,
) -> Provocation {
    let wanted = if ask.force_rebellion { Some(Direction::Opposite) } else { ask.direction };
    let technique = least_used(memory, scope, &ask.problem, wanted);
    let target = target.filter(|_| ask.assumption.is_none()).map(|slot| &memory[slot].entry);
    let stated = target.map(|decision| one_line(&decision.detail, 240)).filter(|it| !it.is_empty());
    let assumption = ask.assumption.or(stated);

    let apply = |template: &str, subject: &str| template.replace("{}", &quote(subject, 200));
    let mut sentences =
        vec![format!("{}:", technique.name), apply(&technique.on_problem, &ask.problem)];
    if let Some(assumption) = &assumption {
        sentences.extend(target.map(|it| format!("It was decided: {}.", quote(&it.text, 120))));
        sentences.push(apply(&technique.on_assumption, assumption));
    }
    if wanted == Some(Direction::Opposite) && technique.goes != Direction::Opposite {
        sentences.push("Accept only an answer that breaks with what is settled.".into());
    }
    // The parent is quoted last and briefly, so a child that quotes this one never reaches it.
    sentences.extend(parent.map(|parent| {
        let template = match ask.direction {
            Some(Direction::MoreExtreme) => "Go ten times further than {}.",
            Some(Direction::Opposite) => "End up contradicting {}.",
            Some(Direction::Tangential) => "Keep one detail of {}, and take it somewhere else.",
            None => "Start from where {} left off.",
        };
        template.replace("{}", &quote(&memory[parent].entry.text, 90))
    }));
    Provocation {
        parent: parent.map(|parent| memory.view(parent, Extent::RESULT)),
        technique: technique.name.clone(),
        method: technique.method.clone(),
        text: sentences.join(" "),
        rebellion: [wanted, Some(technique.goes)].contains(&Some(Direction::Opposite)),
        target: target.filter(|_| assumption.is_some()).map(|decision| decision.id),
        assumption,
        problem: ask.problem,
        grounding,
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
    let thoughts = scope.newest(memory, List::Visible(Kind::Thought)).map(|it| &memory[it].entry);
    let on_problem = thoughts.filter(|thought| fold(&thought.detail) == problem);
    let used: Vec<_> =
        on_problem.filter_map(|it| it.thought.as_ref()?.technique.as_ref()).collect();
    let rank = |technique: &&Technique| {
        let uses = used.iter().filter(|name| ***name == technique.name).count();
        let shuffled =
            foldhash::quality::FixedState::default().hash_one((&problem, &technique.name));
        (uses, wanted.is_some_and(|wanted| wanted != technique.goes), shuffled)
    };
    CATALOGUE.technique.iter().min_by_key(rank).expect("the catalogue is not empty")
}

fn quote(text: &str, limit: usize) -> String {
    format!("\"{}\"", one_line(text.trim().trim_end_matches('.'), limit))
}
