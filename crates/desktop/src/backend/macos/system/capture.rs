//! Takes a picture of one window's own pixels.
//!
//! It has one pixel for each point, so that a picture and a window's bounds agree on any display.

use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use block2::RcBlock;
use image::{DynamicImage, RgbImage, RgbaImage};
use objc2::rc::autoreleasepool;
use objc2::runtime::{AnyClass, NSObjectProtocol};
use objc2::{AnyThread, sel};
use objc2_core_foundation::{CGPoint, CGRect, CGSize};
use objc2_core_graphics::{
    CGBitmapContextCreate, CGColorSpace, CGContext, CGImage, CGImageAlphaInfo, CGMainDisplayID,
};
use objc2_foundation::NSError;
use objc2_screen_capture_kit::{
    SCContentFilter, SCScreenshotManager, SCShareableContent, SCStreamConfiguration,
};

use crate::backend::shared::{closed, hidden, picture, waiting};
use crate::error::{Error, Result, failed};
use crate::gate::Permit;
use crate::model::Window;

const TIME_LIMIT: Duration = Duration::from_secs(10);

/// ScreenCaptureKit works in two steps, and ends each by calling a handler: it lists the windows,
/// and then it captures one of them. The picture or the error comes back over a channel.
pub fn picture(permit: &Permit, window: &Window) -> Result<RgbImage> {
    if AnyClass::get(c"SCScreenshotManager").is_none() {
        return Err(failed!(
            "Screenshots need macOS 14 or later. desktop_read_ui works."
        ));
    }
    if !window.is_on_screen {
        return Err(hidden());
    }
    let size = picture::size(window.bounds)?;
    // A filter aborts a process that has not yet connected to the window server.
    CGMainDisplayID();

    let (sender, receiver) = mpsc::channel();
    let pid = permit.pid;
    let id = window.id;
    let on_listed = RcBlock::new(
        move |content: *mut SCShareableContent, error: *mut NSError| {
            // SAFETY: Each is null or alive while the handler runs.
            let (content, error) = unsafe { (content.as_ref(), error.as_ref()) };
            let started = match content {
                Some(content) => start_capture(content, pid, id, size, sender.clone()),
                None => Err(failure(error)),
            };
            if let Err(error) = started {
                let _ = sender.send(Err(error));
            }
        },
    );
    // SAFETY: The block is copied and runs on a queue of the framework's. It holds only what may go
    // to another thread.
    autoreleasepool(|_| unsafe {
        SCShareableContent::getShareableContentExcludingDesktopWindows_onScreenWindowsOnly_completionHandler(
            true, true, &on_listed,
        );
    });
    waiting::receive(permit, TIME_LIMIT, &receiver)?
        .unwrap_or_else(|| Err(failed!("macOS gave no picture in time.")))
}

/// Starts the capture of the window with this id, if it belongs to `pid`. The outcome goes to
/// `sender`.
fn start_capture(
    content: &SCShareableContent,
    pid: u32,
    id: u64,
    size: (u32, u32),
    sender: Sender<Result<RgbImage>>,
) -> Result<()> {
    let on_captured = RcBlock::new(move |image: *mut CGImage, error: *mut NSError| {
        // SAFETY: Each is null or alive while the handler runs.
        let (image, error) = unsafe { (image.as_ref(), error.as_ref()) };
        let picture = image.and_then(|image| pixels(image, size));
        let _ = sender.send(picture.ok_or_else(|| failure(error)));
    });
    // SAFETY: Every object is alive and used by this thread alone. These methods are in macOS 14,
    // but for the one that is asked about. The block is copied, and holds only what may go to
    // another thread.
    unsafe {
        let mut windows = content
            .windows()
            .into_iter()
            .filter(|window| u64::from(window.windowID()) == id);
        let window = windows.find(|window| {
            window
                .owningApplication()
                .is_some_and(|app| app.processID() as u32 == pid)
        });
        let filter = SCContentFilter::initWithDesktopIndependentWindow(
            SCContentFilter::alloc(),
            &*window.ok_or_else(closed)?,
        );
        let settings = SCStreamConfiguration::new();
        settings.setWidth(size.0 as usize);
        settings.setHeight(size.1 as usize);
        settings.setScalesToFit(true);
        settings.setShowsCursor(false);
        settings.setIgnoreShadowsSingleWindow(true);
        // A child that sticks out would shift the picture, and may be another process's.
        if settings.respondsToSelector(sel!(setIncludeChildWindows:)) {
            settings.setIncludeChildWindows(false);
        }
        SCScreenshotManager::captureImageWithFilter_configuration_completionHandler(
            &filter,
            &settings,
            Some(&on_captured),
        );
    }
    Ok(())
}

/// Draws `image` onto a canvas, which converts it from whatever layout and colour space it has.
fn pixels(image: &CGImage, (width, height): (u32, u32)) -> Option<RgbImage> {
    const BITS_PER_COMPONENT: usize = 8;
    let mut canvas = RgbaImage::new(width, height);
    let space = CGColorSpace::new_device_rgb()?;
    let bytes_per_row = width as usize * 4;
    // SAFETY: The canvas has these rows of four bytes a pixel, and is not touched until the context
    // is dropped.
    let context = unsafe {
        CGBitmapContextCreate(
            canvas.as_mut_ptr().cast(),
            width as usize,
            height as usize,
            BITS_PER_COMPONENT,
            bytes_per_row,
            Some(&space),
            CGImageAlphaInfo::NoneSkipLast.0,
        )
    }?;
    let whole = CGRect::new(CGPoint::ZERO, CGSize::new(width.into(), height.into()));
    CGContext::draw_image(Some(&context), whole, Some(image));
    drop(context);
    Some(DynamicImage::from(canvas).into_rgb8())
}

fn failure(error: Option<&NSError>) -> Error {
    let reason = error
        .map(|error| error.localizedDescription().to_string())
        .unwrap_or_default();
    failed!("macOS gave no picture of the window. {reason}")
}
