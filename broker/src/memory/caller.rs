//! Who is reading or writing, as far as the rules care.

use protocol::{EntryId, Place, ProjectRef};

const USUAL_DEFAULT_BRANCHES: [&str; 4] = ["main", "master", "trunk", "develop"];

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

    /// The branch of the caller's worktree, unless that is where most work happens anyway.
    pub fn side_branch(&self) -> Option<&str> {
        let branch = self.worktree()?.checkout.as_ref()?.branch.as_deref()?;
        (!USUAL_DEFAULT_BRANCHES.contains(&branch)).then_some(branch)
    }

    pub fn gives_project_by_name(&self) -> bool {
        matches!(self.named, Some(ProjectRef::Name(_)))
    }
}
