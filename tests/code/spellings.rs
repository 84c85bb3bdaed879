//! Every ordinary spelling of a path is stored as one, and a file belongs to its own repository.

use serde_json::json;

use super::Repo;
#[cfg(unix)]
use crate::support::assert_contains;

#[cfg(unix)]
#[test]
fn every_spelling_is_stored_as_one() {
    let repo = Repo::new(&["src/my db.rs"]);
    let alias = repo.sandbox.directory("links").join("alias");
    std::os::unix::fs::symlink(&repo.root, &alias).unwrap();
    repo.git("worktree add -q -b w .claude/worktrees/w");
    let (root, in_src) = (repo.root.display(), repo.root.join("src"));
    for (directory, given) in [
        (&alias, format!("{}/src/my db.rs", alias.display())),
        (&repo.root, format!("file://{root}/src/my%20db.rs")),
        (&repo.root, format!("{root}/.claude/worktrees/w/src/my db.rs")),
        (&repo.root, ".claude/worktrees/w/src/my db.rs".into()),
        (&repo.root, "src/my db.rs:12, ./src/my db.rs".into()),
        (&in_src, "my db.rs".into()),
    ] {
        let mut client = repo.sandbox.code(directory);
        let id = client.decide_with("Pool", json!({"files": given}));
        assert_eq!(client.entry(&id)["files"], json!(["src/my db.rs"]), "{given}");
    }
    assert_contains(&repo.recall_from(&alias, &alias.join("src/my db.rs")), "Pool");
}

#[test]
fn desktop_may_give_an_absolute_path() {
    let repo = Repo::new(&["db.rs"]);
    repo.git("checkout -qb topic");
    for project in [json!("shop"), json!(null)] {
        let mut desktop = repo.sandbox.desktop();
        let id = desktop
            .decide_with("Pool", json!({"files": [repo.root.join("db.rs")], "project": project}));
        let entry = desktop.entry(&id);
        assert_eq!(
            json!([entry["files"], entry["project"], entry["gitBranch"]]),
            json!([["db.rs"], "shop", null])
        );
    }
}

#[test]
fn a_file_is_recalled_from_its_own_repository_wherever_the_client_started() {
    let repo = Repo::new(&["a.rs"]);
    let (above, pump) = (repo.sandbox.directory("work"), repo.sandbox.repository("work/pump"));
    repo.commit_in(&pump, "flow.c");
    repo.sandbox.code(&pump).decide_with("Meter in litres", json!({"files": ["flow.c"]}));
    repo.sandbox.code(&above).decide_with("Log each stroke", json!({"files": ["pump/flow.c"]}));
    for directory in [&above, &pump, &repo.root] {
        let recalled = repo.recall_from(directory, &pump.join("flow.c"));
        assert!(
            recalled.contains("Meter in litres") && recalled.contains("Log each"),
            "{recalled}"
        );
    }

    let inner = repo.sandbox.repository("shop/vendor/lib");
    repo.commit_in(&inner, "lib.c");
    repo.sandbox.code(&inner).decide_with("Keep to C89", json!({"files": ["lib.c"]}));
    repo.decide("Never patch vendored code", &["vendor"]);
    for directory in [&repo.root, &inner] {
        let recalled = repo.recall_from(directory, &inner.join("lib.c"));
        assert!(recalled.contains("Keep to C89") && recalled.contains("Never patch"), "{recalled}");
    }
}
