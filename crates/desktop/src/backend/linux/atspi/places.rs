//! Where elements are on the screen. Toolkits disagree on origin and unit, so each is measured against its window.

use std::collections::HashMap;

use async_io::block_on;

use super::link::{COMPONENT, Link, each};
use super::{Atspi, Toolkit};
use crate::error::Result;
use crate::gate::Permit;
use crate::model::{Place, Purpose, Rect, Tree, Window};

const SCREEN: u32 = 0;
const WINDOW: u32 = 1;

impl Atspi {
    pub fn places(
        &self,
        permit: &Permit,
        tree: &Tree,
        indexes: &[usize],
        is_x11: bool,
    ) -> Result<Vec<Option<Place>>> {
        let toolkit = |index: usize| {
            self.source_of(&tree.nodes[index])
                .map(|source| source.toolkit)
        };
        let is_absolute = |toolkit| is_x11 && toolkit != Toolkit::Gtk4;
        let extents = async |index: usize| {
            let (node, source) = (&tree.nodes[index], self.source_of(&tree.nodes[index])?);
            Ok((
                index,
                extents(&source.link, &node.handle.path, is_absolute(source.toolkit)).await?,
            ))
        };
        let extents: HashMap<_, _> =
            block_on(each(tree.windows().chain(indexes.iter().copied()), extents))?
                .into_iter()
                .collect();
        let windows = permit.windows()?;

        let own_scale = |top: usize| {
            let (frame, toolkit) = (extents[&top]?, toolkit(top).ok()?);
            let window = window_of(&windows, &tree.nodes[top].name, frame, is_absolute(toolkit))?;
            Some(scale(window.bounds.width, frame.width, toolkit))
        };
        // A menu has no name, and no window to be measured against. Its scale is that of the app's windows.
        let is_titled = |&top: &usize| {
            tree.nodes[top].role.purpose == Purpose::Window && !tree.nodes[top].name.is_empty()
        };
        let scale_at = |top| {
            [top]
                .into_iter()
                .chain(tree.windows())
                .filter(is_titled)
                .chain([top])
                .find_map(own_scale)
        };

        let place = |&index: &usize| {
            let (top, toolkit) = (tree.window_of(index), toolkit(index).ok()?);
            // GTK 4 measures a menu's items from the menu, and does not say where that is.
            if toolkit == Toolkit::Gtk4 && tree.is_inside(index, Purpose::Menu) {
                return None;
            }
            let (own, frame) = (extents[&index]?, extents[&top]?);
            let window = window_of(&windows, &tree.nodes[top].name, frame, is_absolute(toolkit))?;
            let is_web = tree.nodes[index].role.purpose == Purpose::Document
                || tree.is_inside(index, Purpose::Document);
            // Chromium gives a page in the screen's pixels.
            let scale = if toolkit == Toolkit::Chromium && is_web {
                1.0
            } else {
                scale_at(top).unwrap_or(1.0)
            };
            let scaled = |length: i32| (f64::from(length) * scale).round() as i32;
            let (x, y) = if is_absolute(toolkit) {
                (scaled(own.x), scaled(own.y))
            } else {
                // A window that draws its own border has it evenly on all sides.
                let (middle, own_middle) = (window.bounds.centre(), frame.centre());
                let placed = |middle: i32, own: i32, from: i32| {
                    middle.saturating_add(scaled(own.saturating_sub(from)))
                };
                (
                    placed(middle.x, own.x, own_middle.x),
                    placed(middle.y, own.y, own_middle.y),
                )
            };
            Some(Place {
                window: window.id,
                bounds: Rect {
                    x,
                    y,
                    width: scaled(own.width),
                    height: scaled(own.height),
                },
            })
        };
        Ok(indexes.iter().map(place).collect())
    }
}

/// `None` for an element that takes no room.
pub async fn extents(link: &Link, path: &str, is_absolute: bool) -> Result<Option<Rect>> {
    let extents = link
        .call(
            path,
            COMPONENT,
            "GetExtents",
            &if is_absolute { SCREEN } else { WINDOW },
        )
        .await?;
    let rect = extents.map(|((x, y, width, height),)| Rect {
        x,
        y,
        width,
        height,
    });
    Ok(rect.filter(|rect| rect.width > 0 && rect.height > 0 && rect.x != i32::MIN))
}

/// Qt takes any scale, and counts no frame. Elsewhere it is in quarters, and the rest of the difference is a frame.
fn scale(pixels: i32, units: i32, toolkit: Toolkit) -> f64 {
    let ratio = f64::from(pixels) / f64::from(units);
    if toolkit == Toolkit::Qt {
        ratio
    } else {
        ((ratio * 4.0).round() / 4.0).max(1.0)
    }
}

/// By title, then by place or size. A tie is no answer.
fn window_of<'a>(
    windows: &'a [Window],
    title: &str,
    frame: Rect,
    is_absolute: bool,
) -> Option<&'a Window> {
    let distance = |window: &Window| {
        let Rect {
            x,
            y,
            width,
            height,
        } = window.bounds;
        let apart = if is_absolute {
            u64::from(x.abs_diff(frame.x)) + u64::from(y.abs_diff(frame.y))
        } else {
            0
        };
        (
            window.title != title,
            apart
                + u64::from(width.abs_diff(frame.width))
                + u64::from(height.abs_diff(frame.height)),
        )
    };
    let nearest = windows.iter().min_by_key(|window| distance(window))?;
    (windows
        .iter()
        .filter(|window| distance(window) == distance(nearest))
        .count()
        == 1)
        .then_some(nearest)
}
