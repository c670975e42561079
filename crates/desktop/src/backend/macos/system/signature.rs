//! Checks the code signature of a running process.

use std::ptr::{self, NonNull};

use objc2_core_foundation::{CFDictionary, CFNumber, CFRetained, CFString, CFType, Type};
use objc2_security::{
    SecCSFlags, SecCode, SecRequirement, SecStaticCode, kSecCSSigningInformation,
    kSecCodeInfoIdentifier, kSecCodeInfoTeamIdentifier, kSecGuestAttributePid,
};

use crate::backend::macos::apps::Signer;

const NO_FLAGS: SecCSFlags = SecCSFlags(0);
/// The requirement that Apple's own code meets.
const SIGNED_BY_APPLE: &str = "anchor apple";
/// The requirement that all code meets whose certificate Apple has issued.
const CERTIFIED_BY_APPLE: &str = "anchor apple generic";

/// What a valid signature says.
pub struct Signature {
    pub bundle_id: String,
    pub signer: Signer,
}

/// The signature of the code that runs, if it is valid and its certificate comes from Apple.
pub fn of(pid: u32) -> Option<Signature> {
    let code = running_code(pid)?;
    let is_apples = meets(&code, SIGNED_BY_APPLE);
    if !is_apples && !meets(&code, CERTIFIED_BY_APPLE) {
        return None;
    }
    // SAFETY: `SecCode.h` allows running code in place of static code. The function is a Copy
    // function, and its dictionary has strings as keys, of which these two are constants.
    let (identifier, team) = unsafe {
        let code = CFRetained::cast_unchecked::<SecStaticCode>(code);
        let flags = SecCSFlags(kSecCSSigningInformation);
        let information = copy::<CFDictionary>(|out| {
            SecCode::copy_signing_information(&code, flags, out.cast())
        })?;
        let information = CFRetained::cast_unchecked::<CFDictionary<CFString, CFType>>(information);
        (
            information.get(kSecCodeInfoIdentifier),
            information.get(kSecCodeInfoTeamIdentifier),
        )
    };
    let bundle_id = text(identifier)?;
    let signer = if is_apples {
        Signer::Apple
    } else {
        Signer::Team(text(team)?)
    };
    Some(Signature { bundle_id, signer })
}

fn running_code(pid: u32) -> Option<CFRetained<SecCode>> {
    // SAFETY: The key is a constant of the framework and takes a number. The function is a Copy
    // function.
    unsafe {
        let guest =
            CFDictionary::from_slices(&[kSecGuestAttributePid], &[&*CFNumber::new_i32(pid as i32)]);
        copy(|out| {
            SecCode::copy_guest_with_attributes(None, Some(guest.as_opaque()), NO_FLAGS, out)
        })
    }
}

/// Whether the code is valid and meets a requirement, given in Apple's language for them.
fn meets(code: &SecCode, requirement: &str) -> bool {
    // SAFETY: The first is a Create function, and every object is alive.
    unsafe {
        copy(|out| {
            SecRequirement::create_with_string(&CFString::from_str(requirement), NO_FLAGS, out)
        })
        .is_some_and(|requirement| code.check_validity(NO_FLAGS, Some(&requirement)) == 0)
    }
}

fn text(value: Option<CFRetained<CFType>>) -> Option<String> {
    Some(value?.downcast::<CFString>().ok()?.to_string())
}

/// Calls a Copy or Create function of the Security framework, and takes over the object that it
/// writes.
///
/// # Safety
/// If it returns 0, `call` must have written null or a reference that the caller then owns.
unsafe fn copy<T: Type>(call: impl FnOnce(NonNull<*mut T>) -> i32) -> Option<CFRetained<T>> {
    let mut out = ptr::null_mut();
    let status = call(NonNull::from(&mut out));
    if status != 0 {
        return None;
    }
    // SAFETY: The caller has promised that the reference is ours.
    NonNull::new(out).map(|out| unsafe { CFRetained::from_raw(out) })
}
