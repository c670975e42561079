//! The About section of the settings.

use egui::Ui;

use super::Panel;
use crate::text::{aside, body, heading, section};
use crate::view::View;

const PURPOSE: &str =
    "Starts each MCP server as its agent does, names the cause of a failure, and repairs it.";
const PRIVACY: &str = "It calls no tool, and changes a config only after it has shown you the change. It reads \
    your agents' histories and logs, and keeps no argument and no result of a call.";
const CREDITS: &str = "mcptend is under the MIT licence. The type is Inter (OFL). The logos are from LobeHub Icons \
    and Devicon (MIT) and Simple Icons (CC0), and are trademarks of their owners.";

impl Panel {
    pub(super) fn about_section(&mut self, ui: &mut Ui, view: &View) {
        ui.add_space(14.0);
        heading(ui, format!("mcptend {}", view.updates.version), 15.0);
        body(ui, PURPOSE);
        section(ui, "Updates");
        self.update_controls(ui, view);
        section(ui, "Privacy");
        body(ui, PRIVACY);
        section(ui, "Credits");
        aside(ui, CREDITS);
    }
}
