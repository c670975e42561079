use std::time::Duration;

use mcptend_ipc::tools::{ManageWindow, WindowAction};

use super::quoted;
use crate::error::{Error, Result, failed};
use crate::gate::Permit;
use crate::model::{Point, Window, WindowChange};

/// It reports what it then finds, since a window manager or the app may do otherwise than asked.
pub fn manage(permit: &Permit, arguments: &ManageWindow) -> Result<String> {
    let before = permit.windows()?;
    let window = chosen(&before, arguments.title.as_deref())?;
    let length = |length: Option<f64>| length.unwrap_or_default().clamp(1.0, 16_384.0) as u16;
    let place = |place: Option<f64>| place.unwrap_or_default().clamp(-16_384.0, 16_384.0);
    let change = match arguments.action {
        WindowAction::Move => {
            WindowChange::Move(Point::nearest(place(arguments.x), place(arguments.y)))
        }
        WindowAction::Resize => WindowChange::Resize {
            width: length(arguments.width),
            height: length(arguments.height),
        },
        WindowAction::Minimize => WindowChange::Minimize,
        WindowAction::Unminimize => WindowChange::Unminimize,
        WindowAction::Close => WindowChange::Close,
        WindowAction::Raise => WindowChange::Raise,
        WindowAction::List => unreachable!("listing needs no grant"),
    };
    permit.check_control()?;
    permit.backend.manage(permit, window, change)?;

    let is_new = |other: &&Window| before.iter().all(|old| old.id != other.id);
    let mut last = before.clone();
    let mut has_happened = |windows: Vec<Window>| {
        let Some(now) = windows.iter().find(|other| other.id == window.id) else {
            return true;
        };
        // A window manager may animate the change.
        if std::mem::replace(&mut last, windows.clone()) != windows {
            return false;
        }
        match change {
            WindowChange::Move(to) => (now.bounds.x, now.bounds.y) == (to.x, to.y),
            WindowChange::Resize { width, height } => {
                (now.bounds.width, now.bounds.height) == (width.into(), height.into())
            }
            WindowChange::Minimize => !now.is_on_screen,
            WindowChange::Unminimize => now.is_on_screen,
            WindowChange::Close => windows.iter().any(|other| is_new(&other)),
            WindowChange::Raise => true,
        }
    };
    let settled = || {
        permit
            .sleep(Duration::from_millis(50))
            .and_then(|()| permit.windows())
            .map(&mut has_happened)
    };
    // An app that quits with its window has done what was asked.
    if let Err(error @ Error::Refused(_)) = permit.wait(Duration::from_secs(2), settled) {
        return Err(error);
    }

    let (after, title) = (permit.windows()?, quoted(&window.title, 80));
    let mut lines = vec![match after.iter().find(|other| other.id == window.id) {
        None => format!("The window {title} is closed."),
        Some(now) if !now.is_on_screen => {
            format!("The window {title} is minimized or on another workspace.")
        }
        Some(now) => {
            let focus = if now.is_active {
                "has"
            } else {
                "does not have"
            };
            format!(
                "The window {title} is open at {}, and {focus} the focus.",
                now.bounds
            )
        }
    }];
    lines.extend(
        after
            .iter()
            .filter(is_new)
            .map(|new| format!("Opened the window {}.", quoted(&new.title, 80))),
    );
    Ok(lines.join("\n"))
}

fn chosen<'a>(windows: &'a [Window], title: Option<&str>) -> Result<&'a Window> {
    let Some(title) = title else {
        return windows
            .first()
            .ok_or_else(|| failed!("The app has no window."));
    };
    let exact: Vec<_> = windows
        .iter()
        .filter(|window| window.title == title)
        .collect();
    let partial = || {
        windows
            .iter()
            .filter(|it| it.title.to_lowercase().contains(&title.to_lowercase()))
            .collect()
    };
    match if exact.is_empty() { partial() } else { exact }[..] {
        [window] => Ok(window),
        ref fitting => Err(failed!(
            "{} of the app's windows have {} in the title.",
            fitting.len(),
            quoted(title, 80)
        )),
    }
}
