//! The live page's side of the server: who is offered it, what it reads, and what it does.

use std::{fs, path::Path};

use protocol::EntryId;
use serde_json::{Value, json};

use crate::support::{Client, LATEST, MODERN, Sandbox, assert_contains, each, text};

const PAGE_TOOLS: [&str; 3] = ["show_memory", "page_read", "page_act"];

/// A client that shows MCP Apps, and the calls that its page makes.
struct Host(Client);

fn declaring(mime_type: &str) -> Value {
    json!({"extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": [mime_type]}}})
}

impl Host {
    fn new(sandbox: &Sandbox, directory: &Path) -> Self {
        let (mut shim, offer) = (sandbox.shim_command(), declaring("text/html;profile=mcp-app"));
        Self(Client::start_as(shim.current_dir(directory), "claude-ai", LATEST, offer))
    }

    #[track_caller]
    fn try_call(&mut self, tool: &str, arguments: Value) -> Result<Value, String> {
        let result = self.0.result("tools/call", json!({"name": tool, "arguments": arguments}));
        let said = text(&result["content"][0]["text"]);
        assert!(said.len() < 120_000, "{} bytes", said.len());
        if result["isError"] == true {
            return Err(said.to_owned());
        }
        Ok(serde_json::from_str(said).unwrap())
    }

    #[track_caller]
    fn read(&mut self, query: &str, mut arguments: Value) -> Value {
        arguments["query"] = json!(query);
        self.try_call("page_read", arguments).unwrap()
    }

    #[track_caller]
    fn entry(&mut self, id: &str) -> Value {
        self.read("entry", json!({"id": id}))["entries"][0].take()
    }

    /// The texts of a whole list, fetched page by page.
    #[track_caller]
    fn texts(&mut self, mut arguments: Value) -> Vec<String> {
        let mut texts = Vec::new();
        loop {
            let page = self.read("list", arguments.clone());
            let ids = page["ids"].as_array().unwrap();
            assert_eq!(each(&page["entries"], "id")[..ids.len()], ids[..]);
            let listed = each(&page["entries"], "text").into_iter().take(ids.len());
            texts.extend(listed.map(str::to_owned));
            if page["next"].is_null() {
                assert_eq!(page["total"], texts.len());
                return texts;
            }
            arguments["cursor"] = page["next"].clone();
        }
    }

    /// Returns the id in the result.
    #[track_caller]
    fn act(&mut self, action: &str, id: &str, mut arguments: Value) -> String {
        arguments["key"] = arguments.get("key").cloned().unwrap_or(json!(EntryId::random()));
        (arguments["action"], arguments["ids"]) = (json!(action), json!([id]));
        text(&self.try_call("page_act", arguments).unwrap()["id"]).to_owned()
    }

    fn key_of(&mut self, name: &str) -> Value {
        let outline = self.read("outline", json!({}));
        let mut projects = outline["projects"].as_array().unwrap().iter();
        projects.find(|project| project["name"] == name).unwrap()["id"].clone()
    }
}

#[test]
fn only_a_client_that_shows_apps_is_offered_the_page() {
    let sandbox = Sandbox::new();
    let ours = declaring("text/html;profile=mcp-app");
    for revision in [LATEST, MODERN] {
        for (offer, groups, is_offered) in [
            (ours.clone(), "memory", true),
            (ours.clone(), "thoughts", false),
            (declaring("text/uri-list"), "memory", false),
            (json!({}), "memory", false),
        ] {
            let mut shim = sandbox.shim_command();
            let mut client =
                Client::start_as(shim.args(["--tools", groups]), "any", revision, offer);
            let tools = client.result("tools/list", json!({}))["tools"].take();
            for name in PAGE_TOOLS {
                assert_eq!(each(&tools, "name").contains(&name), is_offered, "{name}");
                let reply = client.request("tools/call", json!({"name": name}));
                assert_eq!(reply["result"].is_object(), is_offered, "{reply}");
            }
        }
    }
}

#[test]
fn the_model_sees_one_more_tool_whose_page_holds_no_entries() {
    let sandbox = Sandbox::new();
    let Host(mut client) = Host::new(&sandbox, &sandbox.home);
    client.decide("Keep this out of caches");
    let tools = client.result("tools/list", json!({}))["tools"].take();
    let (hidden, seen): (Vec<&Value>, Vec<&Value>) = (tools.as_array().unwrap().iter())
        .partition(|tool| tool["_meta"]["ui"]["visibility"] == json!(["app"]));
    assert_eq!(each(&json!(hidden), "name"), ["page_read", "page_act"]);
    let size = |tool: &&Value| {
        let keys = ["name", "description", "inputSchema"];
        Value::from_iter(keys.map(|key| (key, tool[key].clone()))).to_string().len() + 1
    };
    let bytes: usize = seen.iter().map(size).sum();
    println!("the tools take {bytes} bytes with show_memory");
    assert!(bytes < 11_500, "{bytes}");

    let meta = &seen.last().unwrap()["_meta"];
    assert_eq!(meta["ui"]["resourceUri"], meta["ui/resourceUri"]);
    for uri in [text(&meta["ui/resourceUri"]), "ui://thinking-partner/earlier.html"] {
        let page = client.result("resources/read", json!({"uri": uri}))["contents"][0].take();
        assert_eq!(page["mimeType"], "text/html;profile=mcp-app");
        assert_contains(text(&page["text"]), r#"type="application/json">null</script>"#);
    }
}

#[test]
fn show_memory_says_what_needs_a_person_within_its_budget() {
    let sandbox = Sandbox::new();
    let mut code = sandbox.code(&sandbox.repository("shop"));
    let decision = code.decide("Take cards only");
    let finding = code.find("Buyers ask for invoices", json!({"challenges": [decision]}));
    let question = json!({"kind": "question", "text": "\"Why\" ".repeat(60)});
    sandbox.backdate(Some("shop"), &vec![question; 90]);

    let mut host = Host::new(&sandbox, &sandbox.home);
    let shown = host.0.call("show_memory", json!({}));
    assert_eq!(shown["opensAt"], json!({"view": "review", "project": "*", "entry": ""}));
    assert_eq!(each(&shown["needsReview"], "why"), ["challenged"]);
    assert_eq!(each(&shown["needsReview"][0]["challengedBy"], "id"), [&finding]);
    assert!(shown["totals"]["openQuestions"] == 90 && shown["openQuestions"][0].is_object());

    let at = host.0.call("show_memory", json!({"id": decision, "view": "decisions"}));
    let (project, entry) = (host.key_of("shop"), host.entry(&decision)["id"].take());
    assert_eq!(at["opensAt"], json!({"view": "decisions", "project": project, "entry": entry}));
    assert_contains(&host.0.refusal("show_memory", json!({"id": "zzzzzzzzzz"})), "zzzzzzzzzz");
}

#[test]
fn a_key_lists_its_own_entries_and_reading_uses_up_no_news() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let mut host = Host::new(&sandbox, &shop);
    let first_version = host.read("version", json!({}));
    let empty = host.read("outline", json!({}));
    assert_eq!(empty["projects"], json!([{"id": empty["project"], "name": "shop"}]));
    host.0.context();
    sandbox.code(&shop).decide_with("Take cards only", json!({"topic": "Payments"}));
    sandbox.code(&sandbox.repository("blog")).decide("Write in Markdown");
    sandbox.desktop().decide("Answer briefly");

    let outline = host.read("outline", json!({}));
    assert_ne!(host.read("version", json!({})), first_version);
    assert_eq!(each(&outline["projects"], "name"), ["Unfiled", "blog", "shop"]);
    assert_eq!((&outline["topics"], &outline["clients"]), (&json!(["Payments"]), &json!(["code"])));
    assert_eq!(outline["inForce"]["decision"], 1);
    let blog = host.key_of("blog");
    assert_eq!(host.texts(json!({})), ["Take cards only"]);
    assert_eq!(host.texts(json!({"project": blog})), ["Write in Markdown"]);
    assert_eq!(host.texts(json!({"project": ""})), ["Answer briefly"]);
    assert_eq!(host.texts(json!({"project": "", "q": "simpler"})), ["Answer briefly"]);
    assert_eq!(host.texts(json!({"q": "simpler"})), ["Take cards only"]);
    assert_eq!(host.texts(json!({"project": "*", "limit": 1})).len(), 3);
    assert_eq!(host.texts(json!({"project": "*", "client": "desktop"})), ["Answer briefly"]);
    assert_eq!(host.0.call("get_context", json!({}))["news"]["count"], 2);

    for (arguments, cause) in [
        (json!({"query": "list", "project": "0000000000"}), "No project has the key"),
        (json!({"query": "list", "cursor": "?"}), "`cursor`"),
        (json!({"query": "list", "kinds": ["wish"]}), "wish"),
        (json!({"query": "entry"}), "`id`"),
    ] {
        assert_contains(&host.try_call("page_read", arguments).unwrap_err(), cause);
    }
}

#[test]
fn undated_records_follow_the_dated_in_their_sources_order() {
    let sandbox = Sandbox::new();
    let undated = |path: &str, text: &str| {
        let (id, time) = (EntryId::random(), "1970-01-01T00:00:00Z");
        let source = json!({"path": path});
        json!({"v": 1, "id": id, "kind": "decision", "time": time, "text": text, "source": source})
    };
    let records = [("10.md", "Tenth"), ("2.md", "Top"), ("2.md", "Middle"), ("2.md", "Bottom")];
    let lines = records.map(|(path, text)| format!("{}\n", undated(path, text)));
    fs::write(sandbox.home.join("records.jsonl"), lines.concat()).unwrap();
    sandbox.broker(&["import", "records.jsonl"]).ok();
    let mut host = Host::new(&sandbox, &sandbox.home);
    host.0.decide("Dated");

    let expected = ["Dated", "Top", "Middle", "Bottom", "Tenth"];
    assert_eq!(host.texts(json!({"limit": 2})), expected);
    let outline = host.read("outline", json!({}));
    assert!(outline["oldest"] == outline["newest"] && outline["oldest"] != 0);
    sandbox.broker(&["view", "--out", "page.html"]).ok();
    let html = fs::read_to_string(sandbox.home.join("page.html")).unwrap();
    assert!(expected.map(|text| html.find(&format!(r#""text":"{text}""#)).unwrap()).is_sorted());
}

#[test]
fn lineages_and_trees_come_with_their_leads() {
    let sandbox = Sandbox::new();
    let mut host = Host::new(&sandbox, &sandbox.home);
    let mut line = vec![host.0.decide("Step 0")];
    for step in 1..8 {
        let supersedes = json!({"supersedes": line.last()});
        line.push(host.0.decide_with(&format!("Step {step}"), supersedes));
    }
    let first = host.read("entry", json!({"id": line[0], "around": 2}));
    assert_eq!(each(&first["entries"], "text"), ["Step 0", "Step 7", "Step 1", "Step 6", "Step 5"]);
    assert_eq!(first["entries"][0]["lead"], first["entries"][1]["id"]);
    assert_eq!(host.texts(json!({"q": first["id"]})), ["Step 0"]);
    assert_eq!(host.read("patterns", json!({}))["entries"].as_array().unwrap().len(), 8);

    let thought = |text: &str, parent: Option<&Value>| {
        let links = Vec::from_iter(parent.map(|to| json!({"rel": "follows", "to": to})));
        json!({"kind": "thought", "text": text, "links": links, "thought": {"origin": "caller"}})
    };
    let mut tree: Vec<Value> = Vec::new();
    for text in ["Root", "Branch", "Leaf"] {
        let id = sandbox.backdate(None, &[thought(text, tree.last())]).remove(0);
        tree.push(host.entry(&id)["id"].take());
    }
    assert_eq!(host.entry(text(&tree[2]))["lead"], tree[0]);
    host.act("resolve", text(&tree[2]), json!({"text": "Pelicans settle it"}));
    let found = host.read("list", json!({"kinds": ["thought", "reflection"], "q": "pelicans"}));
    assert_eq!(found["ids"], json!([tree[2]]));
    assert_eq!(found["excerpts"][text(&tree[2])], "Pelicans settle it");
}

#[test]
fn large_entries_and_many_links_stay_within_an_answer() {
    let sandbox = Sandbox::new();
    let long = "\"word\" ".repeat(5000);
    let options = vec![&long[..700]; 30];
    let large = json!({"kind": "decision", "text": long, "alternatives": options});
    let ids = sandbox.backdate(None, &vec![large; 50]);
    let mut host = Host::new(&sandbox, &sandbox.home);
    assert_eq!(host.texts(json!({"limit": 200})).len(), 50);
    assert_eq!(host.read("list", json!({}))["entries"][0]["clipped"], true);

    for round in 0..4 {
        host.act("amend", &ids[0], json!({"text": format!("{long}{round}")}));
    }
    let whole = host.entry(&ids[0]);
    assert!(whole["text"] == format!("{long}3") && whole.get("clipped").is_none());

    let merger = host.0.decide_with("One for all", json!({"supersedes": ids}));
    host.act("retire", &merger, json!({"text": "No longer"}));
    let merger = host.entry(&merger);
    assert_eq!((&merger["links"][0][0], &merger["outside"]), (&json!("retiredBy"), &json!(11)));
}

#[test]
fn each_action_is_stored_once_and_can_be_undone() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let mut host = Host::new(&sandbox, &shop);
    let unfiled = sandbox.desktop().decide_with("Answer briefly", json!({"topic": "Style"}));
    sandbox.desktop().decide_with("Use plain words", json!({"topic": "Style"}));
    host.0.call("set_focus", json!({"topic": "Payments"}));

    let retire = json!({"key": "lost", "text": "Too terse", "tell": "The user retired it."});
    let retirement = host.act("retire", &unfiled, retire.clone());
    assert_eq!(host.act("retire", &unfiled, retire), retirement);
    let stored = host.entry(&retirement);
    assert_eq!([&stored["client"], &stored["project"], &stored["topic"]], ["page", "", "Style"]);
    assert!(!each(&json!(sandbox.export()), "kind").contains(&"filing"));
    for times_told in [1, 0] {
        let notes = host.0.call("get_context", json!({}))["notes"].to_string();
        assert_eq!(notes.matches("The user retired it.").count(), times_told);
    }

    host.act("forget", &retirement, json!({}));
    assert_eq!(host.entry(&unfiled)["status"], "standing");
    assert_eq!(host.texts(json!({"project": "", "set": "forgotten"})), ["Too terse"]);
    assert_eq!(host.entry(&retirement)["forgotten"], true);

    let key = host.key_of("shop");
    let moving = json!({"key": "moving", "move_to": key});
    host.act("amend", &unfiled, moving.clone());
    assert_eq!(host.entry(&unfiled)["project"], key);
    host.act("amend", &unfiled, json!({"move_to": ""}));
    host.act("amend", &unfiled, moving);
    assert_eq!(host.entry(&unfiled)["project"], "");

    host.act("amend", &unfiled, json!({"text": "Be brief", "reasoning": "", "pin": "everywhere"}));
    let amended = host.entry(&unfiled);
    assert_eq!([&amended["detail"], &amended["earlier"][0]["text"]], ["", "Answer briefly"]);
    assert_eq!(host.texts(json!({"project": "*", "set": "pinned"})), ["Be brief"]);
    host.act("amend", &retirement, json!({"restore": true}));
    assert_eq!(host.entry(&unfiled)["status"], "retired");
    let purge = json!({"key": "no", "action": "purge", "ids": [unfiled]});
    assert!(host.try_call("page_act", purge).is_err());
}

#[test]
fn what_the_checkout_left_behind_is_reviewed_from_outside_it() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    let git = |command: &str| sandbox.git(&shop, &Vec::from_iter(command.split(' ')));
    let commit = |file: &str| {
        fs::write(shop.join(file), EntryId::random().to_string()).unwrap();
        git("add -A");
        git("commit -qm work");
    };
    commit("cart.rs");
    let filed = sandbox.code(&shop).decide_with("Keep carts small", json!({"files": ["cart.rs"]}));
    let old = sandbox.code(&shop).decide("Send mail at once");
    git("checkout -qb topic");
    commit("queue.rs");
    let new = sandbox.code(&shop).decide_with("Queue the mail", json!({"supersedes": old}));
    git("checkout -q main");
    git("branch -qD topic");
    git("rm -q cart.rs");
    commit("other.rs");
    // It waits for a look at the checkout, so that a slow machine cannot make an answer stale.
    let look = || sandbox.broker_in(&shop, &["check"]).ok();

    look();
    sandbox.broker(&["view", "--out", "page.html"]).ok();
    let html = fs::read_to_string(sandbox.home.join("page.html")).unwrap();
    assert_contains(&html, r#""review":"files_gone","filesGone":["cart.rs"]"#);
    assert_contains(&html, r#""review":"abandoned","branchState":"abandoned""#);

    let mut host = Host::new(&sandbox, &sandbox.home);
    let review = json!({"project": host.key_of("shop"), "set": "review", "limit": 1});
    assert_eq!(host.texts(review.clone()), ["Queue the mail", "Keep carts small"]);
    let retirement = host.act("retire", &new, json!({"text": "Never merged"}));
    assert_eq!(host.entry(&old)["status"], "standing");
    host.act("forget", &retirement, json!({}));
    assert_eq!(host.entry(&old)["status"], "superseded");
    sandbox.broker(&["restore", &retirement]).ok();
    assert_eq!(host.entry(&old)["status"], "standing");
    sandbox.broker(&["forget", "--yes", &retirement]).ok();
    assert_eq!(host.entry(&old)["status"], "superseded");
    for decision in [filed, new] {
        look();
        host.act("resolve", &decision, json!({"text": "It holds"}));
    }
    assert_eq!(host.texts(review), [""; 0]);
}

#[test]
fn undoing_a_move_does_not_share_what_waited_for_a_confirmation() {
    let team = crate::team::crew::Team::new();
    let author = team.joined("Author");
    let id = author.machine.desktop().decide_with("Tiles are cached", json!({"topic": "maps"}));
    author.code().call("set_focus", json!({"topic": "maps"}));
    let mut host = Host::new(&author.machine, &author.checkout);
    let before = host.entry(&id)["project"].take();

    host.act("amend", &id, json!({"key": "away", "move_to": ""}));
    assert_eq!(host.entry(&id)["project"], "");
    for _ in 0..2 {
        host.act("amend", &id, json!({"key": "back", "undoes": "away"}));
    }
    assert_eq!(host.entry(&id)["project"], before);
    author.sync();
    assert!(!team.objects().contains("Tiles"));
}
