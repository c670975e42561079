//! Finds out who signed a program, by Authenticode.

use windows::Win32::Foundation::{HWND, INVALID_HANDLE_VALUE};
use windows::Win32::Security::Cryptography::{CERT_NAME_SIMPLE_DISPLAY_TYPE, CertGetNameStringW};
use windows::Win32::Security::WinTrust::{
    WINTRUST_ACTION_GENERIC_VERIFY_V2, WINTRUST_DATA, WINTRUST_DATA_0, WINTRUST_FILE_INFO,
    WTD_CACHE_ONLY_URL_RETRIEVAL, WTD_CHOICE_FILE, WTD_REVOKE_NONE, WTD_STATEACTION_CLOSE,
    WTD_STATEACTION_VERIFY, WTD_UI_NONE, WTHelperGetProvCertFromChain,
    WTHelperGetProvSignerFromChain, WTHelperProvDataFromStateData, WinVerifyTrust,
};
use windows::core::{HSTRING, PCWSTR};

use super::hwnd::read_text;

/// The signer's name, if the signature fits the file and leads to a trusted root. The check stays
/// offline, so it knows of no revocation.
pub fn of(path: &str) -> Option<String> {
    let path = HSTRING::from(path.replace('/', "\\"));
    let mut file = WINTRUST_FILE_INFO {
        cbStruct: size_of::<WINTRUST_FILE_INFO>() as u32,
        pcwszFilePath: PCWSTR(path.as_ptr()),
        ..Default::default()
    };
    let mut data = WINTRUST_DATA {
        cbStruct: size_of::<WINTRUST_DATA>() as u32,
        dwUIChoice: WTD_UI_NONE,
        fdwRevocationChecks: WTD_REVOKE_NONE,
        dwUnionChoice: WTD_CHOICE_FILE,
        Anonymous: WINTRUST_DATA_0 { pFile: &mut file },
        dwStateAction: WTD_STATEACTION_VERIFY,
        dwProvFlags: WTD_CACHE_ONLY_URL_RETRIEVAL,
        ..Default::default()
    };
    // This handle says that there is no user to show a dialog to.
    let no_user = HWND(INVALID_HANDLE_VALUE.0);
    let mut action = WINTRUST_ACTION_GENERIC_VERIFY_V2;
    // SAFETY: The path and both structures outlive the calls. The state is read only after a
    // success, and is closed whatever the verdict, as is documented.
    unsafe {
        let is_trusted = WinVerifyTrust(no_user, &mut action, (&raw mut data).cast()) == 0;
        let name = if is_trusted { subject(&data) } else { None };
        data.dwStateAction = WTD_STATEACTION_CLOSE;
        WinVerifyTrust(no_user, &mut action, (&raw mut data).cast());
        name
    }
}

/// The name on the first signer's own certificate.
///
/// # Safety
/// The data must hold the open state of a verification.
unsafe fn subject(data: &WINTRUST_DATA) -> Option<String> {
    // SAFETY: Each pointer is null or lives as long as the state, and the buffer's length goes with
    // it.
    unsafe {
        let provider = WTHelperProvDataFromStateData(data.hWVTStateData).as_mut()?;
        let signer = WTHelperGetProvSignerFromChain(provider, 0, false, 0).as_mut()?;
        let certificate = WTHelperGetProvCertFromChain(signer, 0)
            .as_ref()?
            .pCert
            .as_ref()?;
        let name = read_text(|buffer| {
            CertGetNameStringW(
                certificate,
                CERT_NAME_SIMPLE_DISPLAY_TYPE,
                0,
                None,
                Some(buffer),
            )
        });
        if name.is_empty() { None } else { Some(name) }
    }
}
