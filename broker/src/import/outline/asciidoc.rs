//! Translates AsciiDoc into Markdown: headings, attributes, lists, tables, code and links.

use foldhash::HashMap;
use regex_lite::Captures;

use super::{patterns, table_markdown};

patterns! {
    HEADING = r"^(={1,6})\s+(.*?)[\s=]*$";
    ATTRIBUTE = r"^:([\w-]+):\s+(.*)";
    ATTRIBUTE_USE = r"\{([\w-]+)\}";
    REVISION = r"^v?\d[\w.]*,\s*(.+)";
    TERM = r"^(\S.*?)::(?:\s+(.*))?$";
    ITEM = r"^(\*+|\.+)\s+(.*)";
    UNSEEN = r"^(?://|\[.*\]$|:[\w!-]+:|\+$|[=*_]{4,}$|--$|(?:ifn?def|endif|include|toc|image)::)";
    LINK = r"(?:link:|xref:|(https?://))([^\s\[]+)\[([^\]]*)\]";
    CROSS_REFERENCE = r"<<([^,>]+),?\s*([^>]*)>>";
    BOLD = r"(^|\s)\*([^*\s][^*]*)\*";
}

/// The attributes that say something of the document. The others steer how it is shown.
const FIELDS: [&str; 5] = ["status", "date", "revdate", "supersedes", "superseded-by"];

/// A longer value, used often, could swell a small file beyond memory.
const LONGEST_ATTRIBUTE: usize = 200;

pub fn to_markdown(text: &str) -> String {
    let text = with_header_as_attributes(&with_attributes_filled_in(text));
    let mut lines = text.lines().map(str::trim_end);
    let mut markdown = Vec::new();
    while let Some(line) = lines.next() {
        let mut block = || lines.by_ref().take_while(|inside| *inside != line).collect::<Vec<_>>();
        let field = ATTRIBUTE.captures(line).filter(|found| FIELDS.contains(&&found[1]));
        markdown.push(if line.starts_with("----") || line.starts_with("....") || line == "```" {
            format!("```\n{}\n```", block().join("\n"))
        } else if line.starts_with("////") {
            block();
            continue;
        } else if line.starts_with("|===") {
            table_markdown(&table(&block()))
        } else if let Some(heading) = HEADING.captures(line) {
            format!("\n{} {}\n", "#".repeat(heading[1].len()), inline(&heading[2]))
        } else if let Some(field) = field {
            format!("{}: {}", &field[1], inline(&field[2]))
        } else if UNSEEN.is_match(line) {
            continue;
        } else if let Some(item) = ITEM.captures(line) {
            format!("{}- {}", "  ".repeat(item[1].len() - 1), inline(&item[2]))
        } else if let Some(term) = TERM.captures(line) {
            let value = term.get(2).map_or("", |value| value.as_str());
            format!("\n**{}:** {}", term[1].trim_matches('*'), inline(value))
        } else {
            inline(line)
        });
    }
    markdown.join("\n")
}

fn with_attributes_filled_in(text: &str) -> String {
    let definitions = text.lines().filter_map(|line| ATTRIBUTE.captures(line.trim_end()));
    let values: HashMap<_, _> = definitions
        .filter(|found| found[2].len() <= LONGEST_ATTRIBUTE)
        .map(|found| (found[1].to_owned(), found[2].to_owned()))
        .collect();
    let fill =
        |found: &Captures| values.get(&found[1]).cloned().unwrap_or_else(|| found[0].to_owned());
    ATTRIBUTE_USE.replace_all(text, fill).into_owned()
}

/// Right below the title may stand a line of authors, and then one of the version and date.
fn with_header_as_attributes(text: &str) -> String {
    let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
    let title = lines.iter().position(|line| line.starts_with("= ")).unwrap_or(lines.len());
    if let [_, authors, revision, ..] = &mut lines[title..]
        && authors.starts_with(char::is_alphabetic)
        && !authors.contains(':')
    {
        authors.insert_str(0, ":author: ");
        if let Some(found) = REVISION.captures(revision) {
            *revision = format!(":revdate: {}", &found[1]);
        }
    }
    lines.join("\n")
}

/// The first line tells how many columns there are, or else the first paragraph.
fn table(lines: &[&str]) -> Vec<Vec<String>> {
    let bars = |line: &&str| line.matches('|').count();
    let opening =
        lines.iter().skip_while(|line| line.is_empty()).take_while(|line| !line.is_empty());
    let in_first_line = opening.clone().next().map(bars).filter(|&columns| columns > 1);
    let columns = in_first_line.unwrap_or_else(|| opening.map(bars).sum());
    let joined = lines.join(" ");
    let cells: Vec<_> = joined.split('|').skip(1).map(|cell| inline(cell.trim())).collect();
    cells.chunks(columns.max(1)).map(<[_]>::to_vec).collect()
}

fn inline(text: &str) -> String {
    let text = LINK.replace_all(text, "[$3]($1$2)");
    let text = CROSS_REFERENCE.replace_all(&text, |found: &Captures| {
        let label = if found[2].is_empty() { &found[1] } else { &found[2] };
        format!("[{label}]({})", &found[1])
    });
    BOLD.replace_all(&text, "$1**$2**").trim_end_matches(" +").to_owned()
}
