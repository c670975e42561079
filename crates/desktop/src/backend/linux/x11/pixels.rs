//! Reads the pixels of a window that is drawn off the screen, and has its app draw them anew.

use std::time::{Duration, Instant};

use image::RgbImage;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::composite::ConnectionExt as _;
use x11rb::protocol::damage::{ConnectionExt as _, ReportLevel};
use x11rb::protocol::xproto::{
    ConnectionExt, CreateGCAux, EXPOSE_EVENT, ExposeEvent, GcontextWrapper, GetGeometryReply,
    GetImageReply, ImageFormat, ImageOrder, PixmapWrapper, Rectangle,
};
use x11rb::rust_connection::RustConnection;

use super::display::Display;
use crate::error::{Error, Result, failed};
use crate::gate::Permit;

/// How long an app may take to begin a repaint.
const REPAINT_LIMIT: Duration = Duration::from_secs(3);
/// A repaint is over when nothing has been drawn for this long, or when an animation has outlasted the limit.
const QUIET: Duration = Duration::from_millis(40);
const ANIMATION_LIMIT: Duration = Duration::from_millis(600);
const ALL_PLANES: u32 = u32::MAX;

pub fn not_drawn() -> Error {
    failed!("The app does not draw its window. It may be busy or hung.")
}

/// A handle to the memory in which the server draws the window.
pub fn pixmap(display: &Display, window: u32) -> Result<PixmapWrapper<&RustConnection>> {
    let pixmap = display.x.generate_id()?;
    display
        .x
        .composite_name_window_pixmap(window, pixmap)?
        .check()?;
    Ok(PixmapWrapper::for_pixmap(&display.x, pixmap))
}

/// A picture of the whole window, with its shadow.
pub fn read(display: &Display, permit: &Permit, window: u32) -> Result<RgbImage> {
    let x = &display.x;
    let handle = pixmap(display, window)?;
    let pixmap = handle.pixmap();
    let GetGeometryReply { width, height, .. } = x.get_geometry(pixmap)?.reply()?;

    // The server starts a pixmap as a copy of what the window's parent shows there. For a window with no frame that
    // is the screen, with whatever lies on top. So it is wiped, and holds only what the app draws next.
    if display.is_frameless(window)? {
        let black = GcontextWrapper::create_gc(x, pixmap, &CreateGCAux::new().foreground(0))?;
        let whole = Rectangle {
            x: 0,
            y: 0,
            width,
            height,
        };
        x.poly_fill_rectangle(pixmap, black.gcontext(), &[whole])?
            .check()?;
        repaint(display, permit, window)?;
    }

    let reply = x
        .get_image(
            ImageFormat::Z_PIXMAP,
            pixmap,
            0,
            0,
            width,
            height,
            ALL_PLANES,
        )?
        .reply()?;
    to_rgb(&reply, x.setup().image_byte_order, width, height).ok_or_else(|| {
        failed!(
            "Pictures need a display of 24 or 32 bits, and this one has {}.",
            reply.depth
        )
    })
}

/// `None` unless each pixel is four bytes, which begin with blue, green and red.
fn to_rgb(reply: &GetImageReply, order: ImageOrder, width: u16, height: u16) -> Option<RgbImage> {
    let count = usize::from(width) * usize::from(height);
    let is_bgra = matches!(reply.depth, 24 | 32)
        && order == ImageOrder::LSB_FIRST
        && reply.data.len() == count * 4;
    if !is_bgra {
        return None;
    }
    let mut pixels = vec![0; count * 3];
    for (rgb, bgra) in pixels.chunks_exact_mut(3).zip(reply.data.chunks_exact(4)) {
        rgb[0] = bgra[2];
        rgb[1] = bgra[1];
        rgb[2] = bgra[0];
    }
    RgbImage::from_raw(width.into(), height.into(), pixels)
}

/// Asks the app to draw all of the window, and waits until it has.
pub fn repaint(display: &Display, permit: &Permit, window: u32) -> Result<()> {
    let watch = DamageWatch::start(display, window)?;
    expose(display, window)?;
    if !permit.wait(REPAINT_LIMIT, || Ok(watch.has_drawn()))? {
        return Err(not_drawn());
    }

    let mut last_drawn = Instant::now();
    permit.wait(ANIMATION_LIMIT, || {
        if watch.has_drawn() {
            last_drawn = Instant::now();
        }
        Ok(last_drawn.elapsed() > QUIET)
    })?;
    Ok(())
}

/// Tells the app that all of the window has been uncovered.
fn expose(display: &Display, window: u32) -> Result<()> {
    let size = display.x.get_geometry(window)?.reply()?;
    let event = ExposeEvent {
        response_type: EXPOSE_EVENT,
        window,
        width: size.width,
        height: size.height,
        ..Default::default()
    };
    display.send_to_owner(window, event)
}

/// The server's reports of what is drawn in one window. They go on until the connection closes.
struct DamageWatch<'a> {
    display: &'a Display,
    id: u32,
}

impl<'a> DamageWatch<'a> {
    fn start(display: &'a Display, window: u32) -> Result<Self> {
        let x = &display.x;
        x.damage_query_version(1, 1)?.reply()?;
        let id = x.generate_id()?;
        x.damage_create(id, window, ReportLevel::RAW_RECTANGLES)?
            .check()?;
        let watch = Self { display, id };
        // The server reports the whole window once, before anything is drawn.
        watch.has_drawn();
        Ok(watch)
    }

    /// Whether anything was drawn since the last call. It takes all the events that have arrived, so none counts twice.
    fn has_drawn(&self) -> bool {
        let mut has_drawn = false;
        for event in self.display.events() {
            if let Event::DamageNotify(report) = event
                && report.damage == self.id
            {
                has_drawn = true;
            }
        }
        has_drawn
    }
}
