//! What is on record for files: as they are read or edited, and for a whole change.

use std::path::{Path, PathBuf};

use protocol::{
    Place,
    wire::{EntryView, Governing},
};

use crate::{
    checkout::spelling::{self, Located},
    memory::{Memory, Refusal, Slot, code::Review, entry::Kind, governing, paths},
    server::{
        context::RequestContext,
        convert::view::{Extent, Viewer},
        observing::Patience,
    },
};

/// `given` as the caller's project stores paths.
pub fn stored_forms(
    context: &mut RequestContext,
    given: &[String],
) -> Result<Vec<String>, Refusal> {
    let files: Vec<String> = given.iter().flat_map(|list| paths::split_list(list)).collect();
    let find = |file: &String| Located::find(file, context.caller.worktree());
    let located: Vec<_> = files.iter().map(find).collect();
    context.follow_files(&located)?;
    let place = context.caller.worktree();
    let files = files.iter().zip(&located);
    Ok(files.filter_map(|(file, at)| spelling::stored_form(file, at.as_ref(), place)).collect())
}

/// The entries that govern `files`, which are in their stored form.
pub fn governing(
    context: &RequestContext,
    memory: &Memory,
    files: &[String],
) -> Vec<(Slot, Vec<usize>)> {
    let root = context.caller.worktree().map(|place| Path::new(&place.root));
    let is_own_file = |path: &str| root.is_some_and(|root| root.join(path).exists());
    governing::entries(memory, &context.scope, files, is_own_file)
}

/// What governs these absolute paths: in the client's project, and in each repository that holds
/// one of them, wherever the client started.
pub fn recall(context: &mut RequestContext, files: &[String]) -> Result<Vec<EntryView>, Refusal> {
    let mut places = Vec::from_iter(context.caller.worktree().cloned());
    let located = files.iter().filter_map(|file| Located::find(file, places.first()));
    let mut roots: Vec<PathBuf> =
        located.flat_map(|file| Vec::from_iter(file.worktrees().map(PathBuf::from))).collect();
    roots.retain(|root| places.iter().all(|place| Path::new(&place.root) != root));
    roots.dedup();
    // A client that is pinned to a project hears of no other.
    if context.caller.named.is_none() {
        for place in roots.iter().filter_map(|root| Place::of(root)) {
            match places.iter_mut().find(|known| known.path == place.path) {
                // The file is in another worktree, which may be on another branch.
                Some(known) if known.root == known.path => *known = place,
                Some(_) => {}
                None => places.push(place),
            }
        }
    }

    let (mut entries, mut project) = (Vec::new(), context.project.clone());
    for place in places {
        let stored = files.iter().filter_map(|file| {
            spelling::stored_form(file, Located::find(file, None).as_ref(), Some(&place))
        });
        let stored: Vec<String> = stored.collect();
        if context.caller.worktree() != Some(&place) {
            context.move_to(place)?;
        }
        context.observe(Patience::Usual);
        let memory = context.memory();
        let found = governing(context, &memory, &stored).into_iter().map(|(slot, _)| slot);
        let found = Viewer::new(&memory, &context.scope).entries(found.collect());
        if entries.is_empty() && !found.is_empty() {
            project.clone_from(&context.project);
        }
        entries.extend(found);
    }
    context.project = project;
    Ok(entries)
}

/// The decisions that govern `files`, and then those that the code has left behind.
pub fn check(context: &mut RequestContext, files: &[String]) -> Vec<Governing> {
    context.observe(Patience::Unlimited);
    let (memory, code) = (context.memory(), &context.scope.code);
    let mut found = governing(context, &memory, files);
    found.retain(|&(slot, _)| memory[slot].is(Kind::Decision) && !code.is_elsewhere(&memory, slot));

    let mut left_behind: Vec<Slot> =
        code.with_changed_files(&memory).chain(code.elsewhere(&memory)).collect();
    left_behind.retain(|&slot| {
        let review = code.review(&memory, slot);
        matches!(review, Some(Review::FilesGone | Review::Abandoned))
            && found.iter().all(|&(governing, _)| governing != slot)
    });
    left_behind.sort_by_key(|&slot| memory[slot].order());
    left_behind.dedup();
    found.extend(left_behind.into_iter().map(|slot| (slot, Vec::new())));

    let viewer = Viewer::new(&memory, &context.scope);
    let describe = |(slot, positions): (Slot, Vec<usize>)| Governing {
        decision: viewer.entry(slot, Extent::RESULT),
        files: positions.into_iter().map(|position| files[position].clone()).collect(),
    };
    found.into_iter().map(describe).collect()
}
