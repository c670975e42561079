//! A window's own pixels, also where it is covered: the server is told to draw it off the screen as well.
//!
//! The Composite extension calls that redirecting the window. It lasts only as long as the connection that asked for
//! it, so two connections appear here: `shared` outlasts the call, and `display` is the call's own.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use image::{RgbImage, imageops};
use x11rb::protocol::composite::{ConnectionExt as _, Redirect};

use super::display::Display;
use super::pixels::{self, not_drawn};
use crate::error::Result;
use crate::gate::Permit;
use crate::locks::lock;
use crate::model::{Rect, Window};

/// The windows that are drawn off the screen.
#[derive(Default)]
pub struct Offscreen {
    /// By the window's id.
    windows: Mutex<HashMap<u32, Redirected>>,
}

struct Redirected {
    pid: u32,
    /// Whether the app has drawn all of the window since it was redirected.
    is_drawn: bool,
    /// Starting to watch a window looks like drawing to whoever watches it already, so watchers take turns.
    watching: Arc<Mutex<()>>,
}

impl Offscreen {
    /// Redirects those of the app's windows that it can, and does not wait for them to be drawn.
    pub fn keep_drawn(&self, shared: &Display, permit: &Permit) -> Result<()> {
        for window in permit.windows()? {
            if window.is_on_screen {
                let _ = self.redirect(shared, permit.pid, window.id as u32);
            }
        }
        Ok(())
    }

    /// Nearly all of a first picture's time is the wait for the app to draw the window anew.
    pub fn prepare(&self, shared: &Display, permit: &Permit) -> Result<()> {
        let display = Display::open()?;
        for window in permit.windows()? {
            if !window.is_on_screen {
                continue;
            }
            let id = display.owned(permit, &window)?;
            // A window without a frame is drawn anew for each picture.
            if !display.is_frameless(id)? {
                self.ensure_drawn(shared, &display, permit, id)?;
            }
        }
        Ok(())
    }

    pub fn release(&self, shared: &Display, keep: &dyn Fn(u32) -> bool) {
        lock(&self.windows).retain(|&window, redirected| {
            let is_kept = keep(redirected.pid);
            if !is_kept {
                let _ = stop_redirecting(shared, window);
            }
            is_kept
        });
    }

    /// A picture of the window's bounds, with the app's open menus and tooltips on top.
    pub fn capture(&self, shared: &Display, permit: &Permit, window: &Window) -> Result<RgbImage> {
        let display = Display::open()?;
        let id = display.owned(permit, window)?;
        self.ensure_drawn(shared, &display, permit, id)?;
        let whole = pixels::read(&display, permit, id)?;

        let mut image = crop(whole, display.rect(id)?, window.bounds);
        for popup in display.popups(permit.pid)? {
            // A popup may close at any moment, and the picture is good without it.
            let _ = add_popup(&display, permit, popup, &mut image, window.bounds);
        }
        Ok(image)
    }

    /// Redirects the window, and has the app draw all of it unless it has done so already.
    fn ensure_drawn(
        &self,
        shared: &Display,
        display: &Display,
        permit: &Permit,
        window: u32,
    ) -> Result<()> {
        self.redirect(shared, permit.pid, window)?;
        let watching = lock(&self.windows)
            .get(&window)
            .map(|redirected| Arc::clone(&redirected.watching))
            .unwrap_or_default();
        let _turn = lock(&watching);
        // Whoever had the turn before may have had it drawn.
        let is_drawn = self.redirect(shared, permit.pid, window)?;
        if is_drawn {
            return Ok(());
        }

        // Uncovering a window looks like drawing too, as when the prompt closes, so the app must show that it runs.
        if display.catch_up(permit, window).is_err() {
            permit.check()?;
            return Err(not_drawn());
        }
        pixels::repaint(display, permit, window)?;
        if let Some(redirected) = lock(&self.windows).get_mut(&window) {
            redirected.is_drawn = true;
        }
        Ok(())
    }

    /// Redirects the window unless it is so already. Returns whether the app has drawn it since.
    fn redirect(&self, shared: &Display, pid: u32, window: u32) -> Result<bool> {
        let mut windows = lock(&self.windows);
        if let Some(known) = windows.get(&window)
            && known.pid == pid
        {
            if !known.is_drawn {
                return Ok(false);
            }
            // The server refuses to name the pixmap of a new window that has an old one's id.
            if pixels::pixmap(shared, window).is_ok() {
                return Ok(true);
            }
        }

        start_redirecting(shared, window)?;
        let redirected = Redirected {
            pid,
            is_drawn: false,
            watching: Arc::default(),
        };
        windows.insert(window, redirected);
        Ok(false)
    }
}

fn start_redirecting(display: &Display, window: u32) -> Result<()> {
    let request = display
        .x
        .composite_redirect_window(window, Redirect::AUTOMATIC)?;
    Ok(request.check()?)
}

fn stop_redirecting(display: &Display, window: u32) -> Result<()> {
    let request = display
        .x
        .composite_unredirect_window(window, Redirect::AUTOMATIC)?;
    Ok(request.check()?)
}

/// Cuts a picture of the screen's area `outer` down to `bounds`, which leaves out a window's shadow.
fn crop(whole: RgbImage, outer: Rect, bounds: Rect) -> RgbImage {
    if outer == bounds {
        return whole;
    }
    let mut image = RgbImage::new(bounds.width as u32, bounds.height as u32);
    paste(&mut image, bounds, &whole, outer);
    image
}

/// `image` is a picture of `bounds`.
fn add_popup(
    display: &Display,
    permit: &Permit,
    popup: u32,
    image: &mut RgbImage,
    bounds: Rect,
) -> Result<()> {
    start_redirecting(display, popup)?;
    let place = display.rect(popup)?;
    let picture = pixels::read(display, permit, popup)?;
    paste(image, bounds, &picture, place);
    Ok(())
}

/// Copies `top` onto `bottom`. Each comes with the area of the screen that it shows.
fn paste(bottom: &mut RgbImage, bottom_area: Rect, top: &RgbImage, top_area: Rect) {
    let x = top_area.x - bottom_area.x;
    let y = top_area.y - bottom_area.y;
    imageops::replace(bottom, top, x.into(), y.into());
}
