//! One rule a file, with its manual and its tests. A new rule also takes a line in `ALL`.

use crate::rule::Rule;

mod across;
mod advice;
mod command;
mod file;
mod last_resort;
mod network;
mod platform;
mod schema;
mod session;
mod silence;
mod stderr;
mod variables;

/// The notes that the pipeline raises, since they need what only it knows.
pub mod raised {
    pub use super::file::config_not_found::config_not_found;
    pub use super::file::invalid_ignore_file::invalid_ignore_file;
    pub use super::file::no_configs_found::no_configs_found;
    pub use super::file::search_cut_short::search_cut_short;
    pub use super::last_resort::flaky_start::flaky_start;
    pub use super::platform::wrong_platform::wrong_platform;
    pub use super::session::tools_changed::tools_changed;
}

/// Every rule, in order of priority: of several notes that may explain a failure, the first is taken.
pub(crate) static ALL: &[&Rule] = &[
    &file::no_configs_found::RULE,
    &file::config_not_found::RULE,
    &file::search_cut_short::RULE,
    &file::invalid_ignore_file::RULE,
    &file::config_unreadable::RULE,
    &file::config_encoding::RULE,
    &file::invalid_json::RULE,
    &file::invalid_toml::RULE,
    &file::invalid_yaml::RULE,
    &file::config_root::RULE,
    &file::missing_mcp_servers::RULE,
    &file::wrong_root_key::RULE,
    &file::invalid_mcp_servers::RULE,
    &file::file_not_read::RULE,
    &file::duplicate_key::RULE,
    &file::empty_config::RULE,
    &schema::invalid_server_name::RULE,
    &schema::invalid_server::RULE,
    &schema::invalid_command::RULE,
    &schema::invalid_args::RULE,
    &schema::invalid_env::RULE,
    &schema::invalid_cwd::RULE,
    &schema::invalid_url::RULE,
    &schema::invalid_type::RULE,
    &schema::missing_transport::RULE,
    &schema::invalid_field::RULE,
    &variables::foreign_variable_syntax::RULE,
    &variables::variable_unset::RULE,
    &variables::variable_blanked::RULE,
    &variables::value_altered::RULE,
    &variables::referenced_file_missing::RULE,
    &variables::env_file_encoding::RULE,
    &variables::variable_refused::RULE,
    &variables::placeholder_value::RULE,
    &schema::ignored_field::RULE,
    &schema::timeout_too_short::RULE,
    &schema::remote_server::RULE,
    &schema::awaits_approval::RULE,
    &command::tilde_not_expanded::RULE,
    &command::cwd_not_found::RULE,
    &command::cwd_not_directory::RULE,
    &command::stray_quotes::RULE,
    &command::command_has_arguments::RULE,
    &command::command_not_on_path::RULE,
    &command::command_not_found::RULE,
    &command::command_path_not_found::RULE,
    &platform::store_python_stub::RULE,
    &platform::cmd_splits_argument::RULE,
    &command::command_not_executable::RULE,
    &command::bad_interpreter::RULE,
    &command::script_not_found::RULE,
    &command::joined_argument::RULE,
    &command::docker_not_attached::RULE,
    &command::docker_variable_not_passed::RULE,
    &command::docker_localhost::RULE,
    &platform::wsl_variable_not_passed::RULE,
    &platform::wrong_platform::RULE,
    &advice::secret_value::RULE,
    &advice::secret_arg::RULE,
    &advice::literal_secret_env::RULE,
    &advice::literal_secret::RULE,
    &advice::shell_wrapper::RULE,
    &advice::unpinned_package::RULE,
    &advice::broad_docker_volume::RULE,
    &platform::quarantined_file::RULE,
    &platform::protected_folder::RULE,
    &last_resort::shadowed_entry::RULE,
    &last_resort::differs_from_working_agent::RULE,
    &stderr::variable_breaks_runtime::RULE,
    &stderr::python_sdk_too_new::RULE,
    &stderr::python_module_missing::RULE,
    &stderr::package_cache_damaged::RULE,
    &stderr::node_module_missing::RULE,
    &stderr::package_not_found::RULE,
    &stderr::package_has_no_program::RULE,
    &stderr::package_download_failed::RULE,
    &stderr::docker_not_running::RULE,
    &stderr::docker_image_missing::RULE,
    &stderr::port_in_use::RULE,
    &stderr::wrong_runtime::RULE,
    &stderr::variable_not_passed::RULE,
    &stderr::variable_required::RULE,
    &stderr::program_missing::RULE,
    &stderr::bad_arguments::RULE,
    &stderr::path_unusable::RULE,
    &stderr::service_unreachable::RULE,
    &silence::output_not_flushed::RULE,
    &silence::waits_for_input::RULE,
    &silence::http_server_as_stdio::RULE,
    &silence::start_too_slow::RULE,
    &silence::content_length_framing::RULE,
    &network::header_command_failed::RULE,
    &network::connection_failed::RULE,
    &network::tls_failed::RULE,
    &network::redirected::RULE,
    &network::wrong_transport::RULE,
    &network::wrong_url_path::RULE,
    &network::not_mcp_response::RULE,
    &network::sign_in_broken::RULE,
    &network::sign_in_needed::RULE,
    &network::credential_rejected::RULE,
    &network::http_error::RULE,
    &session::probe_non_json_stdout::RULE,
    &session::answers_notification::RULE,
    &session::malformed_reply::RULE,
    &session::stderr_not_read::RULE,
    &session::tool_pages::RULE,
    &session::list_failed::RULE,
    &session::outlives_client::RULE,
    &session::tool_name_refused::RULE,
    &session::tool_schema_refused::RULE,
    &session::hidden_characters::RULE,
    &session::tools_changed::RULE,
    &across::set_up_differently::RULE,
    &across::too_many_tools::RULE,
    &across::tool_name_clash::RULE,
    &last_resort::protocol_version::RULE,
    &last_resort::wrong_folder::RULE,
    &last_resort::flaky_start::RULE,
    &last_resort::probe_timeout::RULE,
    &last_resort::probe_initialize_error::RULE,
    &last_resort::probe_tools_list_error::RULE,
    &last_resort::probe_start_failed::RULE,
    &last_resort::probe_failed::RULE,
];
