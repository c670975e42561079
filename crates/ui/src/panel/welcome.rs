//! The first run's page, which says what will be started before anything is.

use egui::{Align2, FontId, Role, Sense, Ui, vec2};
use mcptend_model::words::count;
use mcptend_model::{Entry, Mark, Server, Status};

use super::Panel;
use super::frame::{Title, footer, inset, notices, placeholder, scroll_area};
use crate::action::Action;
use crate::controls::{allocate_row, announce, at_the_right, primary_button, quiet_button};
use crate::look::{palette, regular};
use crate::marks::Indicator;
use crate::summary::is_paused;
use crate::text::{Span, body, line, line_from, section};
use crate::view::View;

const ROW_HEIGHT: f32 = 42.0;
const INTRODUCTION: &str = "To check a server, mcptend starts it as your agent would, asks for its tools and stops \
    it. It never calls a tool. Pause any that opens a window or a sign-in page when it starts.";

impl Panel {
    pub(super) fn welcome_page(&mut self, ui: &mut Ui, view: &View) {
        let status = &view.status;
        let mut servers: Vec<&Server> = status
            .servers
            .iter()
            .filter(|server| server.entries.iter().any(is_listed))
            .collect();
        servers.sort_by_key(|server| &server.name);

        let title = Title::new("Welcome to mcptend", "Nothing has been started yet");
        self.title(ui, title);
        inset(ui, |ui| {
            body(ui, INTRODUCTION);
            notices(ui, status);
            if !servers.is_empty() {
                section(ui, list_title(&servers));
            }
        });
        if servers.is_empty() {
            explain_empty_list(ui, status);
        } else {
            self.servers_to_start(ui, &servers);
        }
        footer(ui, |ui| self.welcome_footer(ui, status));
    }

    fn servers_to_start(&mut self, ui: &mut Ui, servers: &[&Server]) {
        scroll_area(ui, "welcome").show_rows(ui, ROW_HEIGHT, servers.len(), |ui, visible| {
            inset(ui, |ui| {
                for server in &servers[visible] {
                    self.server_to_start(ui, server);
                }
            });
        });
    }

    /// A server's name over what would be run or contacted. A click pauses or resumes it.
    fn server_to_start(&mut self, ui: &mut Ui, server: &Server) {
        let palette = palette(ui);
        let (rect, response) = allocate_row(ui, ROW_HEIGHT, Sense::click());
        let targets = targets_of(server);
        let is_paused = is_paused(server);
        let verb = if is_paused { "Resume" } else { "Pause" };

        let width = rect.width() - 62.0;
        let name = Span::new(&server.name, regular(13.5), palette.text_or_dim(!is_paused));
        line_from(ui, rect.left_center() - vec2(0.0, 8.0), width, &[name]);
        let joined = targets.join("  ·  ");
        let detail = Span::new(&joined, FontId::monospace(10.5), palette.dim);
        line_from(ui, rect.left_center() + vec2(0.0, 9.0), width, &[detail]);
        let link = Span::new(verb, regular(12.5), palette.accent);
        line(ui, rect.right_center(), Align2::RIGHT_CENTER, 60.0, &[link]);

        let spoken = format!("{verb} {}: {}", server.name, targets.join(", "));
        announce(ui, &response, Role::Button, &spoken, None);
        if response.on_hover_text(targets.join("\n")).clicked() {
            self.mark(server, Mark::Paused, !is_paused);
        }
    }

    fn welcome_footer(&mut self, ui: &mut Ui, status: &Status) {
        if quiet_button(ui, "Only when I ask").clicked() {
            self.actions.push(Action::Welcome {
                only_on_request: true,
            });
        }
        // Until the list is there, there is nothing to agree to.
        ui.add_enabled_ui(has_monitor_reported(status), |ui| {
            at_the_right(ui, |ui| {
                if primary_button(ui, "Start checking").clicked() {
                    self.actions.push(Action::Welcome {
                        only_on_request: false,
                    });
                }
            });
        });
    }
}

fn has_monitor_reported(status: &Status) -> bool {
    status.pid != 0
}

/// A paused entry stays on the list, so that it can be resumed.
fn is_listed(entry: &Entry) -> bool {
    entry.starts || entry.paused
}

fn list_title(servers: &[&Server]) -> String {
    let starting = servers
        .iter()
        .filter(|server| server.entries.iter().any(|entry| entry.starts))
        .count();
    format!("{} will be started or contacted", count(starting, "server"))
}

/// The server's command lines and URLs, each once.
fn targets_of(server: &Server) -> Vec<&str> {
    let entries = server.entries.iter().filter(|entry| is_listed(entry));
    let mut targets: Vec<&str> = entries.map(|entry| &*entry.target).collect();
    targets.sort();
    targets.dedup();
    targets
}

/// It says nothing where a notice tells why there is no list.
fn explain_empty_list(ui: &mut Ui, status: &Status) {
    if has_monitor_reported(status) {
        let advice = "Those that you add later are checked as they appear.";
        placeholder(ui, None, "No MCP servers found", advice);
    } else if status.notices.is_empty() {
        placeholder(ui, Some(Indicator::SPINNER), "Looking for your servers", "");
    }
}
