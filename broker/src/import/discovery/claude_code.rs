//! Where Claude Code keeps its own notes on a project.

use std::path::{Path, PathBuf};

use protocol::GitDirs;

/// Claude Code cuts a longer folder name here, and adds a hash of its own.
const LONGEST_NAME: usize = 200;

/// It may not exist. All worktrees of a repository share the main one's.
pub fn notes_folder(root: &Path) -> Option<PathBuf> {
    let moved = std::env::var_os("CLAUDE_CONFIG_DIR").filter(|path| !path.is_empty());
    let settings =
        moved.map_or_else(|| protocol::expand_tilde(Path::new("~/.claude")), PathBuf::from);
    let projects = settings.join("projects");
    let shared = GitDirs::of(root).map(|dirs| dirs.shared).filter(|git| git.ends_with(".git"));
    let main = shared.as_deref().and_then(Path::parent).unwrap_or(root);
    let name = folder_name(&dunce::canonicalize(main).ok()?);
    if name.len() <= LONGEST_NAME {
        return Some(projects.join(name).join("memory"));
    }
    let start = format!("{}-", &name[..LONGEST_NAME]);
    let all = projects.read_dir().ok()?.flatten();
    let mut fitting = all.filter(|folder| folder.file_name().to_string_lossy().starts_with(&start));
    // Of several, there is no telling which is this project's.
    let only = fitting.next()?;
    fitting.next().is_none().then(|| only.path().join("memory"))
}

/// The path with a hyphen for each UTF-16 unit that is no ASCII letter or digit.
fn folder_name(project: &Path) -> String {
    let spell = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() => char::from(byte),
        _ => '-',
    };
    project.to_string_lossy().encode_utf16().map(spell).collect()
}

/// Whether `file` is a note in the folder of any project.
pub fn is_note(file: &Path) -> bool {
    let Ok(file) = dunce::canonicalize(file) else { return false };
    let folder = |above: usize| file.ancestors().nth(above).and_then(Path::file_name);
    file.extension() == Some("md".as_ref())
        && folder(1) == Some("memory".as_ref())
        && folder(3) == Some("projects".as_ref())
        && folder(2).is_some_and(|name| name.to_string_lossy().starts_with('-') || cfg!(windows))
}
