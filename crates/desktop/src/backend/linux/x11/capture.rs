//! A window's own pixels, also where it is covered: the server is told to draw it off the screen as well.

use std::time::{Duration, Instant};

use image::{RgbImage, imageops};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::composite::{ConnectionExt as _, Redirect};
use x11rb::protocol::damage::{ConnectionExt as _, ReportLevel};
use x11rb::protocol::xproto::{
    ConnectionExt, CreateGCAux, EXPOSE_EVENT, EventMask, ExposeEvent, GcontextWrapper, ImageFormat, ImageOrder,
    PixmapWrapper, Rectangle,
};

use super::{Display, X11, hidden};
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::lock;
use crate::model::Window;

/// A repaint is over when nothing has been drawn for this long, or when an animation has outlasted the limit.
const QUIET: Duration = Duration::from_millis(40);
const ANIMATION_LIMIT: Duration = Duration::from_millis(600);
const REPAINT_LIMIT: Duration = Duration::from_secs(3);

pub struct Held {
    pid: u32,
    /// Whether the app has drawn all of the window since.
    is_drawn: bool,
}

impl X11 {
    pub fn keep_drawn(&self, permit: &Permit) -> Result<()> {
        permit.windows()?.iter().for_each(|window| drop(self.hold(permit.pid, window.id as u32)));
        Ok(())
    }

    pub fn release(&self, keep: &dyn Fn(u32) -> bool) {
        lock(&self.held).retain(|&window, held| {
            let is_kept = keep(held.pid);
            if !is_kept && let Ok(request) = self.display.x.composite_unredirect_window(window, Redirect::AUTOMATIC) {
                let _ = request.check();
            }
            is_kept
        });
    }

    /// Returns whether the window is drawn already.
    fn hold(&self, pid: u32, window: u32) -> Result<bool> {
        let mut held = lock(&self.held);
        // The server refuses to name the pixmap of a new window that has an old one's id.
        let is_redirected = || pixmap(&self.display, window).is_ok();
        if let Some(known) = held.get(&window).filter(|known| known.pid == pid && (!known.is_drawn || is_redirected()))
        {
            return Ok(known.is_drawn);
        }
        self.display.x.composite_redirect_window(window, Redirect::AUTOMATIC)?.check()?;
        held.insert(window, Held { pid, is_drawn: false });
        Ok(false)
    }

    pub fn capture(&self, permit: &Permit, window: &Window) -> Result<RgbImage> {
        if !window.is_on_screen {
            return Err(hidden());
        }
        let display = Display::open()?;
        let id = display.owned(permit, window)?;
        let is_drawn = self.hold(permit.pid, id)?;
        let whole = picture(&display, permit, id, is_drawn)?;
        lock(&self.held).entry(id).and_modify(|held| held.is_drawn = true);

        let (outer, bounds) = (display.rect(id)?, window.bounds);
        let mut image = whole;
        if outer != bounds {
            let cropped = RgbImage::new(bounds.width as u32, bounds.height as u32);
            let whole = std::mem::replace(&mut image, cropped);
            imageops::replace(&mut image, &whole, (outer.x - bounds.x).into(), (outer.y - bounds.y).into());
        }
        for popup in display.popups(permit.pid)? {
            let drawn = || -> Result<_> {
                display.x.composite_redirect_window(popup, Redirect::AUTOMATIC)?.check()?;
                Ok((display.rect(popup)?, picture(&display, permit, popup, false)?))
            };
            if let Ok((place, popup)) = drawn() {
                imageops::replace(&mut image, &popup, (place.x - bounds.x).into(), (place.y - bounds.y).into());
            }
        }
        Ok(image)
    }
}

fn pixmap(display: &Display, window: u32) -> Result<PixmapWrapper<&x11rb::rust_connection::RustConnection>> {
    let pixmap = display.x.generate_id()?;
    display.x.composite_name_window_pixmap(window, pixmap)?.check()?;
    Ok(PixmapWrapper::for_pixmap(&display.x, pixmap))
}

fn picture(display: &Display, permit: &Permit, window: u32, is_drawn: bool) -> Result<RgbImage> {
    let (x, pixmap) = (&display.x, pixmap(display, window)?);
    let size = x.get_geometry(pixmap.pixmap())?.reply()?;
    let whole = Rectangle { x: 0, y: 0, width: size.width, height: size.height };
    // The server starts a pixmap as a copy of what the window's parent shows there. For a window with no frame that
    // is the screen, with whatever lies on top. So it is wiped, and holds only what the app draws next.
    let is_frameless = x.query_tree(window)?.reply()?.parent == display.root;
    if is_frameless {
        let black = GcontextWrapper::create_gc(x, pixmap.pixmap(), &CreateGCAux::new().foreground(0))?;
        x.poly_fill_rectangle(pixmap.pixmap(), black.gcontext(), &[whole])?.check()?;
    }
    if is_frameless || !is_drawn {
        repaint(display, permit, window, whole)?;
    }

    let reply = x.get_image(ImageFormat::Z_PIXMAP, pixmap.pixmap(), 0, 0, size.width, size.height, !0)?.reply()?;
    let count = usize::from(size.width) * usize::from(size.height);
    let is_usual = [24, 32].contains(&reply.depth) && x.setup().image_byte_order == ImageOrder::LSB_FIRST;
    let mut pixels = vec![0; count * 3];
    for (rgb, bgra) in pixels.chunks_exact_mut(3).zip(reply.data.chunks_exact(4)) {
        (rgb[0], rgb[1], rgb[2]) = (bgra[2], bgra[1], bgra[0]);
    }
    RgbImage::from_raw(size.width.into(), size.height.into(), pixels)
        .filter(|_| is_usual && reply.data.len() == count * 4)
        .ok_or_else(|| failed!("Pictures need a display of 24 or 32 bits, and this one has {}.", reply.depth))
}

fn repaint(display: &Display, permit: &Permit, window: u32, whole: Rectangle) -> Result<()> {
    let x = &display.x;
    x.damage_query_version(1, 1)?.reply()?;
    let damage = x.generate_id()?;
    x.damage_create(damage, window, ReportLevel::RAW_RECTANGLES)?.check()?;
    let has_drawn = || {
        let events = std::iter::from_fn(|| x.poll_for_event().ok().flatten());
        events.filter(|event| matches!(event, Event::DamageNotify(drawn) if drawn.damage == damage)).count() > 0
    };
    // The server reports the whole window once, before anything is drawn.
    has_drawn();
    let Rectangle { width, height, .. } = whole;
    let expose = ExposeEvent { response_type: EXPOSE_EVENT, window, width, height, ..Default::default() };
    x.send_event(false, window, EventMask::NO_EVENT, expose)?.check()?;

    if !permit.wait(REPAINT_LIMIT, || Ok(has_drawn()))? {
        return Err(failed!("The app does not draw its window. It may be busy or hung."));
    }
    let mut last = Instant::now();
    permit.wait(ANIMATION_LIMIT, || {
        if has_drawn() {
            last = Instant::now();
        }
        Ok(last.elapsed() > QUIET)
    })?;
    Ok(())
}
