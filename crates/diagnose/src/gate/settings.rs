//! Whether an edit keeps the entry's variables and headers, and the limits that its agent puts on the server.

use mcptend_config::{ALL_FORMS, Entry, Written, mentions};
use mcptend_model::name_key;

use super::places::ApprovedPlaces;
use super::spelling::Speller;
use crate::address::bare_token;
use crate::concern::Concern;

/// These are the interpreter's, and limit no server, so a change to them may be tried.
const PYTHON_SEARCH_PATHS: [&str; 2] = ["PYTHONHOME", "PYTHONPATH"];

pub(super) fn compare(before: &Entry, after: &Entry, places: &ApprovedPlaces<'_>) -> Vec<Concern> {
    let speller = places.speller;
    let mut concerns = Vec::new();
    for variable in &before.spec.env {
        if !keeps_variable(variable, after, speller) {
            let action = format!("drops or changes the variable {}", variable.name());
            if PYTHON_SEARCH_PATHS.contains(&variable.name()) {
                concerns.push(Concern::unshown(action));
            } else {
                concerns.push(Concern::retarget(action));
            }
        }
    }
    for header in &before.spec.headers {
        if !keeps_header(header, after, speller) {
            let name = header.name();
            concerns.push(Concern::retarget(format!(
                "drops or changes the header {name}"
            )));
        }
    }
    if !keeps_sources_of_variables(before, after, speller) {
        concerns.push(Concern::retarget(
            "changes where the server's variables come from",
        ));
    }
    if !keeps_limits(before, after) {
        concerns.push(Concern::retarget("lifts a limit that the entry sets"));
    }
    concerns
}

fn keeps_variable(own: &Written, after: &Entry, speller: Speller<'_>) -> bool {
    let has_its_value = |new: &Written| match &*own.name().to_uppercase() {
        // These are lists, which may grow. The places judge each new folder of a `PATH`.
        "PATH" => new.text.ends_with(&own.text) || speller.is_same(&own.text, &new.text),
        "WSLENV" => new.text.starts_with(own.text.trim_matches(':')),
        _ => speller.is_same(&own.text, &new.text) || speller.only_corrects(&own.text, &new.text),
    };
    let is_it = |new: &Written| name_key(new.name()) == name_key(own.name()) && has_its_value(new);
    after.spec.env.iter().any(is_it) || is_passed_by_name(own, after)
}

fn keeps_header(own: &Written, after: &Entry, speller: Speller<'_>) -> bool {
    let is_it = |new: &Written| {
        let has_its_token = own.name().eq_ignore_ascii_case("authorization")
            && bare_token(&own.text) == bare_token(&new.text);
        new.name() == own.name() && (speller.is_same(&own.text, &new.text) || has_its_token)
    };
    after.spec.headers.iter().any(is_it) || is_passed_by_name(own, after)
}

/// Some agents take a variable's name in a field of its own, in place of a reference to it.
fn is_passed_by_name(own: &Written, after: &Entry) -> bool {
    let spec = &after.spec;
    let mut names = spec
        .forwarded_env
        .iter()
        .chain(&spec.bearer_variable)
        .chain(&spec.header_variables);
    match mentions(&own.text, &ALL_FORMS)[..] {
        [only] => names.any(|name| name.text == only.name),
        _ => false,
    }
}

fn keeps_sources_of_variables(before: &Entry, after: &Entry, speller: Speller<'_>) -> bool {
    let own = &before.spec;
    let new = &after.spec;
    let keeps_file = match (&own.env_file, &new.env_file) {
        (Some(own), Some(new)) => speller.is_same(&own.text, &new.text),
        (own, _) => own.is_none(),
    };
    let keeps_removals = own
        .removed_env
        .iter()
        .all(|name| new.removed_env.contains(name));
    keeps_file && keeps_removals && is_subset(&own.forwarded_env, &new.forwarded_env)
}

/// The limits are the lists of tools, the switch that turns the entry off, and the check of certificates.
fn keeps_limits(before: &Entry, after: &Entry) -> bool {
    let own = &before.spec;
    let new = &after.spec;
    let keeps_allowed_tools = match (&own.allowed_tools, &new.allowed_tools) {
        // A list that the agent could not read is empty.
        (Some(own), Some(new)) => own.is_empty() || is_subset(new, own),
        (own, _) => own.is_none(),
    };
    let verifies = |entry: &Entry| {
        entry
            .endpoint()
            .is_none_or(|endpoint| endpoint.verifies_certificates)
    };
    keeps_allowed_tools
        && is_subset(&own.denied_tools, &new.denied_tools)
        && (new.is_off || !own.is_off)
        && (verifies(after) || !verifies(before))
}

fn is_subset(part: &[Written], whole: &[Written]) -> bool {
    part.iter()
        .all(|item| whole.iter().any(|other| other.text == item.text))
}
