//! The tools `network_status` and `read_network`. They see an app's sockets, and never its traffic.

use mcptend_ipc::tools::ReadNetwork;
use serde_json::{Value, json};

use super::clamp::clamped;
use crate::error::Result;
use crate::gate::Permit;
use crate::model::Connection;

pub fn status() -> String {
    let answer = json!({
        "metadataMode": true,
        "metadataSource": "the sockets that an app's processes hold at the moment of the call",
        "bodyCaptureSupported": false,
        "bodyCaptureNote":
            "Nothing that an app sends is read. Hosts are IP addresses, and are never looked up.",
    });
    answer.to_string()
}

pub fn read(permit: &Permit, arguments: &ReadNetwork) -> Result<String> {
    let mut connections = permit.backend.connections(permit)?;
    if let Some(part) = &arguments.remote_host_contains {
        let part = part.to_lowercase();
        connections.retain(|connection| {
            connection
                .remote
                .is_some_and(|remote| remote.ip().to_string().contains(&part))
        });
    }
    connections.sort();
    connections.dedup();

    let limit = clamped(arguments.limit, 100, 0..=5000) as usize;
    let answer = json!({
        "app": permit.app().name,
        "pid": permit.pid,
        "mode": "metadata",
        "count": connections.len(),
        "isCut": connections.len() > limit,
        "connections": connections.iter().take(limit).map(describe).collect::<Value>(),
    });
    Ok(answer.to_string())
}

fn describe(connection: &Connection) -> Value {
    let mut described = json!({
        "proto": connection.protocol,
        "local": connection.local,
        "state": connection.state,
    });
    if let Some(remote) = connection.remote {
        described["remote"] = json!(remote);
        described["remoteHost"] = json!(remote.ip());
        described["remotePort"] = json!(remote.port());
    }
    described
}
