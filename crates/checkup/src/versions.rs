//! Each agent's version of one server: as it is written, and as it is started.

use mcptend_config::{Entry, Host, NO_LIMIT, Spec, Written};
use mcptend_launch::{Endpoint, Process};
use mcptend_model::Clean;
use mcptend_redact::{MASK, Masker, is_harmless};
use mcptend_report::Version;

use crate::case::Case;
use crate::checkup::{Checkup, Error};
use crate::summary::server;

impl Checkup {
    pub fn versions(&self, name: &str) -> Result<Vec<Version>, Error> {
        let masker = self.masker();
        let cases = self.cases_named(name)?;
        Ok(cases
            .into_iter()
            .map(|case| version(case, &masker))
            .collect())
    }
}

/// Every version has every field, so that they line up. One that does not apply has no lines.
fn version(case: &Case, masker: &Masker) -> Version {
    let entry = &case.entry;
    let host = entry.host();
    let process = entry.process();
    let endpoint = entry.endpoint();
    let written = server(case, masker);
    let lines = |texts: Vec<String>| texts.iter().map(|text| masker.text(text)).collect();
    let line = |text: Option<String>| lines(Vec::from_iter(text));

    let place = format!("{}:{}", written.short_path, written.line);
    let started = process.map(|process| command_line(process, host, masker));
    let fields = vec![
        (
            "state",
            line(case.state().map(|state| state.label().into())),
        ),
        ("file", vec![Clean::plain(&place)]),
        ("name", vec![written.name]),
        ("wrapper", wrapper(&entry.spec)),
        ("command", Vec::from_iter(written.command)),
        ("args", written.args),
        ("cwd", Vec::from_iter(written.cwd)),
        ("env", lines(variables(&entry.spec))),
        ("url", Vec::from_iter(written.url)),
        ("headers", lines(headers(&entry.spec))),
        ("starts", started.unwrap_or_default()),
        (
            "in folder",
            line(process.map(|process| host.shorten(&process.cwd))),
        ),
        (
            "withholds",
            line(process.map(|process| withheld(process, host))),
        ),
        (
            "contacts",
            line(endpoint.map(|endpoint| endpoint.url.expose().into())),
        ),
        ("over", line(endpoint.map(transports))),
        ("waits", line(start_limit(entry))),
        ("tested on", line(entry.agent.describe_release(host))),
    ];
    Version {
        agent: written.agent,
        label: written.label,
        fields,
    }
}

/// The wrapper's program, and the secrets that it hands over.
fn wrapper(spec: &Spec) -> Vec<Clean> {
    let Some(wrapper) = &spec.wrapper else {
        return Vec::new();
    };
    let mut lines = vec![format!("{} run", wrapper.command.text)];
    lines.extend(
        wrapper
            .options
            .secrets
            .iter()
            .map(|secret| format!("--secret {secret}")),
    );
    lines.iter().map(|line| Clean::plain(line)).collect()
}

fn variables(spec: &Spec) -> Vec<String> {
    let forwarded = spec.forwarded_env.iter().map(|name| name.text.clone());
    spec.env.iter().map(assignment).chain(forwarded).collect()
}

fn headers(spec: &Spec) -> Vec<String> {
    let mut headers: Vec<String> = spec.headers.iter().map(assignment).collect();
    for variable in spec.header_variables.iter().chain(&spec.bearer_variable) {
        headers.push(format!("{} from {}", variable.name(), variable.text));
    }
    headers
}

fn assignment(written: &Written) -> String {
    let name = written.name();
    if is_harmless(name, &written.text) {
        format!("{name}={}", written.text)
    } else {
        format!("{name}={MASK}")
    }
}

fn command_line(process: &Process, host: &Host, masker: &Masker) -> Vec<Clean> {
    let program = match process.lookup().found() {
        Some(path) => host.shorten(&path),
        None => format!("{} (not found)", process.command),
    };
    let mut words = vec![masker.text(&program)];
    words.extend(masker.arguments(&process.args));
    words
}

fn withheld(process: &Process, host: &Host) -> String {
    let count = host
        .env
        .names()
        .filter(|name| !process.env.has(name))
        .count();
    format!("{count} of your variables")
}

fn transports(endpoint: &Endpoint) -> String {
    let labels: Vec<&str> = endpoint
        .transports
        .iter()
        .map(|transport| transport.label())
        .collect();
    labels.join(", then ")
}

fn start_limit(entry: &Entry) -> Option<String> {
    let limit = entry.launch()?.client.start_limit;
    if limit < NO_LIMIT {
        Some(format!("{} s", limit.as_secs_f32()))
    } else {
        Some("no known limit".into())
    }
}
