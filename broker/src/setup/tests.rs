//! Editing holds its promises for any configuration, however it is laid out.

use std::fs;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{
    NAME,
    config::Config,
    document::Syntax,
    hooks,
    registration::{Layout, Servers},
    server::Server,
    shell::Platform,
};

const SEEDS: u64 = 60;
const TEXTS: [&str; 6] =
    ["", "a b", "it's \"é\"", "C:\\dir\\", "// no comment /*", "語 🧾 $HOME #"];

const JSON: Layout = Layout {
    syntax: Syntax::Json,
    servers: Some(Servers { key: "mcpServers", typed: true }),
    hooks: Some(hooks::CLAUDE_CODE),
};
const TOML: Layout = Layout {
    syntax: Syntax::Toml,
    servers: Some(Servers { key: "mcp_servers", typed: false }),
    hooks: None,
};

#[test]
fn json_keeps_everything_that_is_not_ours() {
    (0..SEEDS).for_each(|seed| check(JSON, &Author::new(seed).json(), seed));
}

#[test]
fn so_do_the_hooks_for_windows() {
    (0..SEEDS).for_each(|seed| check(json_on(Platform::Windows), &Author::new(seed).json(), seed));
}

#[test]
fn hooks_for_git_bash_are_upgraded_in_place_and_can_be_removed() {
    let windows = json_on(Platform::Windows);
    for folder in ["ann", "Zoë O'Neil $x"] {
        let server = Server { command: format!(r"C:\{folder}\{NAME}.exe"), ..Server::default() };
        let earlier = json_on(Platform::Unix).connect("{}", &server).unwrap();
        let value = |text: &str| serde_json::from_str::<Value>(text).unwrap();
        let upgraded = windows.connect(&earlier, &server).unwrap();
        assert_ne!(value(&upgraded), value(&earlier));
        assert_eq!(value(&upgraded), value(&windows.connect("{}", &server).unwrap()));
        for text in [earlier, upgraded] {
            assert_eq!(value(&windows.disconnect(&text, "{}").unwrap()), json!({}));
        }
    }
}

fn json_on(platform: Platform) -> Layout {
    Layout { hooks: Some(hooks::Hooks { platform, ..hooks::CLAUDE_CODE }), ..JSON }
}

#[test]
fn toml_keeps_everything_that_is_not_ours() {
    (0..SEEDS).for_each(|seed| check(TOML, &Author::new(seed).toml(), seed));
}

#[test]
fn a_file_cut_anywhere_is_refused_or_edited_soundly() {
    for seed in 0..3 {
        for (layout, text) in [(JSON, Author::new(seed).json()), (TOML, Author::new(seed).toml())] {
            for (end, _) in text.char_indices() {
                if let Ok(edited) = layout.connect(&text[..end], &server(seed)) {
                    let document = layout.syntax.parse(&edited).expect(&edited);
                    assert_eq!(layout.server(&*document), Some(server(seed)), "{edited}");
                }
            }
        }
    }
}

#[test]
fn half_an_emoji_survives() {
    check(JSON, r#"{"cut": "\ud83e", "whole": "\ud83e\uddfe", "path": "C:\\ud83e"}"#, 0);
}

fn check(layout: Layout, original: &str, seed: u64) {
    let value = |text: &str| layout.syntax.parse(text).expect(text).get(&[]);
    let comments = |text: &str| text.matches("remark").count();
    let directory = tempfile::tempdir().unwrap();
    let config = Config { path: directory.path().join("config"), layout };
    let read = || fs::read_to_string(&config.path).unwrap();
    fs::write(&config.path, original).unwrap();

    config.connect(&server(seed + 1)).unwrap().apply().unwrap();
    config.connect(&server(seed)).unwrap().apply().unwrap();
    let connected = read();
    let story = format!("seed {seed}:\n{original}\nbecame\n{connected}");
    assert_eq!(config.server(), Some(server(seed)), "{story}");
    assert!(!config.connect(&server(seed)).unwrap().is_needed(), "{story}");
    assert_eq!(comments(&connected), comments(original), "{story}");
    let hooks = layout.our_hooks(&*config.read().unwrap());
    assert_eq!(hooks.len(), layout.hooks.map_or(0, |hooks| hooks.events.len()), "{story}");
    if original.contains("\r\n") {
        assert!(!connected.replace("\r\n", "").contains('\n'), "{story}");
    }

    // As when the user has changed something else since, and the backup cannot simply go back.
    let remainder = layout.disconnect(&connected, original).unwrap();
    assert_eq!(value(&remainder), value(original), "{story}\nand then\n{remainder}");
    assert_eq!(comments(&remainder), comments(original), "{story}\nand then\n{remainder}");

    config.disconnect().unwrap().apply().unwrap();
    assert_eq!(read(), original, "{story}");
}

fn server(seed: u64) -> Server {
    let text = TEXTS[seed as usize % TEXTS.len()];
    Server {
        command: format!("/opt/{text}/{NAME}"),
        args: Vec::new(),
        env: [(protocol::HOME_VARIABLE.to_owned(), format!("/data/{text}"))].into(),
    }
}

/// Writes configurations in a style of its own. Every comment says "remark".
struct Author {
    rng: Rng,
    newline: &'static str,
}

impl Author {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let newline = if rng.bool() { "\n" } else { "\r\n" };
        Self { rng, newline }
    }

    fn pick<T>(&mut self, choices: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> T {
        self.rng.choice(choices).unwrap()
    }

    fn some_of(&mut self, mut members: Vec<(&str, Value)>) -> Value {
        self.rng.shuffle(&mut members);
        members.into_iter().filter(|_| self.rng.bool()).collect()
    }

    fn json(&mut self) -> String {
        let other = json!({"command": self.pick(TEXTS), "args": [], "env": {}});
        let servers = self.some_of(vec![("a", other.clone()), ("b", other), (NAME, json!({}))]);
        let theirs = json!([{"hooks": [{"type": "command", "command": self.pick(TEXTS)}]}]);
        let events =
            [("SessionStart", theirs.clone()), ("Stop", theirs), ("PreToolUse", json!([]))];
        let hooks = self.some_of(events.into());
        let text = json!(self.pick(TEXTS));
        let root = vec![("mcpServers", servers), ("hooks", hooks), ("z", text), ("n", json!(1.5))];
        let root = self.some_of(root);
        let text = format!("{}{}{}", self.gap(), self.spell(&root), self.gap());
        text.replace('\n', self.newline)
    }

    fn spell(&mut self, value: &Value) -> String {
        let (open, close, parts): (_, _, Vec<_>) = match value {
            Value::Array(items) => ('[', ']', items.iter().map(|item| self.spell(item)).collect()),
            Value::Object(members) => {
                let member = |(key, value)| format!("{key:?}: {}", self.spell(value));
                ('{', '}', members.iter().map(member).collect())
            }
            plain => return plain.to_string(),
        };
        let parts: Vec<_> =
            parts.iter().map(|part| format!("{}{part}{}", self.gap(), self.gap())).collect();
        let comma = if !parts.is_empty() && self.rng.u8(..4) == 0 { "," } else { "" };
        format!("{open}{}{comma}{}{close}", parts.join(","), self.gap())
    }

    fn gap(&mut self) -> &'static str {
        let remarks = [" // remark\n", "\n  // remark\n  ", " /* remark */ "];
        self.pick([["", " ", "\n"], ["\n  ", "\n\t", "\n\n"], remarks].concat())
    }

    fn toml(&mut self) -> String {
        let servers = self.pick([
            "",
            "mcp_servers = {}\n",
            "mcp_servers = { a = { command = 'x' } } # remark\n",
            "mcp_servers.a.command = 'x'\n",
            "[mcp_servers] # remark\n",
            "[mcp_servers]\na = { command = 'x' }\n",
            "[mcp_servers.a]\ncommand = 'x' # remark\n[mcp_servers.a.env]\nK = '''\nv'''\n",
            "# remark\n[mcp_servers.thinking-partner]\ncommand = 'node' # remark\nargs = ['x']\n",
        ]);
        let top = self.pick(["", "# remark\n", "model   = \"m\"\nsince = 2026-01-01\n\n"]);
        let tables = self.pick(["", "\n[projects.\"/a b\"]\ntrust = 1\n", "[[list]]\n[[list]]\n"]);
        let end = self.pick(["", "# remark", "\n\n# remark\n"]);
        [top, servers, tables, end].concat().replace('\n', self.newline)
    }
}
