//! The socket lies in a folder that only its owner can enter, and each end checks the other's user.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tokio::net::{UnixListener, UnixStream};

use super::Peer;
use crate::wire::{self, Reader, Writer};

const SOCKET: &str = "desktop.sock";
const LOCK: &str = "desktop.lock";
const OWNER_ONLY: u32 = 0o700;

/// The broker's end of the socket.
pub struct Listener {
    listener: UnixListener,
    /// Keeps a second broker from taking the socket over.
    _lock: File,
}

impl Listener {
    /// Fails with `AddrInUse` while another broker listens. It must be called on a Tokio runtime.
    pub fn bind(folder: &Path) -> io::Result<Self> {
        create_private_folder(folder)?;
        let lock = take_lock(folder)?;
        // Now that we hold the lock, a socket that is there was left by a broker that has ended.
        let _ = fs::remove_file(folder.join(SOCKET));
        let open_folder = File::open(folder)?;
        let listener = UnixListener::bind(address(folder, &open_folder))?;
        Ok(Self {
            listener,
            _lock: lock,
        })
    }

    /// Waits for a connection. It fails for one from another user.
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

/// `None` if no broker listens in this folder.
pub async fn connect(folder: &Path) -> io::Result<Option<(Reader, Writer)>> {
    let stream = match open_stream(folder).await {
        Ok(stream) => stream,
        Err(error) if means_nobody_listens(&error) => return Ok(None),
        Err(error) => return Err(error),
    };
    pid_of_own_user(&stream)?;
    Ok(Some(wire::split(stream)))
}

async fn open_stream(folder: &Path) -> io::Result<UnixStream> {
    let open_folder = File::open(folder)?;
    UnixStream::connect(address(folder, &open_folder)).await
}

fn means_nobody_listens(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::NotFound | ErrorKind::ConnectionRefused
    )
}

/// A folder that exists already is made private too.
fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new()
        .mode(OWNER_ONLY)
        .recursive(true)
        .create(folder)?;
    fs::set_permissions(folder, Permissions::from_mode(OWNER_ONLY))
}

/// The lock holds until the file is closed.
fn take_lock(folder: &Path) -> io::Result<File> {
    let file = File::create(folder.join(LOCK))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(io::Error::new(
            ErrorKind::AddrInUse,
            "another broker is running",
        )),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// A socket's address holds about 100 bytes, which a long home folder overruns. Linux can go through
/// the open folder instead, so that must stay open while the address is used.
fn address(folder: &Path, open_folder: &File) -> PathBuf {
    if cfg!(target_os = "linux") {
        format!("/proc/self/fd/{}/{SOCKET}", open_folder.as_raw_fd()).into()
    } else {
        folder.join(SOCKET)
    }
}

/// The process at the other end, if the system names it. It fails if that is another user's.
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
