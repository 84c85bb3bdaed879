//! Finds a branch's work by its content. A squash or a rebase makes new commits, so ancestry cannot
//! tell that such a branch was merged, but the lines that it changed come along.

use anyhow::Result;
use foldhash::HashSet;
use protocol::is_object_name;

use crate::checkout::git::Git;

const PATCH: [&str; 6] = ["diff-tree", "-r", "-p", "-U0", "--full-index", "--no-renames"];
/// A line with fewer letters and digits, such as a closing brace, is in every patch.
const TELLING_CHARACTERS: usize = 8;
/// A shorter subject, such as "fix tests", is that of many commits.
const TELLING_SUBJECT_BYTES: usize = 12;
/// More paths than this do not fit on a command line, and the rest add little.
const MOST_PATHS: usize = 200;

/// What a branch changed.
pub struct Work {
    /// Lines with their `+` or `-`. Where it changed no line, the names of its new blobs.
    changes: HashSet<String>,
    /// The header of each file's patch.
    headers: HashSet<String>,
    /// The headers of the files that it created.
    created: HashSet<String>,
    paths: Vec<String>,
    /// Its commits, as `BASE..TIP`.
    range: String,
}

/// How much of a branch's work some commits hold.
pub struct Overlap {
    /// From 0 to 1.
    pub share: f32,
    /// Whether one commit changes every file that the branch did, or one that it created, as its
    /// squash would.
    pub has_lookalike: bool,
    pub touches_its_files: bool,
}

impl Work {
    pub fn between(git: &Git, base: &str, tip: &str) -> Result<Self> {
        let patch = git.text(&[&PATCH[..], &[base, tip]].concat())?;
        let lines: Vec<&str> = patch.lines().filter_map(changed_line).collect();
        let is_telling = |line: &&str| {
            line.chars().filter(|c| c.is_alphanumeric()).count() >= TELLING_CHARACTERS
        };
        let mut changes: Vec<&str> = lines.iter().copied().filter(is_telling).collect();
        if changes.is_empty() {
            changes = lines;
        }
        if changes.is_empty() {
            changes = patch.lines().filter_map(new_blob).collect();
        }
        let headers: Vec<&str> = patch.lines().filter(|line| is_header(line)).collect();
        let pairs = patch.lines().zip(patch.lines().skip(1));
        let creations = pairs.filter(|(_, next)| next.starts_with("new file mode "));
        Ok(Self {
            created: creations.map(|(header, _)| header.to_owned()).collect(),
            range: format!("{base}..{tip}"),
            changes: changes.into_iter().map(squeezed).collect(),
            paths: headers.iter().filter_map(|header| path_in(header)).take(MOST_PATHS).collect(),
            headers: headers.into_iter().map(str::to_owned).collect(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// Looks only at the files that the branch changed, which is quick.
    pub fn overlap_in_its_files(&self, git: &Git, commits: &[&str]) -> Result<Overlap> {
        let paths: Vec<&str> = self.paths.iter().map(String::as_str).collect();
        let patches = git.text_for(&[&PATCH[..], &["--stdin", "--"], &paths].concat(), commits)?;
        Ok(self.overlap(&patches))
    }

    /// Finds the work under other file names too.
    pub fn overlap_anywhere(&self, git: &Git, commits: &[&str]) -> Result<Overlap> {
        Ok(self.overlap(&git.text_for(&[&PATCH[..], &["--stdin"]].concat(), commits)?))
    }

    /// Whether a message of `commits` has the subject or the name of one of the branch's commits.
    /// A rebase keeps those and a squash lists them, however much of the content it changes.
    pub fn is_named_by(&self, git: &Git, commits: &[&str]) -> Result<bool> {
        if commits.is_empty() {
            return Ok(false);
        }
        // Each subject follows a line `commit NAME`, which is also how git's squashes name it.
        let own = git.text(&["rev-list", "--no-merges", "--format=%s", &self.range, "--"])?;
        let messages =
            git.text_for(&["rev-list", "--no-walk", "--format=%B", "--stdin"], commits)?;
        Ok(own.lines().any(|line| line.len() >= TELLING_SUBJECT_BYTES && messages.contains(line)))
    }

    fn overlap(&self, patches: &str) -> Overlap {
        let (mut found, mut files_in_commit, mut has_lookalike) = (HashSet::default(), 0, false);
        let mut touches_its_files = false;
        for line in patches.lines() {
            if is_object_name(line) {
                files_in_commit = 0;
            } else if is_header(line) && self.headers.contains(line) {
                files_in_commit += 1;
                touches_its_files = true;
                has_lookalike |=
                    files_in_commit == self.headers.len() || self.created.contains(line);
            } else if let Some(change) = changed_line(line).or_else(|| new_blob(line)) {
                found.extend(self.changes.get(&squeezed(change)));
            }
        }
        Overlap {
            share: found.len() as f32 / self.changes.len().max(1) as f32,
            has_lookalike,
            touches_its_files,
        }
    }
}

fn is_header(line: &str) -> bool {
    line.starts_with("diff --git ")
}

/// Without renames, a header names one path twice. One that git had to quote is passed over.
fn path_in(header: &str) -> Option<String> {
    let both = header.strip_prefix("diff --git a/")?;
    both.get(..both.len().checked_sub(" b/".len())? / 2).map(str::to_owned)
}

fn changed_line(line: &str) -> Option<&str> {
    let names_a_file = line.starts_with("+++ ") || line.starts_with("--- ");
    let text = line.strip_prefix(['+', '-'])?;
    (!names_a_file && !text.trim().is_empty()).then_some(line)
}

fn new_blob(line: &str) -> Option<&str> {
    line.strip_prefix("index ")?.split_once("..")?.1.split(' ').next()
}

/// Reformatting must not hide a line.
fn squeezed(line: &str) -> String {
    line.split_whitespace().collect()
}
