//! mcptend against published MCP servers, both working and broken. Only the first run, which installs them, needs
//! the network.

#![cfg(unix)]

mod broken_http;
mod broken_node;
mod broken_python;
mod broken_runners;
mod first_finding;
mod healthy;
mod install;
mod scenes;
mod status_server;
mod wrapped;
