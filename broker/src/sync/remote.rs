//! A remote's address. It is checked once, and shows itself only without its credentials.

use std::{ffi::OsString, fmt, ops::Range, path::Path};

use protocol::ProjectId;
use regex_lite::Regex;

use crate::memory::redaction;

/// Hiding every `me` or `git` would garble a message, and protect nothing.
const SHORTEST_SECRET: usize = 4;

#[derive(Clone, PartialEq)]
pub struct Remote(String);

/// It never quotes the address, which may hold a password.
#[derive(Debug, thiserror::Error)]
#[error("the remote {}; give a URL such as git@example.com:me/memory.git, or a path", self.fault())]
pub enum InvalidRemote {
    Empty,
    LeadingDash,
    ControlCharacter,
    Command,
}

impl InvalidRemote {
    fn fault(&self) -> &'static str {
        match self {
            Self::Empty => "is empty",
            Self::LeadingDash => "starts with a dash, as an option does",
            Self::ControlCharacter => "holds a control character",
            Self::Command => "is a command",
        }
    }
}

impl Remote {
    pub fn parse(url: &str) -> Result<Self, InvalidRemote> {
        let url = url.trim();
        let transport = url.split_once("::").map(|(name, _)| name.to_ascii_lowercase());
        if url.is_empty() {
            Err(InvalidRemote::Empty)
        } else if url.starts_with('-') {
            Err(InvalidRemote::LeadingDash)
        } else if url.contains(char::is_control) {
            Err(InvalidRemote::ControlCharacter)
        } else if matches!(transport.as_deref(), Some("ext" | "fd")) {
            Err(InvalidRemote::Command)
        } else {
            Ok(Self(url.to_owned()))
        }
    }

    /// Whether git would look for it in the file system.
    pub fn is_path(&self) -> bool {
        // One letter before the colon is a Windows drive.
        self.0.split_once(':').is_none_or(|(host, _)| host.len() == 1 || host.contains('/'))
    }

    /// As the user gave it, credentials and all.
    pub fn url(&self) -> &str {
        &self.0
    }

    pub fn argument(&self) -> OsString {
        if self.0.starts_with('~') {
            protocol::expand_tilde(Path::new(&self.0)).into()
        } else {
            self.0.clone().into()
        }
    }

    /// Tells remotes apart, and stays the same when a password changes.
    pub fn key(&self) -> String {
        ProjectId::derive(&["sync", &self.to_string()]).to_string()
    }

    /// `text` without this remote's credentials, or any other recognisable secret.
    pub fn conceal(&self, text: &str) -> String {
        let mut text = text.replace(&self.0, &self.to_string());
        let private = [self.login(), self.query()].into_iter().flatten();
        for piece in private.flat_map(|range| self.0[range].split([':', '@', '?', '&', '='])) {
            if piece.len() >= SHORTEST_SECRET {
                text = text.replace(piece, "***");
            }
        }
        // Git's settings can rewrite the URL to one with a token that we have never seen.
        let any_login = Regex::new(r"(https?://)[^/\s@]+@").expect("the pattern is valid");
        let mut text = any_login.replace_all(&text, "$1").into_owned();
        redaction::redact(&mut text);
        text
    }

    /// The user and password with their `@`. Over HTTP the user may itself be a token.
    fn login(&self) -> Option<Range<usize>> {
        let start = self.0.find("://").map_or(0, |at| at + "://".len());
        let login = start..start + self.0[start..].rfind('@')? + 1;
        let scheme = self.0[..start].to_ascii_lowercase();
        let is_local = scheme == "file://" || self.is_path();
        let is_secret = scheme.contains("http") || self.0[login.clone()].contains(':');
        (is_secret && !is_local).then_some(login)
    }

    fn query(&self) -> Option<Range<usize>> {
        let start = self.login().map_or(0, |login| login.end);
        let mark = self.0[start..].find('?')?;
        self.0.contains("://").then_some(start + mark..self.0.len())
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = self.0.clone();
        for private in [self.query(), self.login()].into_iter().flatten() {
            shown.replace_range(private, "");
        }
        f.write_str(&shown)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_never_shown() {
        for (url, shown) in [
            ("git@example.com:me/data.git", "git@example.com:me/data.git"),
            ("ssh://git@example.com:22/data", "ssh://git@example.com:22/data"),
            ("/srv/a@b:c/data?.git", "/srv/a@b:c/data?.git"),
            ("https://hunter2@example.com/data", "https://example.com/data"),
            ("https://me:p@/?hunter2@example.com/data", "https://example.com/data"),
            ("ssh://me:hunter2@example.com/data", "ssh://example.com/data"),
            ("https://example.com/data?token=hunter2", "https://example.com/data"),
        ] {
            let remote = Remote::parse(url).unwrap();
            assert_eq!(remote.to_string(), shown);
            let said = remote.conceal(&format!("cannot read {url}, nor '{}'", &url[1..]));
            assert!(said.contains(shown) && !said.contains("hunter2"), "{said}");
        }
    }

    #[test]
    fn options_and_commands_are_no_remotes() {
        for url in ["", " --upload-pack=x", "ext::sh -c x", "FD::3", "host:a\nb"] {
            assert!(Remote::parse(url).is_err(), "{url}");
        }
        assert!(Remote::parse("gcrypt::git@example.com:data").is_ok());
    }
}
