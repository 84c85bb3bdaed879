//! A team's branch is named after its project, so that one listing of a remote tells which
//! projects it holds, and nothing has to be fetched from a wrong one.

use std::fmt;

use protocol::{EntryId, repository_key};

pub const PREFIX: &str = "thinking-partner-team/";
const UNKNOWN: &str = "0";
const LONGEST_NAME: usize = 40;

/// `thinking-partner-team/NAME/REPOSITORY-ROOT`
#[derive(Clone, Debug, PartialEq)]
pub struct BranchName {
    pub name: String,
    /// A digest of the code's remote.
    repository: Option<String>,
    /// A digest of its first commit, which forks share, and so do copies of one starter.
    root: Option<String>,
}

impl BranchName {
    pub fn new(name: &str, remote: Option<&str>, root_commit: Option<&str>) -> Self {
        let digest = |text: &str| EntryId::derive(&["team", text]).short();
        Self {
            name: slug(name),
            repository: remote.map(|remote| digest(&repository_key(remote))),
            root: root_commit.map(digest),
        }
    }

    /// Only a name that we could have made is accepted, since it goes into git's arguments.
    pub fn parse(branch: &str) -> Option<Self> {
        let (name, key) = branch.strip_prefix(PREFIX)?.split_once('/')?;
        let (repository, root) = key.split_once('-')?;
        let known = |digest: &str| (digest != UNKNOWN).then(|| digest.to_owned());
        let is_ours = [name, repository, root].iter().all(|part| slug(part) == *part);
        is_ours.then(|| Self {
            name: name.into(),
            repository: known(repository),
            root: known(root),
        })
    }

    /// The branch among `listed` that is this project's.
    pub fn find<'a>(&self, listed: &'a [Self]) -> Option<&'a Self> {
        let has_same_remote =
            |other: &&Self| self.repository.is_some() && other.repository == self.repository;
        let is_fork = |other: &&Self| {
            let has_no_remote = self.repository.is_none() || other.repository.is_none();
            self.root.is_some()
                && other.root == self.root
                && (other.name == self.name || has_no_remote)
        };
        let same = listed.iter().find(|other| *other == self);
        same.or_else(|| listed.iter().find(has_same_remote)).or_else(|| listed.iter().find(is_fork))
    }
}

impl fmt::Display for BranchName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [repository, root] =
            [&self.repository, &self.root].map(|digest| digest.as_deref().unwrap_or(UNKNOWN));
        write!(formatter, "{PREFIX}{}/{repository}-{root}", self.name)
    }
}

/// Lower-case ASCII, which every git host and file system keeps as it is.
fn slug(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = Vec::from_iter(words).join("-").to_ascii_lowercase();
    slug.truncate(LONGEST_NAME);
    match slug.trim_end_matches('-') {
        "" => "project".into(),
        slug => slug.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clones_and_forks_find_the_branch_and_copies_of_a_starter_do_not() {
        let listed = [BranchName::new("Shop", Some("example.com/acme/shop"), Some("abc"))];
        assert_eq!(BranchName::parse(&listed[0].to_string()).as_ref(), Some(&listed[0]));
        for (name, remote, root, is_found) in [
            ("renamed", Some("example.com/acme/shop"), None, true),
            ("shop", Some("example.com/fork/shop"), Some("abc"), true),
            ("my-copy", None, Some("abc"), true),
            ("blog", Some("example.com/acme/blog"), Some("abc"), false),
            ("shop", Some("example.com/other/shop"), Some("def"), false),
            ("shop", None, None, false),
        ] {
            let found = BranchName::new(name, remote, root).find(&listed);
            assert_eq!(found.is_some(), is_found, "{name} {remote:?} {root:?}");
        }
    }
}
