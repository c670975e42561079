//! Takes a picture of a window by having it draw itself, so nothing that covers it shows.

use std::time::Duration;

use image::{Rgb, RgbImage};
use windows::Win32::Graphics::Gdi::{
    BI_RGB, BITMAPINFO, BITMAPINFOHEADER, CreateCompatibleDC, CreateDIBSection, DIB_RGB_COLORS,
    DeleteDC, GdiFlush, SelectObject,
};
use windows::Win32::Storage::Xps::{PRINT_WINDOW_FLAGS, PrintWindow};
use windows::Win32::UI::WindowsAndMessaging::PW_RENDERFULLCONTENT;
use windows::core::Owned;

use super::hwnd::{Hwnd, Scale};
use crate::backend::shared::{hidden, hung, picture, waiting};
use crate::backend::windows::surfaces;
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::model::{Rect, Window};

const DRAW_TIMEOUT: Duration = Duration::from_secs(5);

/// A picture of a window, with the app's menus and drop-downs that lie over it.
pub fn picture(permit: &Permit, hwnd: Hwnd, window: &Window) -> Result<RgbImage> {
    if !hwnd.is_on_screen() {
        return Err(hidden());
    }
    let (width, height) = picture::size(window.bounds)?;
    let mut picture = RgbImage::new(width, height);
    if !add_window(permit, &mut picture, window.bounds, hwnd)? {
        return Err(failed!(
            "Windows gave no picture of the window, or one that is all black."
        ));
    }

    let windows = permit.windows()?;
    let in_front: Vec<Hwnd> = windows
        .iter()
        .take_while(|other| other.id != window.id)
        .map(|other| Hwnd(other.id))
        .collect();
    // From back to front, so that each covers those behind it.
    for other in in_front.into_iter().rev() {
        if other.is_popup_of(hwnd) {
            add_window(permit, &mut picture, window.bounds, other)?;
        }
    }
    Ok(picture)
}

/// Adds a window to `picture`, which shows the part `canvas` of the screen. Returns false if the
/// window draws nothing.
fn add_window(permit: &Permit, picture: &mut RgbImage, canvas: Rect, hwnd: Hwnd) -> Result<bool> {
    if hwnd.is_hung() {
        return Err(hung());
    }
    let drawing = waiting::apart(permit, DRAW_TIMEOUT, move || draw(hwnd))?.ok_or_else(hung)?;
    let Some(drawing) = drawing else {
        return Ok(false);
    };
    let outer = hwnd.outer(&Scale::real_pixels());
    surfaces::paste(picture, canvas, drawing, outer);
    Ok(true)
}

/// Has a window draw itself, at the size that it believes it has. This waits for the app.
fn draw(hwnd: Hwnd) -> Option<RgbImage> {
    let scale = Scale::of(hwnd);
    let (width, height) = picture::size(hwnd.outer(&scale)).ok()?;
    let header = BITMAPINFOHEADER {
        biSize: size_of::<BITMAPINFOHEADER>() as u32,
        biWidth: width as i32,
        // The top row first.
        biHeight: -(height as i32),
        biPlanes: 1,
        biBitCount: 32,
        biCompression: BI_RGB.0,
        ..Default::default()
    };
    let layout = BITMAPINFO {
        bmiHeader: header,
        ..Default::default()
    };
    let mut bits = std::ptr::null_mut();
    // SAFETY: The bitmap and the context are new, and ours to delete, the context first. The
    // bitmap's bits are four bytes a pixel and live as long as it does. They are read only after
    // GDI has finished drawing.
    unsafe {
        let bitmap =
            Owned::new(CreateDIBSection(None, &layout, DIB_RGB_COLORS, &mut bits, None, 0).ok()?);
        let context = CreateCompatibleDC(None);
        let default_bitmap = SelectObject(context, (*bitmap).into());
        // The flag takes in what is drawn through DirectComposition, as in browsers and Store apps.
        let flags = PRINT_WINDOW_FLAGS(PW_RENDERFULLCONTENT);
        let is_drawn = PrintWindow(hwnd.raw(), context, flags).as_bool();
        let _ = GdiFlush();
        let _ = SelectObject(context, default_bitmap);
        let _ = DeleteDC(context);
        if !is_drawn {
            return None;
        }

        let pixels =
            std::slice::from_raw_parts(bits.cast::<[u8; 4]>(), width as usize * height as usize);
        let drawing = RgbImage::from_fn(width, height, |x, y| {
            let [blue, green, red, _] = pixels[(y * width + x) as usize];
            Rgb([red, green, blue])
        });
        // A window that keeps itself from being captured draws nothing, and no call fails.
        let is_all_black = drawing.iter().all(|&shade| shade == 0);
        if is_all_black { None } else { Some(drawing) }
    }
}
