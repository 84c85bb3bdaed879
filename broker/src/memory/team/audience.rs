//! Which of the user's entries a team gets.

use protocol::{EntryId, ProjectId};

use super::KINDS;
use crate::memory::{
    Catalog,
    catalog::{Head, Row},
    entry::{Field, Kind, Rel},
};

/// The shared project whose team gets this entry, if any does.
pub fn audience(catalog: &Catalog, row: &Row) -> Option<ProjectId> {
    let project = catalog.root_of(row)?;
    (catalog.projects().is_shared(project) && travels(catalog, row)).then_some(project)
}

/// Whether the entry goes to the team of `project`.
pub fn travels_to(catalog: &Catalog, row: &Row, project: ProjectId) -> bool {
    catalog.root_of(row) == Some(catalog.projects().root(project)) && travels(catalog, row)
}

/// Whether the entry goes to its project's team, provided that there is one.
pub fn travels(catalog: &Catalog, row: &Row) -> bool {
    if !may_travel(row) {
        return false;
    }
    if row.head.kind != Kind::Resolution {
        return !awaits_confirmation(catalog, row);
    }
    // A resolution speaks of all that it resolves, so the team must have all of that.
    let is_with_team = |target: &Row| {
        catalog.root_of(target) == catalog.root_of(row)
            && target.head.kind != Kind::Resolution
            && (target.is_copy || travels(catalog, target))
    };
    let mut targets = resolved(&row.head).map(|id| catalog.row(id)).peekable();
    targets.peek().is_some() && targets.all(|target| target.is_some_and(is_with_team))
}

/// Whether it stays behind only because nobody chose its project: a write claimed it while it was
/// unfiled, or a repository adopted the project that had only a name.
pub fn awaits_confirmation(catalog: &Catalog, row: &Row) -> bool {
    let is_adopted = || row.project.is_some_and(|project| catalog.projects().is_adopted(project));
    let is_confirmed = || {
        let mut amendments = row.history.iter().flat_map(|history| &history.amendments);
        amendments.any(|change| !change.is_by_import() && change.changes.contains(&Field::Private))
    };
    (row.is_filed_automatically || is_adopted())
        && row.head.kind != Kind::Resolution
        && may_travel(row)
        && !is_confirmed()
}

/// A transcript may be of a private entry or of a teammate's, and does not say.
fn may_travel(row: &Row) -> bool {
    !row.is_copy
        && row.is_visible()
        && KINDS.contains(&row.head.kind)
        && !row.is_pinned_everywhere()
        && !row.head.is_transcript
        && !row.head.is_private
}

/// What a resolution answers, reaffirms or retires.
pub(super) fn resolved(head: &Head) -> impl Iterator<Item = EntryId> {
    head.linked(Rel::Resolves).chain(head.linked(Rel::Retires))
}
