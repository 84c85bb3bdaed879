//! Seeing Windows from inside WSL, and WSL from Windows. Neither side opens the other's store:
//! its lock does not hold across their shared mount.

use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
};

use super::process::{self, client_command};

pub const LAUNCHER: &str = "wsl.exe";
/// For a distribution that keeps Windows off its PATH.
const USUAL_CMD: &str = "/mnt/c/Windows/System32/cmd.exe";
const HAS_MEMORY: &str = r#"test -e "$HOME/.thinking-partner/store.redb""#;

/// The distribution that this program runs in.
pub fn distribution() -> Option<String> {
    // WSLENV can pass the variable on to a Windows program.
    if cfg!(windows) {
        return None;
    }
    env::var("WSL_DISTRO_NAME").ok().filter(|name| !name.is_empty())
}

/// The Windows user's folder, as a path in this distribution.
pub fn windows_profile() -> Option<PathBuf> {
    distribution()?;
    let profile = env::var("USERPROFILE").ok().filter(|path| !path.is_empty());
    let profile = profile.or_else(profile_from_cmd)?;
    let path = if profile.starts_with('/') {
        PathBuf::from(profile)
    } else {
        let translated = String::from_utf8(output_of("wslpath", &["-u", &profile])?).ok()?;
        PathBuf::from(translated.trim_end_matches('\n'))
    };
    path.is_dir().then_some(path)
}

/// `/u` asks for UTF-16, since the console's code page would garble accents.
fn profile_from_cmd() -> Option<String> {
    let cmd = on_path("cmd.exe").unwrap_or_else(|| USUAL_CMD.into());
    let printed = output_of(cmd, &["/d", "/u", "/c", "set", "USERPROFILE"])?;
    let units: Vec<_> = printed.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    let variables = String::from_utf16(&units).ok()?;
    variables.lines().find_map(|line| line.strip_prefix("USERPROFILE=")).map(str::to_owned)
}

/// Seen from Windows: the distributions that have a memory. Only running ones are asked, because
/// asking would start the others.
pub fn distributions_with_memory() -> Vec<String> {
    let Some(launcher) = on_path(LAUNCHER) else { return Vec::new() };
    let mut listed = output_of(&launcher, &["--list", "--running", "--quiet"]).unwrap_or_default();
    // The names are ASCII, printed as UTF-16 or as UTF-8.
    listed.retain(|byte| byte.is_ascii_graphic() || *byte == b'\n');
    let has_memory =
        |name: &&str| output_of(&launcher, &["-d", name, "-e", "sh", "-c", HAS_MEMORY]).is_some();
    let names = String::from_utf8_lossy(&listed);
    names.split_whitespace().filter(has_memory).map(str::to_owned).collect()
}

/// Whether a path on Windows leads into a distribution.
pub fn is_in_distribution(path: &Path) -> bool {
    let path = path.to_string_lossy().to_ascii_lowercase().replace('/', r"\");
    let share = path.strip_prefix(r"\\?\unc\").or_else(|| path.strip_prefix(r"\\"));
    share.is_some_and(|share| share.starts_with(r"wsl$\") || share.starts_with(r"wsl.localhost\"))
}

/// Whether a path in a distribution leads to a Windows drive.
pub fn is_on_windows_drive(path: &Path, profile: Option<&Path>) -> bool {
    let drive = path.strip_prefix("/mnt").ok().and_then(|rest| rest.iter().next());
    drive.is_some_and(|drive| drive.len() == 1)
        || profile.is_some_and(|profile| path.starts_with(profile))
}

/// A Windows program has its `.exe` on both sides.
pub fn on_path(file: &str) -> Option<PathBuf> {
    let directories = env::var_os("PATH")?;
    env::split_paths(&directories).map(|directory| directory.join(file)).find(|path| path.is_file())
}

fn output_of(program: impl AsRef<OsStr>, args: &[&str]) -> Option<Vec<u8>> {
    let output = process::run(client_command(program).args(args), b"").ok()?;
    output.status.success().then_some(output.stdout)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_to_the_other_side_are_known() {
        for path in [r"\\wsl$\Ubuntu\m", r"\\?\UNC\WSL.localhost\Ubuntu\m", "//wsl$/Ubuntu/m"] {
            assert!(is_in_distribution(Path::new(path)), "{path}");
        }
        assert!(!is_in_distribution(Path::new(r"C:\wsl$\m")));
        assert!(is_on_windows_drive(Path::new("/mnt/d/memory"), None));
        assert!(!is_on_windows_drive(Path::new("/mnt/data/memory"), None));
    }
}
