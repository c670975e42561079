//! The edits that switch a server on or off, as each agent records it.

use std::sync::Arc;

use mcptend_config::profile::{Basis, Condition, Role, Scope};
use mcptend_config::{Disk, Document, Edit, Entry, Keys, Record, fill};
use serde_json::{Value as Json, json};

/// Edits to one file, which need not be the entry's own.
pub(crate) struct Change {
    pub file: Arc<Document>,
    pub edits: Vec<Edit>,
}

impl Change {
    pub fn of_entry(entry: &Entry, edits: Vec<Edit>) -> Self {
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
    let mut conditions: Vec<&Condition> = entry.agent.off.iter().collect();
    conditions.sort_by_key(|condition| !has_reach_of(condition, entry));
    conditions
        .iter()
        .find_map(|condition| satisfy(condition, entry, disk))
}

/// Whether a server that every folder has is switched off only in this one, though its agent has a wider switch.
pub(crate) fn is_off_here_only(entry: &Entry, disk: &Disk) -> bool {
    let holds = |condition: &&Condition| !condition.evidence(&entry.places, disk).is_empty();
    let conditions = entry.agent.off.iter();
    let (narrow, wide): (Vec<_>, Vec<_>) = conditions.partition(|it| is_for_one_project(it));
    !is_in_project(entry) && !wide.is_empty() && narrow.iter().any(holds) && !wide.iter().any(holds)
}

/// Whether the switch holds where the entry does: in one project, or in all.
pub(crate) fn has_reach_of(condition: &Condition, entry: &Entry) -> bool {
    is_for_one_project(condition) == is_in_project(entry)
}

pub(crate) fn is_for_one_project(condition: &Condition) -> bool {
    condition.keys.contains("project}")
}

fn is_in_project(entry: &Entry) -> bool {
    matches!(entry.layer.scope, Scope::Project | Scope::Local)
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
    if is_in_database {
        return None;
    }
    let places = &entry.places;
    let path = places.path(condition.file.first()?)?;
    let file = disk.read(&path);
    let keys = |path: &str| -> Option<Keys> {
        let names: Option<Vec<String>> = path.split('/').map(|key| places.text(key)).collect();
        Some(names?.iter().map(String::as_str).collect())
    };

    let edit = if let Some((list, field)) = list_of_objects(condition) {
        let item = json!({ field: fill(condition.is.as_ref()?, places) });
        append(&file, keys(list)?, item)
    } else if condition.keys.contains('*') {
        return None;
    } else if let Some(item) = &condition.lists {
        append(&file, keys(&condition.keys)?, fill(item, places))
    } else {
        Edit::Set(keys(&condition.keys)?, condition.is.clone()?)
    };
    Some(Change {
        file,
        edits: vec![edit],
    })
}

/// For keys such as `denied/*/name`: those of the list, and the field that names a server in each item.
fn list_of_objects(condition: &Condition) -> Option<(&str, &str)> {
    let (list, field) = condition.keys.split_once("/*/")?;
    (!list.contains('*') && !field.contains('/')).then_some((list, field))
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
    if let Some(template) = &condition.omits {
        let item = fill(template, &entry.places);
        return Some(append(&record.file, record.keys.clone(), item));
    }
    if let Some(flag) = record.value.as_bool() {
        return Some(Edit::set(record.keys.clone(), !flag));
    }
    // Such a list in another file is the policy of a team or an administrator.
    if list_of_objects(condition).is_some() && !is_where_we_write(condition, record, entry) {
        return None;
    }
    mention_in(condition, record, entry).map(Edit::Remove)
}

pub(crate) fn is_where_we_write(condition: &Condition, record: &Record, entry: &Entry) -> bool {
    let path = condition
        .file
        .first()
        .and_then(|path| entry.places.path(path));
    condition.item.is_none() && path.as_ref() == Some(&record.file.path)
}

/// The keys of the part of a record that is about this server alone.
pub(crate) fn mention_in(condition: &Condition, record: &Record, entry: &Entry) -> Option<Keys> {
    if let Some(template) = &condition.lists {
        let item = fill(template, &entry.places);
        let index = record
            .value
            .as_array()?
            .iter()
            .position(|listed| *listed == item)?;
        return Some(record.keys.and(index));
    }
    if list_of_objects(condition).is_some() {
        return Some(record.keys.parent());
    }
    let depth = condition
        .keys
        .split('/')
        .position(|key| key.contains("name}"))?;
    Some(Keys(record.keys.0.get(..=depth)?.to_vec()))
}

/// Adds an item to the list at `keys`, or makes that list.
pub(crate) fn append(file: &Document, keys: Keys, item: Json) -> Edit {
    match file.root().and_then(|root| root.at(&keys.0)) {
        Some(list) if list.is_list() => Edit::Insert(keys, list.items().len(), vec![item]),
        _ => Edit::set(keys, vec![item]),
    }
}
