//! Turns a checkup into a report. All text is masked on the way.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use mcptend_config::profile::Scope;
use mcptend_config::{Hold, Places, Profile, Written, name_key, user_file};
use mcptend_diagnose::{Kind, Note, Severity, estimate_tokens, offered_tools, raised, tool_name};
use mcptend_probe::{Exit, Failure};
use mcptend_redact::{Clean, Masker};
use mcptend_report::{Config, Finding, Fix, Probe, Report, Row, Server, Stage, State, Tool};

use crate::snippet::{region, replacements, snippet};
use crate::{Case, Checkup, Noted, Trial, Verdict};

const LONGEST_TEXT: usize = 600;
const STDERR_LINES: usize = 8;

impl Checkup {
    pub fn report(&self, warnings_as_errors: bool) -> Report {
        let masker = self.masker();
        let mut findings: Vec<Finding> =
            self.missing.iter().map(|path| self.bare_finding(&raised::config_not_found(), path, &masker)).collect();
        let mut configs: Vec<Config> = findings
            .iter()
            .map(|finding| Config {
                path: finding.path.clone(),
                servers: Vec::new(),
                findings: vec![finding.clone()],
                agents: Vec::new(),
            })
            .collect();
        let (mut probes, mut rows, mut config_of_path) = (Vec::new(), BTreeMap::<String, Row>::new(), HashMap::new());
        let mut cases = self.cases.iter().peekable();
        for (index, (reading, notes)) in self.files.iter().enumerate() {
            let config = *config_of_path.entry(&reading.file.path).or_insert(configs.len());
            if config == configs.len() {
                configs.push(Config {
                    path: path_text(&reading.file.path),
                    servers: Vec::new(),
                    findings: Vec::new(),
                    agents: Vec::new(),
                });
            }
            let config = &mut configs[config];
            if !config.agents.contains(&&*reading.agent.id) {
                config.agents.push(&reading.agent.id);
            }
            let of_file = notes.iter().map(|noted| self.finding(noted, index, None, &masker));
            let first_new = findings.len();
            findings.extend(of_file);
            while let Some(case) = cases.next_if(|case| case.file == index) {
                let server = server(case, &masker);
                let marks = self.marks_of(&case.entry).cloned().unwrap_or_default();
                let row = rows.entry(name_key(&case.entry.name)).or_insert_with(|| Row {
                    name: Clean::default(),
                    state: None,
                    agents: Vec::new(),
                    pinned: marks.pinned,
                    hidden: marks.hidden,
                    entries: Vec::new(),
                    probes: Vec::new(),
                    findings: Vec::new(),
                });
                row.findings.extend(findings.len()..findings.len() + case.notes.len());
                findings.extend(case.notes.iter().map(|noted| self.finding(noted, index, Some(case), &masker)));
                if let Some(verdict) = &case.verdict {
                    row.state = Some(row.state.map_or(verdict.state, |worst| worst.min(verdict.state)));
                    row.probes.push(probes.len());
                    probes.push(probe(case, verdict, server.clone(), &masker));
                }
                // A file's servers are listed once, as its first reader has them.
                config.servers.extend((config.agents[0] == server.agent).then(|| server.clone()));
                row.entries.push(server);
            }
            config.findings.extend(
                findings[first_new..]
                    .iter()
                    .filter(|finding| {
                        finding.server.is_none()
                            || finding.code.starts_with("invalid-")
                            || finding.code == "missing-transport"
                    })
                    .cloned(),
            );
        }
        let looked_in = if configs.is_empty() { self.places_searched() } else { Vec::new() };
        findings.extend(
            configs.is_empty().then(|| self.bare_finding(&raised::no_configs_found(), &self.request.host.cwd, &masker)),
        );
        let mut tokens = BTreeMap::new();
        probes
            .iter()
            .filter(|probe| probe.ok && probe.tokens > 0)
            .for_each(|probe| *tokens.entry(probe.agent).or_default() += probe.tokens);
        let fails = |finding: &Finding| {
            (finding.severity == Severity::Error && finding.stage == Stage::Config)
                || (finding.severity == Severity::Warning && warnings_as_errors)
        };
        let exit_code = if findings.iter().any(fails) { 1 } else { 2 * u8::from(probes.iter().any(|probe| !probe.ok)) };
        let servers = sorted(rows.into_values().filter(|row| {
            !self.was_probed || !row.probes.is_empty() || row.findings.iter().any(|&index| fails(&findings[index]))
        }));
        Report {
            ok: exit_code == 0,
            configs,
            findings,
            probes: self.was_probed.then_some(probes),
            servers,
            tokens,
            ignored: self.ignored,
            looked_in,
            exit_code,
        }
    }

    fn bare_finding(&self, note: &Note, path: &Path, masker: &Masker) -> Finding {
        Finding {
            severity: note.severity,
            code: note.rule.code,
            message: masker.text(&note.message).shortened(LONGEST_TEXT),
            path: path_text(path),
            server: None,
            hint: hint(&note.hint, masker),
            kind: note.rule.kind,
            agent: None,
            region: None,
            stage: Stage::Config,
            proven: false,
            snippet: None,
            fix: None,
            short_path: Clean::plain(&self.request.host.shorten(path)),
            is_suspected: false,
        }
    }

    /// `file` is an index among the checkup's files.
    pub fn finding(&self, noted: &Noted, file: usize, case: Option<&Case>, masker: &Masker) -> Finding {
        let (reading, note) = (&self.files[file].0, &noted.note);
        let span = note.span.or(case.map(|case| case.entry.place.span)).filter(|_| !reading.file.text.is_empty());
        let is_editable = case.map_or(reading.layer.scope != Scope::Plugin, |case| case.entry.is_editable());
        let is_refuted = noted.trial == Trial::Unchanged && !note.is_edit_sure;
        let automatic =
            note.rule.kind == Kind::Fault && noted.is_fault() && case.is_none_or(|case| case.may_apply(noted));
        Finding {
            server: case.map(|case| Clean::plain(&case.entry.name)),
            agent: Some(&reading.agent.id),
            region: span.map(|span| region(&reading.file, span)),
            stage: noted.stage,
            proven: noted.trial == Trial::Cured,
            is_suspected: noted.is_suspected,
            snippet: span
                .filter(|_| reading.layer.adapter.is_none() && note.severity != Severity::Info)
                .and_then(|span| snippet(&reading.file, span, case.is_some(), masker)),
            fix: note
                .edits()
                .filter(|_| is_editable && !is_refuted)
                .and_then(|edits| replacements(&reading.file, edits, masker))
                .map(|replacements| Fix { automatic, replacements }),
            ..self.bare_finding(note, &reading.file.path, masker)
        }
    }

    fn places_searched(&self) -> Vec<Clean> {
        let (host, request) = (Arc::new(self.request.host.clone()), &self.request);
        let agents = Profile::all().iter().filter(|agent| request.agent.is_none_or(|wanted| wanted == *agent));
        let files = agents.filter_map(|agent| {
            Some(format!("{} ({})", host.shorten(&user_file(&Places::new(&host, agent, &host.cwd))?.0), agent.name))
        });
        let everywhere = files
            .chain(["the current folder".into(), "the other folders in which programs keep their settings".into()]);
        let places: Vec<String> = if request.paths.is_empty() {
            everywhere.collect()
        } else {
            request.paths.iter().map(|path| path.display().to_string()).collect()
        };
        places.iter().map(|place| Clean::plain(place)).collect()
    }
}

fn path_text(path: &Path) -> Clean {
    Clean::plain(&path.to_string_lossy())
}

fn hint(text: &str, masker: &Masker) -> Option<Clean> {
    (!text.is_empty()).then(|| masker.text(text).shortened(4 * LONGEST_TEXT))
}

/// A row takes the commonest spelling of its name.
fn sorted(rows: impl Iterator<Item = Row>) -> Vec<Row> {
    let finish = |mut row: Row| {
        let mut spellings: BTreeMap<&Clean, usize> = BTreeMap::new();
        row.entries.iter().for_each(|entry| *spellings.entry(&entry.name).or_default() += 1);
        row.name = spellings
            .into_iter()
            .min_by_key(|(name, uses)| (Reverse(*uses), name.contains(char::is_uppercase)))
            .map(|(name, _)| name.clone())
            .unwrap_or_default();
        row.agents = row.entries.iter().map(|entry| entry.agent).collect();
        row.agents.sort();
        row.agents.dedup();
        row
    };
    let mut rows: Vec<Row> = rows.map(finish).collect();
    rows.sort_by_key(|row| (row.state, !row.pinned));
    rows
}

pub fn server(case: &Case, masker: &Masker) -> Server {
    let (entry, spec) = (&case.entry, &case.entry.spec);
    let text = |written: &Option<Written>| written.as_ref().map(|written| masker.text(&written.text));
    let sorted = |names: &mut dyn Iterator<Item = &str>| {
        Vec::from_iter(names.map(Clean::plain).collect::<std::collections::BTreeSet<_>>())
    };
    Server {
        name: Clean::plain(&entry.name),
        path: path_text(&entry.file.path),
        transport: if entry.process().is_some() {
            "stdio"
        } else if spec.url.is_some() {
            "remote"
        } else {
            "unknown"
        },
        command: text(&spec.command),
        args: masker.arguments(&spec.args.iter().map(|arg| &arg.text).collect::<Vec<_>>()),
        cwd: text(&spec.cwd).or_else(|| Some(masker.text(entry.node.get("cwd")?.text()?))),
        url: text(&spec.url),
        env: sorted(
            &mut spec.env.iter().map(Written::name).chain(spec.forwarded_env.iter().map(|name| name.text.as_str())),
        ),
        headers: sorted(&mut spec.headers.iter().chain(&spec.header_variables).map(Written::name)),
        agent: &entry.agent.id,
        scope: match entry.layer.scope {
            _ if entry.was_found_by_scan() => "scan",
            Scope::User => "user",
            Scope::System => "system",
            Scope::Plugin => "plugin",
            Scope::Local => "local",
            Scope::Project => "project",
        },
        line: entry.file.position(entry.place.span.start).line,
        enabled: entry.hold != Some(Hold::Off),
    }
}

pub fn probe(case: &Case, verdict: &Verdict, server: Server, masker: &Masker) -> Probe {
    let seen = case.seen.as_deref();
    let greeting = seen.and_then(|seen| seen.greeting.as_ref());
    let tool = |tool: &serde_json::Value| Tool {
        name: masker.text(tool_name(tool)),
        description: masker
            .text(&tool["description"].as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" "))
            .shortened(4 * LONGEST_TEXT),
        tokens: estimate_tokens(tool),
    };
    let tool_details: Vec<Tool> =
        seen.into_iter().flat_map(|seen| offered_tools(&case.entry, seen)).map(tool).collect();
    let mut tools: Vec<Clean> = tool_details.iter().map(|tool| tool.name.clone()).collect();
    tools.sort();
    let lines = seen.into_iter().flat_map(|seen| seen.stderr.text.lines().rev()).filter(|line| !line.trim().is_empty());
    let mut tail: Vec<Clean> = lines.take(STDERR_LINES).map(|line| masker.text(line).shortened(LONGEST_TEXT)).collect();
    tail.reverse();
    Probe {
        ok: verdict.state != State::Broken,
        message: masker.text(&verdict.message).shortened(LONGEST_TEXT),
        hint: hint(&verdict.hint, masker),
        capabilities: greeting
            .iter()
            .flat_map(|greeting| &greeting.capabilities)
            .map(|name| masker.text(name))
            .collect(),
        tools,
        resources: seen.and_then(|seen| seen.resources),
        prompts: seen.and_then(|seen| seen.prompts),
        stderr_tail: tail,
        agent: server.agent,
        state: verdict.state,
        code: verdict.code,
        seconds: seen.map(|seen| seen.elapsed.as_millis() as f64 / 1000.0),
        protocol: greeting.map(|greeting| masker.text(&greeting.protocol)),
        exit_code: seen.and_then(|seen| {
            if let Some(Failure::Exited(Exit::Code(code))) = seen.failure { Some(code) } else { None }
        }),
        tokens: tool_details.iter().map(|tool| tool.tokens).sum(),
        tool_details,
        server,
    }
}
