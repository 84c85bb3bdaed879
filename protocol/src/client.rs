//! The client side of the socket. It joins the broker, starts one, or replaces an older one, and
//! repeats a call whose connection broke. Every call is safe to repeat.

use std::{
    fs, io,
    path::PathBuf,
    time::{Duration, Instant, SystemTime},
};

use interprocess::local_socket::tokio::Stream;
use tokio::{
    io::{AsyncWriteExt, BufReader},
    time::{sleep, timeout},
};

use crate::{
    Home, HomeError, frame,
    hello::Hello,
    launch, os,
    wire::{Failure, Reply, Request, Response, WrongAnswer},
};

const LONGEST_PAUSE: Duration = Duration::from_millis(100);
/// How long a spawned broker gets to take the lock before another is started. It then doubles.
const FIRST_RESPAWN_DELAY: Duration = Duration::from_millis(50);
/// Spawns in a row that may come to nothing before we give up.
const MOST_SPAWNS: u32 = 6;

type Connection = BufReader<Stream>;

pub struct Client {
    home: Home,
    may_spawn: bool,
    connection: Option<Connection>,
}

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    /// The broker said no, and stored nothing.
    #[error("{0}")]
    Refused(String),
    #[error("the broker failed on this call, which is a bug; broker.log says where")]
    Panicked,
    #[error("the broker is not running")]
    NotRunning,
    #[error("the broker cannot start: {0}. `broker doctor` says more")]
    CannotStart(#[from] StartFailure),
    #[error(
        "cannot reach the broker in {home}: {cause}. Only the user who owns that directory can \
         connect; set THINKING_PARTNER_HOME to use another"
    )]
    Unreachable { home: String, cause: io::Error },
    #[error(
        "the broker did not answer within {0:?}. It may be busy or frozen: try again, and if that \
         fails run `broker stop`, after which it restarts by itself"
    )]
    TimedOut(Duration),
    #[error(
        "thinking-partner was upgraded to {0} while this client was open. Restart the client to \
         go on; nothing is lost"
    )]
    Outdated(String),
    #[error("the broker that is running is the older release {0}; `broker stop` ends it")]
    OlderBroker(String),
    #[error("the broker's message cannot be read ({0}); run `broker stop` and try again")]
    Garbled(io::Error),
    #[error(transparent)]
    Home(#[from] HomeError),
    #[error(transparent)]
    WrongAnswer(#[from] WrongAnswer),
}

#[derive(Debug, thiserror::Error)]
pub enum StartFailure {
    #[error(transparent)]
    Spawn(launch::SpawnError),
    /// What the broker wrote down before it exited.
    #[error("{0}")]
    Reported(String),
    #[error("it keeps exiting; see {log}")]
    KeepsExiting { log: PathBuf },
}

impl Client {
    /// A client that starts the broker when it first needs one.
    pub fn new(home: Home) -> Self {
        // An upgrade may replace our executable later, so its place is looked up now.
        launch::sibling("broker");
        Self { home, may_spawn: true, connection: None }
    }

    /// A client that never starts or replaces a broker.
    pub fn passive(home: Home) -> Self {
        Self { home, may_spawn: false, connection: None }
    }

    pub async fn call(&mut self, request: &Request, limit: Duration) -> Result<Reply, ClientError> {
        let frame =
            frame::encode(request).map_err(|cause| ClientError::Refused(cause.to_string()))?;
        let response = timeout(limit, self.exchange(&frame)).await;
        response.map_err(|_| ClientError::TimedOut(limit))??.map_err(|failure| match failure {
            Failure::Refused(why) => ClientError::Refused(why),
            Failure::Panicked => ClientError::Panicked,
        })
    }

    async fn exchange(&mut self, request: &[u8]) -> Result<Response, ClientError> {
        let mut pause = Pause::default();
        loop {
            // Taken out while in use: a call that is abandoned halfway drops the connection, and
            // its late answer cannot be mistaken for the next call's.
            let mut connection = match self.connection.take() {
                Some(connection) => connection,
                None => self.join().await?,
            };
            let round_trip = async {
                connection.write_all(request).await?;
                frame::receive(&mut connection).await
            };
            match round_trip.await {
                Ok(response) => {
                    self.connection = Some(connection);
                    return Ok(response);
                }
                Err(cause) if cause.kind() == io::ErrorKind::InvalidData => {
                    return Err(ClientError::Garbled(cause));
                }
                Err(_) => pause.wait().await,
            }
        }
    }

    async fn join(&self) -> Result<Connection, ClientError> {
        let ours = Hello::ours();
        let mut pause = Pause::default();
        let mut spawner = Spawner::new(&self.home);
        let mut replaced = None;
        loop {
            match greet(&self.home, &ours).await? {
                Some((_, theirs)) if theirs.wire > ours.wire => {
                    return Err(ClientError::Outdated(theirs.version));
                }
                // Should an older release come back, it is not fought for ever.
                Some((_, theirs))
                    if theirs.compare(&ours).is_lt() && self.may_spawn && replaced.is_none() =>
                {
                    replaced = Some(theirs.pid);
                    ask_to_stop(&self.home).await?;
                }
                Some((_, theirs)) if replaced == Some(theirs.pid) => {}
                Some((_, theirs)) if theirs.wire < ours.wire => {
                    return Err(ClientError::OlderBroker(theirs.version));
                }
                Some((connection, _)) => return Ok(connection),
                None if launch::is_locked(&self.home) => nudge(&self.home, &pause),
                None if self.may_spawn => spawner.spawn_when_due()?,
                None => return Err(ClientError::NotRunning),
            }
            pause.wait().await;
        }
    }
}

/// Stops the broker, whatever its release, and waits until it has gone. False when none ran.
pub async fn stop(home: &Home, limit: Duration) -> Result<bool, ClientError> {
    let wait = async {
        let mut pause = Pause::default();
        let mut asked = None;
        // A connected client may start the next broker at once, so a new holder ends the wait too.
        while launch::is_locked(home) && (asked.is_none() || launch::holder(home) == asked) {
            if asked.is_none() {
                asked = ask_to_stop(home).await?;
                nudge(home, &pause);
            }
            pause.wait().await;
        }
        Ok(asked.is_some())
    };
    timeout(limit, wait).await.map_err(|_| ClientError::TimedOut(limit))?
}

async fn ask_to_stop(home: &Home) -> Result<Option<u32>, ClientError> {
    let greeted = greet(home, &Hello { stop: true, ..Hello::ours() }).await?;
    Ok(greeted.map(|(_, theirs)| theirs.pid))
}

/// Connects and exchanges hellos. `None` when nobody is listening, or the listener just left.
async fn greet(home: &Home, ours: &Hello) -> Result<Option<(Connection, Hello)>, ClientError> {
    let handshake = async {
        let mut connection = BufReader::new(os::connect(home).await?);
        ours.send(&mut connection).await?;
        let theirs = Hello::receive(&mut connection).await?;
        io::Result::Ok((connection, theirs))
    };
    match handshake.await {
        Ok(greeted) => Ok(Some(greeted)),
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => {
            Err(ClientError::Unreachable { home: home.path().display().to_string(), cause })
        }
        Err(_) => Ok(None),
    }
}

/// A broker that holds the lock and stays unreachable has probably lost its socket.
fn nudge(home: &Home, pause: &Pause) {
    if pause.0 >= LONGEST_PAUSE / 4
        && let Some(pid) = launch::holder(home)
    {
        os::nudge(pid);
    }
}

/// Spawns brokers with back-off, and notices when one has left a reason for failing.
struct Spawner<'a> {
    home: &'a Home,
    spawned: u32,
    due: Instant,
    earlier_failure: Option<SystemTime>,
}

impl<'a> Spawner<'a> {
    fn new(home: &'a Home) -> Self {
        Self { home, spawned: 0, due: Instant::now(), earlier_failure: None }
    }

    fn spawn_when_due(&mut self) -> Result<(), ClientError> {
        let path = self.home.start_failure();
        let failure = fs::metadata(&path).and_then(|file| file.modified()).ok();
        if self.spawned == 0 {
            self.earlier_failure = failure;
        } else if failure != self.earlier_failure
            && let Some(reason) = fs::read_to_string(&path).ok().filter(|text| !text.is_empty())
        {
            return Err(StartFailure::Reported(reason).into());
        }
        if Instant::now() < self.due {
            return Ok(());
        }
        if self.spawned == MOST_SPAWNS {
            return Err(StartFailure::KeepsExiting { log: self.home.log() }.into());
        }
        self.home.prepare()?;
        launch::spawn(self.home).map_err(StartFailure::Spawn)?;
        self.due = Instant::now() + FIRST_RESPAWN_DELAY * 2u32.pow(self.spawned);
        self.spawned += 1;
        Ok(())
    }
}

/// Waits that start at nothing and grow.
#[derive(Default)]
struct Pause(Duration);

impl Pause {
    async fn wait(&mut self) {
        if !self.0.is_zero() {
            sleep(self.0).await;
        }
        self.0 = (self.0 * 5 / 4).clamp(Duration::from_micros(500), LONGEST_PAUSE);
    }
}
