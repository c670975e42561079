//! A window's own pixels, also where it is covered: the server is told to draw it off the screen as well.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use image::{RgbImage, imageops};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::composite::{ConnectionExt as _, Redirect};
use x11rb::protocol::damage::{ConnectionExt as _, ReportLevel};
use x11rb::protocol::xproto::{
    ConnectionExt, CreateGCAux, EXPOSE_EVENT, EventMask, ExposeEvent, GcontextWrapper,
    GetGeometryReply, ImageFormat, ImageOrder, PixmapWrapper, Rectangle,
};

use super::{Display, X11, hidden};
use crate::error::{Error, Result, failed};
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
    /// Starting to watch a window looks like drawing to whoever watches it already, so watchers take turns.
    watching: Arc<Mutex<()>>,
}

impl X11 {
    pub fn keep_drawn(&self, permit: &Permit) -> Result<()> {
        let shown = permit
            .windows()?
            .into_iter()
            .filter(|window| window.is_on_screen);
        shown.for_each(|window| drop(self.hold(permit.pid, window.id as u32)));
        Ok(())
    }

    /// Nearly all of a first picture's time is the wait for the app to draw the window anew.
    pub fn prepare(&self, permit: &Permit) -> Result<()> {
        let display = Display::open()?;
        for window in permit
            .windows()?
            .iter()
            .filter(|window| window.is_on_screen)
        {
            let id = display.owned(permit, window)?;
            // A window without a frame is drawn anew for each picture.
            if !display.is_frameless(id)? {
                self.have_drawn(&display, permit, id)?;
            }
        }
        Ok(())
    }

    fn have_drawn(&self, display: &Display, permit: &Permit, window: u32) -> Result<()> {
        self.hold(permit.pid, window)?;
        let watching = lock(&self.held)
            .get(&window)
            .map(|held| Arc::clone(&held.watching))
            .unwrap_or_default();
        let _turn = lock(&watching);
        if !self.hold(permit.pid, window)? {
            // Uncovering a window looks like drawing too, as when the prompt closes, so the app must show that it runs.
            display
                .catch_up(permit, window)
                .or_else(|_| permit.check().and(Err(not_drawn())))?;
            repaint(display, permit, window)?;
            lock(&self.held)
                .entry(window)
                .and_modify(|held| held.is_drawn = true);
        }
        Ok(())
    }

    pub fn release(&self, keep: &dyn Fn(u32) -> bool) {
        lock(&self.held).retain(|&window, held| {
            let is_kept = keep(held.pid);
            if !is_kept
                && let Ok(request) = self
                    .display
                    .x
                    .composite_unredirect_window(window, Redirect::AUTOMATIC)
            {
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
        if let Some(known) = held
            .get(&window)
            .filter(|known| known.pid == pid && (!known.is_drawn || is_redirected()))
        {
            return Ok(known.is_drawn);
        }
        self.display
            .x
            .composite_redirect_window(window, Redirect::AUTOMATIC)?
            .check()?;
        held.insert(
            window,
            Held {
                pid,
                is_drawn: false,
                watching: Arc::default(),
            },
        );
        Ok(false)
    }

    pub fn capture(&self, permit: &Permit, window: &Window) -> Result<RgbImage> {
        if !window.is_on_screen {
            return Err(hidden());
        }
        let display = Display::open()?;
        let id = display.owned(permit, window)?;
        self.have_drawn(&display, permit, id)?;
        let whole = picture(&display, permit, id)?;

        let (outer, bounds) = (display.rect(id)?, window.bounds);
        let mut image = whole;
        if outer != bounds {
            let cropped = RgbImage::new(bounds.width as u32, bounds.height as u32);
            let whole = std::mem::replace(&mut image, cropped);
            imageops::replace(
                &mut image,
                &whole,
                (outer.x - bounds.x).into(),
                (outer.y - bounds.y).into(),
            );
        }
        for popup in display.popups(permit.pid)? {
            let drawn = || -> Result<_> {
                display
                    .x
                    .composite_redirect_window(popup, Redirect::AUTOMATIC)?
                    .check()?;
                Ok((display.rect(popup)?, picture(&display, permit, popup)?))
            };
            if let Ok((place, popup)) = drawn() {
                imageops::replace(
                    &mut image,
                    &popup,
                    (place.x - bounds.x).into(),
                    (place.y - bounds.y).into(),
                );
            }
        }
        Ok(image)
    }
}

fn not_drawn() -> Error {
    failed!("The app does not draw its window. It may be busy or hung.")
}

fn pixmap(
    display: &Display,
    window: u32,
) -> Result<PixmapWrapper<&x11rb::rust_connection::RustConnection>> {
    let pixmap = display.x.generate_id()?;
    display
        .x
        .composite_name_window_pixmap(window, pixmap)?
        .check()?;
    Ok(PixmapWrapper::for_pixmap(&display.x, pixmap))
}

fn picture(display: &Display, permit: &Permit, window: u32) -> Result<RgbImage> {
    let (x, pixmap) = (&display.x, pixmap(display, window)?);
    let size = x.get_geometry(pixmap.pixmap())?.reply()?;
    let whole = Rectangle {
        x: 0,
        y: 0,
        width: size.width,
        height: size.height,
    };
    // The server starts a pixmap as a copy of what the window's parent shows there. For a window with no frame that
    // is the screen, with whatever lies on top. So it is wiped, and holds only what the app draws next.
    if display.is_frameless(window)? {
        let black =
            GcontextWrapper::create_gc(x, pixmap.pixmap(), &CreateGCAux::new().foreground(0))?;
        x.poly_fill_rectangle(pixmap.pixmap(), black.gcontext(), &[whole])?
            .check()?;
        repaint(display, permit, window)?;
    }

    let reply = x
        .get_image(
            ImageFormat::Z_PIXMAP,
            pixmap.pixmap(),
            0,
            0,
            size.width,
            size.height,
            !0,
        )?
        .reply()?;
    let count = usize::from(size.width) * usize::from(size.height);
    let is_usual =
        [24, 32].contains(&reply.depth) && x.setup().image_byte_order == ImageOrder::LSB_FIRST;
    let mut pixels = vec![0; count * 3];
    for (rgb, bgra) in pixels.chunks_exact_mut(3).zip(reply.data.chunks_exact(4)) {
        (rgb[0], rgb[1], rgb[2]) = (bgra[2], bgra[1], bgra[0]);
    }
    RgbImage::from_raw(size.width.into(), size.height.into(), pixels)
        .filter(|_| is_usual && reply.data.len() == count * 4)
        .ok_or_else(|| {
            failed!(
                "Pictures need a display of 24 or 32 bits, and this one has {}.",
                reply.depth
            )
        })
}

fn repaint(display: &Display, permit: &Permit, window: u32) -> Result<()> {
    let x = &display.x;
    x.damage_query_version(1, 1)?.reply()?;
    let damage = x.generate_id()?;
    x.damage_create(damage, window, ReportLevel::RAW_RECTANGLES)?
        .check()?;
    let has_drawn = || {
        let events = std::iter::from_fn(|| x.poll_for_event().ok().flatten());
        events
            .filter(|event| matches!(event, Event::DamageNotify(drawn) if drawn.damage == damage))
            .count()
            > 0
    };
    // The server reports the whole window once, before anything is drawn.
    has_drawn();
    let GetGeometryReply { width, height, .. } = x.get_geometry(window)?.reply()?;
    let expose = ExposeEvent {
        response_type: EXPOSE_EVENT,
        window,
        width,
        height,
        ..Default::default()
    };
    x.send_event(false, window, EventMask::NO_EVENT, expose)?
        .check()?;

    if !permit.wait(REPAINT_LIMIT, || Ok(has_drawn()))? {
        return Err(not_drawn());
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
