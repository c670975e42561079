//! Linux: elements through AT-SPI, identity and connections through `/proc`, and windows through the display.

mod atspi;
mod catalogue;
mod network;
mod process;
mod sway;
mod x11;

use std::env;

use image::RgbImage;

use self::atspi::{Atspi, Toolkit};
use super::{Backend, Selection};
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::model::{
    App, Connection, Delivery, ElementAction, Identity, Input, Kind, Node, Place, Presence, Reach,
    Tree, Window, WindowChange,
};

const NO_PICTURES: &str = "Screenshots are not available on Wayland: a part of the screen could show another app, \
    and mcptend has no way yet to copy one window. desktop_read_ui works.";
const NO_INPUT: &str = "Keys, the wheel and the pointer are not available on Wayland, since they cannot be aimed at \
    one window. Pressing elements, setting a field's text and menus work.";
const NO_WINDOWS: &str = "Windows cannot be listed, placed or managed, since this compositor does not say whose they \
    are. Only apps that expose an accessibility tree are listed.";

pub struct Linux {
    atspi: Atspi,
    screen: Screen,
}

enum Screen {
    X11(Box<x11::X11>),
    Sway(sway::Sway),
    OtherWayland,
}

/// A window with the process that the display itself says made it.
struct Owned {
    pid: u32,
    window: Window,
    /// A panel, or the desktop's background.
    is_furniture: bool,
}

impl Linux {
    /// Wayland comes first, since Xwayland cannot see the windows that would take its input.
    pub fn connect() -> Result<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let screen = match (variable("WAYLAND_DISPLAY"), variable("SWAYSOCK")) {
            (Some(_), Some(socket)) => Screen::Sway(sway::Sway::at(socket.into())),
            (Some(_), None) => Screen::OtherWayland,
            (None, _) => Screen::X11(Box::new(x11::X11::connect()?)),
        };
        Ok(Self {
            atspi: Atspi::default(),
            screen,
        })
    }

    fn x11(&self, otherwise: &str) -> Result<&x11::X11> {
        if let Screen::X11(x11) = &self.screen {
            Ok(x11)
        } else {
            Err(failed!("{otherwise}"))
        }
    }
}

impl Backend for Linux {
    fn name(&self) -> &'static str {
        match self.screen {
            Screen::X11(_) => "X11",
            Screen::Sway(_) => "Wayland (sway)",
            Screen::OtherWayland => "Wayland",
        }
    }

    fn gaps(&self) -> Vec<String> {
        let of_screen: &[&str] = match self.screen {
            Screen::X11(_) => &[],
            Screen::Sway(_) => &[NO_PICTURES, NO_INPUT],
            Screen::OtherWayland => &[NO_PICTURES, NO_INPUT, NO_WINDOWS],
        };
        let of_bus = self.atspi.pids().err().map(|error| error.to_string());
        of_screen
            .iter()
            .map(ToString::to_string)
            .chain(of_bus)
            .collect()
    }

    fn apps(&self, with_windowless: bool) -> Result<Vec<App>> {
        let windows = match &self.screen {
            Screen::X11(x11) => x11.windows()?,
            Screen::Sway(sway) => sway.windows()?,
            Screen::OtherWayland => Vec::new(),
        };
        let windowless = match self.screen {
            Screen::OtherWayland => self.atspi.pids()?,
            _ if with_windowless => self.atspi.pids().unwrap_or_default(),
            _ => Vec::new(),
        };
        let mut pids: Vec<u32> = windows
            .iter()
            .map(|owned| owned.pid)
            .chain(windowless)
            .collect();
        pids.sort_unstable();
        pids.dedup();
        let app = |pid| {
            let owned = || windows.iter().filter(move |owned| owned.pid == pid);
            let is_furniture = owned().any(|owned| owned.is_furniture);
            let identity = process::identity(pid)?;
            let kind = if is_furniture && identity.kind != Kind::Own {
                Kind::System
            } else {
                identity.kind
            };
            let windows = owned().map(|owned| owned.window.clone()).collect();
            let app = App::new(pid, Identity { kind, ..identity }, windows);
            // There, no app's windows are known.
            Some(if matches!(self.screen, Screen::OtherWayland) {
                App {
                    presence: Presence::Regular,
                    ..app
                }
            } else {
                app
            })
        };
        Ok(pids.into_iter().filter_map(app).collect())
    }

    fn identity(&self, pid: u32) -> Option<Identity> {
        process::identity(pid)
    }

    fn descends_from(&self, pid: u32, ancestor: u32) -> bool {
        process::ancestors(pid).any(|other| other == ancestor)
    }

    fn selection_owner(&self, selection: Selection) -> Result<Option<u32>> {
        self.x11("Pasting is not available on Wayland, which does not say whose the clipboard is.")?
            .owner(selection)
    }

    fn prepare(&self, permit: &Permit) {
        if let Screen::X11(x11) = &self.screen {
            let _ = x11.prepare(permit);
        }
    }

    fn has_open_menu(&self, permit: &Permit) -> Result<bool> {
        if let Screen::X11(x11) = &self.screen {
            x11.has_open_menu(permit)
        } else {
            Ok(false)
        }
    }

    fn release(&self, keep: &dyn Fn(u32) -> bool) {
        if let Screen::X11(x11) = &self.screen {
            x11.release(keep);
        }
    }

    fn connections(&self, permit: &Permit) -> Result<Vec<Connection>> {
        network::connections(permit.pid)
    }

    fn tree(&self, permit: &Permit, reach: Reach) -> Result<Option<Tree>> {
        // A covered browser loads pages without a tree, unless its window is drawn off the screen.
        if let (Screen::X11(x11), Some(Toolkit::Chromium)) =
            (&self.screen, self.atspi.toolkit(permit)?)
        {
            x11.keep_drawn(permit)?;
        }
        self.atspi.tree(permit, reach)
    }

    fn tree_advice(&self) -> String {
        "To turn it on, the user runs `gsettings set org.gnome.desktop.interface toolkit-accessibility true` and \
        restarts the app. Or they start it with ACCESSIBILITY_ENABLED=1 and --force-renderer-accessibility (Chromium, \
        Electron), with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1 (Qt), or without NO_AT_BRIDGE and GTK_A11Y=none (GTK). \
        On X11, desktop_computer works without a tree."
            .into()
    }

    fn places(
        &self,
        permit: &Permit,
        tree: &Tree,
        indexes: &[usize],
    ) -> Result<Vec<Option<Place>>> {
        self.atspi
            .places(permit, tree, indexes, matches!(self.screen, Screen::X11(_)))
    }

    fn commands(&self, permit: &Permit, window: &Node) -> Result<Vec<String>> {
        self.atspi.commands(permit, window)
    }

    fn perform(&self, permit: &Permit, node: &Node, deed: ElementAction) -> Result<bool> {
        self.atspi.perform(permit, node, deed)
    }

    fn capture(&self, permit: &Permit, window: &Window) -> Result<RgbImage> {
        self.x11(NO_PICTURES)?.capture(permit, window)
    }

    fn send(&self, permit: &Permit, window: &Window, input: &Input) -> Result<Delivery> {
        self.x11(NO_INPUT)?
            .send(permit, window, input, self.atspi.toolkit(permit)?)
    }

    fn manage(&self, permit: &Permit, window: &Window, change: WindowChange) -> Result<()> {
        permit.check_control()?;
        match &self.screen {
            Screen::X11(x11) => x11.manage(permit, window, change),
            Screen::Sway(sway) => sway.manage(permit, window, change),
            Screen::OtherWayland => Err(failed!("{NO_WINDOWS}")),
        }
    }
}
