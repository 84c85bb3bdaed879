//! Paths as entries and identities hold them.

use std::path::Path;

/// A path with forward slashes on every system.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
