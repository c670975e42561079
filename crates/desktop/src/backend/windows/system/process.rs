//! What the system says about a process.

use std::collections::HashMap;

use windows::Win32::Foundation::{FILETIME, HANDLE, STILL_ACTIVE};
use windows::Win32::Security::{
    GetSidSubAuthority, GetTokenInformation, TOKEN_MANDATORY_LABEL, TOKEN_QUERY,
    TokenIntegrityLevel,
};
use windows::Win32::Storage::Packaging::Appx::GetPackageFamilyName;
use windows::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows::Win32::System::SystemInformation::GetSystemWindowsDirectoryW;
use windows::Win32::System::Threading::{
    GetExitCodeProcess, GetProcessTimes, OpenProcess, OpenProcessToken, PROCESS_NAME_WIN32,
    PROCESS_QUERY_LIMITED_INFORMATION, QueryFullProcessImageNameW,
};
use windows::core::{Owned, PWSTR};

use super::hwnd::text;
use super::signer;
use crate::backend::shared::identity::{Process, ancestors};
use crate::backend::windows::apps::{self, Folders};
use crate::error::{Result, failed, refused};
use crate::gate::Permit;
use crate::model::Identity;

/// This much is also allowed for an elevated process.
fn open(pid: u32) -> Option<Owned<HANDLE>> {
    // SAFETY: The handle is new, and ours to close.
    unsafe {
        OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
            .ok()
            .map(|handle| Owned::new(handle))
    }
}

pub fn find(pid: u32) -> Option<Process> {
    let handle = open(pid)?;
    let (mut status, mut path, mut length) = (0, vec![0; 0x8000], 0x8000);
    let [mut started, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: The handle is open, each pointer is to a local, and the length is that of the buffer.
    unsafe {
        GetExitCodeProcess(*handle, &mut status).ok()?;
        GetProcessTimes(*handle, &mut started, &mut ended, &mut kernel, &mut user).ok()?;
        QueryFullProcessImageNameW(
            *handle,
            PROCESS_NAME_WIN32,
            PWSTR(path.as_mut_ptr()),
            &mut length,
        )
        .ok()?;
    }
    let path = String::from_utf16_lossy(path.get(..length as usize)?).replace('\\', "/");
    let started = u64::from(started.dwHighDateTime) << 32 | u64::from(started.dwLowDateTime);
    (status == STILL_ACTIVE.0 as u32).then_some(Process { pid, started, path })
}

pub fn identify(process: &Process) -> Identity {
    // SAFETY: The buffer's length goes with it.
    let windows =
        text(|buffer| unsafe { GetSystemWindowsDirectoryW(Some(buffer)) }).replace('\\', "/");
    let packages = format!(
        "{}/Program Files/WindowsApps",
        windows.split('/').next().unwrap_or_default()
    );
    apps::identity(
        process,
        &Folders { windows, packages },
        package(process.pid),
        || signer::of(&process.path),
    )
}

fn package(pid: u32) -> Option<String> {
    let handle = open(pid)?;
    // SAFETY: The handle is open, and the length is that of the buffer. A failure writes nothing to it.
    let family = text(|it| unsafe {
        GetPackageFamilyName(
            *handle,
            &mut (it.len() as u32),
            Some(PWSTR(it.as_mut_ptr())),
        )
    });
    Some(family).filter(|family| !family.is_empty())
}

/// Windows would hide such an app's elements and drop its input, without a word.
pub fn require_within_reach(permit: &Permit) -> Result<()> {
    match integrity(permit.pid).zip(integrity(std::process::id())) {
        Some((theirs, ours)) if theirs <= ours => Ok(()),
        _ => Err(refused!(
            "{} runs elevated or as another user, and Windows keeps mcptend out of it. The user can start it without \
            \"Run as administrator\".",
            permit.app().name
        )),
    }
}

fn integrity(pid: u32) -> Option<u32> {
    let (process, mut token, mut buffer, mut length) =
        (open(pid)?, Owned::<HANDLE>::default(), [0u64; 16], 0);
    // SAFETY: The token is new, and ours to close. The buffer is aligned and has the size that is given. On success it
    // holds a label, whose SID lies in the same buffer and has the level as its one subauthority.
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
        Some(*GetSidSubAuthority(
            (*buffer.as_ptr().cast::<TOKEN_MANDATORY_LABEL>()).Label.Sid,
            0,
        ))
    }
}

/// Each process's parent, at one moment.
pub struct Family(HashMap<u32, u32>);

impl Family {
    pub fn now() -> Result<Self> {
        let mut entry = PROCESSENTRY32W {
            dwSize: size_of::<PROCESSENTRY32W>() as u32,
            ..Default::default()
        };
        let mut parents = HashMap::new();
        // SAFETY: The snapshot is new, and ours to close. The entry says its own size.
        unsafe {
            let snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
            let snapshot = Owned::new(
                snapshot.map_err(|error| failed!("The processes cannot be listed: {error}"))?,
            );
            let mut read = Process32FirstW(*snapshot, &mut entry);
            while read.is_ok() {
                parents.insert(entry.th32ProcessID, entry.th32ParentProcessID);
                read = Process32NextW(*snapshot, &mut entry);
            }
        }
        if parents.is_empty() {
            Err(failed!("The processes cannot be listed."))
        } else {
            Ok(Self(parents))
        }
    }

    /// A process keeps the pid of a parent that has ended, and a younger one may have it by now.
    fn ancestors(&self, pid: u32) -> impl Iterator<Item = u32> {
        let is_younger = |parent, child| {
            find(parent)
                .zip(find(child))
                .is_some_and(|(one, other)| one.started > other.started)
        };
        ancestors(pid, move |child| {
            self.0
                .get(&child)
                .copied()
                .filter(|&it| it != 0 && !is_younger(it, child))
        })
    }

    pub fn is_inside(&self, pid: u32, host: u32) -> bool {
        let line: Vec<Process> = self.ancestors(pid).filter_map(find).collect();
        let programs: Vec<&str> = line.iter().map(Process::program).collect();
        // Explorer starts all that is opened from the Start menu, and shows none of it.
        line.iter().any(|ancestor| {
            ancestor.pid == host && !ancestor.program().eq_ignore_ascii_case("explorer")
        }) || find(host).is_some_and(|it| apps::may_be_hosted(&programs, it.program()))
    }

    pub fn is_part_of(&self, pid: u32, app: u32) -> bool {
        let is_helper = || {
            find(pid)
                .zip(find(app))
                .is_some_and(|(child, app)| apps::is_helper(&child, &app))
        };
        pid == app || (is_helper() && self.ancestors(pid).any(|ancestor| ancestor == app))
    }

    pub fn parts_of(&self, app: u32) -> Vec<u32> {
        self.0
            .keys()
            .copied()
            .filter(|&pid| self.is_part_of(pid, app))
            .collect()
    }
}
