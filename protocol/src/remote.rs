//! A repository's identity, taken from its remote: the same for ssh and https, and never holding
//! credentials.

use std::path::Path;

use crate::paths::with_slashes;

/// Hosts whose paths ignore letter case, each with its other name for ssh on port 443.
const FORGES: [(&str, &str); 4] = [
    ("github.com", "ssh.github.com"),
    ("gitlab.com", "altssh.gitlab.com"),
    ("bitbucket.org", "altssh.bitbucket.org"),
    ("codeberg.org", "codeberg.org"),
];

/// The normalised `origin` in a git configuration, or else its first remote.
pub(crate) fn identity(config: &str, worktree: &Path) -> Option<String> {
    let mut section = None;
    let mut first = None;
    for line in config.lines().map(str::trim) {
        if let Some(header) = line.strip_prefix('[') {
            let mut parts = header.split('"');
            let is_remote =
                parts.next().is_some_and(|kind| kind.trim().eq_ignore_ascii_case("remote"));
            section = if is_remote { parts.next() } else { None };
        } else if let (Some(name), Some((key, value))) = (section, line.split_once('='))
            && key.trim().eq_ignore_ascii_case("url")
        {
            if name == "origin" {
                return normalise(&unquote(value), worktree);
            }
            first.get_or_insert(value);
        }
    }
    normalise(&unquote(first?), worktree)
}

fn unquote(value: &str) -> String {
    let value = value.trim();
    let bare = match value.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => value.split([';', '#']).next(),
    };
    bare.unwrap_or_default().trim().replace("\\\\", "\\")
}

fn normalise(url: &str, worktree: &Path) -> Option<String> {
    let tidy = |path: &str| {
        let path = path.trim_end_matches('/');
        path.strip_suffix(".git").unwrap_or(path).trim_end_matches('/').to_owned()
    };
    let local = |path: &str| {
        let path = worktree.join(path);
        tidy(&with_slashes(&dunce::canonicalize(&path).unwrap_or(path)))
    };
    // A password may hold any character, so everything up to the last `@` goes.
    let without_user = |rest| str::rsplit(rest, '@').next().unwrap_or(rest);
    let (host, path) = match url.split_once("://") {
        Some(("file", path)) => return Some(local(path)),
        Some((_, rest)) => {
            let (authority, path) = without_user(rest).split_once('/')?;
            (authority.rsplit_once(':').map_or(authority, |(host, _port)| host), path)
        }
        // One letter before the colon is a Windows drive.
        None => match url.split_once(':') {
            Some((host, _)) if host.len() > 1 && !host.contains('/') => {
                without_user(url).split_once(':')?
            }
            _ => return (!url.is_empty()).then(|| local(url)),
        },
    };
    let path = path.split('?').next().unwrap_or(path).trim_start_matches('/');
    let host = host.to_lowercase();
    let forge = FORGES.iter().find(|(forge, for_ssh)| [forge, for_ssh].contains(&&host.as_str()));
    Some(match forge {
        Some((forge, _)) => format!("{forge}/{}", tidy(&path.to_lowercase())),
        None => format!("{host}/{}", tidy(path)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_remote_gives_one_identity() {
        for url in [
            "git@example.com:team/api.git",
            "example.com:/team/api",
            "ssh://git@example.com:2222/team/api.git/",
            "https://me:p@ss/word@example.com/team/api",
            "\"https://example.com/team/api.git?token=x\" ; the old one",
        ] {
            let config =
                format!("[remote \"fork\"]\nurl = x:y\n[remote \"origin\"]\n\turl = {url}");
            assert_eq!(identity(&config, Path::new("/")).unwrap(), "example.com/team/api", "{url}");
        }
    }

    #[test]
    fn letter_case_counts_only_in_the_paths_of_unknown_hosts() {
        for (url, identity) in [
            ("git@GitHub.com:Acme/Shop.git", "github.com/acme/shop"),
            ("ssh://git@ssh.github.com:443/acme/shop", "github.com/acme/shop"),
            ("https://Example.com/Acme/Shop", "example.com/Acme/Shop"),
        ] {
            assert_eq!(normalise(url, Path::new("/")).unwrap(), identity);
        }
    }

    #[test]
    fn the_first_remote_stands_in_for_origin() {
        let config = "[submodule \"a\"]\nurl = no:no\n[remote \"up\"]\nurl = host:a\n\
                      [remote \"b\"]\nurl = host:b";
        assert_eq!(identity(config, Path::new("/")).unwrap(), "host/a");
        assert_eq!(identity("[core]\nbare = false", Path::new("/")), None);
    }
}
