//! The fields of a server that the agent starts: its command line, folder and variables.

use mcptend_config::Written;
use mcptend_config::profile::Role;
use mcptend_launch::{RunOptions, SecretName, Transport};
use mcptend_redact::{Secrets, is_literal, is_secret_name, looks_secret};
use serde_json::Value as Json;

use super::Translator;

impl Translator<'_> {
    pub(super) fn copy_process(&mut self) -> Result<(), String> {
        let source = self.source;
        let schema = &self.target.entry;
        if schema.types.basis.supports_an_error()
            && let Some(word) = schema.word_for(Transport::Stdio)
        {
            self.put(Role::Type, word);
        }

        let Some(words) = self.command_line() else {
            return Err(self.cannot_carry("its command line"));
        };
        let words = self.with_wrapper(words)?;
        self.put_command_line(words);

        if let Some(cwd) = &source.resolved.cwd
            && !self.put(Role::Cwd, cwd.to_string_lossy())
        {
            self.leave_out("its working folder");
        }
        if let Some(file) = &source.spec.env_file {
            self.copy_env_file(file);
        }
        for variable in &source.spec.env {
            self.copy_variable(variable);
        }
        for name in source
            .spec
            .forwarded_env
            .iter()
            .chain(&source.spec.stored_env)
        {
            self.forward(&name.text, &name.text);
        }
        Ok(())
    }

    /// The program and its arguments. `None` if one of them cannot be written for the target.
    fn command_line(&mut self) -> Option<Vec<String>> {
        let source = self.source;
        let args: Vec<&String> = source.spec.args.iter().map(|arg| &arg.text).collect();
        let mut secrets = Secrets::default();
        secrets.add_sure_arguments(&args);

        let mut words = Vec::new();
        if let Some(command) = &source.spec.command {
            // Behind the wrapper, the command is an argument.
            let role = match source.spec.wrapper {
                Some(_) => Role::Args,
                None => Role::Command,
            };
            words.push(self.translate_text(command, role, &secrets)?);
        }
        for arg in &source.spec.args {
            words.push(self.translate_text(arg, Role::Args, &secrets)?);
        }

        // The source's agent splits its command into words, which the target may not do.
        if source.resolved.is_command_split {
            let parts = source.host().platform.split_words(&words[0])?;
            if parts.is_empty() {
                return None;
            }
            words.splice(..1, parts);
        }
        Some(words)
    }

    /// The server's command line as the source wraps it, but for the target's agent. A shared file gets no wrapper.
    fn with_wrapper(&mut self, server: Vec<String>) -> Result<Vec<String>, String> {
        let Some(wrapper) = &self.source.spec.wrapper else {
            return Ok(server);
        };
        if self.is_shared {
            if server
                .iter()
                .any(|word| SecretName::all_in(word).next().is_some())
            {
                return Err(
                    "its arguments take a secret from your keychain, which a project's file cannot"
                        .into(),
                );
            }
            self.remarks.push(
                "the wrapper is left out, since others may use this file without mcptend".into(),
            );
            for secret in &wrapper.options.secrets {
                self.forward(&secret.variable, &secret.variable);
            }
            return Ok(server);
        }
        let program = self.translate_text(&wrapper.command, Role::Command, &Secrets::default());
        let program = program.ok_or_else(|| self.cannot_carry("its command line"))?;
        let options = RunOptions {
            name: Some(self.existing.unwrap_or(self.source).name.clone()),
            agent: Some(self.target.id.clone()),
            secrets: wrapper.options.secrets.clone(),
        };
        Ok([vec![program], options.words(), server].concat())
    }

    /// Writes a command and its arguments, or one list of both for a target that has no field for the command.
    fn put_command_line(&mut self, words: Vec<String>) {
        let would_be_split = *self.target.process.always_splits_command && words[0].contains(' ');
        if would_be_split || !self.put(Role::Command, words[0].as_str()) {
            self.put(Role::CommandLine, words);
            return;
        }
        let requires_args = !self.target.entry.required_with_command.is_empty();
        if words.len() > 1 || requires_args {
            self.put(Role::Args, &words[1..]);
        }
    }

    fn copy_env_file(&mut self, file: &Written) {
        if let Some(path) = self.translate_text(file, Role::EnvFile, &Secrets::default()) {
            let whole_path = self.source.places.start.join(path);
            if self.put(Role::EnvFile, whole_path.display().to_string()) {
                return;
            }
        }
        self.leave_out("its env file");
    }

    fn copy_variable(&mut self, variable: &Written) {
        let name = variable.name();
        let value = &variable.text;
        if self.target.process.refuses(name) {
            self.leave_out(name);
            return;
        }
        if let Some(referred) = self.sole_reference(variable, "") {
            self.forward(name, &referred);
            return;
        }
        let is_secret = is_literal(value) && (is_secret_name(name) || looks_secret("", value));
        if is_secret && !self.may_write(value) {
            let held_in = self.variable_holding(value, name);
            self.forward(name, &held_in);
            return;
        }
        self.copy_pair(variable, Role::Env);
    }

    /// Gives the server the user's variable `referred` under `name`.
    fn forward(&mut self, name: &str, referred: &str) {
        // A list of forwarded names cannot rename a variable.
        if name == referred
            && let Some(key) = self.target.entry.key_for(Role::ForwardedEnv)
        {
            let list = self.fields.entry(key).or_insert(Json::Array(Vec::new()));
            if let Some(names) = list.as_array_mut() {
                names.push(name.into());
            }
            return;
        }
        if let Some(text) = self.reference_or_value(referred, Role::Env)
            && self.put_in(Role::Env, name, text)
        {
            return;
        }
        self.leave_out(&format!("{name} (--with-secrets writes a secret's value)"));
    }
}
