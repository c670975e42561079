//! A file as a whole.

use mcptend_config::Reading;

pub(super) mod config_encoding;
pub(super) mod config_moved;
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
mod slip;
mod syntax;
pub(super) mod wrong_root_key;

/// The end of a message about a file that the agent cannot load.
fn consequence(reading: &Reading) -> String {
    let agent = reading.agent;
    if agent.is_generic() || reading.layer.never_read {
        String::new()
    } else if *agent.syntax.stops_agent {
        format!(
            ", so {} refuses to run and every server is lost",
            agent.name
        )
    } else {
        format!(", so {} loads none of its servers", agent.name)
    }
}

/// The key under which the agent looks for servers in this file. A `/` in it separates nested keys.
fn expected_key(reading: &Reading) -> &'static str {
    &reading.layer.server_keys(reading.agent)[0]
}
