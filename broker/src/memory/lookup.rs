//! From an id as someone typed it to an entry, or to a refusal that lists the candidates.

use protocol::{EntryId, Time, text};

use super::{Memory, Refusal, Slot, entry::Kind, lists::List, projects::Scope, refusal::IdProblem};

const MOST_CANDIDATES: usize = 5;
/// How much of what was typed a refusal repeats.
const QUOTED_BYTES: usize = 60;

/// The visible entry that `typed` names, which must be of one of `kinds`. `field` is the argument.
pub fn find(
    memory: &Memory,
    scope: &Scope,
    field: &'static str,
    typed: &str,
    kinds: &[Kind],
) -> Result<Slot, Refusal> {
    let named = memory.named_by(typed);
    let visible: Vec<Slot> = memory.visible(named.iter().copied()).collect();
    let typed = text::one_line(typed, QUOTED_BYTES);
    let problem = match visible[..] {
        [slot] if kinds.contains(&memory[slot].kind) => return Ok(slot),
        [slot] => {
            IdProblem::WrongKind { field, typed, wanted: kinds.to_vec(), found: memory[slot].kind }
        }
        [] if named.is_empty() => IdProblem::Unknown { field, typed },
        [] => IdProblem::Hidden { field, typed },
        _ => {
            let candidates = describe(memory, visible.iter().copied(), |id| id.to_string());
            return Err(Refusal::AmbiguousId { field, typed, count: visible.len(), candidates });
        }
    };
    let newest = scope.newest_of(memory, kinds.iter().map(|&kind| List::InForce(kind)));
    Err(Refusal::BadId { problem, candidates: describe(memory, newest, EntryId::short) })
}

/// As [`find`], for an entry of any kind that may be hidden already.
pub fn find_hidden_too(memory: &Memory, scope: &Scope, typed: &str) -> Result<Slot, Refusal> {
    match memory.named_by(typed)[..] {
        [slot] => Ok(slot),
        _ => find(memory, scope, "id", typed, &Kind::SHOWN),
    }
}

/// The position in the order of lists that a cursor names: that of the last entry shown.
pub fn position(memory: &Memory, cursor: Option<&str>) -> Result<Option<(Time, EntryId)>, Refusal> {
    let Some(cursor) = cursor else { return Ok(None) };
    let slot = memory.named_by(cursor).into_iter().next().ok_or(Refusal::BadCursor)?;
    Ok(Some(memory[slot].order()))
}

fn describe(
    memory: &Memory,
    slots: impl Iterator<Item = Slot>,
    spell: fn(EntryId) -> String,
) -> String {
    let describe_one = |slot: Slot| {
        let entry = memory[slot].entry();
        format!("{} ({}: {:?})", spell(entry.id), entry.kind, text::headline(&entry.text))
    };
    slots.take(MOST_CANDIDATES).map(describe_one).collect::<Vec<_>>().join(", ")
}
