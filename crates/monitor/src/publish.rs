//! Joins the configs as they are now with what the last checks found, into a status.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use mcptend_checkup::{Case, Checkup, Verdict, commonest_spelling, summary};
use mcptend_config::profile::Scope;
use mcptend_config::{Hold, Host, Profile, name_key};
use mcptend_redact::Clean;
use mcptend_status::{
    Agent, Calls, Entry, FileFault, Finding, Outcome, Server, Severity, State, Status,
};
use mcptend_usage::Row;

use crate::outcome::Teller;
use crate::record::{Checked, Record};

pub(crate) struct Publisher<'a> {
    pub records: &'a mut BTreeMap<String, Record>,
    /// The keys of the cases that are being checked.
    pub checking: &'a BTreeSet<&'a String>,
    pub usage: &'a [Row],
}

impl Publisher<'_> {
    /// The status's files, servers and agents. Each change of state goes into its record's history.
    pub fn status(&mut self, mut checkup: Checkup) -> Status {
        let were_held: Vec<bool> = checkup
            .cases
            .iter()
            .map(|case| case.verdict.is_some())
            .collect();
        for case in checkup
            .cases
            .iter_mut()
            .filter(|case| case.verdict.is_none())
        {
            if let Some(Checked { outcome, .. }) = self
                .records
                .get(&case.key())
                .and_then(|record| record.result.as_ref())
            {
                case.recall(
                    verdict_of(outcome),
                    outcome.tools.iter().map(|tool| &*tool.name),
                );
            }
        }
        checkup.conclude();
        let teller = Teller {
            checkup: &checkup,
            masker: &checkup.masker(),
        };
        // A reader may be in any folder.
        let host = Host {
            cwd: checkup.request.host.home.clone(),
            ..checkup.request.host.clone()
        };
        let mut servers: BTreeMap<String, Server> = BTreeMap::new();
        for (case, is_held) in checkup.cases.iter().zip(were_held) {
            let server = servers.entry(name_key(&case.entry.name)).or_default();
            let marks = checkup.marks_of(&case.entry).cloned().unwrap_or_default();
            (server.pinned, server.hidden) = (marks.pinned, marks.hidden);
            server.intended |= checkup.is_intended(&case.entry);
            let paused = marks.is_paused_in(&case.entry.agent.id);
            server.entries.push(Entry {
                paused,
                ..self.entry(case, is_held, &teller, &host)
            });
        }
        let mut servers: Vec<Server> = servers.into_values().map(finished).collect();
        servers.sort_by_key(|server| (server.health(), !server.pinned));
        Status {
            files: faults(&teller, &host),
            servers,
            agents: agents(&checkup, &host),
            ..Status::default()
        }
    }

    fn entry(&mut self, case: &Case, is_held: bool, teller: &Teller<'_>, host: &Host) -> Entry {
        let (key, now, written) = (
            case.key(),
            Timestamp::now(),
            summary::server(case, teller.masker),
        );
        let (record, checking) = (
            self.records.entry(key.clone()).or_default(),
            self.checking.contains(&key),
        );
        let result = record.result.as_ref().filter(|_| !is_held);
        let outcome = match (teller.outcome(case), result) {
            (fresh, Some(result)) => joined(fresh, result, written.line),
            (fresh, None) if is_held => fresh,
            (fresh, None) => unchecked(fresh, checking),
        };
        let checked = result.map(|result| result.at);
        record.note_state(outcome.state, now);
        let counted = self
            .usage
            .iter()
            .find(|row| row.agent == written.agent && row.server == written.name);
        let is_for_a_project = matches!(case.entry.layer.scope, Scope::Local | Scope::Project);
        Entry {
            agent: Clean::plain(written.agent),
            path: Clean::plain(&host.shorten(&case.entry.file.path)),
            project: is_for_a_project
                .then(|| Clean::plain(&host.shorten(&case.entry.places.start))),
            transport: Clean::plain(written.transport),
            target: teller.target(case, &written),
            label: written.label,
            name: written.name,
            line: written.line,
            env: written.env,
            headers: written.headers,
            paused: false,
            starts: !is_held,
            trust: (case.entry.hold == Some(Hold::Untrusted))
                .then(|| Clean::plain(&case.entry.fingerprint())),
            checking,
            checked,
            outcome,
            history: record.history.clone(),
            comes_and_goes: record.comes_and_goes(now),
            calls: counted.and_then(|row| {
                Some(Calls {
                    last_7_days: row.calls_7_days?,
                    last_30_days: row.calls_30_days?,
                    all: row.calls?,
                })
            }),
        }
    }
}

pub(crate) fn verdict_of(outcome: &Outcome) -> Verdict {
    Verdict::new(
        outcome.state,
        &*outcome.message,
        outcome.hint.as_deref().unwrap_or(""),
    )
}

/// `fresh` has what only shows beside the other entries, such as a fault of the file or a difference.
fn joined(fresh: Outcome, result: &Checked, line: usize) -> Outcome {
    let moved = |finding: &Finding| Finding {
        line: finding
            .line
            .map(|old| (old + line).saturating_sub(result.line)),
        ..finding.clone()
    };
    let mut findings: Vec<Finding> = result.outcome.findings.iter().map(moved).collect();
    let is_new = |finding: &Finding| {
        result
            .outcome
            .findings
            .iter()
            .all(|old| old.code != finding.code)
    };
    findings.extend(fresh.findings.into_iter().filter(is_new));
    if fresh.state == result.outcome.state {
        Outcome {
            findings,
            ..result.outcome.clone()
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
    match fresh
        .findings
        .iter()
        .find(|finding| finding.severity == Severity::Error && !is_checking)
    {
        Some(error) => Outcome {
            state: State::Broken,
            message: error.message.clone(),
            hint: error.hint.clone(),
            ..fresh
        },
        None => Outcome {
            message: Clean::plain("it has not been checked yet"),
            ..fresh
        },
    }
}

fn finished(mut server: Server) -> Server {
    server.entries.sort_by_key(Entry::health);
    let name = commonest_spelling(server.entries.iter().map(|entry| &entry.name));
    let state = server
        .entries
        .iter()
        .map(|entry| entry.outcome.state)
        .min()
        .unwrap_or_default();
    Server {
        name,
        state,
        ..server
    }
}

fn faults(teller: &Teller<'_>, host: &Host) -> Vec<FileFault> {
    let mut faults: Vec<FileFault> = Vec::new();
    for (index, (reading, notes)) in teller.checkup.files.iter().enumerate() {
        for finding in notes
            .iter()
            .map(|noted| teller.finding(noted, index, None))
            .filter(Finding::is_problem)
        {
            let path = Clean::plain(&host.shorten(&reading.file.path));
            // Several agents may read one file.
            if faults
                .iter()
                .all(|known| (&known.path, &known.finding.code) != (&path, &finding.code))
            {
                let (agent, label) = (
                    Clean::plain(&reading.agent.id),
                    Clean::plain(&reading.label),
                );
                faults.push(FileFault {
                    path,
                    agent,
                    label,
                    finding,
                });
            }
        }
    }
    for (finding, of_path) in teller
        .checkup
        .path_findings(teller.masker)
        .into_iter()
        .zip(&teller.checkup.path_notes)
    {
        faults.push(FileFault {
            path: Clean::plain(&host.shorten(&of_path.path)),
            agent: Clean::plain(&Profile::generic().id),
            label: Clean::plain("mcptend"),
            finding: Finding {
                severity: finding.severity,
                kind: finding.kind,
                code: Clean::plain(finding.code),
                message: finding.message,
                hint: finding.hint,
                line: finding.region.map(|region| region.line),
                proven: false,
                fix: None,
                for_review: None,
            },
        });
    }
    faults
}

fn agents(checkup: &Checkup, host: &Host) -> Vec<Agent> {
    let mut agents: BTreeMap<&str, Agent> = BTreeMap::new();
    for (reading, _) in &checkup.files {
        let (id, name) = (
            Clean::plain(&reading.agent.id),
            Clean::plain(&reading.label),
        );
        let agent = agents.entry(&reading.label).or_insert(Agent {
            id,
            name,
            files: Vec::new(),
        });
        let path = Clean::plain(&host.shorten(&reading.file.path));
        agent
            .files
            .extend((!agent.files.contains(&path)).then_some(path));
    }
    agents.into_values().collect()
}
