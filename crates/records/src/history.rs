//! Joins the events of one server into its history. One fault often leaves traces in several records.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use mcptend_model::{Clean, History, Incident, IncidentKind, ToolCall};

use crate::event::{Answer, Event, Outcome, What};

/// Records that are this close in time tell of one death.
const SAME_MOMENT: SignedDuration = SignedDuration::from_secs(2);
/// An unclear error is a fault once so many calls in a row have got it, or fewer if they were of several tools.
const STREAK: usize = 5;
const STREAK_ACROSS_TOOLS: usize = 3;

/// `events` are those of `server`, the oldest first. `wrapped` is what the wrapper has seen of it.
pub fn history(server: &str, events: &[&Event], wrapped: Vec<Incident>) -> History {
    let mut builder = Builder::default();
    for event in events {
        builder.add(server, event, events);
    }
    builder.end_streak();

    let mut history = builder.history;
    history.incidents.extend(wrapped);
    history.incidents.sort_by_key(|incident| incident.time);
    history.incidents = merged(history.incidents);
    history
}

#[derive(Default)]
struct Builder {
    history: History,
    /// It has died, and has shown no life since.
    is_dead: bool,
    last_words: Option<String>,
    /// The unclear errors of the last calls, which all had the same.
    streak: Vec<Incident>,
}

impl Builder {
    fn add(&mut self, server: &str, event: &Event, all: &[&Event]) {
        let incident = |kind, text: &str| Incident {
            time: event.time,
            kind,
            tool: None,
            text: Clean::plain(text),
        };
        match &event.what {
            What::Call(answer) if was_interrupted(event.time, answer, all) => {}
            What::Call(answer) => {
                let tool = Clean::plain(&event.server.tool(server, &answer.tool));
                self.add_call(event.time, tool, answer);
            }
            What::Started => {
                self.history.last_start = Some(event.time);
                self.show_life();
            }
            What::Incident(kind, text) => self.add_incident(incident(*kind, text)),
            What::LastWords(text) => self.add_last_words(event.time, text),
            What::Interrupted => {}
        }
    }

    fn add_call(&mut self, time: Timestamp, tool: Clean, answer: &Answer) {
        let incident = |kind, text: &str| Incident {
            time,
            kind,
            tool: Some(tool.clone()),
            text: Clean::plain(text),
        };
        match &answer.outcome {
            Outcome::Succeeded | Outcome::Mistake => {
                self.show_life();
                self.end_streak();
            }
            Outcome::Unclear(text) => self.extend_streak(incident(IncidentKind::ServerError, text)),
            Outcome::Fault(kind, text) => self.add_incident(incident(*kind, text)),
            Outcome::FoundDead if self.is_dead => {}
            Outcome::FoundDead => self.add_incident(Incident {
                tool: None,
                ..incident(IncidentKind::Death, "a call found it dead")
            }),
        }
        self.history.calls.push(ToolCall {
            time,
            tool,
            millis: answer.millis,
            bytes: answer.bytes,
            has_failed: !matches!(
                answer.outcome,
                Outcome::Succeeded | Outcome::Fault(IncidentKind::HugeResult, _)
            ),
        });
    }

    fn add_incident(&mut self, mut incident: Incident) {
        if incident.kind == IncidentKind::Death {
            self.is_dead = true;
            if let Some(words) = self.last_words.take() {
                quote(&words, &mut incident);
            }
        }
        self.history.incidents.push(incident);
    }

    /// They may be logged just after the call that they end, or long before one that finds the server dead.
    fn add_last_words(&mut self, time: Timestamp, words: &str) {
        match self.history.incidents.last_mut() {
            Some(last) if last.kind == IncidentKind::Death && is_same_moment(last.time, time) => {
                quote(words, last)
            }
            _ => self.last_words = Some(words.into()),
        }
    }

    fn show_life(&mut self) {
        self.is_dead = false;
        self.last_words = None;
    }

    fn extend_streak(&mut self, error: Incident) {
        if self
            .streak
            .last()
            .is_some_and(|last| wording(last) != wording(&error))
        {
            self.end_streak();
        }
        self.streak.push(error);
    }

    fn end_streak(&mut self) {
        let streak = std::mem::take(&mut self.streak);
        let tools: BTreeSet<_> = streak.iter().map(|error| &error.tool).collect();
        let enough = if tools.len() > 1 {
            STREAK_ACROSS_TOOLS
        } else {
            STREAK
        };
        if streak.len() >= enough {
            self.history.incidents.extend(streak);
        }
    }
}

/// Its words, without the ids and times that differ from call to call. A short number may be an argument.
fn wording(incident: &Incident) -> Vec<&str> {
    let is_id = |word: &str| word.matches(char::is_numeric).count() >= 4;
    incident
        .text
        .split(' ')
        .filter(|word| !is_id(word))
        .collect()
}

/// The log tells whose they are only by their time.
fn quote(words: &str, death: &mut Incident) {
    death.text = Clean::plain(&format!(
        "{}; just before, a server said: {words}",
        death.text
    ));
}

fn was_interrupted(time: Timestamp, answer: &Answer, all: &[&Event]) -> bool {
    let is_quit =
        |event: &&Event| event.what == What::Interrupted && is_same_moment(event.time, time);
    matches!(answer.outcome, Outcome::Fault(IncidentKind::Death, _)) && all.iter().any(is_quit)
}

fn is_same_moment(one: Timestamp, other: Timestamp) -> bool {
    one.duration_since(other).abs() <= SAME_MOMENT
}

/// Makes one incident of the traces that a death or a failed start has left in several records.
fn merged(incidents: Vec<Incident>) -> Vec<Incident> {
    let mut kept: Vec<Incident> = Vec::new();
    for incident in incidents {
        let is_ending = matches!(
            incident.kind,
            IncidentKind::Death | IncidentKind::FailedStart
        );
        let mut recent = kept
            .iter_mut()
            .rev()
            .take_while(|earlier| is_same_moment(earlier.time, incident.time));
        match recent.find(|earlier| is_ending && earlier.kind == incident.kind) {
            Some(earlier) => {
                earlier.tool = earlier.tool.take().or(incident.tool);
                if incident.text.len() > earlier.text.len() {
                    earlier.text = incident.text;
                }
            }
            None => kept.push(incident),
        }
    }
    kept
}
