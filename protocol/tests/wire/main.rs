//! Programs with the same `WIRE` number must understand each other, so each number's bytes are
//! recorded once, in `recorded/`, and never rewritten.
//!
//! After a change to a message, raise `WIRE` in `src/hello.rs` and run
//! `cargo test -p thinking-partner-protocol --test wire`. It writes the new number's file and
//! fails once, so that a file that was never committed cannot pass. Renaming needs neither.

mod sampler;

use std::{collections::BTreeMap, fs, path::Path};

use protocol::{
    frame,
    hello::{Hello, WIRE},
    wire::{Request, Response},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use sampler::{Members, samples};

const REMEDY: &str = "Raise WIRE in protocol/src/hello.rs, and run this test again";

#[derive(Serialize, Deserialize)]
struct Recording {
    hello: String,
    messages: Vec<Message>,
    /// Each type's fields or variants, in order.
    members: BTreeMap<String, String>,
}

/// A message with every field filled, built to show one variant.
#[derive(Debug, Serialize, Deserialize)]
struct Message {
    /// Only for the reader, since names are not on the wire.
    shows: String,
    layout: String,
    /// The whole frame's length and digest.
    frame: String,
}

#[tokio::test]
async fn every_message_keeps_the_bytes_of_its_wire_number() {
    let today = record().await;
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/wire/recorded/{WIRE}.json"));
    if !path.exists() {
        fs::write(&path, serde_json::to_string_pretty(&today).unwrap() + "\n").unwrap();
        panic!("Wire {WIRE} is now recorded. Commit {}, and run the test again.", path.display());
    }
    let recorded: Recording = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();

    assert_eq!(today.hello, recorded.hello, "The hello changed. {REMEDY}.");
    for (new, old) in today.messages.iter().zip(&recorded.messages) {
        assert_eq!(new.layout, old.layout, "{} changed. {REMEDY}.", new.shows);
    }
    assert_eq!(today.messages.len(), recorded.messages.len(), "Variants changed. {REMEDY}.");
    for (new, old) in today.messages.iter().zip(&recorded.messages) {
        assert_eq!(new.frame, old.frame, "The encoding of {} changed. {REMEDY}.", new.shows);
    }
    assert_no_member_moved(&today, &recorded);
}

/// Swapping two fields of one type, or two bare variants, changes the meaning but not the layout.
fn assert_no_member_moved(today: &Recording, recorded: &Recording) {
    for (name, old) in &recorded.members {
        let Some(new) = today.members.get(name) else { continue };
        let kept = |members: &str, others: &str| -> Vec<String> {
            let is_kept = |member: &&str| others.split(' ').any(|other| other == *member);
            members.split(' ').filter(is_kept).map(str::to_owned).collect()
        };
        assert_eq!(kept(new, old), kept(old, new), "{name} was reordered. {REMEDY}.");
    }
}

async fn record() -> Recording {
    let mut hello = Vec::new();
    let ours = Hello { version: "1.2.3".into(), pid: 7, ..Hello::ours() };
    ours.send(&mut hello).await.unwrap();

    let mut members = Members::new();
    let mut messages = messages_of::<Request>("a request", &mut members).await;
    messages.extend(messages_of::<Response>("a response", &mut members).await);
    let members = members.into_iter().map(|(name, members)| (name, members.join(" "))).collect();
    Recording { hello: String::from_utf8(hello).unwrap(), messages, members }
}

async fn messages_of<T>(whole: &str, members: &mut Members) -> Vec<Message>
where
    T: Serialize + DeserializeOwned,
{
    let mut messages = Vec::new();
    for sample in samples::<T>(members) {
        let shows = sample.variant.unwrap_or_else(|| whole.to_owned());
        let bytes = frame::encode(&sample.value).unwrap();
        let received: T = frame::receive(&mut &bytes[..]).await.unwrap();
        assert!(frame::encode(&received).unwrap() == bytes, "{shows} does not survive the trip");
        let digest = Sha256::digest(&bytes);
        let digest: String = digest[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        let frame = format!("{} bytes, {digest}", bytes.len());
        messages.push(Message { shows, layout: sample.layout, frame });
    }
    messages
}
