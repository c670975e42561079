//! What the logs of several agents have in common: a file for each server, which follows it from start to end.

use std::collections::VecDeque;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use mcptend_diagnose::ServerError;
use mcptend_model::IncidentKind;

use super::call::Parsed;
use crate::digest::Digest;
use crate::event::{Event, What};
use crate::name::{Name, Separator};

/// How many of a server's last lines on stderr are searched for its error.
const STDERR_LINES: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// The reading began in the middle of the log.
    Unknown,
    Starting,
    Running,
    /// It has ended, or its agent is ending it.
    Stopped,
}

pub struct ServerLog {
    server: Option<Name>,
    pub folder: Option<Digest>,
    pub phase: Phase,
    stderr: VecDeque<String>,
}

/// A line of a log, with its time.
#[derive(Clone, Copy)]
pub struct Stamped<'a> {
    pub line: &'a [u8],
    pub time: Timestamp,
}

impl ServerLog {
    pub fn of(server: Option<&str>) -> Self {
        Self {
            server: server.and_then(|name| Name::new(name, Separator::None)),
            folder: None,
            phase: Phase::Unknown,
            stderr: VecDeque::new(),
        }
    }

    pub fn begin_start(&mut self) {
        self.phase = Phase::Starting;
        self.stderr.clear();
    }

    pub fn note_stderr(&mut self, text: &str) {
        self.stderr.extend(text.lines().map(String::from));
        let too_many = self.stderr.len().saturating_sub(STDERR_LINES);
        self.stderr.drain(..too_many);
        // A server that prints this much has pushed its start out of the part that is read.
        if too_many > 0 && self.phase == Phase::Unknown {
            self.phase = Phase::Running;
        }
    }

    pub fn started(&mut self, at: Stamped) -> Option<Parsed> {
        self.phase = Phase::Running;
        self.stderr.clear();
        self.event(at, What::Started)
    }

    /// The server has gone, which is a failed start or a death unless its agent was ending it.
    pub fn ended(&mut self, at: Stamped, words: &str) -> Option<Parsed> {
        let kind = match std::mem::replace(&mut self.phase, Phase::Stopped) {
            Phase::Starting => IncidentKind::FailedStart,
            Phase::Running => IncidentKind::Death,
            Phase::Unknown | Phase::Stopped => return None,
        };
        let stderr = self.stderr.make_contiguous().join("\n");
        let text = match ServerError::stated_in(&stderr) {
            Some(error) => format!("{words}; the server said: {error}"),
            None => words.into(),
        };
        self.event(at, What::Incident(kind, text))
    }

    pub fn junk(&self, at: Stamped, words: &str) -> Option<Parsed> {
        // The rest quotes the line, which may be a result.
        let (complaint, _) = words.split_once([':', '"']).unwrap_or((words, ""));
        self.event(at, What::Incident(IncidentKind::Junk, complaint.into()))
    }

    pub fn event(&self, at: Stamped, what: What) -> Option<Parsed> {
        Some(Parsed::of_event(Event {
            folder: self.folder,
            ..Event::of_line(at.line, at.time, self.server.clone()?, what)
        }))
    }
}

/// Splits a line such as `2026-02-04 18:00:28.330 [info] text`, whose time may name no zone, into its time and text.
pub fn stamped<'a>(line: &'a [u8], zone: &TimeZone) -> Option<(Stamped<'a>, &'a str)> {
    let (time, rest) = str::from_utf8(line).ok()?.split_once(" [")?;
    let time = match time.parse() {
        Ok(time) => time,
        Err(_) => zone.to_timestamp(time.parse::<DateTime>().ok()?).ok()?,
    };
    let (_level, text) = rest.split_once("] ")?;
    Some((Stamped { line, time }, text.trim_end()))
}
