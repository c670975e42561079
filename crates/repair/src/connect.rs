//! Adds mcptend's own servers to agents.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcptend_checkup::Checkup;
use mcptend_config::profile::{Role, Scope};
use mcptend_config::{Document, Format, Hold, Host, Places, Profile, name_key, user_file};
use mcptend_launch::{Platform, Process, Transport, find_program};
use serde_json::{Map, Value as Json, json};

use crate::copy::addition;
use crate::{Error, Session};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OwnServer {
    Status,
    Desktop,
}

/// An agent's user file, and the text that it needs.
pub struct Snippet {
    pub agent: &'static Profile,
    pub path: String,
    pub text: String,
    /// The agent's own commands that do the same, for the user's shell. Most agents have none.
    pub commands: Vec<String>,
}

impl OwnServer {
    pub const ALL: [Self; 2] = [Self::Status, Self::Desktop];

    pub fn name(self) -> &'static str {
        match self {
            Self::Status => "mcptend",
            Self::Desktop => "mcptend-desktop",
        }
    }

    fn word(self) -> &'static str {
        if self == Self::Status {
            "status"
        } else {
            "desktop"
        }
    }

    /// The program has its whole path, since agents that start from the desktop have a short `PATH`.
    fn entry(self, agent: &Profile, program: &Path) -> Json {
        let (schema, program) = (&agent.entry, program.to_string_lossy());
        let what = self.word();
        let needs_switch = schema
            .required
            .iter()
            .any(|key| schema.role_of(key) == Some(Role::Enabled));
        let has_command = schema.key_for(Role::Command).is_some();
        let fields = [
            (
                Role::Type,
                schema
                    .word_for(Transport::Stdio)
                    .filter(|_| schema.types.basis.supports_an_error())
                    .map(Json::from),
            ),
            (Role::Command, Some(json!(program))),
            (Role::Args, has_command.then(|| json!(["serve", what]))),
            (
                Role::CommandLine,
                (!has_command).then(|| json!([program, "serve", what])),
            ),
            (Role::Enabled, needs_switch.then_some(json!(true))),
        ];
        let field =
            |(role, value): (Role, Option<Json>)| Some((schema.key_for(role)?.to_owned(), value?));
        fields
            .into_iter()
            .filter_map(field)
            .collect::<Map<_, _>>()
            .into()
    }

    fn add_command(self, agent: &Profile, program: &Path, platform: Platform) -> Option<String> {
        // PowerShell keeps a bare `--` from a script, which is what npm installs.
        let opening = agent.add_command.as_deref()?.replace("{name}", self.name());
        let opening = opening.strip_suffix("--").map_or(opening.clone(), |start| {
            [start, &platform.quote("--")].concat()
        });
        Some(format!(
            "{opening} {} serve {}",
            platform.quote(&program.to_string_lossy()),
            self.word()
        ))
    }
}

/// The name on the `PATH` if it leads to this program, since a link there outlasts a folder with a version in its name.
pub fn lasting_path(program: PathBuf, host: &Host) -> PathBuf {
    let on_path = find_program("mcptend", &host.env, &host.cwd).found();
    on_path
        .filter(|found| {
            found.is_absolute() && found.canonicalize().ok() == program.canonicalize().ok()
        })
        .unwrap_or(program)
}

/// `None` for an agent with no file that mcptend can write.
pub fn snippet(
    host: &Host,
    agent: &'static Profile,
    servers: &[OwnServer],
    program: &Path,
) -> Option<Snippet> {
    let (path, layer) = user_file(&Places::new(&Arc::new(host.clone()), agent, &host.home))?;
    let keys = layer.server_keys(agent)[0].split('/').collect();
    let mut file = Document::parse(
        &path,
        layer.format.unwrap_or(Format::of(&path)),
        String::new(),
    );
    for server in servers {
        file = file
            .edited(&[addition(
                &file,
                &keys,
                agent,
                server.name(),
                server.entry(agent, program),
            )])
            .ok()?;
    }
    let commands = servers
        .iter()
        .filter_map(|server| server.add_command(agent, program, host.platform))
        .collect();
    Some(Snippet {
        agent,
        path: host.shorten(&path),
        text: file.text.to_string(),
        commands,
    })
}

/// A prompt that has an agent add the servers by itself.
pub fn connecting_prompt(program: &Path) -> String {
    let program = Platform::CURRENT.quote(&program.to_string_lossy());
    format!(
        "Connect my AI agents to mcptend's status server. Run `{program} connect --write --dry-run` and show me the \
        changes. If I agree, run `{program} connect --write --yes`, which keeps a backup. Ask me before you add the \
        desktop server, with `{program} connect desktop --write --yes`. Then run `{program} doctor --server mcptend`, \
        and tell me which agents to restart."
    )
}

/// The agents that have a file of the user's, or are otherwise known to be installed.
pub fn installed_agents(checkup: &Checkup) -> Vec<&'static Profile> {
    let host = Arc::new(checkup.request.host.clone());
    let is_installed = |agent: &&'static Profile| {
        let places = Places::new(&host, agent, &host.home);
        let mut own = checkup
            .files
            .iter()
            .map(|(reading, _)| reading)
            .filter(|reading| reading.agent == *agent);
        own.any(|reading| reading.layer.scope == Scope::User && !reading.layer.borrowed)
            || places.is_installed()
    };
    Profile::all()
        .iter()
        .filter(|agent| !agent.is_generic())
        .filter(is_installed)
        .collect()
}

impl Session<'_> {
    /// Returns whether every agent now has the servers, but for those that the user declined.
    pub async fn connect(
        &mut self,
        agents: &[&'static Profile],
        servers: &[OwnServer],
        program: &Path,
    ) -> Result<bool, Error> {
        let mut all_work = true;
        for (&agent, &server) in agents
            .iter()
            .flat_map(|agent| servers.iter().map(move |server| (agent, server)))
        {
            all_work &= match self.add(agent, server, program).await {
                Err(error @ (Error::NotWritten(..) | Error::Impossible(_))) => {
                    self.say(&error.to_string());
                    false
                }
                added => added?,
            };
        }
        self.finish();
        Ok(all_work)
    }

    async fn add(
        &mut self,
        agent: &'static Profile,
        server: OwnServer,
        program: &Path,
    ) -> Result<bool, Error> {
        let (name, checkup) = (
            server.name(),
            Checkup::examine(self.request.clone(), self.disk())?,
        );
        let mut entries = checkup
            .cases
            .iter()
            .map(|case| &case.entry)
            .filter(|entry| entry.agent == agent);
        let existing = entries.find(|entry| {
            entry.layer.scope == Scope::User && name_key(&entry.name) == name_key(name)
        });
        let is_right = |process: &Process| {
            process.lookup().found().is_some() && process.args == ["serve", server.word()]
        };
        if let Some(entry) = existing.filter(|entry| entry.process().is_some_and(is_right)) {
            let is_off = entry.hold == Some(Hold::Off);
            let but = if is_off {
                format!(", but it is switched off; `mcptend enable {name}` switches it on")
            } else {
                String::new()
            };
            self.say(&format!("{} already has {name}{but}.", agent.name));
            return Ok(true);
        }
        let (file, container, _) =
            self.destination(agent, existing.filter(|entry| !entry.layer.borrowed), false)?;
        let (before, after) = self.draft(
            &file,
            &[addition(
                &file,
                &container,
                agent,
                name,
                server.entry(agent, program),
            )],
        )?;
        self.say(&format!("Adding {name} to {}:", agent.name));
        self.show_diff(&before, &after, checkup.secrets());
        let works = self.try_copy(agent, name, &after).await?;
        self.offer(&before, after, agent)?;
        Ok(works)
    }
}

#[test]
fn an_agents_command_is_quoted_for_powershell() {
    let program = Path::new(r"C:\Jo's tools\mcptend.exe");
    let command = |agent| {
        OwnServer::Status.add_command(Profile::named(agent).unwrap(), program, Platform::Windows)
    };
    assert_eq!(
        command("codex").unwrap(),
        r"codex mcp add mcptend '--' 'C:\Jo''s tools\mcptend.exe' serve status"
    );
    assert_eq!(command("cursor"), None);
}
