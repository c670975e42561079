//! Elements through Accessibility, pixels through ScreenCaptureKit, and events posted to the process. Only the
//! keyboard layout is asked of the main thread.
//!
//! Type-checked, not run.
#![allow(unsafe_code)]

mod actions;
mod ax;
mod capture;
mod clipboard;
mod elements;
mod events;
mod input;
mod layout;
mod permission;
mod process;
mod windows;

use std::sync::Mutex;

use image::RgbImage;

use self::ax::Element;
use self::clipboard::Clipboard;
use self::permission::Permission;
use super::{copies, surfaces};
use crate::backend::shared::identity::{Identities, ancestors};
use crate::backend::shared::known::Known;
use crate::backend::{Backend, Selection};
use crate::error::Result;
use crate::gate::Permit;
use crate::model::{
    App, Connection, Delivery, ElementAction, Identity, Input, Node, Place, Presence, Reach, Tree,
    Window, WindowChange,
};

pub struct MacOs {
    identities: Identities,
    known: Known<Element>,
    clipboard: Clipboard,
    /// There is one focus and one pointer, so agents take turns.
    input: Mutex<()>,
}

impl MacOs {
    pub fn new() -> Self {
        let (identities, clipboard, input) = Default::default();
        Self {
            identities,
            known: Known::new(),
            clipboard,
            input,
        }
    }
}

impl Backend for MacOs {
    fn name(&self) -> &'static str {
        "macOS"
    }

    fn gaps(&self) -> Vec<String> {
        let missing = [Permission::Accessibility, Permission::ScreenRecording]
            .into_iter()
            .filter(|it| !it.is_given());
        missing.map(Permission::advice).collect()
    }

    fn apps(&self, with_windowless: bool) -> Result<Vec<App>> {
        let (surfaces, has_titles) = (windows::all()?, Permission::ScreenRecording.is_given());
        let mut pids = if with_windowless {
            process::pids()
        } else {
            surfaces.iter().map(|it| it.pid).collect()
        };
        pids.sort_unstable();
        pids.dedup();
        let app = |pid| {
            let windows = surfaces::windows(&surfaces, pid, process::is_frontmost(pid), has_titles);
            let presence = process::presence(pid);
            let is_listed = match presence {
                Presence::Regular => true,
                Presence::Accessory => with_windowless || !windows.is_empty(),
                Presence::Prohibited => !windows.is_empty(),
            };
            let identity = is_listed.then(|| self.identity(pid))??;
            Some(App {
                pid,
                identity,
                windows,
                presence,
                bundle: process::bundle(pid),
            })
        };
        Ok(pids.into_iter().filter_map(app).collect())
    }

    fn identity(&self, pid: u32) -> Option<Identity> {
        Some(self.identities.of(process::find(pid)?, process::identify))
    }

    fn descends_from(&self, pid: u32, ancestor: u32) -> bool {
        ancestors(pid, process::parent).any(|other| other == ancestor)
    }

    fn selection_owner(&self, selection: Selection) -> Result<Option<u32>> {
        match selection {
            Selection::Clipboard => self.clipboard.owner(),
            Selection::Primary => Ok(None),
        }
    }

    fn release(&self, keep: &dyn Fn(u32) -> bool) {
        self.known.release(keep);
    }

    fn connections(&self, permit: &Permit) -> Result<Vec<Connection>> {
        process::connections(permit)
    }

    fn tree(&self, permit: &Permit, reach: Reach) -> Result<Option<Tree>> {
        Permission::Accessibility.require()?;
        elements::tree(&self.known, permit, reach)
    }

    fn tree_advice(&self) -> String {
        "It may still be starting, or have its windows on another Space. desktop_computer works without a tree.".into()
    }

    fn places(
        &self,
        permit: &Permit,
        tree: &Tree,
        indexes: &[usize],
    ) -> Result<Vec<Option<Place>>> {
        let element = |index: usize| self.known.element(permit.pid, &tree.nodes[index]);
        let place = |&index: &usize| {
            permit.check()?;
            elements::place(&element(index)?, &element(tree.window_of(index))?)
        };
        indexes.iter().map(place).collect()
    }

    fn perform(&self, permit: &Permit, node: &Node, deed: ElementAction) -> Result<bool> {
        let element = self.known.element(permit.pid, node)?;
        self.clipboard
            .watch(permit, copies::is_copy_item(node), || {
                actions::perform(permit, &element, node, deed)
            })
    }

    fn capture(&self, permit: &Permit, window: &Window) -> Result<RgbImage> {
        Permission::ScreenRecording.require()?;
        capture::picture(permit, window)
    }

    fn send(&self, permit: &Permit, window: &Window, input: &Input) -> Result<Delivery> {
        Permission::Accessibility.require()?;
        let _turn = permit.take_turn(&self.input)?;
        let copies =
            matches!(input, Input::Keys(keys) if keys.iter().copied().any(copies::is_copy_key));
        self.clipboard
            .watch(permit, copies, || input::send(permit, window, input))
    }

    fn manage(&self, permit: &Permit, window: &Window, change: WindowChange) -> Result<()> {
        Permission::Accessibility.require()?;
        windows::manage(permit, window, change)
    }
}
