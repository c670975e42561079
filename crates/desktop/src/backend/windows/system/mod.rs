//! Elements through UI Automation, pixels through `PrintWindow`, and input as messages posted to a window.
//!
//! Type-checked, not run.
#![allow(unsafe_code)]

mod actions;
mod automation;
mod capture;
mod elements;
mod hwnd;
mod input;
mod menus;
mod network;
mod process;
mod queue;
mod signer;
mod top_level;

use std::sync::Mutex;

use image::RgbImage;
use windows::Win32::Foundation::{GetLastError, NO_ERROR, SetLastError};
use windows::Win32::System::DataExchange::{CountClipboardFormats, GetClipboardOwner};

use self::elements::Element;
use self::hwnd::Hwnd;
use self::process::Family;
use self::top_level::TopLevel;
use crate::backend::shared::closed;
use crate::backend::shared::identity::Identities;
use crate::backend::shared::known::Known;
use crate::backend::{Backend, Selection};
use crate::error::{Result, refused};
use crate::gate::Permit;
use crate::model::{
    App, Connection, Delivery, ElementAction, Identity, Input, Node, Place, Reach, Tree, Window,
    WindowChange,
};

pub struct Windows {
    identities: Identities,
    known: Known<Element>,
    top_level: TopLevel,
    /// There is one focus and one pointer, so agents take turns.
    input: Mutex<()>,
}

impl Windows {
    pub fn new() -> Self {
        let (identities, top_level, input) = Default::default();
        Self {
            identities,
            known: Known::new(),
            top_level,
            input,
        }
    }

    /// Handles are used again, so it is checked that this one is still the app's.
    fn owned(&self, permit: &Permit, window: &Window) -> Result<Hwnd> {
        process::require_within_reach(permit)?;
        Some(Hwnd(window.id))
            .filter(|&hwnd| self.top_level.owner(hwnd) == Some(permit.pid))
            .ok_or_else(closed)
    }
}

impl Backend for Windows {
    fn name(&self) -> &'static str {
        "Windows"
    }

    fn gaps(&self) -> Vec<String> {
        let gaps = [
            "Apps that run elevated cannot be used unless mcptend does too.",
            input::NO_MESSAGES,
        ];
        gaps.map(String::from).into()
    }

    fn apps(&self, with_windowless: bool) -> Result<Vec<App>> {
        let windows = self.top_level.windows()?;
        let mut pids: Vec<u32> = windows.iter().map(|(pid, _)| *pid).collect();
        if with_windowless {
            pids.extend(Hwnd::all()?.into_iter().map(Hwnd::pid));
        }
        pids.sort_unstable();
        pids.dedup();
        let app = |pid| {
            let own = windows
                .iter()
                .filter(|(owner, _)| *owner == pid)
                .map(|(_, window)| window.clone());
            Some(App::new(pid, self.identity(pid)?, own.collect()))
        };
        Ok(pids.into_iter().filter_map(app).collect())
    }

    fn identity(&self, pid: u32) -> Option<Identity> {
        Some(self.identities.of(process::find(pid)?, process::identify))
    }

    /// If the processes cannot be listed, the agent may be inside the app.
    fn descends_from(&self, pid: u32, ancestor: u32) -> bool {
        Family::now()
            .ok()
            .is_none_or(|family| family.is_inside(pid, ancestor))
    }

    fn selection_owner(&self, selection: Selection) -> Result<Option<u32>> {
        // SAFETY: None takes a pointer, or needs the clipboard to be open.
        let (is_empty, owner) = unsafe {
            // A failure counts no formats either.
            SetLastError(NO_ERROR);
            (
                CountClipboardFormats() == 0 && GetLastError() == NO_ERROR,
                GetClipboardOwner(),
            )
        };
        match (selection, is_empty, owner) {
            (Selection::Primary, ..) | (_, true, _) => Ok(None),
            (.., Ok(owner)) => Ok(Some(Hwnd::of(owner).pid())),
            (.., Err(_)) => Err(refused!(
                "Windows does not say which app that was copied in. Use desktop_type."
            )),
        }
    }

    fn release(&self, keep: &dyn Fn(u32) -> bool) {
        self.known.release(keep);
    }

    fn connections(&self, permit: &Permit) -> Result<Vec<Connection>> {
        process::require_within_reach(permit)?;
        network::connections(&Family::now()?.parts_of(permit.pid))
    }

    fn tree(&self, permit: &Permit, reach: Reach) -> Result<Option<Tree>> {
        process::require_within_reach(permit)?;
        let tree = elements::tree(&self.known, permit, reach)?;
        Ok(Some(tree).filter(|tree| !tree.nodes.is_empty() || automation::automation().is_ok()))
    }

    fn tree_advice(&self) -> String {
        "UI Automation is not available on this system. desktop_computer works without a tree."
            .into()
    }

    fn places(
        &self,
        permit: &Permit,
        tree: &Tree,
        indexes: &[usize],
    ) -> Result<Vec<Option<Place>>> {
        let place = |&index: &usize| {
            self.known
                .element(permit.pid, &tree.nodes[index])?
                .place(permit)
        };
        indexes.iter().map(place).collect()
    }

    fn perform(&self, permit: &Permit, node: &Node, deed: ElementAction) -> Result<bool> {
        actions::perform(permit, &self.known.element(permit.pid, node)?, node, deed)
    }

    fn capture(&self, permit: &Permit, window: &Window) -> Result<RgbImage> {
        capture::picture(permit, self.owned(permit, window)?, window)
    }

    fn send(&self, permit: &Permit, window: &Window, input: &Input) -> Result<Delivery> {
        let _turn = permit.take_turn(&self.input)?;
        input::send(permit, self.owned(permit, window)?, input).map(|()| Delivery::Real)
    }

    fn manage(&self, permit: &Permit, window: &Window, change: WindowChange) -> Result<()> {
        top_level::manage(permit, self.owned(permit, window)?, change)
    }
}
