//! Clicking, scrolling and dragging. The real pointer is the last resort.

use mcptend_ipc::tools::{Button, Click, Direction, Drag, Scroll};

use super::changes::{Done, Scene, act};
use super::element::{by_query, by_reference, require_usable, visible_place};
use super::paste::{self, send_guarded};
use super::{clamped, keyboard, outline};
use crate::error::Result;
use crate::gate::Permit;
use crate::model::{Delivery, ElementAction, Input, Point, Purpose, Tree, Window};

pub fn click(permit: &Permit, arguments: &Click) -> Result<String> {
    let (button, count) = (
        arguments.button.unwrap_or(Button::Left),
        clamped(arguments.clicks, 1, 1, 3) as u8,
    );
    act(permit, |scene| {
        let index = match (&arguments.r#ref, &arguments.query) {
            (Some(wanted), _) => by_reference(permit.app(), scene.tree(permit)?, wanted)?,
            (_, Some(query)) => by_query(
                permit.app(),
                scene.tree(permit)?,
                query,
                arguments.role.as_deref(),
            )?,
            (None, None) => {
                let at = Point::nearest(
                    arguments.x.unwrap_or_default(),
                    arguments.y.unwrap_or_default(),
                );
                return click_point(permit, scene, scene.window_at(at)?, at, button, count);
            }
        };
        let tree = scene.tree(permit)?;
        require_usable(tree, index)?;
        paste::check_element(permit, tree, index)?;
        let label = outline::label(&tree.nodes[index]);
        if (button, count) == (Button::Left, 1) {
            if let Some(done) = press(permit, tree, index)? {
                return Ok(done);
            }
            if let Some(delivery) = keyboard::choose_in_list(permit, scene, index)? {
                return Ok((format!("Chose {label}"), delivery));
            }
        }
        Ok((
            format!("Clicked {label}"),
            click_element(permit, scene, index, button, count)?,
        ))
    })
}

pub fn click_element(
    permit: &Permit,
    scene: &Scene,
    index: usize,
    button: Button,
    count: u8,
) -> Result<Delivery> {
    let tree = scene.tree(permit)?;
    if tree.nodes[index].states.offscreen
        && permit
            .backend
            .perform(permit, &tree.nodes[index], ElementAction::ScrollIntoView)?
    {
        permit.wait(std::time::Duration::from_secs(2), || {
            Ok(visible_place(permit, tree, index).is_ok())
        })?;
    }
    let place = visible_place(permit, tree, index)?;
    send_guarded(
        permit,
        scene,
        scene.window(Some(place.window))?,
        &Input::Click {
            at: place.bounds.centre(),
            button,
            count,
        },
    )
}

pub fn click_point(
    permit: &Permit,
    scene: &Scene,
    window: &Window,
    at: Point,
    button: Button,
    count: u8,
) -> Result<Done> {
    if let (Some(tree), Button::Left, 1) = (&scene.tree, button, count)
        && let Some(index) = control_at(permit, tree, window, at)?
    {
        require_usable(tree, index)?;
        paste::check_element(permit, tree, index)?;
        if let Some(done) = press(permit, tree, index)? {
            return Ok(done);
        }
    }
    Ok((
        format!("Clicked at {at}"),
        send_guarded(permit, scene, window, &Input::Click { at, button, count })?,
    ))
}

fn press(permit: &Permit, tree: &Tree, index: usize) -> Result<Option<Done>> {
    let node = &tree.nodes[index];
    let (deed, verb) = if node.takes_text() {
        (ElementAction::Focus, "Put the caret in")
    } else {
        (ElementAction::Press, "Pressed")
    };
    let is_done = permit.backend.perform(permit, node, deed)?;
    Ok(is_done.then(|| {
        (
            format!("{verb} {}", outline::label(node)),
            Delivery::Accessibility,
        )
    }))
}

/// The only control of this window under a point. On a web page anything may lie over one, so none is taken there.
pub fn control_at(
    permit: &Permit,
    tree: &Tree,
    window: &Window,
    at: Point,
) -> Result<Option<usize>> {
    let is_control = |&index: &usize| {
        matches!(
            tree.nodes[index].role.purpose,
            Purpose::Control | Purpose::MenuItem
        ) && !tree.is_inside(index, Purpose::Document)
    };
    let controls: Vec<usize> = (0..tree.nodes.len()).filter(is_control).collect();
    let places = permit.backend.places(permit, tree, &controls)?;
    let mut hit = controls.into_iter().zip(places).filter(|(index, place)| {
        place.is_some_and(|place| place.window == window.id && place.bounds.contains(at))
            && visible_place(permit, tree, *index).is_ok_and(|place| place.bounds.contains(at))
    });
    Ok(hit
        .next()
        .filter(|_| hit.next().is_none())
        .map(|(index, _)| index))
}

pub fn scroll(permit: &Permit, arguments: &Scroll) -> Result<String> {
    act(permit, |scene| {
        let (window, at) = match &arguments.r#ref {
            Some(wanted) => {
                let tree = scene.tree(permit)?;
                let place = visible_place(permit, tree, by_reference(permit.app(), tree, wanted)?)?;
                (scene.window(Some(place.window))?, place.bounds.centre())
            }
            None => scene
                .window(None)
                .map(|window| (window, window.bounds.centre()))?,
        };
        scroll_point(
            permit,
            scene,
            window,
            at,
            arguments.direction,
            arguments.amount,
        )
    })
}

pub fn scroll_point(
    permit: &Permit,
    scene: &Scene,
    window: &Window,
    at: Point,
    direction: Direction,
    amount: Option<i64>,
) -> Result<Done> {
    let notches = clamped(amount, 5, 0, 10_000);
    let done = format!(
        "Scrolled {} by {notches}",
        format!("{direction:?}").to_lowercase()
    );
    if let Some(tree) = &scene.tree
        && let Some(bar) = scroll_bar(
            permit,
            tree,
            window,
            at,
            matches!(direction, Direction::Up | Direction::Down),
        )?
    {
        require_usable(tree, tree.window_of(bar))?;
        let lines = if matches!(direction, Direction::Up | Direction::Left) {
            -(notches as i32)
        } else {
            notches as i32
        };
        if permit
            .backend
            .perform(permit, &tree.nodes[bar], ElementAction::Step(lines))?
        {
            return Ok((done, Delivery::Accessibility));
        }
    }
    Ok((
        done,
        send_guarded(
            permit,
            scene,
            window,
            &Input::Wheel {
                at,
                direction,
                notches,
            },
        )?,
    ))
}

/// The bar of the smallest pane around a point.
fn scroll_bar(
    permit: &Permit,
    tree: &Tree,
    window: &Window,
    at: Point,
    is_vertical: bool,
) -> Result<Option<usize>> {
    let name = if is_vertical {
        "vertical scroll bar"
    } else {
        "horizontal scroll bar"
    };
    let bars: Vec<usize> = (0..tree.nodes.len())
        .filter(|&index| tree.nodes[index].role.name == name)
        .collect();
    // Qt wraps each bar in a container of its own.
    let pane = |&bar: &usize| {
        tree.ancestors(bar)
            .find(|&it| tree.subtree(it).len() > 2)
            .unwrap_or(bar)
    };
    let panes = permit
        .backend
        .places(permit, tree, &bars.iter().map(pane).collect::<Vec<_>>())?;
    let around = bars
        .into_iter()
        .zip(panes)
        .filter_map(|(bar, pane)| Some((bar, pane?)));
    let around = around.filter(|(_, pane)| pane.window == window.id && pane.bounds.contains(at));
    Ok(around
        .min_by_key(|(_, pane)| pane.bounds.area())
        .map(|(bar, _)| bar))
}

pub fn drag(permit: &Permit, arguments: &Drag) -> Result<String> {
    let (from, to) = (
        Point::nearest(arguments.from_x, arguments.from_y),
        Point::nearest(arguments.to_x, arguments.to_y),
    );
    let (button, steps) = (
        arguments.button.unwrap_or(Button::Left),
        clamped(arguments.steps, 20, 1, 200),
    );
    act(permit, |scene| {
        scene.window_at(to)?;
        let delivery = send_guarded(
            permit,
            scene,
            scene.window_at(from)?,
            &Input::Drag {
                from,
                to,
                button,
                steps,
            },
        )?;
        Ok((format!("Dragged from {from} to {to}"), delivery))
    })
}
