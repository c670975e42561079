//! A safe wrapper for a window's handle.
//!
//! The system checks a handle at each call, so a stale one fails and is never unsafe. Only
//! [`Hwnd::send`] waits for the window's app.

use windows::Win32::Foundation::{HWND, LPARAM, POINT, RECT, WPARAM};
use windows::Win32::Graphics::Dwm::{
    DWMWA_CLOAKED, DWMWA_EXTENDED_FRAME_BOUNDS, DWMWINDOWATTRIBUTE, DwmGetWindowAttribute,
};
use windows::Win32::UI::HiDpi::{
    DPI_AWARENESS_CONTEXT, DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2,
    GetWindowDpiAwarenessContext, SetThreadDpiAwarenessContext,
};
use windows::Win32::UI::WindowsAndMessaging::{
    EnumWindows, GA_ROOT, GW_OWNER, GWL_EXSTYLE, GWL_STYLE, GetAncestor, GetClassNameW,
    GetForegroundWindow, GetWindow, GetWindowLongW, GetWindowRect, GetWindowThreadProcessId,
    InternalGetWindowText, IsHungAppWindow, PostMessageW, SMTO_ABORTIFHUNG, SendMessageTimeoutW,
    WINDOW_EX_STYLE, WINDOW_STYLE, WS_CAPTION, WS_MINIMIZE, WS_VISIBLE, WindowFromPoint,
};
use windows::core::BOOL;

use crate::backend::shared::hung;
use crate::error::{Result, failed};
use crate::model::{Point, Rect};

const SEND_TIMEOUT_MILLIS: u32 = 5000;

/// A window's handle as a number, so that it can go to another thread.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Hwnd(pub u64);

/// A guard that sets this thread's DPI awareness, and with it the scale of all its coordinates. It
/// holds the earlier setting, and restores that when it is dropped.
pub struct Scale(DPI_AWARENESS_CONTEXT);

impl Scale {
    pub fn real_pixels() -> Self {
        // SAFETY: It changes this thread alone. The guard holds a pointer, so it cannot leave the
        // thread.
        Self(unsafe { SetThreadDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2) })
    }

    /// The scale that the window's own code sees.
    pub fn of(window: Hwnd) -> Self {
        // SAFETY: As above. A stale handle gives a null context, which changes nothing.
        Self(unsafe { SetThreadDpiAwarenessContext(GetWindowDpiAwarenessContext(window.raw())) })
    }
}

impl Drop for Scale {
    fn drop(&mut self) {
        // SAFETY: It is the context that this thread had, or null.
        unsafe { SetThreadDpiAwarenessContext(self.0) };
    }
}

impl Hwnd {
    pub fn of(raw: HWND) -> Self {
        Self(raw.0 as u64)
    }

    pub fn raw(self) -> HWND {
        HWND(self.0 as _)
    }

    /// Every top-level window, the front one first.
    pub fn all() -> Result<Vec<Self>> {
        unsafe extern "system" fn add(window: HWND, list: LPARAM) -> BOOL {
            // SAFETY: It is the list below, which nothing else uses meanwhile.
            unsafe { &mut *(list.0 as *mut Vec<Hwnd>) }.push(Hwnd::of(window));
            true.into()
        }
        let mut list: Vec<Self> = Vec::new();
        // SAFETY: The callback runs on this thread, before the call returns.
        unsafe { EnumWindows(Some(add), LPARAM(&raw mut list as isize)) }
            .map_err(|error| failed!("The windows cannot be listed: {error}"))?;
        Ok(list)
    }

    pub fn foreground() -> Self {
        // SAFETY: It takes no arguments.
        Self::of(unsafe { GetForegroundWindow() })
    }

    /// The innermost window that shows there.
    pub fn at(point: Point) -> Self {
        let _scale = Scale::real_pixels();
        let point = POINT {
            x: point.x,
            y: point.y,
        };
        // SAFETY: It takes no pointer.
        Self::of(unsafe { WindowFromPoint(point) })
    }

    /// The top-level window that holds this one.
    pub fn root(self) -> Self {
        // SAFETY: It takes only a handle.
        Self::of(unsafe { GetAncestor(self.raw(), GA_ROOT) })
    }

    /// The window that this one belongs to, as a dialog does.
    pub fn owner(self) -> Option<Self> {
        // SAFETY: It takes only a handle.
        unsafe { GetWindow(self.raw(), GW_OWNER) }
            .ok()
            .map(Self::of)
    }

    /// The process that made the window, or 0 once the window is gone.
    pub fn pid(self) -> u32 {
        let mut pid = 0;
        // SAFETY: The pointer is to a local.
        unsafe { GetWindowThreadProcessId(self.raw(), Some(&mut pid)) };
        pid
    }

    pub fn thread(self) -> u32 {
        // SAFETY: It takes only a handle.
        unsafe { GetWindowThreadProcessId(self.raw(), None) }
    }

    pub fn class(self) -> String {
        // SAFETY: The buffer's length goes with it.
        read_text(|buffer| unsafe { GetClassNameW(self.raw(), buffer) })
    }

    pub fn title(self) -> String {
        // `GetWindowText` would wait for the main thread if the window is ours.
        // SAFETY: The buffer's length goes with it.
        read_text(|buffer| unsafe { InternalGetWindowText(self.raw(), buffer) })
    }

    pub fn has_style(self, style: WINDOW_STYLE) -> bool {
        // SAFETY: It takes only a handle.
        let bits = unsafe { GetWindowLongW(self.raw(), GWL_STYLE) };
        WINDOW_STYLE(bits as u32).contains(style)
    }

    pub fn has_extended_style(self, style: WINDOW_EX_STYLE) -> bool {
        // SAFETY: It takes only a handle.
        let bits = unsafe { GetWindowLongW(self.raw(), GWL_EXSTYLE) };
        WINDOW_EX_STYLE(bits as u32).contains(style)
    }

    /// Whether the window manager hides it, as it does a window on another desktop.
    pub fn is_cloaked(self) -> bool {
        // SAFETY: This attribute is a `DWORD`.
        unsafe { self.attribute::<u32>(DWMWA_CLOAKED) }.is_some_and(|cloaked| cloaked != 0)
    }

    pub fn is_on_screen(self) -> bool {
        self.has_style(WS_VISIBLE) && !self.has_style(WS_MINIMIZE) && !self.is_cloaked()
    }

    /// Whether this is a menu, a drop-down or a tip of `window`.
    pub fn is_popup_of(self, window: Self) -> bool {
        self != window
            && self.is_on_screen()
            && !self.has_style(WS_CAPTION)
            && self.thread() == window.thread()
    }

    pub fn is_hung(self) -> bool {
        // SAFETY: It takes only a handle.
        unsafe { IsHungAppWindow(self.raw()) }.as_bool()
    }

    /// The window's rectangle with the unseen edges of its frame. The result depends on the
    /// thread's scale, so the caller has to show that it has set one.
    pub fn outer(self, _: &Scale) -> Rect {
        let mut outer = RECT::default();
        // SAFETY: The pointer is to a local, which a failure leaves empty.
        let _ = unsafe { GetWindowRect(self.raw(), &mut outer) };
        rect(outer)
    }

    /// The part that shows, in real pixels.
    pub fn bounds(self) -> Rect {
        // SAFETY: This attribute is a `RECT`.
        match unsafe { self.attribute(DWMWA_EXTENDED_FRAME_BOUNDS) } {
            Some(bounds) => rect(bounds),
            None => self.outer(&Scale::real_pixels()),
        }
    }

    /// Asks the window manager for one attribute.
    ///
    /// # Safety
    /// `T` must be the attribute's type.
    unsafe fn attribute<T: Default>(self, attribute: DWMWINDOWATTRIBUTE) -> Option<T> {
        let mut value = T::default();
        // SAFETY: The size is that of the value.
        let read = unsafe {
            DwmGetWindowAttribute(
                self.raw(),
                attribute,
                (&raw mut value).cast(),
                size_of::<T>() as u32,
            )
        };
        read.ok().map(|()| value)
    }

    /// Puts a message into the window's queue.
    pub fn post(self, message: u32, wparam: usize, lparam: u32) -> Result<()> {
        let wparam = WPARAM(wparam);
        let lparam = LPARAM(lparam as isize);
        // SAFETY: No message of ours carries a pointer.
        let posted = unsafe { PostMessageW(Some(self.raw()), message, wparam, lparam) };
        // A window that has just closed is no error, since closing it may be what was asked.
        if let Err(error) = posted
            && !self.is_gone()
        {
            return Err(failed!("The window did not take the message: {error}"));
        }
        Ok(())
    }

    /// Sends a message and waits for the app to handle it. It fails if the app hangs.
    pub fn send(self, message: u32, wparam: usize, lparam: u32) -> Result<()> {
        // SAFETY: No message of ours carries a pointer.
        let status = unsafe {
            SendMessageTimeoutW(
                self.raw(),
                message,
                WPARAM(wparam),
                LPARAM(lparam as isize),
                SMTO_ABORTIFHUNG,
                SEND_TIMEOUT_MILLIS,
                None,
            )
        };
        if status.0 == 0 && !self.is_gone() {
            return Err(hung());
        }
        Ok(())
    }

    fn is_gone(self) -> bool {
        self.pid() == 0
    }
}

pub fn rect(edges: RECT) -> Rect {
    Rect {
        x: edges.left,
        y: edges.top,
        width: edges.right.saturating_sub(edges.left),
        height: edges.bottom.saturating_sub(edges.top),
    }
}

/// The text that `fill` writes into a buffer and ends with a NUL, or an empty one.
pub fn read_text<T>(fill: impl FnOnce(&mut [u16]) -> T) -> String {
    let mut buffer = [0; 512];
    fill(&mut buffer);
    String::from_utf16_lossy(buffer.split(|&unit| unit == 0).next().unwrap_or_default())
}
