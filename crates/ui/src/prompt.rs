//! The window in which the person grants an app to an agent, or denies it.

use egui::{Event, Frame, Key, Margin, Ui};
use mcptend_model::Level;
use mcptend_model::desktop::{Answer, Decision, Prompt};

use crate::action::Action;
use crate::controls::{at_the_right, button_enabled_if, primary_button, segments};
use crate::look::{MARGIN, begin_frame_with_shadow, palette, strong};
use crate::text::{aside, body, heading, paragraph, warning};
use crate::view::View;

/// The height is that of the shortest prompt. The window grows to fit.
const SIZE: [f32; 2] = [380.0, 236.0];
const SHADOW_ROOM: i8 = 20;

/// A click or a key that was meant for another window must not answer. So the buttons are enabled only after this
/// many seconds without either.
const QUIET_SECONDS: f64 = 0.8;

/// The choices of how long a grant lasts, by the value of `always`.
const DURATIONS: [(bool, &str); 2] = [(false, "Until it disconnects"), (true, "Always")];

/// From right to left.
const ALLOW_BUTTONS: [(Level, &str); 2] = [
    (Level::Full, "Allow full control"),
    (Level::View, "Allow viewing"),
];
const START_BUTTONS: [(Level, &str); 1] = [(Level::Full, "Allow starting")];

/// The size with which the prompt's window is made.
pub fn prompt_size(view: &View) -> [f32; 2] {
    SIZE.map(|side| side + 2.0 * f32::from(shadow_room(view)))
}

/// Only macOS gives a window without a frame a shadow. Ours needs a window that can be see-through, and has no blur.
fn shadow_room(view: &View) -> i8 {
    let draws_own = view.desk.is_composited && !view.desk.is_blurred && !cfg!(target_os = "macos");
    if draws_own { SHADOW_ROOM } else { 0 }
}

/// What the grant prompt keeps from frame to frame.
#[derive(Default)]
pub struct PromptWindow {
    /// The user has chosen "Always".
    always: bool,
    /// When the buttons will be enabled, by egui's clock.
    enabled_at: Option<f64>,
    is_enabled: bool,
    height: f32,
}

impl PromptWindow {
    /// The height that the last frame needed.
    pub fn height(&self) -> f32 {
        self.height
    }

    /// Draws one frame.
    pub fn show(&mut self, ui: &mut Ui, view: &View) -> Vec<Action> {
        let room = shadow_room(view);
        begin_frame_with_shadow(ui, view, room);
        let Some(prompt) = &view.broker.prompt else {
            return Vec::new();
        };
        let was_enabled = self.is_enabled;
        if !was_enabled {
            self.enable_once_quiet(ui);
        }

        let mut answer = None;
        let frame = Frame::new()
            .inner_margin(Margin::symmetric(MARGIN as i8, 14))
            .outer_margin(room);
        let shown = frame.show(ui, |ui| {
            explain(ui, prompt);
            ui.add_enabled_ui(self.is_enabled, |ui| {
                self.duration_choice(ui, prompt);
                answer = self.answer_buttons(ui, prompt, !was_enabled);
            });
        });
        self.height = shown.response.rect.height().ceil();

        if self.is_enabled && ui.input(|input| input.key_pressed(Key::Escape)) {
            answer.get_or_insert(Answer::Deny);
        }
        let Some(answer) = answer else {
            return Vec::new();
        };
        vec![Action::Decide(Decision::Answer {
            prompt: prompt.number,
            answer,
        })]
    }

    /// Each click or key starts the wait again.
    fn enable_once_quiet(&mut self, ui: &Ui) {
        let now = ui.input(|input| input.time);
        let is_disturbed = ui.input(|input| input.events.iter().any(is_key_or_click));
        if is_disturbed {
            self.enabled_at = None;
        }
        let enabled_at = *self.enabled_at.get_or_insert(now + QUIET_SECONDS);
        self.is_enabled = now >= enabled_at;
        let remaining = (enabled_at - now).max(0.0);
        ui.ctx().request_repaint_after_secs(remaining as f32);
    }

    fn duration_choice(&mut self, ui: &mut Ui, prompt: &Prompt) {
        ui.add_space(10.0);
        if prompt.keeps_up_to == Level::None {
            aside(ui, "A grant lasts until the agent disconnects.");
        } else if let Some(always) = segments(ui, "How long", self.always, &DURATIONS) {
            self.always = always;
        }
        if self.always {
            let mut note = String::from("Always holds for every agent, until you revoke it.");
            if prompt.keeps_up_to < Level::Full {
                note += " Here it can only be for viewing.";
            }
            ui.add_space(6.0);
            aside(ui, note);
        }
    }

    fn answer_buttons(&self, ui: &mut Ui, prompt: &Prompt, focuses_deny: bool) -> Option<Answer> {
        let always = self.always;
        let buttons: &[_] = if prompt.is_start {
            &START_BUTTONS
        } else {
            &ALLOW_BUTTONS
        };
        let mut answer = None;
        ui.add_space(16.0);
        ui.horizontal(|ui| {
            let deny = primary_button(ui, "Deny");
            if focuses_deny {
                deny.request_focus();
            }
            if deny.clicked() {
                answer = Some(Answer::Deny);
            }
            at_the_right(ui, |ui| {
                for &(level, label) in buttons {
                    if button_enabled_if(ui, can_grant(prompt, level, always), label).clicked() {
                        answer = Some(Answer::Allow { level, always });
                    }
                }
            });
        });
        answer
    }
}

fn is_key_or_click(event: &Event) -> bool {
    matches!(event, Event::Key { .. } | Event::PointerButton { .. })
}

fn can_grant(prompt: &Prompt, level: Level, always: bool) -> bool {
    level <= prompt.offers_up_to && (!always || level <= prompt.keeps_up_to)
}

/// Says who asks for what, and what a grant would allow.
fn explain(ui: &mut Ui, prompt: &Prompt) {
    // The window has no title bar, and a person must know who is asking.
    paragraph(
        ui,
        "mcptend · desktop control",
        strong(11.5),
        palette(ui).dim,
    );
    ui.add_space(6.0);
    let (verb, reach) = if prompt.is_start {
        (
            "start",
            "This lets it start the app and open any of your files in it. Seeing or using the app needs a grant of its own.",
        )
    } else {
        (
            "use",
            "Viewing shows it the app's windows and their text. Full control also lets it click, type, and reach your \
            files through the app.",
        )
    };
    let question = format!("Let {} {verb} {}?", prompt.agent, prompt.app);
    heading(ui, question, 15.0);
    aside(ui, &prompt.app_id);
    ui.add_space(10.0);
    body(ui, format!("It asked to {} this app. {reach}", prompt.wish));
    if !prompt.warnings.is_empty() {
        ui.add_space(10.0);
        warning(ui, prompt.warnings.join(" "));
    }
}
