//! What the user has to allow mcptend itself, in System Settings.

use std::sync::Once;
use std::thread;

use objc2_application_services::{
    AXIsProcessTrusted, AXIsProcessTrustedWithOptions, kAXTrustedCheckOptionPrompt,
};
use objc2_core_foundation::{CFBoolean, CFDictionary};
use objc2_core_graphics::{CGPreflightScreenCaptureAccess, CGRequestScreenCaptureAccess};

use crate::error::{Error, Result};

#[derive(Clone, Copy)]
pub enum Permission {
    Accessibility,
    ScreenRecording,
}

impl Permission {
    pub fn is_given(self) -> bool {
        match self {
            // SAFETY: It takes no arguments, and only asks.
            Self::Accessibility => unsafe { AXIsProcessTrusted() },
            Self::ScreenRecording => CGPreflightScreenCaptureAccess(),
        }
    }

    /// Says what needs the permission, and how the user gives it.
    pub fn advice(self) -> String {
        let (features, name, anchor) = match self {
            Self::Accessibility => (
                "Elements, input and managing windows",
                "Accessibility",
                "Accessibility",
            ),
            Self::ScreenRecording => (
                "Screenshots and windows' titles",
                "Screen Recording",
                "ScreenCapture",
            ),
        };
        format!(
            "{features} need the {name} permission. The user turns mcptend on in System Settings > \
            Privacy & Security > {name}, and restarts mcptend. This link opens that page: \
            x-apple.systempreferences:com.apple.preference.security?Privacy_{anchor}"
        )
    }

    /// Fails with the advice unless the permission is given. The first failure in a run also has
    /// macOS show its own dialog, which leads to the page.
    pub fn require(self) -> Result<()> {
        static ASKED: [Once; 2] = [Once::new(), Once::new()];
        if self.is_given() {
            return Ok(());
        }
        ASKED[self as usize].call_once(|| {
            thread::spawn(move || self.ask());
        });
        Err(Error::Failed(self.advice()))
    }

    fn ask(self) -> bool {
        match self {
            // SAFETY: The key is a constant of the framework, and its value is the boolean that it
            // documents.
            Self::Accessibility => unsafe {
                let options = CFDictionary::from_slices(
                    &[kAXTrustedCheckOptionPrompt],
                    &[CFBoolean::new(true)],
                );
                AXIsProcessTrustedWithOptions(Some(options.as_opaque()))
            },
            Self::ScreenRecording => CGRequestScreenCaptureAccess(),
        }
    }
}
