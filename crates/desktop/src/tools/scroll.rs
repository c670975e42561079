//! The `scroll` tool. It moves a scroll bar where it can, and otherwise turns the wheel.

use mcptend_ipc::tools::{Direction, Scroll};

use super::action::{Done, act};
use super::clamp::clamped;
use super::element::{require_usable, visible_place};
use super::paste::send_guarded;
use super::reference::by_reference;
use super::scene::Scene;
use crate::error::Result;
use crate::gate::Permit;
use crate::model::{Delivery, ElementAction, Input, Point, Tree, Window};

pub fn run(permit: &Permit, arguments: &Scroll) -> Result<String> {
    let Scroll {
        direction, amount, ..
    } = *arguments;
    act(permit, |scene| {
        let (window, at) = aim(permit, scene, arguments.r#ref.as_deref())?;
        scroll_at(permit, scene, window, at, direction, amount)
    })
}

/// Where to scroll: in the middle of the element or, without one, of the front window.
fn aim<'a>(
    permit: &Permit,
    scene: &'a Scene,
    reference: Option<&str>,
) -> Result<(&'a Window, Point)> {
    let Some(reference) = reference else {
        let window = scene.front_window()?;
        return Ok((window, window.bounds.centre()));
    };
    let tree = scene.require_tree(permit)?;
    let index = by_reference(permit.app(), tree, reference)?;
    let place = visible_place(permit, tree, index)?;
    Ok((scene.window(place.window)?, place.bounds.centre()))
}

/// Scrolls what lies at a point of the screen, by `amount` lines or notches of the wheel.
pub fn scroll_at(
    permit: &Permit,
    scene: &Scene,
    window: &Window,
    at: Point,
    direction: Direction,
    amount: Option<i64>,
) -> Result<Done> {
    let notches = clamped(amount, 5, 0..=10_000);
    let direction_word = format!("{direction:?}").to_lowercase();
    let summary = format!("Scrolled {direction_word} by {notches}");

    if let Some(tree) = &scene.tree
        && let Some(bar) = scroll_bar(permit, tree, window, at, direction)?
    {
        require_usable(tree, tree.window_of(bar))?;
        let lines = match direction {
            Direction::Up | Direction::Left => -(notches as i32),
            Direction::Down | Direction::Right => notches as i32,
        };
        let step = ElementAction::Step(lines);
        if permit.backend.perform(permit, &tree.nodes[bar], step)? {
            return Ok(Done::new(summary, Delivery::Accessibility));
        }
    }

    let wheel = Input::Wheel {
        at,
        direction,
        notches,
    };
    let delivery = send_guarded(permit, scene, window, &wheel)?;
    Ok(Done::new(summary, delivery))
}

/// The scroll bar for this direction of the smallest pane around a point.
fn scroll_bar(
    permit: &Permit,
    tree: &Tree,
    window: &Window,
    at: Point,
    direction: Direction,
) -> Result<Option<usize>> {
    let role = match direction {
        Direction::Up | Direction::Down => "vertical scroll bar",
        Direction::Left | Direction::Right => "horizontal scroll bar",
    };
    let bars: Vec<usize> = (0..tree.nodes.len())
        .filter(|&index| tree.nodes[index].role.name == role)
        .collect();
    let panes: Vec<usize> = bars.iter().map(|&bar| pane_of(tree, bar)).collect();
    let pane_places = permit.backend.places(permit, tree, &panes)?;

    let smallest = bars
        .into_iter()
        .zip(pane_places)
        .filter_map(|(bar, pane)| Some((bar, pane?)))
        .filter(|(_, pane)| pane.covers(window.id, at))
        .min_by_key(|(_, pane)| pane.bounds.area());
    Ok(smallest.map(|(bar, _)| bar))
}

/// The nearest ancestor that holds more than the bar. Qt wraps each bar in a container of its own.
fn pane_of(tree: &Tree, bar: usize) -> usize {
    tree.ancestors(bar)
        .find(|&ancestor| tree.subtree(ancestor).len() > 2)
        .unwrap_or(bar)
}
