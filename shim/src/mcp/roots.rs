//! Editors often launch us in the home directory, and tell their folder only when asked. MCP has
//! deprecated roots, and only this module uses them.
#![allow(deprecated)]

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use protocol::Place;
use rmcp::model::{InputRequest, InputRequiredResult, ListRootsRequest, ServerRequest};
use serde_json::Value;
use tokio::sync::watch;

use crate::{
    connection::{Connection, WorkingDirectory},
    peer::Peer,
};

/// How long a call waits. An answer that comes later serves the calls after it.
const WAIT: Duration = Duration::from_secs(1);
const LATEST_ANSWER: Duration = Duration::from_secs(10 * 60);
/// A client that never answers must not slow every call.
const MOST_UNANSWERED: u32 = 3;
/// A stateless client does not say when its roots change.
const STATELESS_LIFETIME: Duration = Duration::from_secs(5 * 60);
/// Names our request among a round's, and marks the repeated call.
const REQUEST_KEY: &str = "roots";

pub struct Roots {
    /// The latest answer, until it is taken.
    answer: watch::Sender<Option<Value>>,
    answered: Option<Instant>,
    unanswered: u32,
    /// Whether the connection is in a folder that the client has since left.
    is_outdated: bool,
    /// Whether we were launched in a project, which no root overrules.
    is_launched_in_project: Option<bool>,
}

impl Roots {
    pub fn new() -> Self {
        let answer = watch::Sender::new(None);
        Self {
            answer,
            answered: None,
            unanswered: 0,
            is_outdated: false,
            is_launched_in_project: None,
        }
    }

    pub fn note_changed(&mut self) {
        self.answer.send_replace(None);
        self.is_outdated |= self.answered.is_some();
        (self.answered, self.unanswered) = (None, 0);
    }

    /// Puts the connection in the client's folder, and asks for that if need be.
    pub async fn place(&mut self, connection: &mut Connection, peer: &Peer) {
        if std::mem::take(&mut self.is_outdated) {
            connection.directory = WorkingDirectory::at(None);
        }
        let has_late_answer = self.answer.borrow().is_some();
        if !has_late_answer && !peer.is_stateless() && self.must_ask(connection, peer) {
            self.unanswered += 1;
            let (client, answer) = (peer.clone(), self.answer.clone());
            let request = ServerRequest::ListRootsRequest(ListRootsRequest::default());
            let asking = tokio::spawn(async move {
                if let Ok(listed) = client.request(request, LATEST_ANSWER).await {
                    answer.send_replace(Some(listed));
                }
            });
            let mut answers = self.answer.subscribe();
            tokio::select! {
                _ = asking => {}
                _ = answers.wait_for(Option::is_some) => {}
                () = tokio::time::sleep(WAIT) => {}
            }
        }
        if let Some(listed) = self.answer.send_replace(None) {
            (self.answered, self.unanswered) = (Some(Instant::now()), 0);
            connection.directory = WorkingDirectory::at(only_project(&listed));
        }
    }

    /// A stateless client takes no requests. This gives the round that asks it for its roots, or
    /// takes its answer out of the repeated call, which then looks like a first one.
    pub fn round(
        &mut self,
        connection: &Connection,
        peer: &mut Peer,
    ) -> Option<InputRequiredResult> {
        if peer.state.as_deref() == Some(REQUEST_KEY) {
            let listed = peer.responses.take().and_then(|mut replies| replies.remove(REQUEST_KEY));
            self.answer.send_replace(listed);
            peer.state = None;
            return None;
        }
        let is_first_round = peer.state.is_none() && peer.responses.is_none();
        if !peer.is_stateless() || !is_first_round || !self.must_ask(connection, peer) {
            return None;
        }
        self.unanswered += 1;
        let request = InputRequest::ListRoots(ListRootsRequest::default());
        let requests = [(REQUEST_KEY.to_owned(), request)];
        Some(InputRequiredResult::new(Some(requests.into()), Some(REQUEST_KEY.into())))
    }

    fn must_ask(&mut self, connection: &Connection, peer: &Peer) -> bool {
        let is_current =
            |when: Instant| !peer.is_stateless() || when.elapsed() < STATELESS_LIFETIME;
        let is_in_project = || std::env::current_dir().is_ok_and(|here| Place::of(&here).is_some());
        !self.answered.is_some_and(is_current)
            && self.unanswered < MOST_UNANSWERED
            && connection.pinned.is_none()
            && !peer.serves_many_folders()
            && !*self.is_launched_in_project.get_or_insert_with(is_in_project)
            && peer.context.client_capabilities().is_some_and(|offers| offers.roots.is_some())
    }
}

/// The first root, when they all lie in one project.
fn only_project(listed: &Value) -> Option<PathBuf> {
    let roots = listed["roots"].as_array()?.iter();
    let paths = roots.filter_map(|root| path_of(root["uri"].as_str()?));
    let mut places = paths.filter_map(|path| Some((Place::of(&path)?.path, path)));
    let (project, first) = places.next()?;
    places.all(|(other, _)| other == project).then_some(first)
}

/// A root should be a `file:` URI, and some editors send a bare path.
fn path_of(root: &str) -> Option<PathBuf> {
    let Some(rest) = root.strip_prefix("file://") else {
        return Path::new(root).is_absolute().then(|| root.into());
    };
    let rest = rest.strip_prefix("localhost").unwrap_or(rest);
    let path = percent_encoding::percent_decode_str(rest).decode_utf8().ok()?;
    // On Windows a drive follows the slash, as in `/C:/code`.
    let path = if cfg!(windows) { path.strip_prefix('/').unwrap_or(&path) } else { &path };
    Some(path.into())
}
