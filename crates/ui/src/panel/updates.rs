//! All that the panel says of updates: in the About section, and over the list.

use egui::Ui;
use mcptend_model::{Settings, UpdateChecks};

use super::Panel;
use super::navigation::{Page, Section};
use super::overlay::{as_default, banner, dialog};
use crate::action::Action;
use crate::controls::{
    button, button_enabled_if, buttons, link, primary_button, quiet_button, switch,
};
use crate::marks::working;
use crate::text::{aside, body, sentence, warning};
use crate::view::{UpdateStage, Updates, View};

impl Panel {
    /// For the About section: how the update stands, and what the user can do.
    pub(super) fn update_controls(&mut self, ui: &mut Ui, view: &View) {
        let Updates { stage, advice, .. } = &view.updates;
        match stage {
            UpdateStage::Impossible(reason) => {
                body(ui, full_sentence(advice.as_ref().unwrap_or(reason)));
                return;
            }
            UpdateStage::Unchecked => body(ui, "Not checked yet."),
            UpdateStage::Checking => working(ui, "Checking…"),
            UpdateStage::Newest => body(ui, "This is the newest release."),
            UpdateStage::Available(version) => body(ui, format!("mcptend {version} is out.")),
            UpdateStage::Installing(version) => {
                working(ui, &format!("Installing mcptend {version}…"));
            }
            UpdateStage::Failed(reason) => warning(ui, full_sentence(reason)),
        }
        if let Some(advice) = advice {
            aside(ui, full_sentence(advice));
        }

        let can_install = matches!(stage, UpdateStage::Available(_)) && advice.is_none();
        buttons(ui, |ui| {
            if can_install {
                if primary_button(ui, "Install and restart").clicked() {
                    self.actions.push(Action::InstallUpdate);
                }
            } else if button_enabled_if(ui, !stage.is_busy(), "Check now").clicked() {
                self.actions.push(Action::CheckForUpdate);
            }
        });
        ui.add_space(4.0);
        let is_daily = view.settings.updates == UpdateChecks::Daily;
        if switch(ui, "Check once a day", is_daily) {
            self.set_daily_checks(view, !is_daily);
        }
    }

    /// Over the list: the question that comes before any automatic check, or the news that one brought.
    pub(super) fn update_news(&mut self, ui: &Ui, view: &View) {
        if self.asks_about_updates(view) {
            self.update_question(ui, view);
            return;
        }
        let has_other_banner = view.notice.is_some() || self.copied_at.is_some();
        if let UpdateStage::Available(version) = &view.updates.stage
            && self.has_room_for_news(view)
            && !has_other_banner
        {
            self.release_banner(ui, version);
        }
    }

    pub(super) fn asks_about_updates(&self, view: &View) -> bool {
        let is_possible = !matches!(view.updates.stage, UpdateStage::Impossible(_));
        is_possible && view.settings.updates == UpdateChecks::Ask && self.has_room_for_news(view)
    }

    fn has_room_for_news(&self, view: &View) -> bool {
        !self.has_dismissed_update_news && self.page == Page::List && view.memory.welcomed
    }

    fn update_question(&mut self, ui: &Ui, view: &View) {
        let is_dismissed = dialog(ui, "Check for updates?", |ui| {
            body(
                ui,
                "mcptend can fetch its release feed once a day. It installs nothing until you say so.",
            );
            buttons(ui, |ui| {
                let yes = primary_button(ui, "Once a day");
                let no = as_default(button(ui, "Only when I ask"));
                if yes.clicked() || no.clicked() {
                    self.set_daily_checks(view, yes.clicked());
                }
            });
        });
        if is_dismissed {
            self.has_dismissed_update_news = true;
        }
    }

    fn release_banner(&mut self, ui: &Ui, version: &str) {
        banner(ui, |ui| {
            ui.horizontal(|ui| {
                if link(ui, &format!("mcptend {version} is out")).clicked() {
                    self.go_to(Page::Settings(Section::About));
                    self.has_dismissed_update_news = true;
                }
                if quiet_button(ui, "Later").clicked() {
                    self.has_dismissed_update_news = true;
                }
            });
        });
    }

    fn set_daily_checks(&mut self, view: &View, is_daily: bool) {
        let updates = if is_daily {
            UpdateChecks::Daily
        } else {
            UpdateChecks::Off
        };
        self.actions.push(Action::Save(Settings {
            updates,
            ..view.settings.clone()
        }));
    }
}

/// A message with a capital and a full stop.
fn full_sentence(message: &str) -> String {
    sentence(message) + "."
}
