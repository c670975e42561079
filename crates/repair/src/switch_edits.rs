//! The edits that switch a server or one of its tools on or off, as each agent records it.

use std::sync::Arc;

use mcptend_config::profile::{Basis, Condition, Role};
use mcptend_config::{Disk, Document, Edit, Entry, Keys, Record, Written, fill};
use serde_json::Value as Json;

/// Edits to one file, which need not be the entry's own.
pub(crate) struct Change {
    pub file: Arc<Document>,
    pub edits: Vec<Edit>,
}

impl Change {
    fn of_entry(entry: &Entry, edits: Vec<Edit>) -> Self {
        Self {
            file: Arc::clone(&entry.file),
            edits,
        }
    }
}

/// Uses a field of the entry, or else a record that the agent keeps elsewhere. `None` if it has neither.
pub(crate) fn server_off(entry: &Entry, disk: &Disk) -> Option<Change> {
    if let Some(edit) = field_off(entry) {
        return Some(Change::of_entry(entry, vec![edit]));
    }
    let mut conditions = entry.agent.off.iter();
    conditions.find_map(|condition| satisfy(condition, entry, disk))
}

/// Sets `enabled` or `disabled`, if the agent is known to obey it.
fn field_off(entry: &Entry) -> Option<Edit> {
    let schema = &entry.agent.entry;
    let is_obeyed = schema.fields.basis != Basis::Assumed && !schema.has_unconfirmed_switch;
    if !is_obeyed || !entry.is_editable() {
        return None;
    }
    if let Some(keys) = entry.keys_for(Role::Enabled) {
        return Some(Edit::set(keys, false));
    }
    Some(Edit::set(entry.keys_for(Role::Disabled)?, true))
}

/// The change that makes a condition hold.
fn satisfy(condition: &Condition, entry: &Entry, disk: &Disk) -> Option<Change> {
    let is_in_database = condition.item.is_some();
    if is_in_database || condition.keys.contains('*') {
        return None;
    }
    let places = &entry.places;
    let path = places.path(condition.file.first()?)?;
    let file = disk.read(&path);

    let mut names = Vec::new();
    for template in condition.keys.split('/') {
        names.push(places.text(template)?);
    }
    let keys: Keys = names.iter().map(String::as_str).collect();
    let edit = match &condition.lists {
        Some(item) => append(&file, keys, fill(item, places)),
        None => Edit::Set(keys, condition.is.clone()?),
    };
    Some(Change {
        file,
        edits: vec![edit],
    })
}

/// Every switch that is off has to be turned. `None` if one of them is out of reach, or there is none.
pub(crate) fn server_on(entry: &Entry, disk: &Disk) -> Option<Vec<Change>> {
    let mut changes = Vec::new();
    let edits = fields_on(entry)?;
    if !edits.is_empty() {
        changes.push(Change::of_entry(entry, edits));
    }
    // A project's rejected server is not turned on here: approving it is between the user and the agent.
    for condition in entry.agent.off.iter() {
        for record in condition.evidence(&entry.places, disk) {
            let edit = reverse(condition, &record, entry)?;
            changes.push(Change {
                file: record.file,
                edits: vec![edit],
            });
        }
    }
    (!changes.is_empty()).then_some(changes)
}

/// The edits to the entry's own switches. `None` if it needs one and cannot be edited.
fn fields_on(entry: &Entry) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    for (role, value) in [(Role::Enabled, true), (Role::Disabled, false)] {
        if !entry.spec.is_off || entry.spec.field(role).is_none() {
            continue;
        }
        if !entry.is_editable() {
            return None;
        }
        edits.push(Edit::set(entry.keys_for(role)?, value));
    }
    Some(edits)
}

/// The edit after which `record` no longer makes the condition hold.
fn reverse(condition: &Condition, record: &Record, entry: &Entry) -> Option<Edit> {
    let is_in_database = condition.item.is_some();
    if is_in_database {
        return None;
    }
    if let Some(template) = &condition.lists
        && let Json::Array(items) = &record.value
    {
        let item = fill(template, &entry.places);
        let index = items.iter().position(|listed| *listed == item)?;
        return Some(Edit::Remove(record.keys.and(index)));
    }
    if let Some(template) = &condition.omits {
        let item = fill(template, &entry.places);
        return Some(append(&record.file, record.keys.clone(), item));
    }
    let flag = record.value.as_bool()?;
    Some(Edit::set(record.keys.clone(), !flag))
}

/// Edits the entry's lists of allowed and denied tools. `None` if they cannot express the change.
pub(crate) fn tool(entry: &Entry, tool: &str, on: bool) -> Option<Change> {
    if !entry.is_editable() || entry.agent.entry.fields.basis == Basis::Assumed {
        return None;
    }
    let edits = if on {
        tool_on(entry, tool)
    } else {
        vec![tool_off(entry, tool)?]
    };
    Some(Change::of_entry(entry, edits))
}

fn tool_on(entry: &Entry, tool: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    edits.extend(remove_tool(&entry.spec.denied_tools, tool));
    if let Some(allowed) = &entry.spec.allowed_tools
        && !allowed.iter().any(|listed| listed.text == tool)
    {
        edits.extend(add_tool(entry, Role::AllowedTools, tool));
    }
    edits
}

fn tool_off(entry: &Entry, tool: &str) -> Option<Edit> {
    if let Some(edit) = add_tool(entry, Role::DeniedTools, tool) {
        return Some(edit);
    }
    let allowed = entry.spec.allowed_tools.as_ref()?;
    // An empty list of allowed tools would allow them all.
    if allowed.len() <= 1 {
        return None;
    }
    remove_tool(allowed, tool)
}

fn add_tool(entry: &Entry, role: Role, tool: &str) -> Option<Edit> {
    Some(append(&entry.file, entry.keys_for(role)?, tool.into()))
}

fn remove_tool(tools: &[Written], tool: &str) -> Option<Edit> {
    let listed = tools.iter().find(|listed| listed.text == tool)?;
    Some(Edit::Remove(listed.place.keys.clone()))
}

/// Adds an item to the list at `keys`, or makes that list.
fn append(file: &Document, keys: Keys, item: Json) -> Edit {
    match file.root().and_then(|root| root.at(&keys.0)) {
        Some(list) if list.is_list() => Edit::Insert(keys, list.items().len(), vec![item]),
        _ => Edit::set(keys, vec![item]),
    }
}
