//! `broker view`: what the page holds, and where it goes. `tests/page` looks at it in a browser.

use std::{collections::HashSet, fs, path::Path};

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, each};

#[test]
fn the_page_holds_every_project_whole_and_nothing_forgotten() {
    let sandbox = Sandbox::new();
    let (shop, blog) = (sandbox.repository("shop"), sandbox.repository("blog"));
    let markup = format!("</script><!-- {}", "long ".repeat(4000));
    sandbox.code(&shop).decide(markup.trim_end());
    sandbox.code(&blog).decide("Write posts in Markdown");
    let regret = sandbox.desktop().decide("A regretted remark");
    sandbox.broker(&["forget", &regret, "--yes"]).ok();

    let (html, data) = view(&sandbox, &shop, &[]);
    assert_eq!(each(&data["entries"], "text"), ["Write posts in Markdown", markup.trim_end()]);
    assert_eq!(each(&data["entries"], "device"), ["", ""]);
    assert_eq!(each(&data["projects"], "name"), ["blog", "shop"]);
    assert_eq!(data["selected"], data["projects"][1]["id"]);
    assert_eq!(data["selected"], data["entries"][1]["project"]);
    assert!(!html.contains("<!--") && !html.contains("regretted"));
}

#[test]
fn a_page_of_one_project_tells_nothing_of_the_rest() {
    let sandbox = Sandbox::new();
    let mut code = sandbox.code(&sandbox.repository("shop"));
    let decision = code.decide("Take cards only");
    code.find("Hushed elsewhere", json!({"challenges": [decision], "project": "bank"}));
    // Enough reversals for a pattern, whose summary quotes the last of them.
    let (mut desktop, mut earlier) = (sandbox.desktop(), String::new());
    for decision in ["Hushed once", "Hushed twice", "Hushed thrice"] {
        earlier = desktop.decide_with(decision, json!({"supersedes": earlier}));
    }
    assert_contains(&sandbox.broker(&["patterns", "--project", "shop"]).ok(), "Hushed thrice");

    let (html, data) = view(&sandbox, &sandbox.home, &["--project", "shop"]);
    assert_eq!(each(&data["entries"], "status"), ["challenged"]);
    assert_eq!(data["entries"][0]["outside"], 1);
    assert!(!html.contains("Hushed") && !html.contains("bank"));
}

#[test]
fn unrelated_projects_of_one_name_stay_apart() {
    let sandbox = Sandbox::new();
    let places = ["work/api", "play/api"].map(|path| sandbox.repository(path));
    for place in &places {
        sandbox.code(place).decide("Version the routes");
    }
    let (_, data) = view(&sandbox, &places[0], &[]);
    let projects = each(&data["entries"], "project");
    assert_eq!(projects.iter().collect::<HashSet<_>>().len(), 2, "{projects:?}");
    assert_eq!(data["selected"], projects[1]);
    let names = Vec::from_iter(projects.iter().map(|key| format!("api ({key})")));
    assert_eq!(each(&data["projects"], "name"), names);
}

#[test]
fn a_wrong_project_or_path_is_refused_with_a_remedy() {
    let sandbox = Sandbox::new();
    let unknown = sandbox.broker(&["view", "--project", "nowhere", "--out", "page.html"]);
    assert_contains(&unknown.failure(), "broker project list");
    assert!(!sandbox.home.join("page.html").exists());
    for out in ["missing/page.html", "."] {
        assert_contains(&sandbox.broker(&["view", "--out", out]).failure(), "give --out a file");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_file_the_page_is_private_and_is_opened() {
    use std::os::unix::fs::PermissionsExt;

    use crate::support::{Ran, wait_until};

    let sandbox = Sandbox::new();
    let (programs, page) = (sandbox.directory("bin"), sandbox.data.join("view.html"));
    let run = || Ran::of(sandbox.broker_command(&["view"]).env("PATH", &programs), b"");
    assert_contains(&run().failure(), &format!("open {} in one yourself", page.display()));
    assert_eq!(page.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let opener = programs.join("xdg-open");
    fs::write(&opener, "#!/bin/sh\nprintf %s \"$1\" > \"$HOME/opened\"\n").unwrap();
    fs::set_permissions(&opener, fs::Permissions::from_mode(0o755)).unwrap();
    run().ok();
    let opened = || fs::read_to_string(sandbox.home.join("opened")).unwrap_or_default();
    wait_until("the page is opened", || Path::new(&opened()) == page);
}

/// The page that `broker view` writes in `directory`, and the data in it.
fn view(sandbox: &Sandbox, directory: &Path, args: &[&str]) -> (String, Value) {
    sandbox.broker_in(directory, &[&["view", "--out", "page.html"], args].concat()).ok();
    let html = fs::read_to_string(directory.join("page.html")).unwrap();
    let (_, rest) = html.split_once(r#"type="application/json">"#).unwrap();
    let data = serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap();
    (html, data)
}

#[test]
fn a_mistyped_project_is_not_exported() {
    let machine = Sandbox::new();
    let out = machine.home.join("records");
    let to = out.to_str().unwrap();
    let export =
        machine.broker(&["export", "--format", "markdown", "--project", "typo", "--out", to]);
    assert!(export.failure().contains("has no entries") && !out.exists());
}
