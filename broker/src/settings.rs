//! `config.toml` in the data directory. Every key is optional, and unknown keys are ignored.

use std::{fs, io};

use anyhow::{Context, Result, bail};
use protocol::Home;
use serde::Deserialize;
use toml_edit::DocumentMut;

use crate::files;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub broker: Broker,
    pub briefing: Briefing,
    pub hooks: Hooks,
    pub sync: Sync,
    pub reflect: Reflect,
    pub model: Model,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Broker {
    /// How long the broker stays after its last client has left.
    pub idle_seconds: u64,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Briefing {
    bytes: u32,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Hooks {
    /// Whether hooks ask the model to record what a conversation has settled.
    pub remind: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Sync {
    pub remote: Option<String>,
    /// Whether to sync in the background. `broker sync` works either way.
    pub auto: bool,
    /// How often to fetch while clients are connected.
    pub fetch_seconds: u64,
    /// The longest that a git command may go without progress.
    pub timeout_seconds: u64,
    /// Whether to sign commits as the user's git configuration says.
    pub sign: bool,
    /// Whether to run the user's global git hooks.
    pub hooks: bool,
    /// The most entries that are taken from one team.
    pub team_entries: u64,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Reflect {
    pub command: Vec<String>,
    pub timeout_seconds: u64,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Model {
    /// A BERT-family model on Hugging Face.
    pub name: String,
    /// How long the model stays in memory unused.
    pub idle_seconds: u64,
}

impl Default for Broker {
    fn default() -> Self {
        // Windows cannot upgrade or uninstall a program for as long as it runs.
        Self { idle_seconds: if cfg!(windows) { 10 } else { 30 * 60 } }
    }
}

impl Default for Briefing {
    fn default() -> Self {
        Self { bytes: Self::MOST_BYTES }
    }
}

impl Briefing {
    /// Clients cut what a hook says at 10,000 characters, or at about as many bytes.
    const MOST_BYTES: u32 = 9000;
    /// Less would not hold a briefing's fixed parts.
    const FEWEST_BYTES: u32 = 1000;

    pub fn bytes(&self) -> u32 {
        self.bytes.clamp(Self::FEWEST_BYTES, Self::MOST_BYTES)
    }
}

impl Default for Hooks {
    fn default() -> Self {
        Self { remind: true }
    }
}

impl Default for Sync {
    fn default() -> Self {
        Self {
            remote: None,
            auto: true,
            fetch_seconds: 60,
            timeout_seconds: 60,
            sign: false,
            hooks: false,
            team_entries: 100_000,
        }
    }
}

impl Default for Reflect {
    fn default() -> Self {
        // Clients commonly give up on a call after a minute.
        Self { command: Vec::new(), timeout_seconds: 50 }
    }
}

impl Default for Model {
    fn default() -> Self {
        Self { name: "intfloat/e5-small-v2".into(), idle_seconds: 10 * 60 }
    }
}

impl Settings {
    pub fn load(home: &Home) -> Result<Self> {
        let text = read(home)?;
        toml_edit::de::from_str(&text)
            .map_err(|error| malformed(home, &text, error.message(), error.span()))
    }

    /// Sets one key, keeping the rest of the file as it is.
    pub fn set(home: &Home, table: &str, key: &str, value: &str) -> Result<()> {
        let text = read(home)?;
        let mut document = text
            .parse::<DocumentMut>()
            .map_err(|error| malformed(home, &text, error.message(), error.span()))?;
        let Some(entries) = document.entry(table).or_insert(toml_edit::table()).as_table_like_mut()
        else {
            bail!("`{table}` in {} is not a table; remove that line", home.settings().display());
        };
        entries.insert(key, toml_edit::value(value));
        home.prepare()?;
        files::replace(&home.settings(), document.to_string().as_bytes())
            .with_context(|| format!("cannot write {}", home.settings().display()))
    }
}

fn read(home: &Home) -> Result<String> {
    match fs::read(home.settings()).and_then(files::decode) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        read => read.with_context(|| format!("cannot read {}", home.settings().display())),
    }
}

/// Gives the line's number and not the line, which may hold a remote's password.
fn malformed(
    home: &Home,
    text: &str,
    cause: &str,
    span: Option<std::ops::Range<usize>>,
) -> anyhow::Error {
    let before = &text.as_bytes()[..span.map_or(0, |span| span.start.min(text.len()))];
    let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
    let path = home.settings();
    anyhow::anyhow!("{}, line {line}: {}; correct or remove it", path.display(), cause.trim())
}
