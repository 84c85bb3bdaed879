//! A remote as `host/path`: the same for ssh and https, and never holding credentials.
//!
//! A project's id is derived from [`normalise`], so its results must never change. Whatever else
//! is known to be one repository belongs in [`repository_key`], and becomes a join that can be undone.

use std::path::Path;

use crate::paths::with_slashes;

/// Hosts whose paths ignore letter case, each with its other name for ssh on port 443.
const FORGES: [(&str, &str); 4] = [
    ("github.com", "ssh.github.com"),
    ("gitlab.com", "altssh.gitlab.com"),
    ("bitbucket.org", "altssh.bitbucket.org"),
    ("codeberg.org", "codeberg.org"),
];

/// `real_host` gives the host behind an ssh alias.
pub(crate) fn normalise(
    url: &str,
    worktree: &Path,
    real_host: impl Fn(&str) -> Option<String>,
) -> Option<String> {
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
    let mut host = host.to_lowercase();
    if url.split_once("://").is_none_or(|(scheme, _)| scheme.contains("ssh")) {
        host = real_host(&host).unwrap_or(host);
    }
    let forge = FORGES.iter().find(|(forge, for_ssh)| [forge, for_ssh].contains(&&host.as_str()));
    Some(match forge {
        Some((forge, _)) => format!("{forge}/{}", tidy(&path.to_lowercase())),
        None => format!("{host}/{}", tidy(path)),
    })
}

/// The [`repository_key`] of a URL or an absolute path.
pub fn key_of_url(url: &str) -> Option<String> {
    normalise(url, Path::new(""), |_| None).map(|remote| repository_key(&remote))
}

/// What the normalised remotes of one repository share, on servers whose paths differ between ssh
/// and https: Azure DevOps, and Bitbucket Server.
pub fn repository_key(remote: &str) -> String {
    let folded = remote.to_lowercase().replace("%20", " ");
    let mut parts: Vec<&str> = folded.split('/').collect();
    if let Some(organisation) = parts[0].strip_suffix(".visualstudio.com")
        && organisation != "vs-ssh"
    {
        parts.retain(|part| *part != "defaultcollection");
        parts.splice(..1, ["dev.azure.com", organisation]);
    }
    parts.retain(|part| !matches!(*part, "_optimized" | "_full") || !folded.contains("/_git/"));
    match parts[..] {
        ["ssh.dev.azure.com" | "vs-ssh.visualstudio.com", "v3", organisation, project, name]
        | ["dev.azure.com", organisation, project, "_git", name] => {
            format!("dev.azure.com/{organisation}/{project}/{name}")
        }
        // The project is left out when the repository has its name.
        ["dev.azure.com", organisation, "_git", name] => {
            format!("dev.azure.com/{organisation}/{name}/{name}")
        }
        [host, "scm", project, name] | [host, "bitbucket" | "stash", "scm", project, name]
            if is_self_hosted(host) =>
        {
            format!("{host}/{project}/{name}")
        }
        _ => remote.to_owned(),
    }
}

/// A local path has no host, or a drive in its place.
fn is_self_hosted(host: &str) -> bool {
    !host.is_empty() && !host.ends_with(':') && FORGES.iter().all(|(forge, _)| *forge != host)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn normalised(url: &str) -> String {
        normalise(url, Path::new("/"), |_| None).unwrap()
    }

    #[test]
    fn every_spelling_of_a_remote_gives_one_identity() {
        for url in [
            "git@example.com:team/api.git",
            "example.com:/team/api",
            "ssh://git@example.com:2222/team/api.git/",
            "https://me:p@ss/word@example.com/team/api",
            "https://example.com/team/api.git?token=x",
        ] {
            assert_eq!(normalised(url), "example.com/team/api", "{url}");
        }
    }

    #[test]
    fn letter_case_counts_only_in_the_paths_of_unknown_hosts() {
        for (url, identity) in [
            ("git@GitHub.com:Acme/Shop.git", "github.com/acme/shop"),
            ("ssh://git@ssh.github.com:443/acme/shop", "github.com/acme/shop"),
            ("https://Example.com/Acme/Shop", "example.com/Acme/Shop"),
        ] {
            assert_eq!(normalised(url), identity);
        }
    }

    #[test]
    fn a_server_with_several_paths_to_a_repository_gives_one_key() {
        for (url, key) in [
            ("git@ssh.dev.azure.com:v3/Org/My%20Shop/api", "dev.azure.com/org/my shop/api"),
            ("https://org@dev.azure.com/org/shop/_git/api", "dev.azure.com/org/shop/api"),
            ("https://dev.azure.com/org/_git/api", "dev.azure.com/org/api/api"),
            ("org@vs-ssh.visualstudio.com:v3/org/shop/api", "dev.azure.com/org/shop/api"),
            ("https://org.visualstudio.com/DefaultCollection/a/_git/b", "dev.azure.com/org/a/b"),
            ("https://example.com/bitbucket/scm/SHOP/api.git", "example.com/shop/api"),
            ("https://gitlab.com/scm/shop/api", "gitlab.com/scm/shop/api"),
            ("https://example.com/pub/scm/shop/api", "example.com/pub/scm/shop/api"),
        ] {
            assert_eq!(repository_key(&normalised(url)), key);
        }
    }
}
