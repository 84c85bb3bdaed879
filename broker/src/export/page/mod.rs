//! The memory as one web page that needs no server and no network.
//!
//! Stored text enters the page only as JSON, and the scripts make only text nodes of it. Should
//! they ever slip, the page's policy lets nothing run, load or parse as markup but what is here.

mod assets;
mod data;

use base64::{Engine, engine::general_purpose::STANDARD};
use protocol::wire::EntryView;
use sha2::{Digest, Sha256};

pub use self::data::ProjectPatterns;

/// A page that holds `entries` and no others, and opens at `selected_project` if it has any.
pub fn render(
    entries: &[EntryView],
    patterns: &[ProjectPatterns],
    selected_project: Option<&str>,
) -> String {
    let (style, script) = (assets::style(), assets::script());
    format!(
        include_str!("page.html"),
        policy = policy(&style, &script),
        style = style,
        script = script,
        data = data::json(entries, patterns, selected_project),
    )
}

fn policy(style: &str, script: &str) -> String {
    let hash = |source: &str| STANDARD.encode(Sha256::digest(source));
    format!(
        "default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'; base-uri 'none'; \
         form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
        hash(style),
        hash(script),
    )
}
