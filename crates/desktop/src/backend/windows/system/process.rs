//! What the system says about one process.

use windows::Win32::Foundation::{FILETIME, HANDLE, STILL_ACTIVE};
use windows::Win32::Security::{
    GetSidSubAuthority, GetTokenInformation, TOKEN_MANDATORY_LABEL, TOKEN_QUERY,
    TokenIntegrityLevel,
};
use windows::Win32::Storage::Packaging::Appx::GetPackageFamilyName;
use windows::Win32::System::SystemInformation::GetSystemWindowsDirectoryW;
use windows::Win32::System::Threading::{
    GetExitCodeProcess, GetProcessTimes, OpenProcess, OpenProcessToken, PROCESS_NAME_WIN32,
    PROCESS_QUERY_LIMITED_INFORMATION, QueryFullProcessImageNameW,
};
use windows::core::{Owned, PWSTR};

use super::hwnd::read_text;
use super::signer;
use crate::backend::shared::identity::Process;
use crate::backend::windows::apps::{self, Folders};
use crate::error::{Result, refused};
use crate::gate::Permit;
use crate::model::Identity;

/// In UTF-16 units.
const LONGEST_PATH: u32 = 0x8000;

/// Opens a process for limited queries, which are also allowed for an elevated one.
fn open(pid: u32) -> Option<Owned<HANDLE>> {
    // SAFETY: The handle is new, and ours to close.
    unsafe {
        OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
            .ok()
            .map(|handle| Owned::new(handle))
    }
}

/// `None` for a process that has ended, or cannot be opened.
pub fn find(pid: u32) -> Option<Process> {
    let handle = open(pid)?;
    let mut status = 0;
    let mut path = vec![0; LONGEST_PATH as usize];
    let mut length = LONGEST_PATH;
    let [mut started, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: The handle is open, each pointer is to a local, and the length is that of the buffer.
    unsafe {
        GetExitCodeProcess(*handle, &mut status).ok()?;
        GetProcessTimes(*handle, &mut started, &mut ended, &mut kernel, &mut user).ok()?;
        let buffer = PWSTR(path.as_mut_ptr());
        QueryFullProcessImageNameW(*handle, PROCESS_NAME_WIN32, buffer, &mut length).ok()?;
    }
    if status != STILL_ACTIVE.0 as u32 {
        return None;
    }
    Some(Process {
        pid,
        started: (u64::from(started.dwHighDateTime) << 32) | u64::from(started.dwLowDateTime),
        path: String::from_utf16_lossy(path.get(..length as usize)?).replace('\\', "/"),
    })
}

/// Works out who a process is. This may check its signature, which is slow.
pub fn identify(process: &Process) -> Identity {
    let folders = system_folders();
    let package = package_family(process.pid);
    apps::identity(process, &folders, package, || signer::of(&process.path))
}

fn system_folders() -> Folders {
    // SAFETY: The buffer's length goes with it.
    let windows = read_text(|buffer| unsafe { GetSystemWindowsDirectoryW(Some(buffer)) });
    let windows = windows.replace('\\', "/");
    let drive = windows.split('/').next().unwrap_or_default();
    let packages = format!("{drive}/Program Files/WindowsApps");
    Folders { windows, packages }
}

/// The name of the package family that a process runs from, if it is a packaged app.
fn package_family(pid: u32) -> Option<String> {
    let handle = open(pid)?;
    // SAFETY: The handle is open, and the length is that of the buffer. A failure writes nothing to
    // it.
    let family = read_text(|buffer| unsafe {
        let mut length = buffer.len() as u32;
        GetPackageFamilyName(*handle, &mut length, Some(PWSTR(buffer.as_mut_ptr())))
    });
    if family.is_empty() {
        None
    } else {
        Some(family)
    }
}

/// Refuses an app with a higher integrity level than mcptend's. Windows would hide its elements and
/// drop its input, without a word.
pub fn require_within_reach(permit: &Permit) -> Result<()> {
    if let Some(theirs) = integrity_level(permit.pid)
        && let Some(ours) = integrity_level(std::process::id())
        && theirs <= ours
    {
        return Ok(());
    }
    Err(refused!(
        "{} runs elevated or as another user, and Windows keeps mcptend out of it. The user can \
        start it without \"Run as administrator\".",
        permit.app().name
    ))
}

fn integrity_level(pid: u32) -> Option<u32> {
    let process = open(pid)?;
    let mut token = Owned::<HANDLE>::default();
    let mut buffer = [0u64; 16];
    let mut length = 0;
    // SAFETY: The token is new, and ours to close. The buffer is aligned and has the size that is
    // given. On success it holds a label, whose SID lies in the same buffer and has the level as
    // its one subauthority.
    unsafe {
        OpenProcessToken(*process, TOKEN_QUERY, &mut *token).ok()?;
        let size = size_of_val(&buffer) as u32;
        GetTokenInformation(
            *token,
            TokenIntegrityLevel,
            Some(buffer.as_mut_ptr().cast()),
            size,
            &mut length,
        )
        .ok()?;
        let sid = (*buffer.as_ptr().cast::<TOKEN_MANDATORY_LABEL>()).Label.Sid;
        Some(*GetSidSubAuthority(sid, 0))
    }
}
