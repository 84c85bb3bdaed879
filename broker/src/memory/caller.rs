//! Who is reading or writing, as far as the rules care.

use protocol::{EntryId, Place, ProjectRef};

#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub client: String,
    pub conversation: String,
    /// The project that the call names, or else the one that the client is pinned to.
    pub named: Option<ProjectRef>,
    /// The client's directory, when that is a project.
    pub directory: Option<Place>,
    /// The foci that this connection set, newest first.
    pub own_foci: Vec<EntryId>,
    /// Whether it names another project than that of its directory.
    pub is_away: bool,
}

impl Caller {
    /// The worktree that the caller's paths are in.
    pub fn worktree(&self) -> Option<&Place> {
        match &self.named {
            Some(ProjectRef::Place(place)) => Some(place),
            _ if self.is_away => None,
            _ => self.directory.as_ref(),
        }
    }

    pub fn gives_project_by_name(&self) -> bool {
        matches!(self.named, Some(ProjectRef::Name(_)))
    }
}
