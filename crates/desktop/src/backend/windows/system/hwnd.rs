//! A window by its handle. The system checks a handle at each call, so a stale one fails and is never unsafe. No
//! question here waits for the window's app.

use windows::Win32::Foundation::{HWND, LPARAM, POINT, RECT, WPARAM};
use windows::Win32::Graphics::Dwm::{
    DWMWA_CLOAKED, DWMWA_EXTENDED_FRAME_BOUNDS, DWMWINDOWATTRIBUTE, DwmGetWindowAttribute,
};
use windows::Win32::UI::HiDpi::{
    DPI_AWARENESS_CONTEXT, DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2,
    GetWindowDpiAwarenessContext, SetThreadDpiAwarenessContext,
};
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::BOOL;

use crate::error::{Result, failed};
use crate::model::{Point, Rect};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Hwnd(pub u64);

/// While it lives, this thread's coordinates are of one scale.
pub struct Scale(DPI_AWARENESS_CONTEXT);

impl Scale {
    pub fn real_pixels() -> Self {
        // SAFETY: It changes this thread alone. The guard holds a pointer, so it cannot leave the thread.
        Self(unsafe { SetThreadDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2) })
    }

    /// What the window's own code sees.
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
        // SAFETY: It takes no pointer.
        Self::of(unsafe {
            WindowFromPoint(POINT {
                x: point.x,
                y: point.y,
            })
        })
    }

    pub fn root(self) -> Self {
        // SAFETY: It takes only a handle.
        Self::of(unsafe { GetAncestor(self.raw(), GA_ROOT) })
    }

    pub fn owner(self) -> Option<Self> {
        // SAFETY: It takes only a handle.
        unsafe { GetWindow(self.raw(), GW_OWNER) }
            .ok()
            .map(Self::of)
    }

    /// 0 once it is gone.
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
        text(|buffer| unsafe { GetClassNameW(self.raw(), buffer) })
    }

    /// `GetWindowText` would wait for the main thread if the window is ours.
    pub fn title(self) -> String {
        // SAFETY: The buffer's length goes with it.
        text(|buffer| unsafe { InternalGetWindowText(self.raw(), buffer) })
    }

    pub fn has(self, style: WINDOW_STYLE) -> bool {
        // SAFETY: It takes only a handle.
        WINDOW_STYLE(unsafe { GetWindowLongW(self.raw(), GWL_STYLE) } as u32).contains(style)
    }

    pub fn has_extended(self, style: WINDOW_EX_STYLE) -> bool {
        // SAFETY: It takes only a handle.
        WINDOW_EX_STYLE(unsafe { GetWindowLongW(self.raw(), GWL_EXSTYLE) } as u32).contains(style)
    }

    pub fn is_cloaked(self) -> bool {
        // SAFETY: This attribute is a `DWORD`.
        unsafe { self.attribute::<u32>(DWMWA_CLOAKED) }.is_some_and(|cloaked| cloaked != 0)
    }

    pub fn is_on_screen(self) -> bool {
        self.has(WS_VISIBLE) && !self.has(WS_MINIMIZE) && !self.is_cloaked()
    }

    /// A menu, a drop-down or a tip of that window's.
    pub fn is_popup_of(self, window: Self) -> bool {
        self != window
            && self.is_on_screen()
            && !self.has(WS_CAPTION)
            && self.thread() == window.thread()
    }

    pub fn is_hung(self) -> bool {
        // SAFETY: It takes only a handle.
        unsafe { IsHungAppWindow(self.raw()) }.as_bool()
    }

    /// With the unseen edges of its frame.
    pub fn outer(self, _: &Scale) -> Rect {
        let mut outer = RECT::default();
        // SAFETY: The pointer is to a local, which a failure leaves empty.
        let _ = unsafe { GetWindowRect(self.raw(), &mut outer) };
        rect(outer)
    }

    /// The part that shows, in real pixels.
    pub fn bounds(self) -> Rect {
        // SAFETY: This attribute is a `RECT`.
        unsafe { self.attribute(DWMWA_EXTENDED_FRAME_BOUNDS) }
            .map_or_else(|| self.outer(&Scale::real_pixels()), rect)
    }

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

    /// A window that has just closed is no error, since closing it may be what was asked.
    pub fn post(self, message: u32, word: usize, long: u32) -> Result<()> {
        // SAFETY: No message of ours carries a pointer.
        match unsafe {
            PostMessageW(
                Some(self.raw()),
                message,
                WPARAM(word),
                LPARAM(long as isize),
            )
        } {
            Err(error) if self.pid() != 0 => {
                Err(failed!("The window did not take the message: {error}"))
            }
            _ => Ok(()),
        }
    }

    /// This one does wait for the app, for 5 s at most. False if it hangs.
    pub fn tell(self, message: u32, word: usize, long: u32) -> bool {
        let (word, long) = (WPARAM(word), LPARAM(long as isize));
        // SAFETY: No message of ours carries a pointer.
        unsafe {
            SendMessageTimeoutW(
                self.raw(),
                message,
                word,
                long,
                SMTO_ABORTIFHUNG,
                5000,
                None,
            )
        }
        .0 != 0
            || self.pid() == 0
    }
}

pub fn rect(
    RECT {
        left,
        top,
        right,
        bottom,
    }: RECT,
) -> Rect {
    Rect {
        x: left,
        y: top,
        width: right.saturating_sub(left),
        height: bottom.saturating_sub(top),
    }
}

/// Of a call that fills a buffer and ends what it wrote with a NUL.
pub fn text<T>(fill: impl FnOnce(&mut [u16]) -> T) -> String {
    let mut buffer = [0; 512];
    fill(&mut buffer);
    String::from_utf16_lossy(buffer.split(|&unit| unit == 0).next().unwrap_or_default())
}
