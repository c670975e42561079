//! Joins the configs as they are now with what the last checks found, into a status.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use mcptend_checkup::{Case, Checkup, commonest_spelling, summary};
use mcptend_config::profile::Scope;
use mcptend_config::{Hold, Host, Profile};
use mcptend_model::{
    Agent, Calls, Clean, Entry, FileFault, History, Incident, Kind, Outcome, Region, Server,
    Severity, State, Status, name_key,
};
use mcptend_records::Row;
use mcptend_status::{Snapshot, prose};
use mcptend_store::Store;

use crate::outcomes::Outcomes;
use crate::record::{Checked, Checks, Record};
use crate::values::Values;

/// How many of an entry's last incidents the status holds.
const INCIDENTS: usize = 5;

pub(crate) struct Publisher<'a> {
    pub records: &'a mut BTreeMap<String, Record>,
    /// The keys of the cases that are being checked.
    pub checking: &'a BTreeSet<&'a String>,
    pub usage: &'a [Row],
}

impl Publisher<'_> {
    /// The status's files, servers and agents. Each change of state goes into its record's history.
    pub fn status(&mut self, mut checkup: Checkup) -> Status {
        // A case that has a verdict before any check is one that may not start.
        let were_held: Vec<bool> = checkup
            .cases
            .iter()
            .map(|case| case.verdict.is_some())
            .collect();
        self.recall_results(&mut checkup);
        checkup.conclude();

        let outcomes = Outcomes::of(&checkup);
        let host = from_home(&checkup.request.host);
        let mut servers: BTreeMap<String, Server> = BTreeMap::new();
        for (case, is_held) in checkup.cases.iter().zip(were_held) {
            let marks = checkup.marks_of(&case.entry).cloned().unwrap_or_default();
            let mut entry = self.entry(case, is_held, &outcomes, &host);
            entry.paused = marks.is_paused_in(&case.entry.agent.id);

            let server = servers.entry(name_key(&case.entry.name)).or_default();
            server.pinned = marks.pinned;
            server.hidden = marks.hidden;
            server.intended |= checkup.is_intended(&case.entry);
            server.entries.push(entry);
        }

        Status {
            files: file_faults(&outcomes, &host),
            servers: in_order(servers.into_values()),
            agents: agents(&checkup, &host),
            ..Status::default()
        }
    }

    /// Gives each case its last result, for the rules that compare entries with one another.
    fn recall_results(&self, checkup: &mut Checkup) {
        for case in &mut checkup.cases {
            if case.verdict.is_none()
                && let Some(record) = self.records.get(&case.key())
                && let Some(result) = &record.result
            {
                let tools = result.outcome.tools.iter().map(|tool| &*tool.name);
                case.recall(result.verdict(), tools);
            }
        }
    }

    /// `is_held` if its verdict is the checkup's own, and no earlier result counts.
    pub fn entry(
        &mut self,
        case: &Case,
        is_held: bool,
        outcomes: &Outcomes<'_>,
        host: &Host,
    ) -> Entry {
        let key = case.key();
        let now = Timestamp::now();
        let written = summary::server(case, &outcomes.masker);
        let calls = self.calls(&written);
        let checking = self.checking.contains(&key);
        let record = self.records.entry(key).or_default();

        let fresh = outcomes.outcome(case);
        let (outcome, checked) = match &record.result {
            _ if is_held => (fresh, None),
            Some(result) => (joined(fresh, result, written.line), Some(result.at)),
            None => (unchecked(fresh, checking), None),
        };
        record.note_state(outcome.state, now);

        let in_use = outcomes.checkup.request.records.history(&case.entry);
        let is_for_a_project = matches!(case.entry.layer.scope, Scope::Local | Scope::Project);
        let awaits_trust = case.entry.hold == Some(Hold::Untrusted);
        Entry {
            agent: Clean::plain(written.agent),
            path: Clean::plain(&host.shorten(&case.entry.file.path)),
            project: is_for_a_project
                .then(|| Clean::plain(&host.shorten(&case.entry.places.start))),
            transport: Clean::plain(written.transport),
            target: outcomes.target(case, &written),
            label: written.label,
            name: written.name,
            line: written.line,
            env: written.env,
            headers: written.headers,
            paused: false,
            starts: !is_held,
            trust: awaits_trust.then(|| Clean::plain(&case.entry.fingerprint())),
            checking,
            checked,
            outcome,
            history: record.history.clone(),
            comes_and_goes: record.comes_and_goes(now),
            calls,
            incidents: last_incidents(&in_use, case),
            failures: in_use.failures_by_tool(),
        }
    }

    fn calls(&self, server: &mcptend_report::Server) -> Option<Calls> {
        let mut rows = self.usage.iter();
        let row = rows.find(|row| row.agent == server.agent && row.server == server.name)?;
        Some(Calls {
            last_7_days: row.calls_7_days?,
            last_30_days: row.calls_30_days?,
            all: row.calls?,
        })
    }
}

/// A reader may be in any folder, so paths are written from the home folder.
pub(crate) fn from_home(host: &Host) -> Host {
    Host {
        cwd: host.home.clone(),
        ..host.clone()
    }
}

/// The worst first, each with the name and the state that follow from its entries.
pub(crate) fn in_order(servers: impl Iterator<Item = Server>) -> Vec<Server> {
    let mut servers: Vec<Server> = servers.map(summed_up).collect();
    servers.sort_by_key(|server| (server.health(), !server.pinned));
    servers
}

/// The status comes last, since readers watch it.
pub(crate) fn save(
    store: &Store,
    checks: &Checks,
    status: &Status,
) -> Result<(), mcptend_store::Error> {
    store.save_text("status.md", &prose::markdown(&Snapshot::of(status.clone())))?;
    store.save(checks)?;
    store.save(status)
}

/// The newest first, and without the values of the entry's variables.
fn last_incidents(history: &History, case: &Case) -> Vec<Incident> {
    let last = history.incidents.iter().rev().take(INCIDENTS);
    last.map(|incident| Incident {
        text: Values::of(&case.entry).hide(&incident.text),
        ..incident.clone()
    })
    .collect()
}

/// The last result, with what only shows beside the other entries, such as a fault of the file or a difference.
///
/// `fresh` has the latter. `line` is where the entry is now.
fn joined(fresh: Outcome, result: &Checked, line: usize) -> Outcome {
    let stored = &result.outcome;
    let mut findings = stored.findings.clone();
    for region in findings
        .iter_mut()
        .filter_map(|finding| finding.region.as_mut())
    {
        let moved = (region.line + line).saturating_sub(result.line);
        *region = Region::start_of_line(moved);
    }
    for finding in fresh.findings {
        if stored.findings.iter().all(|old| old.code != finding.code) {
            findings.push(finding);
        }
    }
    if fresh.state == stored.state {
        Outcome {
            findings,
            may_not_load: fresh.may_not_load,
            ..stored.clone()
        }
    } else {
        Outcome {
            findings,
            tools: Vec::new(),
            seconds: None,
            ..fresh
        }
    }
}

/// With no check on its way, an error in the config is the best that is known.
fn unchecked(fresh: Outcome, is_checking: bool) -> Outcome {
    let mut findings = fresh.findings.iter();
    if !is_checking
        && let Some(error) = findings
            .find(|finding| finding.severity == Severity::Error && finding.kind == Kind::Fault)
    {
        return Outcome {
            state: State::Broken,
            message: error.message.clone(),
            hint: error.hint.clone(),
            ..fresh
        };
    }
    Outcome {
        message: Clean::plain("it has not been checked yet"),
        ..fresh
    }
}

fn summed_up(mut server: Server) -> Server {
    server.entries.sort_by_key(Entry::health);
    server.name = commonest_spelling(server.entries.iter().map(|entry| &entry.name));
    let states = server.entries.iter().map(|entry| entry.outcome.state);
    server.state = states.min().unwrap_or_default();
    server
}

pub(crate) fn file_faults(outcomes: &Outcomes<'_>, host: &Host) -> Vec<FileFault> {
    let checkup = outcomes.checkup;
    let mut faults: Vec<FileFault> = Vec::new();
    for (index, (reading, notes)) in checkup.files.iter().enumerate() {
        for note in notes {
            let path = Clean::plain(&host.shorten(&reading.file.path));
            let finding = outcomes.file_finding(note, index);
            // Several agents may read one file.
            let is_listed = faults
                .iter()
                .any(|known| known.path == path && known.finding.code == finding.code);
            if finding.is_problem() && !is_listed {
                faults.push(FileFault {
                    path,
                    agent: Clean::plain(&reading.agent.id),
                    label: Clean::plain(&reading.label),
                    finding,
                });
            }
        }
    }
    let findings = checkup.path_findings(&outcomes.masker);
    for (finding, path_note) in findings.iter().zip(&checkup.path_notes) {
        if finding.severity == Severity::Info {
            continue;
        }
        faults.push(FileFault {
            path: Clean::plain(&host.shorten(&path_note.path)),
            agent: Clean::plain(&Profile::generic().id),
            label: Clean::plain("mcptend"),
            finding: finding.as_stored(),
        });
    }
    faults
}

fn agents(checkup: &Checkup, host: &Host) -> Vec<Agent> {
    let mut agents: BTreeMap<&str, Agent> = BTreeMap::new();
    for (reading, _) in &checkup.files {
        let agent = agents.entry(&reading.label).or_insert_with(|| Agent {
            id: Clean::plain(&reading.agent.id),
            name: Clean::plain(&reading.label),
            files: Vec::new(),
        });
        let path = Clean::plain(&host.shorten(&reading.file.path));
        if !agent.files.contains(&path) {
            agent.files.push(path);
        }
    }
    agents.into_values().collect()
}
