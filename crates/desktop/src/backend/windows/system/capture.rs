//! A window's own drawing, which has nothing of what covers it.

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
use crate::model::Window;

/// With the app's menus and drop-downs that lie over it.
pub fn picture(permit: &Permit, hwnd: Hwnd, window: &Window) -> Result<RgbImage> {
    if !hwnd.is_on_screen() {
        return Err(hidden());
    }
    let (width, height) = picture::size(window.bounds)?;
    let mut picture = RgbImage::new(width, height);
    let mut lay = |hwnd: Hwnd| {
        let drawing = if hwnd.is_hung() {
            None
        } else {
            waiting::apart(permit, Duration::from_secs(5), move || draw(hwnd))?
        };
        let outer = hwnd.outer(&Scale::real_pixels());
        Ok(drawing
            .ok_or_else(hung)?
            .map(|drawing| surfaces::lay(&mut picture, window.bounds, drawing, outer)))
    };
    lay(hwnd)?.ok_or_else(|| {
        failed!("Windows gave no picture of the window, or one that is all black.")
    })?;
    let windows = permit.windows()?;
    let above: Vec<Hwnd> = windows
        .iter()
        .take_while(|other| other.id != window.id)
        .map(|other| Hwnd(other.id))
        .collect();
    for popup in above.into_iter().rev().filter(|it| it.is_popup_of(hwnd)) {
        lay(popup)?;
    }
    Ok(picture)
}

/// At the size that the window believes it has. It waits for the app.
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
    let (layout, mut bits) = (
        BITMAPINFO {
            bmiHeader: header,
            ..Default::default()
        },
        std::ptr::null_mut(),
    );
    // SAFETY: The bitmap and the context are new, and ours to delete, the context first. The bitmap's bits are four
    // bytes a pixel and live as long as it does. They are read only after GDI has finished drawing.
    unsafe {
        let bitmap =
            Owned::new(CreateDIBSection(None, &layout, DIB_RGB_COLORS, &mut bits, None, 0).ok()?);
        let context = CreateCompatibleDC(None);
        let own = SelectObject(context, (*bitmap).into());
        // The flag takes in what is drawn through DirectComposition, as in browsers and Store apps.
        let is_drawn = PrintWindow(
            hwnd.raw(),
            context,
            PRINT_WINDOW_FLAGS(PW_RENDERFULLCONTENT),
        )
        .as_bool();
        let _ = (GdiFlush(), SelectObject(context, own), DeleteDC(context));
        let pixels =
            std::slice::from_raw_parts(bits.cast::<[u8; 4]>(), width as usize * height as usize);
        let pixel = |x, y| {
            let [blue, green, red, _] = pixels[(y * width + x) as usize];
            Rgb([red, green, blue])
        };
        // A window that keeps itself from being captured draws nothing, and no call fails.
        is_drawn
            .then(|| RgbImage::from_fn(width, height, pixel))
            .filter(|it| it.iter().any(|&shade| shade != 0))
    }
}
