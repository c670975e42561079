//! One window's own pixels, one a point, so that a picture and a window's bounds agree on any display.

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

    let ((sender, receiver), pid, id) = (mpsc::channel(), permit.pid, window.id);
    let listed = RcBlock::new(
        move |content: *mut SCShareableContent, error: *mut NSError| {
            // SAFETY: Each is null or alive while the handler runs.
            let (content, error) = unsafe { (content.as_ref(), error.as_ref()) };
            if let Err(error) = content
                .ok_or_else(|| failure(error))
                .and_then(|it| shoot(it, pid, id, size, sender.clone()))
            {
                let _ = sender.send(Err(error));
            }
        },
    );
    // SAFETY: The block is copied and runs on a queue of the framework's. It holds only what may go to another thread.
    autoreleasepool(|_| unsafe {
        SCShareableContent::getShareableContentExcludingDesktopWindows_onScreenWindowsOnly_completionHandler(
            true, true, &listed,
        );
    });
    waiting::receive(permit, TIME_LIMIT, &receiver)?
        .unwrap_or_else(|| Err(failed!("macOS gave no picture in time.")))
}

fn shoot(
    content: &SCShareableContent,
    pid: u32,
    id: u64,
    size: (u32, u32),
    sender: Sender<Result<RgbImage>>,
) -> Result<()> {
    let taken = RcBlock::new(move |image: *mut CGImage, error: *mut NSError| {
        // SAFETY: Each is null or alive while the handler runs.
        let (image, error) = unsafe { (image.as_ref(), error.as_ref()) };
        let _ = sender.send(
            image
                .and_then(|image| pixels(image, size))
                .ok_or_else(|| failure(error)),
        );
    });
    // SAFETY: Every object is alive and used by this thread alone. These methods are in macOS 14, but for the one
    // that is asked about. The block is copied, and holds only what may go to another thread.
    unsafe {
        let mut windows = content
            .windows()
            .into_iter()
            .filter(|it| u64::from(it.windowID()) == id);
        let window = windows.find(|it| {
            it.owningApplication()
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
            Some(&taken),
        );
    }
    Ok(())
}

/// Drawing it converts from whatever layout and colour space it has.
fn pixels(image: &CGImage, (width, height): (u32, u32)) -> Option<RgbImage> {
    let (mut canvas, space) = (
        RgbaImage::new(width, height),
        CGColorSpace::new_device_rgb()?,
    );
    let (columns, rows, layout) = (
        width as usize,
        height as usize,
        CGImageAlphaInfo::NoneSkipLast.0,
    );
    // SAFETY: The canvas has these rows of four bytes a pixel, and is not touched until the context is dropped.
    let context = unsafe {
        CGBitmapContextCreate(
            canvas.as_mut_ptr().cast(),
            columns,
            rows,
            8,
            columns * 4,
            Some(&space),
            layout,
        )
    }?;
    let whole = CGRect::new(CGPoint::ZERO, CGSize::new(width.into(), height.into()));
    CGContext::draw_image(Some(&context), whole, Some(image));
    drop(context);
    Some(DynamicImage::from(canvas).into_rgb8())
}

fn failure(error: Option<&NSError>) -> Error {
    failed!(
        "macOS gave no picture of the window. {}",
        error
            .map(|it| it.localizedDescription().to_string())
            .unwrap_or_default()
    )
}
