//! Answers the socket. Each request runs on a thread of its own, so an app that hangs holds up nobody else.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use mcptend_ipc::{Listener, Peer, Reply, Request};
use mcptend_redact::Clean;
use tokio::sync::mpsc;

use crate::broker::Parts;
use crate::gate::Agent;
use crate::tools;

const REQUESTS_AT_ONCE: usize = 32;

pub async fn listen(listener: Listener, parts: Arc<Parts>) {
    for connection in 0.. {
        match listener.accept().await {
            Ok(peer) => drop(tokio::spawn(converse(peer, connection, Arc::clone(&parts)))),
            // Another user was turned away, or no file can be opened just now.
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}

async fn converse(
    Peer {
        pid,
        mut reader,
        mut writer,
    }: Peer,
    connection: u64,
    parts: Arc<Parts>,
) {
    let (replies, mut finished) = mpsc::unbounded_channel();
    let mut running: HashMap<u64, Arc<AtomicBool>> = HashMap::new();
    loop {
        let (id, reply) = tokio::select! {
            Some((id, reply)) = finished.recv() => {
                running.remove(&id);
                (id, reply)
            }
            incoming = reader.receive() => match incoming {
                None => break,
                Some((id, Err(why))) => (id, Reply::Failed(why)),
                Some((id, Ok(Request::Cancel))) => {
                    running.get(&id).inspect(|is_cancelled| is_cancelled.store(true, Relaxed));
                    continue;
                }
                Some((id, Ok(_))) if running.len() >= REQUESTS_AT_ONCE || running.contains_key(&id) => {
                    (id, Reply::Failed("Too many calls are running at once.".into()))
                }
                Some((id, Ok(request))) => {
                    let is_cancelled = Arc::clone(running.entry(id).or_default());
                    let (parts, replies) = (Arc::clone(&parts), replies.clone());
                    let caller = (connection, pid);
                    std::thread::spawn(move || replies.send((id, answer(&parts, caller, request, &is_cancelled))).ok());
                    continue;
                }
            }
        };
        if writer.send(id, reply).await.is_err() {
            break;
        }
    }
    running
        .values()
        .for_each(|is_cancelled| is_cancelled.store(true, Relaxed));
    // Once its calls have ended, no prompt is left whose answer could be filed under this connection.
    drop(replies);
    while finished.recv().await.is_some() {}
    std::thread::spawn(move || {
        parts.gate.state().book.disconnect(connection);
        parts.grants_changed();
    });
}

fn answer(
    parts: &Arc<Parts>,
    (connection, pid): (u64, Option<u32>),
    request: Request,
    is_cancelled: &AtomicBool,
) -> Reply {
    let reply = match request {
        Request::Call {
            agent,
            tool,
            arguments,
        } => {
            let agent = Agent {
                connection,
                name: Clean::plain(&agent).shortened(32),
                pid,
            };
            tools::call(parts, &agent, &tool, arguments, is_cancelled).map(Reply::Done)
        }
        Request::List => {
            let book = &parts.gate.state().book;
            book.require_intact()
                .map(|()| Reply::Listing(book.listing(None)))
        }
        Request::Revoke(app) => parts.revoke(app.as_deref()).map(Reply::Revoked),
        Request::Log => Ok(Reply::Log(parts.log.calls())),
        Request::Cancel => unreachable!("a cancellation starts no thread"),
    };
    reply.unwrap_or_else(|error| Reply::Failed(error.to_string()))
}
