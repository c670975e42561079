//! Finds the messages in a server's stdout, and notes what else is there.

use mcptend_launch::Framing;
use serde_json::{Deserializer, Value};

use crate::json::Message;
use crate::session::is_message;
use crate::{Failure, LINE_LIMIT, MESSAGE_LIMIT, OUTPUT_LIMIT, Observation, Oddity, excerpt};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// How many of a line's opening braces are tried as the start of a message.
const BRACES_TRIED: usize = 8;
const READ_SIZE: usize = 16 << 10;

pub(super) struct Decoder {
    pub framing: Framing,
    buffer: Vec<u8>,
    /// Where the next line starts, and how far its end has been looked for.
    start: usize,
    searched: usize,
    /// Lines that may be the start of a message printed over several.
    gathered: Vec<u8>,
    bytes_read: usize,
    lines_read: usize,
}

impl Decoder {
    pub fn new(framing: Framing) -> Self {
        Self {
            framing,
            buffer: Vec::new(),
            start: 0,
            searched: 0,
            gathered: Vec::new(),
            bytes_read: 0,
            lines_read: 0,
        }
    }

    /// The buffer to read into.
    pub fn room(&mut self) -> &mut Vec<u8> {
        self.bytes_read += self.buffer.drain(..self.start).len();
        self.searched -= std::mem::take(&mut self.start);
        self.buffer.reserve(READ_SIZE);
        &mut self.buffer
    }

    pub fn unfinished(&self) -> String {
        excerpt(&self.buffer[self.start..])
    }

    pub fn next_message(&mut self, seen: &mut Observation) -> Result<Option<Value>, Failure> {
        let unfinished = self.buffer.len() - self.start + self.gathered.len();
        if unfinished > MESSAGE_LIMIT
            || self.bytes_read > OUTPUT_LIMIT
            || self.lines_read > LINE_LIMIT
        {
            return Err(Failure::Flooded);
        }
        if self.framing == Framing::ContentLength {
            let Some((message, range)) = embedded_message(&self.buffer[self.start..]) else {
                return Ok(None);
            };
            self.start += range.end;
            self.searched = self.start;
            return Ok(Some(message));
        }
        while let Some(length) = self.buffer[self.searched..]
            .iter()
            .position(|&byte| byte == b'\n')
        {
            let line = self.start..self.searched + length;
            (self.start, self.searched) = (line.end + 1, line.end + 1);
            self.lines_read += 1;
            if let Some(message) = decode(&self.buffer[line], &mut self.gathered, seen) {
                return Ok(Some(message));
            }
        }
        self.searched = self.buffer.len();
        Ok(None)
    }
}

fn decode(whole_line: &[u8], gathered: &mut Vec<u8>, seen: &mut Observation) -> Option<Value> {
    let line = whole_line
        .strip_prefix(BYTE_ORDER_MARK)
        .inspect(|_| seen.note(Oddity::ByteOrderMark))
        .unwrap_or(whole_line);
    let (text, stage) = (line.trim_ascii(), seen.stage);
    // This comes first, since a part of an odd reply could pass for a message with text around it.
    if gathered.is_empty()
        && text.starts_with(b"{")
        && let Some(message) = Message::parse(text)
    {
        return Some(message.noted_in(seen));
    }
    if let Some((message, range)) = embedded_message(text) {
        let around = [&text[..range.start], &text[range.end..]].concat();
        // A server that logs our own request back has not sent it.
        let is_echo = !around.is_empty() && message.get("method").is_some();
        if !is_echo {
            if !around.is_empty() {
                seen.note(Oddity::Glued {
                    text: excerpt(&around),
                    stage,
                });
            }
            if !gathered.is_empty() {
                seen.note(Oddity::Junk {
                    line: excerpt(&std::mem::take(gathered)),
                    stage,
                });
            }
            return Some(message);
        }
    }
    if text == b"{" || !gathered.is_empty() {
        gathered.extend(line);
        if line.starts_with(b"}") {
            let block = std::mem::take(gathered);
            let message = serde_json::from_slice(&block).ok().filter(is_message);
            seen.note(if message.is_some() {
                Oddity::SpreadOverLines
            } else {
                Oddity::Junk {
                    line: excerpt(&block),
                    stage,
                }
            });
            return message;
        }
    } else if !text.is_empty() {
        seen.note(Oddity::Junk {
            line: excerpt(text),
            stage,
        });
    }
    None
}

fn embedded_message(bytes: &[u8]) -> Option<(Value, std::ops::Range<usize>)> {
    let mut start = 0;
    for _ in 0..BRACES_TRIED {
        start += bytes[start..].iter().position(|&byte| byte == b'{')?;
        let mut values = Deserializer::from_slice(&bytes[start..]).into_iter::<Value>();
        match values.next()? {
            Ok(value) if is_message(&value) => {
                return Some((value, start..start + values.byte_offset()));
            }
            // What a structured log line holds inside is not a message either.
            Ok(_) => start += values.byte_offset(),
            Err(_) => start += 1,
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stage;

    const REPLY: &str = r#"{"jsonrpc":"2.0","id":1,"result":{}}"#;

    /// Feeds the text a byte at a time, which is the worst that a pipe can do.
    fn oddities(text: &str) -> Vec<Oddity> {
        let (mut decoder, mut seen, mut messages) =
            (Decoder::new(Framing::Lines), Observation::default(), 0);
        for byte in text.bytes() {
            decoder.room().push(byte);
            messages += usize::from(decoder.next_message(&mut seen).unwrap().is_some());
        }
        assert_eq!(messages, 1, "{text}");
        seen.oddities
    }

    #[test]
    fn each_way_to_spoil_a_reply_is_told_apart() {
        let stage = Stage::Start;
        let junk = |line: &str| Oddity::Junk {
            line: line.into(),
            stage,
        };
        assert_eq!(oddities(&format!("\n{REPLY}\r\n")), []);
        assert_eq!(
            oddities(&format!("3000\n{{\"level\":1}}\n{REPLY}\n")),
            [junk("3000"), junk("{\"level\":1}")]
        );
        assert_eq!(
            oddities(&format!("{{wait}} {REPLY}\n")),
            [Oddity::Glued {
                text: "{wait}".into(),
                stage
            }]
        );
        assert_eq!(
            oddities(&format!("\u{feff}{REPLY}\n")),
            [Oddity::ByteOrderMark]
        );
        assert_eq!(
            oddities("{\n \"jsonrpc\": \"2.0\",\n \"id\": 1,\n \"result\": {\n }\n}\n"),
            [Oddity::SpreadOverLines]
        );
        assert_eq!(
            oddities(&format!("{{\n port: 1\n}}\n{REPLY}\n")),
            [junk("{ port: 1}")]
        );
        let echo = r#"got {"jsonrpc":"2.0","id":1,"method":"ping"}"#;
        assert_eq!(oddities(&format!("{echo}\n{REPLY}\n")), [junk(echo)]);
    }
}
