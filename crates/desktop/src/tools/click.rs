//! The `click` tool. It tries accessibility first, and the pointer last.

use std::time::Duration;

use mcptend_ipc::tools::{Button, Click, Combo, Key, Modifiers};

use super::action::{Done, act};
use super::clamp::clamped;
use super::element::{control_at, require_usable, visible_place};
use super::outline;
use super::paste::{self, send_guarded};
use super::query::by_query;
use super::reference::by_reference;
use super::scene::Scene;
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::model::{Delivery, ElementAction, Input, Node, Point, Purpose, Tree, Window};

const SCROLL_INTO_VIEW_LIMIT: Duration = Duration::from_secs(4);
/// How long a combo box may take to open its list.
const OPENING_LIMIT: Duration = Duration::from_secs(2);

/// Which button is clicked, how often, and with which keys held.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Clicks {
    button: Button,
    /// 0 for a hover.
    count: u8,
    modifiers: Modifiers,
}

impl Clicks {
    /// The only kind of click for which an accessibility action can stand in.
    pub const LEFT: Self = Self::new(Button::Left, 1);
    pub const RIGHT: Self = Self::new(Button::Right, 1);
    pub const DOUBLE: Self = Self::new(Button::Left, 2);
    pub const HOVER: Self = Self::new(Button::Left, 0);

    const fn new(button: Button, count: u8) -> Self {
        Self {
            button,
            count,
            modifiers: Modifiers::NONE,
        }
    }

    fn at(self, at: Point) -> Input {
        if self == Self::HOVER {
            return Input::Hover { at };
        }
        Input::Click {
            at,
            button: self.button,
            count: self.count,
            modifiers: self.modifiers,
        }
    }

    fn verb(self) -> &'static str {
        if self == Self::HOVER {
            "Left the pointer on"
        } else {
            "Clicked"
        }
    }
}

pub fn run(permit: &Permit, arguments: &Click) -> Result<String> {
    let clicks = if arguments.hover == Some(true) {
        Clicks::HOVER
    } else {
        Clicks {
            button: arguments.button.unwrap_or(Button::Left),
            count: clamped(arguments.clicks, 1, 1..=3) as u8,
            modifiers: arguments.modifiers.unwrap_or_default(),
        }
    };
    act(permit, |scene| {
        if let Some(index) = named_element(permit, scene, arguments)? {
            return click_element(permit, scene, index, clicks);
        }
        let x = arguments.x.unwrap_or_default();
        let y = arguments.y.unwrap_or_default();
        let at = Point::nearest(x, y);
        click_point(permit, scene, scene.window_at(at)?, at, clicks)
    })
}

/// The element that `ref` or `query` names, or `None` if the agent gave neither.
fn named_element(permit: &Permit, scene: &Scene, arguments: &Click) -> Result<Option<usize>> {
    if let Some(reference) = &arguments.r#ref {
        let tree = scene.require_tree(permit)?;
        return by_reference(permit.app(), tree, reference).map(Some);
    }
    if let Some(query) = &arguments.query {
        let tree = scene.require_tree(permit)?;
        return by_query(permit.app(), tree, query, arguments.role.as_deref()).map(Some);
    }
    Ok(None)
}

fn click_element(permit: &Permit, scene: &Scene, index: usize, clicks: Clicks) -> Result<Done> {
    let tree = scene.require_tree(permit)?;
    require_usable(tree, index)?;
    paste::check_element(permit, tree, index)?;

    let node = &tree.nodes[index];
    let label = outline::label(node);
    if clicks == Clicks::LEFT {
        if let Some(done) = press(permit, node)? {
            return Ok(done);
        }
        if let Some(delivery) = choose_in_combo_box(permit, scene, index)? {
            return Ok(Done::new(format!("Chose {label}"), delivery));
        }
    }
    let delivery = click_with_pointer(permit, scene, index, clicks)?;
    Ok(Done::new(format!("{} {label}", clicks.verb()), delivery))
}

/// Clicks a point of the screen. A plain click on a control presses that without the pointer.
pub fn click_point(
    permit: &Permit,
    scene: &Scene,
    window: &Window,
    at: Point,
    clicks: Clicks,
) -> Result<Done> {
    if clicks == Clicks::LEFT
        && let Some(tree) = &scene.tree
        && let Some(index) = control_at(permit, tree, window, at)?
    {
        require_usable(tree, index)?;
        paste::check_element(permit, tree, index)?;
        if let Some(done) = press(permit, &tree.nodes[index])? {
            return Ok(done);
        }
    }
    let delivery = send_guarded(permit, scene, window, &clicks.at(at))?;
    let verb = if clicks == Clicks::HOVER {
        "Left the pointer"
    } else {
        "Clicked"
    };
    Ok(Done::new(format!("{verb} at {at}"), delivery))
}

/// Clicks the middle of what can be seen of an element, after scrolling to it if need be.
pub fn click_with_pointer(
    permit: &Permit,
    scene: &Scene,
    index: usize,
    clicks: Clicks,
) -> Result<Delivery> {
    let tree = scene.require_tree(permit)?;
    if tree.nodes[index].states.offscreen {
        scroll_into_view(permit, tree, index)?;
    }
    let place = visible_place(permit, tree, index)?;
    let window = scene.window(place.window)?;
    send_guarded(permit, scene, window, &clicks.at(place.bounds.centre()))
}

/// It is no error if the element stays out of view.
fn scroll_into_view(permit: &Permit, tree: &Tree, index: usize) -> Result<()> {
    let node = &tree.nodes[index];
    permit
        .backend
        .perform(permit, node, ElementAction::ScrollIntoView)?;
    // Firefox also calls an element offscreen until it has measured it, which asking sets off.
    let is_in_view = || Ok(visible_place(permit, tree, index).is_ok());
    permit.wait(SCROLL_INTO_VIEW_LIMIT, is_in_view)?;
    Ok(())
}

/// Does through accessibility what a click would. `None` if the element does not support that.
fn press(permit: &Permit, node: &Node) -> Result<Option<Done>> {
    let (action, verb) = if node.takes_text() {
        (ElementAction::Focus, "Put the caret in")
    } else {
        (ElementAction::Press, "Pressed")
    };
    if !permit.backend.perform(permit, node, action)? {
        return Ok(None);
    }
    let summary = format!("{verb} {}", outline::label(node));
    Ok(Some(Done::new(summary, Delivery::Accessibility)))
}

/// Chooses an item of a combo box with the arrows and Return. `None` for any other element.
fn choose_in_combo_box(permit: &Permit, scene: &Scene, index: usize) -> Result<Option<Delivery>> {
    let tree = scene.require_tree(permit)?;
    let is_combo_box = |&ancestor: &usize| tree.nodes[ancestor].role.name == "combo box";
    let Some(combo_box) = tree.ancestors(index).find(is_combo_box) else {
        return Ok(None);
    };
    // While the list is closed, keys and clicks for its items would reach some other control.
    let is_open =
        tree.nodes[combo_box].states.expanded || permit.backend.may_have_open_list(permit)?;
    if !is_open && tree.nodes[index].role.purpose == Purpose::Choice {
        return open_and_choose(permit, tree, combo_box, index).map(Some);
    }
    let Some(keys) = keys_that_choose(tree, combo_box, index) else {
        return Ok(None);
    };
    let window = scene.window_showing(permit, combo_box)?;
    let delivery = permit.backend.send(permit, window, &Input::Keys(keys))?;
    Ok(Some(delivery))
}

fn open_and_choose(
    permit: &Permit,
    tree: &Tree,
    combo_box: usize,
    item: usize,
) -> Result<Delivery> {
    let combo_box = &tree.nodes[combo_box];
    let stays_closed = || {
        let label = outline::label(combo_box);
        failed!("{label} did not open. Click it, and then the item.")
    };
    press(permit, combo_box)?;
    if !permit.wait(OPENING_LIMIT, || permit.backend.may_have_open_list(permit))? {
        return Err(stays_closed());
    }

    let opened = Scene::read(permit)?;
    let now = opened.require_tree(permit)?;
    let index_now = |old: &Node| {
        let is_same = |node: &Node| node.handle == old.handle && node.name == old.name;
        now.nodes.iter().position(is_same).ok_or_else(stays_closed)
    };
    let (combo_box, item) = (index_now(combo_box)?, index_now(&tree.nodes[item])?);
    match keys_that_choose(now, combo_box, item) {
        Some(keys) => {
            let window = opened.window_showing(permit, combo_box)?;
            permit.backend.send(permit, window, &Input::Keys(keys))
        }
        None => click_with_pointer(permit, &opened, item, Clicks::LEFT),
    }
}

/// The keys that lead from the combo box's focused item to `wanted`, and choose it.
fn keys_that_choose(tree: &Tree, combo_box: usize, wanted: usize) -> Option<Vec<Combo>> {
    let is_enabled_item = |&index: &usize| {
        let node = &tree.nodes[index];
        node.role.purpose == Purpose::Choice && !node.states.disabled
    };
    let items: Vec<usize> = tree.subtree(combo_box).filter(is_enabled_item).collect();
    let from = items
        .iter()
        .position(|&item| tree.nodes[item].states.focused)?;
    let to = items.iter().position(|&item| item == wanted)?;

    let arrow = if to < from { Key::Up } else { Key::Down };
    let mut keys = vec![Combo::plain(arrow); from.abs_diff(to)];
    keys.push(Combo::plain(Key::Return));
    Some(keys)
}
