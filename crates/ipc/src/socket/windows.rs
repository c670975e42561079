//! A named pipe that only its owner can open. Any user can take a free name, so each end checks the
//! other's user.

#![expect(unsafe_code)]

use std::io::{self, ErrorKind};
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::time::Duration;

use mcptend_store::owner::{OwnerOnly, user_of};
use sha2::{Digest, Sha256};
use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeServer, ServerOptions};
use tokio::sync::Mutex;
use windows_sys::Win32::Foundation::{ERROR_PIPE_BUSY, HANDLE};
use windows_sys::Win32::System::Pipes::{GetNamedPipeClientProcessId, GetNamedPipeServerProcessId};

use super::Peer;
use crate::wire::{self, Reader, Writer};

/// A pipe is busy from one client's arrival until the broker has made the next instance, so a
/// client tries this often.
const TRIES: u32 = 200;
const PAUSE: Duration = Duration::from_millis(10);

/// The broker's end of the pipe.
pub struct Listener {
    name: String,
    /// The instance that the next client will get. Each client has one of its own.
    next: Mutex<NamedPipeServer>,
}

impl Listener {
    /// Fails with `AddrInUse` while another broker listens. It must be called on a Tokio runtime.
    pub fn bind(folder: &Path) -> io::Result<Self> {
        let name = name(folder)?;
        let first = instance(&name, true).map_err(|error| match error.kind() {
            ErrorKind::PermissionDenied => {
                io::Error::new(ErrorKind::AddrInUse, "another broker is running")
            }
            _ => error,
        })?;
        Ok(Self {
            name,
            next: Mutex::new(first),
        })
    }

    /// Waits for a connection. It fails for one from another user.
    pub async fn accept(&self) -> io::Result<Peer> {
        let mut next = self.next.lock().await;
        let connected = next.connect().await;
        // The name is never without an instance of ours, so nobody can take it over.
        let pipe = std::mem::replace(&mut *next, instance(&self.name, false)?);
        connected?;
        let pid = pid_of_own_user(&pipe, GetNamedPipeClientProcessId)?;
        let (reader, writer) = wire::split(pipe);
        Ok(Peer {
            pid: Some(pid),
            reader,
            writer,
        })
    }
}

/// `None` if no broker listens for this folder.
pub async fn connect(folder: &Path) -> io::Result<Option<(Reader, Writer)>> {
    let name = name(folder)?;
    for _ in 0..TRIES {
        match ClientOptions::new().open(&name) {
            Ok(pipe) => {
                pid_of_own_user(&pipe, GetNamedPipeServerProcessId)?;
                return Ok(Some(wire::split(pipe)));
            }
            Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY as i32) => {
                tokio::time::sleep(PAUSE).await
            }
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(error),
        }
    }
    Err(io::Error::new(
        ErrorKind::TimedOut,
        "the broker takes no connection",
    ))
}

/// The pipe's name. Pipes lie in no folder, so the name holds the user and a hash of the folder.
fn name(folder: &Path) -> io::Result<String> {
    let normalized = folder.to_string_lossy().replace('/', "\\").to_lowercase();
    let digest = Sha256::digest(normalized);
    let hash = String::from_iter(digest.iter().take(8).map(|byte| format!("{byte:02x}")));
    let user = user_of(std::process::id())?;
    Ok(format!(r"\\.\pipe\mcptend-{user}-{hash}"))
}

/// Creates an instance of the pipe. With `is_first`, it fails if the name is taken.
fn instance(name: &str, is_first: bool) -> io::Result<NamedPipeServer> {
    let owner_only = OwnerOnly::new()?;
    let mut attributes = owner_only.attributes();
    let mut options = ServerOptions::new();
    options
        .first_pipe_instance(is_first)
        .reject_remote_clients(true);
    // SAFETY: the attributes are valid, and point into `owner_only`, which outlives the call.
    unsafe { options.create_with_security_attributes_raw(name, (&raw mut attributes).cast()) }
}

/// The process at the other end. It fails if that is another user's.
fn pid_of_own_user(
    pipe: &impl AsRawHandle,
    get_pid: unsafe extern "system" fn(HANDLE, *mut u32) -> i32,
) -> io::Result<u32> {
    let mut pid = 0;
    // SAFETY: the handle is an open pipe, and either function only writes the id.
    if unsafe { get_pid(pipe.as_raw_handle(), &mut pid) } == 0 {
        return Err(io::Error::last_os_error());
    }
    if user_of(pid)? != user_of(std::process::id())? {
        return Err(io::Error::new(
            ErrorKind::PermissionDenied,
            "the other end of the pipe is another user's",
        ));
    }
    Ok(pid)
}

#[tokio::test]
async fn one_broker_at_a_time_listens_and_knows_its_peer() {
    let folder = tempfile::tempdir().unwrap();
    assert!(connect(folder.path()).await.unwrap().is_none());
    let listener = Listener::bind(folder.path()).unwrap();
    assert_eq!(
        Listener::bind(folder.path()).err().unwrap().kind(),
        ErrorKind::AddrInUse
    );
    for _ in 0..2 {
        let (client, peer) = tokio::join!(connect(folder.path()), listener.accept());
        assert!(client.unwrap().is_some());
        assert_eq!(peer.unwrap().pid, Some(std::process::id()));
    }
}
