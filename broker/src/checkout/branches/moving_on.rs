//! Whether the default branch has moved on since a branch went.

use std::{path::Path, time::SystemTime};

use super::Evidence;
use crate::checkout::{
    graph::{Commit, Commits},
    repository::{Repository, modified, remote_of},
};

/// Pull requests are merged on one of these, where a clone has either. Others are for deploying,
/// backing up, or a colleague's work.
const USUAL_HOSTS: [&str; 2] = ["origin", "upstream"];

pub fn has_later_commit(repository: &mut Repository, on_default: &Commits, tip: Commit) -> bool {
    let (before, graph) = (repository.graph.ancestors(tip), &repository.graph);
    on_default.difference(&before).any(|commit| graph.time(commit) >= graph.time(tip))
}

/// A branch may have been merged on a host, so the default branch must have been fetched from each
/// host, or pushed to it, after the branch went. True when there is no remote.
pub fn has_heard_from_remotes(evidence: &mut Evidence, default_branch: &str, branch: &str) -> bool {
    let Evidence { repository, cache, .. } = evidence;
    let mut hosts: Vec<(&str, &String)> = repository
        .references_of(default_branch)
        .filter_map(|(reference, commit)| Some((remote_of(reference)?, commit)))
        .collect();
    if hosts.iter().any(|(remote, _)| USUAL_HOSTS.contains(remote)) {
        hosts.retain(|(remote, _)| USUAL_HOSTS.contains(remote));
    }

    let logs = repository.dirs.shared.join("logs/refs");
    cache.update_branch(branch, |seen| {
        for &(remote, commit) in &hosts {
            let when_gone =
                seen.defaults_when_gone.entry(remote.to_owned()).or_insert_with(|| commit.clone());
            let remote_logs = logs.join("remotes").join(remote);
            let heard = modified(&remote_logs.join(default_branch));
            let gone = gone_by(&logs.join("heads"), branch).max(gone_by(&remote_logs, branch));
            if when_gone != commit || (heard.is_some() && heard >= gone) {
                seen.heard_from.insert(remote.to_owned());
            }
        }
    });
    hosts.iter().all(|&(remote, _)| {
        cache.branches[branch].heard_from.contains(remote) && repository.tracks_all_of(remote)
    })
}

/// Deleting a branch deletes its reflog, which touches the folder that held that.
fn gone_by(logs: &Path, branch: &str) -> Option<SystemTime> {
    logs.join(branch).ancestors().skip(1).find_map(modified)
}
