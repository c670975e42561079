//! Private files and safe replacement on Windows.

#![expect(unsafe_code)]

use std::fs::{self, File, Metadata};
use std::os::windows::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;
use std::{io, ptr};

use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED, ERROR_SHARING_VIOLATION,
};
use windows_sys::Win32::Security::{DACL_SECURITY_INFORMATION, GetFileSecurityW, SetFileSecurityW};
use windows_sys::Win32::Storage::FileSystem::CreateDirectoryW;

use super::{Files, Refusal};
use crate::owner::{OwnerOnly, succeeded};

/// An agent that reads its config, or a virus scanner, holds it for a moment only.
const TRIES: u32 = 40;
const PAUSE: Duration = Duration::from_millis(50);

pub(crate) struct Windows;

impl Files for Windows {
    fn create_private_folder(folder: &Path) -> io::Result<()> {
        if folder.is_dir() {
            return Ok(());
        }
        if let Some(parent) = folder.parent() {
            Self::create_private_folder(parent)?;
        }
        let owner_only = OwnerOnly::new()?;
        // SAFETY: the path ends in a zero, and the attributes point into `owner_only`, which outlives the call.
        let made =
            succeeded(unsafe { CreateDirectoryW(wide(folder).as_ptr(), &owner_only.attributes()) });
        match made {
            // Another command has just made it.
            Err(_) if folder.is_dir() => Ok(()),
            made => made,
        }
    }

    /// It inherits the folder's permissions.
    fn open_private(path: &Path) -> io::Result<File> {
        File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)
    }

    fn count_links(path: &Path, _: &Metadata) -> io::Result<u64> {
        let information = winapi_util::file::information(File::open(path)?)?;
        Ok(information.number_of_links())
    }

    fn copy_permissions(original: &Path, _: &Metadata, draft: &Path) -> io::Result<()> {
        let original = wide(original);
        let draft = wide(draft);
        let mut size = 0;
        // SAFETY: the paths end in a zero, and the buffer is aligned and at least as long as the system has asked for.
        unsafe {
            // With no buffer, the call only reports the size that it needs.
            let asked = GetFileSecurityW(
                original.as_ptr(),
                DACL_SECURITY_INFORMATION,
                ptr::null_mut(),
                0,
                &mut size,
            );
            if size == 0 {
                return match succeeded(asked) {
                    // A file system with no permissions has nothing to tell.
                    Err(error) if is_any(&error, [ERROR_NOT_SUPPORTED, ERROR_INVALID_FUNCTION]) => {
                        Ok(())
                    }
                    result => result,
                };
            }
            let mut buffer = vec![0_u64; (size as usize).div_ceil(8)];
            let descriptor = buffer.as_mut_ptr().cast();
            succeeded(GetFileSecurityW(
                original.as_ptr(),
                DACL_SECURITY_INFORMATION,
                descriptor,
                size,
                &mut size,
            ))?;
            succeeded(SetFileSecurityW(
                draft.as_ptr(),
                DACL_SECURITY_INFORMATION,
                descriptor,
            ))
        }
    }

    fn rename(from: &Path, to: &Path) -> Result<(), Refusal> {
        let is_held =
            |error: &io::Error| is_any(error, [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION]);
        let stamp = || {
            fs::metadata(to)
                .and_then(|found| Ok((found.len(), found.modified()?)))
                .ok()
        };
        let before = stamp();
        for _ in 0..TRIES {
            match fs::rename(from, to) {
                Err(error) if is_held(&error) => std::thread::sleep(PAUSE),
                renamed => return Ok(renamed?),
            }
            // Whoever holds it may be writing to it.
            if stamp() != before {
                return Err(Refusal::Changed);
            }
        }
        Err(Refusal::InUse)
    }
}

fn is_any(error: &io::Error, codes: [u32; 2]) -> bool {
    error
        .raw_os_error()
        .is_some_and(|code| codes.contains(&(code as u32)))
}

/// The path in UTF-16, with a zero at its end.
fn wide(path: &Path) -> Vec<u16> {
    path.as_os_str().encode_wide().chain([0]).collect()
}
