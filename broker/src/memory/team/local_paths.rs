//! Takes the user's checkouts and home directories out of text that goes to a team.

use std::{cmp::Reverse, sync::Arc};

use protocol::ProjectId;

use crate::memory::{
    entry::{Author, Entry, Role},
    projects::Projects,
};

/// The folders that hold home directories.
const HOMES: [&str; 2] = ["/home/", "/Users/"];

/// Notes with its author the writer's folders that a new entry's text names.
pub fn label(entry: &mut Entry, worktree: Option<&str>, home: Option<&str>) {
    let named = |folder: Option<&str>| {
        let is_named = |spelling: String| {
            entry.texts_in(&[Role::Statement, Role::Cue]).any(|text| text.contains(&spelling))
        };
        folder.filter(|folder| spellings(folder).into_iter().any(is_named)).map(str::to_owned)
    };
    let (worktree, home) = (named(worktree), named(home));
    if worktree.is_some() || home.is_some() {
        let author = Arc::make_mut(&mut entry.author);
        (author.worktree, author.home) = (worktree.unwrap_or_default(), home.unwrap_or_default());
    }
}

/// Each path with what replaces it, the longest first.
#[derive(Clone)]
pub struct LocalPaths(Vec<(String, &'static str)>);

impl LocalPaths {
    /// The homes of the user's other machines are known by the checkouts in them.
    pub fn of(projects: &Projects, project: ProjectId, home: Option<&str>) -> Self {
        let locations = projects.get(project).into_iter().flat_map(|project| &project.locations);
        let checkouts: Vec<&str> = locations.map(|(_, at)| at.path.as_str()).collect();
        let homes = checkouts.iter().filter_map(|checkout| home_around(checkout)).chain(home);
        let paths = checkouts.iter().map(|&path| (path, ".")).chain(homes.map(|path| (path, "~")));
        Self(Vec::new()).with(paths)
    }

    /// Adds those that an entry's writers have noted.
    pub fn with_those_of(self, authors: &[Arc<Author>]) -> Self {
        self.with(
            authors.iter().flat_map(|at| [(at.worktree.as_str(), "."), (at.home.as_str(), "~")]),
        )
    }

    fn with<'a>(mut self, paths: impl Iterator<Item = (&'a str, &'static str)>) -> Self {
        // One such as `/app` names nobody, and may well be a route.
        for (path, short) in paths.filter(|(path, _)| path.matches('/').count() > 1) {
            self.0.extend(spellings(path).map(|spelling| (spelling, short)));
        }
        self.0.sort_by_key(|(path, _)| Reverse(path.len()));
        self
    }

    pub fn remove_from(&self, text: &mut String) {
        let continues_name = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
        for (path, short) in &self.0 {
            let starts: Vec<usize> = text.match_indices(path).map(|(start, _)| start).collect();
            for start in starts.into_iter().rev() {
                let end = start + path.len();
                if !text[end..].starts_with(continues_name) {
                    text.replace_range(start..end, short);
                }
            }
        }
    }
}

fn spellings(path: &str) -> [String; 2] {
    [path.to_owned(), path.replace('/', "\\")]
}

fn home_around(path: &str) -> Option<&str> {
    let name = HOMES.iter().find_map(|homes| Some(path.find(homes)? + homes.len()))?;
    Some(&path[..name + path[name..].find('/')?])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_folder_names_are_replaced() {
        let checkout = "/home/me/code/shop";
        let home = home_around(checkout).unwrap();
        let paths = LocalPaths(vec![(checkout.into(), "."), (home.into(), "~")]);
        for (text, expected) in [
            ("see /home/me/code/shop/src/a.rs:3", "see ./src/a.rs:3"),
            ("/home/me/code/shop-old and /home/me.", "~/code/shop-old and ~."),
            ("GET /home/menu", "GET /home/menu"),
        ] {
            let mut text = text.to_owned();
            paths.remove_from(&mut text);
            assert_eq!(text, expected);
        }
    }
}
