//! Paths in entries: relative to the worktree's root and with forward slashes, so that they mean
//! the same in every clone. One may be a directory or a glob.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use protocol::Place;

/// Endings that make a word without a slash a file's name.
const EXTENSIONS: &str = "c cc cjs conf cpp cs css dart ex exs go gradle h hpp hs html ini java js \
    json jsx kt lock lua md mjs nix php proto py rb rs scala scss sh sql svelte swift tf toml ts \
    tsx txt vue xml yaml yml zig";
/// Names of products that look like files.
const PRODUCTS: [&str; 6] = ["node.js", "next.js", "vue.js", "nuxt.js", "three.js", "d3.js"];

/// Bounds the work on a path of any length.
const DEEPEST: usize = 64;
const MOST_BRACES: usize = 4;

/// `path` as it is stored. `None` when nothing is left of it.
pub fn normalise(path: &str, place: Option<&Place>) -> Option<String> {
    let path = from_uri(path.trim());
    if path.contains("://") {
        return Some(path.into_owned());
    }
    let path = without_position(&path).replace('\\', "/");
    let inside = |root: &str| {
        // A drive's letter comes in either case.
        let drive = if has_drive(root) { 1 } else { 0 };
        let is_on_drive = path.get(..drive)?.eq_ignore_ascii_case(&root[..drive]);
        let rest = path[drive..].strip_prefix(&root[drive..])?.strip_prefix('/')?;
        is_on_drive.then(|| rest.to_owned())
    };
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
    if let [".claude", "worktrees", _, _, ..] = parts[..] {
        // Claude Code keeps its worktrees inside the main one.
        parts.drain(..3);
    }
    let root = if path.starts_with('/') { "/" } else { "" };
    (!parts.is_empty()).then(|| format!("{root}{}", parts.join("/")))
}

fn from_uri(path: &str) -> Cow<'_, str> {
    let Some(rest) = path.strip_prefix("file://") else { return Cow::Borrowed(path) };
    let decoded =
        percent_decode_str(rest.strip_prefix("localhost").unwrap_or(rest)).decode_utf8_lossy();
    let on_drive = decoded.strip_prefix('/').filter(|rest| has_drive(rest));
    Cow::Owned(on_drive.unwrap_or(&decoded).to_owned())
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

/// On any system.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || has_drive(path)
}

/// Whether a stored path names something in the worktree.
pub fn is_inside(path: &str) -> bool {
    let is_plain = |part: &str| !matches!(part, "" | "." | "..") && !part.contains([':', '\\']);
    path.split('/').all(is_plain)
}

/// The paths in a text such as "a.rs, b.rs". A comma inside a glob's braces divides nothing.
pub fn split_list(list: &str) -> Vec<String> {
    let mut depth = 0usize;
    let divides = |c: char| {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == '\n' || (c == ',' && depth == 0)
    };
    list.split(divides).map(str::trim).filter(|path| !path.is_empty()).map(str::to_owned).collect()
}

/// Square brackets make no glob, since routes such as `app/[id]` have them in their names.
pub fn is_glob(path: &str) -> bool {
    path.contains(['*', '?']) || (path.contains('{') && path.contains(','))
}

/// The plain directories that a path starts with, and the pattern that follows them, if any.
pub fn split_glob(path: &str) -> (&str, &str) {
    if !is_glob(path) {
        return (path, "");
    }
    let pattern = path.find(['*', '?', '{']).unwrap_or_default();
    path.split_at(path[..pattern].rfind('/').unwrap_or_default())
}

/// `path`, and each directory above it.
pub fn directories(path: &str) -> impl Iterator<Item = &str> {
    let above = path.rmatch_indices('/').take(DEEPEST).map(|(at, _)| &path[..at]);
    std::iter::once(path).chain(above)
}

/// Whether `stored` is `path`, a directory above it, or a glob that fits either. A glob with no
/// slash fits a name at any depth.
pub fn covers(stored: &str, path: &str) -> bool {
    if !is_glob(stored) {
        return directories(path).any(|directory| directory == stored);
    }
    // Each pair of braces doubles the work.
    if stored.matches('{').count() > MOST_BRACES {
        return false;
    }
    let start = if stored.contains('/') { "" } else { "**/" };
    let escaped = stored.replace('[', "\\[").replace(']', "\\]").replace('!', "\\!");
    let pattern = format!("{start}{escaped}");
    directories(path).any(|directory| fast_glob::glob_match(&pattern, directory))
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
    // The first test spares most paths the cutting.
    let has_part = |path: &str, part: &str| {
        (path.starts_with(part) || path.ends_with(part)) && covering(path).any(|own| own == part)
    };
    has_part(stored, wanted)
        || has_part(wanted, stored)
        || (is_glob(stored) && covers(stored, wanted))
        || (is_glob(wanted) && covers(wanted, stored))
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
            ("file:///code/app/my%20db.rs", "my db.rs"),
            ("/code/app/.claude/worktrees/w/src/db.rs", "src/db.rs"),
            ("https://example.com:80/a:b", "https://example.com:80/a:b"),
        ] {
            assert_eq!(normalise(given, Some(&place)).as_deref(), Some(stored), "{given}");
        }
    }

    #[test]
    fn a_drive_letter_may_be_in_either_case() {
        let root = String::from("C:/code/app");
        let place = Place { path: root.clone(), root, within: String::new(), checkout: None };
        for given in ["c:\\code\\app\\db.rs", "file:///c%3A/code/app/db.rs"] {
            assert_eq!(normalise(given, Some(&place)).as_deref(), Some("db.rs"), "{given}");
        }
    }

    #[test]
    fn a_glob_covers_what_it_fits_and_what_is_below_that() {
        for (glob, path, expected) in [
            ("src/*.rs", "src/db.rs", true),
            ("src/*.rs", "src/db/pool.rs", false),
            ("src/**/*.rs", "src/db.rs", true),
            ("*.sql", "db/migrations/1.sql", true),
            ("packages/*", "packages/web/index.ts", true),
            ("src/{db,net}.rs", "src/net.rs", true),
            ("app/[id]/*.tsx", "app/[id]/page.tsx", true),
            ("app/[id]/*.tsx", "app/i/page.tsx", false),
        ] {
            assert_eq!(covers(glob, path), expected, "{glob} and {path}");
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
