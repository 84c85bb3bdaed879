//! The memory as one web page that needs no server and no network.
//!
//! Stored text enters the page only as JSON, and the scripts make only text nodes of it. Should
//! they ever slip, the page's policy lets nothing run, load or parse as markup but what is here.

mod assets;
pub mod data;

use base64::{Engine, engine::general_purpose::STANDARD};
use protocol::text;
use sha2::{Digest, Sha256};

/// A page that holds `snapshot`, the JSON of a [`data::Snapshot`]. Without one it is the live
/// page, which asks its host for what it shows.
pub fn render(snapshot: Option<&str>) -> String {
    let (style, script) = (assets::style(), assets::script());
    format!(
        include_str!("page.html"),
        policy = policy(&style, &script),
        style = style,
        script = script,
        // Without `<`, no text can close the element or open a comment in it.
        data = text::printable(snapshot.unwrap_or("null")).replace('<', "\\u003c"),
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
