//! Linux: elements through AT-SPI, identity and connections through `/proc`, and windows through the display.

mod atspi;
mod catalogue;
mod desktop_entry;
mod gnome;
mod keysym;
mod network;
mod owned_window;
mod process;
mod sway;
mod toolkit;
mod x11;

use std::env;
use std::ffi::OsString;
use std::path::Path;

use image::RgbImage;

use self::atspi::{Atspi, Frames};
use self::desktop_entry::DesktopEntry;
use self::gnome::Gnome;
use self::owned_window::OwnedWindow;
use self::sway::Sway;
use self::toolkit::Toolkit;
use self::x11::X11;
use super::{Backend, Selection, launch};
use crate::error::{Result, failed};
use crate::gate::{Permit, StartPermit};
use crate::model::{
    App, Connection, Delivery, ElementAction, Identity, Input, Installed, Kind, Node, Place,
    Presence, Reach, Tree, Window, WindowChange,
};

const NO_PICTURES: &str = "Screenshots are not available on Wayland, but for GNOME: a part of the screen could show another app, \
    and mcptend has no way yet to copy one window. desktop_read_ui works.";
const NO_INPUT: &str = "Keys, the wheel and the pointer are not available on Wayland, but for GNOME, since they cannot be aimed at \
    one window. Pressing elements, setting a field's text and menus work.";
const NO_WINDOWS: &str = "Windows cannot be listed, placed or managed, since this compositor does not say whose they \
    are. Only apps that expose an accessibility tree are listed.";
const NO_PASTING: &str = "Pasting is not available on Wayland, but for GNOME, since it does not say whose the clipboard is.";

/// The back end for Linux.
pub struct Linux {
    atspi: Atspi,
    screen: Screen,
}

/// The display server, which decides what can be done with windows, pixels and input.
enum Screen {
    X11(Box<X11>),
    Gnome(Gnome),
    Sway(Sway),
    /// A compositor that does not say which process a window belongs to.
    OtherWayland,
}

impl Screen {
    /// Wayland comes first, since Xwayland cannot see the windows that would take its input.
    fn connect() -> Result<Self> {
        if variable("WAYLAND_DISPLAY").is_none() {
            return Ok(Self::X11(Box::new(X11::connect()?)));
        }
        if crate::gnome::session_socket().is_some() {
            return Ok(Self::Gnome(Gnome::default()));
        }
        match variable("SWAYSOCK") {
            Some(socket) => Ok(Self::Sway(Sway::at(socket.into()))),
            None => Ok(Self::OtherWayland),
        }
    }

    /// `None` if the compositor does not tell.
    fn windows(&self) -> Result<Option<Vec<OwnedWindow>>> {
        match self {
            Self::X11(x11) => x11.windows().map(Some),
            Self::Gnome(gnome) => gnome.windows(),
            Self::Sway(sway) => sway.windows().map(Some),
            Self::OtherWayland => Ok(None),
        }
    }
}

/// An empty variable counts as unset.
fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

impl Linux {
    pub fn connect() -> Result<Self> {
        Ok(Self {
            atspi: Atspi::default(),
            screen: Screen::connect()?,
        })
    }

    /// Fails with `message` on Wayland.
    fn require_x11(&self, message: &str) -> Result<&X11> {
        match &self.screen {
            Screen::X11(x11) => Ok(x11),
            _ => Err(failed!("{message}")),
        }
    }

    /// The process as an app, with its share of `all_windows`. `None` once it has ended.
    fn app(&self, pid: u32, all_windows: Option<&[OwnedWindow]>) -> Option<App> {
        let mut identity = process::identity(pid)?;
        let mut windows = Vec::new();
        for owned in all_windows
            .into_iter()
            .flatten()
            .filter(|owned| owned.pid == pid)
        {
            if owned.is_part_of_desktop && identity.kind != Kind::Own {
                identity.kind = Kind::System;
            }
            windows.push(owned.window.clone());
        }

        let mut app = App::new(pid, identity, windows);
        // Where no windows are known, an empty list does not mean that the app has none.
        if all_windows.is_none() {
            app.presence = Presence::Regular;
        }
        Some(app)
    }
}

impl Backend for Linux {
    fn name(&self) -> &'static str {
        match self.screen {
            Screen::X11(_) => "X11",
            Screen::Gnome(_) => "Wayland (GNOME)",
            Screen::Sway(_) => "Wayland (sway)",
            Screen::OtherWayland => "Wayland",
        }
    }

    fn gaps(&self) -> Vec<String> {
        let screen_gaps: &[&str] = match self.screen {
            Screen::X11(_) | Screen::Gnome(_) => &[],
            Screen::Sway(_) => &[NO_PICTURES, NO_INPUT],
            Screen::OtherWayland => &[NO_PICTURES, NO_INPUT, NO_WINDOWS],
        };
        let mut gaps: Vec<String> = screen_gaps.iter().map(ToString::to_string).collect();
        gaps.extend(self.missing_part());
        if let Err(error) = self.atspi.pids() {
            gaps.push(error.to_string());
        }
        gaps
    }

    fn missing_part(&self) -> Option<String> {
        match &self.screen {
            Screen::Gnome(gnome) => gnome.missing_part(),
            _ => None,
        }
    }

    fn apps(&self, with_windowless: bool) -> Result<Vec<App>> {
        let windows = self.screen.windows()?;
        let mut pids: Vec<u32> = windows.iter().flatten().map(|owned| owned.pid).collect();
        if windows.is_none() {
            // The accessibility bus is the only list of apps here, so its failure is the call's.
            pids.extend(self.atspi.pids()?);
        } else if with_windowless {
            pids.extend(self.atspi.pids().unwrap_or_default());
        }
        pids.sort_unstable();
        pids.dedup();

        let apps = pids
            .into_iter()
            .filter_map(|pid| self.app(pid, windows.as_deref()));
        Ok(apps.collect())
    }

    fn identity(&self, pid: u32) -> Option<Identity> {
        process::identity(pid)
    }

    fn other_names(&self, app: &Identity) -> Vec<String> {
        catalogue::other_names(&app.id)
    }

    fn installed(&self) -> Vec<Installed> {
        catalogue::installed()
    }

    fn start(&self, permit: StartPermit, file: Option<&Path>) -> Result<()> {
        let entry = DesktopEntry::read(&permit.app().entry)
            .ok_or_else(|| failed!("The app is no longer installed."))?;
        launch(&mut entry.command(file)?)
    }

    fn descends_from(&self, pid: u32, ancestor: u32) -> bool {
        process::ancestors(pid).any(|other| other == ancestor)
    }

    fn selection_owner(&self, selection: Selection) -> Result<Option<u32>> {
        if let Screen::Gnome(gnome) = &self.screen {
            return gnome.selection_owner(selection);
        }
        self.require_x11(NO_PASTING)?.selection_owner(selection)
    }

    fn prepare(&self, permit: &Permit) {
        match &self.screen {
            Screen::X11(x11) => drop(x11.prepare(permit)),
            Screen::Gnome(gnome) => drop(gnome.keep_drawn(permit)),
            Screen::Sway(_) | Screen::OtherWayland => {}
        }
    }

    fn has_open_menu(&self, permit: &Permit) -> Result<bool> {
        match &self.screen {
            Screen::X11(x11) => x11.has_open_menu(permit),
            Screen::Gnome(gnome) => gnome.has_open_menu(permit),
            Screen::Sway(_) | Screen::OtherWayland => Ok(false),
        }
    }

    fn may_have_open_list(&self, permit: &Permit) -> Result<bool> {
        match &self.screen {
            Screen::X11(x11) => x11.may_have_open_list(permit),
            Screen::Gnome(gnome) => gnome.has_open_menu(permit),
            Screen::Sway(_) | Screen::OtherWayland => Ok(true),
        }
    }

    fn release(&self, keep: &dyn Fn(u32) -> bool) {
        match &self.screen {
            Screen::X11(x11) => x11.release(keep),
            Screen::Gnome(gnome) => gnome.release(keep),
            Screen::Sway(_) | Screen::OtherWayland => {}
        }
    }

    fn connections(&self, permit: &Permit) -> Result<Vec<Connection>> {
        network::connections(permit.pid)
    }

    fn tree(&self, permit: &Permit, reach: Reach) -> Result<Option<Tree>> {
        let toolkit = self.atspi.toolkit(permit)?;
        // A covered browser loads pages without a tree, unless its window is drawn off the screen.
        if let Screen::X11(x11) = &self.screen
            && toolkit == Some(Toolkit::Chromium)
        {
            x11.keep_drawn(permit)?;
        }
        // On Wayland, an app that does not draw does not lay its elements out either.
        if let Screen::Gnome(gnome) = &self.screen {
            let _ = gnome.keep_drawn(permit);
        }
        self.atspi.tree(permit, reach)
    }

    fn tree_advice(&self) -> String {
        "To turn it on, the user runs `gsettings set org.gnome.desktop.interface toolkit-accessibility true` and \
        restarts the app. Or they start it with ACCESSIBILITY_ENABLED=1 and --force-renderer-accessibility (Chromium, \
        Electron), with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1 (Qt), with the ATK wrapper (Java), \
        with GTK_MODULES=gail:atk-bridge (GTK 2), or without NO_AT_BRIDGE and GTK_A11Y=none (GTK). \
        On X11 and GNOME, desktop_computer works without a tree."
            .into()
    }

    fn places(
        &self,
        permit: &Permit,
        tree: &Tree,
        indexes: &[usize],
    ) -> Result<Vec<Option<Place>>> {
        let frames = match &self.screen {
            Screen::Gnome(gnome) => gnome.frames(permit, self.atspi.toolkit(permit)?)?,
            screen => Frames {
                windows: permit.windows()?,
                is_x11: matches!(screen, Screen::X11(_)),
            },
        };
        self.atspi.places(tree, indexes, frames)
    }

    fn commands(&self, permit: &Permit, window: &Node) -> Result<Vec<String>> {
        self.atspi.commands(permit, window)
    }

    fn perform(&self, permit: &Permit, node: &Node, action: ElementAction) -> Result<bool> {
        let perform = || self.atspi.perform(permit, node, action);
        let outcome = match (&self.screen, action) {
            (Screen::Gnome(gnome), ElementAction::Press) => gnome.press(permit, node, perform),
            _ => perform(),
        };
        self.atspi.doubt_cells();
        outcome
    }

    fn capture(&self, permit: &Permit, window: &Window) -> Result<RgbImage> {
        if let Screen::Gnome(gnome) = &self.screen {
            return gnome.capture(permit, window);
        }
        self.require_x11(NO_PICTURES)?.capture(permit, window)
    }

    fn send(&self, permit: &Permit, window: &Window, input: &Input) -> Result<Delivery> {
        let toolkit = self.atspi.toolkit(permit)?;
        let outcome = match &self.screen {
            Screen::X11(x11) => x11.send(permit, window, input, toolkit),
            Screen::Gnome(gnome) => gnome.send(permit, window, input, toolkit),
            Screen::Sway(_) | Screen::OtherWayland => Err(failed!("{NO_INPUT}")),
        };
        self.atspi.doubt_cells();
        outcome
    }

    fn manage(&self, permit: &Permit, window: &Window, change: WindowChange) -> Result<()> {
        permit.check_control()?;
        match &self.screen {
            Screen::X11(x11) => x11.manage(permit, window, change),
            Screen::Gnome(gnome) => gnome.manage(permit, window, change),
            Screen::Sway(sway) => sway.manage(permit, window, change),
            Screen::OtherWayland => Err(failed!("{NO_WINDOWS}")),
        }
    }
}
