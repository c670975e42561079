//! Writes one agent's entry in another's terms.
//!
//! What the target has no field for is left out with a remark. A secret becomes a reference to a variable, unless its
//! value may be written.

mod endpoint;
mod process;
mod references;

use mcptend_config::profile::Role;
use mcptend_config::{Entry, Profile, Written};
use mcptend_launch::Transport;
use serde_json::{Map, Value as Json};

use crate::destination::requires_enabled;

/// An entry in the target's terms.
pub(crate) struct Translation {
    pub entry: Json,
    /// What the user should know about it. These are not masked yet.
    pub remarks: Vec<String>,
}

/// Builds a [`Translation`] field by field.
pub(crate) struct Translator<'a> {
    source: &'a Entry,
    target: &'static Profile,
    /// The entry that is being replaced. Its own secrets may stay where they are.
    existing: Option<&'a Entry>,
    copies_secrets: bool,
    /// Others use the target's file, who may not have mcptend.
    is_shared: bool,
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
            is_shared: false,
            fields: Map::new(),
            remarks: Vec::new(),
        }
    }

    pub fn into_shared_file(self, is_shared: bool) -> Self {
        Self { is_shared, ..self }
    }

    /// `working` is the transport that was seen to work. An error says why the target cannot have this server.
    pub fn translate(mut self, working: Option<Transport>) -> Result<Translation, String> {
        let source = self.source;
        if source.process().is_some() {
            self.copy_process()?;
        } else if let Some(endpoint) = source.endpoint() {
            self.copy_endpoint(working.unwrap_or(endpoint.transports[0]))?;
        } else {
            return Err(format!("{} has no command or URL to copy", source.name));
        }

        self.copy_start_limit();
        let allowed_tools = source.spec.allowed_tools.as_deref().unwrap_or_default();
        self.copy_tool_list(Role::AllowedTools, allowed_tools);
        self.copy_tool_list(Role::DeniedTools, &source.spec.denied_tools);
        self.leave_out_other_fields();
        if requires_enabled(self.target) {
            self.put(Role::Enabled, true);
        }
        Ok(Translation {
            entry: self.fields.into(),
            remarks: self.remarks,
        })
    }

    fn copy_start_limit(&mut self) {
        let Some(limit) = self.source.spec.start_limit else {
            return;
        };
        if limit.is_zero() {
            self.leave_out("its start-up limit");
            return;
        }
        if self.put(Role::StartSeconds, limit.as_secs_f64().ceil() as u64) {
            return;
        }
        if !self.put(Role::StartMillis, limit.as_millis() as u64) {
            self.leave_out("its start-up limit");
        }
    }

    fn copy_tool_list(&mut self, role: Role, tools: &[Written]) {
        let names: Vec<&str> = tools
            .iter()
            .map(|tool| tool.text.as_str())
            .filter(|name| *name != "*")
            .collect();
        if !names.is_empty() && !self.put(role, names) {
            self.leave_out("its choice of tools");
        }
    }

    /// Remarks on each field that has no counterpart in other agents.
    fn leave_out_other_fields(&mut self) {
        for field in &self.source.spec.fields {
            let key = field.place.keys.name();
            let has_no_counterpart = matches!(
                field.role,
                None | Some(Role::Oauth | Role::Verify | Role::Number | Role::Other)
            );
            if has_no_counterpart && !["name", "type"].contains(&key) {
                self.leave_out(&format!("\"{key}\""));
            }
        }
    }

    /// Sets the field of this role. Returns whether the target has such a field.
    fn put(&mut self, role: Role, value: impl Into<Json>) -> bool {
        let Some(key) = self.target.entry.key_for(role) else {
            return false;
        };
        self.fields.insert(key.into(), value.into());
        true
    }

    /// Sets `name` in the map of this role. Returns whether the target has such a map.
    fn put_in(&mut self, role: Role, name: &str, value: impl Into<Json>) -> bool {
        let Some(path) = self.target.entry.key_for(role) else {
            return false;
        };
        let mut keys = path.split('/');
        let outermost = keys.next().unwrap_or(path);
        let field = self.fields.entry(outermost).or_insert(Json::Null);
        // Indexing by a name turns a null into a map.
        let map = keys.fold(field, |map, key| &mut map[key]);
        map[name] = value.into();
        true
    }

    /// Tells the user that a part of the entry is not copied.
    fn leave_out(&mut self, what: &str) {
        self.remarks.push(format!(
            "{} cannot take {what}, which is left out",
            self.target.name
        ));
    }

    /// The error for a part that the entry cannot do without.
    fn cannot_carry(&self, what: &str) -> String {
        format!(
            "{what} holds a secret or a reference that {} has no way to refer to; --with-secrets writes a secret's value",
            self.target.name
        )
    }
}
