//! The servers that are compared, each loaded with the same notes in a home of its own.

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use protocol::{EntryId, Time};
use serde_json::{Value, json};

use crate::{
    corpus::{self, Note},
    pipe::Pipe,
    support::{SHIM, Sandbox},
    table::time,
};

const OURS: &str = "thinking-partner";

pub struct Server {
    pub name: &'static str,
    pub sandbox: Sandbox,
    pub directory: PathBuf,
    argv: Vec<OsString>,
}

impl Server {
    /// With the time that importing the notes took.
    pub fn ours(notes: &[Note]) -> (Self, Duration) {
        let ours = Self::new(OURS, vec![SHIM.into()]);
        for number in 0..corpus::FILES {
            let file = ours.directory.join(corpus::file(number));
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, format!("// {number}\n")).unwrap();
        }
        ours.sandbox.git(&ours.directory, &["add", "."]);
        ours.sandbox.git(&ours.directory, &["commit", "-qm", "Add the files"]);
        let file = ours.export_of(ours.directory.to_str().unwrap(), notes);
        let imported = time(|| ours.sandbox.broker(&["import", &file]).ok());
        // Memory is measured for a broker that opened this store, and not one that imported it.
        ours.stop();
        (ours, imported)
    }

    /// Creates a project, and returns the path of a file that would put `notes` into it. Every
    /// fourth is a finding.
    pub fn export_of(&self, project: &str, notes: &[Note]) -> String {
        let add = ["add", "question", "Is it there?", "--project", project, "--json"];
        let added = self.sandbox.broker(&add).json();
        let project = self.project_of(added["entry"]["id"].as_str().unwrap());
        let line = |(age, note): (usize, &Note)| {
            let (id, time) =
                (EntryId::random(), Time::now().minus(Duration::from_secs(60) * age as u32));
            let mut entry = json!({
                "v": 1, "id": id, "kind": "finding", "time": time, "project": project,
                "topic": note.topic, "text": note.text, "detail": note.reasoning,
                "cues": note.cues, "files": [note.file],
            });
            if age % 4 != 0 {
                (entry["kind"], entry["alternatives"]) =
                    (json!("decision"), json!([note.alternative]));
            }
            format!("{entry}\n")
        };
        let file = self.sandbox.home.join("notes.jsonl");
        fs::write(&file, notes.iter().enumerate().rev().map(line).collect::<String>()).unwrap();
        file.to_str().unwrap().to_owned()
    }

    /// Only an export shows a project's id.
    fn project_of(&self, short_id: &str) -> Value {
        let export = self.sandbox.broker(&["export"]).ok();
        let line = export.lines().rfind(|line| line.contains(short_id)).unwrap();
        serde_json::from_str::<Value>(line).unwrap()["project"].take()
    }

    pub fn stop(&self) {
        self.sandbox.broker(&["stop"]).ok();
    }

    pub fn peers(folder: &Path, notes: &[Note]) -> [Self; 2] {
        let folder = std::path::absolute(folder).unwrap();
        let flags =
            ["--transport", "stdio", "--enable-graph-read", "--enable-graph-write"].map(Into::into);
        let fastest = Self::new(
            "mcp-memory",
            [folder.join("bin/mcp-memory").into()].into_iter().chain(flags).collect(),
        );
        let mut pipe = fastest.connect();
        for notes in notes.chunks(500) {
            pipe.call(
                "create_entities",
                json!({"entities": notes.iter().map(entity).collect::<Value>()}),
            );
        }

        // This one rewrites its whole file at each call, so the file is written for it.
        let script = folder.join("node_modules/@modelcontextprotocol/server-memory/dist/index.js");
        let official = Self::new("server-memory", vec!["node".into(), script.into()]);
        let line = |note| {
            let mut line = entity(note);
            line["type"] = json!("entity");
            format!("{line}\n")
        };
        fs::write(official.file(), notes.iter().map(line).collect::<String>()).unwrap();
        [fastest, official]
    }

    fn new(name: &'static str, argv: Vec<OsString>) -> Self {
        let sandbox = Sandbox::new();
        Self { name, directory: sandbox.repository("project"), sandbox, argv }
    }

    fn file(&self) -> PathBuf {
        self.sandbox.home.join("memory.jsonl")
    }

    pub fn connect(&self) -> Pipe {
        let mut command = self.sandbox.command(&self.argv[0]);
        command.args(&self.argv[1..]).current_dir(&self.directory);
        command.env("MEMORY_FILE_PATH", self.file()).env("MCP_MEMORY_DURABILITY", "sync");
        Pipe::open(command)
    }

    pub fn write(&self, pipe: &mut Pipe, note: &Note) -> Duration {
        match self.name {
            OURS => pipe.call(
                "log_design_decision",
                json!({
                    "decision": note.text,
                    "reasoning": note.reasoning,
                    "alternatives": [note.alternative],
                    "topic": note.topic,
                    "cues": note.cues,
                    "files": [note.file],
                }),
            ),
            _ => pipe.call("create_entities", json!({"entities": [entity(note)]})),
        }
    }

    pub fn search(&self, pipe: &mut Pipe, query: &str) -> Duration {
        pipe.call(
            if self.name == OURS { "search_context" } else { "search_nodes" },
            json!({"query": query}),
        )
    }
}

fn entity(note: &Note) -> Value {
    let Note { text, reasoning, alternative, cues, file, .. } = note;
    let observation = format!("{text}. {reasoning}. Not {alternative}. {} {file}", cues.join(" "));
    json!({"name": note.name, "entityType": "decision", "observations": [observation]})
}
