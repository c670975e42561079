//! Turns a checkup into a report. All text is masked on the way.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcptend_config::profile::Scope;
use mcptend_config::{Entry, Hold, Places, Profile, Reading, Written, user_file};
use mcptend_diagnose::{estimate_tokens, offered_tools, raised, sent_tokens, tool_name};
use mcptend_model::{Clean, Finding, Severity, Stage, State, Tool, name_key};
use mcptend_probe::{Failure, Observation};
use mcptend_process::Exit;
use mcptend_redact::Masker;
use mcptend_report::{Config, Probe, Report, Row, Server};
use serde_json::Value as Json;

use crate::case::{Case, Verdict};
use crate::checkup::Checkup;
use crate::conclusion::stops_agent_of;
use crate::finding::{LONGEST_TEXT, hint, path_text};
use crate::names::commonest_spelling;

const STDERR_LINES: usize = 8;

/// A report's lists while they grow. A row refers to the others by index.
#[derive(Default)]
struct Lists {
    configs: Vec<Config>,
    /// The index of each file's config, which several agents may read.
    config_of_path: HashMap<PathBuf, usize>,
    findings: Vec<Finding>,
    probes: Vec<Probe>,
    /// By the key of the server's name.
    rows: BTreeMap<String, Row>,
}

impl Checkup {
    pub fn report(&self, warnings_as_errors: bool) -> Report {
        let masker = self.masker();
        let Lists {
            configs,
            mut findings,
            probes,
            rows,
            ..
        } = self.lists(&masker);
        let mut looked_in = Vec::new();
        if configs.is_empty() {
            looked_in = self.places_searched();
            let note = raised::no_configs_found();
            findings.push(self.bare_finding(&note, &self.request.host.cwd, &masker));
        }
        let fails = |finding: &Finding| match finding.severity {
            Severity::Error => finding.stage == Stage::Config,
            Severity::Warning => warnings_as_errors,
            Severity::Info => false,
        };
        let exit_code = if findings.iter().any(fails) || self.has_error_by_policy() {
            1
        } else if probes.iter().any(|probe| !probe.ok) {
            2
        } else {
            0
        };
        // A server that `--server` has left out is shown only if it fails the run.
        let is_shown = |row: &Row| {
            !self.was_probed
                || !row.probes.is_empty()
                || row.findings.iter().any(|&index| fails(&findings[index]))
        };
        let mut servers: Vec<Row> = rows.into_values().filter(is_shown).map(named).collect();
        servers.sort_by_key(|row| (row.state, !row.pinned));
        Report {
            ok: exit_code == 0,
            configs,
            findings,
            tokens: tokens_by_agent(&probes),
            probes: self.was_probed.then_some(probes),
            servers,
            ignored: self.ignored,
            looked_in,
            exit_code,
        }
    }

    fn lists(&self, masker: &Masker) -> Lists {
        let mut lists = Lists::default();
        for path in &self.missing {
            let finding = self.bare_finding(&raised::config_not_found(), path, masker);
            lists.configs.push(Config {
                path: path_text(path),
                findings: vec![finding.clone()],
                ..Config::default()
            });
            lists.findings.push(finding);
        }
        lists.findings.extend(self.path_findings(masker));

        let mut cases = self.cases.iter().peekable();
        for (file, (reading, notes)) in self.files.iter().enumerate() {
            let first_finding = lists.findings.len();
            if self.bears_on_request(file) {
                for note in notes {
                    lists.findings.push(self.finding(note, file, None, masker));
                }
            }
            let mut servers = Vec::new();
            while let Some(case) = cases.next_if(|case| case.file == file) {
                if self.request.judges(&case.entry) {
                    servers.push(self.add_case(&mut lists, case, masker));
                }
            }
            lists.add_config(reading, servers, first_finding);
        }
        lists
    }

    /// Whether a fault of this file as a whole may cost a server that is judged.
    fn bears_on_request(&self, file: usize) -> bool {
        if !self.request.leaves_out_others {
            return true;
        }
        let (reading, _) = &self.files[file];
        let may_hide_one = |name: &String| reading.file.text.contains(name.as_str());
        if reading.file.root().is_none() && self.request.servers.iter().any(may_hide_one) {
            return true;
        }
        let mut judged = self
            .cases
            .iter()
            .filter(|case| self.request.judges(&case.entry));
        judged.any(|case| case.file == file || stops_agent_of(reading, case))
    }

    fn add_case(&self, lists: &mut Lists, case: &Case, masker: &Masker) -> Server {
        let server = self.server(case, masker);
        let row = lists.rows.entry(name_key(&case.entry.name)).or_default();
        if let Some(marks) = self.marks_of(&case.entry) {
            row.pinned = marks.pinned;
            row.hidden = marks.hidden;
        }
        for note in &case.notes {
            if !case.repeats(note) {
                row.findings.push(lists.findings.len());
            }
            lists
                .findings
                .push(self.finding(note, case.file, Some(case), masker));
        }
        if let Some(verdict) = &case.verdict {
            if row.state.is_none_or(|worst| verdict.state < worst) {
                row.state = Some(verdict.state);
            }
            row.probes.push(lists.probes.len());
            lists
                .probes
                .push(probe(case, verdict, server.clone(), masker));
        }
        row.entries.push(server.clone());
        server
    }

    fn server(&self, case: &Case, masker: &Masker) -> Server {
        let switch = self.off_switch(&case.entry);
        Server {
            disabled_in: switch.map(|place| Clean::plain(&place)),
            ..server(case, masker)
        }
    }

    fn places_searched(&self) -> Vec<Clean> {
        let request = &self.request;
        if !request.paths.is_empty() {
            return request.paths.iter().map(|path| path_text(path)).collect();
        }
        let host = Arc::new(request.host.clone());
        let mut places = Vec::new();
        for agent in Profile::all().iter().filter(|agent| request.covers(agent)) {
            if let Some((path, _)) = user_file(&Places::new(&host, agent, &host.cwd)) {
                places.push(Clean::plain(&format!(
                    "{} ({})",
                    host.shorten(&path),
                    agent.name
                )));
            }
        }
        places.push(Clean::plain("the current folder"));
        places.push(Clean::plain(
            "the other folders in which programs keep their settings",
        ));
        places
    }
}

impl Lists {
    /// The findings from `first_finding` on are those of this reading.
    fn add_config(&mut self, reading: &Reading, servers: Vec<Server>, first_finding: usize) {
        let path = &reading.file.path;
        let index = *self
            .config_of_path
            .entry(path.clone())
            .or_insert(self.configs.len());
        if index == self.configs.len() {
            self.configs.push(Config {
                path: path_text(path),
                ..Config::default()
            });
        }
        let config = &mut self.configs[index];
        let agent = reading.agent.id.as_str();
        if !config.agents.contains(&agent) {
            config.agents.push(agent);
            config.labels.push(Clean::plain(&reading.label));
        }
        // A file's servers are listed once, as its first reader has them.
        if config.agents[0] == agent {
            config.servers.extend(servers);
        }
        // mcp-server-doctor lists these under their file too.
        for finding in &self.findings[first_finding..] {
            if finding.server.is_none() || finding.code.is_malformed_entry() {
                config.findings.push(finding.clone());
            }
        }
    }
}

/// Gives a row the name and the agents that follow from its entries.
fn named(mut row: Row) -> Row {
    row.name = commonest_spelling(row.entries.iter().map(|entry| &entry.name));
    let agents: BTreeSet<&str> = row.entries.iter().map(|entry| entry.agent).collect();
    row.agents = agents.into_iter().collect();
    row
}

fn tokens_by_agent(probes: &[Probe]) -> BTreeMap<&'static str, usize> {
    let mut tokens = BTreeMap::new();
    for probe in probes.iter().filter(|probe| probe.ok && probe.tokens > 0) {
        *tokens.entry(probe.agent).or_default() += probe.tokens;
    }
    tokens
}

pub fn server(case: &Case, masker: &Masker) -> Server {
    let entry = &case.entry;
    let spec = &entry.spec;
    let masked = |written: &Written| masker.text(&written.text);
    let args: Vec<&String> = spec.args.iter().map(|arg| &arg.text).collect();
    // A `cwd` is shown even where its agent ignores that key.
    let cwd = match &spec.cwd {
        Some(cwd) => Some(cwd.text.as_str()),
        None => entry.node.get("cwd").and_then(|node| node.text()),
    };
    let forwarded = spec.forwarded_env.iter().map(|name| name.text.as_str());
    let headers = spec.headers.iter().chain(&spec.header_variables);
    Server {
        name: Clean::plain(&entry.name),
        path: path_text(&entry.file.path),
        transport: transport(entry),
        command: spec.command.as_ref().map(masked),
        args: masker.arguments(&args),
        cwd: cwd.map(|cwd| masker.text(cwd)),
        url: spec.url.as_ref().map(masked),
        env: sorted_names(spec.env.iter().map(Written::name).chain(forwarded)),
        headers: sorted_names(headers.map(Written::name)),
        agent: &entry.agent.id,
        label: Clean::plain(&entry.label),
        scope: scope(entry),
        line: entry.file.position(entry.place.span.start).line,
        enabled: entry.hold != Some(Hold::Off),
        disabled_in: None,
        only_in: other_project(entry).map(|folder| Clean::plain(&entry.host().shorten(folder))),
        short_path: Clean::plain(&entry.host().shorten(&entry.file.path)),
    }
}

/// The project for which a user's file keeps the entry, unless that is the current one.
fn other_project(entry: &Entry) -> Option<&Path> {
    let project = &*entry.places.project;
    let is_elsewhere = entry.layer.scope == Scope::Local && !entry.host().cwd.starts_with(project);
    is_elsewhere.then_some(project)
}

fn transport(entry: &Entry) -> &'static str {
    if entry.process().is_some() {
        "stdio"
    } else if entry.spec.url.is_some() {
        "remote"
    } else {
        "unknown"
    }
}

fn scope(entry: &Entry) -> &'static str {
    if entry.was_found_by_scan() {
        return "scan";
    }
    match entry.layer.scope {
        Scope::User => "user",
        Scope::System => "system",
        Scope::Plugin => "plugin",
        Scope::Local => "local",
        Scope::Project => "project",
    }
}

fn sorted_names<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Clean> {
    let sorted: BTreeSet<Clean> = names.map(Clean::plain).collect();
    sorted.into_iter().collect()
}

pub fn probe(case: &Case, verdict: &Verdict, server: Server, masker: &Masker) -> Probe {
    let mut probe = Probe {
        ok: verdict.state != State::Broken,
        message: masker.text(&verdict.message).shortened(LONGEST_TEXT),
        hint: hint(&verdict.hint, masker),
        capabilities: Vec::new(),
        tools: Vec::new(),
        resources: None,
        prompts: None,
        stderr_tail: Vec::new(),
        agent: server.agent,
        state: verdict.state,
        may_not_load: verdict.may_not_load,
        code: verdict.code.clone(),
        seconds: None,
        protocol: None,
        exit_code: None,
        tokens: 0,
        sent_tokens: 0,
        tool_details: Vec::new(),
        server,
    };
    if let Some(seen) = &case.seen {
        add_observation(&mut probe, &case.entry, seen, masker);
    }
    probe
}

fn add_observation(probe: &mut Probe, entry: &Entry, seen: &Observation, masker: &Masker) {
    probe.tool_details = offered_tools(entry, seen)
        .map(|json| tool(json, masker))
        .collect();
    probe.tools = probe
        .tool_details
        .iter()
        .map(|tool| tool.name.clone())
        .collect();
    probe.tools.sort();
    probe.tokens = probe.tool_details.iter().map(|tool| tool.tokens).sum();
    probe.sent_tokens = offered_tools(entry, seen)
        .map(|tool| sent_tokens(entry, tool))
        .sum();
    probe.resources = seen.resources;
    probe.prompts = seen.prompts;
    probe.stderr_tail = stderr_tail(&seen.stderr.text, masker);
    probe.seconds = Some(seen.elapsed.as_millis() as f64 / 1000.0);
    if let Some(greeting) = &seen.greeting {
        probe.protocol = Some(masker.text(&greeting.protocol));
        probe.capabilities = greeting
            .capabilities
            .iter()
            .map(|name| masker.text(name))
            .collect();
    }
    if let Some(Failure::Exited(Exit::Code(code))) = seen.failure {
        probe.exit_code = Some(code);
    }
}

fn tool(json: &Json, masker: &Masker) -> Tool {
    let description = json["description"].as_str().unwrap_or_default();
    let words: Vec<&str> = description.split_whitespace().collect();
    Tool {
        name: masker.text(tool_name(json)),
        description: masker.text(&words.join(" ")).shortened(4 * LONGEST_TEXT),
        tokens: estimate_tokens(json),
    }
}

fn stderr_tail(stderr: &str, masker: &Masker) -> Vec<Clean> {
    let lines: Vec<&str> = stderr
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let tail = &lines[lines.len().saturating_sub(STDERR_LINES)..];
    tail.iter()
        .map(|line| masker.text(line).shortened(LONGEST_TEXT))
        .collect()
}
