//! A server that is a child process.

mod decoder;
mod stderr;

use std::time::{Duration, Instant};

use mcptend_launch::{Client, Discovery, Framing, Process, Transport};
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::time::timeout;

use self::decoder::Decoder;
use self::stderr::Recorder;
use crate::child::Child;
use crate::session::{Channel, Session};
use crate::system::{CURRENT, System};
use crate::{Failure, Load, Observation, Oddity, Stage};

/// How long the end of the output and the exit may lie apart.
const SETTLING: Duration = Duration::from_millis(200);

pub(crate) async fn probe(process: &Process, client: &Client, load: &Load) -> Observation {
    let seen = run(process, client, client.discovery, load).await;
    // Some older servers quit on a first request that they do not know, so agents start them again.
    if seen.stage == Stage::Discovery
        && matches!(seen.failure, Some(Failure::Exited(_) | Failure::HungUp))
    {
        let again = run(process, client, Discovery::Never, load).await;
        return Observation {
            elapsed: seen.elapsed + again.elapsed,
            crowded: seen.crowded + again.crowded,
            ..again
        };
    }
    seen
}

async fn run(process: &Process, client: &Client, discovery: Discovery, load: &Load) -> Observation {
    let mut ticket = load.admit().await;
    let started = Instant::now();
    let mut seen = Observation {
        transport: Some(Transport::Stdio),
        ..Observation::default()
    };
    let mut pipes = match Pipes::open(process, client.framing) {
        Ok(pipes) => pipes,
        Err(failure) => {
            return Observation {
                failure: Some(failure),
                ..seen
            };
        }
    };
    let (pid, stderr) = (
        pipes.child.pid,
        Recorder::start(pipes.child.process.stderr.take()),
    );
    let mut session = Session::new(&mut pipes, client, &mut seen);
    let opened = tokio::select! {
        opened = session.open(discovery) => opened,
        never = ticket.watch(pid) => match never {},
    };
    let (elapsed, stderr_bytes) = (started.elapsed(), stderr.bytes());
    ticket.set_busy(false);
    if opened.is_ok() {
        session.count_the_rest().await;
    }
    let failure = pipes.close(opened.err(), &mut seen).await;
    let stderr = crate::Stderr {
        text: stderr.finish(SETTLING).await,
        bytes: stderr_bytes,
    };
    Observation {
        failure,
        elapsed,
        crowded: ticket.crowded,
        stderr,
        ..seen
    }
}

struct Pipes {
    child: Child,
    stdin: Option<ChildStdin>,
    stdout: ChildStdout,
    decoder: Decoder,
}

impl Pipes {
    fn open(process: &Process, framing: Framing) -> Result<Self, Failure> {
        let mut child = Child::spawn(process)?;
        let (stdin, stdout) = (
            child.process.stdin.take(),
            child.process.stdout.take().ok_or(Failure::HungUp)?,
        );
        Ok(Self {
            child,
            stdin,
            stdout,
            decoder: Decoder::new(framing),
        })
    }

    /// An idle server that sets to work once its input is closed is on its way out, which takes long under load.
    async fn answers_at_exit(&mut self, was_idle: bool) -> bool {
        for _ in 0..10 {
            match timeout(SETTLING, self.receive(&mut Observation::default())).await {
                Ok(reply) => return reply.is_ok(),
                Err(_) if was_idle && CURRENT.is_busy(self.child.pid) => {}
                Err(_) => break,
            }
        }
        false
    }

    /// Stops the server, and adds to the failure what can be learnt on the way.
    async fn close(
        mut self,
        mut failure: Option<Failure>,
        seen: &mut Observation,
    ) -> Option<Failure> {
        if let Some(Failure::Silent(silence)) = &mut failure {
            silence.ports = CURRENT.listening_ports(self.child.pid);
            silence.busy = CURRENT.is_busy(self.child.pid);
            silence.unfinished = self.decoder.unfinished();
            self.stdin = None;
            silence.answered_at_exit = self.answers_at_exit(!silence.busy).await;
        } else if failure.is_some() && !self.decoder.unfinished().is_empty() {
            seen.note(Oddity::Junk {
                line: self.decoder.unfinished(),
                stage: seen.stage,
            });
        }
        self.stdin = None;
        if !self.child.stop().await && failure.is_none() {
            seen.note(Oddity::Lingered);
        }
        failure
    }
}

impl Channel for Pipes {
    async fn send(&mut self, message: &Value) -> Result<(), Failure> {
        let text = message.to_string();
        let framed = match self.decoder.framing {
            Framing::Lines => text + "\n",
            Framing::ContentLength => format!("Content-Length: {}\r\n\r\n{text}", text.len()),
        };
        // A write fails when the server has gone, and reading tells how it went.
        if let Some(stdin) = &mut self.stdin {
            let _ = stdin.write_all(framed.as_bytes()).await;
        }
        Ok(())
    }

    async fn receive(&mut self, seen: &mut Observation) -> Result<Value, Failure> {
        loop {
            if let Some(message) = self.decoder.next_message(seen)? {
                return Ok(message);
            }
            // All probes share a thread, which a server that never stops writing must not keep.
            tokio::task::yield_now().await;
            // A child of the server can hold the pipe open after the server has exited.
            let gone = async {
                let exit = self.child.exited().await;
                tokio::time::sleep(SETTLING).await;
                exit
            };
            let read = tokio::select! {
                biased;
                read = self.stdout.read_buf(self.decoder.room()) => read,
                exit = gone => return Err(Failure::Exited(exit)),
            };
            if !matches!(read, Ok(1..)) {
                return Err(timeout(5 * SETTLING, self.child.exited())
                    .await
                    .map_or(Failure::HungUp, Failure::Exited));
            }
        }
    }
}
