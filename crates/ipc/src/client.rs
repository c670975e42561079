use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tokio::sync::{mpsc, oneshot};

use crate::{Reader, Reply, Request, Writer, socket};

type Outgoing = (u64, Request, Option<oneshot::Sender<Reply>>);

/// One connection to the broker, for any number of requests at once. Grants "until it disconnects" end with it.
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

    /// `None` if the broker went away. A request is never sent twice, and dropping the future cancels it.
    pub async fn ask(&self, request: Request) -> Option<Reply> {
        let id = self.next_id.fetch_add(1, Relaxed);
        let (sender, reply) = oneshot::channel();
        self.outgoing.send((id, request, Some(sender))).ok()?;
        let mut pending = Pending {
            client: self,
            id,
            is_answered: false,
        };
        let reply = reply.await.ok();
        pending.is_answered = true;
        reply
    }
}

struct Pending<'a> {
    client: &'a Client,
    id: u64,
    is_answered: bool,
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        if !self.is_answered {
            let _ = self.client.outgoing.send((self.id, Request::Cancel, None));
        }
    }
}

async fn relay(
    mut reader: Reader,
    mut writer: Writer,
    mut queue: mpsc::UnboundedReceiver<Outgoing>,
) -> Option<()> {
    let mut waiting: HashMap<u64, oneshot::Sender<Reply>> = HashMap::new();
    loop {
        tokio::select! {
            incoming = reader.receive() => {
                let (id, reply) = incoming?;
                if let Some(sender) = waiting.remove(&id) {
                    let _ = sender.send(reply.unwrap_or_else(Reply::Failed));
                }
            }
            outgoing = queue.recv() => {
                let (id, request, sender) = outgoing?;
                waiting.extend(sender.map(|sender| (id, sender)));
                writer.send(id, request).await.ok()?;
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
            let (first, second) = (
                peer.reader.receive().await.unwrap(),
                peer.reader.receive().await.unwrap(),
            );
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
        assert!(client.ask(Request::List).await.is_none() && client.is_closed());
    }

    #[tokio::test]
    async fn an_abandoned_request_is_cancelled() {
        let folder = tempfile::tempdir().unwrap();
        let listener = Listener::bind(folder.path()).unwrap();
        let client = Client::connect(folder.path()).await.unwrap().unwrap();
        let mut peer = listener.accept().await.unwrap();
        tokio::select! {
            _ = client.ask(Request::List) => panic!("nothing was answered"),
            request = peer.reader.receive() => assert!(matches!(request, Some((0, Ok(Request::List))))),
        }
        assert!(matches!(
            peer.reader.receive().await,
            Some((0, Ok(Request::Cancel)))
        ));
    }
}
