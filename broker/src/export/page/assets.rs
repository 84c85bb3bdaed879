//! The page's style sheets and scripts, each set joined into one text.
//!
//! Both are joined line by line. A browser hashes them with line feeds, whatever a checkout has.

const STYLES: &[&str] = &[
    include_str!("styles/theme.css"),
    include_str!("styles/frame.css"),
    include_str!("styles/parts.css"),
    include_str!("styles/overview.css"),
    include_str!("styles/timeline.css"),
    include_str!("styles/graph.css"),
    include_str!("styles/detail.css"),
    include_str!("styles/actions.css"),
    include_str!("styles/live.css"),
];

/// Each module comes after those that it imports.
const SCRIPTS: &[&str] = &[
    include_str!("scripts/dom.js"),
    include_str!("scripts/icons.js"),
    include_str!("scripts/words.js"),
    include_str!("scripts/memory.js"),
    include_str!("scripts/markdown.js"),
    include_str!("scripts/search.js"),
    include_str!("scripts/notices.js"),
    include_str!("scripts/host.js"),
    include_str!("scripts/sources/snapshot.js"),
    include_str!("scripts/sources/live.js"),
    include_str!("scripts/source.js"),
    include_str!("scripts/route.js"),
    include_str!("scripts/framing.js"),
    include_str!("scripts/parts.js"),
    include_str!("scripts/paging.js"),
    include_str!("scripts/filters.js"),
    include_str!("scripts/actions/catalogue.js"),
    include_str!("scripts/actions/performing.js"),
    include_str!("scripts/actions/form.js"),
    include_str!("scripts/actions/controls.js"),
    include_str!("scripts/graph/family.js"),
    include_str!("scripts/graph/layout.js"),
    include_str!("scripts/graph/wires.js"),
    include_str!("scripts/graph/diagram.js"),
    include_str!("scripts/views/review.js"),
    include_str!("scripts/views/forgotten.js"),
    include_str!("scripts/views/exchange.js"),
    include_str!("scripts/views/overview.js"),
    include_str!("scripts/views/timeline.js"),
    include_str!("scripts/views/decisions.js"),
    include_str!("scripts/views/thoughts.js"),
    include_str!("scripts/views/patterns.js"),
    include_str!("scripts/views/detail.js"),
    include_str!("scripts/keyboard.js"),
    include_str!("scripts/theme.js"),
    include_str!("scripts/screen.js"),
    include_str!("scripts/main.js"),
];

pub fn style() -> String {
    lines(STYLES).collect::<Vec<_>>().join("\n")
}

/// The modules as one module. There they share a scope, so their imports are left out: each
/// import takes one line and renames nothing, and no two modules declare the same name.
pub fn script() -> String {
    lines(SCRIPTS).filter(|line| !line.starts_with("import ")).collect::<Vec<_>>().join("\n")
}

fn lines(files: &'static [&'static str]) -> impl Iterator<Item = &'static str> {
    files.iter().flat_map(|file| file.lines())
}
