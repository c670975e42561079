//! The fields of a remote server: its URL, transport and headers.

use mcptend_config::profile::{Kind, Role, Schema};
use mcptend_config::{ALL_FORMS, Written, mentions};
use mcptend_launch::Transport;
use mcptend_redact::{Secrets, has_reference, holds_secret, is_secret_name, looks_secret};

use super::Translator;

const BEARER: &str = "Bearer ";

impl Translator<'_> {
    pub(super) fn copy_endpoint(&mut self, transport: Transport) -> Result<(), String> {
        let spec = &self.source.spec;
        let Some(written) = &spec.url else {
            return Ok(());
        };
        let mut secrets = Secrets::default();
        secrets.add_found_in(&written.text);
        let url = self.translate_text(written, Role::Url, &secrets);
        let Some(url) = url.and_then(|url| self.with_scheme(url)) else {
            return Err(self.cannot_carry("its URL"));
        };
        if !self.put_url(url, transport) {
            return Err(format!(
                "{} cannot reach a server over {} from its config; it needs a bridge such as mcp-remote",
                self.target.name,
                transport.label()
            ));
        }

        for header in &spec.headers {
            self.copy_header(header);
        }
        if let Some(variable) = &spec.bearer_variable {
            self.put_header_from_variable("Authorization", BEARER, &variable.text);
        }
        for variable in &spec.header_variables {
            self.put_header_from_variable(variable.name(), "", &variable.text);
        }
        if let Some(command) = &spec.header_command {
            self.copy_header_command(&command.text);
        }
        Ok(())
    }

    /// Puts in the value of a reference at the start of the URL, if the target would refuse the reference.
    fn with_scheme(&self, url: String) -> Option<String> {
        let references = mentions(&url, &ALL_FORMS);
        match references.first() {
            Some(first) if first.start == 0 && *self.target.entry.checks_url_first => {
                Some(self.value_to_write(first.name)? + &url[first.text.len()..])
            }
            _ => Some(url),
        }
    }

    /// Writes the URL so that the target uses `transport`. Returns whether the target has a way to say that.
    fn put_url(&mut self, url: String, transport: Transport) -> bool {
        let schema = &self.target.entry;
        if let Some(word) = type_word(schema, transport) {
            return self.put(Role::Type, word) && self.put(Role::Url, url);
        }
        let is_default = *schema.bare_url != Kind::Invalid
            && schema.bare_url.transports().contains(&transport)
            && !*schema.needs_type;
        if is_default {
            return self.put(Role::Url, url);
        }
        transport == Transport::Http && self.put(Role::HttpUrl, url)
    }

    fn copy_header(&mut self, header: &Written) {
        let name = header.name();
        let (scheme, value) = match header.text.strip_prefix(BEARER) {
            Some(token) => (BEARER, token),
            None => ("", header.text.as_str()),
        };
        if let Some(variable) = self.sole_reference(header, scheme) {
            self.put_header_from_variable(name, scheme, &variable);
            return;
        }
        let is_secret = !has_reference(value) && (is_secret_name(name) || looks_secret("", value));
        if is_secret && !self.may_write(value) {
            let suffix = if scheme.is_empty() { name } else { "TOKEN" };
            let variable = self.variable_holding(value, &self.new_variable_name(suffix));
            self.put_header_from_variable(name, scheme, &variable);
            return;
        }
        self.copy_pair(header, Role::Headers);
    }

    /// Has the target send `scheme` and a variable's value in `header`. A field that names the variable is preferred
    /// to a reference in the header's text.
    fn put_header_from_variable(&mut self, header: &str, scheme: &str, variable: &str) {
        let is_named = if scheme.is_empty() {
            self.put_in(Role::HeaderVariables, header, variable)
        } else {
            self.put(Role::BearerVariable, variable)
        };
        if is_named {
            return;
        }
        if let Some(text) = self.reference_or_value(variable, Role::Headers)
            && self.put_in(Role::Headers, header, format!("{scheme}{text}"))
        {
            return;
        }
        self.leave_out(header);
    }

    fn copy_header_command(&mut self, command: &str) {
        let is_copied = !holds_secret(command) && self.put(Role::HeaderCommand, command);
        if !is_copied {
            self.leave_out("its command for headers");
        }
    }
}

/// The `type` that makes an agent use `transport`: one that tries it first, or else one that falls back to it.
/// `None` if the agent has no such type, or its types are not known for sure.
fn type_word(schema: &Schema, transport: Transport) -> Option<&str> {
    if !schema.types.basis.supports_an_error() || schema.key_for(Role::Type).is_none() {
        return None;
    }
    if let Some(word) = schema.word_for(transport) {
        return Some(word);
    }
    let mut types = schema.types.iter();
    let (_, words) = types.find(|(kind, _)| kind.transports().contains(&transport))?;
    words.first().map(String::as_str)
}
