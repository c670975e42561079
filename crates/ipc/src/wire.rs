//! How messages travel: one JSON object a line. A reply has the id of its request, and replies come
//! in any order.

use std::io;

use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio_util::codec::{FramedRead, LinesCodec};

const VERSION: u32 = 1;
/// In bytes. A line may hold a whole screenshot.
const LINE_LIMIT: usize = 64 * 1024 * 1024;

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u32,
    id: u64,
    body: T,
}

/// The receiving half of a connection.
pub struct Reader(FramedRead<Box<dyn AsyncRead + Send + Unpin>, LinesCodec>);

/// The sending half of a connection.
pub struct Writer(Box<dyn AsyncWrite + Send + Unpin>);

pub(crate) fn split(stream: impl AsyncRead + AsyncWrite + Send + 'static) -> (Reader, Writer) {
    let (read_half, write_half) = tokio::io::split(stream);
    let codec = LinesCodec::new_with_max_length(LINE_LIMIT);
    let reader = Reader(FramedRead::new(Box::new(read_half), codec));
    (reader, Writer(Box::new(write_half)))
}

impl Reader {
    /// The next id, with its message or why that cannot be read.
    ///
    /// `None` ends the connection: it has closed, or a line has come that has no id to reply to.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> Option<(u64, Result<T, String>)> {
        let line = self.0.next().await?.ok()?;
        let envelope: Envelope<Value> = serde_json::from_str(&line).ok()?;
        Some((envelope.id, open(envelope)))
    }
}

fn open<T: DeserializeOwned>(envelope: Envelope<Value>) -> Result<T, String> {
    if envelope.version != VERSION {
        return Err(
            "mcptend and mcptend-app are of different releases. Restart the app and the agent."
                .into(),
        );
    }
    serde_json::from_value(envelope.body)
        .map_err(|error| format!("The message cannot be read: {error}."))
}

impl Writer {
    pub async fn send(&mut self, id: u64, body: impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(&Envelope {
            version: VERSION,
            id,
            body,
        })?;
        line.push(b'\n');
        self.0.write_all(&line).await
    }
}
