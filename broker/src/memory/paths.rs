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
    let words = words(text).filter(|word| !word.contains("://"));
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

/// Splits at spaces and punctuation, but not at brackets that are part of a path.
fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut end = 0;
        while let Some(next) = rest[end..].chars().next() {
            let starts_segment = end == 0 || rest[..end].ends_with(['/', '\\']);
            end += match bracketed_segment(&rest[end..], end == 0) {
                Some(length) if starts_segment => length,
                _ if ends_word(next) => break,
                _ => next.len_utf8(),
            };
        }
        let mut after = rest[end..].chars();
        let (word, separator) = (&rest[..end], after.next());
        rest = after.as_str();
        // What follows a placeholder, as in `<root>/src/db.rs`, is no absolute path.
        if matches!(separator, Some('>' | '}' | ')' | ']')) {
            rest = rest.trim_start_matches('/');
        }
        (!word.is_empty() || separator.is_some()).then_some(word)
    })
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || "\"'`()[]{}<>,;=|".contains(c)
}

/// The length of the group that starts a route's segment, such as `[id]`, `[[...slug]]` or
/// `(auth)`. At the start of a word, only what follows tells it from prose in brackets.
fn bracketed_segment(text: &str, starts_word: bool) -> Option<usize> {
    let (open, close) =
        [('[', ']'), ('(', ')')].into_iter().find(|&(open, _)| text.starts_with(open))?;
    let depth = text.chars().take(2).take_while(|&c| c == open).count();
    let name = text[depth..].find(|c| c == '/' || (c != '=' && ends_word(c)))?;
    let after = (0..depth).try_fold(&text[depth + name..], |rest, _| rest.strip_prefix(close))?;
    let has_ending =
        after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    (!starts_word || after.starts_with('/') || has_ending).then_some(text.len() - after.len())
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
    fn brackets_in_a_route_are_part_of_its_path() {
        for (text, path) in [
            ("in app/[id]/page.tsx.", "app/[id]/page.tsx"),
            ("(app/(auth)/page.tsx)", "app/(auth)/page.tsx"),
            ("`(shop)/[[...slug]]/page.tsx`", "(shop)/[[...slug]]/page.tsx"),
            ("app/@modal/(.)photo/page.tsx", "app/@modal/(.)photo/page.tsx"),
            ("routes/[id=int]/+page.svelte", "routes/[id=int]/+page.svelte"),
            ("see [slug].vue", "[slug].vue"),
            ("[the pool](src/db.rs)", "src/db.rs"),
            ("(db.rs).", "db.rs"),
            ("<root>/src/db.rs", "src/db.rs"),
        ] {
            assert_eq!(mentioned(text).collect::<Vec<_>>(), [path], "{text}");
        }
    }

    #[test]
    fn only_paths_are_taken_from_prose() {
        let text = "In `src/db.rs:42` and Cargo.toml, e.g. and/or v1.2/3.4 on Node.js, \
                    see https://a.example/b.html (self.pool) or web/app.tsx.";
        assert_eq!(mentioned(text).collect::<Vec<_>>(), ["src/db.rs", "Cargo.toml", "web/app.tsx"]);
    }
}
