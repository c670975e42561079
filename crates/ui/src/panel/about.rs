//! The About section, and all that the panel says of updates.

use egui::Ui;
use mcptend_model::{Settings, UpdateChecks};

use super::dialogs::{banner, by_default, dialog};
use super::settings::Section;
use super::{Page, Panel};
use crate::controls::{button, buttons, link, primary_button, quiet_button, switch};
use crate::look::{palette, strong};
use crate::marks::working;
use crate::text::{aside, body, paragraph, section, sentence, warning};
use crate::{Action, UpdateStage, Updates, View};

impl Panel {
    pub(super) fn about(&mut self, ui: &mut Ui, view: &View) {
        ui.add_space(14.0);
        paragraph(
            ui,
            format!("mcptend {}", view.updates.version),
            strong(15.0),
            palette(ui).text,
        );
        body(
            ui,
            "Starts each MCP server as its agent does, names the cause of a failure, and repairs it.",
        );
        section(ui, "Updates");
        self.updates(ui, view);
        section(ui, "Privacy");
        body(
            ui,
            "It calls no tool, and changes a config only after it has shown you the change. To count calls it reads \
            your agents' histories, and keeps only the agent, the server and the day.",
        );
        section(ui, "Credits");
        aside(
            ui,
            "mcptend is under the MIT licence. The type is Inter (OFL). The logos are from LobeHub Icons and \
            Devicon (MIT) and Simple Icons (CC0), and are trademarks of their owners.",
        );
    }

    fn updates(&mut self, ui: &mut Ui, view: &View) {
        let Updates { stage, advice, .. } = &view.updates;
        let full_stop = |message: &str| sentence(message) + ".";
        match stage {
            UpdateStage::Impossible(why) => {
                return drop(body(ui, full_stop(advice.as_ref().unwrap_or(why))));
            }
            UpdateStage::Unchecked => drop(body(ui, "Not checked yet.")),
            UpdateStage::Checking => working(ui, "Checking…"),
            UpdateStage::Newest => drop(body(ui, "This is the newest release.")),
            UpdateStage::Available(version) => drop(body(ui, format!("mcptend {version} is out."))),
            UpdateStage::Installing(version) => {
                working(ui, &format!("Installing mcptend {version}…"))
            }
            UpdateStage::Failed(why) => warning(ui, full_stop(why)),
        }
        if let Some(advice) = advice {
            aside(ui, full_stop(advice));
        }
        buttons(ui, |ui| match stage {
            UpdateStage::Available(_) if advice.is_none() => self.actions.extend(
                primary_button(ui, "Install and restart")
                    .clicked()
                    .then_some(Action::InstallUpdate),
            ),
            _ => {
                let check = ui
                    .add_enabled_ui(!stage.is_busy(), |ui| button(ui, "Check now"))
                    .inner;
                self.actions
                    .extend(check.clicked().then_some(Action::CheckForUpdate));
            }
        });
        ui.add_space(4.0);
        let is_daily = view.settings.updates == UpdateChecks::Daily;
        if switch(ui, "Check once a day", is_daily) {
            self.choose_checks(view, !is_daily);
        }
    }

    /// Over the list: the question that comes before any automatic check, or the news that one brought.
    pub(super) fn update_news(&mut self, ui: &mut Ui, view: &View) {
        match &view.updates.stage {
            _ if !self.has_room_for_news(view) => {}
            _ if self.asks_about_updates(view) => {
                self.has_heard_of_updates |= dialog(ui, "Check for updates?", |ui| {
                    body(
                        ui,
                        "mcptend can fetch its release feed once a day. It installs nothing until you say so.",
                    );
                    buttons(ui, |ui| {
                        let (yes, no) = (
                            primary_button(ui, "Once a day"),
                            by_default(button(ui, "Only when I ask")),
                        );
                        if yes.clicked() || no.clicked() {
                            self.choose_checks(view, yes.clicked());
                        }
                    });
                });
            }
            UpdateStage::Available(version) if view.notice.is_none() && self.toast.is_none() => {
                banner(ui, |ui| {
                    ui.horizontal(|ui| {
                        if link(ui, &format!("mcptend {version} is out")).clicked() {
                            self.go_to(Page::Settings(Section::About));
                            self.has_heard_of_updates = true;
                        }
                        self.has_heard_of_updates |= quiet_button(ui, "Later").clicked();
                    });
                })
            }
            _ => {}
        }
    }

    pub(super) fn asks_about_updates(&self, view: &View) -> bool {
        let is_possible = !matches!(view.updates.stage, UpdateStage::Impossible(_));
        is_possible && view.settings.updates == UpdateChecks::Ask && self.has_room_for_news(view)
    }

    fn has_room_for_news(&self, view: &View) -> bool {
        !self.has_heard_of_updates && self.page == Page::List && view.memory.welcomed
    }

    fn choose_checks(&mut self, view: &View, is_daily: bool) {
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
