//! From an id as someone typed it to an entry, or to a refusal that lists the candidates.

use protocol::{EntryId, Time, Word, text, wire::Kind};

use super::{Memory, Refusal, Slot, projects::Scope, shelf::List};

const MOST_CANDIDATES: usize = 5;

/// The visible entry that `typed` names, which must be of one of `kinds`. `field` is the argument.
pub fn find(
    memory: &Memory,
    scope: &Scope,
    field: &str,
    typed: &str,
    kinds: &[Kind],
) -> Result<Slot, Refusal> {
    let named = named_by(memory, typed);
    let visible: Vec<Slot> = named.iter().copied().filter(|&it| memory[it].is_visible()).collect();
    let typed = text::one_line(typed, 60);
    let problem = match visible[..] {
        [slot] => match memory[slot].kind {
            Some(kind) if !kinds.contains(&kind) => {
                let wanted: Vec<_> = kinds.iter().map(|kind| kind.word()).collect();
                format!("`{field}` takes a {}, and {typed} is a {kind}", wanted.join(" or "))
            }
            _ => return Ok(slot),
        },
        [] if named.is_empty() => format!("`{field}`: no entry has the id {typed:?}"),
        [] => format!("`{field}`: the entry {typed} was forgotten or purged"),
        _ => return Err(ambiguous(memory, field, &typed, &visible)),
    };
    let newest = scope.newest_of(memory, kinds.iter().map(|&kind| List::InForce(kind)));
    Err(match list(memory, newest, EntryId::short) {
        none if none.is_empty() => format!("{problem}. There is no such entry here yet."),
        candidates => format!("{problem}. The newest candidates: {candidates}. Or search for it."),
    })
}

/// As [`find`], for an entry of any shown kind that may be hidden already.
pub fn find_hidden_too(memory: &Memory, scope: &Scope, typed: &str) -> Result<Slot, Refusal> {
    match named_by(memory, typed)[..] {
        [slot] => Ok(slot),
        _ => find(memory, scope, "id", typed, Kind::ALL),
    }
}

/// The place in the order of lists that a cursor names: that of the last entry shown.
pub fn place_of(memory: &Memory, cursor: &str) -> Result<(Time, EntryId), Refusal> {
    let slot = named_by(memory, cursor).into_iter().next();
    slot.map(|slot| memory[slot].order()).ok_or_else(bad_cursor)
}

pub fn bad_cursor() -> Refusal {
    "`cursor` is not one that this tool gave. Pass `nextCursor` as it came, or leave it out to \
     start again."
        .into()
}

fn named_by(memory: &Memory, typed: &str) -> Vec<Slot> {
    let bare = typed.trim().trim_matches(['[', ']', '#', '`', '"']);
    let uris = ["thought://", "thinking-partner://entry/"];
    let id = uris.iter().find_map(|start| bare.strip_prefix(start)).unwrap_or(bare);
    let mut slots = memory.named_by(id);
    slots.retain(|&slot| memory[slot].kind.is_some());
    slots
}

fn ambiguous(memory: &Memory, field: &str, typed: &str, slots: &[Slot]) -> Refusal {
    let candidates = list(memory, slots.iter().copied(), |id| id.to_string());
    format!("`{field}`: {typed} fits {} entries: {candidates}. Give the whole id.", slots.len())
}

fn list(
    memory: &Memory,
    slots: impl Iterator<Item = Slot>,
    spell: fn(EntryId) -> String,
) -> String {
    let describe = |slot: Slot| {
        let mention = memory.mention(slot);
        format!("{} ({}: {:?})", spell(mention.id), mention.kind, mention.headline)
    };
    slots.take(MOST_CANDIDATES).map(describe).collect::<Vec<_>>().join(", ")
}
