//! The variables that decide whether git can reach a remote. Names match in any letter case.

/// These say where things are, and stay true from one login to the next.
const LASTING: &str = "PATH HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY XDG_CONFIG_HOME GNUPGHOME \
    GIT_SSH GIT_SSH_VARIANT GIT_EXEC_PATH GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM \
    GIT_CONFIG_NOSYSTEM GIT_SSL_CAINFO SSL_CERT_FILE SSL_CERT_DIR GH_HOST GH_CONFIG_DIR";
/// These belong to one login, or may be secret.
const PASSING: &str = "SSH_AUTH_SOCK DBUS_SESSION_BUS_ADDRESS XDG_RUNTIME_DIR GH_TOKEN \
    GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITLAB_TOKEN GIT_SSH_COMMAND";

pub fn is_lasting(name: &str) -> bool {
    is_among(LASTING, name)
}

pub fn is_for_git(name: &str) -> bool {
    is_lasting(name) || is_among(PASSING, name)
}

/// Those of this process that a client passes on.
pub fn for_git() -> Vec<(String, String)> {
    let mut variables = all();
    variables.retain(|(name, value)| is_for_git(name) && !value.is_empty());
    variables
}

/// Every variable of this process. Windows ignores their letter case, so there they get one.
pub fn all() -> Vec<(String, String)> {
    let variables = std::env::vars_os();
    let texts = variables
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    texts
        .map(|(name, value)| (if cfg!(windows) { name.to_uppercase() } else { name }, value))
        .collect()
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known.eq_ignore_ascii_case(name))
}
