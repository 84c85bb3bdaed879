//! Takes the user's checkouts and home directories out of text that goes to a team.

use std::cmp::Reverse;

use protocol::ProjectId;

use crate::memory::projects::Projects;

/// The folders that hold home directories.
const HOMES: [&str; 2] = ["/home/", "/Users/"];

/// Each path with what replaces it, the longest first.
pub struct LocalPaths(Vec<(String, &'static str)>);

impl LocalPaths {
    /// The homes of the user's other machines are known by the checkouts in them.
    pub fn of(projects: &Projects, project: ProjectId, home: Option<&str>) -> Self {
        let locations = projects.get(project).into_iter().flat_map(|project| &project.locations);
        let checkouts: Vec<&str> = locations.map(|(_, at)| at.path.as_str()).collect();
        let homes = checkouts.iter().filter_map(|checkout| home_around(checkout)).chain(home);
        let paths = checkouts.iter().map(|&path| (path, ".")).chain(homes.map(|path| (path, "~")));
        // One such as `/app` names nobody, and may well be a route.
        let telling = paths.filter(|(path, _)| path.matches('/').count() > 1);
        let spellings =
            |(path, short): (&str, _)| [(path.to_owned(), short), (path.replace('/', "\\"), short)];
        let mut paths: Vec<_> = telling.flat_map(spellings).collect();
        paths.sort_by_key(|(path, _)| Reverse(path.len()));
        Self(paths)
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
