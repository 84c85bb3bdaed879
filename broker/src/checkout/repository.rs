//! What git says of a repository. It holds until a reference changes, and most of it is asked for
//! only when it is needed.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
    time::SystemTime,
};

use anyhow::Result;
use protocol::{GitDirs, is_object_name};

use super::{
    git::{self, Git},
    graph::{Commit, Graph},
};

const LOCAL: &str = "refs/heads/";
const REMOTE: &str = "refs/remotes/";
const REMOTE_HEAD: &str = "refs/remotes/origin/HEAD";
pub const USUAL_DEFAULTS: [&str; 2] = ["main", "master"];

pub struct Repository {
    pub git: Git,
    pub dirs: GitDirs,
    pub head: Option<String>,
    /// The commits of local and remote-tracking branches, by the reference's whole name.
    references: BTreeMap<String, String>,
    /// The names of each branch's references, the local one first.
    references_by_branch: BTreeMap<String, Vec<String>>,
    /// The branch that `origin/HEAD` names, or else `main` or `master`.
    pub default_branch: Option<String>,
    pub graph: Graph,
    /// The commits that the graph was loaded from.
    loaded_from: BTreeSet<String>,
    refspecs: OnceCell<String>,
    files_at_head: Option<BTreeSet<String>>,
}

/// Differs whenever a reference or `HEAD` has changed. Git replaces a reference by renaming, which
/// touches its directory.
#[derive(PartialEq)]
pub struct Stamp(GitDirs, Option<String>, Vec<Option<SystemTime>>);

impl Stamp {
    pub fn of(dirs: &GitDirs) -> Self {
        let files = ["packed-refs", "reftable/tables.list", "shallow"];
        let mut times = Vec::from(files.map(|file| modified(&dirs.shared.join(file))));
        times.push(modified(&dirs.own.join("reftable/tables.list")));
        let mut folders = vec![dirs.shared.join(LOCAL), dirs.shared.join(REMOTE)];
        while let Some(folder) = folders.pop() {
            times.push(modified(&folder));
            let children = fs::read_dir(folder).into_iter().flatten().flatten();
            let is_folder =
                |child: &fs::DirEntry| child.file_type().is_ok_and(|kind| kind.is_dir());
            folders.extend(children.filter(is_folder).map(|child| child.path()));
        }
        // Two changes within one tick of the file system's clock have the same time.
        let is_reftable = times[1].is_some();
        Self(dirs.clone(), if is_reftable { None } else { dirs.head_commit() }, times)
    }
}

impl Repository {
    pub fn open(git: Git, dirs: GitDirs) -> Result<Self> {
        let format = "--format=%(objectname) %(refname) %(symref)";
        let listed = git.text(&["for-each-ref", format, LOCAL, REMOTE])?;
        let (mut references, mut default_branch) = (BTreeMap::new(), None);
        for line in listed.lines() {
            match line.split(' ').collect::<Vec<_>>()[..] {
                [commit, name, ""] => drop(references.insert(name.to_owned(), commit.to_owned())),
                [_, REMOTE_HEAD, target] => default_branch = branch_of(target).map(str::to_owned),
                _ => {}
            }
        }
        let mut references_by_branch = BTreeMap::<String, Vec<String>>::new();
        for (branch, name) in references.keys().filter_map(|name| Some((branch_of(name)?, name))) {
            references_by_branch.entry(branch.to_owned()).or_default().push(name.clone());
        }
        let exists = |branch: &&str| references_by_branch.contains_key(*branch);
        let usual = USUAL_DEFAULTS.into_iter().find(exists).map(str::to_owned);
        Ok(Self {
            head: dirs.head_commit(),
            default_branch: default_branch.or(usual),
            git,
            dirs,
            references,
            references_by_branch,
            graph: Graph::default(),
            loaded_from: BTreeSet::new(),
            refspecs: OnceCell::new(),
            files_at_head: None,
        })
    }

    /// Makes the graph hold every branch, and those of `commits` that the repository has. True
    /// when it was loaded anew, which changes its positions.
    pub fn load_graph<'a>(&mut self, commits: impl Iterator<Item = &'a String>) -> Result<bool> {
        let is_new =
            |name: &&String| self.graph.find(name).is_none() && !self.loaded_from.contains(*name);
        let mut new: Vec<String> = commits.filter(is_new).cloned().collect();
        new.extend(self.tips().filter(is_new).cloned());
        new.retain(|name| is_object_name(name));
        if new.is_empty() {
            return Ok(false);
        }
        self.graph = Graph::load(&self.git, self.loaded_from.iter().chain(&new))?;
        self.loaded_from.extend(new);
        Ok(true)
    }

    /// Whether the graph holds every commit there ever was.
    pub fn has_whole_history(&self) -> bool {
        !self.graph.is_cut_off() && !self.dirs.shared.join("shallow").exists()
    }

    /// The references of one branch with their commits, the local one first.
    pub fn references_of(&self, branch: &str) -> impl Iterator<Item = (&String, &String)> {
        let names = self.references_by_branch.get(branch).into_iter().flatten();
        names.filter_map(|name| self.references.get_key_value(name))
    }

    /// The commits of every branch, and of the head.
    pub fn tips(&self) -> impl Iterator<Item = &String> {
        self.references.values().chain(&self.head)
    }

    /// False in a single-branch clone, where a branch that is open on the remote has no reference.
    pub fn tracks_all_of(&self, remote: &str) -> bool {
        let refspecs = self.refspecs.get_or_init(|| {
            self.git.text(&["config", "--get-regexp", r"^remote\..*\.fetch$"]).unwrap_or_default()
        });
        refspecs.contains(&format!("{LOCAL}*:{REMOTE}{remote}/*"))
    }

    pub fn tips_of(&self, branch: &str) -> Vec<Commit> {
        self.references_of(branch).filter_map(|(_, commit)| self.graph.find(commit)).collect()
    }

    pub fn head(&self) -> Option<Commit> {
        self.graph.find(self.head.as_ref()?)
    }

    /// How many files the head has, or 0 if they have not been asked for.
    pub fn files_listed(&self) -> usize {
        self.files_at_head.as_ref().map_or(0, BTreeSet::len)
    }

    pub fn files_at_head(&mut self) -> Result<&BTreeSet<String>> {
        if let (None, Some(head)) = (&self.files_at_head, &self.head) {
            let listed = self.git.text(&["ls-tree", "-r", "-z", "--name-only", head])?;
            self.files_at_head = Some(git::items(&listed).map(str::to_owned).collect());
        }
        Ok(self.files_at_head.get_or_insert_default())
    }
}

/// `origin` for `refs/remotes/origin/topic`.
pub fn remote_of(reference: &str) -> Option<&str> {
    Some(reference.strip_prefix(REMOTE)?.split_once('/')?.0)
}

/// `topic` for both `refs/heads/topic` and `refs/remotes/origin/topic`.
pub fn branch_of(reference: &str) -> Option<&str> {
    let on_remote = || Some(reference.strip_prefix(REMOTE)?.split_once('/')?.1);
    reference.strip_prefix(LOCAL).or_else(on_remote)
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok()?.modified().ok()
}
