//! Input as single events. Neither system can be frozen between a check and a real event, so every event is addressed
//! to the app and none enters the system's own queue.

use mcptend_ipc::tools::{Button, Combo, Direction, Key};

use crate::backend::Selection;
use crate::error::{Error, Result, failed, refused};
use crate::gate::Permit;
use crate::model::{Input, Kind, Point};

const NOTCHES_AT_ONCE: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Move,
    /// With the number of the click in a double or triple one.
    Down(Button, u8),
    Drag(Button),
    Up(Button, u8),
    Wheel(Direction, u32),
}

pub trait Pointer {
    /// It fails if the permit has lapsed, or if the point shows another app.
    fn aim(&mut self, at: Point) -> Result<()>;
    fn post(&mut self, at: Point, motion: Motion) -> Result<()>;
}

/// A button that is down when something fails is let go where it last was.
pub fn play(pointer: &mut impl Pointer, input: &Input) -> Result<()> {
    let mut held = None;
    let played = motions(input).into_iter().try_for_each(|(at, motion)| {
        // A press may open a menu under the pointer, and its release belongs to it all the same.
        if !matches!(motion, Motion::Up(..)) {
            pointer.aim(at)?;
        }
        held = if let Motion::Down(button, _) | Motion::Drag(button) = motion {
            Some((at, button))
        } else {
            None
        };
        pointer.post(at, motion)
    });
    held.map_or(Ok(()), |(at, button)| {
        pointer.post(at, Motion::Up(button, 1))
    })
    .and(played)
}

fn motions(input: &Input) -> Vec<(Point, Motion)> {
    match *input {
        Input::Keys(_) => Vec::new(),
        Input::Click { at, button, count } => {
            let clicks = (1..=count)
                .flat_map(|number| [Motion::Down(button, number), Motion::Up(button, number)]);
            [Motion::Move]
                .into_iter()
                .chain(clicks)
                .map(|motion| (at, motion))
                .collect()
        }
        Input::Wheel {
            at,
            direction,
            notches,
        } => {
            let turn = |done: u32| {
                (
                    at,
                    Motion::Wheel(direction, (notches - done).min(NOTCHES_AT_ONCE)),
                )
            };
            (0..notches)
                .step_by(NOTCHES_AT_ONCE as usize)
                .map(turn)
                .collect()
        }
        Input::Drag {
            from,
            to,
            button,
            steps,
        } => {
            let way = (1..=steps).map(|step| {
                (
                    from.towards(to, f64::from(step) / f64::from(steps)),
                    Motion::Drag(button),
                )
            });
            let start = [(from, Motion::Move), (from, Motion::Down(button, 1))];
            start
                .into_iter()
                .chain(way)
                .chain([(to, Motion::Up(button, 1))])
                .collect()
        }
    }
}

/// What holds for all input, before any of it is sent.
pub fn admit(permit: &Permit, input: &Input, leads_out: fn(Combo) -> bool) -> Result<()> {
    permit.check_control()?;
    if may_paste(permit.app().kind, input) {
        permit.check_paste(Selection::Clipboard)?;
    }
    if let Input::Keys(keys) = input {
        keys.iter()
            .try_for_each(|&combo| admit_key(combo, leads_out))
    } else {
        Ok(())
    }
}

/// Terminals paste on the right or the middle button.
fn may_paste(kind: Kind, input: &Input) -> bool {
    kind == Kind::Shell
        && matches!(input, Input::Click { button, .. } | Input::Drag { button, .. } if *button != Button::Left)
}

fn admit_key(combo: Combo, leads_out: fn(Combo) -> bool) -> Result<()> {
    match combo.key {
        _ if leads_out(combo) => Err(refused!(
            "That key combination leads out of the app. desktop_menu may have it."
        )),
        // A text field takes U+0016 for Ctrl-V.
        Key::Character(character) if character.is_control() => {
            Err(failed!("Control characters cannot be typed."))
        }
        // In a Russian layout, м is on the key that pastes.
        Key::Character(character) if is_shortcut(combo) && !character.is_ascii() => {
            Err(failed!("Name a shortcut by its Latin letter."))
        }
        _ => Ok(()),
    }
}

pub fn is_shortcut(combo: Combo) -> bool {
    combo.command || combo.control || combo.alt
}

/// Keys could choose any item of an open menu, also one that pastes or leads out of the app.
pub fn admit_in_menu(combo: Combo) -> Result<()> {
    if combo == Combo::plain(Key::Escape) {
        Ok(())
    } else {
        Err(menu_is_open())
    }
}

pub fn menu_is_open() -> Error {
    refused!("A menu is open. Press one of its items by ref, or close it with the key escape.")
}

pub fn covered(at: Point) -> Error {
    refused!("The point {at} shows another app, so nothing more was sent.")
}

pub fn stays_behind() -> Error {
    failed!("The system did not bring the window to the front, so nothing was sent.")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Another app lies to the right of x = 25.
    struct Recorder(Vec<(i32, Motion)>);

    impl Pointer for Recorder {
        fn aim(&mut self, at: Point) -> Result<()> {
            if at.x > 25 { Err(covered(at)) } else { Ok(()) }
        }

        fn post(&mut self, at: Point, motion: Motion) -> Result<()> {
            self.0.push((at.x, motion));
            Ok(())
        }
    }

    fn played(input: Input) -> (bool, Vec<(i32, Motion)>) {
        let mut recorder = Recorder(Vec::new());
        (play(&mut recorder, &input).is_ok(), recorder.0)
    }

    const START: Point = Point { x: 0, y: 0 };

    #[test]
    fn a_drag_that_meets_another_app_ends_before_it() {
        use {Button::Left, Motion::*};
        let drag = |x| {
            played(Input::Drag {
                from: START,
                to: Point { x, y: 0 },
                button: Left,
                steps: 2,
            })
        };
        let start = [(0, Move), (0, Down(Left, 1))];
        assert_eq!(
            drag(20),
            (
                true,
                [
                    &start[..],
                    &[(10, Drag(Left)), (20, Drag(Left)), (20, Up(Left, 1))]
                ]
                .concat()
            )
        );
        assert_eq!(
            drag(40),
            (
                false,
                [&start[..], &[(20, Drag(Left)), (20, Up(Left, 1))]].concat()
            )
        );
    }

    #[test]
    fn clicks_and_notches_are_counted() {
        use {Button::Right, Direction::Left, Motion::*};
        let clicks = [
            Move,
            Down(Right, 1),
            Up(Right, 1),
            Down(Right, 2),
            Up(Right, 2),
        ]
        .map(|motion| (0, motion));
        assert_eq!(
            played(Input::Click {
                at: START,
                button: Right,
                count: 2
            }),
            (true, clicks.to_vec())
        );
        assert_eq!(
            played(Input::Click {
                at: Point { x: 26, y: 0 },
                button: Right,
                count: 1
            }),
            (false, vec![])
        );
        let turns = played(Input::Wheel {
            at: START,
            direction: Left,
            notches: 13,
        })
        .1;
        assert_eq!(turns, [(0, Wheel(Left, 10)), (0, Wheel(Left, 3))]);
    }

    #[test]
    fn no_paste_goes_by_another_name() {
        let is_admitted = |combo| admit_key(combo, |_| false).is_ok();
        assert!(
            is_admitted(Combo::plain(Key::Character('м')))
                && is_admitted(Combo::shortcut(Key::Character('s')))
        );
        assert!(!is_admitted(Combo::shortcut(Key::Character('м'))));
        assert!(!is_admitted(Combo::plain(Key::Character('\u{16}'))));
        assert!(admit_in_menu(Combo::plain(Key::Character('p'))).is_err());
        let click = |button| Input::Click {
            at: START,
            button,
            count: 1,
        };
        assert!(
            may_paste(Kind::Shell, &click(Button::Right))
                && !may_paste(Kind::Shell, &click(Button::Left))
        );
    }
}
