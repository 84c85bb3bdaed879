//! A large repository, and the entries of a project that grew with it.

use std::{collections::HashMap, fmt::Write, fs, path::Path};

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox};

const FILES: usize = 50_000;
pub const COMMITS: usize = 10_000;
/// The commits that the remote has beyond those.
pub const PULLED: usize = 500;
const ENTRIES_ON_MAIN: usize = 3000;
/// Every third is squashed into `main` by one of the commits to pull.
const BRANCHES: usize = 30;
const ENTRIES_ON_A_BRANCH: usize = 10;

/// The names of commits, by their number on `main`. The branches' tips follow those.
pub struct Commits(HashMap<usize, String>);

/// Fills the bare repository at `remote`.
pub fn history(sandbox: &Sandbox, remote: &Path) -> Commits {
    let mut stream = header("main", 1);
    (0..FILES).for_each(|file| stream += &put(&path(file), &content(file)));
    for number in 2..=COMMITS + PULLED {
        stream += &header("main", number);
        let (file, path) = (file_of(number), path(file_of(number)));
        stream += &match number % 100 {
            0 | 20 | 40 | 60 | 80 => format!("R {path} {}\n", path.replace("file", "moved")),
            1 | 51 => format!("D {path}\n"),
            _ => put(&path, &format!("{}let edited = {number};\n", content(file))),
        };
        if let Some(branch) = number.checked_sub(COMMITS + 1)
            && branch < BRANCHES
            && branch.is_multiple_of(3)
        {
            stream += &work_of(branch);
        }
    }
    for branch in 0..BRANCHES {
        stream += &header(&format!("topic-{branch}"), tip_of(branch));
        writeln!(stream, "from :{}\n{}", COMMITS - 10 * branch, work_of(branch)).unwrap();
    }

    sandbox.git(remote, &["init", "-q", "--bare", "-b", "main"]);
    let mut import = sandbox.command("git");
    import.args(["fast-import", "--quiet", "--export-marks=marks"]).current_dir(remote);
    Ran::of(&mut import, stream.as_bytes()).ok();
    let mark = |line: &str| {
        let (number, name) = line[1..].split_once(' ').unwrap();
        (number.parse().unwrap(), name.to_owned())
    };
    Commits(fs::read_to_string(remote.join("marks")).unwrap().lines().map(mark).collect())
}

/// Each is about a file of its own, which a later commit edits, moves or deletes.
pub fn entries(commits: &Commits) -> Vec<Value> {
    let entry = |path: String, branch: &str, commit: usize| {
        json!({
            "kind": "decision",
            "text": format!("Keep {path} small"),
            "files": [path],
            "author": {"branch": branch, "commit": commits.name(commit)},
        })
    };
    let on_main = (0..ENTRIES_ON_MAIN).map(|at| entry(governed_path(at), "main", 3 * at + 1));
    let on_branches = (0..BRANCHES * ENTRIES_ON_A_BRANCH).map(|at| {
        let branch = at % BRANCHES;
        entry(path(4 * at + 1), &format!("topic-{branch}"), tip_of(branch))
    });
    on_main.chain(on_branches).collect()
}

/// The file of one of the entries on `main`.
pub fn governed_path(entry: usize) -> String {
    path(file_of(3 * entry + 1500))
}

impl Commits {
    pub fn name(&self, number: usize) -> &str {
        &self.0[&number]
    }
}

fn tip_of(branch: usize) -> usize {
    COMMITS + PULLED + 1 + branch
}

/// The file that a commit changes.
fn file_of(commit: usize) -> usize {
    4 * commit
}

fn path(file: usize) -> String {
    format!("package{}/module{}/file{file}.rs", file / 1000, file / 20 % 50)
}

fn content(file: usize) -> String {
    (0..8).map(|line| format!("let value_{file}_{line} = {};\n", file * line)).collect()
}

fn work_of(branch: usize) -> String {
    put(&format!("topics/topic{branch}.rs"), &content(FILES + branch))
}

fn header(branch: &str, number: usize) -> String {
    let committer = format!("Test <test@example.com> {} +0000", 1_600_000_000 + 600 * number);
    format!("commit refs/heads/{branch}\nmark :{number}\ncommitter {committer}\ndata 4\nwork\n")
}

fn put(path: &str, content: &str) -> String {
    format!("M 100644 inline {path}\ndata {}\n{content}\n", content.len())
}
