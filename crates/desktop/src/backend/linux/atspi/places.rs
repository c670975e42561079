//! Where elements are on the screen. Toolkits disagree on origin and unit, so each is measured against its window.
//!
//! Two things are called a window here. A *top* is an element of the tree that has no parent. A [`Window`] is what the
//! display knows, in pixels. Nothing links the two, so they are matched by title, place and size.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use async_io::{Timer, block_on};
use atspi_common::CoordType;

use super::link::concurrently;
use super::{Atspi, item, slot};
use crate::backend::linux::toolkit::Toolkit;
use crate::error::Result;
use crate::model::{Node, Place, Point, Purpose, Rect, Tree, Window};

/// The rectangles on the screen that an app's tops are measured against.
#[derive(Default)]
pub struct Frames {
    pub windows: Vec<Window>,
    /// Only an X11 app can know where on the screen it is.
    pub is_x11: bool,
}

const WAKE_ATTEMPTS: u32 = 30;
const WAKE_PAUSE: Duration = Duration::from_millis(100);

/// What an app says of one element's place.
#[derive(Clone, Copy)]
struct Extents {
    /// In the toolkit's unit.
    rect: Rect,
    /// What `rect` is measured from.
    origin: CoordType,
    toolkit: Toolkit,
}

/// All that is needed to turn extents into pixels of the screen.
struct Layout<'a> {
    tree: &'a Tree,
    /// By index in the tree, for the tops and the elements asked about. One that takes no room is missing.
    extents: HashMap<usize, Extents>,
    windows: Vec<Window>,
}

impl Atspi {
    /// A place for each of `indexes`, where one can be told.
    pub fn places(
        &self,
        tree: &Tree,
        indexes: &[usize],
        frames: Frames,
    ) -> Result<Vec<Option<Place>>> {
        let measure = async |index: usize| {
            let extents = self.extents(&tree.nodes[index], frames.is_x11).await?;
            Ok(extents.map(|extents| (index, extents)))
        };
        let needed = tree.windows().chain(indexes.iter().copied());
        let measured = block_on(concurrently(needed, measure))?;
        let layout = Layout {
            tree,
            extents: measured.into_iter().flatten().collect(),
            windows: frames.windows,
        };
        Ok(indexes.iter().map(|&index| layout.place(index)).collect())
    }

    async fn extents(&self, node: &Node, is_x11: bool) -> Result<Option<Extents>> {
        let source = self.source_of(node)?;
        let toolkit = source.toolkit;
        let origin = if is_x11 && toolkit != Toolkit::Gtk4 {
            CoordType::Screen
        } else {
            CoordType::Window
        };
        // Qt takes a dock for a window. Its made-up places on the screen at least agree with that of the top.
        let asked = if toolkit == Toolkit::Qt {
            CoordType::Screen
        } else {
            origin
        };
        let path = match source.cells.path(&node.handle.path) {
            Some(path) => Some(path),
            None => slot::live_path(&source.link, &node.handle).await?,
        };
        let Some(path) = path else {
            return Ok(None);
        };
        let mut rect = item::extents(&source.link, &path, asked).await?;
        // Firefox starts to measure its pages only when it is first asked.
        if rect.is_none() && !source.has_woken.load(Relaxed) {
            for _ in 0..WAKE_ATTEMPTS {
                Timer::after(WAKE_PAUSE).await;
                rect = item::extents(&source.link, &path, asked).await?;
                if rect.is_some() {
                    break;
                }
            }
            source.has_woken.store(true, Relaxed);
        }
        Ok(rect.map(|rect| Extents {
            rect,
            origin,
            toolkit,
        }))
    }
}

impl Layout<'_> {
    fn place(&self, index: usize) -> Option<Place> {
        let element = *self.extents.get(&index)?;
        // GTK 4 measures a menu's items from the menu, and does not say where that is.
        if element.toolkit == Toolkit::Gtk4 && self.tree.is_inside(index, Purpose::Menu) {
            return None;
        }
        let top = self.tree.window_of(index);
        // On Wayland so do the others. Only a menu that is a top itself can be matched with its popup.
        if element.origin == CoordType::Window
            && self.is_titled_window(top)
            && self.tree.is_inside(index, Purpose::Menu)
        {
            return None;
        }
        let frame = self.extents.get(&top)?.rect;
        let window = self.window_of(top)?;

        // Chromium gives a page in the screen's pixels.
        let scale = if element.toolkit == Toolkit::Chromium && self.is_web_content(index) {
            1.0
        } else {
            self.scale_for(top).unwrap_or(1.0)
        };
        let pixels = |length: i32| (f64::from(length) * scale).round() as i32;

        let rect = element.rect;
        let corner = if element.origin == CoordType::Screen {
            Point {
                x: pixels(rect.x),
                y: pixels(rect.y),
            }
        } else {
            // A window that draws its own border has it evenly on all sides, so the two centres are the same point.
            let right_of_centre = pixels(rect.x.saturating_sub(frame.centre().x));
            let below_centre = pixels(rect.y.saturating_sub(frame.centre().y));
            let mut centre = window.bounds.centre();
            // Qt leaves its title bar out. What the window is higher than the top, beyond its borders, is that bar.
            if element.toolkit == Toolkit::Qt {
                let borders = window.bounds.width.saturating_sub(pixels(frame.width));
                let extra = window.bounds.height.saturating_sub(pixels(frame.height));
                centre.y = centre.y.saturating_add(extra.saturating_sub(borders) / 2);
            }
            Point {
                x: centre.x.saturating_add(right_of_centre),
                y: centre.y.saturating_add(below_centre),
            }
        };
        Some(Place {
            window: window.id,
            bounds: Rect {
                x: corner.x,
                y: corner.y,
                width: pixels(rect.width),
                height: pixels(rect.height),
            },
        })
    }

    fn is_web_content(&self, index: usize) -> bool {
        self.tree.nodes[index].role.purpose == Purpose::Document
            || self.tree.is_inside(index, Purpose::Document)
    }

    /// Pixels to a unit, for the elements under `top`. A menu has no name, and no window to be measured against, so
    /// its scale is that of the app's titled windows. Only if they give none is an untitled top measured itself.
    fn scale_for(&self, top: usize) -> Option<f64> {
        std::iter::once(top)
            .chain(self.tree.windows())
            .filter(|&candidate| self.is_titled_window(candidate))
            .find_map(|candidate| self.measured_scale(candidate))
            .or_else(|| self.measured_scale(top))
    }

    fn is_titled_window(&self, top: usize) -> bool {
        let node = &self.tree.nodes[top];
        node.role.purpose == Purpose::Window && !node.name.is_empty()
    }

    /// Compares the top's width with that of its window.
    fn measured_scale(&self, top: usize) -> Option<f64> {
        let frame = self.extents.get(&top)?;
        let window = self.window_of(top)?;
        let ratio = f64::from(window.bounds.width) / f64::from(frame.rect.width);
        // On X11, Qt takes any scale, and counts no frame.
        if frame.toolkit == Toolkit::Qt && frame.origin == CoordType::Screen {
            return Some(ratio);
        }
        // Elsewhere it is in quarters, and the rest of the difference is a frame.
        let quarters = (ratio * 4.0).round();
        Some((quarters / 4.0).max(1.0))
    }

    /// The window that fits the top best: by title, then by place and size. A tie is no answer.
    fn window_of(&self, top: usize) -> Option<&Window> {
        let title = &self.tree.nodes[top].name;
        let frame = self.extents.get(&top)?;
        let mismatch = |window: &Window| (window.title != *title, frame.distance(window.bounds));

        let best = self.windows.iter().min_by_key(|window| mismatch(window))?;
        let equals = self
            .windows
            .iter()
            .filter(|window| mismatch(window) == mismatch(best));
        if equals.count() > 1 {
            return None;
        }
        Some(best)
    }
}

impl Extents {
    /// How much `bounds` differ in size, and also in place if that is measured from the screen.
    fn distance(&self, bounds: Rect) -> u64 {
        let difference = |one: i32, other: i32| u64::from(one.abs_diff(other));
        let rect = self.rect;
        let mut distance =
            difference(bounds.width, rect.width) + difference(bounds.height, rect.height);
        if self.origin == CoordType::Screen {
            distance += difference(bounds.x, rect.x) + difference(bounds.y, rect.y);
        }
        distance
    }
}
