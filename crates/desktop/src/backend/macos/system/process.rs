//! What the kernel, Code Signing and Launch Services say about a process.

use std::process::{Command, Stdio};
use std::ptr::{self, NonNull};
use std::time::Duration;

use objc2::rc::autoreleasepool;
use objc2_app_kit::{NSApplicationActivationPolicy, NSRunningApplication};
use objc2_core_foundation::{CFDictionary, CFNumber, CFRetained, CFString, CFType};
use objc2_security::{
    SecCSFlags, SecCode, SecRequirement, SecStaticCode, kSecCSSigningInformation,
    kSecCodeInfoIdentifier, kSecCodeInfoTeamIdentifier, kSecGuestAttributePid,
};

use crate::backend::macos::apps::{self, Signer};
use crate::backend::macos::lsof;
use crate::backend::shared::identity::{Process, ancestors};
use crate::backend::shared::waiting;
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::model::{Bundle, Connection, Identity, Presence};

const NO_FLAGS: SecCSFlags = SecCSFlags(0);

pub fn pids() -> Vec<u32> {
    // No pid is above 99,999.
    let mut pids = vec![0u32; 100_000];
    // SAFETY: The size is that of the buffer, in bytes.
    let count =
        unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), size_of_val(&pids[..]) as i32) };
    pids.truncate(count.try_into().unwrap_or(0));
    pids
}

/// `None` also for a process of another user.
pub fn find(pid: u32) -> Option<Process> {
    // SAFETY: This flavour fills this structure, which is all numbers.
    let info: libc::proc_bsdinfo = unsafe { info(pid, libc::PROC_PIDTBSDINFO) }?;
    let mut path = [0u8; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    // SAFETY: The size is that of the buffer.
    let length =
        unsafe { libc::proc_pidpath(pid as i32, path.as_mut_ptr().cast(), path.len() as u32) };
    let path =
        String::from_utf8_lossy(path.get(..usize::try_from(length).ok().filter(|&it| it > 0)?)?)
            .into_owned();
    Some(Process {
        pid,
        started: info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec,
        path,
    })
}

/// The short form is also given for root's processes, such as the `login` between a terminal and its shell.
pub fn parent(pid: u32) -> Option<u32> {
    // SAFETY: This flavour fills this structure, which is all numbers.
    let info: libc::proc_bsdshortinfo = unsafe { info(pid, libc::PROC_PIDT_SHORTBSDINFO) }?;
    Some(info.pbsi_ppid).filter(|&parent| parent != 0)
}

/// # Safety
/// `T` must be the flavour's structure, and valid with any bytes.
unsafe fn info<T>(pid: u32, flavour: i32) -> Option<T> {
    let size = size_of::<T>() as i32;
    // SAFETY: The caller has promised that zeros are valid, and the size is that of the value.
    unsafe {
        let mut info: T = std::mem::zeroed();
        (libc::proc_pidinfo(
            pid.try_into().ok()?,
            flavour,
            0,
            (&raw mut info).cast(),
            size,
        ) == size)
            .then_some(info)
    }
}

/// The object is made anew each time, since one that is kept changes only as the main thread's loop runs.
fn running<T>(pid: u32, read: impl FnOnce(&NSRunningApplication) -> T) -> Option<T> {
    autoreleasepool(|_| {
        NSRunningApplication::runningApplicationWithProcessIdentifier(pid as i32)
            .map(|it| read(&it))
    })
}

pub fn presence(pid: u32) -> Presence {
    match running(pid, NSRunningApplication::activationPolicy) {
        Some(NSApplicationActivationPolicy::Regular) => Presence::Regular,
        Some(NSApplicationActivationPolicy::Accessory) => Presence::Accessory,
        _ => Presence::Prohibited,
    }
}

pub fn bundle(pid: u32) -> Option<Bundle> {
    running(pid, |app| {
        Some(Bundle {
            id: app.bundleIdentifier()?.to_string(),
            path: app.bundleURL()?.path()?.to_string(),
        })
    })?
}

pub fn is_frontmost(pid: u32) -> bool {
    running(pid, NSRunningApplication::isActive) == Some(true)
}

pub fn identify(process: &Process) -> Identity {
    let claimed = || {
        running(process.pid, |app| {
            app.bundleIdentifier().map(|id| id.to_string())
        })
        .flatten()
    };
    match signature(process.pid) {
        Some((sealed, signer)) => apps::identity(process, Some(&sealed), Some(signer)),
        None => apps::identity(process, claimed().as_deref(), None),
    }
}

/// The bundle id and signer of the code that runs, if its signature is valid and its certificate comes from Apple.
fn signature(pid: u32) -> Option<(String, Signer)> {
    // SAFETY: The key is a constant of the framework and takes a number. The function is a Copy function.
    let code = unsafe {
        let guest =
            CFDictionary::from_slices(&[kSecGuestAttributePid], &[&*CFNumber::new_i32(pid as i32)]);
        copy(|out| {
            SecCode::copy_guest_with_attributes(None, Some(guest.as_opaque()), NO_FLAGS, out)
        })
    }?;
    let is_apples = meets(&code, "anchor apple");
    if !is_apples && !meets(&code, "anchor apple generic") {
        return None;
    }
    // SAFETY: `SecCode.h` allows running code in place of static code. The function is a Copy function, and its
    // dictionary has strings as keys, of which these two are constants.
    let (identifier, team) = unsafe {
        let (code, flags) = (
            CFRetained::cast_unchecked::<SecStaticCode>(code),
            SecCSFlags(kSecCSSigningInformation),
        );
        let information = copy::<CFDictionary>(|out| {
            SecCode::copy_signing_information(&code, flags, out.cast())
        })?;
        let information = CFRetained::cast_unchecked::<CFDictionary<CFString, CFType>>(information);
        (
            information.get(kSecCodeInfoIdentifier),
            information.get(kSecCodeInfoTeamIdentifier),
        )
    };
    let text =
        |value: Option<CFRetained<CFType>>| Some(value?.downcast::<CFString>().ok()?.to_string());
    Some((
        text(identifier)?,
        if is_apples {
            Signer::Apple
        } else {
            Signer::Team(text(team)?)
        },
    ))
}

fn meets(code: &SecCode, requirement: &str) -> bool {
    // SAFETY: The first is a Create function, and every object is alive.
    unsafe {
        copy(|out| {
            SecRequirement::create_with_string(&CFString::from_str(requirement), NO_FLAGS, out)
        })
        .is_some_and(|requirement| code.check_validity(NO_FLAGS, Some(&requirement)) == 0)
    }
}

/// # Safety
/// If it returns 0, `call` must have written null or a reference that the caller then owns.
unsafe fn copy<T: objc2_core_foundation::Type>(
    call: impl FnOnce(NonNull<*mut T>) -> i32,
) -> Option<CFRetained<T>> {
    let mut out = ptr::null_mut();
    let status = call(NonNull::from(&mut out));
    // SAFETY: The caller has promised that the reference is ours.
    NonNull::new(out)
        .filter(|_| status == 0)
        .map(|out| unsafe { CFRetained::from_raw(out) })
}

pub fn connections(permit: &Permit) -> Result<Vec<Connection>> {
    let app = find(permit.pid).ok_or_else(|| failed!("{} has quit.", permit.app().name))?;
    let descendants = pids()
        .into_iter()
        .filter(|&pid| ancestors(pid, parent).any(|it| it == app.pid));
    let helpers =
        descendants.filter(|&pid| find(pid).is_some_and(|child| apps::is_helper(&child, &app)));
    let list: Vec<String> = helpers
        .chain([app.pid])
        .map(|pid| pid.to_string())
        .collect();

    let unreadable =
        |error: std::io::Error| failed!("The app's connections cannot be read: {error}.");
    let mut command = Command::new("/usr/sbin/lsof");
    command
        .args(lsof::ARGUMENTS)
        .arg(list.join(","))
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = command.spawn().map_err(unreadable)?;
    let stdout = child.stdout.take();
    let output = waiting::apart(permit, Duration::from_secs(10), || {
        stdout.map(std::io::read_to_string)
    });
    // Its status says nothing, since it also fails when it finds no socket.
    let _ = child.kill().and_then(|()| child.wait());
    let output = output?
        .flatten()
        .ok_or_else(|| failed!("The app's connections could not be read in time."))?;
    Ok(lsof::parse(&output.map_err(unreadable)?))
}
