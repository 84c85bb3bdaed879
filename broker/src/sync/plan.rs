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
    /// Takes nothing from a team, and sends it only withdrawals.
    WithdrawOnly,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Handles only what has changed since the last round.
    Incremental,
    /// Also retries unreadable files and a refused rewrite, and checks the old server's file.
    Full,
    /// As `Full`, and the user's entries replace whatever a team's branch has in their place.
    Overruling,
}

impl RoundPlan {
    /// The round that `broker sync` and `broker purge` run.
    pub const REQUESTED: Self = Self { direction: Direction::FetchAndPush, depth: Depth::Full };

    /// Passes on what a requested round with another remote has just brought.
    pub const FOLLOW_UP: Self = Self { depth: Depth::Incremental, ..Self::REQUESTED };
    pub const FETCH: Self = Self { direction: Direction::FetchOnly, ..Self::FOLLOW_UP };
    pub const WITHDRAW: Self = Self { direction: Direction::WithdrawOnly, ..Self::REQUESTED };
    pub const OVERRULING: Self = Self { depth: Depth::Overruling, ..Self::REQUESTED };

    pub fn pushes(self) -> bool {
        self.direction != Direction::FetchOnly
    }
}
