//! A file as a whole.

use mcptend_config::{Document, Format, Reading, SyntaxError, Unreadable};

use crate::{Note, Rule};

pub(super) mod config_encoding;
pub(super) mod config_not_found;
pub(super) mod config_root;
pub(super) mod config_unreadable;
pub(super) mod duplicate_key;
pub(super) mod empty_config;
pub(super) mod file_not_read;
pub(super) mod invalid_ignore_file;
pub(super) mod invalid_json;
pub(super) mod invalid_mcp_servers;
pub(super) mod invalid_toml;
pub(super) mod invalid_yaml;
mod json_slips;
pub(super) mod missing_mcp_servers;
pub(super) mod no_configs_found;
mod pasting;
pub(super) mod search_cut_short;
pub(super) mod wrong_root_key;

fn syntax_error<'a>(file: &'a Document, formats: &[Format]) -> Option<&'a SyntaxError> {
    if let Err(Unreadable::Syntax(error)) = &file.tree {
        formats.contains(&file.format).then_some(error)
    } else {
        None
    }
}

/// For TOML and YAML. `hint` is for a slip that does not come from pasting.
fn unparsable(
    rule: &'static Rule,
    reading: &Reading,
    error: &SyntaxError,
    language: &str,
    hint: &str,
) -> Note {
    let (line, pasted) = (
        reading.file.position(error.span.start).line,
        pasting::identify(&reading.file, error),
    );
    let slip = pasted.unwrap_or(json_slips::Slip {
        what: error.message.clone(),
        cure: hint.into(),
        edits: None,
    });
    let message = format!(
        "the file is not valid {language} at line {line}: {}{}",
        slip.what,
        loss(reading)
    );
    rule.note(message, slip.cure)
        .at(error.span)
        .curing(slip.edits)
        .safe()
}

/// The end of a message about a file that the agent cannot load.
fn loss(reading: &Reading) -> String {
    match reading.agent {
        agent if agent.is_generic() || reading.layer.never_read => String::new(),
        agent if *agent.syntax.stops_agent => format!(
            ", so {} refuses to run and every server is lost",
            agent.name
        ),
        agent => format!(", so {} loads none of its servers", agent.name),
    }
}

/// The key under which the agent looks for servers in this file.
fn expected_key(reading: &Reading) -> &'static str {
    &reading.layer.server_keys(reading.agent)[0]
}
