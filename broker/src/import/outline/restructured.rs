//! Translates reStructuredText into Markdown: headings, fields, lists, tables, code and links.

use super::{patterns, table_markdown};

patterns! {
    DIRECTIVE = r"^\.\.\s+([\w-]+)::\s*(.*)";
    FIELD = r"^:([^:`]+):(?:\s+(.*))?$";
    LINK = r"(?::\w+:)?`([^`<]*?)\s*<([^`>]+)>`_{0,2}";
    DOCUMENT = r":(?:doc|ref):`([^`]+)`";
    NAMED_LINK = r"`([^`]+)`__?";
    ROLE = r":[\w:-]+:`";
}

const CODE_DIRECTIVES: [&str; 4] = ["code", "code-block", "sourcecode", "mermaid"];
const NOTE_DIRECTIVES: [&str; 7] =
    ["note", "warning", "important", "attention", "caution", "tip", "admonition"];

pub fn to_markdown(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(str::trim_end).collect();
    // A heading's level is the order in which its adornment first appears.
    let mut adornments = Vec::new();
    let mut markdown = Vec::new();
    let mut rest = &lines[..];
    while let Some(&line) = rest.first() {
        let (translated, used) = if let Some((title, adornment, used)) = heading(rest) {
            if !adornments.contains(&adornment) {
                adornments.push(adornment);
            }
            let level = adornments.iter().take_while(|known| **known != adornment).count() + 1;
            (format!("\n{} {}\n", "#".repeat(level.min(6)), inline(title)), used)
        } else if line.starts_with("+-") || is_simple_border(line) {
            let used = rest.iter().take_while(|line| !line.is_empty()).count();
            (table_markdown(&table(&rest[..used])), used)
        } else if line.starts_with("..") && !line.starts_with("...") {
            let block = indented(&rest[1..]);
            (directive(line, block), block.len() + 1)
        } else if let Some(lead) = line.strip_suffix("::").filter(|_| !line.starts_with(' ')) {
            let block = indented(&rest[1..]);
            (format!("{}:\n{}", inline(lead), fenced(block)), block.len() + 1)
        } else if let Some(field) = FIELD.captures(line) {
            let value = field.get(2).map_or("", |value| value.as_str());
            (format!("{}: {}", &field[1], inline(value)), 1)
        } else if let Some(item) = line.strip_prefix("#. ") {
            (format!("1. {}", inline(item)), 1)
        } else {
            (inline(line), 1)
        };
        markdown.push(translated);
        rest = &rest[used..];
    }
    markdown.join("\n")
}

/// The title, its adornment's character and whether it is overlined, and how many lines it takes.
fn heading<'a>(lines: &[&'a str]) -> Option<(&'a str, (char, bool), usize)> {
    let adornment = |line: &str| {
        let first = line.chars().next().filter(char::is_ascii_punctuation)?;
        (line.len() >= 3 && line.chars().all(|c| c == first)).then_some(first)
    };
    let is_title = |line: &str| !line.is_empty() && adornment(line).is_none();
    match *lines {
        [over, title, under, ..] if is_title(title) && over == under && !over.is_empty() => {
            Some((title.trim(), (adornment(over)?, true), 3))
        }
        [title, under, ..] if is_title(title) => {
            Some((title.trim(), (adornment(under)?, false), 2))
        }
        _ => None,
    }
}

fn indented<'a>(lines: &'a [&'a str]) -> &'a [&'a str] {
    let is_inside = |line: &&&str| line.is_empty() || line.starts_with([' ', '\t']);
    &lines[..lines.iter().take_while(is_inside).count()]
}

fn fenced(block: &[&str]) -> String {
    format!("\n```\n{}\n```\n", block.join("\n").trim_matches('\n'))
}

/// Comments, targets and directives that show no text come to nothing.
fn directive(line: &str, block: &[&str]) -> String {
    let Some(found) = DIRECTIVE.captures(line) else { return String::new() };
    let content = block.iter().map(|line| line.trim());
    match &found[1] {
        name if CODE_DIRECTIVES.contains(&name) => fenced(block),
        name if NOTE_DIRECTIVES.contains(&name) => {
            inline(&format!("{}\n{}", &found[2], content.collect::<Vec<_>>().join("\n")))
        }
        "list-table" => {
            let mut rows: Vec<Vec<String>> = Vec::new();
            for line in content {
                let first_cell = line.strip_prefix("* ");
                rows.extend(first_cell.map(|_| Vec::new()));
                let line = first_cell.unwrap_or(line);
                let Some(row) = rows.last_mut() else { continue };
                match (line.strip_prefix('-'), row.last_mut()) {
                    (Some(cell), _) => row.push(inline(cell.trim())),
                    (None, Some(cell)) => cell.extend([" ", &inline(line)]),
                    (None, None) => {}
                }
            }
            table_markdown(&rows)
        }
        _ => String::new(),
    }
}

fn is_simple_border(line: &str) -> bool {
    line.starts_with("==") && line.contains(' ') && line.chars().all(|c| c == '=' || c == ' ')
}

/// The rows of a grid table or a simple one. In a grid, a row runs from one border to the next.
fn table(lines: &[&str]) -> Vec<Vec<String>> {
    let cells = |line: &str, separator| -> Vec<String> {
        line.trim_matches('|').split(separator).map(|cell| inline(cell.trim())).collect()
    };
    if lines.first().is_some_and(|line| is_simple_border(line)) {
        let rows = lines.iter().filter(|line| !is_simple_border(line));
        let filled = |row: Vec<String>| row.into_iter().filter(|cell| !cell.is_empty()).collect();
        return rows.map(|line| filled(cells(line, "  "))).collect();
    }
    let join = |above: Vec<String>, below: Vec<String>| {
        above.iter().zip(below).map(|(above, below)| format!("{above} {below}")).collect()
    };
    let rows = lines.split(|line| line.starts_with('+'));
    rows.filter_map(|row| row.iter().map(|line| cells(line, "|")).reduce(join)).collect()
}

fn inline(text: &str) -> String {
    let text = text.replace("``", "`");
    let text = LINK.replace_all(&text, "[$1]($2)");
    let text = DOCUMENT.replace_all(&text, "[$1]($1)");
    let text = NAMED_LINK.replace_all(&text, "$1");
    ROLE.replace_all(&text, "`").into_owned()
}
