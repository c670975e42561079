//! Finds out whose the clipboard is. Its content is never read.

use windows::Win32::Foundation::{GetLastError, NO_ERROR, SetLastError};
use windows::Win32::System::DataExchange::{CountClipboardFormats, GetClipboardOwner};

use super::hwnd::Hwnd;
use crate::error::{Result, refused};

/// The process that the content comes from, or `None` if there is no content.
pub fn owner() -> Result<Option<u32>> {
    // SAFETY: None takes a pointer, or needs the clipboard to be open.
    let (is_empty, owner) = unsafe {
        // A failure also counts no formats, and only the last error tells the two apart.
        SetLastError(NO_ERROR);
        let is_empty = CountClipboardFormats() == 0 && GetLastError() == NO_ERROR;
        (is_empty, GetClipboardOwner())
    };
    if is_empty {
        return Ok(None);
    }
    match owner {
        Ok(window) => Ok(Some(Hwnd::of(window).pid())),
        Err(_) => Err(refused!(
            "Windows does not say which app that was copied in. Use desktop_type."
        )),
    }
}
