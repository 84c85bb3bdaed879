//! When files, and records within them, were added and last changed.

use std::collections::BTreeMap;

use anyhow::Result;
use protocol::Time;

use crate::{
    checkout::git::{self, Git},
    import::dates::{self, Reading},
};

/// A commit's id, when it was committed, and the day on its author's calendar, which a rebase keeps.
const FORMAT: &str = "--format=%x01%H %ct %ad";
const COMMIT_START: char = '\u{1}';
/// Enough of a record's first words to tell it from the others in its file.
const OPENING_WORDS: usize = 12;

struct Commit<'a> {
    id: &'a str,
    time: Time,
    day: Time,
    /// What git printed of its changes.
    changes: &'a str,
}

/// When each file that is in the last commit was last changed. That is never before an earlier
/// change, even if a committer's clock was wrong.
pub fn last_changes(git: &Git, names: &[&str]) -> Result<BTreeMap<String, Time>> {
    let log = log(git, "HEAD", names)?;
    let mut last = BTreeMap::new();
    for commit in commits(&log) {
        for (status, name) in commit.statuses() {
            let (_, time) = last.entry(name).or_insert((status, commit.time));
            *time = commit.time.max(*time);
        }
    }
    let present = last.into_iter().filter(|(_, (status, _))| !status.starts_with('D'));
    Ok(present.map(|(name, (_, time))| (name.to_owned(), time)).collect())
}

/// The day on which each file of `revision` was added, under whatever name.
pub fn days_added(git: &Git, revision: &str, names: &[&str]) -> Result<BTreeMap<String, Time>> {
    let log = log(git, revision, names)?;
    let (mut days, mut added_in) = (BTreeMap::new(), BTreeMap::<&str, Vec<&str>>::new());
    for commit in commits(&log) {
        for (status, name) in commit.statuses() {
            if status.starts_with('A') && !days.contains_key(name) {
                days.insert(name.to_owned(), commit.day);
                added_in.entry(commit.id).or_default().push(name);
            }
        }
    }
    if added_in.is_empty() {
        return Ok(days);
    }
    let options = ["diff-tree", "--stdin", "-r", "-z", "-M", "--name-status", "--diff-filter=R"];
    let renames =
        git.text_for(&[&options[..], &[FORMAT, "--date=short"]].concat(), added_in.keys())?;
    for commit in commits(&renames) {
        let added = added_in.get(commit.id).map_or(&[][..], Vec::as_slice);
        let items: Vec<&str> = commit.items().collect();
        let renamed = items.chunks_exact(3).map(|rename| (rename[1], rename[2]));
        let renamed: BTreeMap<_, _> = renamed.filter(|(_, new)| added.contains(new)).collect();
        let old_names = Vec::from_iter(renamed.keys().copied());
        for (old, day) in days_added(git, &format!("{}^", commit.id), &old_names)? {
            days.extend(renamed.get(old.as_str()).map(|&new| (new.to_owned(), day)));
        }
    }
    Ok(days)
}

/// The words that each commit added to one file, oldest first.
pub struct Additions(Vec<(Time, String)>);

impl Additions {
    pub fn to(git: &Git, name: &str) -> Result<Self> {
        let patches = ["-p", "-U0", "--no-color", "--no-ext-diff", "--no-textconv"];
        let options = ["--follow", "--diff-algorithm=myers", FORMAT, "--date=short", "--", name];
        let log = git.text(&[&["log"], &patches[..], &options[..]].concat())?;
        let added = |commit: Commit| {
            let lines = commit.changes.lines().filter(|line| !line.starts_with("+++ "));
            let lines = lines.filter_map(|line| line.strip_prefix('+'));
            (commit.day, spaced(lines.flat_map(words)))
        };
        let mut additions: Vec<_> = commits(&log).map(added).collect();
        additions.reverse();
        Ok(Self(additions))
    }

    /// When the start of `text` was first written, or else a part of it. A record's text may join
    /// lines that are apart in the file.
    pub fn day_of(&self, text: &str) -> Option<Time> {
        let mut parts: Vec<&str> = text.split('\n').flat_map(|line| line.split(": ")).collect();
        parts.truncate(2);
        parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
        [text].into_iter().chain(parts).find_map(|part| {
            let opening = spaced(words(part).take(OPENING_WORDS));
            let mut holding = self.0.iter().filter(|(_, added)| added.contains(&opening));
            if opening.trim().is_empty() { None } else { holding.next().map(|&(day, _)| day) }
        })
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Between single spaces, so that one text can be sought in another by whole words.
fn spaced<'a>(words: impl Iterator<Item = &'a str>) -> String {
    format!(" {} ", Vec::from_iter(words).join(" "))
}

/// Newest first. A merge counts as changing a file that is like none of its parents'.
fn log(git: &Git, revision: &str, names: &[&str]) -> Result<String> {
    if names.is_empty() {
        return Ok(String::new());
    }
    let options = ["log", "--stdin", "-z", "-c", "--no-renames", "--name-status", "--date-order"];
    let input = [revision, "--"].into_iter().chain(names.iter().copied());
    git.text_for(&[&options[..], &["--no-color", FORMAT, "--date=short"]].concat(), input)
}

fn commits(log: &str) -> impl Iterator<Item = Commit<'_>> {
    log.split(COMMIT_START).filter_map(|commit| {
        let (header, changes) = commit.split_once(['\0', '\n'])?;
        let mut fields = header.split(' ');
        let id = fields.next()?;
        let time = Time::from_millis(fields.next()?.parse::<i64>().ok()?.checked_mul(1000)?)?;
        let day = dates::read(fields.next()?).and_then(Reading::certain)?;
        Some(Commit { id, time, day, changes })
    })
}

impl<'a> Commit<'a> {
    fn items(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        git::items(self.changes.trim_start_matches(['\0', '\n']))
    }

    /// Each file's status and name.
    fn statuses(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let mut items = self.items();
        std::iter::from_fn(move || Some((items.next()?, items.next()?)))
    }
}
