//! The window in which the person grants an app to an agent, or denies it.

use egui::{Event, Frame, Key, Margin, Ui};
use mcptend_desktop::view::{Answer, Decision, Level, Prompt};

use crate::controls::{at_the_right, button, primary_button, segments};
use crate::look::{MARGIN, palette, strong};
use crate::text::{aside, body, paragraph, warning};
use crate::{Action, View, dress};

/// The height is that of the shortest prompt. The window grows to fit.
pub const PROMPT_SIZE: [f32; 2] = [380.0, 212.0];
/// A click or a key that was meant for another window must not answer. Each one starts these seconds again.
const DEAF_FOR: f64 = 0.8;

#[derive(Default)]
pub struct PromptWindow {
    always: bool,
    listens_from: Option<f64>,
    is_listening: bool,
    height: f32,
}

impl PromptWindow {
    /// What the last frame needed.
    pub fn height(&self) -> f32 {
        self.height
    }

    pub fn show(&mut self, ui: &mut Ui, view: &View) -> Vec<Action> {
        dress(ui, view);
        let Some(prompt) = &view.broker.prompt else {
            return Vec::new();
        };
        let was_listening = self.is_listening;
        self.listen(ui);
        let frame = Frame::new()
            .inner_margin(Margin::symmetric(MARGIN as i8, 14))
            .show(ui, |ui| {
                explain(ui, prompt);
                ui.add_enabled_ui(self.is_listening, |ui| {
                    self.choices(ui, prompt, !was_listening)
                })
                .inner
            });
        self.height = frame.response.rect.height().ceil();
        let is_dismissed = self.is_listening && ui.input(|input| input.key_pressed(Key::Escape));
        let answer = frame.inner.or(is_dismissed.then_some(Answer::Deny));
        Vec::from_iter(answer.map(|answer| {
            Action::Decide(Decision::Answer {
                prompt: prompt.number,
                answer,
            })
        }))
    }

    fn listen(&mut self, ui: &Ui) {
        if self.is_listening {
            return;
        }
        let is_input =
            |event: &Event| matches!(event, Event::Key { .. } | Event::PointerButton { .. });
        let (now, is_disturbed) = ui.input(|input| (input.time, input.events.iter().any(is_input)));
        let from = *self
            .listens_from
            .take_if(|_| !is_disturbed)
            .get_or_insert(now + DEAF_FOR);
        (self.listens_from, self.is_listening) = (Some(from), now >= from);
        ui.ctx()
            .request_repaint_after_secs((from - now).max(0.0) as f32);
    }

    fn choices(&mut self, ui: &mut Ui, prompt: &Prompt, is_new: bool) -> Option<Answer> {
        ui.add_space(10.0);
        if prompt.keeps_up_to == Level::None {
            aside(ui, "A grant lasts until the agent disconnects.");
        } else {
            let terms = [(false, "Until it disconnects"), (true, "Always")];
            self.always = segments(ui, "How long", self.always, &terms).unwrap_or(self.always);
        }
        if self.always {
            ui.add_space(6.0);
            let only_viewing = if prompt.keeps_up_to < Level::Full {
                " Here it can only be for viewing."
            } else {
                ""
            };
            aside(
                ui,
                format!("Always holds for every agent, until you revoke it.{only_viewing}"),
            );
        }
        ui.add_space(16.0);
        let mut answer = None;
        ui.horizontal(|ui| {
            let deny = primary_button(ui, "Deny");
            if is_new {
                deny.request_focus();
            }
            answer = deny.clicked().then_some(Answer::Deny);
            at_the_right(ui, |ui| {
                for (level, label) in [
                    (Level::Full, "Allow full control"),
                    (Level::View, "Allow viewing"),
                ] {
                    let is_offered = level <= prompt.offers_up_to
                        && (!self.always || level <= prompt.keeps_up_to);
                    if ui
                        .add_enabled_ui(is_offered, |ui| button(ui, label))
                        .inner
                        .clicked()
                    {
                        answer = Some(Answer::Allow {
                            level,
                            always: self.always,
                        });
                    }
                }
            });
        });
        answer
    }
}

fn explain(
    ui: &mut Ui,
    Prompt {
        agent,
        app,
        app_id,
        wish,
        warnings,
        ..
    }: &Prompt,
) {
    paragraph(
        ui,
        format!("Let {agent} use {app}?"),
        strong(15.0),
        palette(ui).text,
    );
    aside(ui, app_id);
    ui.add_space(10.0);
    body(
        ui,
        format!(
            "It asked to {wish} this app. Viewing shows it the app's windows and their text. Full control also lets \
            it click, type, and reach your files through the app."
        ),
    );
    if !warnings.is_empty() {
        ui.add_space(10.0);
        warning(ui, warnings.join(" "));
    }
}
