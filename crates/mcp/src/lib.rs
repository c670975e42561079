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
    let running = match server.serve(rmcp::transport::stdio()).await {
        Ok(running) => running,
        // A client that leaves before the handshake is no error.
        Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
        Err(error) => return Err(io::Error::other(error)),
    };
    running.waiting().await.map_err(io::Error::other)?;
    Ok(())
}
