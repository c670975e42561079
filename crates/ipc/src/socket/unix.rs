//! The socket lies in a folder that only its owner can enter, and each end checks the other's user.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tokio::net::{UnixListener, UnixStream};

use crate::{Peer, Reader, Writer, wire};

const SOCKET: &str = "desktop.sock";

pub struct Listener {
    listener: UnixListener,
    _lock: File,
}

impl Listener {
    /// Fails with `AddrInUse` while another broker listens. It must be called on a Tokio runtime.
    pub fn bind(folder: &Path) -> io::Result<Self> {
        DirBuilder::new()
            .mode(0o700)
            .recursive(true)
            .create(folder)?;
        fs::set_permissions(folder, Permissions::from_mode(0o700))?;
        let lock = File::create(folder.join("desktop.lock"))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => {
                io::Error::new(ErrorKind::AddrInUse, "another broker is running")
            }
            TryLockError::Error(error) => error,
        })?;
        let _ = fs::remove_file(folder.join(SOCKET));
        Ok(Self {
            listener: UnixListener::bind(address(folder, &File::open(folder)?))?,
            _lock: lock,
        })
    }

    pub async fn accept(&self) -> io::Result<Peer> {
        let (stream, _) = self.listener.accept().await?;
        let pid = pid_of_own_user(&stream)?;
        let (reader, writer) = wire::split(stream);
        Ok(Peer {
            pid,
            reader,
            writer,
        })
    }
}

pub async fn connect(folder: &Path) -> io::Result<Option<(Reader, Writer)>> {
    let connected = async { UnixStream::connect(address(folder, &File::open(folder)?)).await };
    match connected.await {
        Ok(stream) => pid_of_own_user(&stream).map(|_| Some(wire::split(stream))),
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::NotFound | ErrorKind::ConnectionRefused
            ) =>
        {
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

/// An address holds about 100 bytes, which a long home folder overruns. Linux can go through the open folder instead.
fn address(folder: &Path, open: &File) -> PathBuf {
    if cfg!(target_os = "linux") {
        format!("/proc/self/fd/{}/{SOCKET}", open.as_raw_fd()).into()
    } else {
        folder.join(SOCKET)
    }
}

fn pid_of_own_user(stream: &UnixStream) -> io::Result<Option<u32>> {
    let peer = stream.peer_cred()?;
    if peer.uid() != rustix::process::geteuid().as_raw() {
        return Err(io::Error::new(
            ErrorKind::PermissionDenied,
            "the other end of the socket is another user's",
        ));
    }
    Ok(peer.pid().and_then(|pid| pid.try_into().ok()))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[tokio::test]
    async fn one_broker_at_a_time_listens_in_a_private_folder_of_any_length() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("long".repeat(50));
        assert!(connect(&folder).await.unwrap().is_none());
        DirBuilder::new().mode(0o755).create(&folder).unwrap();

        let listener = Listener::bind(&folder).unwrap();
        assert_eq!(
            fs::metadata(&folder).unwrap().permissions().mode() & 0o777,
            0o700
        );
        assert_eq!(
            Listener::bind(&folder).err().unwrap().kind(),
            ErrorKind::AddrInUse
        );
        assert!(connect(&folder).await.unwrap().is_some());
        assert_eq!(
            listener.accept().await.unwrap().pid,
            Some(std::process::id())
        );

        drop(listener);
        assert!(connect(&folder).await.unwrap().is_none());
        assert!(Listener::bind(&folder).is_ok());
    }
}
