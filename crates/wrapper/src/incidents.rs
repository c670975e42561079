//! Appends to the file from which `log` and the findings learn what the wrapper has seen.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use jiff::Timestamp;
use mcptend_launch::Process;
use mcptend_model::{Incident, IncidentKind};
use mcptend_redact::{Clean, Secrets};
use mcptend_store::{Store, VERSION};
use serde::Serialize;

use crate::Job;
use crate::account::known_secrets;

const FILE: &str = "incidents.jsonl";
const OLD_FILE: &str = "incidents.old.jsonl";
const FILE_LIMIT: u64 = 1 << 20;

pub(crate) struct Incidents {
    store: Option<Store>,
    agent: Option<String>,
    server: Option<String>,
    process: Process,
    has_noted_flood: AtomicBool,
}

#[derive(Serialize)]
struct Record<'a> {
    version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    server: Option<&'a str>,
    /// For a wrapper that has not been told both of those.
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<Vec<Clean>>,
    #[serde(flatten)]
    incident: Incident,
}

impl Incidents {
    pub fn of(job: &Job) -> Self {
        Self {
            store: job.store.clone().filter(|_| !job.is_trial),
            agent: job.options.agent.clone(),
            server: job.options.name.clone(),
            process: job.process.clone(),
            has_noted_flood: AtomicBool::new(false),
        }
    }

    /// An incident that cannot be written is lost, since the server matters more.
    pub fn note(&self, kind: IncidentKind, tool: Option<Clean>, text: Clean) {
        let Some(store) = &self.store else {
            return;
        };
        let is_named = self.agent.is_some() && self.server.is_some();
        let record = Record {
            version: VERSION,
            agent: self.agent.as_deref(),
            server: self.server.as_deref(),
            command: (!is_named).then(|| self.command()),
            incident: Incident {
                time: Timestamp::now(),
                kind,
                tool,
                text,
            },
        };
        if let Ok(line) = serde_json::to_string(&record) {
            let _ = store.append(FILE, OLD_FILE, FILE_LIMIT, &line);
        }
    }

    /// Only the first of a session is kept.
    pub fn note_flood(&self, text: &str) {
        if !self.has_noted_flood.swap(true, Relaxed) {
            self.note(IncidentKind::StderrFlood, None, Clean::plain(text));
        }
    }

    fn command(&self) -> Vec<Clean> {
        let masker = known_secrets(&self.process, Secrets::default()).masker();
        let mut words = vec![masker.text(&self.process.command)];
        words.extend(masker.arguments(&self.process.args));
        words
    }
}
