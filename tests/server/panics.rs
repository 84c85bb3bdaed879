//! A broker that panics on a write may have stored it, so the repeat must carry the same id.
//! No input makes the real broker panic, and a stand-in on its socket plays the part.

use std::{
    io::{BufRead, BufReader, Read, Write},
    os::unix::net::UnixListener,
    thread,
};

use protocol::{
    frame,
    hello::Hello,
    wire::{Failure, Response},
};
use serde_json::json;

use crate::support::{Sandbox, assert_contains};

#[test]
fn a_write_that_met_a_panic_is_repeated_under_the_same_id() {
    let sandbox = Sandbox::new();
    sandbox.configure("");
    let listener = UnixListener::bind(sandbox.data.join("broker.sock")).unwrap();
    let stand_in = thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        stream.read_line(&mut String::new()).unwrap();
        writeln!(stream.get_mut(), "{}", json!(Hello::ours())).unwrap();
        [(); 2].map(|()| {
            let mut length = [0; 4];
            stream.read_exact(&mut length).unwrap();
            let mut request = vec![0; u32::from_le_bytes(length) as usize];
            stream.read_exact(&mut request).unwrap();
            let response: Response = Err(Failure::Panicked);
            stream.get_mut().write_all(&frame::encode(&response).unwrap()).unwrap();
            request
        })
    });

    let mut client = sandbox.desktop();
    for _ in 0..2 {
        let error = client.refusal("log_question", json!({"question": "Why?"}));
        assert_contains(&error, "The outcome of this write is unknown");
    }
    let [first, second] = stand_in.join().unwrap();
    assert_eq!(first, second);
}
