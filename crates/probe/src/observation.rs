//! What a probe saw. All text in here is the server's own, unmasked.

use std::io;
use std::time::Duration;

use mcptend_launch::Transport;
use mcptend_redact::Secret;
use serde_json::Value;

const ODDITY_LIMIT: usize = 32;
const EXCERPT_LIMIT: usize = 4096;

#[derive(Clone, Debug, Default)]
pub struct Observation {
    /// The last stage reached.
    pub stage: Stage,
    pub failure: Option<Failure>,
    pub transport: Option<Transport>,
    /// Until the tools were listed, or the probe failed.
    pub elapsed: Duration,
    /// How long the server wanted the processor while other probes had taken all of it.
    pub crowded: Duration,
    pub greeting: Option<Greeting>,
    pub tools: Vec<Value>,
    /// How many tools each page held.
    pub tool_pages: Vec<usize>,
    pub resources: Option<usize>,
    pub prompts: Option<usize>,
    pub oddities: Vec<Oddity>,
    pub stderr: Stderr,
    /// Values that a header command printed.
    pub secrets: Vec<Secret>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    #[default]
    Start,
    Discovery,
    Handshake,
    Listing,
    Ready,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Greeting {
    pub protocol: String,
    pub capabilities: Vec<String>,
    pub version: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Stderr {
    /// The first and the last lines of a long stream, or all of a short one.
    pub text: String,
    /// How much was written before the tools were listed.
    pub bytes: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    Spawn(io::ErrorKind, String),
    Exited(Exit),
    /// It closed its output or its stream, and did not exit.
    HungUp,
    Silent(Silence),
    Refused(RpcError),
    /// A reply lacks what the protocol requires.
    Malformed(String),
    /// It sent more than `MESSAGE_LIMIT` in one piece.
    Flooded,
    Network(NetworkFault, String),
    Status(Status),
    Redirected {
        status: u16,
        to: String,
        same_origin: bool,
    },
    NotMcp {
        content_type: String,
        body: String,
    },
    /// The URL, or the header of this name, cannot be sent.
    BadRequest {
        header: Option<String>,
    },
    HeaderCommand(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal(i32),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Silence {
    pub waited: Duration,
    pub ports: Vec<u16>,
    pub busy: bool,
    /// What it wrote after its last line end.
    pub unfinished: String,
    /// Whether its reply came out once its input was closed.
    pub answered_at_exit: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RpcError {
    pub code: i64,
    pub message: String,
    /// The protocol revisions that the server named.
    pub supported: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NetworkFault {
    UnknownHost,
    Refused,
    Certificate,
    NotTls,
    Proxy,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    pub code: u16,
    pub body: String,
    /// The `WWW-Authenticate` header.
    pub challenge: Option<String>,
    pub sign_in: SignIn,
}

/// What the server publishes about signing in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SignIn {
    Unknown,
    Offered { registers_clients: bool },
    Broken(String),
}

/// A departure from the protocol that the probe got past.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Oddity {
    /// A whole line on stdout that is no message.
    Junk {
        line: String,
        stage: Stage,
    },
    /// Text on the same line as a message.
    Glued {
        text: String,
        stage: Stage,
    },
    ByteOrderMark,
    SpreadOverLines,
    /// A reply holds bytes of another encoding.
    NotUtf8,
    /// A reply holds half of a pair of `\u` escapes, as when an emoji is cut.
    LoneSurrogate,
    /// A reply is nested more deeply than a strict parser follows.
    DeepNesting,
    /// A reply to a notification, or to nothing.
    StrayReply,
    ExtraKey(String),
    NullError,
    UnknownVersion(String),
    MissingServerInfo,
    NullCursor,
    /// The cursor repeats, or the pages pass `PAGE_LIMIT`.
    EndlessPages,
    ListFailed {
        list: &'static str,
        code: Option<i64>,
        reason: String,
    },
    /// It went on running after its input was closed and it was asked to stop.
    Lingered,
}

impl Observation {
    pub(crate) fn note(&mut self, oddity: Oddity) {
        // Each kind and stage has its own allowance, so that a long banner cannot hide what follows it.
        let is_alike = |other: &&Oddity| match (other, &oddity) {
            (Oddity::Junk { stage: first, .. }, Oddity::Junk { stage: second, .. }) => {
                first == second
            }
            (other, oddity) => std::mem::discriminant(*other) == std::mem::discriminant(oddity),
        };
        if self.oddities.iter().filter(is_alike).count() < ODDITY_LIMIT
            && !self.oddities.contains(&oddity)
        {
            self.oddities.push(oddity);
        }
    }

    /// The lines on stdout that were no messages.
    pub fn junk(&self) -> impl Iterator<Item = &str> {
        self.oddities.iter().filter_map(|oddity| {
            if let Oddity::Junk { line, .. } = oddity {
                Some(&**line)
            } else {
                None
            }
        })
    }
}

impl Failure {
    pub(crate) fn silent(waited: Duration) -> Self {
        Self::Silent(Silence {
            waited,
            ..Silence::default()
        })
    }

    pub fn is_unauthorized(&self) -> bool {
        matches!(
            self,
            Self::Status(Status {
                code: 401 | 403,
                ..
            })
        )
    }
}

impl std::fmt::Display for Exit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            // Windows's own codes for a crash are known in this form.
            Self::Code(code @ ..-255) => write!(formatter, "exit code {code:#010X}"),
            Self::Code(code) => write!(formatter, "exit code {code}"),
            Self::Signal(signal) => write!(formatter, "signal {signal}"),
        }
    }
}

/// Far more than a report quotes, so that masking sees the whole of any secret in the quoted part.
pub(crate) fn excerpt(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..bytes.len().min(EXCERPT_LIMIT)])
        .trim()
        .to_owned()
}
