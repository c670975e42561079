//! An app's network connections.
//!
//! The kernel's tables hold every app's sockets, so only those that this app's processes have open are taken.

use std::collections::HashSet;
use std::net::SocketAddr;

use procfs::ProcResult;
use procfs::net::TcpState;
use procfs::process::{FDTarget, Process, all_processes};

use super::process;
use crate::error::{Result, failed};
use crate::model::Connection;

pub fn connections(pid: u32) -> Result<Vec<Connection>> {
    read_connections(pid).map_err(|error| failed!("The app's connections cannot be read: {error}."))
}

fn read_connections(pid: u32) -> ProcResult<Vec<Connection>> {
    let app = Process::new(pid as i32)?;
    // If the app's own files cannot be listed, that is an error and not an empty list.
    app.fd()?;
    let inodes = socket_inodes(pid)?;

    let tcp_tables = [
        ("tcp4", app.tcp()?),
        ("tcp6", app.tcp6().unwrap_or_default()),
    ];
    let udp_tables = [
        ("udp4", app.udp().unwrap_or_default()),
        ("udp6", app.udp6().unwrap_or_default()),
    ];
    let mut connections = Vec::new();
    for (protocol, table) in tcp_tables {
        for socket in table.iter().filter(|socket| inodes.contains(&socket.inode)) {
            connections.push(Connection {
                protocol,
                local: socket.local_address,
                remote: peer(socket.remote_address),
                state: state_name(&socket.state),
            });
        }
    }
    for (protocol, table) in udp_tables {
        for socket in table.iter().filter(|socket| inodes.contains(&socket.inode)) {
            connections.push(Connection {
                protocol,
                local: socket.local_address,
                remote: peer(socket.remote_address),
                state: "",
            });
        }
    }
    Ok(connections)
}

/// The sockets that the app and its helpers have open.
fn socket_inodes(app: u32) -> ProcResult<HashSet<u64>> {
    let mut inodes = HashSet::new();
    for other in all_processes()?.flatten() {
        if !process::is_part_of(other.pid as u32, app) {
            continue;
        }
        let Ok(files) = other.fd() else { continue };
        for file in files.flatten() {
            if let FDTarget::Socket(inode) = file.target {
                inodes.insert(inode);
            }
        }
    }
    Ok(inodes)
}

/// A socket that is not connected has port 0 as its remote end.
fn peer(remote: SocketAddr) -> Option<SocketAddr> {
    if remote.port() == 0 {
        None
    } else {
        Some(remote)
    }
}

fn state_name(state: &TcpState) -> &'static str {
    match state {
        TcpState::Established => "ESTABLISHED",
        TcpState::Listen => "LISTEN",
        TcpState::SynSent | TcpState::SynRecv | TcpState::NewSynRecv => "CONNECTING",
        _ => "CLOSING",
    }
}
