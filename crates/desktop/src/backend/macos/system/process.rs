//! What the kernel and Launch Services say about a process.

use objc2::rc::autoreleasepool;
use objc2_app_kit::{NSApplicationActivationPolicy, NSRunningApplication};

use super::signature;
use crate::backend::macos::apps;
use crate::backend::shared::identity::Process;
use crate::model::{Bundle, Identity, Presence};

/// Every process on the machine.
pub fn pids() -> Vec<u32> {
    // No pid is above 99,999.
    let mut pids = vec![0u32; 100_000];
    // SAFETY: The size is that of the buffer, in bytes.
    let count =
        unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), size_of_val(&pids[..]) as i32) };
    pids.truncate(count.try_into().unwrap_or(0));
    pids
}

/// `None` for a process that has ended, and also for one of another user.
pub fn find(pid: u32) -> Option<Process> {
    // SAFETY: This flavour fills this structure, which is all numbers.
    let info: libc::proc_bsdinfo = unsafe { info(pid, libc::PROC_PIDTBSDINFO) }?;
    Some(Process {
        pid,
        started: info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec,
        path: program_path(pid)?,
    })
}

fn program_path(pid: u32) -> Option<String> {
    let mut path = [0u8; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    // SAFETY: The size is that of the buffer.
    let length =
        unsafe { libc::proc_pidpath(pid as i32, path.as_mut_ptr().cast(), path.len() as u32) };
    if length <= 0 {
        return None;
    }
    let path = path.get(..length as usize)?;
    Some(String::from_utf8_lossy(path).into_owned())
}

pub fn parent(pid: u32) -> Option<u32> {
    // The short form is also given for root's processes, such as the `login` between a terminal and
    // its shell.
    // SAFETY: This flavour fills this structure, which is all numbers.
    let info: libc::proc_bsdshortinfo = unsafe { info(pid, libc::PROC_PIDT_SHORTBSDINFO) }?;
    (info.pbsi_ppid != 0).then_some(info.pbsi_ppid)
}

/// Asks the kernel for one flavour of information about a process.
///
/// # Safety
/// `T` must be the flavour's structure, and valid with any bytes.
unsafe fn info<T>(pid: u32, flavour: i32) -> Option<T> {
    let pid = i32::try_from(pid).ok()?;
    let size = size_of::<T>() as i32;
    // SAFETY: The caller has promised that zeros are valid, and the size is that of the value.
    unsafe {
        let mut info: T = std::mem::zeroed();
        let written = libc::proc_pidinfo(pid, flavour, 0, (&raw mut info).cast(), size);
        (written == size).then_some(info)
    }
}

/// Reads from what Launch Services knows of a process, if it is an app.
///
/// The object is made anew each time, since one that is kept changes only as the main thread's loop
/// runs.
fn with_running_app<T>(pid: u32, read: impl FnOnce(&NSRunningApplication) -> T) -> Option<T> {
    autoreleasepool(|_| {
        NSRunningApplication::runningApplicationWithProcessIdentifier(pid as i32)
            .map(|app| read(&app))
    })
}

pub fn presence(pid: u32) -> Presence {
    match with_running_app(pid, NSRunningApplication::activationPolicy) {
        Some(NSApplicationActivationPolicy::Regular) => Presence::Regular,
        Some(NSApplicationActivationPolicy::Accessory) => Presence::Accessory,
        _ => Presence::Prohibited,
    }
}

pub fn bundle(pid: u32) -> Option<Bundle> {
    with_running_app(pid, |app| {
        Some(Bundle {
            id: app.bundleIdentifier()?.to_string(),
            path: app.bundleURL()?.path()?.to_string(),
        })
    })?
}

pub fn is_frontmost(pid: u32) -> bool {
    with_running_app(pid, NSRunningApplication::isActive) == Some(true)
}

/// Works out who a process is. This checks its signature, which is slow.
pub fn identify(process: &Process) -> Identity {
    match signature::of(process.pid) {
        Some(signature) => {
            apps::identity(process, Some(&signature.bundle_id), Some(signature.signer))
        }
        None => apps::identity(process, claimed_bundle_id(process.pid).as_deref(), None),
    }
}

fn claimed_bundle_id(pid: u32) -> Option<String> {
    with_running_app(pid, |app| app.bundleIdentifier().map(|id| id.to_string()))?
}
