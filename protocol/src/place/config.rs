//! A repository's remote URL, from git's configuration.
//!
//! Git is the authority on its own syntax. To spare a hook the process, the files are first scanned
//! for the plain `key = value` lines that git itself writes. If a setting that matters is written
//! any other way, or comes from an included file, git is asked.

use std::{
    env,
    path::{Path, PathBuf},
};

use super::{files::read, git};
use crate::home::{expand_tilde, user_home};

const KEYS: &str = r"^(remote\..*\.url|url\..*\.insteadof)$";
/// Includes may form a circle. Past this many files, git is asked.
const MOST_INCLUDES: usize = 16;

pub(super) struct RemoteUrl {
    pub written: String,
    /// After `url.<base>.insteadOf`.
    pub rewritten: String,
}

/// `origin`, or else the first remote. `own` is the worktree's git directory.
pub(super) fn remote_url(own: &Path, shared: &Path) -> Option<RemoteUrl> {
    let mut scan = Scan { needs_git: env::var_os("GIT_CONFIG_COUNT").is_some(), ..Scan::default() };
    for file in user_files().into_iter().chain([shared.join("config")]) {
        scan.file(&file);
    }
    scan.file_that_may_apply(&own.join("config.worktree"));
    let from_git = if scan.needs_git { git::settings(own, KEYS) } else { None };
    choose(&from_git.unwrap_or(scan.settings))
}

fn choose(settings: &[(String, String)]) -> Option<RemoteUrl> {
    let remotes = || settings.iter().filter(|(key, _)| key.starts_with("remote."));
    let origin = remotes().find(|(key, _)| key == "remote.origin.url");
    let (_, written) = origin.or_else(|| remotes().next())?;
    let rewrites = settings.iter().filter_map(|(key, prefix)| {
        let base = key.strip_prefix("url.")?.strip_suffix(".insteadof")?;
        Some((base, written.strip_prefix(prefix.as_str())?))
    });
    // The longest prefix wins.
    let rewrite = rewrites.min_by_key(|(_, rest)| rest.len());
    let rewritten = rewrite.map_or_else(|| written.clone(), |(base, rest)| format!("{base}{rest}"));
    Some(RemoteUrl { written: written.clone(), rewritten })
}

/// The system's and the user's files, in the order in which git reads them.
fn user_files() -> Vec<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let mut files = Vec::new();
    if variable("GIT_CONFIG_NOSYSTEM").is_none() {
        files.push(variable("GIT_CONFIG_SYSTEM").unwrap_or_else(|| "/etc/gitconfig".into()));
    }
    if let Some(global) = variable("GIT_CONFIG_GLOBAL") {
        files.push(global);
    } else if let Some(home) = user_home() {
        let config = variable("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"));
        files.extend([config.join("git/config"), home.join(".gitconfig")]);
    }
    files
}

#[derive(Default)]
struct Scan {
    /// Keyed as git lists them. With `needs_git`, they serve only where git cannot be run.
    settings: Vec<(String, String)>,
    needs_git: bool,
    includes: usize,
}

impl Scan {
    fn file(&mut self, path: &Path) {
        if let Some(text) = read(path) {
            self.text(&text, path.parent().unwrap_or(path));
        }
    }

    /// Most included files hold only a name and an email address, so their conditions do not matter.
    fn file_that_may_apply(&mut self, path: &Path) {
        self.includes += 1;
        if self.includes > MOST_INCLUDES {
            self.needs_git = true;
            return;
        }
        let certain = self.settings.len();
        self.file(path);
        self.needs_git |= self.settings.len() > certain;
        self.settings.truncate(certain);
    }

    fn text(&mut self, text: &str, folder: &Path) {
        let (mut section, mut subsection) = (String::new(), "");
        let mut continues = false;
        for line in text.lines().map(str::trim) {
            let is_continuation = std::mem::replace(&mut continues, line.ends_with('\\'));
            if is_continuation || line.starts_with(['#', ';']) {
                continue;
            }
            if let Some(header) = line.strip_prefix('[') {
                let mut parts = header.trim_end_matches(']').split('"');
                section = parts.next().unwrap_or_default().trim().to_ascii_lowercase();
                subsection = parts.next().unwrap_or_default();
                let is_old_style = section.starts_with("remote.") || section.starts_with("url.");
                self.needs_git |= is_old_style || !line.ends_with(']') || line.contains('\\');
            } else if let Some((key, value)) = line.split_once('=') {
                let key = key.trim().to_ascii_lowercase();
                match (section.as_str(), key.as_str()) {
                    ("remote", "url") | ("url", "insteadof") => {
                        let value = self.value(value);
                        self.settings.push((format!("{section}.{subsection}.{key}"), value));
                    }
                    ("include" | "includeif", "path") => {
                        let path = expand_tilde(Path::new(&self.value(value)));
                        self.file_that_may_apply(&folder.join(path));
                    }
                    _ => {}
                }
            }
        }
    }

    fn value(&mut self, written: &str) -> String {
        let written = written.trim();
        self.needs_git |= written.contains(['"', '\\', ';', '#']);
        let bare = match written.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => written.split([';', '#']).next(),
        };
        bare.unwrap_or_default().trim().replace("\\\\", "\\")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scan(text: &str) -> Scan {
        let mut scan = Scan::default();
        scan.text(text, Path::new("/nowhere"));
        scan
    }

    #[test]
    fn an_ordinary_configuration_needs_no_process() {
        let scan = scan(
            "[alias]\nlg = \"!f() { \\\n[ -n x ] && git log; }; f\"\n\
             [includeIf \"gitdir:~/work/\"]\npath = work\n\
             [url \"short:\"]\ninsteadOf = h\n[url \"long:\"]\ninsteadOf = host:\n\
             [submodule \"a\"]\nurl = no:no\n\
             [remote \"up\"]\nurl = host:a\n[remote \"b\"]\nurl = host:b",
        );
        assert!(!scan.needs_git);
        let url = choose(&scan.settings).unwrap();
        assert_eq!((url.written.as_str(), url.rewritten.as_str()), ("host:a", "long:a"));
    }

    #[test]
    fn other_syntax_is_left_to_git() {
        for text in [
            "[remote \"origin\"] url = host:a",
            "[remote.origin]\nurl = host:a",
            "[remote \"origin\"]\nurl = host:\\\na",
            "[remote \"origin\"]\nurl = host:\"a\"",
        ] {
            assert!(scan(text).needs_git, "{text}");
        }
    }
}
