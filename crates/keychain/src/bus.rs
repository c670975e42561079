//! Finds the session bus again under an agent that drops its address, as Codex does.
//!
//! Without the address, zbus tries the place where systemd puts the bus. Any other has to be remembered.

use mcptend_store::{KeychainNotes, Store};

pub const BUS_VARIABLE: &str = "DBUS_SESSION_BUS_ADDRESS";

/// A store that cannot be written costs only the memory.
pub(crate) fn remember(store: &Store) {
    let Ok(address) = std::env::var(BUS_VARIABLE) else {
        return;
    };
    if remembered(store).as_ref() != Some(&address) {
        let _ = store.update(|notes: &mut KeychainNotes| notes.bus = Some(address));
    }
}

/// `None` if this process has an address, or the remembered bus has gone.
pub(crate) fn recall(store: &Store) -> Option<String> {
    if std::env::var_os(BUS_VARIABLE).is_some() {
        return None;
    }
    remembered(store).filter(|address| is_ours_and_listening(address))
}

fn remembered(store: &Store) -> Option<String> {
    store.load::<KeychainNotes>().ok()?.bus
}

/// After a logout, another user could listen under the same name.
#[cfg(target_os = "linux")]
fn is_ours_and_listening(address: &str) -> bool {
    use std::os::linux::net::SocketAddrExt;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::net::{SocketAddr, UnixStream};

    use zbus::address::transport::{Transport, UnixSocket};

    let Ok(address) = address.parse::<zbus::Address>() else {
        return false;
    };
    let Transport::Unix(unix) = address.transport() else {
        return false;
    };
    let socket = match unix.path() {
        UnixSocket::File(path) => SocketAddr::from_pathname(path),
        UnixSocket::Abstract(name) => SocketAddr::from_abstract_name(name.as_bytes()),
        _ => return false,
    };
    let Ok(stream) = socket.and_then(|socket| UnixStream::connect_addr(&socket)) else {
        return false;
    };
    let peer = rustix::net::sockopt::socket_peercred(&stream);
    peer.is_ok_and(|peer| peer.uid == rustix::process::geteuid())
}

#[cfg(not(target_os = "linux"))]
fn is_ours_and_listening(_: &str) -> bool {
    false
}
