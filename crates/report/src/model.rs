//! The JSON format. Fields may be added; none is ever removed or changed. The doc comments go into its schema.

use std::collections::BTreeMap;

use mcptend_model::{Clean, Finding, RuleId, State, Tool};
use schemars::JsonSchema;
use serde::Serialize;

/// What `mcptend check` and `mcptend doctor` print with `--format json`.
#[derive(Serialize, JsonSchema)]
pub struct Report {
    /// Whether the exit code is 0.
    pub ok: bool,
    pub configs: Vec<Config>,
    pub findings: Vec<Finding>,
    /// One for each agent and entry. Only `doctor` has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probes: Option<Vec<Probe>>,
    /// Each server across agents, the worst first.
    pub servers: Vec<Row>,
    /// The estimated tokens that each agent's working servers take together.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tokens: BTreeMap<&'static str, usize>,
    /// How many findings a `.mcptend.toml` has silenced.
    pub ignored: usize,
    /// Where configs were looked for, if none was found.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub looked_in: Vec<Clean>,
    #[serde(skip)]
    pub exit_code: u8,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Config {
    pub path: Clean,
    pub servers: Vec<Server>,
    /// The findings about reading this file. The report's own list repeats them.
    pub findings: Vec<Finding>,
    pub agents: Vec<&'static str>,
    #[serde(skip)]
    pub labels: Vec<Clean>,
}

/// An entry as it is written, with its secrets masked.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Server {
    pub name: Clean,
    pub path: Clean,
    /// `stdio`, `remote` or `unknown`.
    pub transport: &'static str,
    pub command: Option<Clean>,
    pub args: Vec<Clean>,
    pub cwd: Option<Clean>,
    pub url: Option<Clean>,
    /// Names only, as for `headers`.
    pub env: Vec<Clean>,
    pub headers: Vec<Clean>,
    pub agent: &'static str,
    /// The agent's name, with any profile, as in `Hermes · work`. For `generic`, the name of the folder or the file.
    pub label: Clean,
    /// `user`, `system`, `plugin`, `local`, `project` or `scan`.
    pub scope: &'static str,
    pub line: usize,
    pub enabled: bool,
    /// The file that switches it off, with the line if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disabled_in: Option<Clean>,
    /// The other project that alone has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_in: Option<Clean>,
    /// The path as a person would write it.
    #[serde(skip)]
    pub short_path: Clean,
}

#[derive(Serialize, JsonSchema)]
pub struct Probe {
    pub server: Server,
    pub ok: bool,
    /// The diagnosis, or why the server was not checked.
    pub message: Clean,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<Clean>,
    pub capabilities: Vec<Clean>,
    /// The sorted names of the tools that the agent reads.
    pub tools: Vec<Clean>,
    pub resources: Option<usize>,
    pub prompts: Option<usize>,
    /// Raw evidence: the last 8 lines that are not blank.
    pub stderr_tail: Vec<Clean>,
    pub agent: &'static str,
    pub state: State,
    /// It works, but its agent may reject its file, which a finding on that file says.
    #[serde(skip)]
    pub may_not_load: bool,
    /// The rule behind the diagnosis.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<RuleId>,
    pub seconds: Option<f64>,
    pub protocol: Option<Clean>,
    pub exit_code: Option<i32>,
    /// An estimate of what the tools take of a model's context.
    pub tokens: usize,
    /// How many of those its agent sends with each request. Some send a definition only when the model asks for it.
    pub sent_tokens: usize,
    pub tool_details: Vec<Tool>,
}

/// One server, whatever the case and separators of its name in each agent.
#[derive(Default, Serialize, JsonSchema)]
pub struct Row {
    pub name: Clean,
    /// The worst of its probes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<State>,
    pub agents: Vec<&'static str>,
    pub pinned: bool,
    pub hidden: bool,
    #[serde(skip)]
    pub entries: Vec<Server>,
    /// Indices into the report's lists. A finding that repeats another is left out.
    #[serde(skip)]
    pub probes: Vec<usize>,
    #[serde(skip)]
    pub findings: Vec<usize>,
}

/// One agent's version of a server, for `show`.
#[derive(Serialize)]
pub struct Version {
    pub agent: &'static str,
    pub label: Clean,
    /// Names and values, in the same order for every version.
    pub fields: Vec<(&'static str, Vec<Clean>)>,
}

impl Report {
    /// The problems that belong to a file, and to no one server in it.
    pub(crate) fn file_problems(&self) -> impl Iterator<Item = &Finding> {
        self.findings
            .iter()
            .filter(|finding| finding.server.is_none() && finding.is_problem())
    }
}
