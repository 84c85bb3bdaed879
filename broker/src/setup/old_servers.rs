//! The three servers that this one replaces: finding their entries, their data and their remote.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
};

use protocol::expand_tilde;
use serde_json::Value;

use super::{NAME, config::Config, server::Server};
use crate::files;

pub struct OldServer {
    /// The entry's key.
    pub name: String,
    pub config: PathBuf,
    /// The directory that Claude Code keeps the entry for, when it is not for all.
    pub project: Option<PathBuf>,
    /// Files that exist.
    pub data: Vec<PathBuf>,
    pub remote: Option<String>,
}

impl OldServer {
    /// Whether our entry takes this one's place.
    pub fn is_displaced(&self) -> bool {
        self.name == NAME && self.project.is_none()
    }

    /// Whether the client launches this one and not ours, in its project.
    pub fn hides_ours(&self) -> bool {
        self.name == NAME && self.project.is_some()
    }

    /// The entry, as the person can find it.
    pub fn place(&self) -> String {
        let project = self.project.as_ref().map(|path| format!(", under {}", path.display()));
        let place = format!("`{}` in {}", self.name, self.config.display());
        place + &project.unwrap_or_default()
    }
}

pub fn find(config: &Config) -> Vec<OldServer> {
    let (Some(servers), Ok(document)) = (config.layout.servers, config.read()) else {
        return Vec::new();
    };
    let projects = document.get(&["projects"]);
    let shared = document.get(&[servers.key]);
    let mut lists = vec![(None, &shared)];
    lists.extend(
        members(&projects).map(|(path, project)| (Some(path.into()), &project[servers.key])),
    );

    // A server for all projects ran wherever its client did.
    let mut anywhere: Vec<PathBuf> = lists.iter().flat_map(|(path, _)| path.clone()).collect();
    anywhere.extend(protocol::user_home().into_iter().chain(env::current_dir()));

    let mut found = Vec::new();
    for (project, list) in lists {
        for (name, entry) in members(list) {
            let cwd = entry["cwd"].as_str().map(|cwd| expand_tilde(Path::new(cwd)));
            if let Some((data, remote)) = legacy(name, entry, cwd.or(project.clone()), &anywhere) {
                let data = data.into_iter().filter(|path| path.is_file()).collect();
                let (name, config, project) = (name.clone(), config.path.clone(), project.clone());
                found.push(OldServer { name, config, project, data, remote });
            }
        }
    }
    found
}

/// Where an old server may have left data, and its remote. Absent for any other server.
fn legacy(
    name: &str,
    entry: &Value,
    cwd: Option<PathBuf>,
    anywhere: &[PathBuf],
) -> Option<(Vec<PathBuf>, Option<String>)> {
    let server = Server::from_entry(entry).filter(|server| !server.is_ours())?;
    let words = || server.args.iter().chain([&server.command]);
    let script = words().find(|word| word.ends_with("index.js"));
    let runs = |package: &str| {
        let parts = words().flat_map(|word| word.split(['/', '\\', '@']));
        parts.into_iter().any(|part| part == package)
    };
    let is_script_of =
        |package: &str| script.is_some_and(|script| name == package || script.contains(package));
    if is_script_of("unconventional-thinking") || runs("unconventional-thinking-server") {
        let directories = cwd.map_or_else(|| anywhere.to_vec(), |cwd| vec![cwd]);
        let file = |directory: &PathBuf| directory.join(".thoughts").join("thoughts.json");
        Some((directories.iter().map(file).collect(), None))
    } else if is_script_of("mirror-mcp") || (runs("mirror-mcp") && server.args.len() <= 2) {
        Some((Vec::new(), None))
    } else if is_script_of(NAME) {
        let script = cwd.clone().unwrap_or_default().join(expand_tilde(Path::new(script?)));
        Some(thinking_partner(&server, script.parent()?.parent()?, cwd.as_deref()))
    } else {
        None
    }
}

fn thinking_partner(
    server: &Server,
    installed: &Path,
    cwd: Option<&Path>,
) -> (Vec<PathBuf>, Option<String>) {
    let mut variables = dotenv(installed);
    variables.extend(cwd.map(dotenv).unwrap_or_default());
    variables.extend(server.env.clone());
    let variable = |name: &str| variables.get(name).filter(|value| !value.is_empty());

    let data = match variable("MCP_TEST_DATA_PATH") {
        Some(path) => cwd.unwrap_or(installed).join(expand_tilde(Path::new(path))),
        None => installed.join("data"),
    };
    let data = if data.is_dir() { data.join("context.json") } else { data };
    let syncs = variable("THINKING_PARTNER_GIT_SYNC").is_none_or(|value| value != "false");
    let remote = if syncs { variable("THINKING_PARTNER_GIT_REMOTE").cloned() } else { None };
    (vec![data], remote)
}

/// A `.env` file as Node reads it: nothing is substituted.
fn dotenv(directory: &Path) -> BTreeMap<String, String> {
    let text = fs::read(directory.join(".env")).and_then(files::decode).unwrap_or_default();
    let assignment = |line: &str| {
        let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
        let value = value.trim();
        let value = match value.chars().next() {
            Some(quote @ ('"' | '\'' | '`')) => value.split(quote).nth(1)?,
            _ => value.split('#').next()?.trim(),
        };
        Some((name.trim().to_owned(), value.to_owned()))
    };
    text.split(['\n', '\r']).filter_map(assignment).collect()
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}
