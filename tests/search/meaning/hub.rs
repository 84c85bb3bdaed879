//! A stand-in for Hugging Face on the loopback interface. Like the real one, it answers a request
//! for a file with its checksum and a redirect.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    path::Path,
    thread,
};

use sha2::{Digest, Sha256};

/// What happens to the weights on their way.
#[derive(Clone, Copy)]
pub enum Mishap {
    None,
    Missing,
    Limited,
    CutOff,
    Flipped,
}

/// Serves the files in `directory` as `model`, and returns the value for `HF_ENDPOINT`.
pub fn serve(directory: &Path, model: &'static str, mishap: Mishap) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}/", listener.local_addr().unwrap());
    let directory = directory.to_owned();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let (head, body) = answer(&requested_path(&stream), &directory, model, mishap);
            let head = format!("HTTP/1.1 {head}\r\nConnection: close\r\n\r\n");
            let _ = stream.write_all(&[head.as_bytes(), &body].concat());
        }
    });
    endpoint
}

fn requested_path(stream: &TcpStream) -> String {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    head[0].split(' ').nth(1).unwrap().to_owned()
}

fn answer(path: &str, directory: &Path, model: &str, mishap: Mishap) -> (String, Vec<u8>) {
    let (folder, file) = path.rsplit_once('/').unwrap();
    let mut body = fs::read(directory.join(file)).unwrap();
    // The main branch of a model that we know has moved on.
    let revision = if model.starts_with("intfloat/") { "ffb93f3b" } else { "main" };
    if folder.starts_with(&format!("/{model}/resolve/{revision}")) {
        let digest: String =
            Sha256::digest(&body).iter().map(|byte| format!("{byte:02x}")).collect();
        let head = format!("302 Found\r\nLocation: /stored/{file}\r\nX-Linked-ETag: \"{digest}\"");
        return (format!("{head}\r\nContent-Length: 0"), Vec::new());
    }
    let length = body.len();
    match (folder, if file == "model.safetensors" { mishap } else { Mishap::None }) {
        ("/stored", Mishap::None) => {}
        ("/stored", Mishap::CutOff) => body.truncate(length / 2),
        ("/stored", Mishap::Flipped) => body[length / 2] ^= 1,
        ("/stored", Mishap::Limited) => {
            return ("429 Too Many Requests\r\nContent-Length: 0".into(), Vec::new());
        }
        _ => return ("404 Not Found\r\nContent-Length: 0".into(), Vec::new()),
    }
    (format!("200 OK\r\nContent-Length: {length}"), body)
}
