//! Aims a lateral-thinking technique at a problem, and at a reason that a real decision gave.

use std::{hash::BuildHasher, sync::LazyLock};

use protocol::{EntryId, text::one_line};
use serde::Deserialize;

use super::{
    Memory,
    entry::{Entry, Kind, Rel},
    fold,
    lists::List,
    projects::Scope,
};

const REASON_BYTES: usize = 240;
const SUBJECT_BYTES: usize = 200;
const DECISION_BYTES: usize = 120;
const IDEA_BYTES: usize = 240;
const OPTION_BYTES: usize = 80;
/// About eight words, or fifteen Japanese characters. Less names a subject and describes nothing.
const DESCRIBED_BYTES: usize = 45;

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
    needs: Option<Need>,
    on_problem: String,
    on_assumption: String,
}

/// What a technique has to have to work on.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Need {
    /// A number in the problem.
    Number,
    /// A problem that is described, and not only named.
    Description,
    /// A decision, an assumption or an idea, which it takes apart.
    Design,
    /// An option that was turned down.
    RejectedOption,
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
    /// The caller's, which is attacked in place of a target's reason.
    pub assumption: Option<String>,
    /// The decisions that bear on the problem, in the order that they are due.
    pub targets: Vec<Target<'a>>,
    /// The earlier idea to build on.
    pub idea: Option<&'a str>,
    pub direction: Option<Direction>,
    pub force_rebellion: bool,
}

pub struct Target<'a> {
    pub decision: &'a Entry,
    /// Its rejected options, without their reasons.
    pub rejected: Vec<&'a str>,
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
    let problem = fold(aim.problem);
    let thoughts = scope.newest(memory, List::Visible(Kind::Thought));
    memory.load(thoughts.clone());
    let earlier: Vec<&Entry> = thoughts
        .map(|slot| &**memory[slot].entry())
        .filter(|thought| fold(&thought.detail) == problem)
        .collect();
    let visits = |target: &Target| {
        let citation = Rel::Cites.to(target.decision.id);
        earlier.iter().filter(|thought| thought.links.contains(&citation)).count()
    };
    // A branch is about its idea, and a decision besides would pull it two ways.
    let is_aimed = aim.assumption.is_some() || (aim.idea.is_some() && aim.direction.is_some());
    let target =
        if is_aimed { None } else { aim.targets.iter().min_by_key(|target| visits(target)) };
    let option = target.and_then(|target| next_option(target, &problem, visits(target)));
    let decision = target.map(|target| target.decision);

    let fits = |technique: &&Technique| match technique.needs {
        None => true,
        Some(Need::Number) => has_number(aim.problem),
        Some(Need::Description) => aim.problem.trim().len() >= DESCRIBED_BYTES,
        Some(Need::Design) => decision.is_some() || aim.assumption.is_some() || aim.idea.is_some(),
        Some(Need::RejectedOption) => option.is_some(),
    };
    let wanted = if aim.force_rebellion { Some(Direction::Opposite) } else { aim.direction };
    let technique = least_used(CATALOGUE.technique.iter().filter(fits), &earlier, &problem, wanted);

    let text = word(technique, &aim, decision, option, wanted);
    let premise = |decision: &Entry| {
        let has_reason = !decision.detail.trim().is_empty();
        one_line(if has_reason { &decision.detail } else { &decision.text }, REASON_BYTES)
    };
    Provocation {
        technique,
        text,
        rebellion: [wanted, Some(technique.goes)].contains(&Some(Direction::Opposite)),
        assumption: aim.assumption.or_else(|| decision.map(premise)),
        target: decision.map(|decision| decision.id),
    }
}

/// Stored text stands apart in quotes and is never part of our grammar, so that a name, a question
/// and another language all read alike.
fn word(
    technique: &Technique,
    aim: &Aim,
    decision: Option<&Entry>,
    option: Option<&str>,
    wanted: Option<Direction>,
) -> String {
    let problem = quoted(aim.problem, SUBJECT_BYTES);
    let mut sentences = vec![format!("{}, on {problem}: {}", technique.name, technique.on_problem)];
    if let Some(decision) = decision {
        let mut decided = format!("It was decided: {}", quoted(&decision.text, DECISION_BYTES));
        if !decision.detail.trim().is_empty() {
            decided += &format!(", on the premise {}", quoted(&decision.detail, REASON_BYTES));
        }
        sentences.push(format!("{decided}. {}", technique.on_assumption));
    } else if let Some(assumption) = &aim.assumption {
        let premise = quoted(assumption, REASON_BYTES);
        sentences.push(format!("The premise is {premise}. {}", technique.on_assumption));
    }
    if let Some(option) = option {
        let option = quoted(option, OPTION_BYTES);
        sentences
            .push(format!("{option} was turned down. What would have to change for it to win?"));
    }
    if wanted == Some(Direction::Opposite) && technique.goes != Direction::Opposite {
        sentences.push("Accept only an answer that breaks with what is settled.".into());
    }
    if let Some(idea) = aim.idea {
        let onward = match aim.direction {
            Some(Direction::MoreExtreme) => "Go ten times further than that.",
            Some(Direction::Opposite) => "End up contradicting that.",
            Some(Direction::Tangential) => "Keep one detail of that, and take it somewhere else.",
            None => "Start from where that left off.",
        };
        sentences.push(format!("The idea so far is {}. {onward}", quoted(idea, IDEA_BYTES)));
    }
    sentences.join(" ")
}

fn quoted(text: &str, bytes: usize) -> String {
    format!("\"{}\"", one_line(text.trim().trim_end_matches('.'), bytes))
}

/// Each visit takes the next rejected option, starting from one that the folded `problem` names.
fn next_option<'a>(target: &Target<'a>, problem: &str, visits: usize) -> Option<&'a str> {
    let named = target.rejected.iter().position(|option| problem.contains(&*fold(option)));
    let position = (named.unwrap_or(0) + visits).checked_rem(target.rejected.len())?;
    Some(target.rejected[position])
}

/// The digits in a name such as S3 or UTF-8 measure nothing.
fn has_number(text: &str) -> bool {
    let mut words = text.split(|c: char| !(c.is_ascii_alphabetic() || c.is_numeric() || c == '-'));
    words.any(|word| word.starts_with(char::is_numeric))
}

/// No technique repeats for a problem until all that fit are used. Among the rest, one that goes the
/// `wanted` way comes first.
fn least_used(
    fitting: impl Iterator<Item = &'static Technique>,
    earlier: &[&Entry],
    problem: &str,
    wanted: Option<Direction>,
) -> &'static Technique {
    let used: Vec<&String> =
        earlier.iter().filter_map(|entry| entry.thought.as_ref()?.technique.as_ref()).collect();
    let rank = |technique: &&Technique| {
        let uses = used.iter().filter(|name| ***name == technique.name).count();
        let shuffled =
            foldhash::quality::FixedState::default().hash_one((problem, &technique.name));
        (uses, wanted.is_some_and(|wanted| wanted != technique.goes), shuffled)
    };
    fitting.min_by_key(rank).expect("most techniques need nothing")
}
