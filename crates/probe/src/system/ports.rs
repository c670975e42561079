//! Who listens on which TCP port, for macOS and Windows.

use std::collections::BTreeSet;

use listeners::{Protocol, SocketState};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, UpdateKind};

use super::Listener;

/// Each port with the process that listens on it.
fn listening() -> Option<impl Iterator<Item = (u16, u32)>> {
    let sockets = listeners::get_all().ok()?.into_iter();
    let listening = sockets
        .filter(|socket| socket.protocol == Protocol::TCP && socket.state == SocketState::Listen);
    Some(listening.map(|socket| (socket.socket.port(), socket.process.pid)))
}

pub(super) fn held_by(family: &BTreeSet<u32>) -> Vec<u16> {
    let held = listening()
        .into_iter()
        .flatten()
        .filter(|(_, pid)| family.contains(pid));
    BTreeSet::from_iter(held.map(|(port, _)| port))
        .into_iter()
        .collect()
}

pub(super) fn listeners(port: u16) -> Option<Vec<Listener>> {
    let holders = Vec::from_iter(
        listening()?
            .filter(|&(held, _)| held == port)
            .map(|(_, pid)| Pid::from_u32(pid)),
    );
    let myself = Pid::from_u32(std::process::id());
    let asked = Vec::from_iter(BTreeSet::from_iter(holders.iter().copied().chain([myself])));
    let mut system = sysinfo::System::new().ok()?;
    let wanted = ProcessRefreshKind::nothing()
        .with_user(UpdateKind::Always)
        .with_cwd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&asked), false, wanted);
    let user = system.process(myself)?.user_id()?;
    let own = |&pid: &Pid| {
        system
            .process(pid)
            .filter(|holder| holder.user_id() == Some(user))
    };
    holders
        .iter()
        .map(|pid| {
            Some(Listener {
                folder: own(pid)?.cwd()?.into(),
            })
        })
        .collect()
}

#[test]
fn a_port_leads_to_its_holder_and_back() {
    let socket = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = socket.local_addr().unwrap().port();
    assert!(held_by(&[std::process::id()].into()).contains(&port));
    assert_eq!(
        listeners(port).unwrap()[0].folder.canonicalize().ok(),
        std::path::Path::new(".").canonicalize().ok()
    );
}
