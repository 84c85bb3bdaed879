//! What has become of a file that the head holds and the disk does not: moved, deleted, or merely
//! left out of a sparse checkout.
//!
//! Git can match a moved file only after it is added to the index, which would write to the
//! repository. So the files are compared here, much as git would compare them.

use std::{
    fs,
    time::{Duration, Instant, SystemTime},
};

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::{
    departures::Fate,
    git,
    repository::{Repository, modified},
};
use crate::memory::code::Removal;

/// As in git, two files are the same one when they share half of their content.
const MIN_SIMILARITY: f32 = 0.5;
const MOST_FILES_COMPARED: usize = 500;
const LARGEST_FILE_COMPARED: u64 = 1 << 20;
/// Listing new files reads the whole worktree, so a deletion is not questioned again sooner.
const DELETION_HOLDS_FOR: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Uncommitted {
    fates: HashMap<String, Fate>,
    listing: Option<Listing>,
}

struct Listing {
    /// When it was made, and when the index had last changed.
    made: (Instant, Option<SystemTime>),
    left_out: HashSet<String>,
    /// On disk and not in the head, whether staged or not.
    new: Vec<String>,
}

impl Uncommitted {
    /// Drops what may no longer be true.
    pub fn expire(&mut self, repository: &Repository) {
        let Some(Listing { made: (made, index_changed), .. }) = self.listing else { return };
        let is_doubtful = |fate: &Fate| match fate {
            Fate::Moved(to) => !repository.git.root.join(to).exists(),
            Fate::Gone(_) => made.elapsed() > DELETION_HOLDS_FOR,
            Fate::Unchanged => false,
        };
        let has_staged = index_changed != modified(&repository.dirs.own.join("index"));
        if has_staged || self.fates.values().any(is_doubtful) {
            *self = Self::default();
        }
    }

    pub fn fate(&mut self, repository: &mut Repository, path: &str) -> Result<Fate> {
        if let Some(known) = self.fates.get(path) {
            return Ok(known.clone());
        }
        let listed_before = self.listing.take();
        let (mut listing, mut is_fresh) = match listed_before {
            Some(listing) => (listing, false),
            None => (Listing::make(repository)?, true),
        };
        let fate = loop {
            if listing.left_out.contains(path) {
                break Fate::Unchanged;
            }
            match listing.find_moved(repository, path)? {
                Some(to) => break Fate::Moved(to),
                // It may have been moved after the listing was made.
                None if !is_fresh => (listing, is_fresh) = (Listing::make(repository)?, true),
                None if listing.new.len() > MOST_FILES_COMPARED => break Fate::Unchanged,
                None => break Fate::Gone(Removal::Uncommitted),
            }
        };
        self.listing = Some(listing);
        self.fates.insert(path.to_owned(), fate.clone());
        Ok(fate)
    }
}

impl Listing {
    fn make(repository: &mut Repository) -> Result<Self> {
        let made = (Instant::now(), modified(&repository.dirs.own.join("index")));
        let arguments = ["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"];
        let listed = repository.git.text(&arguments)?;
        let at_head = repository.files_at_head()?;
        let (mut left_out, mut new) = (HashSet::default(), Vec::new());
        for (tag, path) in git::items(&listed).filter_map(|item| item.split_once(' ')) {
            if tag == "S" {
                left_out.insert(path.to_owned());
            } else if !at_head.contains(path) {
                new.push(path.to_owned());
            }
        }
        Ok(Self { made, left_out, new })
    }

    fn find_moved(&self, repository: &Repository, path: &str) -> Result<Option<String>> {
        if self.new.is_empty() {
            return Ok(None);
        }
        let old = repository.git.text(&["cat-file", "blob", &format!("HEAD:{path}")])?;
        // Of equally similar files, the one whose path ends most like the old is the moved one.
        let shared_ending = |new: &str| {
            new.rsplit('/').zip(path.rsplit('/')).take_while(|(new, old)| new == old).count()
        };
        let mut candidates: Vec<&String> = self.new.iter().collect();
        candidates.sort_by_key(|new| std::cmp::Reverse(shared_ending(new)));
        let mut best: Option<(f32, &String)> = None;
        for new in candidates.into_iter().take(MOST_FILES_COMPARED) {
            let file = repository.git.root.join(new);
            let is_comparable =
                |found: fs::Metadata| found.is_file() && found.len() <= LARGEST_FILE_COMPARED;
            if !file.symlink_metadata().is_ok_and(is_comparable)
                || (old.is_empty() && shared_ending(new) == 0)
            {
                continue;
            }
            let score =
                similarity(&old, &String::from_utf8_lossy(&fs::read(file).unwrap_or_default()));
            if score >= MIN_SIMILARITY && best.is_none_or(|(best, _)| score > best) {
                best = Some((score, new));
            }
            if score == 1.0 {
                break;
            }
        }
        Ok(best.map(|(_, new)| new.clone()))
    }
}

/// The share of the longer text that is in lines which both have.
fn similarity(old: &str, new: &str) -> f32 {
    let size = |text: &str| text.lines().map(|line| line.len() + 1).sum::<usize>();
    let mut unmatched = HashMap::<&str, usize>::default();
    old.lines().for_each(|line| *unmatched.entry(line).or_default() += 1);
    let mut shared = 0;
    for line in new.lines() {
        if let Some(count @ 1..) = unmatched.get_mut(line) {
            *count -= 1;
            shared += line.len() + 1;
        }
    }
    match size(old).max(size(new)) {
        0 => 1.0,
        longer => shared as f32 / longer as f32,
    }
}
