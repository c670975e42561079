//! The [`Backend`] trait, which is all that the tools need from a platform, and its implementations.

use std::path::Path;
use std::process::Command;

use image::RgbImage;

use crate::error::{Result, failed};
use crate::gate::{Permit, StartPermit};
use crate::model::{
    App, Connection, Delivery, ElementAction, Identity, Input, Installed, Node, Place, Reach, Tree,
    Window, WindowChange,
};

#[cfg(target_os = "linux")]
mod linux;
// The parts of these that make no system call are also compiled for tests on the other platforms.
#[cfg(any(target_os = "macos", test))]
#[cfg_attr(not(target_os = "macos"), allow(dead_code))]
mod macos;
#[cfg(any(target_os = "macos", windows, test))]
#[cfg_attr(not(any(target_os = "macos", windows)), allow(dead_code))]
mod shared;
#[cfg(any(windows, test))]
#[cfg_attr(not(windows), allow(dead_code))]
mod windows;

/// The back end of the platform that this was built for.
#[cfg(target_os = "linux")]
pub fn current() -> Result<Box<dyn Backend>> {
    Ok(Box::new(linux::Linux::connect()?))
}

#[cfg(target_os = "macos")]
pub fn current() -> Result<Box<dyn Backend>> {
    Ok(Box::new(macos::system::MacOs::new()))
}

#[cfg(windows)]
pub fn current() -> Result<Box<dyn Backend>> {
    Ok(Box::new(windows::system::Windows::new()))
}

#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
pub fn current() -> Result<Box<dyn Backend>> {
    Err(failed!(
        "Desktop control has no back end for this platform."
    ))
}

/// Starts a program that outlives the call, and mcptend too.
fn launch(command: &mut Command) -> Result<()> {
    if command.get_current_dir().is_none()
        && let Some(home) = std::env::home_dir().filter(|home| home.is_dir())
    {
        command.current_dir(home);
    }
    mcptend_process::start_apart(command)
        .map_err(|error| failed!("The app cannot be started: {error}."))
}

/// Where a paste takes its content from.
#[derive(Clone, Copy)]
pub enum Selection {
    Clipboard,
    /// What a middle click pastes.
    Primary,
}

/// A platform's desktop.
///
/// Calls come from many threads at once. Each must return in bounded time whatever the app does,
/// and one that repeats or waits must check its permit as it goes.
pub trait Backend: Send + Sync {
    /// The desktop's name, for the `permissions` tool.
    fn name(&self) -> &'static str;

    /// What cannot be done on this desktop and why, in a sentence each.
    fn gaps(&self) -> Vec<String>;

    /// What the user has to install or turn on before any window is known.
    fn missing_part(&self) -> Option<String> {
        None
    }

    /// The running apps. Those without a window are listed only on request.
    fn apps(&self, with_windowless: bool) -> Result<Vec<App>>;

    /// `None` once the process has ended.
    fn identity(&self, pid: u32) -> Option<Identity>;

    /// What else a person may call the app. These serve to find it, and no grant depends on them.
    fn other_names(&self, _app: &Identity) -> Vec<String> {
        Vec::new()
    }

    /// The apps in the system's own folders. The user's folders are left out, since an agent that
    /// controls an editor could write an entry there.
    fn installed(&self) -> Vec<Installed>;

    /// Starts the app, with a file if one is given, and does not wait for it.
    fn start(&self, permit: StartPermit, file: Option<&Path>) -> Result<()>;

    /// Whether `ancestor` started the process, directly or through others.
    fn descends_from(&self, pid: u32, ancestor: u32) -> bool;

    /// The process that a paste would take its content from.
    fn selection_owner(&self, selection: Selection) -> Result<Option<u32>>;

    /// Does ahead of time what would make the first picture slow. No call waits for it.
    fn prepare(&self, _permit: &Permit) {}

    /// Whether the app has a menu open, which its tree may not show.
    fn has_open_menu(&self, _permit: &Permit) -> Result<bool> {
        Ok(false)
    }

    /// Frees whatever is held for each app whose pid `keep` rejects.
    fn release(&self, keep: &dyn Fn(u32) -> bool);

    /// False if the app has no popup that could be a combo box's list. Qt's elements do not tell whether that is open.
    fn may_have_open_list(&self, _permit: &Permit) -> Result<bool> {
        Ok(true)
    }

    /// The network sockets that the app holds now.
    fn connections(&self, permit: &Permit) -> Result<Vec<Connection>>;

    /// `None` if the app exposes no tree.
    fn tree(&self, permit: &Permit, reach: Reach) -> Result<Option<Tree>>;

    /// Tells the agent how an app can be made to expose its tree.
    fn tree_advice(&self) -> String;

    /// Where the elements are: one entry for each index, `None` if it has no known place.
    fn places(&self, permit: &Permit, tree: &Tree, indexes: &[usize])
    -> Result<Vec<Option<Place>>>;

    /// The names that `ElementAction::Command` takes.
    fn commands(&self, _permit: &Permit, _window: &Node) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Returns false, with nothing done, if the element does not support the action.
    fn perform(&self, permit: &Permit, node: &Node, action: ElementAction) -> Result<bool>;

    /// The window's own pixels, and none of another app's.
    fn capture(&self, permit: &Permit, window: &Window) -> Result<RgbImage>;

    /// Sends input to the window. It fails rather than let an event reach another app.
    fn send(&self, permit: &Permit, window: &Window, input: &Input) -> Result<Delivery>;

    /// Asks for the change. The window manager or the app may still ignore it.
    fn manage(&self, permit: &Permit, window: &Window, change: WindowChange) -> Result<()>;
}

/// What lies directly in these folders, in the order of the paths. A folder that is missing holds nothing.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn files_in(folders: &[&str]) -> Vec<std::path::PathBuf> {
    let mut paths = Vec::new();
    for folder in folders {
        if let Ok(files) = std::fs::read_dir(folder) {
            paths.extend(files.flatten().map(|file| file.path()));
        }
    }
    paths.sort();
    paths
}
