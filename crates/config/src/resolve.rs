//! From an entry as written to the launch that its agent makes of it.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use mcptend_launch::{
    Client, Discovery, Endpoint, Framing, Launch, Lookup, Platform, Process, Target, Variables,
    Wrapping,
};
use mcptend_redact::Secret;

use crate::coerce::displaces_options;
use crate::environment::{EnvFileFault, Environment, read_dotenv};
use crate::expand::Expander;
use crate::profile::{Kind, Layer, Role};
use crate::records::any_holds;
use crate::{Disk, Document, Place, Places, Reference, Spec, Written};

/// Stands for an agent that waits without end.
pub const NO_LIMIT: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Default)]
pub struct Resolved {
    /// `None` if the entry does not say how to reach a server.
    pub launch: Option<Launch>,
    pub references: Vec<Reference>,
    /// The entry's own variables, filled in, with those of its env file.
    pub own_env: Variables,
    /// The entry's `cwd`, filled in.
    pub cwd: Option<PathBuf>,
    pub env_file_fault: Option<(PathBuf, EnvFileFault)>,
    /// The agent has taken the command for a whole command line.
    pub is_command_split: bool,
    /// The headers that the agent leaves out.
    pub dropped_headers: Vec<Place>,
    /// Values that came from files which the entry refers to.
    pub file_secrets: Vec<Secret>,
    pub(crate) lookup: OnceLock<Lookup>,
}

pub(crate) fn resolve(
    spec: &Spec,
    file: &Document,
    layer: &'static Layer,
    places: &Places,
    environment: &Environment,
    disk: &Disk,
) -> Resolved {
    let facts = layer.variables.as_ref().unwrap_or(&places.agent.variables);
    let folder = file.path.parent().unwrap_or(&places.start);
    let stored = spec
        .stored_env
        .iter()
        .filter_map(|name| Some((name.text.as_str(), environment.agent.get(&name.text)?)));
    let own = spec
        .env
        .iter()
        .map(|variable| (variable.name(), variable.text.as_str()))
        .chain(stored)
        .collect();
    let expander = Expander {
        facts,
        layer,
        places,
        environment,
        folder,
        own,
        references: Vec::new(),
        read: Vec::new(),
    };
    let mut resolver = Resolver {
        spec,
        places,
        environment,
        disk,
        expander,
        resolved: Resolved::default(),
    };
    let target = match spec.kind {
        Some(Kind::Stdio) => resolver.process().map(Target::Process),
        // An entry that lacks its type is still worth contacting, to learn which one it needs.
        Some(Kind::Invalid) => resolver.endpoint(Kind::HttpThenSse).map(Target::Endpoint),
        Some(kind) if kind.is_remote() => resolver.endpoint(kind).map(Target::Endpoint),
        _ => None,
    };
    let launch = target.map(|target| Launch {
        client: resolver.client(&target),
        target,
    });
    let file_secrets = resolver
        .expander
        .read
        .into_iter()
        .map(Secret::new)
        .collect();
    Resolved {
        launch,
        references: resolver.expander.references,
        file_secrets,
        ..resolver.resolved
    }
}

/// Whether a value holds a character that no header may.
pub fn spoils_header(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_control() && c != '\t')
}

struct Resolver<'a> {
    spec: &'a Spec,
    places: &'a Places,
    environment: &'a Environment,
    disk: &'a Disk,
    expander: Expander<'a>,
    resolved: Resolved,
}

impl Resolver<'_> {
    fn process(&mut self) -> Option<Process> {
        let facts = &self.places.agent.process;
        let command = self
            .expander
            .expand(self.spec.command.as_ref()?, Role::Command);
        let args = self
            .spec
            .args
            .iter()
            .map(|arg| self.expander.expand(arg, Role::Args))
            .collect();
        self.resolved.cwd = self.spec.cwd.as_ref().map(|cwd| self.path(cwd, Role::Cwd));
        let cwd = self
            .resolved
            .cwd
            .clone()
            .filter(|cwd| !*facts.ignores_missing_cwd || cwd.is_dir())
            .unwrap_or_else(|| self.folder());
        let platform = self.places.host.platform;
        let wrapping = match platform {
            Platform::Windows => *facts.on_windows,
            _ if *facts.falls_back_to_sh => Wrapping::ShForScripts,
            _ => Wrapping::Exact,
        };
        let mut process = Process {
            command,
            args,
            env: self.variables(),
            cwd,
            wrapping,
        };
        if *self.places.agent.entry.coerces && displaces_options(self.spec) {
            (process.env, process.cwd) = (self.environment.agent.clone(), self.folder());
        }
        if *facts.splits_command
            && process.command.contains(' ')
            && process.lookup() == Lookup::Missing
            && let Some((command, args)) = platform
                .split_words(&process.command)
                .as_deref()
                .and_then(<[String]>::split_first)
        {
            self.resolved.is_command_split = true;
            process.command = command.clone();
            process.args.splice(..0, args.iter().cloned());
        }
        Some(process)
    }

    /// Where the agent starts a server that has no `cwd`.
    fn folder(&self) -> PathBuf {
        let in_project = (self.expander.layer.scope == crate::profile::Scope::Project)
            .then(|| self.places.start.to_path_buf());
        in_project
            .or_else(|| {
                self.places
                    .agent
                    .process
                    .folder
                    .iter()
                    .find_map(|folder| self.places.path(folder))
            })
            .unwrap_or_default()
    }

    fn path(&mut self, written: &Written, role: Role) -> PathBuf {
        let base = self
            .expander
            .layer
            .cwd_base
            .as_ref()
            .and_then(|base| self.places.path(base));
        let path = self.expander.expand(written, role);
        if path.is_empty() && role == Role::Cwd && *self.places.agent.process.fails_on_empty_cwd {
            return PathBuf::new();
        }
        base.unwrap_or_else(|| self.folder()).join(path)
    }

    fn variables(&mut self) -> Variables {
        let (spec, facts, environment) = (self.spec, &self.places.agent.process, self.environment);
        if let Some(path) = spec
            .env_file
            .as_ref()
            .map(|file| self.path(file, Role::EnvFile))
        {
            self.disk.consult(&path);
            match read_dotenv(&path) {
                Ok(variables) => self.resolved.own_env.extend(variables),
                Err(fault) => self.resolved.env_file_fault = Some((path, fault)),
            }
        }
        self.resolved.own_env.extend(
            spec.env
                .iter()
                .map(|variable| (variable.name(), self.expander.expand(variable, Role::Env))),
        );
        let mut env = environment.passed.clone();
        let forwarded = spec.forwarded_env.iter().chain(&spec.stored_env);
        let value_of = |name: &str| environment.passed.get(name).or(environment.agent.get(name));
        env.extend(forwarded.filter_map(|name| Some((&name.text, value_of(&name.text)?))));
        let platform = self.places.host.platform;
        for (name, value) in self
            .resolved
            .own_env
            .iter()
            .filter(|(name, _)| !facts.refuses(name))
        {
            let is_twin =
                |inherited: &&str| inherited.eq_ignore_ascii_case(name) && facts.is_path(inherited);
            environment
                .passed
                .names()
                .filter(is_twin)
                .for_each(|twin| env.remove(twin));
            match environment.passed.get(name) {
                Some(_) if *facts.inherited_wins => {}
                Some(path) if platform.is_same_variable(name, "PATH") && *facts.appends_path => {
                    env.set(name, [path, value].join(platform.path_separator()))
                }
                _ => env.set(name, value),
            }
        }
        spec.removed_env.iter().for_each(|name| env.remove(name));
        env
    }

    fn endpoint(&mut self, kind: Kind) -> Option<Endpoint> {
        let (spec, variables) = (self.spec, &self.environment.agent);
        let url = self.expander.expand(spec.url.as_ref()?, Role::Url);
        let headers = self.headers();
        let verify = spec.field(Role::Verify).map(|field| &field.node);
        let named_roots = verify.and_then(|node| node.text()).or_else(|| {
            self.places
                .agent
                .client
                .certificate_variables
                .iter()
                .find_map(|name| variables.get(name))
        });
        Some(Endpoint {
            url: Secret::new(url.trim()),
            transports: kind.transports().to_vec(),
            headers,
            has_latin1_headers: *self.places.agent.client.sends_latin1_headers,
            header_command: spec.header_command.as_ref().map(|line| {
                Process::shell(&line.text, self.environment.passed.clone(), self.folder())
            }),
            extra_roots: named_roots
                .map(|path| self.places.start.join(self.places.host.expand_home(path))),
            verifies_certificates: verify.and_then(|node| node.flag()).unwrap_or(true),
        })
    }

    fn headers(&mut self) -> Variables {
        let (spec, variables) = (self.spec, &self.environment.agent);
        let value_of = |name: &Written| variables.get(&name.text).filter(|value| !value.is_empty());
        let written = spec
            .headers
            .iter()
            .map(|header| (header, self.expander.expand(header, Role::Headers)));
        let named = spec
            .header_variables
            .iter()
            .filter_map(|header| Some((header, value_of(header)?.to_owned())));
        let drops_invalid = *self.places.agent.client.drops_invalid_headers;
        let (dropped, sent): (Vec<_>, Vec<_>) = written
            .chain(named)
            .partition(|(_, value)| drops_invalid && spoils_header(value));
        self.resolved.dropped_headers = dropped
            .into_iter()
            .map(|(header, _)| header.place.clone())
            .collect();
        let bearer = spec
            .bearer_variable
            .iter()
            .filter_map(value_of)
            .map(|token| format!("Bearer {token}"));
        let sent = sent
            .into_iter()
            .map(|(header, value)| (header.name(), value));
        sent.chain(bearer.map(|value| ("Authorization", value)))
            .collect()
    }

    fn client(&self, target: &Target) -> Client {
        let (agent, facts) = (self.places.agent, &self.places.agent.client);
        let patience = if matches!(target, Target::Process(_)) {
            &facts.discovers_on_stdio
        } else {
            &facts.discovers_over_http
        };
        let discovery = match patience {
            Some(seconds) if !any_holds(&facts.skips_discovery, self.places, self.disk) => {
                Discovery::First(Duration::from_secs_f64(**seconds))
            }
            _ if *facts.gives_up_on_refusal => Discovery::Never,
            _ => Discovery::AfterRefusal,
        };
        let usual_limit = self
            .spec
            .start_limit
            .or(facts
                .start_seconds
                .as_ref()
                .map(|seconds| Duration::from_secs_f64(**seconds)))
            .map_or(NO_LIMIT, |limit| limit.min(NO_LIMIT));
        let set_limit = facts
            .start_variable
            .as_ref()
            .and_then(|name| self.environment.agent.get(name)?.parse().ok())
            .filter(|&millis| millis > 0);
        let version = agent
            .tested_with
            .as_deref()
            .unwrap_or(env!("CARGO_PKG_VERSION"));
        Client {
            name: facts.name.clone().value,
            version: version.into(),
            user_agent: facts.user_agent.replace("{version}", version),
            protocol: facts.protocol.clone().value,
            capabilities: facts.capabilities.clone().value,
            discovery,
            framing: Framing::Lines,
            always_lists_tools: *facts.always_lists_tools,
            sends_protocol_header: !*facts.omits_protocol_header,
            root: self.places.start.to_path_buf(),
            start_limit: set_limit.map_or(usual_limit, |millis| {
                Duration::from_millis(millis).min(NO_LIMIT)
            }),
            list_limit: usual_limit,
        }
    }
}
