//! Pictures of a window, and acting in a picture's pixels.

use base64::Engine;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use mcptend_ipc::tools::{
    Button, Computer, ComputerAction, Direction, Format, PressKey, Screenshot, Type,
};
use mcptend_ipc::{Output, Picture};

use super::changes::act;
use super::{clamped, keyboard, pointer, quoted};
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::model::{Point, Window};

const USUAL_WIDTH: i64 = 1400;

pub fn screenshot(permit: &Permit, arguments: &Screenshot) -> Result<Output> {
    let window = chosen_window(permit, arguments.window_id)?;
    let mut image = permit.backend.capture(permit, &window)?;
    let width = clamped(arguments.max_width, USUAL_WIDTH, 16, 8192);
    if image.width() > width {
        let height =
            (u64::from(image.height()) * u64::from(width) / u64::from(image.width())).max(1);
        image = image::imageops::thumbnail(&image, width, height as u32);
    }
    let mut bytes = Vec::new();
    let (media_type, encoded) = match arguments.format.unwrap_or(Format::Png) {
        Format::Png => {
            let encoder =
                PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up);
            ("image/png", image.write_with_encoder(encoder))
        }
        Format::Jpeg => (
            "image/jpeg",
            image.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, 80)),
        ),
    };
    encoded.map_err(|error| failed!("The picture cannot be encoded: {error}."))?;
    let (title, Window { id, bounds, .. }) = (quoted(&window.title, 80), &window);
    let mut text = format!(
        "Window {id} {title} at {bounds}, as a picture of {}x{}.",
        image.width(),
        image.height()
    );
    for other in permit
        .windows()?
        .iter()
        .take_while(|other| other.id != *id)
        .filter(|other| other.is_on_screen)
    {
        let kind = if other.is_modal {
            "modal dialog"
        } else {
            "window"
        };
        text += &format!(
            "\nIn front, and not in the picture: {kind} {} {}.",
            other.id,
            quoted(&other.title, 80)
        );
    }
    Ok(Output {
        text,
        picture: Some(Picture {
            media_type: media_type.into(),
            base64: base64::engine::general_purpose::STANDARD.encode(bytes),
        }),
    })
}

pub fn computer(permit: &Permit, arguments: &Computer) -> Result<Output> {
    let Computer {
        window_id,
        format,
        amount,
        ..
    } = *arguments;
    let aimed = || -> Result<(Window, Point)> {
        let window = chosen_window(permit, window_id)?;
        let at = arguments
            .x
            .zip(arguments.y)
            .map_or(Ok(window.bounds.centre()), |(x, y)| {
                on_screen(&window, x, y)
            })?;
        Ok((window, at))
    };
    let click = |button, count| {
        act(permit, |scene| {
            aimed().and_then(|(window, at)| {
                pointer::click_point(permit, scene, &window, at, button, count)
            })
        })
    };
    let text = match (arguments.action, arguments.combo) {
        (ComputerAction::Screenshot, _) => {
            return screenshot(
                permit,
                &Screenshot {
                    window_id,
                    max_width: None,
                    format,
                },
            );
        }
        (ComputerAction::LeftClick, _) => click(Button::Left, 1),
        (ComputerAction::RightClick, _) => click(Button::Right, 1),
        (ComputerAction::DoubleClick, _) => click(Button::Left, 2),
        (ComputerAction::Type, _) => {
            let text = arguments.text.clone().unwrap_or_default();
            keyboard::type_text(
                permit,
                &Type {
                    text,
                    r#ref: None,
                    submit: None,
                },
                window_id,
            )
        }
        (ComputerAction::Key, Some(combo)) => keyboard::press(
            permit,
            &PressKey {
                combo,
                repeat: None,
            },
            window_id,
        ),
        (ComputerAction::Key, None) => Err(failed!("key needs combo.")),
        (ComputerAction::Scroll, _) => act(permit, |scene| {
            let (window, at) = aimed()?;
            pointer::scroll_point(
                permit,
                scene,
                &window,
                at,
                arguments.direction.unwrap_or(Direction::Down),
                amount,
            )
        }),
    };
    text.map(Output::from)
}

fn chosen_window(permit: &Permit, id: Option<u64>) -> Result<Window> {
    let fitting = permit
        .windows()?
        .into_iter()
        .rev()
        .filter(|window| id.is_none_or(|id| id == window.id));
    let largest = fitting.max_by_key(|window| (window.is_on_screen, window.bounds.area()));
    largest.ok_or_else(|| {
        failed!(
            "{} has no such window. desktop_list_windows lists them.",
            permit.app().name
        )
    })
}

/// From a pixel of the picture that `computer` takes.
fn on_screen(window: &Window, x: f64, y: f64) -> Result<Point> {
    let bounds = window.bounds;
    let scale = (f64::from(bounds.width) / USUAL_WIDTH as f64).max(1.0);
    let point = Point::nearest(
        f64::from(bounds.x) + x * scale,
        f64::from(bounds.y) + y * scale,
    );
    bounds
        .contains(point)
        .then_some(point)
        .ok_or_else(|| failed!("The point {x},{y} is outside the window's picture."))
}
