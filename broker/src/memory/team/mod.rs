//! What a team gets of a project, and what it may send back. `docs/team.md` says what users see.
//!
//! A team's branch holds [`Line`]s: each author's entries as they read now, without what is
//! private. A correction or a withdrawal is a further line with a higher revision. Nothing on the
//! branch is trusted, so a line is checked, and stored only inside a wrapper that names its source.

mod audience;
mod line;
mod local_paths;
mod outgoing;
mod published;
pub mod topics;

pub use audience::{audience, awaits_confirmation, travels, travels_to};
pub use line::{Line, Objection, PURGED_HERE, person, unwrap, withdrawn_here};
pub use local_paths::label as label_local_paths;
pub use outgoing::{Outgoing, Own, Resending, Sender};
pub use published::Published;

use super::entry::{Kind, Rel};

pub const KINDS: [Kind; 4] = [Kind::Decision, Kind::Finding, Kind::Question, Kind::Resolution];

/// The kinds that a shared entry of kind `from` may point to with `rel`.
pub fn targets(from: Kind, rel: Rel) -> &'static [Kind] {
    use Kind::{Decision, Finding, Question, Resolution};
    match (from, rel) {
        (Decision, Rel::Supersedes)
        | (Finding, Rel::Challenges)
        | (Resolution, Rel::KeepsAbandoned | Rel::KeepsWithoutFiles) => &[Decision],
        (Finding, Rel::Supersedes) => &[Finding],
        (Decision | Finding, Rel::Answers) => &[Question],
        (Resolution, Rel::Resolves) => &[Decision, Question],
        (Resolution, Rel::Retires | Rel::Weighs) => &[Decision, Finding],
        _ => &[],
    }
}
