//! Every action is followed by a look at what it did, so that an agent need not read the whole tree again.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::element::no_tree;
use super::{outline, quoted};
use crate::error::{Error, Result, failed};
use crate::gate::Permit;
use crate::model::{Delivery, Handle, Node, Point, Purpose, Reach, Tree, Window};

const LINES_SHOWN: usize = 30;
/// How long an action may take to show an effect, and to stop showing more.
const FIRST_CHANGE: Duration = Duration::from_millis(400);
const LAST_CHANGE: Duration = Duration::from_millis(1500);

/// An app at one moment.
pub struct Scene {
    pub windows: Vec<Window>,
    pub tree: Option<Tree>,
    has_open_menu: bool,
}

/// What was done, as a sentence without its full stop, and how.
pub type Done = (String, Delivery);

/// Runs an action on the app as it is now, and reports it with its effects.
pub fn act(permit: &Permit, action: impl FnOnce(&Scene) -> Result<Done>) -> Result<String> {
    permit.check_control()?;
    let before = Scene::read(permit)?;
    let (done, delivery) = action(&before)?;
    let mut lines = vec![match delivery {
        Delivery::Accessibility => format!("{done}."),
        Delivery::Sent => format!("{done}, with events sent to the window."),
        Delivery::Real => {
            format!("{done}, with real input, for which the window was raised and took the focus.")
        }
    }];
    match effects(permit, &before) {
        Ok(effects) if effects.is_empty() && before.tree.is_some() => {
            lines.push("Nothing has changed so far.".into())
        }
        Ok(effects) => lines.extend(effects),
        // The action has happened, so an agent must not take it for one to try again.
        Err(Error::Failed(why)) => lines.push(why),
        Err(Error::Refused(why)) => {
            return Err(Error::Refused(format!("The action was carried out. {why}")));
        }
    }
    Ok(lines.join("\n"))
}

fn effects(permit: &Permit, before: &Scene) -> Result<Vec<String>> {
    let (start, mut last) = (Instant::now(), Vec::new());
    loop {
        permit.sleep(Duration::from_millis(50))?;
        let now = before.changes_to(
            permit,
            &Scene::read(permit).or_else(|error| permit.check().and(Err(error)))?,
        );
        let limit = if now.is_empty() {
            FIRST_CHANGE
        } else {
            LAST_CHANGE
        };
        if (!now.is_empty() && now == last) || start.elapsed() > limit {
            return Ok(now);
        }
        last = now;
    }
}

impl Scene {
    fn read(permit: &Permit) -> Result<Self> {
        // Reading the tree waits for the app, so a menu that it was opening is open afterwards.
        let tree = permit.backend.tree(permit, Reach::Shown)?;
        Ok(Self {
            tree,
            windows: permit.windows()?,
            has_open_menu: permit.backend.has_open_menu(permit)?,
        })
    }

    /// Waits for the changes since this scene to end. A form may enable its button only some time after the typing.
    pub fn let_settle(&self, permit: &Permit) -> Result<()> {
        effects(permit, self).map(drop)
    }

    /// Qt leaves its context menus out of the tree, and GTK 4 those of its one-line fields.
    pub fn has_unseen_menu(&self) -> bool {
        let is_open_list = |node: &Node| node.role.name == "combo box" && node.states.expanded;
        let shows_one = |tree: &Tree| {
            tree.nodes
                .iter()
                .enumerate()
                .any(|(index, node)| is_open_list(node) || tree.is_inside(index, Purpose::Menu))
        };
        self.has_open_menu && !self.tree.as_ref().is_some_and(shows_one)
    }

    pub fn tree(&self, permit: &Permit) -> Result<&Tree> {
        self.tree.as_ref().ok_or_else(|| no_tree(permit))
    }

    /// The window with this id, or else the one that would take the user's keys.
    pub fn window(&self, id: Option<u64>) -> Result<&Window> {
        let front = || {
            self.windows
                .iter()
                .min_by_key(|it| (!it.is_on_screen, !it.is_modal, !it.is_active))
        };
        let window = id.map_or_else(front, |id| {
            self.windows.iter().find(|window| window.id == id)
        });
        window.ok_or_else(|| failed!("The app has no such window."))
    }

    pub fn window_at(&self, point: Point) -> Result<&Window> {
        let window = self
            .windows
            .iter()
            .find(|window| window.is_on_screen && window.bounds.contains(point));
        window.ok_or_else(|| failed!("The point {point} is outside the app's windows."))
    }

    fn changes_to(&self, permit: &Permit, after: &Self) -> Vec<String> {
        let mut changes = Vec::new();
        for (windows, others, verb) in [(after, self, "Opened"), (self, after, "Closed")] {
            let lone = windows
                .windows
                .iter()
                .filter(|window| others.window(Some(window.id)).is_err());
            changes.extend(
                lone.map(|window| format!("{verb} the window {}.", quoted(&window.title, 80))),
            );
        }
        let is_active = |scene: &Self| scene.windows.iter().any(|window| window.is_active);
        if is_active(after) && !is_active(self) {
            changes.push("The app now has the focus.".into());
        }

        match (self.has_unseen_menu(), after.has_unseen_menu()) {
            (false, true) => changes.push(
                "Opened a menu without elements. A screenshot shows it, and keys work it.".into(),
            ),
            (true, false) => changes.push("Closed the menu.".into()),
            _ => {}
        }

        let (old, new) = (self.lines(permit), after.lines(permit));
        let mut unseen: HashMap<&Handle, &String> =
            old.iter().map(|(handle, line)| (*handle, line)).collect();
        for (handle, line) in &new {
            match unseen.remove(handle) {
                None => changes.push(format!("+ {line}")),
                Some(before) if before != line => changes.push(format!("~ {line}")),
                Some(_) => {}
            }
        }
        changes.extend(
            old.iter()
                .filter(|(handle, _)| unseen.contains_key(handle))
                .map(|(_, line)| format!("- {line}")),
        );
        if let more @ 1.. = changes.len().saturating_sub(LINES_SHOWN) {
            changes.truncate(LINES_SHOWN);
            changes.push(format!("And {more} more changes."));
        }
        changes
    }

    fn lines(&self, permit: &Permit) -> Vec<(&Handle, String)> {
        let Some(tree) = &self.tree else {
            return Vec::new();
        };
        let listed = tree
            .nodes
            .iter()
            .enumerate()
            .filter(|(index, _)| outline::is_listed(tree, *index));
        listed
            .map(|(_, node)| (&node.handle, outline::line(permit.app(), node)))
            .collect()
    }
}
