//! Git's two network transports, served on a loopback port for the length of a test.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    os::fd::OwnedFd,
    path::Path,
    process::{Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread,
};

use crate::support::{Ran, Sandbox};

/// Where Debian's openssh-server puts it. It refuses to be started by a relative path.
const SSHD: &str = "/usr/sbin/sshd";

/// Dropping it closes the port.
pub struct Server {
    pub url: String,
    /// What a client needs in its git configuration.
    pub git_configuration: String,
    port: Port,
}

impl Server {
    /// OpenSSH with throwaway keys. Each connection gets an `sshd` of its own, as under inetd, so
    /// no other test can take the port between choosing it and listening on it.
    pub fn ssh(repository: &Path) -> Self {
        let host = Sandbox::new();
        let home = host.home.display().to_string();
        for key in ["host_key", "user_key"] {
            let arguments = ["-q", "-t", "ed25519", "-N", "", "-f", key];
            Ran::of(host.command("ssh-keygen").args(arguments), b"").ok();
        }
        let host_key = fs::read_to_string(host.home.join("host_key.pub")).unwrap();
        let server = format!(
            "HostKey {home}/host_key\nAuthorizedKeysFile {home}/user_key.pub\nStrictModes no\n\
             AuthenticationMethods publickey\nPermitUserRC no\nDisableForwarding yes\n\
             KexAlgorithms curve25519-sha256\nSetEnv HOME={home} GIT_CONFIG_NOSYSTEM=1\n"
        );
        let client = format!(
            "IdentityFile {home}/user_key\nIdentitiesOnly yes\nIdentityAgent none\n\
             HostKeyAlias team\nUserKnownHostsFile {home}/known_hosts\n"
        );
        let known_hosts = format!("team {host_key}");
        for (name, contents) in
            [("server", server), ("client", client), ("known_hosts", known_hosts)]
        {
            fs::write(host.home.join(name), contents).unwrap();
        }
        Ran::of(host.command(SSHD).args(["-t", "-f", "server"]), b"").ok();

        let git_configuration = format!("[core]\nsshCommand = ssh -F {home}/client\n");
        let port = Port::serve(move |stream, calls| {
            calls.fetch_add(1, SeqCst);
            let socket = || Stdio::from(OwnedFd::from(stream.try_clone().unwrap()));
            let mut sshd = host.command(SSHD);
            sshd.args(["-i", "-f", &format!("{home}/server"), "-E", &format!("{home}/log")]);
            sshd.stdin(socket()).stdout(socket()).status().unwrap();
        });
        let url = format!("ssh://{}{}", port.address, repository.display());
        Self { url, git_configuration, port }
    }

    /// Smart http. It takes pushes when the repository has `http.receivepack` set.
    pub fn http(repository: &Path) -> Self {
        let (host, root) = (Sandbox::new(), repository.parent().unwrap().to_owned());
        let port = Port::serve(move |stream, calls| {
            let mut backend = host.command("git");
            backend.arg("http-backend").env("GIT_PROJECT_ROOT", &root);
            answer(stream, backend.env("GIT_HTTP_EXPORT_ALL", "1"), calls);
        });
        let url = format!("http://{}/{}", port.address, repository.file_name().unwrap().display());
        Self { url, git_configuration: String::new(), port }
    }

    /// How many git commands reach the server while `work` runs.
    pub fn calls_during<T>(&self, work: impl FnOnce() -> T) -> usize {
        let before = self.port.calls.load(SeqCst);
        work();
        self.port.calls.load(SeqCst) - before
    }
}

struct Port {
    address: SocketAddr,
    calls: Arc<AtomicUsize>,
    is_closed: Arc<AtomicBool>,
    listening: Option<thread::JoinHandle<()>>,
}

impl Port {
    fn serve(handle: impl Fn(TcpStream, &AtomicUsize) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let address = listener.local_addr().unwrap();
        let (calls, is_closed) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicBool::new(false)));
        let (counter, closed) = (calls.clone(), is_closed.clone());
        let listening = thread::spawn(move || {
            thread::scope(|scope| {
                for stream in listener.incoming().flatten().take_while(|_| !closed.load(SeqCst)) {
                    scope.spawn(|| handle(stream, &counter));
                }
            });
        });
        Self { address, calls, is_closed, listening: Some(listening) }
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        self.is_closed.store(true, SeqCst);
        // Wakes the listener.
        let _ = TcpStream::connect(self.address);
        let _ = self.listening.take().unwrap().join();
    }
}

/// Hands one request to a CGI program, and closes the connection after its response.
fn answer(mut stream: TcpStream, program: &mut Command, calls: &AtomicUsize) {
    let mut reader = BufReader::new(&stream);
    let request = read_line(&mut reader);
    let [method, target, _] = request.split(' ').collect::<Vec<_>>()[..] else { return };
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    // Every fetch, push and ls-remote begins with exactly one of these.
    if path.ends_with("/info/refs") {
        calls.fetch_add(1, SeqCst);
    }
    program.envs([("REQUEST_METHOD", method), ("PATH_INFO", path), ("QUERY_STRING", query)]);
    let (mut length, mut is_chunked) = (0, false);
    while let Some((name, value)) = read_line(&mut reader).split_once(": ") {
        match name.to_lowercase().as_str() {
            "content-length" => length = value.parse().unwrap(),
            "transfer-encoding" => is_chunked = true,
            "content-type" => _ = program.env("CONTENT_TYPE", value),
            "content-encoding" => _ = program.env("HTTP_CONTENT_ENCODING", value),
            "git-protocol" => _ = program.env("GIT_PROTOCOL", value),
            _ => {}
        }
    }
    let body = if is_chunked { read_chunks(&mut reader) } else { read_bytes(&mut reader, length) };

    program.env("CONTENT_LENGTH", body.len().to_string());
    program.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = program.spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(&body);
    let response = child.wait_with_output().unwrap().stdout;
    let text = String::from_utf8_lossy(&response);
    let mut headers = text.lines().take_while(|line| !line.is_empty());
    let status = headers.find_map(|line| line.strip_prefix("Status: ")).unwrap_or("200 OK");
    let head = format!("HTTP/1.1 {status}\r\nConnection: close\r\n");
    let _ = stream.write_all(&[head.as_bytes(), &response].concat());
}

fn read_line(reader: &mut impl BufRead) -> String {
    let mut line = String::new();
    let _ = reader.read_line(&mut line);
    line.trim_end().to_owned()
}

fn read_bytes(reader: &mut impl BufRead, length: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = reader.take(length).read_to_end(&mut bytes);
    bytes
}

fn read_chunks(reader: &mut impl BufRead) -> Vec<u8> {
    let mut body = Vec::new();
    loop {
        let length = u64::from_str_radix(&read_line(reader), 16).unwrap_or(0);
        body.extend(read_bytes(reader, length));
        read_line(reader);
        if length == 0 {
            return body;
        }
    }
}
