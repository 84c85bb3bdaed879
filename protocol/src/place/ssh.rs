//! The host behind an alias in `~/.ssh/config`. `ssh -G` would tell, but it runs the commands of
//! `Match exec`. So the file is read here, and a `Match` block that tests more than a name is skipped.

use std::{
    fs,
    net::IpAddr,
    path::{Path, PathBuf},
};

use super::files::read;
use crate::home::{expand_tilde, user_home};

/// Includes may form a circle.
const MOST_FILES: usize = 64;

pub(super) fn host_name(alias: &str) -> Option<String> {
    let folder = user_home()?.join(".ssh");
    let config = folder.join("config");
    let name = Lookup { alias, folder, files_read: 0 }.in_file(&config)?.replace("%h", alias);
    // The near end of a tunnel says nothing about the server.
    let is_tunnel = name == "localhost" || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    (!is_tunnel).then_some(name)
}

struct Lookup<'a> {
    alias: &'a str,
    folder: PathBuf,
    files_read: usize,
}

impl Lookup<'_> {
    /// The first `HostName` that applies wins.
    fn in_file(&mut self, path: &Path) -> Option<String> {
        self.files_read += 1;
        if self.files_read > MOST_FILES {
            return None;
        }
        let mut applies = true;
        for line in read(path)?.lines() {
            let words = words(line);
            let Some((keyword, values)) = words.split_first() else { continue };
            match (keyword.to_ascii_lowercase().as_str(), values) {
                ("host", patterns) => applies = self.is_among(patterns.iter().copied()),
                ("match", ["all"]) => applies = true,
                ("match", ["host" | "originalhost", list]) => {
                    applies = self.is_among(list.split(','));
                }
                ("match", _) => applies = false,
                ("hostname", [name, ..]) if applies => return Some(name.to_lowercase()),
                ("include", patterns) if applies => {
                    let files: Vec<_> = patterns.iter().flat_map(|path| self.files(path)).collect();
                    if let Some(name) = files.iter().find_map(|file| self.in_file(file)) {
                        return Some(name);
                    }
                }
                _ => {}
            }
        }
        None
    }

    fn is_among<'a>(&self, patterns: impl Iterator<Item = &'a str>) -> bool {
        let mut is_listed = false;
        for pattern in patterns.map(str::to_lowercase) {
            match pattern.strip_prefix('!') {
                Some(excluded) if fits(excluded, self.alias) => return false,
                Some(_) => {}
                None => is_listed |= fits(&pattern, self.alias),
            }
        }
        is_listed
    }

    /// The files that an `Include` names. Wildcards count in the last part of the path.
    fn files(&self, pattern: &str) -> Vec<PathBuf> {
        let path = self.folder.join(expand_tilde(Path::new(pattern)));
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Vec::new();
        };
        let listed = fs::read_dir(folder).into_iter().flatten().flatten();
        let named = listed
            .filter(|file| fits(&name.to_string_lossy(), &file.file_name().to_string_lossy()));
        let mut files: Vec<PathBuf> = named.map(|file| file.path()).collect();
        files.sort();
        files
    }
}

/// A line's keyword and values, up to any comment.
fn words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for (position, part) in line.split('"').enumerate() {
        let is_quoted = position % 2 == 1;
        if is_quoted {
            words.push(part);
        } else {
            words.extend(part.split([' ', '\t', '=']).filter(|word| !word.is_empty()));
        }
    }
    words.into_iter().take_while(|word| !word.starts_with('#')).collect()
}

/// Whether `text` fits a pattern with `*` and `?`.
fn fits(pattern: &str, text: &str) -> bool {
    let text = text.as_bytes();
    // For each length, whether the pattern so far fits that much of the text.
    let mut fitting = vec![false; text.len() + 1];
    fitting[0] = true;
    for symbol in pattern.bytes() {
        if symbol == b'*' {
            (0..text.len()).for_each(|at| fitting[at + 1] |= fitting[at]);
        } else {
            for (at, &byte) in text.iter().enumerate().rev() {
                fitting[at + 1] = fitting[at] && (symbol == b'?' || symbol == byte);
            }
            fitting[0] = false;
        }
    }
    fitting[text.len()]
}
