//! Cuts a server's stdout into messages and junk.

use serde::de::IgnoredAny;
use serde_json::Deserializer;

use crate::LINE_LIMIT;
use crate::message::{Line, Message};

const READ_SIZE: usize = 16 << 10;
/// How many objects that do not parse are tried in one line, which keeps the search linear.
const BROKEN_OBJECTS_TRIED: usize = 16;
/// The longest message that is put together from several lines.
const BLOCK_LIMIT: usize = 1 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(crate) enum Piece {
    Line(Line),
    /// A message that shared its line with other text. It may be only a log's copy of one.
    Glued(Message),
    /// It is meant as a message but is no strict JSON, as with Python's `NaN`. That is for the agent to judge.
    Unreadable(Vec<u8>),
    Junk(Vec<u8>),
}

#[derive(Default)]
pub(crate) struct Decoder {
    buffer: Vec<u8>,
    /// So much of the buffer is known to hold no line end.
    searched: usize,
    /// The lines since a lone `{`, which may be a message that is printed over several.
    block: Vec<u8>,
}

impl Decoder {
    /// The buffer to append the next output to.
    pub fn read_buffer(&mut self) -> &mut Vec<u8> {
        self.buffer.reserve(READ_SIZE);
        &mut self.buffer
    }

    /// The pieces in all the whole lines that have been read.
    pub fn pieces(&mut self) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let mut start = 0;
        while let Some(offset) = memchr::memchr(b'\n', &self.buffer[self.searched..]) {
            let end = self.searched + offset;
            self.decode(self.buffer[start..end].to_vec(), &mut pieces);
            start = end + 1;
            self.searched = start;
        }
        if start > 0 {
            self.buffer.drain(..start);
            self.buffer.shrink_to(2 * READ_SIZE);
        }
        if self.buffer.len() > LINE_LIMIT {
            self.buffer = Vec::new();
            pieces.push(Piece::Junk(b"a line of over 256 MiB".into()));
        }
        self.searched = self.buffer.len();
        pieces
    }

    /// What has no line end yet. No client reads that as a message.
    pub fn take_unfinished(&mut self) -> Vec<u8> {
        self.searched = 0;
        std::mem::take(&mut self.buffer)
    }

    /// The same, or nothing if a message may have begun in it.
    pub fn take_unfinished_text(&mut self) -> Vec<u8> {
        if !self.block.is_empty() || memchr::memchr(b'{', &self.buffer).is_some() {
            return Vec::new();
        }
        self.take_unfinished()
    }

    fn decode(&mut self, mut line: Vec<u8>, pieces: &mut Vec<Piece>) {
        if line.starts_with(BYTE_ORDER_MARK) {
            line.drain(..BYTE_ORDER_MARK.len());
        }
        let is_indented = line.first().is_some_and(u8::is_ascii_whitespace);
        if !self.block.is_empty() {
            let belongs = is_indented || line.starts_with(b"\"") || line.trim_ascii() == b"}";
            if belongs && self.block.len() < BLOCK_LIMIT {
                return self.add_to_block(&line, pieces);
            }
            pieces.push(Piece::Junk(std::mem::take(&mut self.block)));
        }
        match Line::parse(line) {
            Ok(line) => pieces.push(Piece::Line(line)),
            Err(text) if text.trim_ascii_end() == b"{" => self.block.push(b'{'),
            Err(text) if text.trim_ascii().is_empty() => {}
            Err(text) => pieces.extend(take_apart(text)),
        }
    }

    /// A `}` that is not indented ends the block.
    fn add_to_block(&mut self, line: &[u8], pieces: &mut Vec<Piece>) {
        self.block.extend(line.trim_ascii_end());
        if line.starts_with(b"}") {
            let whole = Line::parse(std::mem::take(&mut self.block));
            pieces.push(whole.map_or_else(Piece::Junk, Piece::Line));
        }
    }
}

/// The junk in a line, and then the messages that it is glued to.
fn take_apart(line: Vec<u8>) -> Vec<Piece> {
    let mut messages = Vec::new();
    let mut junk = Vec::new();
    let mut rest = &line[..];
    let mut broken = 0;
    while broken < BROKEN_OBJECTS_TRIED
        && let Some(start) = memchr::memchr(b'{', rest)
    {
        let length = object_length(&rest[start..]);
        let (before, following) = rest.split_at(start + length.unwrap_or(1));
        match Message::parse(before[start..].to_vec()) {
            Ok(message) => {
                junk.extend(&before[..start]);
                messages.push(Piece::Glued(message));
            }
            Err(_) => junk.extend(before),
        }
        if length.is_none() && following.starts_with(b"\"") {
            broken += 1;
        }
        rest = following;
    }
    junk.extend(rest);

    if messages.is_empty() && looks_like_a_message(&line) {
        return vec![Piece::Unreadable(line)];
    }
    if !junk.trim_ascii().is_empty() {
        messages.insert(0, Piece::Junk(junk));
    }
    messages
}

/// The length of the JSON value at the start of `text`.
fn object_length(text: &[u8]) -> Option<usize> {
    let mut values = Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    Some(values.byte_offset())
}

fn looks_like_a_message(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    line.starts_with(b"{\"")
        && line.ends_with(b"}")
        && memchr::memmem::find(line, b"\"jsonrpc\"").is_some()
        && object_length(line).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPLY: &str = r#"{"jsonrpc":"2.0","id":1,"result":{"a":"}{"}}"#;

    /// The output arrives a byte at a time.
    fn decoded(output: &[u8]) -> Vec<String> {
        let mut decoder = Decoder::default();
        let mut pieces = Vec::new();
        for &byte in output {
            decoder.read_buffer().push(byte);
            pieces.extend(decoder.pieces());
        }
        let describe = |piece| {
            let (kind, bytes) = match piece {
                Piece::Line(line) => ("line", line.filtered(|each| Some(each.bytes)).unwrap()),
                Piece::Glued(message) => ("glued", message.bytes),
                Piece::Unreadable(bytes) => ("unreadable", bytes),
                Piece::Junk(bytes) => ("junk", bytes),
            };
            format!("{kind} {}", String::from_utf8_lossy(&bytes)).replace(REPLY, "R")
        };
        pieces.into_iter().map(describe).collect()
    }

    #[test]
    fn messages_are_told_from_junk() {
        for (output, expected) in [
            ("R\r\n\n[R, R]\n", &["line R\r", "line [R, R]"][..]),
            ("\u{feff}R\n", &["line R"]),
            ("50% {{{ R done\n", &["junk 50% {{{  done", "glued R"]),
            ("RR\n", &["glued R", "glued R"]),
            ("{\"level\":1}R\n", &["junk {\"level\":1}", "glued R"]),
            ("{\"sent\":R}\n", &["junk {\"sent\":R}"]),
            (
                "[1]\n{\"method\":\"GET\"}\n",
                &["junk [1]", "junk {\"method\":\"GET\"}"],
            ),
            ("{\n  a: 1\n}\n", &["junk {  a: 1}"]),
            ("{\nR\n", &["junk {", "line R"]),
            (
                "{\n \"id\": 1,\n \"result\": {\n }\n}\n",
                &["line { \"id\": 1, \"result\": { }}"],
            ),
            ("{\"jsonrpc\":NaN}\n", &["unreadable {\"jsonrpc\":NaN}"]),
        ] {
            let output = output.replace('R', REPLY);
            assert_eq!(decoded(output.as_bytes()), expected, "{output}");
        }
    }

    #[test]
    fn text_that_is_no_unicode_does_not_make_a_reply_junk() {
        let pieces = decoded(b"{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":\"caf\xe9 \\ud83d\"}\n");
        assert!(pieces[0].starts_with("line "), "{pieces:?}");
    }
}
