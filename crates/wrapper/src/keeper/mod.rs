//! Moves the bytes between the agent and the server for a whole session.

mod lifecycle;
mod output;

use std::future::pending;
use std::io;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::time::Duration;

use mcptend_process::{interruption, reap_orphans};
use tokio::sync::mpsc::Receiver;
use tokio::time::Instant;

use self::lifecycle::Failure;
use crate::backoff::Backoff;
use crate::incidents::Incidents;
use crate::junk::Junk;
use crate::relay::Relay;
use crate::secrets::Fetched;
use crate::server::{Event, Server, until};
use crate::streams::{self, Output};
use crate::{Job, LINE_LIMIT};

/// How long a new process has to get through the handshake.
const REPLAY_LIMIT: Duration = Duration::from_secs(60);
/// How long a server has to exit once the agent's input has ended: when it is idle, and with a request open.
const IDLE_GRACE: Duration = Duration::from_secs(1);
const BUSY_GRACE: Duration = Duration::from_secs(5);
/// With so many bytes queued for the server, the agent has to wait.
const BACKLOG_LIMIT: usize = 64 << 10;
/// If the server takes none of them for so long, the agent is read all the same, or its end would go unnoticed.
const STALL_LIMIT: Duration = Duration::from_secs(1);
/// How long the agent has to read the last of each stream.
const LAST_REPLIES_LIMIT: Duration = Duration::from_secs(5);
const LAST_LOG_LIMIT: Duration = Duration::from_millis(200);

/// `Break` ends the session with an exit code.
type Flow = ControlFlow<u8>;

struct Keeper {
    job: Job,
    relay: Relay,
    server: Option<Server>,
    secrets: Arc<Fetched>,
    input: Receiver<Vec<u8>>,
    stdout: Output,
    stderr: Output,
    incidents: Arc<Incidents>,
    junk: Junk,
    backoff: Backoff,
    /// Why the last process ended.
    last_failure: Option<Failure>,
    /// When the server has to be gone, once the agent's input has ended.
    closing_at: Option<Instant>,
    /// When the backlog last got shorter.
    fed_at: Instant,
}

/// Serves one agent until its input ends or a signal comes, and returns the exit code. No process is left.
pub async fn run(job: Job) -> io::Result<u8> {
    let mut keeper = Keeper {
        incidents: Arc::new(Incidents::of(&job)),
        job,
        relay: Relay::default(),
        server: None,
        secrets: Arc::default(),
        input: streams::input()?,
        stdout: Output::to(io::stdout())?,
        stderr: Output::to(io::stderr())?,
        junk: Junk::default(),
        backoff: Backoff::default(),
        last_failure: None,
        closing_at: None,
        fed_at: Instant::now(),
    };
    let code = tokio::select! {
        // The handlers come first, so that no signal ends us while a server runs.
        biased;
        signal = interruption() => 128 + signal?,
        never = reap_orphans() => match never {},
        code = keeper.serve() => code,
    };
    keeper.end_session().await;
    let _ = tokio::time::timeout(LAST_REPLIES_LIMIT, keeper.flush()).await;
    tokio::join!(
        keeper.stdout.finish(LAST_REPLIES_LIMIT),
        keeper.stderr.finish(LAST_LOG_LIMIT)
    );
    Ok(code)
}

impl Keeper {
    async fn serve(&mut self) -> u8 {
        let mut flow = self.start().await;
        loop {
            if let Break(code) = flow {
                return code;
            }
            flow = self.step().await;
        }
    }

    async fn step(&mut self) -> Flow {
        self.flush().await?;
        if self.relay.needs_server() {
            return self.restart().await;
        }
        if self.closing_at.is_some() && self.is_input_delivered() {
            self.close_input()?;
        }
        if let Some(words) = self.relay.refusal() {
            let reason = format!("it refused the handshake: {words}");
            return self.bury(Some(reason)).await;
        }

        let backlog = self.relay.to_server.len();
        let stall_deadline = self.fed_at + STALL_LIMIT;
        let has_room =
            backlog < BACKLOG_LIMIT || (backlog < LINE_LIMIT && Instant::now() >= stall_deadline);
        let replay_deadline = self.replay_deadline();
        let doubt_deadline = self.last_failure.as_ref().and_then(Failure::doubted_until);
        tokio::select! {
            line = self.input.recv(), if has_room && self.closing_at.is_none() => self.take_input(line),
            event = next_event(&mut self.server, &mut self.relay) => match event {
                Event::Output(pieces) => self.take_output(pieces),
                Event::TookInput => self.fed_at = Instant::now(),
                Event::Exited => return self.bury(None).await,
                Event::HungUp => return self.bury(Some("it closed its stdin or stdout".into())).await,
            },
            () = until(replay_deadline) => {
                return self.bury(Some("it did not get through the handshake in 60 s".into())).await;
            }
            () = until(doubt_deadline) => self.record_failure(),
            () = until(self.closing_at) => return Break(0),
            () = until(Some(stall_deadline)), if !has_room && backlog < LINE_LIMIT => {}
        }
        Continue(())
    }

    /// `None` is the end of the agent's input.
    fn take_input(&mut self, line: Option<Vec<u8>>) {
        if let Some(line) = line {
            self.relay.agent_sent(line);
            return;
        }
        let is_busy = self.relay.unanswered().next().is_some();
        let grace = if is_busy { BUSY_GRACE } else { IDLE_GRACE };
        self.closing_at = Some(Instant::now() + grace);
    }

    fn is_input_delivered(&self) -> bool {
        self.server.is_none() || (self.relay.is_up() && self.relay.to_server.is_empty())
    }

    fn close_input(&mut self) -> Flow {
        let Some(server) = &mut self.server else {
            return Break(0);
        };
        server.close_input();
        Continue(())
    }

    fn replay_deadline(&self) -> Option<Instant> {
        let server = self.server.as_ref().filter(|_| !self.relay.is_up())?;
        Some(server.started_at + REPLAY_LIMIT)
    }
}

async fn next_event(server: &mut Option<Server>, relay: &mut Relay) -> Event {
    match server {
        Some(server) => server.next_event(&mut relay.to_server).await,
        None => pending().await,
    }
}
