//! The path by which clients should launch us. Package managers keep each release in a directory
//! of its own behind a link, so the link is the path that outlives an upgrade. Where they copy
//! instead, as uv and pipx do on Windows, both programs land in one directory that stays.

use std::{
    env::{self, consts::EXE_SUFFIX},
    fs, iter,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use protocol::launch;

use super::NAME;

const MOST_LINKS: usize = 8;

pub fn stable_path() -> Result<PathBuf> {
    let beside = launch::sibling(NAME);
    let resolved = dunce::canonicalize(&beside).with_context(|| {
        format!("install both programs into one directory: cannot find {}", beside.display())
    })?;
    if let Some(cache) = cache_holding(&resolved) {
        bail!(
            "this copy was unpacked for one run, as by `uvx` or `pipx run`, into the cache {}. \
             Clients would lose it when that is cleaned, so nothing was changed. Install it with \
             `uv tool install` or `pipx install`, and run `broker setup` again",
            cache.display()
        );
    }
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

/// The cache that holds the Python environment of `program`, if it is in both. A cache's tag alone
/// says too little: Cargo puts one in `target`, and uv in every environment, however lasting.
fn cache_holding(program: &Path) -> Option<&Path> {
    let environment = program.parent()?.parent()?;
    if !environment.join("pyvenv.cfg").is_file() {
        return None;
    }
    environment.ancestors().skip(1).find(|directory| directory.join("CACHEDIR.TAG").is_file())
}

/// Prefers `PWD`, which keeps the symbolic links that `current_dir` resolves.
fn working_directory() -> PathBuf {
    env::var_os("PWD").map(PathBuf::from).or_else(|| env::current_dir().ok()).unwrap_or_default()
}

fn link_chain(start: PathBuf) -> impl Iterator<Item = PathBuf> {
    let next = |link: &PathBuf| Some(Path::parent(link)?.join(fs::read_link(link).ok()?));
    iter::successors(Some(start), next).take(MOST_LINKS)
}
