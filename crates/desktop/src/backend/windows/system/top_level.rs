//! Listing and managing top-level windows.

use std::collections::HashMap;
use std::sync::Mutex;

use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::{PCWSTR, w};

use super::hwnd::{Hwnd, Scale};
use super::{process, queue};
use crate::backend::shared::identity::{Process, is_among};
use crate::backend::windows::surfaces::{self, FRAME, Surface};
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::model::{Rect, Window, WindowChange};

#[derive(Default)]
pub struct TopLevel {
    /// The Store app that each frame last held, since it leaves its frame while that is minimized.
    tenants: Mutex<HashMap<Hwnd, Process>>,
}

impl TopLevel {
    /// Each with its app's pid, the front one first.
    pub fn windows(&self) -> Result<Vec<(u32, Window)>> {
        let (all, foreground) = (Hwnd::all()?, Hwnd::foreground());
        crate::lock(&self.tenants).retain(|frame, _| all.contains(frame));
        let window = |hwnd: Hwnd| Window {
            id: hwnd.0,
            title: hwnd.title(),
            bounds: hwnd.bounds(),
            is_on_screen: hwnd.is_on_screen(),
            is_active: hwnd == foreground,
            is_modal: !hwnd.has(WS_DISABLED)
                && hwnd.owner().is_some_and(|owner| owner.has(WS_DISABLED)),
            layer: 0,
        };
        Ok(all
            .into_iter()
            .filter_map(|hwnd| Some((self.owner(hwnd)?, window(hwnd))))
            .collect())
    }

    /// One process of the system's frames every Store app, so such a window is that of the app inside it.
    pub fn owner(&self, hwnd: Hwnd) -> Option<u32> {
        let maker = maker(hwnd)?;
        if hwnd.class() != FRAME || !is_among(maker.program(), "applicationframehost") {
            return Some(maker.pid);
        }
        // SAFETY: The class's name is a constant.
        let core = unsafe {
            FindWindowExW(
                Some(hwnd.raw()),
                None,
                w!("Windows.UI.Core.CoreWindow"),
                PCWSTR::null(),
            )
        };
        let mut tenants = crate::lock(&self.tenants);
        match core
            .ok()
            .and_then(|core| process::find(Hwnd::of(core).pid()))
        {
            Some(tenant) => drop(tenants.insert(hwnd, tenant)),
            None if hwnd.has(WS_MINIMIZE) => {}
            None => drop(tenants.remove(&hwnd)),
        }
        tenants
            .get(&hwnd)
            .filter(|&tenant| process::find(tenant.pid).as_ref() == Some(tenant))
            .map(|it| it.pid)
    }
}

/// `None` if it is not what a person would call a window.
pub fn maker(hwnd: Hwnd) -> Option<Process> {
    let maker = hwnd.has(WS_VISIBLE).then(|| process::find(hwnd.pid()))??;
    let surface = Surface {
        class: &hwnd.class(),
        program: maker.program(),
        has_title: !hwnd.title().is_empty(),
        has_area: hwnd.bounds().area() > 1,
        is_clear: hwnd.has_extended(WS_EX_LAYERED | WS_EX_TRANSPARENT),
        is_cloaked: hwnd.is_cloaked(),
    };
    surface.is_window().then_some(maker)
}

pub fn require_enabled(hwnd: Hwnd) -> Result<()> {
    if hwnd.has(WS_DISABLED) {
        Err(failed!("The window's dialog has to be closed first."))
    } else {
        Ok(())
    }
}

pub fn manage(permit: &Permit, hwnd: Hwnd, change: WindowChange) -> Result<()> {
    permit.check_control()?;
    let (scale, shown) = (Scale::real_pixels(), hwnd.bounds());
    let place = |wanted| {
        let Rect {
            x,
            y,
            width,
            height,
        } = surfaces::outer_for(wanted, shown, hwnd.outer(&scale));
        let flags = SWP_ASYNCWINDOWPOS | SWP_NOACTIVATE | SWP_NOZORDER | SWP_NOOWNERZORDER;
        // SAFETY: It takes only a handle and numbers.
        unsafe { SetWindowPos(hwnd.raw(), None, x, y, width, height, flags) }
            .map_err(|error| failed!("The window cannot be placed: {error}"))
    };
    let show = |state| {
        // SAFETY: It takes only a handle and a number.
        unsafe { ShowWindowAsync(hwnd.raw(), state) }
            .ok()
            .map_err(|_| failed!("The window did not take that."))
    };
    match change {
        WindowChange::Move(to) => place(Rect {
            x: to.x,
            y: to.y,
            ..shown
        }),
        WindowChange::Resize { width, height } => place(Rect {
            width: width.into(),
            height: height.into(),
            ..shown
        }),
        WindowChange::Minimize => show(SW_SHOWMINNOACTIVE),
        WindowChange::Unminimize if hwnd.has(WS_MINIMIZE) => show(SW_SHOWNOACTIVATE),
        WindowChange::Unminimize => Ok(()),
        WindowChange::Close => {
            require_enabled(hwnd).and_then(|()| hwnd.post(WM_SYSCOMMAND, SC_CLOSE as usize, 0))
        }
        WindowChange::Raise => queue::bring_forward(permit, hwnd),
    }
}
