//! The kernel's tables hold every app's sockets, so only those that this app's processes have open are taken.

use std::collections::HashSet;
use std::net::SocketAddr;

use procfs::net::TcpState;
use procfs::process::{FDTarget, Process};

use super::process;
use crate::error::{Result, failed};
use crate::model::Connection;

pub fn connections(pid: u32) -> Result<Vec<Connection>> {
    let unreadable = |error| failed!("The app's connections cannot be read: {error}.");
    let app = Process::new(pid as i32).map_err(unreadable)?;
    app.fd().map_err(unreadable)?;
    let all = procfs::process::all_processes()
        .map_err(unreadable)?
        .flatten();
    let files = all
        .filter(|other| process::is_part_of(other.pid as u32, pid))
        .flat_map(|part| part.fd())
        .flatten();
    let sockets: HashSet<u64> = files
        .flatten()
        .filter_map(|file| {
            if let FDTarget::Socket(inode) = file.target {
                Some(inode)
            } else {
                None
            }
        })
        .collect();

    let connection = |protocol, local, remote: SocketAddr, state| Connection {
        protocol,
        local,
        remote: Some(remote).filter(|remote| remote.port() != 0),
        state,
    };
    let mut connections = Vec::new();
    for (protocol, table) in [
        ("tcp4", app.tcp().map_err(unreadable)?),
        ("tcp6", app.tcp6().unwrap_or_default()),
    ] {
        let own = table
            .into_iter()
            .filter(|socket| sockets.contains(&socket.inode));
        connections.extend(own.map(|it| {
            connection(
                protocol,
                it.local_address,
                it.remote_address,
                state(&it.state),
            )
        }));
    }
    for (protocol, table) in [("udp4", app.udp()), ("udp6", app.udp6())] {
        let own = table
            .into_iter()
            .flatten()
            .filter(|socket| sockets.contains(&socket.inode));
        connections
            .extend(own.map(|it| connection(protocol, it.local_address, it.remote_address, "")));
    }
    Ok(connections)
}

fn state(state: &TcpState) -> &'static str {
    match state {
        TcpState::Established => "ESTABLISHED",
        TcpState::Listen => "LISTEN",
        TcpState::SynSent | TcpState::SynRecv | TcpState::NewSynRecv => "CONNECTING",
        _ => "CLOSING",
    }
}
