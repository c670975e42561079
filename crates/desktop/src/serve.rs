//! Answers the socket. Each request runs on a thread of its own, so an app that hangs holds up no
//! other request.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use mcptend_ipc::{Listener, Peer, Reply, Request};
use mcptend_redact::Clean;
use tokio::sync::mpsc;

use crate::context::Context;
use crate::error::Result;
use crate::gate::Agent;
use crate::tools;

/// The limit for each connection.
const REQUESTS_AT_ONCE: usize = 32;
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(50);

/// The other end of a connection.
#[derive(Clone, Copy)]
struct Caller {
    connection: u64,
    pid: Option<u32>,
}

/// The requests of one connection that are being answered.
struct Requests {
    context: Arc<Context>,
    caller: Caller,
    /// The flag that cancels each request, by the request's id.
    running: HashMap<u64, Arc<AtomicBool>>,
    /// Where their threads send the replies.
    replies: mpsc::UnboundedSender<(u64, Reply)>,
}

pub async fn listen(listener: Listener, context: Arc<Context>) {
    for connection in 0.. {
        match listener.accept().await {
            Ok(peer) => {
                tokio::spawn(serve_connection(peer, connection, Arc::clone(&context)));
            }
            // Another user was turned away, or no file can be opened just now.
            Err(_) => tokio::time::sleep(ACCEPT_RETRY_DELAY).await,
        }
    }
}

async fn serve_connection(mut peer: Peer, connection: u64, context: Arc<Context>) {
    let (replies, mut finished) = mpsc::unbounded_channel();
    let mut requests = Requests {
        context: Arc::clone(&context),
        caller: Caller {
            connection,
            pid: peer.pid,
        },
        running: HashMap::new(),
        replies,
    };
    loop {
        let (id, reply) = tokio::select! {
            Some((id, reply)) = finished.recv() => {
                requests.running.remove(&id);
                (id, reply)
            }
            incoming = peer.reader.receive() => {
                let Some((id, message)) = incoming else { break };
                let Some(reply) = requests.receive(id, message) else { continue };
                (id, reply)
            }
        };
        if peer.writer.send(id, reply).await.is_err() {
            break;
        }
    }

    // The calls have to end before the grants do. Otherwise a prompt could still be open, and its
    // answer would give a grant to a connection that is gone.
    requests.cancel_all();
    while finished.recv().await.is_some() {}
    std::thread::spawn(move || {
        context.gate.state().grants.disconnect(connection);
        context.grants_changed();
    });
}

impl Requests {
    /// Acts on a message, and returns the reply if there is one at once.
    fn receive(&mut self, id: u64, message: std::result::Result<Request, String>) -> Option<Reply> {
        let request = match message {
            Ok(request) => request,
            Err(why) => return Some(Reply::Failed(why)),
        };
        if matches!(request, Request::Cancel) {
            self.cancel(id);
            return None;
        }
        if self.running.len() >= REQUESTS_AT_ONCE || self.running.contains_key(&id) {
            return Some(Reply::Failed("Too many calls are running at once.".into()));
        }
        self.start(id, request);
        None
    }

    fn start(&mut self, id: u64, request: Request) {
        let is_cancelled = Arc::new(AtomicBool::new(false));
        self.running.insert(id, Arc::clone(&is_cancelled));

        let context = Arc::clone(&self.context);
        let caller = self.caller;
        let replies = self.replies.clone();
        std::thread::spawn(move || {
            let reply = answer(&context, caller, request, &is_cancelled)
                .unwrap_or_else(|error| Reply::Failed(error.to_string()));
            let _ = replies.send((id, reply));
        });
    }

    fn cancel(&self, id: u64) {
        if let Some(is_cancelled) = self.running.get(&id) {
            is_cancelled.store(true, Relaxed);
        }
    }

    /// This also drops the sender, so the channel of replies closes when the last thread ends.
    fn cancel_all(self) {
        for is_cancelled in self.running.values() {
            is_cancelled.store(true, Relaxed);
        }
    }
}

fn answer(
    context: &Arc<Context>,
    caller: Caller,
    request: Request,
    is_cancelled: &AtomicBool,
) -> Result<Reply> {
    match request {
        Request::Call {
            agent,
            tool,
            arguments,
        } => {
            let agent = Agent {
                connection: caller.connection,
                name: Clean::plain(&agent).shortened(32),
                pid: caller.pid,
            };
            tools::call(context, &agent, &tool, arguments, is_cancelled).map(Reply::Done)
        }
        Request::List => {
            let state = context.gate.state();
            state.grants.require_intact()?;
            Ok(Reply::Listing(state.grants.listing(None)))
        }
        Request::Revoke(app) => context.revoke(app.as_deref()).map(Reply::Revoked),
        Request::Log => Ok(Reply::Log(context.log.calls())),
        Request::Cancel => unreachable!("a cancellation starts no thread"),
    }
}
