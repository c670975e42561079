//! One process of the server, with its pipes.

use std::collections::VecDeque;
use std::future::pending;
use std::io;
use std::time::Duration;

use mcptend_launch::Process;
use mcptend_process::{Child, Exit};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::time::{Instant, sleep_until, timeout};

use crate::decoder::{Decoder, Piece};
use crate::stderr::Drain;

/// How long output may take to arrive once the process has gone.
const OUTPUT_DELAY: Duration = Duration::from_millis(500);
/// How long a process may take to exit once it has closed a pipe.
const EXIT_DELAY: Duration = Duration::from_secs(1);
/// The queue for its input keeps no more room than this when it is empty.
const IDLE_CAPACITY: usize = 16 << 10;

pub(crate) struct Server {
    child: Child,
    stdin: Option<ChildStdin>,
    stdout: Option<ChildStdout>,
    stderr: Option<Drain>,
    decoder: Decoder,
    pub started_at: Instant,
    /// When it closed a pipe.
    hung_up_at: Option<Instant>,
}

pub(crate) enum Event {
    Output(Vec<Piece>),
    TookInput,
    Exited,
    /// It has closed a pipe, and runs on.
    HungUp,
}

/// What a process leaves behind.
pub(crate) struct Remains {
    pub exit: Exit,
    /// The output that had not been read.
    pub pieces: Vec<Piece>,
    /// Its last line on stdout, if that has no end.
    pub unfinished: Vec<u8>,
    pub stderr: String,
}

impl Server {
    pub fn start(process: &Process, drain: impl FnOnce(ChildStderr) -> Drain) -> io::Result<Self> {
        let mut child = Child::spawn(process)?;
        Ok(Self {
            stdin: child.take_stdin(),
            stdout: child.take_stdout(),
            stderr: child.take_stderr().map(drain),
            child,
            decoder: Decoder::default(),
            started_at: Instant::now(),
            hung_up_at: None,
        })
    }

    pub fn close_input(&mut self) {
        self.stdin = None;
    }

    pub fn take_unfinished_text(&mut self) -> Vec<u8> {
        self.decoder.take_unfinished_text()
    }

    /// Feeds the process from `input` until something happens. It may be cancelled, and called again.
    pub async fn next_event(&mut self, input: &mut VecDeque<u8>) -> Event {
        loop {
            let exit_deadline = self.hung_up_at.map(|time| time + EXIT_DELAY);
            tokio::select! {
                written = write(&mut self.stdin, input.as_slices().0) => {
                    if let Ok(length @ 1..) = written {
                        input.drain(..length);
                        if input.is_empty() {
                            input.shrink_to(IDLE_CAPACITY);
                        }
                        return Event::TookInput;
                    }
                    self.stdin = None;
                }
                has_more = read(&mut self.stdout, &mut self.decoder) => {
                    if has_more {
                        return Event::Output(self.decoder.pieces());
                    }
                    self.stdout = None;
                }
                _ = self.child.exited() => return Event::Exited,
                () = until(exit_deadline) => return Event::HungUp,
            }
            self.hung_up_at.get_or_insert_with(Instant::now);
        }
    }

    /// Ends the process if it still runs, and all that it started.
    pub async fn end(mut self) -> Remains {
        self.close_input();
        self.child.stop().await;
        let exit = timeout(EXIT_DELAY, self.child.exited()).await;
        // This ends whatever else holds the pipes open.
        drop(self.child);

        let mut pieces = Vec::new();
        let read_rest = async {
            while self.stdout.is_some() && read(&mut self.stdout, &mut self.decoder).await {
                pieces.extend(self.decoder.pieces());
            }
        };
        let _ = timeout(OUTPUT_DELAY, read_rest).await;
        let stderr = match self.stderr {
            Some(drain) => drain.finish(OUTPUT_DELAY).await,
            None => String::new(),
        };
        Remains {
            exit: exit.unwrap_or(Exit::Code(-1)),
            pieces,
            unfinished: self.decoder.take_unfinished(),
            stderr,
        }
    }
}

/// Never resolves without a deadline.
pub(crate) async fn until(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => sleep_until(deadline).await,
        None => pending().await,
    }
}

/// Never resolves if there is nothing to write, or no pipe.
async fn write(stdin: &mut Option<ChildStdin>, bytes: &[u8]) -> io::Result<usize> {
    match stdin {
        Some(stdin) if !bytes.is_empty() => stdin.write(bytes).await,
        _ => pending().await,
    }
}

/// Returns false at the end of the output. Never resolves without a pipe.
async fn read(stdout: &mut Option<ChildStdout>, decoder: &mut Decoder) -> bool {
    match stdout {
        Some(stdout) => matches!(stdout.read_buf(decoder.read_buffer()).await, Ok(1..)),
        None => pending().await,
    }
}
