//! The project that the client stands in. A checkout changes its branch and its remote under a
//! running client, so each call looks again, but reading git's files every time would be slow.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use protocol::Place;

const TRUSTED_FOR: Duration = Duration::from_millis(250);

#[derive(Clone, Default)]
pub struct WorkingDirectory {
    directory: Option<PathBuf>,
    place: Option<Place>,
    /// When the place was read, and when its git directory had last changed.
    read: Option<(Instant, SystemTime)>,
}

impl WorkingDirectory {
    pub fn at(directory: Option<PathBuf>) -> Self {
        Self { directory, ..Self::default() }
    }

    pub fn place(&mut self) -> Option<&Place> {
        let is_fresh = |(when, changed): (Instant, _)| {
            when.elapsed() < TRUSTED_FOR && self.git_changed() == Some(changed)
        };
        if !self.read.is_some_and(is_fresh) {
            let directory = self.directory.as_deref()?;
            // A worktree may be deleted under its client, whose work still belongs to the project.
            let place = Place::of(directory);
            if place.is_some() || directory.exists() {
                self.place = place;
            }
            self.read = self.git_changed().map(|changed| (Instant::now(), changed));
        }
        self.place.as_ref()
    }

    /// Git replaces `HEAD` and `config` by renaming, which touches their directory.
    fn git_changed(&self) -> Option<SystemTime> {
        let git = Path::new(&self.place.as_ref()?.root).join(".git").metadata().ok()?;
        if git.is_dir() { git.modified().ok() } else { None }
    }
}
