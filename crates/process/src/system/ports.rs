//! Who listens on which TCP port, for macOS and Windows.

use std::collections::BTreeSet;
use std::net::SocketAddr;

use listeners::{Protocol, SocketState};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, UpdateKind};

use super::Listener;

struct ListeningSocket {
    address: SocketAddr,
    pid: u32,
}

fn listening_sockets() -> Option<Vec<ListeningSocket>> {
    let sockets = listeners::get_all()
        .ok()?
        .into_iter()
        .filter(|socket| socket.protocol == Protocol::TCP && socket.state == SocketState::Listen)
        .map(|socket| ListeningSocket {
            address: socket.socket,
            pid: socket.process.pid,
        });
    Some(sockets.collect())
}

pub(super) fn addresses() -> Vec<SocketAddr> {
    let sockets = listening_sockets().unwrap_or_default();
    sockets.iter().map(|socket| socket.address).collect()
}

/// The ports on which any of these processes listens, in ascending order.
pub(super) fn held_by(pids: &BTreeSet<u32>) -> Vec<u16> {
    let ports: BTreeSet<u16> = listening_sockets()
        .unwrap_or_default()
        .iter()
        .filter(|socket| pids.contains(&socket.pid))
        .map(|socket| socket.address.port())
        .collect();
    ports.into_iter().collect()
}

/// Who listens on a port, or `None` if any listener cannot be shown to be this user's.
pub(super) fn listeners(port: u16) -> Option<Vec<Listener>> {
    let holders: Vec<Pid> = listening_sockets()?
        .iter()
        .filter(|socket| socket.address.port() == port)
        .map(|socket| Pid::from_u32(socket.pid))
        .collect();
    let myself = Pid::from_u32(std::process::id());
    let table = read_users_and_folders(holders.iter().copied().chain([myself]).collect())?;
    let user = table.process(myself)?.user_id()?;

    let mut listeners = Vec::new();
    for pid in holders {
        let holder = table.process(pid)?;
        if holder.user_id() != Some(user) {
            return None;
        }
        listeners.push(Listener {
            folder: holder.cwd()?.into(),
            pid: pid.as_u32(),
            program: holder.name().to_string_lossy().into_owned(),
        });
    }
    Some(listeners)
}

/// A process table of just these processes.
fn read_users_and_folders(pids: BTreeSet<Pid>) -> Option<sysinfo::System> {
    let pids = Vec::from_iter(pids);
    let details = ProcessRefreshKind::nothing()
        .with_user(UpdateKind::Always)
        .with_cwd(UpdateKind::Always);
    let mut table = sysinfo::System::new().ok()?;
    table.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), false, details);
    Some(table)
}

#[test]
fn a_port_leads_to_its_holder_and_back() {
    let socket = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = socket.local_addr().unwrap().port();
    assert!(addresses().contains(&socket.local_addr().unwrap()));
    assert!(held_by(&[std::process::id()].into()).contains(&port));
    assert_eq!(
        listeners(port).unwrap()[0].folder.canonicalize().ok(),
        std::path::Path::new(".").canonicalize().ok()
    );
}
