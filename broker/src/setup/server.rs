//! A server's entry in a client's configuration, and launching it as that client would.

use std::{collections::BTreeMap, env, path::Path};

use anyhow::{Context, Result};
use protocol::{HOME_VARIABLE, Home};
use serde_json::{Value, json};

use super::{bridge::Bridge, probe::Probe, process::client_command, program, wsl};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Server {
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
}

impl Server {
    /// This installation, with the data directory if the environment chose one.
    pub fn ours(home: &Home) -> Result<Self> {
        let mut server =
            Self { command: unicode_path(&program::stable_path()?)?, ..Self::default() };
        if env::var_os(HOME_VARIABLE).is_some_and(|value| !value.is_empty()) {
            server.env.insert(HOME_VARIABLE.into(), unicode_path(home.path())?);
        }
        Ok(server)
    }

    /// Absent for anything but a server on stdio.
    pub fn from_entry(entry: &Value) -> Option<Self> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let env = entry["env"].as_object().into_iter().flatten();
        Some(Self {
            command: entry["command"].as_str()?.to_owned(),
            args: entry["args"].as_array().into_iter().flatten().map(text).collect(),
            env: env.map(|(name, value)| (name.clone(), text(value))).collect(),
        })
    }

    /// A client that was given a memory of its own keeps it, unless another is asked for.
    pub fn keeping_memory_of(&self, previous: Option<Self>) -> Self {
        let mut server = self.clone();
        if let Some(home) = previous.as_ref().and_then(Self::home) {
            server.env.entry(HOME_VARIABLE.into()).or_insert_with(|| home.into());
        }
        server
    }

    pub fn is_ours(&self) -> bool {
        program::is_ours(&self.command) || Bridge::parse(self).is_some()
    }

    /// The data directory, when it is not the usual one.
    pub fn home(&self) -> Option<&str> {
        self.env.get(HOME_VARIABLE).map(String::as_str).filter(|home| !home.is_empty())
    }

    /// What runs in the end, be that through WSL.
    pub fn innermost(self) -> Self {
        Bridge::parse(&self).map_or(self, |bridge| bridge.inner)
    }

    /// A distribution may keep Windows off its PATH. What the entry leads to can still be tried.
    pub fn launchable(&self) -> Self {
        match (Bridge::parse(self), wsl::distribution()) {
            (Some(bridge), Some(here))
                if bridge.leads_to(&here) && wsl::on_path(&self.command).is_none() =>
            {
                bridge.inner
            }
            _ => self.clone(),
        }
    }

    pub fn launch(&self) -> Result<Probe> {
        let server = self.launchable();
        let mut command = client_command(&server.command);
        command.args(&server.args).envs(&server.env);
        Probe::start(command, "setup")
    }

    /// Asks for a briefing, which takes the shim, the broker and the store, and writes nothing.
    pub fn round_trip(&self) -> Result<()> {
        self.launch()?.call("get_context", json!({})).map(drop)
    }
}

fn unicode_path(path: &Path) -> Result<String> {
    path.to_str().map(str::to_owned).with_context(|| {
        format!("{} is not Unicode, which clients' settings must be; rename it", path.display())
    })
}
