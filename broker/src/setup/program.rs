//! The path by which clients should launch us. Package managers keep each release in a directory
//! of its own behind a link, so the link is the path that outlives an upgrade.

use std::{
    env::{self, consts::EXE_SUFFIX},
    fs, iter,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result};
use protocol::launch;

use super::NAME;

const MOST_LINKS: usize = 8;

pub fn stable_path() -> Result<PathBuf> {
    let beside = launch::sibling(NAME);
    let resolved = dunce::canonicalize(&beside).with_context(|| {
        format!("install both programs into one directory: cannot find {}", beside.display())
    })?;
    let typed = env::args_os().next().map(PathBuf::from);
    let typed = typed.filter(|path| path.components().count() > 1);
    let brokers = typed.map(|path| working_directory().join(path)).into_iter();
    let linked = (brokers.chain(on_path("broker")).flat_map(link_chain))
        .map(|broker| broker.with_file_name(format!("{NAME}{EXE_SUFFIX}")))
        .chain(on_path(NAME))
        .filter(|path| {
            path.is_absolute() && path.components().all(|part| part != Component::ParentDir)
        })
        .find(|path| {
            *path != beside && dunce::canonicalize(path).is_ok_and(|target| target == resolved)
        });
    Ok(linked.map_or(beside, |path| path.components().collect()))
}

/// Whether `command` launches our program, of this installation or another.
pub fn is_ours(command: &str) -> bool {
    let file = command.rsplit(['/', '\\']).next().unwrap_or(command).to_ascii_lowercase();
    file.strip_suffix(".exe").unwrap_or(&file) == NAME
}

pub fn on_path(name: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let file = format!("{name}{EXE_SUFFIX}");
    let directories: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    directories
        .into_iter()
        .map(move |directory| directory.join(&file))
        .filter(|path| path.is_file())
}

/// Prefers `PWD`, which keeps the symbolic links that `current_dir` resolves.
fn working_directory() -> PathBuf {
    env::var_os("PWD").map(PathBuf::from).or_else(|| env::current_dir().ok()).unwrap_or_default()
}

fn link_chain(start: PathBuf) -> impl Iterator<Item = PathBuf> {
    let next = |link: &PathBuf| Some(Path::parent(link)?.join(fs::read_link(link).ok()?));
    iter::successors(Some(start), next).take(MOST_LINKS)
}
