//! Writes one agent's entry in another's terms.

use mcptend_config::profile::{Form, Kind, Role};
use mcptend_config::{ALL_FORMS, Entry, Mention, Outcome, Profile, Written, mentions, replace};
use mcptend_launch::Transport;
use mcptend_redact::{
    Secrets, could_be_secret, has_reference, is_literal, is_secret_name, looks_secret,
};
use serde_json::{Map, Value as Json};

pub(crate) struct Translator<'a> {
    source: &'a Entry,
    target: &'static Profile,
    /// The entry that is being replaced. Its own secrets may stay where they are.
    existing: Option<&'a Entry>,
    copies_secrets: bool,
    fields: Map<String, Json>,
    remarks: Vec<String>,
}

impl<'a> Translator<'a> {
    pub fn new(
        source: &'a Entry,
        target: &'static Profile,
        existing: Option<&'a Entry>,
        copies_secrets: bool,
    ) -> Self {
        Self {
            source,
            target,
            existing,
            copies_secrets,
            fields: Map::new(),
            remarks: Vec::new(),
        }
    }

    /// The entry, and what the user should know about it. `spoken` is the transport that was seen to work.
    pub fn translate(mut self, spoken: Option<Transport>) -> Result<(Json, Vec<String>), String> {
        let (source, spec) = (self.source, &self.source.spec);
        match (source.process(), source.endpoint()) {
            (Some(_), _) => self.process()?,
            (_, Some(endpoint)) => self.endpoint(spoken.unwrap_or(endpoint.transports[0]))?,
            _ => return Err(format!("{} has no command or URL to copy", source.name)),
        }
        if let Some(limit) = spec.start_limit {
            let _ = self.put(Role::StartSeconds, limit.as_secs_f64().ceil() as u64)
                || self.put(Role::StartMillis, limit.as_millis() as u64)
                || self.lose("its start-up limit");
        }
        for (role, tools) in [
            (
                Role::AllowedTools,
                spec.allowed_tools.as_deref().unwrap_or_default(),
            ),
            (Role::DeniedTools, &spec.denied_tools),
        ] {
            let names: Vec<&str> = tools
                .iter()
                .map(|tool| tool.text.as_str())
                .filter(|name| *name != "*")
                .collect();
            let _ = names.is_empty() || self.put(role, names) || self.lose("its choice of tools");
        }
        let has_no_counterpart = |role: Option<Role>| {
            matches!(
                role,
                None | Some(Role::Oauth | Role::Verify | Role::Number | Role::Other)
            )
        };
        for field in spec.fields.iter().filter(|field| {
            has_no_counterpart(field.role) && !["name", "type"].contains(&field.place.keys.name())
        }) {
            self.lose(&format!("\"{}\"", field.place.keys.name()));
        }
        if self
            .target
            .entry
            .required
            .iter()
            .any(|key| self.target.entry.role_of(key) == Some(Role::Enabled))
        {
            self.put(Role::Enabled, true);
        }
        Ok((self.fields.into(), self.remarks))
    }

    fn process(&mut self) -> Result<(), String> {
        let (source, spec, schema) = (self.source, &self.source.spec, &self.target.entry);
        if let Some(word) = schema
            .word_for(Transport::Stdio)
            .filter(|_| schema.types.basis.supports_an_error())
        {
            self.put(Role::Type, word);
        }
        let mut secrets = Secrets::default();
        secrets.add_sure_arguments(&spec.args.iter().map(|arg| &arg.text).collect::<Vec<_>>());
        let mut words = Vec::new();
        for (written, role) in spec
            .command
            .iter()
            .map(|command| (command, Role::Command))
            .chain(spec.args.iter().map(|arg| (arg, Role::Args)))
        {
            words.push(
                self.text(written, role, &secrets)
                    .ok_or_else(|| self.cannot_carry("its command line"))?,
            );
        }
        if source.resolved.is_command_split {
            let line = source
                .host()
                .platform
                .split_words(&words[0])
                .filter(|line| !line.is_empty());
            words.splice(
                ..1,
                line.ok_or_else(|| self.cannot_carry("its command line"))?,
            );
        }
        if !self.put(Role::Command, words[0].as_str()) {
            self.put(Role::CommandLine, words);
        } else if words.len() > 1 || !schema.required_with_command.is_empty() {
            self.put(Role::Args, &words[1..]);
        }
        if let Some(cwd) = &source.resolved.cwd {
            let _ = self.put(Role::Cwd, cwd.to_string_lossy()) || self.lose("its working folder");
        }
        if let Some(file) = &spec.env_file {
            let path = self
                .text(file, Role::EnvFile, &Secrets::default())
                .map(|path| source.places.start.join(path).display().to_string());
            let _ =
                path.is_some_and(|path| self.put(Role::EnvFile, path)) || self.lose("its env file");
        }
        for variable in &spec.env {
            self.variable(variable);
        }
        for name in spec.forwarded_env.iter().chain(&spec.stored_env) {
            self.forward(&name.text, &name.text);
        }
        Ok(())
    }

    fn variable(&mut self, variable: &Written) {
        let name = variable.name();
        if self.target.process.refuses(name) {
            self.lose(name);
        } else if let Some(referred) = self.sole_reference(variable, "") {
            self.forward(name, &referred);
        } else if is_literal(&variable.text)
            && (is_secret_name(name) || looks_secret("", &variable.text))
            && !self.may_write(&variable.text)
        {
            let held_in = self.variable_holding(&variable.text, name);
            self.forward(name, &held_in);
        } else {
            let _ = self
                .text(variable, Role::Env, &Secrets::default())
                .is_some_and(|text| self.put_in(Role::Env, name, text))
                || self.lose(name);
        }
    }

    /// Gives the server the user's variable `referred` under `name`.
    fn forward(&mut self, name: &str, referred: &str) {
        match self
            .target
            .entry
            .key_for(Role::ForwardedEnv)
            .filter(|_| name == referred)
        {
            Some(key) => self
                .fields
                .entry(key)
                .or_insert(Json::Array(Vec::new()))
                .as_array_mut()
                .into_iter()
                .for_each(|names| names.push(name.into())),
            None => drop(
                self.reference(referred, Role::Env)
                    .is_some_and(|text| self.put_in(Role::Env, name, text))
                    || self.lose(&format!("{name} (--with-secrets writes a secret's value)")),
            ),
        }
    }

    fn endpoint(&mut self, transport: Transport) -> Result<(), String> {
        let (spec, schema) = (&self.source.spec, &self.target.entry);
        let Some(written) = &spec.url else {
            return Ok(());
        };
        let mut secrets = Secrets::default();
        secrets.add_found_in(&written.text);
        let url = self
            .text(written, Role::Url, &secrets)
            .ok_or_else(|| self.cannot_carry("its URL"))?;
        let is_default = *schema.bare_url != Kind::Invalid
            && schema.bare_url.transports().contains(&transport)
            && !*schema.needs_type;
        let word = schema.word_for(transport).or_else(|| {
            schema
                .types
                .iter()
                .find(|(kind, _)| kind.transports().contains(&transport))?
                .1
                .first()
                .map(String::as_str)
        });
        let is_written = match word.filter(|_| {
            schema.types.basis.supports_an_error() && schema.key_for(Role::Type).is_some()
        }) {
            Some(word) => self.put(Role::Type, word) && self.put(Role::Url, url),
            None if is_default => self.put(Role::Url, url),
            None => transport == Transport::Http && self.put(Role::HttpUrl, url),
        };
        if !is_written {
            return Err(format!(
                "{} cannot reach a server over {} from its config; it needs a bridge such as mcp-remote",
                self.target.name,
                transport.label()
            ));
        }
        for header in &spec.headers {
            let scheme = if header.text.starts_with("Bearer ") {
                "Bearer "
            } else {
                ""
            };
            let value = &header.text[scheme.len()..];
            let is_secret = !has_reference(value)
                && (is_secret_name(header.name()) || looks_secret("", value))
                && !self.may_write(value);
            match self.sole_reference(header, scheme).or_else(|| {
                is_secret.then(|| {
                    self.variable_holding(
                        value,
                        &self.made_up_name(if scheme.is_empty() {
                            header.name()
                        } else {
                            "TOKEN"
                        }),
                    )
                })
            }) {
                Some(variable) => self.header_from(header.name(), scheme, &variable),
                None => drop(
                    self.text(header, Role::Headers, &Secrets::default())
                        .is_some_and(|text| self.put_in(Role::Headers, header.name(), text))
                        || self.lose(header.name()),
                ),
            }
        }
        spec.bearer_variable
            .iter()
            .for_each(|variable| self.header_from("Authorization", "Bearer ", &variable.text));
        spec.header_variables
            .iter()
            .for_each(|variable| self.header_from(variable.name(), "", &variable.text));
        if let Some(command) = &spec.header_command {
            let _ = (!mcptend_redact::holds_secret(&command.text)
                && self.put(Role::HeaderCommand, command.text.as_str()))
                || self.lose("its command for headers");
        }
        Ok(())
    }

    fn header_from(&mut self, header: &str, scheme: &str, variable: &str) {
        let by_name = if scheme.is_empty() {
            self.put_in(Role::HeaderVariables, header, variable)
        } else {
            self.put(Role::BearerVariable, variable)
        };
        let _ = by_name
            || self
                .reference(variable, Role::Headers)
                .is_some_and(|text| self.put_in(Role::Headers, header, format!("{scheme}{text}")))
            || self.lose(header);
    }

    /// The text with its references in the target's syntax, and its `secrets` turned into references.
    fn text(&mut self, written: &Written, role: Role, secrets: &Secrets) -> Option<String> {
        let (source, mut is_whole) = (self.source, true);
        let translate = |mention: Mention<'_>| {
            let outcome = source
                .resolved
                .references
                .iter()
                .find(|reference| {
                    reference.place == written.place && reference.text == mention.text
                })?
                .outcome;
            let text = match source
                .placeholder(mention.name)
                .filter(|_| mention.form == Form::Braced)
            {
                _ if outcome == Outcome::Foreign => return None,
                Some(path) => Some(path),
                None if !mention.form.names_a_variable() => None,
                None => mention
                    .default
                    .filter(|default| {
                        !source.host().env.has(mention.name)
                            && !could_be_secret(mention.name, default)
                    })
                    .map(str::to_owned)
                    .or_else(|| self.reference(mention.name, role)),
            };
            is_whole &= text.is_some();
            text
        };
        let mut text = replace(&written.text, &ALL_FORMS, translate);
        if source.variable_facts().tilde.contains(&role) {
            text = source.host().expand_home(&text);
        }
        let held: Vec<&str> = secrets
            .iter()
            .filter(|secret| written.text.contains(secret) && !self.may_write(secret))
            .collect();
        for secret in held {
            if text.contains(secret) {
                let variable = self.variable_holding(secret, &self.made_up_name("SECRET"));
                text = text.replace(secret, &self.reference(&variable, role)?);
            }
        }
        is_whole.then_some(text)
    }

    /// A reference to one of the user's variables, or else its value, if that may be written.
    fn reference(&self, name: &str, role: Role) -> Option<String> {
        let value = || {
            self.source
                .environment
                .agent
                .get(name)
                .filter(|value| !could_be_secret(name, value) || self.may_write(value))
                .map(str::to_owned)
        };
        self.target
            .variables
            .reference_to(name, role)
            .filter(|_| self.target.variables.passes.basis.supports_an_error())
            .or_else(value)
    }

    /// The variable that is all of a text after `prefix`.
    fn sole_reference(&self, written: &Written, prefix: &str) -> Option<String> {
        let text = written.text.strip_prefix(prefix)?;
        let mention = mentions(text, &ALL_FORMS).pop().filter(|mention| {
            mention.text == text && mention.form.names_a_variable() && mention.is_deliberate(text)
        })?;
        let is_plain = !mention.is_editors()
            && self.source.placeholder(mention.name).is_none()
            && (mention.default.is_none() || self.source.host().env.has(mention.name));
        is_plain.then(|| mention.name.into())
    }

    /// A variable of the user's that already has this value, or else `name`, which they then have to set.
    fn variable_holding(&mut self, value: &str, name: &str) -> String {
        let known = self
            .source
            .host()
            .env
            .iter()
            .find(|(_, held)| *held == value)
            .map(|(name, _)| name.to_owned());
        known.unwrap_or_else(|| {
            self.remarks.push(format!(
                "a secret was not copied: export it as {name}, or copy again with --with-secrets"
            ));
            name.into()
        })
    }

    fn made_up_name(&self, ending: &str) -> String {
        format!("{}_{ending}", self.source.name)
            .to_uppercase()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    }

    fn may_write(&self, secret: &str) -> bool {
        self.copies_secrets
            || self
                .existing
                .is_some_and(|existing| existing.node.to_json().to_string().contains(secret))
    }

    /// Returns whether the target has such a field.
    fn put(&mut self, role: Role, value: impl Into<Json>) -> bool {
        self.target
            .entry
            .key_for(role)
            .map(|key| self.fields.insert(key.into(), value.into()))
            .is_some()
    }

    fn put_in(&mut self, role: Role, name: &str, value: impl Into<Json>) -> bool {
        self.target
            .entry
            .key_for(role)
            .map(|key| self.fields.entry(key).or_insert(Json::Null)[name] = value.into())
            .is_some()
    }

    /// Returns false, to end a chain of attempts.
    fn lose(&mut self, what: &str) -> bool {
        self.remarks.push(format!(
            "{} cannot take {what}, which is left out",
            self.target.name
        ));
        false
    }

    fn cannot_carry(&self, what: &str) -> String {
        format!(
            "{what} holds a secret or a reference that {} has no way to refer to; --with-secrets writes a secret's value",
            self.target.name
        )
    }
}
