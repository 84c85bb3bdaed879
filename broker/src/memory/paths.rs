//! Paths in entries: relative to the worktree's root and with forward slashes, so that they mean
//! the same in every clone. They are only ever compared, never opened.

use protocol::Place;

/// Endings that make a word without a slash a file's name.
const EXTENSIONS: &str = "c cc cjs conf cpp cs css dart ex exs go gradle h hpp hs html ini java js \
    json jsx kt lock lua md mjs nix php proto py rb rs scala scss sh sql svelte swift tf toml ts \
    tsx txt vue xml yaml yml zig";
/// Names of products that look like files.
const PRODUCTS: [&str; 6] = ["node.js", "next.js", "vue.js", "nuxt.js", "three.js", "d3.js"];

/// Bounds the work on a path of any length.
const DEEPEST: usize = 64;

/// `path` as it is stored. `None` when nothing is left of it.
pub fn normalise(path: &str, place: Option<&Place>) -> Option<String> {
    let path = without_position(path.trim()).replace('\\', "/");
    let inside = |root: &str| path.strip_prefix(root)?.strip_prefix('/').map(str::to_owned);
    let path = match place {
        // Only a leading dot says for certain that a path starts at the client's directory.
        Some(place) if path.starts_with("./") || path.starts_with("../") => {
            format!("./{}/{path}", place.within)
        }
        Some(place) => inside(&place.root).or_else(|| inside(&place.path)).unwrap_or(path),
        None => path,
    };
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match (part, parts.last()) {
            ("..", Some(&last)) if last != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = if path.starts_with('/') { "/" } else { "" };
    (!parts.is_empty()).then(|| format!("{root}{}", parts.join("/")))
}

/// The paths that a free text names, such as `src/db.rs` in "see src/db.rs:42".
pub fn mentioned(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || "\"'`()[]{}<>,;=|".contains(c));
    let words = words.filter(|word| !word.contains("://"));
    words.map(|word| without_position(word.trim_end_matches(['.', ':', '!', '?']))).filter(|word| {
        let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
        let Some((stem, ending)) = name.rsplit_once('.') else { return false };
        let is_known = EXTENSIONS.split(' ').any(|known| known == ending);
        let is_plausible = ending.len() <= 6 && ending.bytes().all(|b| b.is_ascii_lowercase());
        let is_product = PRODUCTS.iter().any(|product| product.eq_ignore_ascii_case(word));
        let has_directory = name.len() < word.len();
        if has_directory {
            is_known || (is_plausible && !ending.is_empty())
        } else {
            is_known && stem.len() > 1 && !is_product
        }
    })
}

/// The stored paths that cover `path`: itself, its directories, and its shorter spellings.
pub fn covering(path: &str) -> impl Iterator<Item = &str> {
    let cuts =
        path.rmatch_indices('/').take(DEEPEST).flat_map(|(at, _)| [&path[..at], &path[at + 1..]]);
    std::iter::once(path).chain(cuts).filter(|part| !part.is_empty())
}

/// Whether a search for the file or directory `wanted` should find an entry tied to `stored`.
pub fn matches(stored: &str, wanted: &str) -> bool {
    covering(stored).any(|part| part == wanted) || covering(wanted).any(|part| part == stored)
}

/// Drops what follows a file's name in `db.rs:42:7`, `db.rs#L42` or `db.rs::open`.
fn without_position(path: &str) -> &str {
    let name = path.rfind(['/', '\\']).map_or(0, |slash| slash + 1);
    let position = path[name..].find(':').or_else(|| path[name..].find("#L"));
    position.map_or(path, |at| &path[..name + at])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_kept_relative_to_the_worktree() {
        let (path, root) = ("/code/app".into(), "/code/app-fix".into());
        let place = Place { path, root, within: "web".into(), checkout: None };
        for (given, stored) in [
            ("/code/app-fix/src/db.rs:12", "src/db.rs"),
            ("/code/app/src/db.rs", "src/db.rs"),
            ("./index.ts", "web/index.ts"),
            ("../src/", "src"),
            ("src\\db.rs#L4", "src/db.rs"),
            ("/etc/hosts", "/etc/hosts"),
        ] {
            assert_eq!(normalise(given, Some(&place)).as_deref(), Some(stored), "{given}");
        }
    }

    #[test]
    fn only_paths_are_taken_from_prose() {
        let text = "In `src/db.rs:42` and Cargo.toml, e.g. and/or v1.2/3.4 on Node.js, \
                    see https://a.example/b.html (self.pool) or web/app.tsx.";
        assert_eq!(mentioned(text).collect::<Vec<_>>(), ["src/db.rs", "Cargo.toml", "web/app.tsx"]);
    }
}
