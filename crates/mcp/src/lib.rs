//! The MCP servers that mcptend offers to agents, on stdio.

mod desktop;
mod status;

use std::io;

pub use desktop::DesktopServer;
use rmcp::service::ServerInitializeError;
use rmcp::{ServerHandler, ServiceExt};
pub use status::StatusServer;

/// Serves until the client closes the input.
pub async fn serve(server: impl ServerHandler) -> io::Result<()> {
    match server.serve(rmcp::transport::stdio()).await {
        Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    }
}
