//! Why a file gives no tree.

use super::span::Span;

#[derive(Clone, Debug)]
pub enum Unreadable {
    Missing,
    /// A folder, a pipe or a device.
    NotAFile,
    /// Over the limit for its kind of file, which for a config is [`FILE_LIMIT`](crate::FILE_LIMIT).
    TooLarge,
    /// JSON with more than [`KEY_LIMIT`](crate::KEY_LIMIT) keys or items at its top level.
    TooManyKeys,
    /// The part that holds its servers is over [`SERVERS_LIMIT`](crate::SERVERS_LIMIT).
    ServersTooLarge,
    /// YAML with more values, levels or copies by alias than the parser may follow. It may well be valid.
    TooComplex,
    /// With the reason, in a message's words.
    Inaccessible(String),
    NotUtf8 {
        is_utf16: bool,
        /// That of the first invalid byte.
        line: usize,
    },
    Syntax(SyntaxError),
}

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub span: Span,
    /// It never quotes the file, which may hold secrets.
    pub message: String,
}
