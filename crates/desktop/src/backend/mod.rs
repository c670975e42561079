//! All that the tools need from a platform.

use image::RgbImage;

use crate::error::Result;
use crate::gate::Permit;
use crate::model::{
    App, Connection, Delivery, ElementAction, Identity, Input, Node, Place, Reach, Tree, Window,
    WindowChange,
};

#[cfg(target_os = "linux")]
mod linux;
// What these decide is tested on every platform, where nothing else uses it.
#[cfg(any(target_os = "macos", test))]
#[cfg_attr(not(target_os = "macos"), allow(dead_code))]
mod macos;
#[cfg(any(target_os = "macos", windows, test))]
#[cfg_attr(not(any(target_os = "macos", windows)), allow(dead_code))]
mod shared;
#[cfg(any(windows, test))]
#[cfg_attr(not(windows), allow(dead_code))]
mod windows;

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
    Err(crate::error::failed!(
        "Desktop control has no back end for this platform."
    ))
}

#[derive(Clone, Copy)]
pub enum Selection {
    Clipboard,
    /// What a middle click pastes.
    Primary,
}

/// Calls come from many threads at once. Each returns in bounded time whatever the app does, and one that repeats or
/// waits checks its permit as it goes.
pub trait Backend: Send + Sync {
    fn name(&self) -> &'static str;

    /// What cannot be done on this desktop and why, in a sentence each.
    fn gaps(&self) -> Vec<String>;

    fn apps(&self, with_windowless: bool) -> Result<Vec<App>>;

    /// `None` once the process has ended.
    fn identity(&self, pid: u32) -> Option<Identity>;

    fn descends_from(&self, pid: u32, ancestor: u32) -> bool;

    /// The process that a paste would take its content from.
    fn selection_owner(&self, selection: Selection) -> Result<Option<u32>>;

    /// Does ahead of time what would make the first picture slow. No call waits for it.
    fn prepare(&self, _permit: &Permit) {}

    /// Whether the app has a menu open, which its tree may not show.
    fn has_open_menu(&self, _permit: &Permit) -> Result<bool> {
        Ok(false)
    }

    /// Gives up whatever is held for the apps that `keep` turns down.
    fn release(&self, keep: &dyn Fn(u32) -> bool);

    fn connections(&self, permit: &Permit) -> Result<Vec<Connection>>;

    /// `None` if the app exposes no tree.
    fn tree(&self, permit: &Permit, reach: Reach) -> Result<Option<Tree>>;

    /// How to make an app expose its tree.
    fn tree_advice(&self) -> String;

    fn places(&self, permit: &Permit, tree: &Tree, indexes: &[usize])
    -> Result<Vec<Option<Place>>>;

    /// The names that `ElementAction::Command` takes.
    fn commands(&self, _permit: &Permit, _window: &Node) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// False, with nothing done, if the element offers no way to do it.
    fn perform(&self, permit: &Permit, node: &Node, deed: ElementAction) -> Result<bool>;

    /// The window's own pixels, and none of another app's.
    fn capture(&self, permit: &Permit, window: &Window) -> Result<RgbImage>;

    /// It fails rather than let an event reach another app.
    fn send(&self, permit: &Permit, window: &Window, input: &Input) -> Result<Delivery>;

    /// It asks for the change, which may not come.
    fn manage(&self, permit: &Permit, window: &Window, change: WindowChange) -> Result<()>;
}
