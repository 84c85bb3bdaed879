//! What a round of sync is asked to do.

#[derive(Clone, Copy)]
pub struct RoundPlan {
    pub direction: Direction,
    pub depth: Depth,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    FetchOnly,
    FetchAndPush,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Handles only what has changed since the last round.
    Incremental,
    /// Also retries unreadable files and a refused rewrite, and checks the old server's file.
    Full,
}

impl RoundPlan {
    /// The round that `broker sync` and `broker purge` run.
    pub const REQUESTED: Self = Self { direction: Direction::FetchAndPush, depth: Depth::Full };

    pub fn pushes(self) -> bool {
        self.direction == Direction::FetchAndPush
    }
}
