//! Turns a checkup into a report. All text is masked on the way.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use mcptend_config::profile::Scope;
use mcptend_config::{Hold, Places, Profile, Written, name_key, user_file};
use mcptend_diagnose::{Severity, estimate_tokens, offered_tools, raised, tool_name};
use mcptend_model::{Finding, Stage, State, Tool};
use mcptend_probe::{Exit, Failure};
use mcptend_redact::{Clean, Masker};
use mcptend_report::{Config, Probe, Report, Row, Server};

use crate::finding::{LONGEST_TEXT, hint, path_text};
use crate::{Case, Checkup, Verdict, commonest_spelling};

const STDERR_LINES: usize = 8;

/// A report's lists while they grow. A row refers to the others by index.
#[derive(Default)]
struct Lists {
    configs: Vec<Config>,
    findings: Vec<Finding>,
    probes: Vec<Probe>,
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
        } = self.lists(&masker);
        let mut looked_in = Vec::new();
        if configs.is_empty() {
            looked_in = self.places_searched();
            findings.push(self.bare_finding(
                &raised::no_configs_found(),
                &self.request.host.cwd,
                &masker,
            ));
        }
        let mut tokens = BTreeMap::new();
        for probe in probes.iter().filter(|probe| probe.ok && probe.tokens > 0) {
            *tokens.entry(probe.agent).or_default() += probe.tokens;
        }
        let fails = |finding: &Finding| {
            (finding.severity == Severity::Error && finding.stage == Stage::Config)
                || (finding.severity == Severity::Warning && warnings_as_errors)
        };
        let exit_code = if findings.iter().any(fails) {
            1
        } else {
            2 * u8::from(probes.iter().any(|probe| !probe.ok))
        };
        let is_shown = |row: &Row| {
            !self.was_probed
                || !row.probes.is_empty()
                || row.findings.iter().any(|&index| fails(&findings[index]))
        };
        let mut servers: Vec<Row> = rows.into_values().filter(is_shown).map(finished).collect();
        servers.sort_by_key(|row| (row.state, !row.pinned));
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
        let (mut cases, mut config_of_path) = (self.cases.iter().peekable(), HashMap::new());
        for (file, (reading, notes)) in self.files.iter().enumerate() {
            let first_new = lists.findings.len();
            lists.findings.extend(
                notes
                    .iter()
                    .map(|noted| self.finding(noted, file, None, masker)),
            );
            let own_cases = std::iter::from_fn(|| cases.next_if(|case| case.file == file));
            let servers: Vec<Server> = own_cases
                .map(|case| self.add_case(&mut lists, case, masker))
                .collect();
            let config = *config_of_path.entry(&reading.file.path).or_insert_with(|| {
                lists.configs.push(Config {
                    path: path_text(&reading.file.path),
                    ..Config::default()
                });
                lists.configs.len() - 1
            });
            let config = &mut lists.configs[config];
            if !config.agents.contains(&&*reading.agent.id) {
                config.agents.push(&reading.agent.id);
                config.labels.push(Clean::plain(&reading.label));
            }
            // A file's servers are listed once, as its first reader has them.
            if config.agents[0] == reading.agent.id {
                config.servers.extend(servers);
            }
            config.findings.extend(
                lists.findings[first_new..]
                    .iter()
                    .filter(|new| is_about_reading(new))
                    .cloned(),
            );
        }
        lists
    }

    fn add_case(&self, lists: &mut Lists, case: &Case, masker: &Masker) -> Server {
        let Lists {
            findings,
            probes,
            rows,
            ..
        } = lists;
        let (server, row) = (
            server(case, masker),
            rows.entry(name_key(&case.entry.name)).or_default(),
        );
        if let Some(marks) = self.marks_of(&case.entry) {
            (row.pinned, row.hidden) = (marks.pinned, marks.hidden);
        }
        row.findings
            .extend(findings.len()..findings.len() + case.notes.len());
        findings.extend(
            case.notes
                .iter()
                .map(|noted| self.finding(noted, case.file, Some(case), masker)),
        );
        if let Some(verdict) = &case.verdict {
            row.state = Some(
                row.state
                    .map_or(verdict.state, |worst| worst.min(verdict.state)),
            );
            row.probes.push(probes.len());
            probes.push(probe(case, verdict, server.clone(), masker));
        }
        row.entries.push(server.clone());
        server
    }

    fn places_searched(&self) -> Vec<Clean> {
        let (host, request) = (Arc::new(self.request.host.clone()), &self.request);
        let agents = Profile::all()
            .iter()
            .filter(|agent| request.agent.is_none_or(|wanted| wanted == *agent));
        let files = agents.filter_map(|agent| {
            Some(format!(
                "{} ({})",
                host.shorten(&user_file(&Places::new(&host, agent, &host.cwd))?.0),
                agent.name
            ))
        });
        let everywhere = files.chain([
            "the current folder".into(),
            "the other folders in which programs keep their settings".into(),
        ]);
        let places: Vec<String> = if request.paths.is_empty() {
            everywhere.collect()
        } else {
            request
                .paths
                .iter()
                .map(|path| path.display().to_string())
                .collect()
        };
        places.iter().map(|place| Clean::plain(place)).collect()
    }
}

/// Those that mcp-server-doctor also lists under their file.
fn is_about_reading(finding: &Finding) -> bool {
    finding.server.is_none() || finding.code.is_malformed_entry()
}

fn finished(row: Row) -> Row {
    let name = commonest_spelling(row.entries.iter().map(|entry| &entry.name));
    let agents: BTreeSet<&str> = row.entries.iter().map(|entry| entry.agent).collect();
    Row {
        name,
        agents: agents.into_iter().collect(),
        ..row
    }
}

pub fn server(case: &Case, masker: &Masker) -> Server {
    let (entry, spec) = (&case.entry, &case.entry.spec);
    let text =
        |written: &Option<Written>| written.as_ref().map(|written| masker.text(&written.text));
    let sorted = |names: &mut dyn Iterator<Item = &str>| {
        Vec::from_iter(names.map(Clean::plain).collect::<BTreeSet<_>>())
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
            &mut spec
                .env
                .iter()
                .map(Written::name)
                .chain(spec.forwarded_env.iter().map(|name| name.text.as_str())),
        ),
        headers: sorted(
            &mut spec
                .headers
                .iter()
                .chain(&spec.header_variables)
                .map(Written::name),
        ),
        agent: &entry.agent.id,
        label: Clean::plain(&entry.label),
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
        short_path: Clean::plain(&entry.host().shorten(&entry.file.path)),
    }
}

pub fn probe(case: &Case, verdict: &Verdict, server: Server, masker: &Masker) -> Probe {
    let seen = case.seen.as_deref();
    let greeting = seen.and_then(|seen| seen.greeting.as_ref());
    let tool = |tool: &serde_json::Value| Tool {
        name: masker.text(tool_name(tool)),
        description: masker
            .text(
                &tool["description"]
                    .as_str()
                    .unwrap_or_default()
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" "),
            )
            .shortened(4 * LONGEST_TEXT),
        tokens: estimate_tokens(tool),
    };
    let tool_details: Vec<Tool> = seen
        .into_iter()
        .flat_map(|seen| offered_tools(&case.entry, seen))
        .map(tool)
        .collect();
    let mut tools: Vec<Clean> = tool_details.iter().map(|tool| tool.name.clone()).collect();
    tools.sort();
    let lines = seen
        .into_iter()
        .flat_map(|seen| seen.stderr.text.lines().rev())
        .filter(|line| !line.trim().is_empty());
    let mut tail: Vec<Clean> = lines
        .take(STDERR_LINES)
        .map(|line| masker.text(line).shortened(LONGEST_TEXT))
        .collect();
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
        code: verdict.code.clone(),
        seconds: seen.map(|seen| seen.elapsed.as_millis() as f64 / 1000.0),
        protocol: greeting.map(|greeting| masker.text(&greeting.protocol)),
        exit_code: seen.and_then(|seen| {
            if let Some(Failure::Exited(Exit::Code(code))) = seen.failure {
                Some(code)
            } else {
                None
            }
        }),
        tokens: tool_details.iter().map(|tool| tool.tokens).sum(),
        tool_details,
        server,
    }
}
