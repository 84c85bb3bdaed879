//! Which entries govern a file: those tied to it, to a directory above it, or to a glob that fits.

use std::cmp::Reverse;

use super::{Memory, Slot, entry::Kind, paths, projects::Scope};

/// The entries that govern any of `files`, each with the positions of the files that it governs.
/// Decisions come before findings, those of the reader's branch before others, and a file's own
/// before its directory's.
///
/// A stored `db.rs` may be short for `src/db.rs`, unless `is_own_file` says that it exists.
pub fn entries(
    memory: &Memory,
    scope: &Scope,
    files: &[String],
    is_own_file: impl Fn(&str) -> bool,
) -> Vec<(Slot, Vec<usize>)> {
    let (code, mut ties) = (&scope.code, ties(memory, scope, files, is_own_file));
    ties.sort();

    let mut governing: Vec<_> = ties.chunk_by(|one, other| one.0 == other.0).collect();
    governing.sort_by_key(|ties| {
        let (slot, is_indirect, _) = ties[0];
        let node = &memory[slot];
        (
            code.is_elsewhere(memory, slot),
            !node.is(Kind::Decision),
            is_indirect,
            Reverse(node.order()),
        )
    });
    let with_files = |ties: &[(Slot, bool, usize)]| {
        let mut positions: Vec<usize> = ties.iter().map(|&(.., position)| position).collect();
        positions.sort_unstable();
        positions.dedup();
        (ties[0].0, positions)
    };
    governing.into_iter().map(with_files).collect()
}

/// The same entries in no order, and some more than once.
pub fn any(memory: &Memory, scope: &Scope, files: &[String]) -> impl Iterator<Item = Slot> {
    ties(memory, scope, files, |_| false).into_iter().map(|(slot, ..)| slot)
}

/// Each with whether it is indirect, and with the file's position.
fn ties(
    memory: &Memory,
    scope: &Scope,
    files: &[String],
    is_own_file: impl Fn(&str) -> bool,
) -> Vec<(Slot, bool, usize)> {
    let code = &scope.code;
    let with_globs = scope.lists(memory).flat_map(|lists| lists.with_globs());
    let irregular: Vec<Slot> = with_globs.copied().chain(code.with_changed_files(memory)).collect();
    let mut ties = Vec::new();
    for (position, file) in files.iter().enumerate() {
        let is_meant = |path: &&str| file.starts_with(path) || !is_own_file(path);
        for path in paths::covering(file).filter(is_meant) {
            let tied = scope.lists(memory).flat_map(|lists| lists.tied_to(path));
            ties.extend(tied.map(|&slot| (slot, !file.ends_with(path), position)));
        }
        for &slot in &irregular {
            let mut stored = code.paths(&memory[slot]).iter().chain(memory[slot].files());
            if let Some(path) = stored.find(|stored| paths::covers(stored, file)) {
                ties.push((slot, path != file, position));
            }
        }
    }
    ties.retain(|&(slot, ..)| scope.sees(&memory[slot]) && code.governs(memory, slot));
    ties
}

/// The entries that are tied to anything in `directory`, or to a directory above it.
pub fn within(memory: &Memory, scope: &Scope, directory: &str) -> Vec<Slot> {
    let overlaps = |stored: &str| {
        let (plain, _) = paths::split_glob(stored);
        !plain.is_empty() && (paths::covers(directory, plain) || paths::covers(plain, directory))
    };
    let by_path = scope.lists(memory).flat_map(|lists| lists.files());
    let tied = by_path.filter(|(path, _)| overlaps(path)).flat_map(|(_, slots)| slots).copied();
    let mut slots: Vec<Slot> = tied.chain(scope.code.with_changed_files(memory)).collect();
    slots.retain(|&slot| scope.code.paths(&memory[slot]).iter().any(|path| overlaps(path)));
    slots.sort();
    slots.dedup();
    slots
}
