//! The connecting end of the socket, which matches replies to requests.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use tokio::sync::{mpsc, oneshot};

use crate::message::{Reply, Request};
use crate::socket;
use crate::wire::{Reader, Writer};

/// A request on its way to the task that owns the socket.
struct Outgoing {
    id: u64,
    request: Request,
    /// `None` for a request that gets no reply.
    reply_to: Option<oneshot::Sender<Reply>>,
}

/// One connection to the broker, for any number of requests at once. The grants that last "until it
/// disconnects" end with it.
pub struct Client {
    outgoing: mpsc::UnboundedSender<Outgoing>,
    next_id: AtomicU64,
}

impl Client {
    /// `None` if no broker listens in this folder.
    pub async fn connect(folder: &Path) -> io::Result<Option<Self>> {
        let Some((reader, writer)) = socket::connect(folder).await? else {
            return Ok(None);
        };
        let (outgoing, queue) = mpsc::unbounded_channel();
        tokio::spawn(relay(reader, writer, queue));
        Ok(Some(Self {
            outgoing,
            next_id: AtomicU64::new(0),
        }))
    }

    pub fn is_closed(&self) -> bool {
        self.outgoing.is_closed()
    }

    /// Sends a request and waits for its reply. `None` if the broker went away.
    ///
    /// A request is never sent twice, and dropping the future cancels it.
    pub async fn ask(&self, request: Request) -> Option<Reply> {
        let id = self.next_id.fetch_add(1, Relaxed);
        let (sender, receiver) = oneshot::channel();
        let outgoing = Outgoing {
            id,
            request,
            reply_to: Some(sender),
        };
        self.outgoing.send(outgoing).ok()?;

        let mut guard = CancelOnDrop {
            client: self,
            id,
            is_answered: false,
        };
        let reply = receiver.await.ok();
        guard.is_answered = true;
        reply
    }
}

/// Cancels a request whose caller has stopped waiting for it.
struct CancelOnDrop<'a> {
    client: &'a Client,
    id: u64,
    is_answered: bool,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if !self.is_answered {
            let cancel = Outgoing {
                id: self.id,
                request: Request::Cancel,
                reply_to: None,
            };
            let _ = self.client.outgoing.send(cancel);
        }
    }
}

/// Writes the queued requests and hands out the replies, until the broker or the client is gone.
async fn relay(
    mut reader: Reader,
    mut writer: Writer,
    mut queue: mpsc::UnboundedReceiver<Outgoing>,
) {
    let mut waiting: HashMap<u64, oneshot::Sender<Reply>> = HashMap::new();
    loop {
        tokio::select! {
            incoming = reader.receive() => {
                let Some((id, reply)) = incoming else { return };
                if let Some(reply_to) = waiting.remove(&id) {
                    let _ = reply_to.send(reply.unwrap_or_else(Reply::Failed));
                }
            }
            outgoing = queue.recv() => {
                let Some(Outgoing { id, request, reply_to }) = outgoing else { return };
                if let Some(reply_to) = reply_to {
                    waiting.insert(id, reply_to);
                }
                if writer.send(id, request).await.is_err() {
                    return;
                }
            }
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::Listener;

    #[tokio::test]
    async fn replies_find_their_requests_in_any_order() {
        let folder = tempfile::tempdir().unwrap();
        let listener = Listener::bind(folder.path()).unwrap();
        let client = Client::connect(folder.path()).await.unwrap().unwrap();
        let broker = async {
            let mut peer = listener.accept().await.unwrap();
            let first = peer.reader.receive().await.unwrap();
            let second = peer.reader.receive().await.unwrap();
            for (id, request) in [second, first] {
                let Ok(Request::Revoke(app)) = request else {
                    panic!("{request:?}")
                };
                peer.writer
                    .send(id, Reply::Revoked(app.into_iter().collect()))
                    .await
                    .unwrap();
            }
        };
        let ask = |app: &str| client.ask(Request::Revoke(Some(app.into())));
        let replies = tokio::join!(ask("a"), ask("b"), broker);
        assert_eq!(
            format!("{replies:?}"),
            r#"(Some(Revoked(["a"])), Some(Revoked(["b"])), ())"#
        );
        assert!(client.ask(Request::List).await.is_none());
        assert!(client.is_closed());
    }

    #[tokio::test]
    async fn an_abandoned_request_is_cancelled() {
        let folder = tempfile::tempdir().unwrap();
        let listener = Listener::bind(folder.path()).unwrap();
        let client = Client::connect(folder.path()).await.unwrap().unwrap();
        let mut peer = listener.accept().await.unwrap();
        tokio::select! {
            _ = client.ask(Request::List) => panic!("nothing was answered"),
            request = peer.reader.receive() => {
                assert!(matches!(request, Some((0, Ok(Request::List)))));
            }
        }
        assert!(matches!(
            peer.reader.receive().await,
            Some((0, Ok(Request::Cancel)))
        ));
    }
}
