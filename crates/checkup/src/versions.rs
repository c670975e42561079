//! Each agent's version of one server: as it is written, and as it is started.

use mcptend_config::{NO_LIMIT, Written};
use mcptend_redact::{Clean, MASK, Masker, is_harmless};
use mcptend_report::Version;

use crate::summary::server;
use crate::{Case, Checkup, Error};

impl Checkup {
    pub fn versions(&self, name: &str) -> Result<Vec<Version>, Error> {
        let masker = self.masker();
        Ok(self
            .cases_named(name)?
            .into_iter()
            .map(|case| version(case, &masker))
            .collect())
    }
}

fn version(case: &Case, masker: &Masker) -> Version {
    let (entry, host, written) = (&case.entry, case.entry.host(), server(case, masker));
    let (spec, process, endpoint) = (&entry.spec, entry.process(), entry.endpoint());
    let lines = |texts: &mut dyn Iterator<Item = String>| {
        texts.map(|text| masker.text(&text)).collect::<Vec<Clean>>()
    };
    let one = |text: Option<String>| lines(&mut text.into_iter());
    let pair = |written: &Written| {
        let is_hidden = !is_harmless(written.name(), &written.text);
        format!(
            "{}={}",
            written.name(),
            if is_hidden { MASK } else { &written.text }
        )
    };
    let by_name = spec
        .header_variables
        .iter()
        .chain(&spec.bearer_variable)
        .map(|variable| format!("{} from {}", variable.name(), variable.text));
    let started = process.map(|process| {
        [process.lookup().found().map_or_else(
            || format!("{} (not found)", process.command),
            |found| host.shorten(&found),
        )]
        .into_iter()
        .map(|program| masker.text(&program))
        .chain(masker.arguments(&process.args))
        .collect()
    });
    let withheld = process.map(|process| {
        host.env
            .names()
            .filter(|name| !process.env.has(name))
            .count()
    });
    let limit = entry.launch().map(|launch| launch.client.start_limit);
    let fields = vec![
        ("state", one(case.state().map(|state| state.label().into()))),
        (
            "file",
            vec![Clean::plain(&format!(
                "{}:{}",
                host.shorten(&entry.file.path),
                written.line
            ))],
        ),
        ("name", vec![written.name]),
        ("command", Vec::from_iter(written.command)),
        ("args", written.args),
        ("cwd", Vec::from_iter(written.cwd)),
        (
            "env",
            lines(
                &mut spec
                    .env
                    .iter()
                    .map(pair)
                    .chain(spec.forwarded_env.iter().map(|name| name.text.clone())),
            ),
        ),
        ("url", Vec::from_iter(written.url)),
        (
            "headers",
            lines(&mut spec.headers.iter().map(pair).chain(by_name)),
        ),
        ("starts", started.unwrap_or_default()),
        (
            "in folder",
            one(process.map(|process| host.shorten(&process.cwd))),
        ),
        (
            "withholds",
            one(withheld.map(|count| format!("{count} of your variables"))),
        ),
        (
            "contacts",
            one(endpoint.map(|endpoint| endpoint.url.expose().into())),
        ),
        (
            "over",
            one(endpoint.map(|endpoint| {
                endpoint
                    .transports
                    .iter()
                    .map(|transport| transport.label())
                    .collect::<Vec<_>>()
                    .join(", then ")
            })),
        ),
        (
            "waits",
            one(limit.map(|limit| {
                if limit < NO_LIMIT {
                    format!("{} s", limit.as_secs_f32())
                } else {
                    "no known limit".into()
                }
            })),
        ),
    ];
    Version {
        agent: written.agent,
        label: written.label,
        fields,
    }
}
