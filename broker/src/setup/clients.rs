//! The clients that we know: where each keeps its settings, and what it needs from the person.

use std::{
    env, fmt, fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use directories::BaseDirs;
use protocol::Home;

use super::{
    NAME,
    bridge::Bridge,
    config::Config,
    document::{
        Comments,
        Syntax::{self, Json, Toml},
    },
    hooks::{self, Hooks},
    old_servers::{self, OldServer},
    program,
    registration::{Layout, Servers},
    server::Server,
    wsl,
};

const DESKTOP_FILE: &str = "claude_desktop_config.json";
const PLAIN: Servers = Servers { key: "mcpServers", typed: false };

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Client {
    ClaudeDesktop,
    ClaudeCode,
    Codex,
    Gemini,
    Cursor,
    Vscode,
}

/// Where a client's files are on this machine, whether or not it is installed.
pub struct Installation {
    pub client: Client,
    /// The first lists the servers.
    pub configs: Vec<Config>,
    pub is_found: bool,
    /// Ours, when we run in WSL and the client runs on Windows.
    pub distribution: Option<String>,
}

pub fn survey() -> Result<Vec<Installation>> {
    let dirs = BaseDirs::new().context("no home directory was found; set HOME")?;
    let clients = <Client as clap::ValueEnum>::value_variants();
    Ok(clients.iter().map(|client| client.locate(&dirs)).collect())
}

/// The entry as most clients take it.
pub fn plain_snippet(server: &Server) -> Result<String> {
    Layout { syntax: Json, servers: Some(PLAIN), hooks: None }.connect("", server)
}

impl Client {
    /// The client's name as an argument of `broker setup`.
    pub fn word(self) -> String {
        let value = clap::ValueEnum::to_possible_value(&self).expect("no client is hidden");
        value.get_name().to_owned()
    }

    /// What setup cannot do for the person.
    pub fn next_step(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => {
                "Quit Claude Desktop from its menu, and start it again. While it runs it can write \
                 its old settings back: if `broker doctor` then misses the entry, quit it first \
                 and repeat setup."
            }
            Self::ClaudeCode => {
                "Start a new Claude Code session. To be spared its questions, allow \
                 `mcp__thinking-partner` under /permissions."
            }
            Self::Codex => {
                "Start Codex and trust the hooks under /hooks. Until then it skips them silently."
            }
            Self::Gemini => {
                "Start Gemini CLI in a folder that it trusts. Elsewhere it runs no server."
            }
            Self::Cursor => "Restart Cursor, and see that the server is on in its MCP settings.",
            Self::Vscode => "In VS Code, run \"MCP: List Servers\" and start thinking-partner.",
        }
    }

    /// Whether setup connected this client and has not been undone. It tells an entry that was
    /// lost from one that was never wanted.
    pub fn was_connected(self, home: &Home) -> bool {
        self.marker_file(home).exists()
    }

    pub fn mark_connected(self, home: &Home) -> io::Result<()> {
        if self.was_connected(home) { Ok(()) } else { fs::write(self.marker_file(home), "") }
    }

    pub fn mark_disconnected(self, home: &Home) -> io::Result<()> {
        if self.was_connected(home) { fs::remove_file(self.marker_file(home)) } else { Ok(()) }
    }

    fn marker_file(self, home: &Home) -> PathBuf {
        home.path().join(format!("{}.connected", self.word()))
    }

    fn locate(self, dirs: &BaseDirs) -> Installation {
        let home = dirs.home_dir();
        let (directory, command, configs);
        let mut distribution = None;
        match self {
            Self::ClaudeDesktop => {
                let own = desktop_directory(dirs.config_dir(), dirs.data_local_dir());
                let on_windows = wsl::windows_profile()
                    .map(|profile| profile.join("AppData"))
                    .map(|data| desktop_directory(&data.join("Roaming"), &data.join("Local")))
                    .filter(|on_windows| on_windows.is_dir() || !own.is_dir());
                distribution = on_windows.as_ref().and_then(|_| wsl::distribution());
                (directory, command) = (on_windows.unwrap_or(own), "claude-desktop");
                configs = vec![config(directory.join(DESKTOP_FILE), Json, Some(PLAIN), None)];
            }
            Self::ClaudeCode => {
                let moved = variable("CLAUDE_CONFIG_DIR");
                let state = moved.as_deref().unwrap_or(home).join(".claude.json");
                (directory, command) = (moved.unwrap_or_else(|| home.join(".claude")), "claude");
                configs = vec![
                    config(state, Json, Some(Servers { typed: true, ..PLAIN }), None),
                    config(directory.join("settings.json"), Json, None, Some(hooks::CLAUDE_CODE)),
                ];
            }
            Self::Codex => {
                let moved = variable("CODEX_HOME");
                (directory, command) = (moved.unwrap_or_else(|| home.join(".codex")), "codex");
                let servers = Servers { key: "mcp_servers", ..PLAIN };
                configs = vec![
                    config(directory.join("config.toml"), Toml, Some(servers), None),
                    config(directory.join("hooks.json"), Json, None, Some(hooks::CODEX)),
                ];
            }
            Self::Gemini => {
                let moved = variable("GEMINI_CLI_HOME");
                (directory, command) = (moved.as_deref().unwrap_or(home).join(".gemini"), "gemini");
                let settings = directory.join("settings.json");
                configs = vec![config(settings, Json, Some(PLAIN), Some(hooks::GEMINI))];
            }
            Self::Cursor => {
                (directory, command) = (home.join(".cursor"), "cursor");
                configs = vec![
                    config(directory.join("mcp.json"), Json, Some(PLAIN), None),
                    config(directory.join("hooks.json"), Json, None, Some(hooks::CURSOR)),
                ];
            }
            Self::Vscode => {
                (directory, command) = (dirs.config_dir().join("Code").join("User"), "code");
                let servers = Servers { key: "servers", typed: true };
                let own_hooks = home.join(".copilot").join("hooks").join(format!("{NAME}.json"));
                configs = vec![
                    config(directory.join("mcp.json"), Json, Some(servers), None),
                    config(own_hooks, Json, None, Some(hooks::VS_CODE)),
                ];
            }
        }
        let is_found = directory.is_dir()
            || configs.iter().any(|config| config.path.exists())
            || program::on_path(command).next().is_some()
            || protocol::os::find_program(command.into()).is_absolute();
        Installation { client: self, configs, is_found, distribution }
    }
}

impl Installation {
    /// Our entry, as the client has it now.
    pub fn server(&self) -> Option<Server> {
        self.configs[0].server().filter(Server::is_ours)
    }

    /// The entry that connects this client to `ours`.
    pub fn entry_for(&self, ours: &Server) -> Server {
        // A directory on the other side means nothing here.
        let previous = if self.other_side().is_some() { None } else { self.server() };
        if self.distribution.is_none() {
            return ours.keeping_memory_of(previous);
        }
        let previous = previous.map(Server::innermost);
        let user = env::var("USER").ok().filter(|user| !user.is_empty());
        let inner = ours.keeping_memory_of(previous);
        Bridge { distribution: self.distribution.clone(), user, inner }.server()
    }

    /// Where our entry leads, when that is across the line between Windows and a distribution.
    pub fn other_side(&self) -> Option<String> {
        match (Bridge::parse(&self.server()?), &self.distribution) {
            (None, None) => None,
            (None, Some(_)) => Some("on Windows".into()),
            (Some(bridge), Some(here)) if bridge.leads_to(here) => None,
            (Some(bridge), _) => {
                Some(format!("in {}", bridge.distribution.as_deref().unwrap_or("WSL")))
            }
        }
    }

    pub fn old_servers(&self) -> Vec<OldServer> {
        old_servers::find(&self.configs[0])
    }

    /// The files that we can edit but this client rejects, and what it rejects in them.
    pub fn rejected_files(&self) -> impl Iterator<Item = (&Path, &'static str)> {
        let limits = match self.client {
            Client::Cursor | Client::Vscode => None,
            Client::Gemini => Some((Comments::Allowed, "trailing commas")),
            _ => Some((Comments::Rejected, "comments and trailing commas")),
        };
        self.configs.iter().filter_map(move |config| {
            let (comments, rejected) = limits?;
            let is_accepted = config.read().ok()?.is_strict(comments);
            (!is_accepted).then_some((config.path.as_path(), rejected))
        })
    }

    /// Whether our plugin or bundle, and not an entry, connects this client.
    pub fn has_package(&self) -> bool {
        match self.client {
            Client::ClaudeCode => self.configs.iter().flat_map(Config::read).any(|settings| {
                let plugins = settings.get(&["enabledPlugins"]);
                let mut plugins = plugins.as_object().into_iter().flatten();
                plugins.any(|(id, on)| id.split('@').next() == Some(NAME) && on == true)
            }),
            Client::ClaudeDesktop => {
                let extensions = self.configs[0].path.with_file_name("Claude Extensions");
                children(&extensions).any(|(name, _)| name.ends_with(NAME))
            }
            _ => false,
        }
    }
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::ClaudeDesktop => "Claude Desktop",
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
        })
    }
}

fn config(path: PathBuf, syntax: Syntax, servers: Option<Servers>, hooks: Option<Hooks>) -> Config {
    Config { path, layout: Layout { syntax, servers, hooks } }
}

/// The packaged Windows app reads its private copy of AppData, and the real one only for a file
/// that the copy lacks.
fn desktop_directory(roaming: &Path, local: &Path) -> PathBuf {
    let ordinary = roaming.join("Claude");
    let has_file = |directory: &Path| directory.join(DESKTOP_FILE).exists();
    children(&local.join("Packages"))
        .filter(|(name, _)| name.starts_with("Claude_"))
        .map(|(_, package)| package.join("LocalCache").join("Roaming").join("Claude"))
        .find(|private| has_file(private) || !has_file(&ordinary))
        .unwrap_or(ordinary)
}

fn children(directory: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let children = fs::read_dir(directory).into_iter().flatten().flatten();
    children.map(|child| (child.file_name().to_string_lossy().into_owned(), child.path()))
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
