//! One JSON object a line. A reply has the id of its request, and replies come in any order.

use std::io;

use futures_util::StreamExt;
use mcptend_store::{Grants, Level, LoggedCall};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio_util::codec::{FramedRead, LinesCodec};

const VERSION: u32 = 1;
const LINE_LIMIT: usize = 64 << 20;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Request {
    Call {
        agent: String,
        tool: String,
        arguments: Map<String, Value>,
    },
    /// Stops the call that has the same id. It has no reply of its own.
    Cancel,
    List,
    /// The app with this name or id, or all apps.
    Revoke(Option<String>),
    Log,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reply {
    Done(Output),
    Failed(String),
    Listing(Listing),
    /// The names of the apps.
    Revoked(Vec<String>),
    Log(Vec<LoggedCall>),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Output {
    pub text: String,
    pub picture: Option<Picture>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Picture {
    pub media_type: String,
    pub base64: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Listing {
    pub paused: bool,
    pub grants: Vec<Listed>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Listed {
    pub id: String,
    pub name: String,
    pub level: Level,
    pub denied: Option<Level>,
    /// How long it lasts, in words.
    pub term: String,
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self {
            text,
            picture: None,
        }
    }
}

impl Listing {
    pub const ALWAYS: &str = "always";

    pub fn of(grants: &Grants, term: &str) -> Self {
        let listed = grants.apps.iter().map(|(id, grant)| Listed {
            id: id.clone(),
            name: grant.name.clone(),
            level: grant.level,
            denied: grant.denied,
            term: term.into(),
        });
        Self {
            paused: grants.paused,
            grants: listed.collect(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u32,
    id: u64,
    body: T,
}

pub struct Reader(FramedRead<Box<dyn AsyncRead + Send + Unpin>, LinesCodec>);
pub struct Writer(Box<dyn AsyncWrite + Send + Unpin>);

pub(crate) fn split(stream: impl AsyncRead + AsyncWrite + Send + 'static) -> (Reader, Writer) {
    let (reader, writer) = tokio::io::split(stream);
    (
        Reader(FramedRead::new(
            Box::new(reader),
            LinesCodec::new_with_max_length(LINE_LIMIT),
        )),
        Writer(Box::new(writer)),
    )
}

impl Reader {
    /// The next id, with its message or why that cannot be read. A line without an id ends the connection.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> Option<(u64, Result<T, String>)> {
        let envelope: Envelope<Value> = serde_json::from_str(&self.0.next().await?.ok()?).ok()?;
        let body = if envelope.version == VERSION {
            serde_json::from_value(envelope.body)
                .map_err(|error| format!("The message cannot be read: {error}."))
        } else {
            Err(
                "mcptend and mcptend-app are of different releases. Restart the app and the agent."
                    .into(),
            )
        };
        Some((envelope.id, body))
    }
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
