//! What a server has printed on stdout besides its messages.

use std::time::{Duration, Instant};

use crate::account::QUOTE_LIMIT;

/// A server that prints junk tends to print much, so one sample in this time is enough.
const SAMPLE_INTERVAL: Duration = Duration::from_secs(600);
const KEPT_LIMIT: usize = 32 << 10;

#[derive(Default)]
pub(crate) struct Junk {
    /// It waits for the next reply, since it may quote that reply's result.
    sample: Option<Sample>,
    /// When junk of each kind was last sampled: in a line of its own, and glued.
    sampled_at: [Option<Instant>; 2],
    /// All that came since the last message. A server that fails may have said why here.
    since_last_message: Vec<u8>,
}

struct Sample {
    text: String,
    is_glued: bool,
}

impl Junk {
    pub fn note(&mut self, line: &[u8], is_glued: bool) {
        if self.since_last_message.len() + line.len() < KEPT_LIMIT {
            self.since_last_message.extend(line);
            self.since_last_message.push(b'\n');
        }
        let sampled_at = &mut self.sampled_at[usize::from(is_glued)];
        let is_due = sampled_at.is_none_or(|time| time.elapsed() > SAMPLE_INTERVAL);
        if is_due && self.sample.is_none() {
            *sampled_at = Some(Instant::now());
            let text = without_data(&line[..line.len().min(QUOTE_LIMIT)]);
            self.sample = Some(Sample { text, is_glued });
        }
    }

    pub fn note_message(&mut self) {
        self.since_last_message.clear();
    }

    pub fn take_since_last_message(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.since_last_message)
    }

    /// An account of junk that has not been recorded yet. It is not masked.
    pub fn take_account(&mut self) -> Option<String> {
        let Sample { text, is_glued } = self.sample.take()?;
        let place = if is_glued {
            "on stdout, glued to a message"
        } else {
            "on stdout"
        };
        Some(format!("it printed text {place}: {text}"))
    }
}

/// A line up to its first object, which may hold anything that the server works on.
fn without_data(line: &[u8]) -> String {
    let text = String::from_utf8_lossy(line);
    match text.split_once('{') {
        Some((before, _)) => format!("{}{{…", before.trim_start()),
        None => text.trim().into(),
    }
}
