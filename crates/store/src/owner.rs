//! Windows's form of "owner only", for folders and for the pipe.

#![expect(unsafe_code)]

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::{io, ptr};

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::{
    GetTokenInformation, PSECURITY_DESCRIPTOR, SECURITY_ATTRIBUTES, TOKEN_QUERY, TOKEN_USER,
    TokenUser,
};
use windows_sys::Win32::System::Threading::{
    OpenProcess, OpenProcessToken, PROCESS_QUERY_LIMITED_INFORMATION,
};

/// Full access for this user, none for any other, and the same for all that is made inside.
pub struct OwnerOnly(PSECURITY_DESCRIPTOR);

impl OwnerOnly {
    pub fn new() -> io::Result<Self> {
        let text = format!("D:P(A;OICI;FA;;;{})\0", user_of(std::process::id())?);
        let text: Vec<u16> = text.encode_utf16().collect();
        let mut descriptor = ptr::null_mut();
        // SAFETY: the text ends in a zero. The descriptor that comes back is ours, and `drop` frees it.
        succeeded(unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                text.as_ptr(),
                SDDL_REVISION_1,
                &mut descriptor,
                ptr::null_mut(),
            )
        })?;
        Ok(Self(descriptor))
    }

    /// They point into `self`.
    pub fn attributes(&self) -> SECURITY_ATTRIBUTES {
        SECURITY_ATTRIBUTES {
            nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
            lpSecurityDescriptor: self.0,
            bInheritHandle: 0,
        }
    }
}

impl Drop for OwnerOnly {
    fn drop(&mut self) {
        // SAFETY: the system allocated it for us with `LocalAlloc`, and nothing else frees it.
        unsafe { LocalFree(self.0) };
    }
}

/// The security identifier of the user that a process runs as, such as `S-1-5-21-…`.
pub fn user_of(pid: u32) -> io::Result<String> {
    // A `TOKEN_USER` and the longest identifier take 84 bytes.
    let mut buffer = [0_u64; 16];
    let mut size = 0;
    let mut token = ptr::null_mut();
    let mut text = ptr::null_mut();
    // SAFETY: each handle is new and is owned once its call has succeeded. `buffer` is aligned for a `TOKEN_USER`,
    // whose identifier points into it. `text` ends in a zero, and is freed after it is copied.
    unsafe {
        let process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, pid);
        succeeded((!process.is_null()).into())?;
        let process = OwnedHandle::from_raw_handle(process);
        succeeded(OpenProcessToken(
            process.as_raw_handle(),
            TOKEN_QUERY,
            &mut token,
        ))?;
        let token = OwnedHandle::from_raw_handle(token);
        let room = size_of_val(&buffer) as u32;
        succeeded(GetTokenInformation(
            token.as_raw_handle(),
            TokenUser,
            buffer.as_mut_ptr().cast(),
            room,
            &mut size,
        ))?;
        succeeded(ConvertSidToStringSidW(
            (*buffer.as_ptr().cast::<TOKEN_USER>()).User.Sid,
            &mut text,
        ))?;
        let user = String::from_utf16_lossy(&Vec::from_iter(
            (0..).map(|at| *text.add(at)).take_while(|&unit| unit != 0),
        ));
        LocalFree(text.cast());
        Ok(user)
    }
}

pub(crate) fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(())
    }
}
