//! From a recipe to an entry of no agent in particular, which can be translated like any other.

use std::sync::Arc;

use mcptend_checkup::{Checkup, Experiments, Request};
use mcptend_config::profile::{Form, Role};
use mcptend_config::{Disk, Document, Entry, Flaw, Format, Outcome, Profile, Written};
use mcptend_launch::Transport;
use mcptend_recipe::{Blank, Recipe};
use mcptend_redact::{Secret, Secrets};
use serde_json::json;

use crate::copy::working_transport;
use crate::error::Error;
use crate::session::Session;

impl Session<'_> {
    /// Asks for each value that the recipe lacks. Returns the answers that are secret.
    ///
    /// `keeps_originals` lets a sample or an unset variable stay as it was written.
    pub(super) fn fill_blanks(
        &self,
        recipe: &mut Recipe,
        keeps_originals: bool,
    ) -> Result<Vec<Secret>, Error> {
        let mut secrets = std::mem::take(&mut recipe.given_secrets);
        let mut missing = Vec::new();
        for blank in recipe.blanks() {
            let answer = self
                .console
                .ask(&question(&blank), blank.is_secret)
                .filter(|answer| !answer.is_empty());
            let original = blank.original.clone().filter(|_| keeps_originals);
            if blank.is_secret {
                secrets.extend(answer.iter().map(Secret::new));
            }
            match answer.or(blank.default.clone()).or(original) {
                Some(value) => recipe.fill(&blank, &value)?,
                None => missing.push(described(&blank)),
            }
        }
        if !missing.is_empty() {
            let names = missing.join(", ");
            return Err(Error::Impossible(format!(
                "it needs {names}; give each with --value NAME=VALUE"
            )));
        }
        Ok(secrets)
    }

    /// The request and the disk with which the recipe is read, from a file that exists only in memory.
    fn staged(&self, name: &str, recipe: &Recipe) -> (Request, Disk) {
        let path = self.request.host.cwd.join("new-server.json");
        let text = json!({"mcpServers": {name: recipe.entry}}).to_string();
        let file = Arc::new(Document::parse(&path, Format::Json, text));
        let request = Request {
            paths: vec![path],
            agents: vec![Profile::generic()],
            ..self.request.clone()
        };
        (request, Disk::default().with(file))
    }

    pub(super) fn source_entry(&self, name: &str, recipe: &Recipe) -> Result<Entry, Error> {
        let (request, disk) = self.staged(name, recipe);
        let checkup = Checkup::examine(request, disk)?;
        let mut entry = checkup.cases_named(name)?[0].entry.clone();
        if let Some(Flaw::WrongType {
            place, expected, ..
        }) = entry.spec.flaws.first()
        {
            return Err(Error::Impossible(format!(
                "its \"{}\" has to hold {expected}",
                place.keys.name()
            )));
        }
        if entry.launch().is_none() {
            return Err(Error::Impossible(
                "it has no command or URL that mcptend can try".into(),
            ));
        }
        // These are for the server or its shell to fill in, so they stay as they are written.
        let own_variables: Vec<&str> = entry.spec.env.iter().map(Written::name).collect();
        for reference in &mut entry.resolved.references {
            let is_for_server =
                reference.form == Form::Bare || own_variables.contains(&reference.name.as_str());
            if reference.role == Role::Args && is_for_server && reference.outcome != Outcome::Filled
            {
                reference.outcome = Outcome::Foreign;
            }
        }
        Ok(entry)
    }

    /// Asks a remote server which transport it speaks, since most agents have to be told.
    pub(super) async fn find_transport(
        &self,
        source: &Entry,
        recipe: &Recipe,
    ) -> Result<Option<Transport>, Error> {
        if source.endpoint().is_none() || self.is_dry_run {
            return Ok(None);
        }
        let (request, disk) = self.staged(&source.name, recipe);
        let checkup = self.diagnose(request, disk, Experiments::None).await?;
        Ok(checkup.cases.first().and_then(working_transport))
    }

    /// Shows all that the entry would run or contact.
    pub(super) fn show_source(&self, source: &Entry, remarks: &[String], secrets: &Secrets) {
        let masker = secrets.masker();
        let host = source.host();
        let spec = &source.spec;
        let mut lines = Vec::new();
        if let Some(url) = spec.url.as_ref().filter(|_| spec.is_remote()) {
            lines.push(format!(
                "{} would contact {}",
                source.name,
                masker.text(&url.text)
            ));
        } else {
            let words: Vec<&str> = spec
                .command
                .iter()
                .chain(&spec.args)
                .map(|word| word.text.as_str())
                .collect();
            let quoted = masker.arguments(&words).into_iter().map(|word| {
                if word.contains(char::is_whitespace) {
                    host.quote(&word)
                } else {
                    word.to_string()
                }
            });
            lines.push(format!(
                "{} would run {}",
                source.name,
                Vec::from_iter(quoted).join(" ")
            ));
        }
        let mut add =
            |label: &str, text: &str| lines.push(format!("  {label} {}", masker.text(text)));
        for variable in &spec.env {
            add("with", &format!("{}={}", variable.name(), variable.text));
        }
        for header in &spec.headers {
            add("with", &format!("{}: {}", header.name(), header.text));
        }
        let named = spec
            .forwarded_env
            .iter()
            .chain(&spec.bearer_variable)
            .chain(&spec.header_variables);
        for variable in named {
            add("with your variable", &variable.text);
        }
        for (label, written) in [
            ("in", &spec.cwd),
            ("with the variables in", &spec.env_file),
            ("with headers from the command", &spec.header_command),
        ] {
            if let Some(written) = written {
                add(label, &written.text);
            }
        }
        for remark in remarks {
            add("note:", remark);
        }
        for line in lines {
            self.say(&line);
        }
    }
}

fn described(blank: &Blank) -> String {
    match &blank.description {
        Some(description) => format!(
            "{} ({})",
            blank.name,
            description.trim().trim_end_matches('.')
        ),
        None => blank.name.clone(),
    }
}

fn question(blank: &Blank) -> String {
    let mut question = described(blank);
    if !blank.choices.is_empty() {
        question = format!("{question}, one of {}", blank.choices.join(", "));
    }
    match &blank.default {
        Some(default) if !blank.is_secret => format!("{question} [{default}]"),
        _ => question,
    }
}

/// The variables and headers of `source` that the server would not get whole from `written`.
pub(super) fn lost_on_the_way(source: &Entry, written: &Entry) -> Vec<String> {
    let (mut meant, given): (Vec<(&str, &str)>, _) =
        match (source.endpoint(), written.endpoint(), written.process()) {
            (Some(meant), Some(given), _) => (meant.headers.iter().collect(), &given.headers),
            (_, _, Some(given)) => (source.resolved.own_env.iter().collect(), &given.env),
            _ => return Vec::new(),
        };
    for name in &source.spec.forwarded_env {
        meant.extend(
            source
                .host()
                .env
                .get(&name.text)
                .map(|value| (name.text.as_str(), value)),
        );
    }
    // An agent may add to the one, and expand the other.
    meant.retain(|(name, value)| *name != "PATH" && !value.starts_with('~'));
    let arrives = |name: &str, value: &str| {
        given
            .iter()
            .any(|(key, got)| key.eq_ignore_ascii_case(name) && got == value)
    };
    let lost = meant
        .into_iter()
        .filter(|(name, value)| !arrives(name, value));
    lost.map(|(name, _)| name.to_owned()).collect()
}
