//! The entry by which a Windows client launches our Linux program: `wsl.exe … -e PROGRAM`.
//! Only stdio crosses over, so there is one broker, and its store stays on the Linux disk.

use std::collections::BTreeMap;

use super::{program, server::Server, wsl::LAUNCHER};

/// An entry's own `env` stays on the Windows side, so variables are set by this program.
const ENV: &str = "/usr/bin/env";

#[derive(Clone, Debug, PartialEq)]
pub struct Bridge {
    /// Absent for the default one.
    pub distribution: Option<String>,
    pub user: Option<String>,
    /// What runs inside the distribution.
    pub inner: Server,
}

impl Bridge {
    /// Absent unless `server` launches our program through WSL.
    pub fn parse(server: &Server) -> Option<Self> {
        let file = server.command.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
        if file != LAUNCHER && file != "wsl" {
            return None;
        }
        let start = server.args.iter().position(|word| word == "-e" || word == "--exec")?;
        let (options, words) = (&server.args[..start], &server.args[start + 1..]);
        let option = |names: [&str; 2]| {
            let pair = options.windows(2).find(|pair| names.contains(&pair[0].as_str()));
            pair.map(|pair| pair[1].clone())
        };
        let mut words = words.iter().peekable();
        let mut env = BTreeMap::new();
        if words.next_if(|word| *word == ENV || *word == "env").is_some() {
            while let Some(word) = words.next_if(|word| !word.starts_with('/')) {
                let (name, value) = word.split_once('=')?;
                env.insert(name.to_owned(), value.to_owned());
            }
        }
        let command = words.next().filter(|command| program::is_ours(command))?.clone();
        Some(Self {
            distribution: option(["-d", "--distribution"]),
            user: option(["-u", "--user"]),
            inner: Server { command, args: words.cloned().collect(), env },
        })
    }

    pub fn server(&self) -> Server {
        let mut args = Vec::new();
        for (flag, value) in [("-d", &self.distribution), ("-u", &self.user)] {
            args.extend(value.iter().flat_map(|value| [flag.to_owned(), value.clone()]));
        }
        // Otherwise it would start in the client's folder on Windows, which is no project.
        args.extend(["--cd", "/", "-e"].map(str::to_owned));
        if !self.inner.env.is_empty() {
            args.push(ENV.into());
            args.extend(self.inner.env.iter().map(|(name, value)| format!("{name}={value}")));
        }
        args.push(self.inner.command.clone());
        args.extend(self.inner.args.iter().cloned());
        Server { command: LAUNCHER.into(), args, env: BTreeMap::new() }
    }

    pub fn leads_to(&self, distribution: &str) -> bool {
        self.distribution.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(distribution))
    }
}
